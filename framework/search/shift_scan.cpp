#include <algorithm>
#include <cmath>

#include <nestim/search/shift_scan.hpp>

namespace nestim {
namespace {

// The profile is smooth on the scale of one unit of u. Outside the span of the data it is nearly
// an exponential of u, and longer steps do.
constexpr double short_step = 1.5;
constexpr double long_step = 2.8;
constexpr double strained_step = 0.6;

}  // namespace

ShiftScan::Outcome ShiftScan::run(std::size_t shift) {
  Chain& profile = landscape_.profile(shift);
  shift_ = shift;
  profile_ = &profile;
  stations_.clear();
  saved_count_ = 0;
  measure_range();
  profile.forget();
  const std::optional<Station> first = visit(landscape_.point().u(shift));
  if (!first) return Outcome::failed;
  sweep(*first, -1);
  std::ranges::reverse(stations_);
  stations_.push_back(*first);
  resume_at(*first);
  sweep(*first, 1);
  if (find_plateau()) return Outcome::plateau;
  look_beside_corners();
  look_between();
  return choose();
}

bool ShiftScan::is_strained() const {
  return std::ranges::any_of(landscape_.model().problem().parameters, [](const Parameter& each) {
    return (each.role == NESTIM_SCALE || each.role == NESTIM_LOG_SCALE) &&
           (each.fixed || !each.bounds.is_everything());
  });
}

void ShiftScan::measure_range() {
  const nestim_sample& values = landscape_.model().observations().summary();
  const Axis& axis = landscape_.point().axis(shift_);
  const double spread = spread_of(values);
  double neighbour = spread;
  for (const double x : std::span(values.x, values.rows))
    neighbour = x > 0 ? std::min(neighbour, x) : neighbour;
  u_of_spread_ = axis.u_at(-spread);
  u_of_neighbour_ = axis.u_at(-neighbour);
  // No optimum has a gap far below both the next value's and spread / n^2.
  const double nearest = std::min(1e-3 * neighbour, 0.03 * spread / (values.units * values.units));
  u_nearest_ = axis.clamp(axis.u_at(-nearest));
}

std::optional<ShiftScan::Station> ShiftScan::visit(double u, double tolerance) {
  Point& point = landscape_.point();
  const double jump = std::abs(u - point.u(shift_));
  point.move(shift_, u);
  // Far out the other parameters must match the data's mean to a tiny share of the gap, which the
  // plugin's guess does and extrapolation does not. The slope is small there, and needs care.
  const double remoteness = u - u_of_spread_;
  // A parameter that has run far at one shift would not come back by itself at the next.
  const bool has_run_off = std::ranges::any_of(landscape_.model().free(), [&](std::size_t other) {
    return other != shift_ && point.axis(other).logarithmic && std::abs(point.u(other)) > 12;
  });
  if (((remoteness > 1 && jump > 0.5) || has_run_off) && start_.follow_shift()) profile_->forget();
  profile_->set_tolerance(std::max(tolerance * std::exp(-2 * std::max(remoteness, 0.0)), 1e-11));
  const Local* local = profile_->evaluate(landscape_.curvature());
  if (!local) return std::nullopt;
  if (saved_count_ == saved_.size()) saved_.emplace_back();
  point.save(saved_[saved_count_]);
  return Station{u, local->value, local->gradient[0], local->curvature(0), saved_count_++};
}

void ShiftScan::resume_at(const Station& station) {
  landscape_.point().restore(saved_[station.saved]);
  profile_->forget();
}

void ShiftScan::sweep(Station from, double direction) {
  const Axis& axis = landscape_.point().axis(shift_);
  const double units = landscape_.model().observations().summary().units;
  while (from.u != axis.end(direction).u) {
    const bool is_past_optima = direction < 0 && from.u <= u_nearest_;
    if (is_past_optima && !axis.lower.is_bound) return;
    const double ahead = from.u + direction * short_step;
    double step = ahead > u_of_spread_ + 2.5 ? long_step : short_step;
    if (is_strained()) step = strained_step;
    if (ahead < u_of_neighbour_ - 3) step = long_step;
    const std::optional<Station> next = visit(axis.clamp(from.u + direction * step));
    if (!next) return;
    const double slope_noise = 4 * epsilon * units * std::exp(2 * (next->u - u_of_spread_));
    if (next->u > u_of_spread_ + 3 && std::abs(next->slope) < slope_noise) return;
    stations_.push_back(from = *next);
  }
}

// As the shift passes below the lower end of an interval, the slope can leap, and soon fall back.
void ShiftScan::look_beside_corners() {
  constexpr std::size_t most_corners = 4;
  corners_.clear();
  for (const Segment& segment : landscape_.model().observations().observed_segments())
    if (segment.known == Known::between)
      std::copy_if(segment.x, segment.x + segment.count, std::back_inserter(corners_),
                   [](double end) { return end < 0; });
  std::ranges::sort(corners_, std::greater());
  corners_.erase(std::unique(corners_.begin(), corners_.end()), corners_.end());
  corners_.resize(std::min(corners_.size(), most_corners));
  for (const double corner : corners_) {
    for (const double beyond : {-1e-6, 1e-3, 0.2}) {
      const double u = landscape_.point().axis(shift_).u_at(corner) + beyond;
      const auto next = std::ranges::upper_bound(stations_, u, {}, &Station::u);
      if (next == stations_.begin() || next == stations_.end()) continue;
      resume_at(next[-1]);
      if (const std::optional<Station> station = visit(u)) stations_.insert(next, *station);
    }
  }
}

// The slope may touch zero between two stations at which it has the same sign. A polynomial through
// their values, slopes and curvatures shows where it comes closest.
std::optional<double> ShiftScan::doubtful_between(const Station& left, const Station& right) {
  const double width = right.u - left.u;
  const double sign = left.slope > 0 ? 1 : -1;
  if (sign * right.slope <= 0 || width < 0.05) return std::nullopt;
  const double rise = right.value - left.value;
  const double rise_of_cubic =
      width * ((left.slope + right.slope) / 2 + width * (left.curvature - right.curvature) / 12);
  const double shortfall =
      std::max(0.0, sign * (rise_of_cubic - rise) - 0.1 * std::abs(rise) - 2e-3);
  if (sign * left.curvature >= 0 && sign * right.curvature <= 0 && shortfall == 0)
    return std::nullopt;
  const double error =
      0.01 * width * width * width * (std::abs(left.curvature) + std::abs(right.curvature)) +
      shortfall / width;
  double closest = std::min({sign * left.slope, sign * right.slope, error});
  std::optional<double> where;
  for (int eighth = 1; eighth < 8; ++eighth) {
    const double t = eighth / 8.0;
    const double cubic =
        (1 - t) * (1 - t) * ((1 + 2 * t) * left.slope + t * width * left.curvature) +
        t * t * ((3 - 2 * t) * right.slope - (1 - t) * width * right.curvature);
    const double slope = sign * cubic - 30 * t * t * (1 - t) * (1 - t) * shortfall / width;
    if (slope >= closest) continue;
    closest = slope;
    where = left.u + t * width;
  }
  return where;
}

void ShiftScan::look_between() {
  constexpr std::size_t most_stations = 100;
  for (std::size_t i = 0; i + 1 < stations_.size() && stations_.size() < most_stations;) {
    const std::optional<double> where = doubtful_between(stations_[i], stations_[i + 1]);
    if (where) resume_at(stations_[i]);
    if (const std::optional<Station> between = where ? visit(*where) : std::nullopt) {
      stations_.insert(stations_.begin() + static_cast<std::ptrdiff_t>(i) + 1, *between);
    } else {
      ++i;
    }
  }
}

// Newton's method on the slope, kept inside a bracket. The result's curvature is NaN at a corner.
ShiftScan::Station ShiftScan::close_in(Station left, Station right) {
  Station here = left.value < right.value ? left : right;
  resume_at(here);
  for (int step = 0; right.u - left.u > 1e-10; ++step) {
    if (here.curvature > 0 &&
        here.slope * here.slope < 1e-6 * here.curvature * std::min(1.0, here.curvature))
      return here;
    double u = here.u - here.slope / here.curvature;
    if (!(u > left.u && u < right.u) || (step > 6 && step % 2 == 1)) u = (left.u + right.u) / 2;
    const std::optional<Station> next = visit(u);
    if (!next) return here;
    (next->slope < 0 ? left : right) = here = *next;
  }
  // Beside a cusp the values still differ, however narrow the bracket.
  here = left.value < right.value ? left : right;
  here.curvature = not_a_number;
  return here;
}

// Truncation can hide the shift from some value down, and too few cells can hide it everywhere.
// A slope that may be noise is measured again, closely.
bool ShiftScan::find_plateau() {
  const double lowest = std::ranges::min(stations_, {}, &Station::value).value;
  const auto is_level = [](const Station& station, double noise) {
    return std::abs(station.slope) + std::abs(station.curvature) < noise;
  };
  return std::ranges::any_of(stations_, [&](const Station& station) {
    if (std::abs(station.u - u_of_spread_) > 3 || station.value > lowest + 1e-3 ||
        !is_level(station, 1e-2))
      return false;
    resume_at(station);
    const std::optional<Station> again = visit(station.u, 1e-11);
    return again && is_level(*again, 1e-7);
  });
}

ShiftScan::Outcome ShiftScan::choose() {
  const Axis& axis = landscape_.point().axis(shift_);
  const Station near = stations_.front();
  const Station far = stations_.back();
  std::optional<Station> best;
  const auto offer = [&](const Station& station) {
    if (!best || station.value < best->value) best = station;
  };
  for (std::size_t i = 0; i + 1 < stations_.size(); ++i)
    if (stations_[i].slope < 0 && stations_[i + 1].slope >= 0)
      offer(close_in(stations_[i], stations_[i + 1]));
  if (near.slope > 0 && near.u == axis.lower.u && axis.lower.is_bound) offer(near);
  if (far.slope < 0 && far.u == axis.upper.u && axis.upper.is_bound) offer(far);
  if (best) {
    // Unlike a pole, a finite limit competes with the optima.
    if (near.slope > 0 && near.value < best->value - 1e-3 && near_end() == Outcome::edge)
      return Outcome::edge;
    resume_at(*best);
    return std::isnan(best->curvature) ? Outcome::corner : Outcome::optimum;
  }
  // A last droop that no data could resolve does not outweigh a fall to the near end.
  const double peak = std::ranges::max(stations_, {}, &Station::value).value;
  if (far.slope >= 0 || (near.slope > 0 && peak - far.value < 1e-3)) return near_end();
  const bool edge_is_better =
      near.slope > 0 && near.value < far.value && near_end() == Outcome::edge;
  return edge_is_better ? Outcome::edge : Outcome::far_limit;
}

// Towards a pole the slope in u settles at a constant; towards a finite limit it shrinks with the
// gap.
ShiftScan::Outcome ShiftScan::near_end() {
  const Station near = stations_.front();
  if (near.slope > 0.05) return Outcome::pole;
  resume_at(near);
  const std::optional<Station> end = visit(landscape_.point().axis(shift_).clamp(near.u - 25));
  return end && std::abs(end->slope) < 1e-7 ? Outcome::edge : Outcome::pole;
}

}  // namespace nestim
