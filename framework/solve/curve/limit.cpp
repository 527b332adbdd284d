#include <algorithm>
#include <cmath>

#include <nestim/model/blocks.hpp>
#include <nestim/solve/curve/limit.hpp>
#include <nestim/solve/curve/projection.hpp>
#include <nestim/solve/trend.hpp>

namespace nestim {
namespace {

// A coefficient has run away if it is this many times larger or smaller than is ordinary, and its
// standard error is so many times its size.
constexpr double far_factor = 10, loose_factor = 10;
constexpr double vanished = 1e-3;  // a term, in standard deviations of the noise

// A level that is judged alone has the shared coefficients held.
std::vector<std::size_t> unheld_in(const Model& model, const Space& space) {
  std::vector<std::size_t> free = model.free();
  std::erase_if(free, [&](std::size_t i) { return space[i].is_held; });
  return free;
}

struct Ordinary {
  std::vector<double> sizes;  // of each coefficient
  bool is_identified = false;
};

// From draws, with the linear coefficients as drawn: each term is then about as large as the data.
Ordinary ordinary_values(Estimation& estimation, const FormulaStructure& structure,
                         const DesignPoints& design, const Minimum& end) {
  constexpr std::size_t draw_count = 31;
  const Model& model = estimation.model();
  const std::vector<std::size_t> free = unheld_in(model, end.space);

  CurveDraws draws(model.problem(), structure, design);
  RandomStream random(estimation.strategy().seed, 2);
  SchurComplement rank;
  Vector theta = end.at.theta;
  std::vector<std::vector<double>> drawn(model.size());
  std::vector<double> values(model.problem().parameters.size());
  Ordinary ordinary;
  for (std::size_t draw = 0; draw < draw_count; ++draw) {
    for (std::size_t i = 0; i < values.size(); ++i)
      values[i] = end.at.theta[model.layout().cells[0][i]];
    draws.draw(structure.linear | structure.nonlinear, 0, random, values);
    for (const std::size_t coefficient : free) {
      const double value = values[model.layout().coefficients[coefficient].parameter];
      theta[coefficient] = end.space[coefficient].nearest(value);
      drawn[coefficient].push_back(std::abs(value));
    }
    const Quadratic* local =
        ordinary.is_identified ? nullptr : estimation.criterion().evaluate(theta, with_root);
    if (!local) continue;
    rank.run(*local, free, {});
    // By a wide margin, since rounding can hide a ridge.
    ordinary.is_identified = rank.dependent().empty();
    for (std::size_t i = 0; i < rank.kept().size(); ++i)
      ordinary.is_identified &=
          rank.pivot(i) > lost_pivot * lost_pivot * local->curvature(rank.kept()[i]);
  }
  ordinary.sizes.resize(model.size());
  for (const std::size_t coefficient : free) {
    std::ranges::sort(drawn[coefficient]);
    ordinary.sizes[coefficient] = drawn[coefficient][draw_count / 2];
  }
  return ordinary;
}

// How far the curve moves, in the root's units, when a coefficient doubles and the rest make up.
double hold_on(const Quadratic& local, std::vector<std::size_t> others, std::size_t coefficient,
               double theta) {
  std::erase(others, coefficient);
  SchurComplement elimination;
  elimination.run(local, others, {&coefficient, 1});
  Quadratic left(1, true);
  elimination.reduce(left);
  return std::abs(left.root[0] * theta);
}

// Among many levels, in the root's units: infinite for one that is dependent. Otherwise NaN.
Vector variances_of_levels(const Quadratic& local, const Model& model) {
  Vector variances(model.size(), not_a_number);
  if (local.pattern.banded == 0) return variances;
  SchurComplement factor;
  factor.run(local, model.free(), {});
  const Vector own = factor.variances();
  for (std::size_t k = 0; k < own.size(); ++k) variances[factor.kept()[k]] = own[k];
  for (const std::size_t i : factor.dependent()) variances[i] = infinity;
  return variances;
}

// The residuals' standard deviation in the root's units. Exact data are granted a little.
double noise_in_root(Model& model, const Vector& theta) {
  const Observations& observations = model.observations();
  const double spread =
      observations.summary().sd / (observations.sigma() ? *observations.sigma() : 1);
  LeastSquares& squares = *model.likelihood().least_squares();
  const double rss = squares.rss(theta.data());
  constexpr double least_noise = 1e-6;  // of the spread
  const double noise =
      std::max(std::sqrt(rss / observations.summary().units), least_noise * spread);
  // Beside a fixed sd, the search has no reason to bring the residuals lower than this.
  return std::max(noise / std::sqrt(squares.variance_for(rss)), std::sqrt(negligible_gain));
}

}  // namespace

void recognise_limit(Estimation& estimation, const FormulaStructure& structure,
                     const DesignPoints& design, Conclusion& conclusion) {
  Model& model = estimation.model();
  Diagnosis& diagnosis = conclusion.diagnosis;
  const Optimality& end = conclusion.at;
  const Quadratic* evaluated = estimation.criterion().evaluate(end.theta, with_root);
  if (!evaluated) return;
  const Quadratic local = *evaluated;
  const Ordinary ordinary = ordinary_values(estimation, structure, design, conclusion);
  if (!ordinary.is_identified) return;

  const std::vector<std::size_t> free = unheld_in(model, conclusion.space);
  const double blur = noise_in_root(model, end.theta);
  const Vector variances = variances_of_levels(local, model);
  std::size_t tried = 0;
  std::vector<Finding> findings;
  bool has_leader = false;
  for (const std::size_t coefficient : free) {
    const ParameterSet parameter = parameter_of(model, coefficient);
    const Interval bounds = model.parameter(coefficient).bounds;
    const double theta = end.theta[coefficient];
    const double effect =
        std::abs(theta) * column_norm(local.packed_root(), place_in(local.pattern, coefficient));
    // A term that has vanished leaves its shape free: a true ridge.
    if ((structure.amplitudes & parameter) && effect < vanished * blur &&
        diagnosis.status == Status::not_identified)
      return;

    const double ratio = std::abs(theta) / ordinary.sizes[coefficient];
    const double limit = ratio > 1 ? std::copysign(infinity, theta) : 0;
    if ((ratio < far_factor && ratio > 1 / far_factor) || limit < bounds.lower ||
        limit > bounds.upper)
      continue;
    // With the dependent ones held its hold is no less, which spares most levels the exact one.
    // Where the curve is mostly rounding error, so is any hold.
    const bool is_loose =
        local.rounding > blurring_error ||
        std::abs(theta) * loose_factor <= blur * std::sqrt(variances[coefficient]);
    if (!is_loose && (!is_followed(model.layout(), tried++, coefficient) ||
                      hold_on(local, free, coefficient, theta) * loose_factor > blur))
      continue;
    findings.push_back({Finding::Kind::runs_away, coefficient, limit});
    // Zero is an ordinary value of all but a divisor. And the amplitude of exp(b*year) is extreme
    // for no other reason than the calendar.
    has_leader |= (ratio > 1 || (structure.divisors & parameter)) && !is_near_overflow(theta);
  }
  if (!has_leader) return;
  diagnosis = {Status::unbounded, std::move(findings), false, local.value};
}

}  // namespace nestim
