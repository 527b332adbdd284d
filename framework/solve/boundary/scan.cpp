#include <nestim/model/guess.hpp>
#include <nestim/optimize/profile.hpp>
#include <nestim/solve/boundary/scan.hpp>

namespace nestim {
namespace {

// The scan looks only for changes of slope, so its points need no more than this.
constexpr double scan_tolerance = 1e-3;

class PivotScan final : public Profile {
 public:
  PivotScan(Estimation& estimation, const Space& space, std::size_t pivot)
      : Profile(estimation.local().nesting(), space, pivot),
        model_(estimation.model()),
        coordinates_(space),
        pivot_(pivot),
        units_(model_.observations().summary().units) {
    // No optimum has a gap far below both that to the next value, and spread / n^2.
    constexpr double share_of_next = 1e-3;
    constexpr double share_of_spacing = 0.03;
    const double spread = spread_of(model_.observations().summary());
    const double next = std::min(spread, model_.boundary().gap_to_next(pivot));
    at_spread_ = t_of_gap(spread);
    at_next_ = t_of_gap(next);
    nearest_ = axis().clamp(
        t_of_gap(std::min(share_of_next * next, share_of_spacing * spread / (units_ * units_))));
  }

  Approach run(Vector& theta, Multistart& multistart) {
    const auto first = solve(theta, target_at(theta), scan_tolerance);
    if (!first) return Approach::minimum;
    path_ = sweep(*first, -1);
    std::ranges::reverse(path_);
    const Path outward = sweep(*first, 1);
    path_.insert(path_.end(), outward.begin() + 1, outward.end());
    if (find_plateau(theta)) return Approach::plateau;
    look_beside_breakpoints();
    look_between();
    return choose(theta, multistart);
  }

  // Far out the slope is small, and needs a closer search.
  std::optional<ProfilePoint> solve(const Vector& start, double t, double tolerance) override {
    return Profile::solve(start, t, tolerance * std::exp(-2 * std::max(t - at_spread_, 0.0)));
  }

  // Far out the other parameters must match the data's mean to a tiny share of the gap, which the
  // plugin's guess does and a tangent does not.
  std::optional<ProfilePoint> step(const ProfilePoint& from, double t, double tolerance) override {
    const bool is_remote = t > at_spread_ + 1 && std::abs(t - from.t) > 0.5;
    Vector theta = from.theta;
    theta[pivot_] = axis().theta_at(t);
    if (is_remote && follow_shift(model_, coordinates_, theta)) return solve(theta, t, tolerance);
    return Profile::step(from, t, tolerance);
  }

  bool has_jumped(const ProfilePoint& /*from*/, const ProfilePoint& /*to*/) const override {
    return false;
  }

 private:
  double t_of_gap(double gap) const { return std::log(gap / std::abs(axis().scale)); }

  Path sweep(const ProfilePoint& first, double direction) {
    // The profile is smooth on the scale of one unit of t. So far outside the span of the data it
    // is nearly an exponential of t, and longer steps do.
    constexpr double usual_step = 1.5;
    constexpr double constrained_step = 0.6;
    constexpr double long_step = 2.8;
    constexpr Interval outside{-3, 2.5};

    const auto is_noise = [&](const ProfilePoint& point) {
      const double remoteness = point.t - at_spread_;
      return remoteness > -outside.lower &&
             std::abs(point.slope) < 4 * epsilon * units_ * std::exp(2 * remoteness);
    };
    Path path{first};
    trace(*this, path, direction, [&](const Path&) -> Step {
      const double t = path.back().t;
      if ((direction < 0 && t <= nearest_ && !axis().lower.is_bound) ||
          (path.size() > 1 && is_noise(path.back())))
        return {};
      const double ahead = t + direction * usual_step;
      double length = ahead > at_spread_ + outside.upper ? long_step : usual_step;
      if (has_constrained_scale(model_.problem())) length = constrained_step;
      return {ahead < at_next_ + outside.lower ? long_step : length, scan_tolerance};
    });
    if (path.size() > 1 && is_noise(path.back())) path.pop_back();
    return path;
  }

