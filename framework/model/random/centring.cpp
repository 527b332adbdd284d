#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <utility>

#include <nestim/model/random/centring.hpp>
#include <nestim/sdk/dense.hpp>
#include <nestim/sdk/operation.hpp>
#include <nestim/support/lists.hpp>

namespace nestim {
namespace {

// Of a slope, as a share: where no more is left, its parameter is not identified.
constexpr double only_rounding = 1e-13;

// The slope of a curve in a parameter, where no estimate changes it.
struct KnownSlope {
  std::size_t parameter;
  std::vector<double> values;
  double size = 0;  // their norm
  bool is_level = false;
};

bool reads_estimate(const Problem& problem, const Curve& curve, const Formula& formula) {
  std::vector<bool> reads;
  for (const nestim_operation& node : formula.nodes) {
    if (node.code != NESTIM_OP_PARAMETER) {
      const auto operands = operand_count(node.code);
      reads.push_back((operands > 0 && reads[node.left]) || (operands > 1 && reads[node.right]));
      continue;
    }
    const std::vector<std::size_t>& symbols = curve.typed->parameters;
    const auto found = std::ranges::find(symbols, node.left);
    reads.push_back(found != symbols.end());
    if (found == symbols.end()) continue;
    const std::size_t index = curve.parameters[static_cast<std::size_t>(found - symbols.begin())];
    const Parameter& parameter = problem.parameters[index];
    reads.back() = !parameter.fixed || parameter.factor || is_random(problem, index);
  }
  return reads.back();
}

bool has_known_slope(const Problem& problem, const Curve& curve, std::size_t variable) {
  const std::size_t index = curve.parameters[variable];
  const Parameter& parameter = problem.parameters[index];
  return !parameter.argument && parameter.domain.is_everything() && !problem.is_shared(index) &&
         !reads_estimate(problem, curve,
                         curve.typed->formula.derivative(curve.typed->parameters[variable]));
}

// Intercepts come first, and then the smaller, as x does before x^2.
std::vector<KnownSlope> known_slopes(const Problem& problem, const Observations& observations,
                                     const Curve& curve) {
  std::vector<std::size_t> variables;
  std::vector<KnownSlope> slopes;
  std::vector<double> anywhere;
  for (std::size_t i = 0; i < curve.parameters.size(); ++i) {
    anywhere.push_back(problem.parameters[curve.parameters[i]].fixed.value_or(1));
    if (!has_known_slope(problem, curve, i)) continue;
    variables.push_back(i);
    slopes.push_back({curve.parameters[i], std::vector<double>(observations.rows())});
  }
  if (slopes.size() < 2) return {};
  CurveInstance instance(curve);
  instance.bind(observations.predictors(), observations.rows());
  if (!instance.set(anywhere.data())) return {};
  for (std::size_t first = 0; first < observations.rows(); first += block_rows) {
    const std::size_t count = std::min(block_rows, observations.rows() - first);
    const double* const* const columns = instance.rows(first, count, 1);
    if (!columns) return {};
    for (std::size_t k = 0; k < slopes.size(); ++k)
      if (const double* const column = columns[1 + variables[k]])
        std::copy_n(column, count, &slopes[k].values[first]);
  }
  for (KnownSlope& slope : slopes) {
    const std::vector<double>& values = slope.values;
    slope.size = std::sqrt(
        problem.kernels->sum_product(values.data(), values.data(), nullptr, values.size()));
    slope.is_level = std::ranges::adjacent_find(values, std::not_equal_to()) == values.end();
  }
  std::erase_if(slopes, [](const KnownSlope& slope) { return !std::isnormal(slope.size); });
  std::ranges::stable_sort(
      slopes, {}, [](const KnownSlope& slope) { return std::pair(!slope.is_level, slope.size); });
  return slopes;
}

bool deviates_in(const Problem& problem, const RandomTerm& term, std::size_t parameter) {
  const std::size_t effect = index_in(term.parameters, parameter);
  return effect < term.size() && problem.parameters[term.sd(effect)].fixed != 0.0;
}

// The sd of a correlated effect, and its correlations.
std::vector<std::size_t> spreads_of_effect(const RandomTerm& term, std::size_t effect) {
  std::vector<std::size_t> spreads{term.sd(effect)};
  for (std::size_t j = 0; j < term.correlated; ++j)
    if (j != effect) spreads.push_back(term.cor(effect, j));
  return spreads;
}

// What the plan says of a spread, it says of users' own. Only the constraint that correlations be
// possible holds in any basis.
bool is_left_to_data(const Problem& problem, const RandomTerm& term, std::size_t spread) {
  const Parameter& parameter = problem.parameters[spread];
  const bool is_sd = spread < term.first + term.size();
  const auto names_it = [&](const Constraint& constraint) {
    return std::ranges::count(constraint.term.parameters, spread) > 0;
  };
  return !parameter.fixed && !parameter.start && !parameter.prior &&
         parameter.bounds.lower == (is_sd ? 0 : -1) &&
         parameter.bounds.upper == (is_sd ? +infinity : 1) &&
         std::ranges::count_if(problem.constraints, names_it) ==
             (!is_sd && term.needs_constraint() ? 1 : 0);
}

// Whether the model is of the same form once one parameter has taken a multiple of the other.
bool can_take(const Problem& problem, std::size_t taker, std::size_t giver) {
  const Parameter& own = problem.parameters[taker];
  const std::optional<std::size_t>& levels = problem.parameters[giver].factor;
  const bool has_fixed = own.fixed || std::ranges::any_of(own.levels, [](const auto& level) {
                           return level.fixed.has_value();
                         });
  if ((levels && levels != own.factor) || (has_fixed && !is_random(problem, taker))) return false;
  return std::ranges::all_of(problem.random->terms, [&](const RandomTerm& term) {
    if (!deviates_in(problem, term, giver)) return true;
    const std::size_t effect = index_in(term.parameters, taker);
    return std::max(effect, index_in(term.parameters, giver)) < term.correlated &&
           std::ranges::all_of(spreads_of_effect(term, effect), [&](std::size_t spread) {
             return is_left_to_data(problem, term, spread);
           });
  });
}

struct SlopeRegression {
  std::vector<double> factors, rest;
  double size;  // of the rest
};

// By the normal equations, which serve since the others have been centred. One that repeats those
// before it gets no share. A second round takes up the rounding of the first.
SlopeRegression regress_slope(const ColumnKernels& kernels, const KnownSlope& slope,
                              const std::vector<const KnownSlope*>& others) {
  constexpr double repeated = 1e-10;  // a pivot, as a share of its diagonal
  const auto product = [&](const std::vector<double>& a, const std::vector<double>& b) {
    return kernels.sum_product(a.data(), b.data(), nullptr, a.size());
  };
  const std::size_t count = others.size();
  std::vector<double> entries(count * count);
  const MatrixView root{entries.data(), count};  // lower
  const auto over_pivot = [&](double value, std::size_t i) {
    return root(i, i) > 0 ? value / root(i, i) : 0;
  };
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t j = 0; j < i; ++j)
      root(i, j) = over_pivot(
          product(others[i]->values, others[j]->values) - dot(root.row(i), root.row(j), j), j);
    const double diagonal = others[i]->size * others[i]->size;
    const double pivot = diagonal - dot(root.row(i), root.row(i), i);
    root(i, i) = pivot > repeated * diagonal ? std::sqrt(pivot) : 0;
  }

