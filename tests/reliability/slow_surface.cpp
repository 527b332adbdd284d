#include "slow_surface.hpp"

#include <algorithm>
#include <functional>

#include <nlopt.h>

namespace nestim::reliability {
namespace {

using Kind = SlowModel::Coefficient::Kind;

// An estimate on the edge of its domain is taken to lie this far below its guess, in logarithms.
constexpr double depth_of_edge = 30;
// Beyond this log gap, in standard deviations, the values less the shift have too few digits left.
constexpr double farthest_shift = 20;

}  // namespace

SlowSurface::SlowSurface(const SlowModel& model)
    : model_(model),
      criterion_(model),
      spread_(moments_of(model.typical).sd),
      axes_(model.coefficients.size(), Axis::linear),
      box_(axes_.size()),
      theta_(axes_.size()) {
  if (!(spread_ > 0)) spread_ = std::abs(model.typical[0].x + model.rows[0].origin);
  for (std::size_t i = 0; i < axes_.size(); ++i) {
    const SlowModel::Coefficient& coefficient = model.coefficients[i];
    const bool is_plain = coefficient.kind == Kind::plain;
    const bool is_shift =
        model.argument_of(i).role == Role::shift && coefficient.kind != Kind::slope;
    if (is_plain && model.argument_of(i).is_positive()) axes_[i] = Axis::logarithm;
    if (is_shift) axes_[i] = is_plain ? Axis::gap : Axis::gap_of_formula;
    if (coefficient.fixed) {
      theta_[i] = *coefficient.fixed - coefficient.origin;
      continue;
    }
    free_.push_back(i);
    if (is_shift) shifts_.push_back(i);
    if (is_plain)
      std::tie(box_[i].lower, box_[i].upper) = std::minmax(
          {coordinate(i, coefficient.bounds.lower), coordinate(i, coefficient.bounds.upper)});
  }
}

double SlowSurface::unit(std::size_t coefficient) const {
  return model_.argument_of(coefficient).is_position() ? spread_ : 1;
}

double SlowSurface::highest_intercept(double slope) const {
  double least = HUGE_VAL;
  for (const SlowModel::Row& row : model_.rows)
    least = std::min(least, row.ends.upper - row.origin - slope * row.z);
  return least;
}

double SlowSurface::coordinate_of_theta(std::size_t coefficient, double theta) const {
  if (axes_[coefficient] == Axis::linear) return theta / unit(coefficient);
  return std::log(std::max(0.0, axes_[coefficient] == Axis::logarithm ? theta : -theta));
}

double SlowSurface::coordinate(std::size_t coefficient, double estimate) const {
  return coordinate_of_theta(coefficient, estimate - model_.coefficients[coefficient].origin);
}

Place SlowSurface::place_of(std::span<const double> estimates) const {
  Place place = guess(log_spread());
  for (const std::size_t i : free_) {
    double theta = estimates[i] - model_.coefficients[i].origin;
    if (axes_[i] == Axis::gap_of_formula) theta -= highest_intercept(estimates[i + 1]);
    const double at = coordinate_of_theta(i, theta);
    place[i] = std::isinf(at) ? place[i] - depth_of_edge : at;
  }
  return place;
}

Place SlowSurface::guess(double log_gap) const {
  const bool is_fixed = model_.coefficients[0].fixed.has_value();
  const double shift = is_fixed ? theta_[0] : model_.typical[0].x - std::exp(log_gap);
  const Arguments arguments = model_.family->guess(model_.typical, shift);
  Place place(axes_.size());
  for (const std::size_t i : free_) {
    if (model_.coefficients[i].kind == Kind::slope) continue;
    const double whole = arguments[model_.coefficients[i].argument];
    place[i] = model_.argument_of(i).is_positive() ? std::log(whole) : whole / unit(i);
    // Typical values that are all equal give no guess.
    if (!std::isfinite(place[i]))
      place[i] = model_.argument_of(i).role == Role::scale ? log_spread() : 0;
  }
  for (const std::size_t i : shifts_) place[i] = log_gap;
  for (const std::size_t i : free_) place[i] = std::clamp(place[i], box_[i].lower, box_[i].upper);
  return place;
}

double SlowSurface::value(const Place& place) {
  double outside = 0;
  for (const std::size_t i : free_) {
    const double inside = std::clamp(place[i], box_[i].lower, box_[i].upper);
    outside += std::abs(place[i] - inside);
    theta_[i] = axes_[i] == Axis::linear ? inside * unit(i) : std::exp(inside);
    if (axes_[i] == Axis::linear || axes_[i] == Axis::logarithm) continue;
    if (theta_[i] > spread_ * std::exp(farthest_shift)) return no_value;
    const double ceiling = axes_[i] == Axis::gap ? 0 : highest_intercept(place[i + 1] * spread_);
    theta_[i] = ceiling - theta_[i];
  }
  const double value = criterion_(theta_);
  return std::isfinite(value) ? value + outside : no_value;
}

double SlowSurface::minimize(Place& place, std::optional<std::size_t> held, double step) {
  std::vector<std::size_t> moved = free_;
  if (held) std::erase(moved, *held);
  if (moved.empty()) return value(place);
  Place trial = place;
  using Function = std::function<double(const double*)>;
  Function function = [&](const double* move) {
    for (std::size_t i = 0; i < moved.size(); ++i) trial[moved[i]] = place[moved[i]] + move[i];
    return value(trial);
  };
  const auto size = static_cast<unsigned>(moved.size());
  nlopt_opt search = nlopt_create(nlopt_algorithm_from_string("LN_NELDERMEAD"), size);
  nlopt_set_min_objective(
      search,
      [](unsigned, const double* at, double*, void* context) {
        return (*static_cast<Function*>(context))(at);
      },
      &function);
  nlopt_set_ftol_abs(search, 1e-6);
  nlopt_set_maxeval(search, static_cast<int>(300 * size));
  std::vector<double> move(size);
  double least = HUGE_VAL;
  // A simplex can collapse early, so it starts again until that gains nothing.
  for (int round = 0; round < 5; ++round) {
    const double before = least;
    nlopt_set_initial_step1(search, round == 0 ? step : step / 30);
    nlopt_optimize(search, move.data(), &least);
    if (!(before - least > 1e-5)) break;
  }
  nlopt_destroy(search);
  for (std::size_t i = 0; i < size; ++i)
    place[moved[i]] =
        std::clamp(place[moved[i]] + move[i], box_[moved[i]].lower, box_[moved[i]].upper);
  return least;
}

}  // namespace nestim::reliability