  // Adds a point at t, if that is within the path.
  bool insert(double t) {
    const auto next = std::ranges::upper_bound(path_, t, {}, &ProfilePoint::t);
    if (next == path_.begin() || next == path_.end()) return false;
    const auto point = step(next[-1], t, scan_tolerance);
    if (point) path_.insert(next, *point);
    return point.has_value();
  }

  // As the pivot passes a breakpoint, the slope can leap, and soon fall back.
  void look_beside_breakpoints() {
    constexpr std::size_t most_breakpoints = 4;  // further ones are of rows that have little say
    // In t: just before, just after, and clear of it.
    constexpr std::array places{-1e-6, 1e-3, 0.2};
    std::vector<double> ends = model_.boundary().breakpoints(pivot_);
    ends.resize(std::min(ends.size(), most_breakpoints));
    for (const double end : ends)
      for (const double beyond : places) insert(axis().u_at(end) + beyond);
  }

  // The slope may touch zero between two points at which it has the same sign. A polynomial through
  // their values, slopes and curvatures shows where it comes closest.
  static std::optional<double> doubtful_between(const ProfilePoint& left,
                                                const ProfilePoint& right) {
    constexpr double least_width = 0.05;
    constexpr double cubic_error = 0.01;  // of the slope, per curvature and cube of the width
    constexpr double rise_error = 0.1;    // of the cubic's rise, as a share of it
    constexpr int parts = 8;

    const double width = right.t - left.t;
    const double sign = left.slope > 0 ? 1 : -1;
    if (sign * right.slope <= 0 || width < least_width) return std::nullopt;
    const double rise = right.value - left.value;
    const double rise_of_cubic =
        width * ((left.slope + right.slope) / 2 + width * (left.curvature - right.curvature) / 12);
    const double shortfall = std::max(
        0.0, sign * (rise_of_cubic - rise) - rise_error * std::abs(rise) - 2 * scan_tolerance);
    if (sign * left.curvature >= 0 && sign * right.curvature <= 0 && shortfall == 0)
      return std::nullopt;

    const double error = cubic_error * width * width * width *
                             (std::abs(left.curvature) + std::abs(right.curvature)) +
                         shortfall / width;
    double closest = std::min({sign * left.slope, sign * right.slope, error});
    std::optional<double> where;
    for (int part = 1; part < parts; ++part) {
      const double s = static_cast<double>(part) / parts;
      const double cubic =
          (1 - s) * (1 - s) * ((1 + 2 * s) * left.slope + s * width * left.curvature) +
          s * s * ((3 - 2 * s) * right.slope - (1 - s) * width * right.curvature);
      const double slope = sign * cubic - 30 * s * s * (1 - s) * (1 - s) * shortfall / width;
      if (slope >= closest) continue;
      closest = slope;
      where = left.t + s * width;
    }
    return where;
  }

  void look_between() {
    constexpr std::size_t most_points = 100;
    for (std::size_t i = 0; i + 1 < path_.size() && path_.size() < most_points;)
      if (const auto where = doubtful_between(path_[i], path_[i + 1]); !where || !insert(*where))
        ++i;
  }

  // Truncation can hide the pivot from some value on, and too few cells can hide it everywhere. A
  // slope that may be noise is measured again, closely.
  bool find_plateau(Vector& theta) {
    constexpr double near_spread = 3;  // in t: further off, any profile levels out
    const double lowest = std::ranges::min(path_, {}, &ProfilePoint::value).value;
    const auto is_level = [](const ProfilePoint& point, double noise) {
      return std::abs(point.slope) + std::abs(point.curvature) < noise;
    };
    for (const ProfilePoint& point : path_) {
      if (std::abs(point.t - at_spread_) > near_spread || point.value > lowest + scan_tolerance ||
          !is_level(point, 10 * scan_tolerance))
        continue;
      const auto again = solve(point.theta, point.t, 0);
      if (!again || !is_level(*again, negligible_gain / 10)) continue;
      theta = again->theta;
      return true;
    }
    return false;
  }

