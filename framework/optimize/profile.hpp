// The profile of a function, its minimum as one variable is held at each value in turn, and the
// one tracer that follows it: predictor-corrector continuation (Allgower and Georg, 1990).
// Intervals, diagnoses, scans and pictures differ only in how they pace it.
#pragma once

#include <functional>

#include <nestim/optimize/stall.hpp>

namespace nestim {

// A height above a minimum. Newton's method works on the square root of the rise, which is
// straight where the function is a quadratic or, with finite `terms`, terms / 2 times the logarithm
// of one.
struct Contour {
  double base, rise;
  double terms = infinity;

  bool encloses(const Solution& point) const { return point.value - base < rise; }
  bool is_pressed(const ProfilePoint& point) const {
    constexpr double slight_share = 0.01;
    return point.pressure > slight_share * rise;
  }
  // What a rise of the function is in that quadratic.
  double quadratic_rise(double of_function) const {
    return std::isinf(terms) ? of_function : terms / 2 * std::expm1(2 * of_function / terms);
  }
};

using Path = std::vector<ProfilePoint>;

// Two variables of a function that is symmetric in them, of which the first is to stay the lower.
struct Order {
  std::size_t low, high;

  bool holds_at(const Vector& theta) const { return theta[low] < theta[high]; }
};

// Where a search has gone, if that is off the ground on which the profile is defined.
enum class Stray { not_at_all, to_an_equivalent, to_a_pole };
using StrayTest = std::function<Stray(const Vector&)>;

class Profile {
 public:
  // The first two must outlive it.
  Profile(Nesting& nesting, const Space& space, std::size_t variable)
      : nesting_(nesting), space_(space), variable_(variable) {}
  virtual ~Profile() = default;
  Profile(const Profile&) = delete;
  Profile& operator=(const Profile&) = delete;

  // The corrector: the minimum at t that is nearest to `start`, to within a gain of `tolerance`.
  // Nothing where there is no finite value, or the search would not end.
  virtual std::optional<ProfilePoint> solve(const Vector& start, double t, double tolerance);
  // The same for a start that is only a guess: a search that stalls far outside is not finished.
  std::optional<ProfilePoint> probe(const Vector& start, double t, double tolerance);
  // The same from the prediction along a point's tangent.
  virtual std::optional<ProfilePoint> step(const ProfilePoint& from, double t, double tolerance);
  // Whether the corrector went so far from the prediction that it may be on another branch.
  virtual bool has_jumped(const ProfilePoint& from, const ProfilePoint& to) const;

  // The target at any point, and the t at which to begin from there.
  virtual double target_at(const Vector& theta) { return axis().u_at(theta[variable_]); }
  // Whether a step in t multiplies the target, rather than adding to it.
  virtual bool is_logarithmic() const { return axis().is_logarithmic; }
  const Transform& axis() const { return space_[variable_]; }
  // The point with the t beyond which the target itself cannot go from there, if there is one.
  virtual std::optional<ProfilePoint> extreme_near(const ProfilePoint& point, double direction);
  // A step from a point, cut so that no other variable should move far, or out of its range.
  double shortened(const ProfilePoint& from, double direction, double length) const;
  // The greatest factor by which a linear variable differs between two points, or any other
  // has outgrown its scale at the second.
  double linear_growth(const ProfilePoint& from, const ProfilePoint& to) const;
  // How fast any other logarithm moves that is about to leave its range; 0 if there is none.
  double speed_near_range_limit(const ProfilePoint& from, double direction) const;

  // From now on a point has a value only if it can show on which side of the contour it is: not if
  // rounding blurs it, or it is outside and its search came to no end or was held by a range limit.
  void demand_evidence(const Contour& contour) { contour_ = contour; }
  // The last point that was refused for that.
  const std::optional<ProfilePoint>& refused() const { return refused_; }

  // Points that a trace has left aside because it jumped to them: they may be on other branches.
  Path& left_aside() { return left_aside_; }
  // The list must outlive it.
  void keep(std::span<const Order> orders) { orders_ = orders; }
  // Where evidence is demanded, an equivalent counts as outside, and a pole is refused.
  void test_with(StrayTest test) { stray_test_ = std::move(test); }

  // On a logarithm, the t of the problem's own scale.
  double typical = 0;

 protected:
  virtual std::optional<ProfilePoint> correct(const Space& space, const Vector& start, double t,
                                              double tolerance);
  virtual bool depends_on(std::size_t variable) const { return variable == variable_; }
  HeldSearch search_at(double t, double tolerance) const;
  // Whether a search from a mere guess has stopped so far outside that it is not worth finishing.
  bool is_hopeless(const ProfilePoint& stalled) const;
  // Goes on from a point at which the search from `start` did not end.
  std::optional<ProfilePoint> finish(const Space& space, const Vector& start,
                                     const ProfilePoint& stalled, double tolerance);

