#include <algorithm>
#include <cmath>
#include <utility>

#include <nestim/inference/coefficient_profile.hpp>

namespace nestim {
namespace {

constexpr std::uint64_t budget = 200;
// Gains that the searches inside may leave to their quadratic model.
constexpr double rough_gain = 0.03;
constexpr double close_gain = 1e-4;
// Steps in a logarithm that are longer could pass over a hump unseen.
constexpr double longest_logarithmic_step = 3;
// Where a coefficient at its edge has still made no difference, in the logarithm of its start.
constexpr double still_level = -12;
// So many first steps away, an end that has not come is taken not to exist.
constexpr double farthest = 1e7;

}  // namespace

CoefficientProfile::CoefficientProfile(Region& region, std::size_t coefficient)
    : region_(region),
      landscape_(region.landscape()),
      point_(landscape_.point()),
      coefficient_(coefficient),
      chain_(landscape_.profile(coefficient)),
      wanted_(landscape_.curvature()) {
  chain_.forget();
}

void CoefficientProfile::go_back() {
  point_.restore(kept_);
  chain_.forget();
}

// A search that has spent its budget may have stopped too high, which would end the interval early.
const Local* CoefficientProfile::solve_in_rounds(double tolerance) {
  constexpr int most_rounds = 3;
  // The chain adds the gain that is still predicted, which Gauss-Newton predicts less well.
  chain_.set_tolerance(landscape_.is_least_squares() ? 1e-3 * tolerance : tolerance, budget);
  double previous = infinity;
  for (int round = 0; round < most_rounds; ++round) {
    const std::uint64_t before = landscape_.evaluations();
    const Local* local = chain_.evaluate(wanted_);
    if (!local || landscape_.evaluations() - before < budget || previous - local->value < 1e-4)
      return local;
    previous = local->value;
    chain_.forget();
  }
  return nullptr;
}

const Local* CoefficientProfile::solve(double tolerance) {
  const Local* local = solve_in_rounds(tolerance);
  if (chain_.depth() == 1 || chain_.claim(1).success) return local;
  const std::vector<std::size_t> stuck = region_.snap_to_interval_ends(coefficient_);
  if (stuck.empty()) return local;
  const Pin pin(point_, stuck);
  chain_.forget();
  return solve_in_rounds(tolerance);
}

Station CoefficientProfile::visit(double position) {
  point_.move(coefficient_, position);
  // The first station mostly serves to aim at the second.
  const bool is_first = std::exchange(is_first_visit_, false);
  Station station = station_here(is_first ? rough_gain : close_gain);
  if (is_first && std::abs(station.rise - aim_) < 0.06 * aim_ + rough_gain) {
    chain_.forget();
    station = station_here(close_gain);
  }
  if (station.rise < 0.9 * aim_ || !region_.has_edges()) return station;

  // Before the walk ends on an edge, it must be known that nothing is lower away from it.
  point_.save(on_edge_);
  if (!region_.leave_edges(coefficient_)) return station;
  chain_.forget();
  const Station away = station_here(close_gain);
  if (away.rise < station.rise || std::isnan(station.rise)) return away;
  point_.restore(on_edge_);
  chain_.forget();
  return station;
}

Station CoefficientProfile::station_here(double tolerance) {
  const double position = point_.u(coefficient_);
  const Local* local = solve(tolerance);
  if (!local) return {position};
  Station station = region_.station(position, local->value, local->gradient[0]);
  if (wanted_ == with_hessian) station.curvature = local->hessian[0];
  return station;
}

// To where a parabola reaches the rule's root.
double CoefficientProfile::first_step(const Local& start, double direction,
                                      const Rule& rule) const {
  const double curvature = start.curvature(0);
  const double slope = std::max(0.0, direction * start.gradient[0]);
  const double root = rule.root(region_.rise(start.value));
  const double climb = (rule.critical() * rule.critical() - root * root) / rule.root_growth(0);
  const double step = climb / (slope + std::sqrt(slope * slope + std::max(curvature, 0.0) * climb));
  if (point_.axis(coefficient_).logarithmic) return std::fmin(step, 1.5);
  return std::fmin(step, std::max(1.0, std::abs(point_.u(coefficient_))));
}

double CoefficientProfile::edge(double side) const {
  const Model& model = landscape_.model();
  const Parameter& parameter = model.parameter(coefficient_);
  if (side < 0) return std::max(parameter.bounds.lower, parameter.domain.lower);
  return std::min(parameter.bounds.upper, parameter.role == NESTIM_SHIFT
                                              ? model.origin(coefficient_)
                                              : parameter.domain.upper);
}

void CoefficientProfile::move_beyond(double value, double estimate) {
  const double origin = landscape_.model().origin(coefficient_);
  const Axis& axis = point_.axis(coefficient_);
  const double u = axis.u_at(value - origin);
  point_.move(coefficient_,
              axis.clamp(u + 0.003 * std::clamp(u - axis.u_at(estimate - origin), -1.0, 1.0)));
}

std::optional<End> CoefficientProfile::end(double side, const Rule& rule) {
  using Kind = Crossing::Kind;
  const Axis& axis = point_.axis(coefficient_);
  const double direction = axis.scale < 0 ? -side : side;
  const double origin = landscape_.model().origin(coefficient_);
  if (region_.is_at_edge(coefficient_)) {
    if (direction < 0) return End{Kind::open, edge(side)};
    point_.move(coefficient_, std::max(point_.u(coefficient_), still_level));
  }
  chain_.forget();
  const double u = point_.u(coefficient_);
  const Local* here = solve(close_gain);
  if (!here) return std::nullopt;
  const Station start{u, region_.rise(here->value), here->gradient[0]};
  if (start.rise >= rule.rise()) return std::nullopt;

  Course course{direction, axis.end(direction).u, first_step(*here, direction, rule)};
  if (axis.logarithmic) course.longest_step = longest_logarithmic_step;
  if (std::isinf(course.limit)) course.limit = u + direction * farthest * course.first_step;
  aim_ = rule.rise();
  is_first_visit_ = true;
  const auto [kind, position] = find_crossing(*this, start, course, rule);
  const bool is_argument = landscape_.model().parameter(coefficient_).argument.has_value();
  if (region_.ran_out_of_axis(kind, is_argument)) return End{Kind::open, edge(side)};
  if (kind == Kind::open && side < 0 && region_.is_guarded(coefficient_))
    return End{Kind::pole, axis.lower.theta};
  return End{kind, kind == Kind::open ? edge(side) : axis.theta_at(position) + origin};
}

}  // namespace nestim