  ProfilePoint minimum_between(const ProfilePoint& left, const ProfilePoint& right) {
    constexpr double least_width = 1e-10;
    const auto assess = [](const ProfilePoint& at) {
      const double enough = negligible_gain * at.curvature * std::min(1.0, at.curvature);
      return Correction{
          .is_before = at.slope<0, .step = -at.slope / at.curvature, .is_last = at.curvature> 0 &&
                       at.slope * at.slope < enough};
    };
    Bracket bracket{left, right, right.t};
    if (auto found = close_in(*this, bracket, left.value < right.value ? left : right, least_width,
                              scan_tolerance, assess))
      return *found;
    // Beside a cusp the values still differ, however narrow the bracket.
    const bool is_beyond = bracket.beyond && bracket.beyond->value <= bracket.before.value;
    return is_beyond ? *bracket.beyond : bracket.before;
  }

  // Towards a pole the slope in t settles at a constant; towards an edge it shrinks with the gap.
  bool ends_at_edge(Vector& theta) {
    constexpr double plain_slope = 0.05;
    constexpr double much_nearer = 25;
    const ProfilePoint& near = path_.front();
    if (near.slope > plain_slope) return false;
    const auto end = step(near, axis().clamp(near.t - much_nearer), scan_tolerance);
    if (!end || std::abs(end->slope) >= negligible_gain / 10) return false;
    theta = end->theta;
    return true;
  }

  Approach choose(Vector& theta, Multistart& multistart) {
    const ProfilePoint& near = path_.front();
    const ProfilePoint& far = path_.back();
    Path minima;
    for (std::size_t i = 0; i + 1 < path_.size(); ++i)
      if (path_[i].slope < 0 && path_[i + 1].slope >= 0)
        minima.push_back(minimum_between(path_[i], path_[i + 1]));
    if (near.slope > 0 && near.t == axis().lower.u && axis().lower.is_bound) minima.push_back(near);
    if (far.slope < 0 && far.t == axis().upper.u && axis().upper.is_bound) minima.push_back(far);

    if (!minima.empty()) {
      const ProfilePoint& best = *std::ranges::min_element(minima, {}, &ProfilePoint::value);
      // Unlike a pole, a finite limit competes with the minima.
      if (near.slope > 0 && near.value < best.value - scan_tolerance && ends_at_edge(theta))
        return Approach::edge;

      multistart.offer(coordinates_, {best});
      return Approach::minimum;
    }
    // A last fall that no data could resolve does not outweigh one to the near end.
    const double peak = std::ranges::max(path_, {}, &ProfilePoint::value).value;
    if (far.slope >= 0 || (near.slope > 0 && peak - far.value < scan_tolerance))
      return ends_at_edge(theta) ? Approach::edge : Approach::pole;
    return near.slope > 0 && near.value < far.value && ends_at_edge(theta) ? Approach::edge
                                                                           : Approach::recedes;
  }

  const Model& model_;
  const Space& coordinates_;
  std::size_t pivot_;
  double units_;
  // Values of t: where the gap is one standard deviation, that to the next value, and the least.
  double at_spread_, at_next_, nearest_;
  Path path_;
};

}  // namespace

Approach scan_pivot(Estimation& estimation, const Space& space, std::size_t pivot, Vector& theta,
                    Multistart& multistart) {
  return PivotScan(estimation, space, pivot).run(theta, multistart);
}

bool has_constrained_scale(const Problem& problem) {
  return std::ranges::any_of(problem.parameters, [](const Parameter& each) {
    return (each.role == NESTIM_SCALE || each.role == NESTIM_LOG_SCALE) &&
           (each.fixed || !each.bounds.is_everything());
  });
}

}  // namespace nestim
