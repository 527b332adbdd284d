#include <nestim/model/guess.hpp>
#include <nestim/model/problem/random.hpp>
#include <nestim/model/random/centring.hpp>
#include <nestim/model/scales.hpp>
#include <nestim/solve/coordinates.hpp>
#include <nestim/solve/objective_search.hpp>

namespace nestim {
namespace {

Transform transform_of_pivot(const Model& model, std::size_t pivot, double& theta) {
  // In the logarithm of the first gap: so near that only the leading term of a pole is left.
  constexpr double nearest = -70;
  const Parameter& parameter = model.parameter(pivot);
  const double sign = inward(*parameter.pivot);
  const double limit = model.boundary().limit(pivot);
  const nestim_sample& values = model.observations().summary();
  if (!(model.boundary().gap(pivot, theta) > 0)) {
    const double bound =
        (sign > 0 ? parameter.bounds.lower : parameter.bounds.upper) - model.origin(pivot);
    theta = limit - sign * std::min(spread_of(values) / values.units, std::abs(limit - bound) / 2);
  }
  Transform transform =
      Transform::over(sign > 0 ? Interval{-infinity, limit} : Interval{limit, infinity}, theta, 1);
  const double last_digit =
      limit == 0 ? -infinity : transform.u_at(limit - sign * 4 * epsilon * std::abs(limit));
  transform.set_range(-1, std::max(nearest, last_digit));
  double far = std::max(1.0, transform.u_at(limit - sign * farthest_gap * spread_of(values)));
  if (const double edge = sign > 0 ? parameter.domain.lower : parameter.domain.upper;
      std::isfinite(edge))
    far = std::min(far, transform.u_at(edge - model.origin(pivot)) - 4 * epsilon);
  transform.set_range(1, far);
  return transform;
}

double large_change(std::uint32_t role, double spread) {
  if (role == NESTIM_SHAPE || role == NESTIM_LOG_SCALE) return 1;
  return role == NESTIM_RATE ? 1 / spread : spread;
}

// An sd is its own measure. At 0, that of its parameter serves.
void scale_spreads(const Model& model, const Vector& theta, Vector& scales) {
  const std::vector<std::size_t>& cell = model.layout().cells[0];
  const Centring* const centring = model.observations().centring();
  for (const RandomTerm& term : model.problem().random->terms) {
    for (std::size_t i = 0; i < term.size(); ++i) {
      const std::size_t own = cell[term.parameters[i]];
      double usual = model.parameter(own).domain.is_everything() ? scales[own] : 1;
      if (const auto* const column = centring ? centring->column_of(term.parameters[i]) : nullptr)
        usual /= column->share;
      scales[cell[term.sd(i)]] = theta[cell[term.sd(i)]] > 0 ? theta[cell[term.sd(i)]] : usual;
      for (std::size_t j = 0; i < term.correlated && j < i; ++j) scales[cell[term.cor(i, j)]] = 1;
    }
  }
}

Vector sizes_of_arguments(const Model& model) {
  const Problem& problem = model.problem();
  const double spread = spread_of(model.observations().summary());
  Vector sizes;
  for (std::size_t k = 0; k < problem.arguments.size(); ++k)
    sizes.push_back(problem.arguments[k].link == LinkFunction::identity
                        ? large_change(problem.distribution.parameters()[k].role, spread)
                        : 1);
  return sizes;
}

}  // namespace

Vector scales_at(Estimation& estimation, const Vector& theta) {
  Model& model = estimation.model();
  const Problem& problem = model.problem();
  if (problem.objective) return objective_scales(model, theta);
  const double spread = spread_of(model.observations().summary());
  Vector scales(theta.size());
  for (std::size_t i = 0; i < theta.size(); ++i)
    scales[i] = large_change(model.parameter(i).role, spread);
  if (problem.random) scale_spreads(model, theta, scales);
  if (!problem.has_curves()) return scales;

  // Levenberg-Marquardt finds its own scales, and needs only one that is not 0.
  if (!estimation.is_least_squares() || std::ranges::count(theta, 0.0) > 0)
    measure_scales(model, theta, sizes_of_arguments(model), scales);
  for (std::size_t i = 0; i < theta.size(); ++i) {
    const Parameter& parameter = model.parameter(i);
    // The size of an intercept says only where the response has its zero.
    if (parameter.argument || theta[i] == 0 || (parameter.linear && !problem.is_least_squares))
      continue;
    // A nonlinear coefficient on a plateau has so little effect that its measure is absurd.
    const bool is_own_measure =
        parameter.linear ? estimation.is_least_squares() : problem.is_least_squares;
    scales[i] = std::max(std::abs(theta[i]), is_own_measure ? 0 : scales[i]);
  }
  if (problem.random) scale_spreads(model, theta, scales);
  return scales;
}

void lay_space(const Model& model, const Vector& scales, Start& start) {
  start.space.transforms.resize(model.size());
  for (std::size_t i = 0; i < model.size(); ++i) {
    const Parameter& parameter = model.parameter(i);
    const double origin = model.origin(i);
    Transform& transform = start.space[i];
    double& value = start.theta[i];
    if (parameter.fixed) value = *parameter.fixed - origin;
    if (parameter.fixed || i == model.concentrated()) {
      transform = {.is_held = true};
      continue;
    }

    const Interval bounds{parameter.bounds.lower - origin, parameter.bounds.upper - origin};
    value = std::clamp(value, bounds.lower, bounds.upper);
    transform =
        parameter.pivot
            ? transform_of_pivot(model, i, value)
            : Transform::over({parameter.domain.lower - origin, parameter.domain.upper - origin},
                              value, std::min(scales[i], bounds.upper - bounds.lower));
    if (std::isfinite(bounds.lower)) transform.set_bound(-1, bounds.lower);
    if (std::isfinite(bounds.upper)) transform.set_bound(1, bounds.upper);
  }
}

void centre_offsets(Model& model, const Vector& theta, Space& space) {
  constexpr double mostly = 1e3;
  if (!model.problem().has_curves()) return;
  Vector scales(theta.size(), infinity);
  measure_scales(model, theta, sizes_of_arguments(model), scales);
  for (const std::size_t i : space.moving())
    if (!space[i].is_logarithmic && std::abs(theta[i]) > mostly * scales[i])
      space[i].centre(theta[i], scales[i]);
}

Start start_anew(Estimation& estimation, const Vector& theta, const Space& other) {
  Start start = start_at(estimation.model(), theta, scales_at(estimation, theta));
  start.space.is_collinear = other.is_collinear;
  return start;
}

}  // namespace nestim
