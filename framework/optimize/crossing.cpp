#include <nestim/optimize/crossing.hpp>

namespace nestim {
namespace {

using Kind = End::Kind;

// A profile that tends to a limit is followed over the reach of a logarithm, or so many first
// steps.
constexpr double linear_distance = 1e7;

class EndSearch {
 public:
  EndSearch(Profile& profile, double direction, const Contour& contour, Path& path)
      : profile_(profile),
        direction_(direction),
        contour_(contour),
        path_(path),
        origin_(path.front().t),
        goal_(deviate_of(contour.rise)),
        first_step_(first_step(path.front())) {}

  End run() {
    Ending ending = take_first_step();
    for (;;) {
      Correction correction;
      const auto next_step = [&](const Path& path) {
        return pace(correction = assess(path.back()));
      };
      if (ending == Ending::stopped) ending = trace(profile_, path_, direction_, next_step);
      if (ending != Ending::stopped) correction = assess(path_.back());
      if (correction.is_last) return crossing_at(path_.back(), correction);
      if (correction.is_before) return end_inside(ending);
      if (std::optional<End> end = close_on_crossing()) return *end;
      ending = Ending::stopped;
    }
  }

 private:
  // The square root of twice the rise, in which a quadratic profile is straight.
  double deviate_of(double rise) const {
    return std::sqrt(2 * contour_.quadratic_rise(std::max(rise, 0.0)));
  }
  double distance(const ProfilePoint& point) const { return std::abs(point.t - origin_); }

  // To where a parabola reaches the height, but no further than a large change of the variable.
  double first_step(const ProfilePoint& from) const {
    constexpr double longest_first_logarithmic_step = 1.5;
    const double slope = std::max(0.0, direction_ * from.slope);
    const double climb = goal_ * goal_ - std::pow(deviate_of(from.value - contour_.base), 2);
    const double step =
        climb / (slope + std::sqrt(slope * slope + std::max(from.curvature, 0.0) * climb));
    const double large = profile_.is_logarithmic() ? longest_first_logarithmic_step
                                                   : profile_.axis().size_at(from.t);
    return profile_.shortened(from, direction_, std::fmin(step, large));
  }

  // The first point mostly serves to aim at the second, and is solved closely only if it has hit.
  Ending take_first_step() {
    constexpr double rough_tolerance = 0.03;
    constexpr double hit_share = 0.06;  // of the rise: a little more than a last step can span
    const Ending ending = trace(profile_, path_, direction_, [&](const Path& path) {
      return Step{path.size() == 1 ? first_step_ : 0, rough_tolerance};
    });
    ProfilePoint& first = path_.back();
    const double miss = std::abs(first.value - contour_.base - contour_.rise);
    if (path_.size() == 2 && first.gain > crossing_tolerance &&
        miss < hit_share * contour_.rise + rough_tolerance)
      if (auto closer = profile_.solve(first.theta, first.t, crossing_tolerance)) first = *closer;
    return ending;
  }

  // Halley's method where the curvature is exact, and otherwise Newton's.
  Correction assess(const ProfilePoint& point) const {
    // The last step is taken unchecked. Newton's leaves an error of the square of its share of the
    // way, and Halley's the cube, if it differs little from Newton's.
    constexpr double last_newton_share = 2e-3;
    constexpr double last_halley_share = 0.025;
    constexpr double last_disagreement = 1e-4;

    const double rise = point.value - contour_.base;
    Correction correction{.is_before = contour_.encloses(point)};
    if (!(direction_ * point.slope > 0 && rise > 0)) return correction;
    const double deviate = deviate_of(rise);
    const double slope = (1 + deviate * deviate / contour_.terms) * point.slope / deviate;
    const double newton = (goal_ - deviate) / slope;
    // The deviate's curvature over its slope.
    const double bend =
        point.curvature / point.slope + 2 * point.slope / contour_.terms - slope / deviate;
    const double halley = newton / (1 + newton * bend / 2);
    const bool has_halley = point.is_curvature_exact && std::abs(newton * bend) < 0.5;

    const double share =
        std::max(std::abs(newton) / distance(point), std::abs(deviate / goal_ - 1));
    correction.step = has_halley ? halley : newton;
    correction.is_last = point.has_converged() &&
                         (share < last_newton_share ||
                          (has_halley && share < last_halley_share &&
                           std::abs(halley - newton) < last_disagreement * distance(point)));
    return correction;
  }

  Step pace(const Correction& correction) const {
    if (correction.is_last || !correction.is_before) return {};
    const ProfilePoint& here = path_.back();
    const bool is_logarithmic = profile_.is_logarithmic();
    const bool is_far =
        distance(here) > (is_logarithmic
                              ? logarithmic_reach
                              : std::max(linear_distance * first_step_,
                                         logarithmic_reach * profile_.axis().size_at(origin_)));
    // So far out, a fall below the minimum itself is that of a pole.
    if (is_far && here.value < contour_.base && direction_ * here.slope < 0) return {};
    if ((is_far || profile_.speed_near_range_limit(here, direction_) > 0) && tends_to_limit())
      return {};
    // Steps grow threefold, or at once as far as a rising slope says, within a modest change.
    constexpr double modest_share = 0.1;
    double longest = std::max(2 * distance(here), first_step_);
    if (!std::isnan(correction.step))
      longest = std::max(longest, modest_share * profile_.axis().size_at(here.t));
    if (is_logarithmic && !is_far) longest = std::min(longest, longest_logarithmic_step);
    longest = std::fmin(direction_ * correction.step, longest);
    return {profile_.shortened(here, direction_, longest), crossing_tolerance};
  }

