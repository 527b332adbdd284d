#include <algorithm>
#include <cmath>

#include <nestim/search/curve/limit.hpp>
#include <nestim/verdict/judge.hpp>

namespace nestim {
namespace {

// A coefficient has run away if it is this many times larger or smaller than is ordinary, and its
// standard error is so many times its size.
constexpr double far_factor = 10, loose_factor = 10;

struct Ordinary {
  std::vector<double> sizes;  // of each coefficient
  bool is_identified = false;
};

// From draws, with the linear coefficients as drawn: each term is then about as large as the data.
Ordinary ordinary_values(Landscape& landscape, const CurveAnatomy& anatomy,
                         const Landmarks& landmarks) {
  constexpr std::size_t draw_count = 31;
  const Model& model = landscape.model();
  Point& point = landscape.point();
  CurveDraws draws(model.problem(), anatomy, landmarks);
  RandomStream random(landscape.strategy().seed, 2);
  Elimination rank(model.size());
  const std::vector<double> here(point.theta().begin(), point.theta().end());
  std::vector<std::vector<double>> drawn(model.size());
  std::vector<double> values(model.problem().parameters.size());
  Ordinary ordinary;
  for (std::size_t draw = 0; draw < draw_count; ++draw) {
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = here[model.layout().cells[0][i]];
    draws.draw(anatomy.linear | anatomy.nonlinear, 0, random, values);
    for (const std::size_t coefficient : model.free()) {
      const double value = values[model.layout().coefficients[coefficient].parameter];
      point.move_to_theta(coefficient, value);
      drawn[coefficient].push_back(std::abs(value));
    }
    const Local* local =
        ordinary.is_identified ? nullptr : landscape.criteria().front().evaluate(point, with_root);
    if (!local) continue;
    rank.run(*local, model.free(), {});
    // By a wide margin, since rounding can hide a ridge.
    ordinary.is_identified = rank.dependent().empty();
    for (std::size_t i = 0; i < rank.kept().size(); ++i)
      ordinary.is_identified &= rank.pivot(i) > 1e-16 * local->curvature(rank.kept()[i]);
  }
  ordinary.sizes.resize(model.size());
  for (const std::size_t coefficient : model.free()) {
    std::ranges::sort(drawn[coefficient]);
    ordinary.sizes[coefficient] = drawn[coefficient][draw_count / 2];
  }
  return ordinary;
}

// How far the curve moves, in the root's units, when a coefficient doubles and the rest make up.
double hold_on(const Local& local, const Model& model, std::size_t coefficient, double theta) {
  std::vector<std::size_t> others = model.free();
  std::erase(others, coefficient);
  Elimination elimination(model.size());
  elimination.run(local, others, {&coefficient, 1});
  Local left(1, true);
  elimination.reduce(left);
  return std::abs(left.root[0] * theta);
}

// The residuals' standard deviation in the root's units. Exact data are granted a little.
double noise_in_root(Model& model, std::span<const double> theta) {
  const Observations& observations = model.observations();
  const double spread =
      observations.summary().sd / (observations.sigma() ? *observations.sigma() : 1);
  const double sd = std::sqrt(model.squares().rss(theta.data()) / observations.summary().units);
  const Noise& noise = *model.problem().squares;
  return std::max(sd, 1e-6 * spread) /
         (noise.is_estimated() ? std::max(sd, 1e-18 * spread) : noise.fixed.value_or(1));
}

}  // namespace

void recognise_limit(Landscape& landscape, const CurveAnatomy& anatomy, const Landmarks& landmarks,
                     Verdict& verdict) {
  Model& model = landscape.model();
  Point& point = landscape.point();
  const Local* evaluated = landscape.criteria().front().evaluate(point, with_root);
  if (!evaluated) return;
  const Local local = *evaluated;
  Point::Saved end;
  point.save(end);
  const Ordinary ordinary = ordinary_values(landscape, anatomy, landmarks);
  point.restore(end);
  if (!ordinary.is_identified) return;

  const double blur = noise_in_root(model, end.theta);
  std::vector<Finding> findings;
  bool has_leader = false;
  for (const std::size_t coefficient : model.free()) {
    const ParameterSet parameter = only(model.layout().coefficients[coefficient].parameter);
    const Interval bounds = model.parameter(coefficient).bounds;
    const double theta = end.theta[coefficient];
    const double effect = std::abs(theta) * column_norm(local.root_matrix(), coefficient);
    // A term that has vanished leaves its shape free: a true ridge.
    if ((anatomy.amplitudes & parameter) && effect < 1e-3 * blur &&
        verdict.status == Status::not_identified)
      return;
    if (hold_on(local, model, coefficient, theta) * loose_factor > blur) continue;
    const double ratio = std::abs(theta) / ordinary.sizes[coefficient];
    const double limit = ratio > 1 ? std::copysign(infinity, theta) : 0;
    if ((ratio < far_factor && ratio > 1 / far_factor) || limit < bounds.lower ||
        limit > bounds.upper)
      continue;
    findings.push_back({Finding::Kind::runs_away, coefficient, limit});
    // Zero is an ordinary value of all but a divisor. And the amplitude of exp(b*year) is extreme
    // for no other reason than the calendar.
    has_leader |= (ratio > 1 || (anatomy.divisors & parameter)) && !is_near_overflow(theta);
  }
  if (!has_leader) return;
  verdict.reset(Status::unbounded);
  verdict.has_estimates = false;
  verdict.value = local.value;
  verdict.findings = std::move(findings);
}

}  // namespace nestim