  SlopeRegression result{std::vector<double>(count), slope.values, 0};
  std::vector<double> change(count);
  for (int round = 0; round < 2; ++round) {
    for (std::size_t i = 0; i < count; ++i)
      change[i] = over_pivot(
          product(others[i]->values, result.rest) - dot(root.row(i), change.data(), i), i);
    for (std::size_t i = count; i-- > 0;) {
      for (std::size_t j = i + 1; j < count; ++j) change[i] -= root(j, i) * change[j];
      change[i] = over_pivot(change[i], i);
      result.factors[i] += change[i];
    }
    result.rest = slope.values;
    for (std::size_t i = 0; i < count; ++i)
      for (std::size_t row = 0; row < result.rest.size(); ++row)
        result.rest[row] -= result.factors[i] * others[i]->values[row];
  }
  result.size = std::sqrt(product(result.rest, result.rest));
  return result;
}

}  // namespace

std::shared_ptr<const Centring> Centring::find(const Problem& problem,
                                               const Observations& observations,
                                               std::size_t predictors) {
  Centring centring;
  for (const Argument& argument : problem.arguments)
    if (argument.curve && argument.curve->typed)
      centring.centre(problem, observations, *argument.curve);
  if (centring.columns_.empty()) return nullptr;
  for (Column& column : centring.columns_) column.predictor = predictors++;
  centring.is_moved_.resize(problem.parameters.size());
  for (const RandomTerm& term : problem.random->terms) centring.add_term(problem, term);
  return std::make_shared<const Centring>(std::move(centring));
}