  // Whether the slope against the logarithm of the target, from values alone, was so slight or fell
  // so fast by the end of the path that all that is left of the rise keeps well below the height.
  bool tends_to_limit() const {
    constexpr double safety = 1.5;
    constexpr double least_span = 0.15;     // of that logarithm, to measure a slope over
    constexpr double slight_share = 0.01;   // of the climb that is left
    constexpr double runaway_share = 0.05;  // the same, for a unit of a logarithm that runs away

    // A logarithm that runs away with the target sets the scale on which the slope decays.
    const ProfilePoint& last = path_.back();
    if (last.has_converged() &&
        std::abs(last.slope) < runaway_share * (contour_.base + contour_.rise - last.value) *
                                   profile_.speed_near_range_limit(last, direction_))
      return true;

    std::array<double, 3> places{};
    std::array<double, 3> values{};
    std::size_t count = 0;
    for (auto point = path_.rbegin(); point != path_.rend() && count < places.size(); ++point) {
      const double place =
          profile_.is_logarithmic() ? distance(*point) : std::log(distance(*point));
      if (!point->has_converged() || point->pressure > negligible_gain || std::isinf(place) ||
          (count > 0 && places[count - 1] - place < least_span))
        continue;
      places[count] = place;
      values[count++] = point->value;
    }
    // Until the target has changed by much, no trend says where it is going.
    if (count < 2 || distance(last) < 1) return false;
    const auto slope = [&](std::size_t i) {
      return (values[i] - values[i + 1]) / (places[i] - places[i + 1]);
    };
    const double climb = contour_.base + contour_.rise - values[0];
    if (std::abs(slope(0)) < slight_share * climb) return true;
    const double decay = 2 * std::log(slope(1) / slope(0)) / (places[0] - places[2]);
    return count == 3 && decay > 0 &&
           safety * (values[0] - values[1]) / std::expm1(decay * (places[0] - places[1])) < climb;
  }

  End end_inside(Ending ending) const {
    constexpr double standstill = 0.01;  // of the target, as a share of the move in t
    const ProfilePoint& last = path_.back();
    Kind kind = ending != Ending::lost || tends_to_limit() ? Kind::open : Kind::unknown;
    if (const auto& beyond = profile_.refused();
        ending == Ending::lost && beyond && direction_ * (beyond->t - last.t) > 0 &&
        beyond->pressure > 0 && beyond->value < std::min(last.value, contour_.base))
      kind = Kind::pole;
    if (ending == Ending::bound || (kind == Kind::open && last.target_slope < standstill))
      kind = Kind::bound;
    return {kind, last.t, last.target, last};
  }

  End crossing_at(const ProfilePoint& point, const Correction& correction) const {
    const double t = profile_.axis().clamp(point.t + correction.step);
    const Transform::Limit& limit = profile_.axis().limit(direction_);
    return {limit.is_bound && t == limit.u ? Kind::bound : Kind::crossing, t,
            point.target + point.target_slope * (t - point.t), point};
  }

  // The path's last point is outside, and is taken off. Nothing if, searched again from next to it,
  // that point is inside after all, and the path goes on from there.
  std::optional<End> close_on_crossing() {
    constexpr double least_share = 1e-6;  // of the way: far less than an end's digits
    const ProfilePoint outside = path_.back();
    path_.pop_back();
    Bracket bracket{path_.back(), outside, outside.t};
    const auto assessor = [this](const ProfilePoint& point) { return assess(point); };
    if (const auto root = close_in(profile_, bracket, outside, least_share * distance(outside),
                                   crossing_tolerance, assessor))
      return crossing_at(*root, assess(*root));

    const bool was_level = tends_to_limit();
    if (bracket.before.t != path_.back().t) path_.push_back(bracket.before);
    const auto again = profile_.step(bracket.before, bracket.far_end, crossing_tolerance);
    if (again && contour_.encloses(*again)) {
      path_.push_back(*again);
      return std::nullopt;
    }
    // The profile leaps over the height. Far out on a plateau that is the end of the arithmetic.
    const ProfilePoint& last = path_.back();
    if (again && !was_level) return End{Kind::crossing, last.t, last.target, last};
    return End{was_level ? Kind::open : Kind::unknown, last.t, last.target, last};
  }

  Profile& profile_;
  double direction_;
  const Contour& contour_;
  Path& path_;
  double origin_, goal_, first_step_;
};

}  // namespace

End find_end(Profile& profile, const ProfilePoint& from, double direction, const Contour& contour,
             Path& path) {
  path.assign(1, from);
  return EndSearch(profile, direction, contour, path).run();
}

}  // namespace nestim
