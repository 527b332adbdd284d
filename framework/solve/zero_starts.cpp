#include <nestim/solve/coordinates.hpp>
#include <nestim/solve/zero_starts.hpp>

namespace nestim {
namespace {

// A ratio with a zero in it says nothing.
void shorten(double& move, double change, double slope) {
  if (const double ratio = std::abs(change / slope); ratio > 0) move = std::min(move, ratio);
}

void measure_by_objective(const Quadratic& model, const Vector& theta, Vector& moves) {
  double size = std::abs(model.value);
  for (std::size_t i = 0; i < theta.size(); ++i) size += std::abs(model.gradient[i] * theta[i]);
  for (std::size_t i = 0; i < theta.size(); ++i) {
    // A slope may vanish by chance, but then the curvature does not.
    const double bend = std::abs(model.curvature(i));
    shorten(moves[i], size, std::abs(model.gradient[i]) + std::sqrt(size * bend));
    // Nor may a large constant make the objective look flat.
    if (const double newton = std::abs(model.gradient[i]) / bend; newton > 0)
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

}  // namespace nestim
