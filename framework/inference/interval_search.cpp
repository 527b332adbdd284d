#include <nestim/inference/interval_search.hpp>

namespace nestim {

IntervalSearch::IntervalSearch(Solver& solver, const Region& region, Seeds& seeds, Profile& profile,
                               const Contour& contour, double least_t)
    : local_(solver.estimation().local()),
      region_(region),
      seeds_(seeds),
      profile_(profile),
      contour_(contour),
      has_outlier_modes_(profile.axis().is_logarithmic &&
                         solver.estimation().model().problem().has_curves() &&
                         !solver.estimation().is_least_squares()),
      origin_(profile.axis().clamp(profile.target_at(solver.conclusion().at.theta))) {
  profile.demand_evidence(contour);
  profile.keep(region.labelling.orders);
  profile.test_with(region.stray_test);
  first_ = profile.solve(solver.conclusion().at.theta,
                         profile.axis().clamp(std::max(origin_, least_t)), crossing_tolerance);
  // The estimate itself is as good as on that edge.
  for (const double direction : both_directions)
    if (const Transform::Limit& limit = profile.axis().limit(direction);
        origin_ == limit.u && !limit.is_bound)
      towards(direction) = End{End::Kind::open, origin_, {}};
}

bool IntervalSearch::is_open(double direction) {
  const std::optional<End>& end = towards(direction);
  return end && (end->kind == End::Kind::open || end->kind == End::Kind::pole);
}

// From the point with the target held at t, which it gives.
std::optional<ProfilePoint> IntervalSearch::extend(double direction, const Vector& seed, double t) {
  constexpr double leeway = 1.1;  // a seed may be just outside
  if (is_open(direction) || std::isnan(t)) return std::nullopt;
  if (direction * t == infinity) {
    if (local_.value(region_.space, seed) - contour_.base < leeway * contour_.rise)
      towards(direction) = End{End::Kind::open, t, {}};
    return std::nullopt;
  }
  auto from = profile_.probe(seed, profile_.axis().clamp(t), crossing_tolerance);
  if (from) extend(direction, *from);
  return from;
}

void IntervalSearch::extend(double direction, const ProfilePoint& from) {
  if (is_open(direction) || !contour_.encloses(from)) return;
  End next = find_end(profile_, from, direction, contour_, seeds_.path, origin_);
  // A pole is no part of the region, unless the optimum's own trace leads there, or this one stands
  // in for that because the target is flat at the optimum.
  const bool is_pole =
      (seeds_.note_lowest() && !has_levelled_off(next)) || next.kind == End::Kind::pole;
  std::optional<End>& end = towards(direction);
  if (is_pole && !(first_ && &from == &*first_) && !(end && end->t == origin_)) {
    if (direction < 0 && joins_pole(from)) {
      end = End{End::Kind::pole, next.t, next.last};
      seeds_.add_rival(from.theta);
    }
    return;
  }
  // The last step to a crossing is taken unchecked, and may have passed a constraint.
  if (local_.objective().constraints() && next.kind == End::Kind::crossing &&
      !profile_.step(next.last, next.t, crossing_tolerance))
    if (const auto extreme = profile_.extreme_near(next.last, direction))
      next = {End::Kind::bound, extreme->t, next.last};
  seeds_.note(profile_, next, origin_);
  if (!end || direction * next.t > direction * end->t) end = std::move(next);
}

// A fall that does so leads to a limit of the model, and not to a pole.
bool IntervalSearch::has_levelled_off(const End& end) const {
  constexpr double level_slope = 0.005;  // of the contour's rise, for a large change
  return end.kind == End::Kind::open && !contour_.is_pressed(end.last) &&
         std::abs(end.last.slope) * profile_.axis().size_at(end.t) < level_slope * contour_.rise;
}

// A branch that is inside just past the lower end shows that this is none, wherever it leads. Only
// the poles that the region keeps out by a rule of its own do not count.
bool IntervalSearch::joins_pole(const ProfilePoint& from) {
  constexpr double next_to_end = 1;  // in the logarithm
  const std::optional<End>& end = towards(-1);
  return end && profile_.axis().is_logarithmic && region_.pivots.empty() && !region_.stray_test &&
         from.t < end->t && end->t - from.t < next_to_end;
}

void IntervalSearch::trace_from_optimum() {
  for (const double direction : both_directions)
    if (const std::optional<End>& end = towards(direction);
        first_ && !(end && end->kind == End::Kind::crossing))
      extend(direction, *first_);
}

void IntervalSearch::look_at_edge() {
  // As shares of the contour's rise: for a unit of the logarithm, but for the last.
  constexpr double gentle_slope = 3;
  constexpr double level_slope = 0.03;
  constexpr double within_reach = 4;
  constexpr std::array steps{1.5, 2.5, 3.0};

  const std::optional<End>& end = towards(-1);
  if (!profile_.is_logarithmic() || !end || end->kind != End::Kind::crossing ||
      -end->last.slope > gentle_slope * contour_.rise)
    return;
  std::optional<ProfilePoint> point = end->last;
  for (const double step : steps) {
    point = profile_.step(*point, profile_.axis().clamp(point->t - step), crossing_tolerance);
    if (!point || point->value - contour_.base > within_reach * contour_.rise) return;
  }
  if (std::abs(point->slope) > level_slope * contour_.rise) return;
  seeds_.add_start(point->theta);
  extend(-1, *point);
}

void IntervalSearch::look_far_out() {
  // As shares of the contour's rise: the first for a large change.
  constexpr double gentle_slope = 4;
  constexpr double within_reach = 4;
  constexpr std::array steps{0.5, 1.0, 1.0, 2.0, 4.0, 8.0};  // in large changes

  const Transform& axis = profile_.axis();
  for (const double direction : both_directions) {
    const std::optional<End>& end = towards(direction);
    if (!end || end->kind != End::Kind::crossing ||
        direction * end->last.slope * axis.size_at(end->t) > gentle_slope * contour_.rise)
      continue;
    std::optional<ProfilePoint> point = end->last;
    for (const double step : steps) {
      const double t = axis.clamp(point->t + direction * step * axis.size_at(point->t));
      if (t == point->t) break;
      point = profile_.step(*point, t, crossing_tolerance);
      if (!point || point->value - contour_.base > within_reach * contour_.rise) break;
      if (contour_.encloses(*point)) break;
      follow_fall(direction, *point);
      if (is_open(direction)) break;
    }
    if (point && point->has_converged()) extend(direction, *point);
  }
}

// A branch that is outside there, but falls on its way out, may come inside again.
void IntervalSearch::follow_fall(double direction, const ProfilePoint& point) {
  constexpr double within_reach = 2;  // times the contour's rise
  if (contour_.encloses(point) || !(direction * point.slope < -crossing_tolerance) ||
      point.value - contour_.base > within_reach * contour_.rise)
    return;
  if (const std::optional<Vector> least = seeds_.descend_from(point.theta, contour_))
    if (const double t = profile_.target_at(*least); direction * t > direction * point.t)
      extend(direction, *least, t);
}

// Each choice of the rows that are outliers has its own branch, and no trace leads from one to the
// next. Draws go on for as long as they find new ones.
void IntervalSearch::scatter_past_end() {
  constexpr std::size_t draws_per_branch = 10;
  constexpr std::size_t most_draws = 60;
  constexpr double sharper = 0.5;     // in the logarithm: there more branches stand apart
  constexpr double within_reach = 6;  // times the contour's rise

  const std::optional<End>& end = towards(-1);
  const Vector like = end->last.theta;
  const double t = profile_.axis().clamp(end->t - sharper);
  std::vector<double> branches;  // by their values
  for (std::size_t draws = draws_per_branch, draw = 0;
       draw < std::min(draws, most_draws) && end->kind == End::Kind::crossing; ++draw) {
    const auto point = profile_.probe(seeds_.scatter(like), t, crossing_tolerance);
    const auto is_same = [&](double value) {
      return std::abs(value - point->value) < same_minimum;
    };
    if (!point || point->value - contour_.base > within_reach * contour_.rise ||
        std::ranges::any_of(branches, is_same))
      continue;
    branches.push_back(point->value);
    draws = draws_per_branch * branches.size();
    if (contour_.encloses(*point)) {
      seeds_.descend_from(point->theta, contour_);
      if (point->t < end->t) extend(-1, *point);
    } else if (point->slope > 0) {
      follow_fall(-1, *point);
    } else {
      extend(-1, point->theta, just_past(*end));
    }
  }
}

double IntervalSearch::just_past(const End& end) const {
  constexpr double share = 0.003;  // of the way to the end, or of one unit of t
  return end.t + share * std::clamp(end.t - origin_, -1.0, 1.0);
}

void IntervalSearch::try_other_branches() {
  trace_from_reached();
  for (const double direction : both_directions) {
    restart_past_end(direction);
    follow_escapes(direction);
  }
}

// Another trace that has gone beyond this one's end shows a second branch.
void IntervalSearch::trace_from_reached() {
  // A trace's last point may lie so far past its end: of the way, and of the rise at its slope.
  constexpr double overshoot = 0.03;
  constexpr double excess_share = 0.5;
  const std::size_t known = seeds_.reached.size();  // extending adds more
  for (std::size_t i = std::exchange(reached_, known); i < known; ++i) {
    const double t = profile_.target_at(seeds_.reached[i]);
    has_met_no_value_ |= std::isnan(t);
    for (const double direction : both_directions) {
      const std::optional<End>& end = towards(direction);
      const double so_far = end ? end->t : origin_;
      const double beyond = direction * (t - so_far);
      double leeway = overshoot * std::min(1.0, std::abs(so_far - origin_));
      if (end && end->kind == End::Kind::crossing)
        leeway = std::fmin(leeway, excess_share * contour_.rise / std::abs(end->last.slope));
      if (!(beyond > leeway)) continue;
      const Vector seed = seeds_.reached[i];
      // The seed itself may be just outside, while the profile is inside downhill from it.
      const auto there = extend(direction, seed, t);
      if (!there || contour_.encloses(*there)) continue;
      const double excess = there->value - contour_.base - contour_.rise;
      const double way = std::min(
          beyond / 2, std::fmax(2 * excess / std::abs(there->slope), longest_logarithmic_step / 2));
      extend(direction, there->theta, t - std::copysign(way, there->slope));
    }
  }
}

// Where these searches show that there are several minima, every crossing is a start too.
void IntervalSearch::restart_past_end(double direction) {
  constexpr Interval other_minimum{1.03, 2.5};  // times the contour's rise
  constexpr double sharper = 0.35;              // in the logarithm of a scale or a shape
  constexpr std::size_t most_crossings = 24;

  const std::optional<End>& end = towards(direction);
  Tried& tried = tried_[direction < 0 ? 0 : 1];
  if (!end || end->kind == End::Kind::bound || is_open(direction)) return;
  if (std::exchange(tried.t, end->t) != end->t) tried.starts = tried.crossings = 0;
  const auto restart_from = [&](const std::vector<Vector>& starts, std::size_t& i,
                                std::size_t count) {
    for (; i < count; ++i) {
      const bool is_crossing = end->kind == End::Kind::crossing;
      const auto point = extend(direction, Vector(starts[i]), just_past(*end));
      if (point) follow_fall(direction, *point);
      const double share = point ? (point->value - contour_.base) / contour_.rise : not_a_number;
      seeds_.is_multimodal |=
          is_crossing &&
          (share < 1 || (share > other_minimum.lower && share < other_minimum.upper));
    }
  };
  restart_from(seeds_.starts, tried.starts, seeds_.starts.size());
  // Under a sharper law than the optimum's, the rows can disagree on which of them are outliers.
  const bool is_sharper =
      has_outlier_modes_ && direction * (end->t - origin_) > sharper && direction < 0;
  if (seeds_.is_multimodal || is_sharper || (first_ && seeds_.nears_fold(*first_, *end)))
    restart_from(seeds_.crossings, tried.crossings,
                 std::min(seeds_.crossings.size(), most_crossings));
  if (is_sharper && end->kind == End::Kind::crossing && !std::exchange(has_scattered_, true))
    scatter_past_end();
}

// A target that has kept pace with another on its way to an open end has none either.
void IntervalSearch::follow_escapes(double direction) {
  constexpr double least_pace = 0.9;  // as a share of that over the stretch before
  constexpr double least_move = 0.1;  // in t
  std::optional<End>& end = towards(direction);
  if (end && end->kind != End::Kind::unknown && end->kind != End::Kind::obstacle) return;
  const auto target = [&](const ProfilePoint& point) {
    return direction * profile_.target_at(point.theta);
  };
  for (const Seeds::Escape& escape : seeds_.escapes) {
    const Tail tail(escape.path, escape.origin, escape.is_logarithm);
    if (tail.count == 3 && tail.slope(1, target) > 0 &&
        tail.slope(0, target) > least_pace * tail.slope(1, target) &&
        target(*tail.points[0]) - target(*tail.points[2]) > least_move)
      end = End{End::Kind::open, direction * infinity, {}};
  }
}

}  // namespace nestim
