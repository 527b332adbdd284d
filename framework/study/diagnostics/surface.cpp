#include <algorithm>
#include <array>
#include <cmath>

#include <nestim/inference/covariance.hpp>
#include <nestim/study/diagnostics/surface.hpp>

namespace nestim {
namespace {

constexpr double page_work = 3e7;      // rows times evaluations, for a whole page
constexpr double standard_errors = 6;  // a rise of 18, which holds all but the outermost contours
// Points along a side, odd so that one is central. Many optima are narrow, and need a finer grid.
constexpr std::size_t smooth_side = 81;
constexpr std::size_t rugged_side = 161;
constexpr std::size_t least_side = 7;  // fewer leave the parabolas between them no shape to follow

// So many standard errors to either side of an optimum, as the dimension shows it.
Interval wald_range(Solver& solver, std::size_t coefficient, const Dimension& dimension) {
  if (solver.diagnosis().status != Status::converged) return {};
  const Model& model = solver.estimation().model();
  Fit fit;
  fit.parameters.resize(model.size());
  write_covariance(solver, fit);
  const double margin = standard_errors * fit.parameters[coefficient].std_error;
  const double centre =
      shown(dimension, model, coefficient, solver.conclusion().at.theta[coefficient]);
  if (!(margin > 0)) return {};
  if (!dimension.is_logarithmic) return {centre - margin, centre + margin};
  return {centre / std::exp(margin / centre), centre * std::exp(margin / centre)};
}

// As far as the profile went, unless that is only a long tail.
Interval range_of(Solver& solver, std::size_t coefficient, const ProfileCurve& profile) {
  const auto [least, most] = std::ranges::minmax(profile.points, {}, &Xy::x);
  const Interval wald = wald_range(solver, coefficient, profile.dimension);
  return {std::max(least.x, wald.lower), std::min(most.x, wald.upper)};
}

// The other optima lie wherever the likelihood leaves room, however narrow this one is.
void widen_to_likelihood(const Model& model, const Strategy& strategy,
                         std::span<const std::size_t> coefficients, Surface& surface) {
  const Strategy plain = plain_strategy(model.problem(), strategy);
  Solver solver(model.problem(), plain);
  if (solver.solve(model.sample()).status != Status::converged) return;
  for (const bool is_x : {true, false}) {
    const std::size_t coefficient = coefficients[is_x ? 0 : 1];
    const auto side = is_x ? &Xy::x : &Xy::y;
    Dimension& dimension = is_x ? surface.x : surface.y;
    dimension.is_logarithmic = false;
    const Interval wald = wald_range(solver, coefficient, dimension);
    const Interval bounds = model.parameter(coefficient).bounds;
    if (wald.is_everything()) continue;
    surface.likelihood_estimate.*side = solver.estimates()[coefficient];
    surface.low.*side = std::min(surface.low.*side, std::max(wald.lower, bounds.lower));
    surface.high.*side = std::max(surface.high.*side, std::min(wald.upper, bounds.upper));
  }
}

// Where the heights of a surface stand along one of its sides, as the model evaluates them.
std::vector<double> thetas_along(const Model& model, std::size_t coefficient,
                                 const Dimension& dimension, Interval range, std::size_t count) {
  std::vector<double> thetas(count);
  for (std::size_t i = 0; i < count; ++i) {
    const double share = static_cast<double>(i) / static_cast<double>(count - 1);
    const double value = dimension.is_logarithmic
                             ? range.lower * std::pow(range.upper / range.lower, share)
                             : std::lerp(range.lower, range.upper, share);
    thetas[i] = dimension.is_gap ? model.boundary().limit(coefficient) - value
                                 : value - model.origin(coefficient);
  }
  return thetas;
}

// Lengthens each row by parabolas through three neighbours, and turns the rows into columns.
std::vector<double> stretched(std::span<const double> heights, std::size_t from, std::size_t to) {
  const std::size_t rows = heights.size() / from;
  std::vector<double> result(rows * to);
  for (std::size_t i = 0; i < to; ++i) {
    const double at = static_cast<double>(i * (from - 1)) / static_cast<double>(to - 1);
    const std::size_t middle = std::clamp<std::size_t>(std::lround(at), 1, from - 2);
    const double t = at - static_cast<double>(middle);
    for (std::size_t row = 0; row < rows; ++row) {
      const double* near = &heights[row * from + middle];
      const double height =
          near[-1] * t * (t - 1) / 2 + near[0] * (1 - t * t) + near[1] * t * (t + 1) / 2;
      result[i * rows + row] = std::isfinite(height) ? height : +infinity;
    }
  }
  return result;
}

// Visits the points of a grid with so many along a side, x running fastest.
void each_point(const Model& model, Start point, const Surface& surface, std::size_t side,
                const auto& visit) {
  const auto [first, second] = std::minmax(model.free()[0], model.free()[1]);
  const std::vector<double> xs =
      thetas_along(model, first, surface.x, {surface.low.x, surface.high.x}, side);
  for (const double y :
       thetas_along(model, second, surface.y, {surface.low.y, surface.high.y}, side)) {
    point.theta[second] = point.space[second].nearest(y);
    for (const double x : xs) {
      point.theta[first] = point.space[first].nearest(x);
      visit(point.theta);
    }
  }
}

bool misses_an_inequality(Constraints& constraints, const Vector& theta) {
  for (std::size_t j = 0; j < constraints.count(); ++j)
    if (!(constraints.evaluate(j, theta.data(), nullptr) <= 0)) return true;
  return false;
}

}  // namespace

void fill_heights(Estimation& estimation, const Start& point, double base, Surface& surface) {
  const std::size_t side = surface.evaluated_side;
  each_point(estimation.model(), point, surface, side, [&](const Vector& theta) {
    const Quadratic* local = estimation.criterion().evaluate(theta, 0);
    surface.heights.push_back(local ? local->value : +infinity);
  });
  if (std::isnan(base)) base = std::ranges::min(surface.heights);
  for (double& height : surface.heights) height = std::isfinite(height) ? height - base : infinity;
  if (side < surface.side)
    surface.heights = stretched(stretched(surface.heights, side, surface.side), side, surface.side);
  if (Constraints* const constraints = estimation.criterion().constraints())
    each_point(estimation.model(), point, surface, surface.side, [&](const Vector& theta) {
      surface.is_barred.push_back(misses_an_inequality(*constraints, theta));
    });
}

Surface surface_of(Solver& solver, std::span<const ProfileCurve> profiles, double cost) {
  Estimation& estimation = solver.estimation();
  const Model& model = estimation.model();
  const auto [first, second] = std::minmax(model.free()[0], model.free()[1]);
  const Interval across = range_of(solver, first, profiles[0]);
  const Interval up = range_of(solver, second, profiles[1]);
  Surface surface{.x = profiles[0].dimension,
                  .y = profiles[1].dimension,
                  .low = {across.lower, up.lower},
                  .high = {across.upper, up.upper},
                  .has_many_optima = estimation.strategy().estimators[0].is(NESTIM_MANY_OPTIMA)};
  if (surface.has_many_optima)
    widen_to_likelihood(model, estimation.strategy(), std::array{first, second}, surface);

  surface.side = surface.has_many_optima ? rugged_side : smooth_side;
  surface.evaluated_side = std::clamp<std::size_t>(
      static_cast<std::size_t>(std::sqrt(page_work / cost)), least_side, surface.side);
  fill_heights(estimation, {solver.conclusion().space, solver.conclusion().at.theta},
               is_optimum(solver.diagnosis().status) ? solver.diagnosis().value : not_a_number,
               surface);
  return surface;
}

}  // namespace nestim