// Gram and Schmidt's method, but only where it matters, so that most terms stay users' own.
void Centring::centre(const Problem& problem, const Observations& observations,
                      const Curve& curve) {
  constexpr double collinear = 1.0 / 30;  // differences then leave a curvature five digits
  constexpr double large = 3;             // a part of a slope, in multiples of the rest
  std::vector<KnownSlope> slopes = known_slopes(problem, observations, curve);
  for (std::size_t k = 1; k < slopes.size(); ++k) {
    KnownSlope& giver = slopes[k];
    std::vector<const KnownSlope*> takers;
    for (const KnownSlope& other : std::span(slopes).first(k))
      if (can_take(problem, other.parameter, giver.parameter)) takers.push_back(&other);
    SlopeRegression fit = regress_slope(*problem.kernels, giver, takers);
    if (!(fit.size < collinear * giver.size && fit.size > only_rounding * giver.size)) continue;
    for (std::size_t i = takers.size(); i-- > 0;)
      if (std::abs(fit.factors[i]) * takers[i]->size < large * fit.size)
        takers.erase(takers.begin() + static_cast<std::ptrdiff_t>(i));
    fit = regress_slope(*problem.kernels, giver, takers);
    for (std::size_t i = 0; i < takers.size(); ++i)
      shears_.push_back({takers[i]->parameter, giver.parameter, fit.factors[i]});
    columns_.push_back({giver.parameter, 0, fit.rest, fit.size / giver.size});
    giver.values = std::move(fit.rest);
    giver.size = fit.size;
  }
}

void Centring::add_term(const Problem& problem, const RandomTerm& term) {
  const std::size_t size = term.size();
  std::vector<double> forth(size * size);
  for (std::size_t i = 0; i < size; ++i) forth[i * (size + 1)] = 1;
  std::vector<double> back = forth;
  for (std::size_t index = shears_.size(); index-- > 0;) {
    const auto [taker, giver, factor] = shears_[index];
    if (!deviates_in(problem, term, giver)) continue;
    const std::size_t i = index_in(term.parameters, taker);
    const std::size_t j = index_in(term.parameters, giver);
    forth[i * size + j] = factor;
    for (std::size_t k = 0; k < size; ++k) back[i * size + k] -= factor * back[j * size + k];
    for (const std::size_t spread : spreads_of_effect(term, i)) is_moved_[spread] = true;
  }
  to_centred_.push_back(std::move(forth));
  to_own_.push_back(std::move(back));
}

double least_share_of_slopes(const Problem& problem, const Observations& observations) {
  const Centring* const centring = observations.centring();
  double least = 1;
  for (const Argument& argument : problem.arguments) {
    if (!argument.curve || !argument.curve->typed) continue;
    std::vector<KnownSlope> slopes = known_slopes(problem, observations, *argument.curve);
    std::vector<const KnownSlope*> before;
    for (KnownSlope& slope : slopes) {
      if (problem.parameters[slope.parameter].fixed) continue;
      if (const auto* const column = centring ? centring->column_of(slope.parameter) : nullptr) {
        slope.values = column->values;
        slope.size *= column->share;
      }
      const double share = regress_slope(*problem.kernels, slope, before).size / slope.size;
      if (share > only_rounding) least = std::min(least, share);
      before.push_back(&slope);
    }
  }
  return least;
}

std::vector<double> square_product(const std::vector<double>& a, const std::vector<double>& b,
                                   std::size_t size) {
  std::vector<double> product(size * size);
  for (std::size_t i = 0; i < size; ++i)
    for (std::size_t k = 0; k < size; ++k)
      for (std::size_t j = 0; j < size; ++j)
        product[i * size + j] += a[i * size + k] * b[k * size + j];
  return product;
}

const Centring::Column* Centring::column_of(std::size_t parameter) const {
  const auto found = std::ranges::find(columns_, parameter, &Column::parameter);
  return found == columns_.end() ? nullptr : &*found;
}

}  // namespace nestim
