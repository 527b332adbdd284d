#include <algorithm>
#include <array>
#include <cmath>

#include <nestim/inference/region.hpp>
#include <nestim/model/pole.hpp>

namespace nestim {
namespace {

// A gap this small, in the logarithm of its starting size, leaves only the leading term.
constexpr double next_to_least_value = -40;
constexpr double clear_of_edge = -3;

}  // namespace

Region::Region(Solver& solver)
    : landscape_(solver.landscape()),
      verdict_(solver.verdict()),
      is_collinear_(!solver.covariance_root().empty()) {
  Point& point = landscape_.point();
  point.save(optimum_);
  // Every walk starts here.
  Criterion& criterion = landscape_.criteria().front();
  if (const Local* local = criterion.evaluate(point, landscape_.curvature()))
    rounding_ = local->rounding;
  criterion.keep_last();
  for (const std::size_t coefficient : landscape_.model().free())
    if (landscape_.model().parameter(coefficient).role == NESTIM_SHIFT &&
        !point.axis(coefficient).lower.is_bound)
      shifts_.push_back(coefficient);
  for (const Finding& finding : verdict_.findings)
    if (finding.kind == Finding::Kind::at_edge && point.axis(finding.coefficient).logarithmic)
      edges_.push_back(finding.coefficient);
  if (!shifts_.empty() && can_have_pole(landscape_.model().problem().distribution)) keep_pole_out();
}

Region::~Region() {
  for (const Guard& guard : guards_)
    landscape_.point().set_end(guard.coefficient, -1, guard.replaced);
  go_to_optimum();
}

// The plugin says where its density has a pole. Whether the criterion has one too, which also
// depends on the estimator and on how the least value was recorded, is simply tried.
void Region::keep_pole_out() {
  const Model& model = landscape_.model();
  Point& point = landscape_.point();
  const auto threshold = [&](std::size_t coefficient) {
    const std::optional<std::size_t> argument = model.parameter(coefficient).argument;
    return argument ? pole_threshold(model.problem().distribution, *argument) : -infinity;
  };
  for (const std::size_t coefficient : model.free()) {
    const Axis& axis = point.axis(coefficient);
    const double u = axis.u_at(threshold(coefficient));
    const bool narrows = u > axis.lower.u && u <= point.u(coefficient);
    if (!narrows) continue;
    guards_.push_back({coefficient, axis.lower});
    point.move(coefficient, axis.clamp(u - 0.1));
  }
  if (guards_.empty()) return;
  for (const std::size_t shift : shifts_) point.move(shift, next_to_least_value);
  if (std::ranges::none_of(shifts_, [&](auto shift) { return falls_towards_least_value(shift); }))
    guards_.clear();
  for (const Guard& guard : guards_) {
    const double theta = threshold(guard.coefficient);
    point.set_end(guard.coefficient, -1, {point.axis(guard.coefficient).u_at(theta), theta, true});
  }
  go_to_optimum();
}

double Region::slope_along(std::size_t coefficient) {
  const Point& point = landscape_.point();
  const Local* local = landscape_.criteria().front().evaluate(point, NESTIM_GRADIENT);
  return local ? local->gradient[coefficient] * point.slope(coefficient) : 0;
}

bool Region::presses_on_axis_end(std::size_t coefficient) {
  const Point& point = landscape_.point();
  return std::ranges::any_of(std::array{-1.0, 1.0}, [&](double side) {
    const Axis::End& end = point.axis(coefficient).end(side);
    return !end.is_bound && point.u(coefficient) == end.u &&
           side * slope_along(coefficient) < -0.02;
  });
}

bool Region::ran_out_of_axis(Crossing::Kind kind, bool carried) {
  const Point& point = landscape_.point();
  return std::ranges::any_of(landscape_.model().free(), [&](std::size_t coefficient) {
    const Axis::End& far = point.axis(coefficient).upper;
    if (landscape_.model().parameter(coefficient).role != NESTIM_SHIFT)
      return presses_on_axis_end(coefficient);
    if (far.is_bound) return false;
    // So far out the searches inside are lost in a narrow valley.
    if (kind == Crossing::Kind::broken) return point.u(coefficient) > far.u - 3;
    if (carried) return point.u(coefficient) > std::max(far.u - 0.5, optimum_.u[coefficient]);
    return point.u(coefficient) > far.u - 1e-3 && slope_along(coefficient) < -0.1;
  });
}

bool Region::is_guarded(std::size_t coefficient) const {
  return std::ranges::count(guards_, coefficient, &Guard::coefficient) > 0;
}

bool Region::is_at_edge(std::size_t coefficient) const {
  return std::ranges::count(edges_, coefficient) > 0;
}

bool Region::leave_edges(std::optional<std::size_t> held) {
  Point& point = landscape_.point();
  const std::uint64_t before = point.version();
  for (const std::size_t i : edges_)
    if (i != held) point.move(i, point.axis(i).clamp(std::max(point.u(i), clear_of_edge)));
  return point.version() != before;
}

std::vector<std::size_t> Region::snap_to_interval_ends(std::optional<std::size_t> held) {
  const Model& model = landscape_.model();
  Point& point = landscape_.point();
  std::vector<std::size_t> snapped;
  for (const std::size_t i : model.free()) {
    if (model.parameter(i).role != NESTIM_SHIFT || i == held) continue;
    if (const auto end = model.observations().corner_near(point.theta()[i], 1e-3)) {
      point.move_to_theta(i, *end * (1 - 1e-9));
      snapped.push_back(i);
    }
  }
  return snapped;
}

void Region::go_to_corner() {
  Point& point = landscape_.point();
  go_to_optimum();
  for (const std::size_t shift : shifts_) point.move(shift, next_to_least_value);
  for (const Guard& guard : guards_)
    point.move(guard.coefficient, point.axis(guard.coefficient).lower.u);
}

Station Region::station(double position, double value, double slope) {
  const Point& point = landscape_.point();
  const auto is_in_pole = [&](std::size_t shift) {
    return point.u(shift) < next_to_least_value && falls_towards_least_value(shift);
  };
  if (std::ranges::any_of(shifts_, is_in_pole)) return {.position = position, .is_pole = true};

  const Station station{position, rise(value), slope};
  const auto has_come_nearer = [&](std::size_t shift) {
    return point.u(shift) < optimum_.u[shift];
  };
  if (station.rise < (better_ ? better_->rise : -std::max(1e-3, 10 * rounding_)) &&
      std::ranges::none_of(shifts_, has_come_nearer)) {
    better_ = {station.rise, {point.theta().begin(), point.theta().end()}};
    for (std::size_t i = 0; i < better_->coefficients.size(); ++i)
      better_->coefficients[i] += landscape_.model().origin(i);
  }
  return station;
}

}  // namespace nestim
