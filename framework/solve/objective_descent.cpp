#include <nestim/optimize/newton_step.hpp>
#include <nestim/optimize/without_root.hpp>
#include <nestim/solve/objective_descent.hpp>

namespace nestim {
namespace {

// Of a large change: a step that is rounding error, and the last step, which is not tested.
constexpr double last_digits = 1e-13, short_step = 2e-6;

double longest_relative_step(const Space& space, const Optimality& at) {
  double longest = 0;
  for (std::size_t i = 0; i < space.size(); ++i)
    if (at.step[i] != 0) longest = std::max(longest, relative_step(space, at, i));
  return longest;
}

// Restates the point in the unit that it suggests. False if that is near enough already.
bool take_unit_from(Estimation& estimation, Optimality& at) {
  // Each is the negligible gain's share of something, over that gain.
  constexpr double of_bend = 1e-4;
  constexpr double of_value = 1e-6;
  constexpr double of_rounding = 1e7;
  constexpr double leeway = 4;
  double by_bend = std::isfinite(at.least_bend) ? of_bend * at.least_bend : 0;
  const bool has_only_linear = estimation.is_least_squares() && std::isinf(at.least_bend);
  // A variable with an offset has fewer digits than it seems to. The value still gets eight.
  constexpr double clear_of_zero = 10;
  constexpr double most_of_value = 1e-2;
  if (std::abs(at.value) > clear_of_zero * (at.gain + at.rounding))
    by_bend = std::min(has_only_linear ? infinity : by_bend, most_of_value * std::abs(at.value));
  const double factor =
      std::max({by_bend, of_value * std::abs(at.value), of_rounding * at.rounding});
  const double unit = factor * estimation.model().likelihood().unit();
  if ((factor > 1 / leeway && factor < leeway) || !is_sound_unit(unit)) return false;
  estimation.criterion().set_unit(unit);
  for (double* each : {&at.value, &at.rounding, &at.gain, &at.free_slope, &at.least_bend})
    *each /= factor;
  for (double& multiplier : at.multipliers) multiplier /= factor;
  return true;
}

// From past a minimum, Newton's step leads back to it and the curvature is the same. That is not so
// at an inflection, a cusp or a ridge, up to which the method creeps with ever less to gain.
class Attraction {
 public:
  // The last test must have been of this point, which a descent has reached from `start`.
  Attraction(LocalSearch& local, const Space& space, const Vector& start, const Optimality& at)
      : local_(local),
        space_(space),
        start_(start),
        at_(at),
        step_(longest_relative_step(space, at)) {}

  bool holds() {
    // Above the miss of a constraint; and for a valley that bends sharply, above the step's noise.
    constexpr double usual_move = 1e-7;
    constexpr double least_move = 1e-10;
    constexpr double steps_past = 3;

    if (std::isinf(at_.least_bend)) return step_ < last_digits || holds_from(step_);
    if (holds_from(std::max(steps_past * step_, usual_move))) return true;
    return steps_past * step_ < usual_move && local_.test(space_, at_.theta).exists() &&
           holds_from(std::max(steps_past * step_, least_move));
  }

 private:
  // It follows the constraints. Without a step, the way leads on as it came.
  Vector ahead(double move) const {
    const OptimalityTest& test = local_.last_test();
    Vector moves(space_.size());
    for (const std::size_t k : test.factor().kept()) {
      const std::size_t i = test.variable_at(k);
      const double size = space_[i].size_at(space_[i].u_at(at_.theta[i]));
      moves[k] = move * (step_ < last_digits ? std::copysign(size, at_.theta[i] - start_[i])
                                             : at_.step[i] / step_);
    }
    if (test.active_set()) test.active_set()->complete_step(moves.data());
    Vector theta = at_.theta;
    for (std::size_t k = 0; k < moves.size(); ++k) {
      if (moves[k] == 0) continue;
      const std::size_t i = test.variable_at(k);
      theta[i] = space_[i].nearest_at(space_[i].u_at(theta[i]) + moves[k]);
    }
    return theta;
  }

  bool holds_from(double move) {
    constexpr double leeway = 0.1;
    const Optimality past = local_.test(space_, ahead(move));
    if (!past.is_definite || std::abs(past.least_bend / at_.least_bend - 1) > leeway) return false;
    return std::ranges::all_of(space_.moving(), [&](std::size_t i) {
      const double u = space_[i].u_at(at_.theta[i]);
      const double miss = space_[i].u_at(past.theta[i]) + past.step[i] - (u + at_.step[i]);
      return std::abs(miss) < (leeway * move + last_digits) * space_[i].size_at(u);
    });
  }

