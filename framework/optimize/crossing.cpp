#include <nestim/optimize/crossing.hpp>

namespace nestim {
namespace {

using Kind = End::Kind;

// A step that still fails after so many has met an obstacle, which bisection then finds.
constexpr int most_halvings = 3;
// Of a slope, for each unit of a logarithm. A slower one may be that of a power, which is not to be
// extrapolated while the trace can still go on.
constexpr double fast_decay = 0.4;
// A trace that has had to pass so many is lost in noise.
constexpr int most_obstacles = 12;

// Far out a variable's squares leave the range of a double. A branch may end there for that alone,
// or the variable stop following the target.
bool nears_overflow(double theta) {
  constexpr double most_decades = 100;
  return theta != 0 && std::abs(std::log10(std::abs(theta))) > most_decades;
}

// A range limit would show by its pressure.
bool is_frozen(const ProfilePoint& from, const ProfilePoint& to) {
  for (std::size_t i = 0; to.pressure == 0 && i < to.theta.size(); ++i)
    if (to.tangent[i] == 0 && std::abs(to.theta[i]) > 1 && nears_overflow(to.theta[i]) &&
        to.theta[i] != from.theta[i])
      return true;
  return false;
}

class EndSearch {
 public:
  EndSearch(Profile& profile, double direction, const Contour& contour, Path& path, double origin)
      : profile_(profile),
        direction_(direction),
        contour_(contour),
        path_(path),
        origin_(origin),
        goal_(deviate_of(contour.rise)),
        first_step_(first_step(path.front())) {}

