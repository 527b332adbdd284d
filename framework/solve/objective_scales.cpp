#include <nestim/solve/coordinates.hpp>
#include <nestim/solve/last_step.hpp>
#include <nestim/solve/objective_scales.hpp>

namespace nestim {
namespace {

// A ratio with a zero in it says nothing.
void shorten(double& move, double change, double slope) {
  if (const double ratio = std::abs(change / slope); ratio > 0) move = std::min(move, ratio);
}

// A slope may vanish by chance, but then the curvature does not.
void shorten(double& move, double change, const Quadratic& model, std::size_t i) {
  shorten(move, change,
          std::abs(model.gradient[i]) + std::sqrt(change * std::abs(model.curvature(i))));
}

void measure_by_objective(const Quadratic& model, const Vector& theta, Vector& moves) {
  double size = std::abs(model.value);
  for (std::size_t i = 0; i < theta.size(); ++i) size += std::abs(model.gradient[i] * theta[i]);
  for (std::size_t i = 0; i < theta.size(); ++i) {
    shorten(moves[i], size, model, i);
    // A large constant must not make the objective look flat.
    if (const double newton = std::abs(model.gradient[i] / model.curvature(i)); newton > 0)
      moves[i] = std::min(moves[i], size == 0 ? newton : std::max(newton, 1.0));
  }
}

void measure_by_constraints(Constraints& constraints, const Vector& theta, Vector& moves) {
  for (std::size_t j = 0; j < constraints.count(); ++j) {
    const std::span<const std::size_t> inputs = constraints.inputs(j);
    Vector slopes(inputs.size());
    double size = std::abs(constraints.evaluate(j, theta.data(), slopes.data()));
    for (std::size_t k = 0; k < inputs.size(); ++k) size += std::abs(slopes[k] * theta[inputs[k]]);
    const bool has_level_input = std::ranges::count(slopes, 0.0) > 0;
    Vector bends(has_level_input ? inputs.size() * inputs.size() : 0);
    if (has_level_input) constraints.add_hessian(j, theta.data(), 1, {bends.data(), inputs.size()});
    for (std::size_t k = 0; k < inputs.size(); ++k)
      shorten(
          moves[inputs[k]], size,
          slopes[k] != 0 ? slopes[k] : std::sqrt(size * std::abs(bends[k * (inputs.size() + 1)])));
  }
}

// The moves that would change a constraint by a multiple of what it misses.
void measure_by_miss(Constraints& constraints, std::size_t j, const Vector& theta, double miss,
                     Vector& moves) {
  const std::span<const std::size_t> inputs = constraints.inputs(j);
  Vector slopes(inputs.size());
  constraints.evaluate(j, theta.data(), slopes.data());
  for (std::size_t k = 0; k < inputs.size(); ++k) shorten(moves[inputs[k]], miss, slopes[k]);
}

double large_change_at(const Conclusion& result, std::size_t i) {
  const Transform& transform = result.space[i];
  return transform.scale * transform.size_at(transform.u_at(result.at.theta[i]));
}

// That of a variable whose start says nothing.
double own_size(double theta) { return std::max(1.0, std::abs(theta)); }

// A scale that is so many times the variable is left from a far start, or from wide bounds.
bool is_outworn(const Conclusion& result, std::size_t i) {
  constexpr double far = 1e3;
  return result.space[i].scale > far * own_size(result.at.theta[i]);
}

std::optional<Start> centred_start(const Conclusion& result, const Vector& scales) {
  constexpr double much_the_same = 4;
  Start start{result.space, result.at.theta};
  bool is_new = false;
  for (const std::size_t i : start.space.moving()) {
    Transform centred = start.space[i];
    centred.centre(start.theta[i], std::min(scales[i], centred.upper.theta - centred.lower.theta));
    if (!std::isnormal(centred.scale) ||
        std::abs(std::log(centred.scale / large_change_at(result, i))) < std::log(much_the_same))
      continue;
    start.space[i] = centred;
    is_new = true;
  }
  return is_new ? std::optional(std::move(start)) : std::nullopt;
}

}  // namespace

void measure_zero_starts(Estimation& estimation, Start& start) {
  // Within these multiples, the trust region makes up for a wrong scale in a few steps.
  constexpr Interval usual{1e-2, 1e2};
  const auto is_zero = [&](std::size_t i) { return start.theta[i] == 0; };
  if (std::ranges::none_of(estimation.model().free(), is_zero)) return;
  Vector moves(start.theta.size(), infinity);
  Criterion& criterion = estimation.criterion();
  if (const Quadratic* model = criterion.evaluate(start.theta, with_hessian))
    measure_by_objective(*model, start.theta, moves);
  if (criterion.constraints()) measure_by_constraints(*criterion.constraints(), start.theta, moves);

  Vector scales;
  bool is_new = false;
  for (std::size_t i = 0; i < moves.size(); ++i) {
    const double ratio = moves[i] / start.space[i].scale;
    const bool is_far =
        is_zero(i) && std::isfinite(ratio) && (ratio < usual.lower || ratio > usual.upper);
    scales.push_back(is_far ? moves[i] : start.space[i].scale);
    is_new |= is_far;
  }
  if (is_new) lay_space(estimation.model(), scales, start);
}

std::optional<Start> finer_start(Estimation& estimation, const Conclusion& result,
                                 const Doubts& doubts) {
  constexpr double plain = 1e3;  // a large change does so many times what is in doubt
  const Indices moving = result.space.moving();
  if (!doubts.any() &&
      std::ranges::none_of(moving, [&](std::size_t i) { return is_outworn(result, i); }))
    return std::nullopt;
  Criterion& criterion = estimation.criterion();
  const Vector& theta = result.at.theta;
  const Quadratic* model = criterion.evaluate(theta, with_hessian);
  if (!model) return std::nullopt;
  Vector scales(theta.size());
  for (const std::size_t i : moving) {
    scales[i] = large_change_at(result, i);
    // A variable in large units may well end near 0, but its scale then shows in the objective.
    if (is_outworn(result, i) && std::abs(model->value) * criterion.scale() > slight_value) {
      shorten(scales[i], std::abs(model->value), *model, i);
      scales[i] = std::max(scales[i], own_size(theta[i]));
    }
    shorten(scales[i], plain * doubts.value, *model, i);
  }
  for (const auto& [j, miss] : doubts.missed)
    measure_by_miss(*criterion.constraints(), j, theta, plain * miss, scales);
  return centred_start(result, scales);
}

std::optional<Start> start_within_reach(Estimation& estimation, const Conclusion& result) {
  Constraints* const constraints = estimation.criterion().constraints();
  if (!constraints) return std::nullopt;
  const Vector& theta = result.at.theta;
  Vector scales(theta.size(), infinity);
  for (std::size_t j = 0; j < constraints->count(); ++j)
    if (const double miss = constraints->evaluate(j, theta.data(), nullptr);
        miss > 0 || j < constraints->equalities())
      measure_by_miss(*constraints, j, theta, miss, scales);
  for (const std::size_t i : result.space.moving()) {
    const double usual = is_outworn(result, i) ? own_size(theta[i]) : large_change_at(result, i);
    scales[i] = std::isinf(scales[i]) ? usual : std::max(usual, scales[i]);
  }
  return centred_start(result, scales);
}

}  // namespace nestim