  LocalSearch& local_;
  const Space& space_;
  const Vector& start_;
  const Optimality& at_;
  double step_;
};

void certify(LocalSearch& local, const Space& space, const Vector& start, Optimality& at) {
  at.is_certified =
      at.is_certified && at.is_minimum() && Attraction(local, space, start, at).holds();
}

// Only a function of pieces can be level on one side of a point, and curved on the other.
bool is_analytic(const Problem& problem) {
  const auto has_no_pieces = [](const Expression& each) { return each.tape.is_analytic(); };
  return !problem.objective->terms.empty() &&
         std::ranges::all_of(problem.objective->terms, has_no_pieces) &&
         std::ranges::all_of(problem.constraints, has_no_pieces, &Constraint::term);
}

// Whether the first descent has itself shown that it does not creep, which saves the second test.
bool has_converged_fast(Estimation& estimation, const Space& space, const Vector& start,
                        const Optimality& at) {
  LocalSearch& local = estimation.local();
  if (!at.is_certified) return false;
  // With a Jacobian of full rank, curvature is lost only where the residuals' own cancels it, and
  // Newton's method then promises more than Gauss-Newton does.
  if (local.stages().is_least_squares() && at.multipliers.empty() && at.active.empty())
    return at.gain <= 2 * local.last_test().factor().gain();
  // A search that creeps from so far meets its tolerance long before its steps are so short. One
  // that has no step left may have landed on the edge of a level stretch.
  constexpr double far = 1e-3;
  constexpr double quadratic_step = 1e-7;
  constexpr double plain_bend = 100;
  const double step = longest_relative_step(space, at);
  if (step > quadratic_step || at.least_bend < plain_bend) return false;
  if (step < last_digits) return is_analytic(estimation.model().problem());
  return std::ranges::all_of(space.moving(), [&](std::size_t i) {
    return at.step[i] == 0 || std::abs(at.theta[i] - start[i]) > far * std::abs(space[i].scale);
  });
}

// From close by, one Newton step finishes a descent. True if it also shows quadratic convergence.
// False leaves the point as it was, but not the last test.
bool finish_in_one_step(LocalSearch& local, const Space& space, Optimality& at) {
  constexpr double close_by = 1e-3;
  constexpr double quadratic_share = 0.01;
  constexpr double leeway = 0.1;
  const double step = longest_relative_step(space, at);
  if (!at.is_definite || step > close_by || !at.multipliers.empty()) return false;
  Optimality there = local.test(space, after_step(space, at));
  if (!there.is_certified || there.value > at.value + 4 * at.rounding ||
      !(std::abs(there.least_bend / at.least_bend - 1) < leeway))
    return false;
  const double next = longest_relative_step(space, there);
  if (next < last_digits || next > std::min(short_step, quadratic_share * step)) return false;
  at = std::move(there);
  return true;
}

// Where the Jacobian of residuals that do not vanish loses rank, Gauss-Newton promises a gain that
// is not there, or finds no curvature where there is some.
bool has_lost_rank(LocalSearch& local, const Optimality& at) {
  constexpr double clear_of_rounding = 100;
  return local.stages().is_least_squares() && !at.is_certified &&
         at.value > clear_of_rounding * at.rounding && (at.is_flat() || !at.is_definite);
}

void test_on_exact_hessian(Estimation& estimation, const Space& space, const Vector& start,
                           Optimality& at) {
  WithoutRoot function(estimation.criterion());
  const Strategy& strategy = estimation.strategy();
  LocalSearch newton({{estimation.model().free(), &function}}, strategy.toolkit, strategy.seed);
  Optimality exact = newton.test(space, at.theta);
  at.is_certified = false;
  if (!exact.is_level()) return;
  at = std::move(exact);
  take_unit_from(estimation, at);
  certify(newton, space, start, at);
}

void decide_certificate(Estimation& estimation, const Space& space, const Vector& start,
                        Optimality& at) {
  LocalSearch& local = estimation.local();
  if (has_lost_rank(local, at) || (local.stages().is_least_squares() && !at.is_stationary())) {
    test_on_exact_hessian(estimation, space, start, at);
  } else {
    certify(local, space, start, at);
  }
}

// After the first descent, residuals that have not vanished are for Newton's method.
Optimality descend_again(LocalSearch& local, const Space& space, const Optimality& at,
                         bool is_second) {
  const bool has_residuals = local.stages().is_least_squares() && at.value > 2 * at.gain;
  const Solution next = is_second && (has_residuals || has_lost_rank(local, at))
                            ? local.stages().minimize(space, at.theta, close_effort)
                            : minimize_within(local, space, at.theta, close_effort.tolerance, true);
  return local.test(space, next.exists() ? next.theta : at.theta);
}

// From the unit of a large change to one that suits most optima, which then need no second descent.
Vector first_descent(Estimation& estimation, const Space& space, const Vector& start) {
  // Of a large change.
  constexpr double share = 1e-7;
  constexpr double tolerance = 1e-12;
  const double unit = share * estimation.model().likelihood().unit();
  LocalSearch& local = estimation.local();
  // Variable projection leaves small corrections undone, and measures them by a large change.
  if (&local.nesting() != &local.stages()) {
    Solution reached = minimize_within(local, space, start, tolerance);
    estimation.criterion().set_unit(unit);
    return std::move(reached.theta);
  }
  estimation.criterion().set_unit(unit);
  return minimize_within(local, space, start, tolerance / share, true).theta;
}

}  // namespace

double relative_step(const Space& space, const Optimality& at, std::size_t variable) {
  const Transform& transform = space[variable];
  return std::abs(at.step[variable]) / transform.size_at(transform.u_at(at.theta[variable]));
}

bool is_same_point(const Space& space, const Vector& one, const Vector& other) {
  return std::ranges::all_of(space.moving(), [&](std::size_t i) {
    const double u = space[i].u_at(one[i]);
    return std::abs(space[i].u_at(other[i]) - u) < last_digits * space[i].size_at(u);
  });
}

// Gauss-Newton is the faster while the residuals are vanishing, and crawls where they stay large:
// Fletcher and Xu (1987), IMA Journal of Numerical Analysis 7, 371-389.
Solution minimize_within(LocalSearch& local, const Space& space, const Vector& start,
                         double tolerance, bool is_to_be_tested) {
  constexpr std::uint64_t turn = 8;  // evaluations: most small residuals need no more
  constexpr double brisk = 0.5;      // the share of the sum that a turn may leave
  const Effort whole{.tolerance = tolerance,
                     .budget = close_effort.budget,
                     .wanted = is_to_be_tested ? with_hessian : 0};
  if (&local.nesting() == &local.stages()) return local.minimize(space, start, whole);
  const Effort one_turn{.tolerance = tolerance,
                        .budget = turn,
                        .wanted = is_to_be_tested ? with_root | with_hessian : 0};
  const Quadratic* first = local.objective().evaluate(start, 0);
  if (!first) return {start};
  Solution reached{start, first->value, first->rounding};
  for (std::uint64_t spent = 0; spent < whole.budget; spent += turn) {
    Solution next = local.minimize(space, reached.theta, one_turn);
    // Its value is partly a prediction, which fails where the linear variables lose their digits.
    const Quadratic* there = next.exists() ? local.objective().evaluate(next.theta, 0) : nullptr;
    if (!there || there->value > 2 * (reached.value + reached.rounding)) break;
    if (next.has_converged()) return next;
    const bool is_brisk = next.value < brisk * reached.value;
    reached = std::move(next);
    if (!is_brisk) break;
  }
  return local.stages().minimize(space, reached.theta, whole);
}

Optimality descend_objective(Estimation& estimation, const Space& space, const Vector& start,
                             bool is_first) {
  constexpr int most_units = 4;

  LocalSearch& local = estimation.local();
  Optimality at = local.test(
      space, is_first ? first_descent(estimation, space, start)
                      : minimize_within(local, space, start, close_effort.tolerance, true).theta);
  const bool is_plain = is_first && has_converged_fast(estimation, space, start, at);
  for (int units = 1; at.exists(); ++units) {
    const bool is_new = take_unit_from(estimation, at);
    if (is_new && !at.is_certified) at = local.test(space, Vector(at.theta));
    const bool is_close = at.exists() && longest_relative_step(space, at) < short_step;
    if (is_close && is_plain && units == 1 && at.is_minimum()) return at;
    if (is_close && (at.is_minimum() || has_lost_rank(local, at))) break;
    if ((!is_new && units > 1) || units == most_units) break;
    if (at.exists() && finish_in_one_step(local, space, at)) return at;
    const Vector before = at.theta;
    at = descend_again(local, space, at, units == 1);
    if (units > 1 && is_same_point(space, at.theta, before)) break;
  }
  if (at.exists()) decide_certificate(estimation, space, start, at);
  return at;
}

}  // namespace nestim