  End run() {
    Ending ending = path_.size() == 1 ? take_first_step() : Ending::stopped;
    for (;;) {
      if (++obstacles_ > most_obstacles) return end_inside(Ending::lost);
      Correction correction;
      const auto next_step = [&](const Path& path) {
        return step_ = pace(correction = assess(path.back()));
      };
      if (ending == Ending::stopped) ending = trace(profile_, path_, direction_, next_step);
      if (ending != Ending::stopped) correction = assess(path_.back());
      if (correction.is_last) return crossing_at(path_.back(), correction);
      if (correction.is_before && (ending != Ending::lost || path_.size() >= most_path_points))
        return end_inside(ending);
      if (std::optional<End> end = close_in_on(last_bracket(correction))) return *end;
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
      return path.size() == 1 ? step_ = {first_step_, rough_tolerance, most_halvings} : Step{};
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
    correction.is_last = point.has_converged() && !contour_.is_pressed(point) &&
                         (share < last_newton_share ||
                          (has_halley && share < last_halley_share &&
                           std::abs(halley - newton) < last_disagreement * distance(point)));
    return correction;
  }

  Step pace(const Correction& correction) const {
    if (correction.is_last || !correction.is_before) return {};
    const ProfilePoint& here = path_.back();
    const bool is_logarithmic = profile_.is_logarithmic();
    const bool is_far = is_far_out(here);
    // So far out, a fall below the minimum itself is that of a pole.
    if (is_far && here.value < contour_.base && direction_ * here.slope < 0) return {};
    // On a narrow ridge, a range limit can hold a search without any pressure to show for it.
    constexpr double nearly_far = 5;
    const bool is_cut_short =
        contour_.is_pressed(here) || (is_logarithmic && distance(here) > nearly_far &&
                                      profile_.speed_near_range_limit(here, direction_) > 0);
    if (is_far ? tends_to_limit(path_, fast_decay) : is_cut_short && has_shown_limit()) return {};
    // Steps grow threefold, or at once as far as a rising slope says, within a modest change.
    constexpr double modest_share = 0.1;
    double longest = std::max(2 * distance(here), first_step_);
    if (!std::isnan(correction.step))
      longest = std::max(longest, modest_share * profile_.axis().size_at(here.t));
    if (is_logarithmic && !is_far) longest = std::min(longest, longest_logarithmic_step);
    // What has cut the last step short is still ahead.
    if (const double last = path_.size() > 1 ? std::abs(here.t - path_.end()[-2].t) : 0;
        last > 0 && last < step_.length / 1.5)
      longest = std::min(longest, 2 * last);
    longest = std::fmin(direction_ * correction.step, longest);
    return {profile_.shortened(here, direction_, longest), crossing_tolerance, most_halvings};
  }

  // Whether a level stretch there is the profile's limit, and no plateau between two rises. It is
  // if the target has gone far beyond the problem's own scales, or has taken an amplitude or a
  // shape that far.
  bool is_far_out(const ProfilePoint& point) const {
    constexpr double far = 7;  // in the logarithm of the way: three decades
    constexpr double beyond_typical = 5;
    constexpr double of_amplitude = 1e13;

    const ProfilePoint& first = path_.front();
    if (profile_.linear_growth(first, point) > of_amplitude) return true;

    if (profile_.is_logarithmic())
      return distance(point) > far && direction_ * (point.t - profile_.typical) > beyond_typical;

    // An estimate that happens to be 0 has no size, but a standard error.
    constexpr double share_of_error = 1e-3;
    constexpr double most_sizes = 1e15;
    const double size = profile_.axis().size_at(origin_);
    const double error = first.curvature > 0 ? 1 / std::sqrt(first.curvature) : 0;
    return std::log(distance(point) / std::clamp(share_of_error * error, size, most_sizes * size)) >
           far;
  }

  // Whether the slope against the logarithm of the target, from values alone, was so slight or fell
  // so fast by the end of the path that all that is left of the rise keeps well below the height.
  bool tends_to_limit(std::span<const ProfilePoint> path, double least_decay) const {
    constexpr double safety = 2.5;         // the tail of a power holds twice that of an exponential
    constexpr double most_growth = 2;      // of the slope, from one stretch to the next
    constexpr double slight_share = 0.01;  // of the climb that is left
    constexpr double runaway_share = 0.05;  // the same, for a unit of a logarithm that runs away

    // A logarithm that runs away with the target sets the scale on which the slope decays.
    const ProfilePoint& last = path.back();
    if (last.has_converged() && distance(last) > 1 &&
        std::abs(last.slope) < runaway_share * (contour_.base + contour_.rise - last.value) *
                                   profile_.speed_near_range_limit(last, direction_))
      return true;

    // Until the target has changed by much, no trend says where it is going.
    const Tail tail(path, origin_, profile_.is_logarithmic());
    if (tail.count < 2 || distance(last) < 1) return false;
    const auto slope = [&](std::size_t i) {
      return tail.slope(i, [](const ProfilePoint& point) { return point.value; });
    };
    const auto& places = tail.places;
    const double climb = contour_.base + contour_.rise - tail.points[0]->value;
    const double noise = crossing_tolerance + 2 * tail.points[0]->rounding;
    if (tail.count == 3 && slope(0) > most_growth * std::abs(slope(1)) + noise) return false;
    // On the way from an edge the slopes show that growth long before the values do.
    const auto own_slope = [&](std::size_t i) {
      const ProfilePoint& point = *tail.points[i];
      return direction_ * point.slope * (profile_.is_logarithmic() ? 1 : distance(point));
    };
    if (tail.count == 3 && own_slope(2) > tail.points[2]->rounding &&
        own_slope(1) > most_growth * own_slope(2) && own_slope(0) > most_growth * own_slope(1))
      return false;
    if (std::abs(slope(0)) < slight_share * climb) return true;
    if (tail.count < 3) return false;
    const double decay = 2 * std::log(slope(1) / slope(0)) / (places[0] - places[2]);
    const double span = places[0] - places[1];
    return decay > least_decay && safety * slope(0) * span / std::expm1(decay * span) < climb;
  }

  // For a path that the arithmetic has cut short. Its last points may have been lifted by that.
  bool has_shown_limit() const {
    constexpr double least_sizes = 10;    // that a target which is no logarithm must have gone
    constexpr double slight_share = 0.5;  // of the climb that was left
    const double top = contour_.base + contour_.rise;
    for (std::span path(path_); path.size() > 1; path = path.first(path.size() - 1)) {
      const ProfilePoint& last = path.back();
      if (!profile_.is_logarithmic() &&
          distance(last) < least_sizes * profile_.axis().size_at(origin_))
        break;
      const bool is_lifted = path_.back().value - last.value > slight_share * (top - last.value);
      if ((!is_lifted || path_.back().pressure > negligible_gain) && tends_to_limit(path, 0))
        return true;
    }
    return false;
  }

  End end_inside(Ending ending) const {
    Kind kind = ending == Ending::stopped || has_shown_limit() ? Kind::open : Kind::unknown;
    if (ending == Ending::bound) kind = Kind::bound;
    // So little of the domain is left that the slope would not lift the profile to the height.
    constexpr double slight_share = 0.01;
    const ProfilePoint& last = path_.back();
    if (ending == Ending::range_limit &&
        std::abs(last.slope) * profile_.axis().limit(direction_).margin <
            slight_share * (contour_.base + contour_.rise - last.value))
      kind = Kind::open;
    return {kind, last.t, last};
  }

  End crossing_at(const ProfilePoint& point, const Correction& correction) const {
    if (is_frozen(path_.front(), point)) return {Kind::unknown, point.t, point};
    const double t = profile_.axis().clamp(point.t + correction.step);
    const Transform::Limit& limit = profile_.axis().limit(direction_);
    return {limit.is_bound && t == limit.u ? Kind::bound : Kind::crossing, t, point};
  }

  // Up to the path's last point if that is outside, which is then taken off; or to where a step
  // failed.
  Bracket last_bracket(const Correction& of_last) {
    const ProfilePoint last = path_.back();
    if (of_last.is_before) {
      const double way = profile_.axis().clamp(last.t + direction_ * step_.length) - last.t;
      return {last, std::nullopt, last.t + std::ldexp(way, -most_halvings)};
    }
    path_.pop_back();
    return {path_.back(), last, last.t};
  }

  // Puts a point on the path if it is inside.
  bool goes_on_from(const std::optional<ProfilePoint>& point) {
    if (!point || !contour_.encloses(*point)) return false;
    if (point->t != path_.back().t) path_.push_back(*point);
    return true;
  }

  // The far end may have been reached from too far away, on another branch or not at all. Or the
  // function is singular just there, where other variables pass through infinity.
  bool goes_on_past(const Bracket& bracket) {
    constexpr double past = 1e-3;  // of the way
    const double t = profile_.axis().clamp(bracket.far_end + past * (bracket.far_end - origin_));
    return goes_on_from(profile_.step(bracket.before, t, crossing_tolerance));
  }

  // Nothing if the profile is inside past the far end after all, and the path goes on.
  std::optional<End> close_in_on(Bracket bracket) {
    constexpr double stage = 16;  // by which the bracket narrows before its end is tried again
    constexpr double least_share = 1e-6;  // of the way or of t: far less than an end's digits
    constexpr double last_digits = 50 * epsilon;
    constexpr double least_size = 1e-24;  // of the way: nearer to 0 than this, t is 0

    const auto assessor = [this](const ProfilePoint& point) { return assess(point); };
    const auto least_width = [&] {
      const double way = std::abs(bracket.far_end - origin_);
      const double size = std::max(std::abs(bracket.before.t), std::abs(bracket.far_end));
      const double scale =
          profile_.is_logarithmic() ? way : std::clamp(size, least_size * way, way);
      return std::max(least_share * scale, last_digits * size);
    };
    for (double width = infinity; bracket.width() > least_width() && bracket.width() < width;) {
      width = bracket.width();
      const double far_end = bracket.far_end;
      const ProfilePoint nearest =
          bracket.beyond && std::abs(assess(*bracket.beyond).step) <
                                std::fmin(width, std::abs(assess(bracket.before).step))
              ? *bracket.beyond
              : bracket.before;
      if (const auto root =
              close_in(profile_, bracket, nearest, width / stage, crossing_tolerance, assessor))
        return crossing_at(*root, assess(*root));
      goes_on_from(bracket.before);
      if (is_far_out(path_.back()) && tends_to_limit(path_, fast_decay))
        return end_inside(Ending::stopped);

      const bool is_doubted =
          far_end == bracket.far_end && !(std::abs(assess(bracket.before).step) < bracket.width());
      if (is_doubted && goes_on_past(bracket)) return std::nullopt;
    }
    if (goes_on_past(bracket)) return std::nullopt;
    if (!bracket.beyond || is_next_to_zero(bracket.far_end)) return end_at_obstacle();
    // Past the far end may be past a bound, and it was itself searched from further away.
    if (goes_on_from(profile_.step(bracket.before, bracket.far_end, crossing_tolerance)))
      return std::nullopt;
    if (is_far_out(bracket.before) || std::ranges::any_of(bracket.before.theta, nears_overflow))
      return end_at_obstacle();
    // The profile leaps over the height.
    return End{Kind::crossing, bracket.before.t, bracket.before};
  }

  // A leap there is the formula's own at 0, which a search meets early for want of digits.
  bool is_next_to_zero(double t) const {
    constexpr double share = 1e-5;  // of the way
    return t == 0 || (!profile_.is_logarithmic() && std::abs(t) < share * std::abs(origin_));
  }

  End end_at_obstacle() {
    constexpr double near_share = 1e-3;  // of the way
    const ProfilePoint& last = path_.back();
    if (const auto extreme = profile_.extreme_near(last, direction_);
        extreme &&
        std::abs(extreme->t - last.t) <= near_share * std::max(distance(last), first_step_))
      return {Kind::bound, extreme->t, last};
    // It has levelled off on the way to a bound, and only the arithmetic has failed next to that.
    constexpr double short_share = 0.01;  // of the way
    const Transform::Limit& limit = profile_.axis().limit(direction_);
    if (const double left = std::abs(limit.u - last.t);
        limit.is_bound && left < short_share * distance(last) &&
        std::abs(last.slope) * left < negligible_gain)
      return {Kind::bound, limit.u, last};
    Kind kind = has_shown_limit() ? Kind::open : Kind::obstacle;
    // A search seeks out the worst of the rounding errors, and a fall within those shows no pole.
    constexpr double worst_rounding = 10;
    if (const auto& beyond = profile_.refused();
        beyond && direction_ * (beyond->t - last.t) > 0 &&
        beyond->value + worst_rounding * beyond->rounding < std::min(last.value, contour_.base))
      kind = Kind::pole;
    return {kind, last.t, last};
  }

  Profile& profile_;
  double direction_;
  const Contour& contour_;
  Path& path_;
  double origin_, goal_, first_step_;
  int obstacles_ = 0;
  Step step_;  // the last that was asked for
};

}  // namespace

Tail::Tail(std::span<const ProfilePoint> path, double origin, bool is_logarithm) {
  constexpr double least_span = 0.15;  // to measure a slope over
  for (auto point = path.rbegin(); point != path.rend() && count < places.size(); ++point) {
    const double way = std::abs(point->t - origin);
    const double place = is_logarithm ? way : std::log(way);
    if (!point->has_converged() || std::isinf(place) ||
        (count > 0 && places[count - 1] - place < least_span))
      continue;
    places[count] = place;
    points[count++] = &*point;
  }
}

End find_end(Profile& profile, const ProfilePoint& from, double direction, const Contour& contour,
             Path& path, std::optional<double> optimum) {
  path.assign(1, from);
  profile.left_aside().clear();
  if (!contour.encloses(from)) return {Kind::unknown, from.t, from};
  EndSearch search(profile, direction, contour, path,
                   optimum && direction * (from.t - *optimum) > 0 ? *optimum : from.t);
  for (;;) {
    End end = search.run();
    Path& aside = profile.left_aside();
    std::erase_if(aside, [&](const ProfilePoint& point) { return !contour.encloses(point); });
    const auto beyond = std::ranges::find_if(
        aside, [&](const ProfilePoint& point) { return direction * point.t > direction * end.t; });
    if (beyond == aside.end() || end.kind == Kind::open || end.kind == Kind::pole) return end;
    if (!contour.encloses(path.back())) path.pop_back();
    path.push_back(std::move(*beyond));
    aside.erase(beyond);
  }
}

}  // namespace nestim