 private:
  std::optional<ProfilePoint> solve_past_breakpoints(const Vector& start, double t,
                                                     double tolerance);
  std::optional<ProfilePoint> solve_in(const Space& space, const Vector& start, double t,
                                       double tolerance);
  std::optional<ProfilePoint> solve_in_order(const Vector& start, double t, double tolerance);
  std::optional<ProfilePoint> solve_tied(Vector theta, const Order& order, double t,
                                         double tolerance);
  Vector predict(const ProfilePoint& from, double t) const;

  Nesting& nesting_;
  const Space& space_;
  std::size_t variable_;
  bool is_probing_ = false;
  Path left_aside_;
  std::span<const Order> orders_;
  StrayTest stray_test_;
  std::optional<Contour> contour_;
  std::optional<ProfilePoint> refused_;
};

// Longer steps in a logarithm could pass over a hump unseen.
inline constexpr double longest_logarithmic_step = 3;

// Several times what any pace needs to cross a double.
inline constexpr std::size_t most_path_points = 150;

struct Step {
  double length = 0;  // in t; the trace stops unless it is positive
  double tolerance = 0;
  int most_halvings = std::numeric_limits<int>::max();  // of one that fails
};

enum class Ending {
  stopped,      // by the pace
  bound,        // the last point is on a bound
  range_limit,  // or on the end of the arithmetic
  lost          // no step, however short, has a value
};

// The next point of a trace that began at `origin`. A step that fails, or jumps, is halved.
std::optional<ProfilePoint> advance(Profile& profile, const ProfilePoint& from, double origin,
                                    double direction, Step step);

// Extends a path, which holds at least its start, by the steps that pace(path) asks for.
template <class Pace>
Ending trace(Profile& profile, Path& path, double direction, Pace pace) {
  const Transform::Limit& limit = profile.axis().limit(direction);
  while (path.size() < most_path_points) {
    Step step = pace(path);
    if (!(step.length > 0)) return Ending::stopped;
    if (path.back().t == limit.u) return limit.is_bound ? Ending::bound : Ending::range_limit;

    auto next = advance(profile, path.back(), path.front().t, direction, step);
    if (!next) return Ending::lost;
    path.push_back(std::move(*next));
  }
  return Ending::lost;
}

// What a point says of a root that is sought along a profile.
struct Correction {
  bool is_before = false;
  double step = not_a_number;  // in t, to the root as Newton's method predicts it
  bool is_last = false;        // that prediction is good enough
};

// Two values of t with a root between them.
struct Bracket {
  ProfilePoint before;
  std::optional<ProfilePoint> beyond;  // nothing if the profile has no value at far_end
  double far_end;

  double width() const { return std::abs(far_end - before.t); }
  // Unless t is a logarithm, functions often end at 0 and change ever faster next to it.
  double middle(bool is_logarithm) const;
};

// Newton's method, safeguarded by bisection. Gives the point for which assess(point) says is_last,
// or nothing once the bracket is narrower than `least_width`.
template <class Assess>
std::optional<ProfilePoint> close_in(Profile& profile, Bracket& bracket, ProfilePoint here,
                                     double least_width, double tolerance, Assess assess) {
  // The far end may be on another branch, so it starts only a search that is much nearer to it.
  constexpr double near_share = 0.25;
  double longest = infinity;
  for (Correction correction = assess(here); !correction.is_last;) {
    if (!(bracket.width() > least_width)) return std::nullopt;
    const double newton = here.t + correction.step;
    const bool is_sound = (newton - bracket.before.t) * (bracket.far_end - newton) > 0 &&
                          std::abs(correction.step) < longest;
    const double t = is_sound ? newton : bracket.middle(profile.is_logarithmic());
    if (t == bracket.before.t || t == bracket.far_end) return std::nullopt;
    longest = is_sound ? std::abs(correction.step) / 2 : infinity;

    const bool is_near =
        bracket.beyond && std::abs(t - bracket.far_end) < near_share * bracket.width();
    auto next = profile.step(is_near ? *bracket.beyond : bracket.before, t, tolerance);
    correction = next ? assess(here = *next) : Correction{};
    if (correction.is_before) {
      bracket.before = here;
    } else {
      bracket.beyond = std::move(next);
      bracket.far_end = t;
    }
  }
  return here;
}

}  // namespace nestim
