// Sequential quadratic programming on the exact Hessian of the Lagrangian, in a trust region that
// is a box. Where the constraints cannot be met within it, a step only has to come nearer to them.
// A step that their curvature spoils gets a second-order correction. Nocedal and Wright (2006),
// "Numerical Optimization", chapter 18.
#include <algorithm>
#include <cmath>
#include <variant>
#include <vector>

#include <nestim/sdk/minimizer.hpp>

#include "indefinite_program.hpp"

namespace nestim {
namespace {

struct Iterate : Trial {
  explicit Iterate(std::size_t size) : Trial(size, NESTIM_GRADIENT | NESTIM_HESSIAN) {}

  std::vector<double> values, jacobian;  // of the constraints
};

template <std::size_t fixed>
class Iteration {
 public:
  explicit Iteration(std::size_t size) : size_{size}, here_(size), there_(size), sizes_(size) {
    terms_.gradient.resize(size);
    terms_.hessian.resize(size * size);
  }

  Claim minimize(Objective& objective, std::span<double> x) {
    objective_ = &objective;
    if (terms_.lower.empty() || count_ != objective.constraint_count())
      lay_out(objective.constraint_count());
    // A long step can end where the constraints' slopes vanish. Shorter ones may pass that trap.
    constexpr double caution = 0.1;
    constexpr double least_first_radius = 5e-5;
    refuge_.assign(x.begin(), x.end());
    least_violation_ = infinity;
    Claim claim = bad_start;
    for (double radius = 1; radius > least_first_radius; radius *= caution) {
      here_.x = refuge_;
      if (!evaluate(here_)) break;
      claim = iterate(radius);
      if (claim.reason != conflict.reason || !(total_violation(here_) > 2 * least_violation_))
        break;
    }
    std::ranges::copy(here_.x, x.begin());
    return claim;
  }

 private:
  static constexpr Claim arrived{true, "no further gain is predicted"};
  static constexpr Claim stalled{false, "no step, however short, made progress"};
  static constexpr Claim conflict{false, "no step brings the constraints nearer to being met"};

  void lay_out(std::size_t count) {
    count_ = count;
    for (auto* each : {&here_.values, &there_.values, &lengths_, &forces_, &penalties_})
      each->resize(count);
    for (auto* each : {&here_.jacobian, &there_.jacobian, &terms_.rows})
      each->resize(count * size_);
    for (auto* each : {&terms_.lower, &terms_.upper}) each->resize(size_ + count);
    program_.bind(terms_);
  }

  Claim iterate(double first_radius) {
    constexpr double least_radius = 1e-14;
    constexpr double wide_radius = 1e-4;  // a box that holds back a slight gain hides no great one
    int steps_in_noise = 0;
    double last_stake = 0;
    radius_ = first_radius;
    std::ranges::fill(forces_, 0);
    std::ranges::fill(penalties_, 0);
    arrive();
    while (!objective_->stopped()) {
      if (radius_ < least_radius) return is_feasible() ? stalled : conflict;
      if (!propose()) {
        if (!restore()) return conflict;
        last_stake = 0;
        continue;
      }
      const double along = program_.gain() + dot(forces_.data(), here_.values.data(), count_);
      const double at_stake = std::abs(along) + doubt_of_misses();
      const bool is_free = step_length() < radius_;
      if (is_feasible() && reaches_no_bound() &&
          (at_stake <= objective_->tolerance() || (at_stake < noise() && ++steps_in_noise > 1)))
        return is_free || radius_ > wide_radius ? arrived : stalled;
      const bool is_taken = try_step() && is_free;
      if (is_taken && has_converged(at_stake, last_stake)) return arrived;
      last_stake = is_taken ? at_stake : 0;
    }
    return budget_spent;
  }

  // After two whole steps whose gains fall so fast, the next needs no program to be negligible.
  bool has_converged(double stake, double last_stake) const {
    constexpr double quadratic_share = 1e-4;
    return stake < quadratic_share * last_stake && is_feasible() &&
           stake * stake / last_stake + doubt_of_misses() <= objective_->tolerance();
  }

  bool evaluate(Iterate& point) {
    return objective_->constraints(point.x.data(), point.values.data(), point.jacobian.data()) &&
           objective_->evaluate(point);
  }

  void arrive() {
    if (const double missed = total_violation(here_); missed <= least_violation_) {
      least_violation_ = missed;
      refuge_ = here_.x;
    }
    build_model();
  }

  // In units of a large change of each variable, where the trust region is a cube.
  void build_model() {
    for (std::size_t i = 0; i < size_; ++i) sizes_[i] = std::max(1.0, std::abs(here_.x[i]));
    for (std::size_t i = 0; i < size_; ++i) {
      terms_.gradient[i] = here_.gradient[i] * sizes_[i];
      for (std::size_t k = 0; k < size_; ++k)
        terms_.hessian[i * size_ + k] = here_.hessian[i * size_ + k] * sizes_[i] * sizes_[k];
    }
    for (std::size_t j = 0; j < count_; ++j) {
      double length = 0;
      for (std::size_t i = 0; i < size_; ++i)
        length += std::abs(terms_.rows[j * size_ + i] = here_.jacobian[j * size_ + i] * sizes_[i]);
      lengths_[j] = length;
    }
  }

  bool is_equality(std::size_t j) const { return j < objective_->equalities(); }
  double violation(std::size_t j, double value) const {
    return is_equality(j) ? std::abs(value) : std::max(value, 0.0);
  }
  double total_violation(const Iterate& point) const {
    double sum = 0;
    for (std::size_t j = 0; j < count_; ++j) sum += violation(j, point.values[j]);
    return sum;
  }
  bool is_nil(std::size_t j, double value) const {
    return std::abs(value) <= objective_->constraint_tolerance() * lengths_[j];
  }
  // And on each constraint that holds the step.
  bool is_feasible() const {
    for (std::size_t j = 0; j < count_; ++j)
      if (!is_nil(j, forces_[j] != 0 ? here_.values[j] : violation(j, here_.values[j])))
        return false;
    return true;
  }
  // What the last digits of the constraints are worth.
  double worth_of_misses() const {
    double sum = 0;
    for (std::size_t j = 0; j < count_; ++j) sum += std::abs(forces_[j] * here_.values[j]);
    return sum;
  }
  // The multipliers tell that to three digits at least, but near a cusp it is all that is left.
  double doubt_of_misses() const { return 1e-3 * worth_of_misses(); }
  // The last digit of each variable moves the constraints too.
  double noise() const {
    double sum = here_.noise();
    for (std::size_t j = 0; j < count_; ++j)
      for (std::size_t i = 0; forces_[j] != 0 && i < size_; ++i)
        sum += 2 * epsilon * std::abs(forces_[j] * here_.jacobian[j * size_ + i] * here_.x[i]);
    return sum;
  }

  double room(std::size_t i, double bound) const { return (bound - here_.x[i]) / sizes_[i]; }
  bool reaches_no_bound() const {
    for (std::size_t i = 0; i < size_; ++i) {
      const double step = program_.values()[i];
      if (step != 0 && program_.multipliers()[i] != 0 && std::abs(step) < radius_) return false;
    }
    return true;
  }
  double step_length() const {
    double length = 0;
    for (const double step : program_.values().first(size_))
      length = std::max(length, std::abs(step));
    return length;
  }

  void aim_at(std::size_t j, double value) {
    terms_.upper[size_ + j] = -value;
    terms_.lower[size_ + j] = is_equality(j) ? -value : -infinity;
  }
  bool meets_limits() const {
    for (std::size_t i = 0; i < size_; ++i)
      if (program_.miss(i) != 0) return false;
    for (std::size_t j = 0; j < count_; ++j)
      if (!is_nil(j, program_.miss(size_ + j))) return false;
    return true;
  }
  // From the constraints that held the last step, which mostly hold this one too.
  bool solve_warm() {
    program_.begin(1);
    for (std::size_t j = 0; j < count_; ++j)
      if (is_equality(j) || forces_[j] != 0) program_.impose(size_ + j);
    program_.approach_limits();
    if (!meets_limits()) return false;
    program_.minimize(objective_->tolerance());
    return true;
  }
  // The rest of the box is left for the objective.
  bool solve_cold() {
    constexpr double share_of_box = 0.8;
    program_.begin(is_feasible() ? 1 : share_of_box);
    program_.approach_limits();
    const bool is_met = meets_limits();
    program_.minimize(objective_->tolerance());
    return is_met;
  }
  void read_forces() { std::ranges::copy(program_.multipliers().subspan(size_), forces_.begin()); }

  // False if no step in the box meets the linearized constraints.
  bool propose() {
    for (std::size_t i = 0; i < size_; ++i) {
      terms_.lower[i] = std::max(room(i, objective_->lower(i)), -radius_);
      terms_.upper[i] = std::min(room(i, objective_->upper(i)), radius_);
    }
    for (std::size_t j = 0; j < count_; ++j) aim_at(j, here_.values[j]);
    // Without convexity, the old constraints may lead to a minimum that is higher than here.
    if (solve_warm()) {
      read_forces();
      if (program_.gain() + 2 * worth_of_misses() >= 0) return true;
    }
    std::ranges::fill(forces_, 0);
    if (!solve_cold()) return false;
    read_forces();
    return true;
  }

  bool evaluate_step() {
    for (std::size_t i = 0; i < size_; ++i) {
      const double step = program_.values()[i];
      there_.x[i] = objective_->clamp(i, here_.x[i] + step * sizes_[i]);
      for (const double bound : {objective_->lower(i), objective_->upper(i)})
        if (step == room(i, bound)) there_.x[i] = bound;
    }
    return evaluate(there_);
  }

  // Takes a step for the constraints alone. False if there is none.
  bool restore() {
    constexpr double slight_progress = 1e-6;  // as a share of the violation
    const double before = total_violation(here_);
    double expected = 0;
    for (std::size_t j = 0; j < count_; ++j)
      expected += violation(j, here_.values[j] + program_.values()[size_ + j]);
    const double after = evaluate_step() ? total_violation(there_) : +infinity;
    // Where their slopes vanish, the objective's step may still lead to them.
    const double least = slight_progress * before * std::min(radius_, 1.0);
    if (before - expected < least && !(before - after > least)) return false;
    conclude_step((before - after) / std::max(before - expected, least), step_length());
    return true;
  }

  // The merit is the value plus each violation times its penalty, as by Powell (1978). A penalty
  // must outweigh its multiplier, but falls again, or one early excess would slow every later step.
  // Returns the fall of the merit that the model predicts.
  double update_penalties() {
    constexpr double margin = 1.5;
    constexpr double least_share =
        0.01;  // of the greatest, so that no constraint is broken for free
    double greatest = 0;
    for (const double force : forces_) greatest = std::max(greatest, std::abs(force));
    double owed = 0;
    const double missed = total_violation(here_);
    for (std::size_t j = 0; j < count_; ++j) {
      const double needed = margin * std::max(std::abs(forces_[j]), least_share * greatest);
      penalties_[j] = std::max(needed, (penalties_[j] + needed) / 2);
      owed += penalties_[j] * violation(j, here_.values[j]);
    }
    const double gain = program_.gain();
    const double wanted = std::max(-margin * gain, objective_->tolerance());
    if (owed >= wanted || gain > 0 || missed == 0) return gain + owed;
    for (double& penalty : penalties_) penalty += (wanted - owed) / missed;
    return gain + wanted;
  }

  // True if it is taken.
  bool try_step() {
    constexpr double poor_ratio = 0.25;
    const double expected = update_penalties();
    const double blur = noise();
    const double length = step_length();
    const auto ratio_of_step = [&] {
      if (!evaluate_step()) return -infinity;
      double fall = here_.value - there_.value;
      for (std::size_t j = 0; j < count_; ++j)
        fall += penalties_[j] * (violation(j, here_.values[j]) - violation(j, there_.values[j]));
      const double ratio = (fall + blur) / std::max(expected, blur);
      // Any true fall is taken, even where its prediction has overflowed.
      return fall > blur ? std::fmax(ratio, epsilon) : ratio;
    };
    double ratio = ratio_of_step();

    if (ratio < poor_ratio && ratio > -infinity && aim_past_curvature() && solve_warm())
      ratio = ratio_of_step();
    return conclude_step(ratio, length);
  }

  // The second-order correction. False if the constraints are not what spoiled the step.
  bool aim_past_curvature() {
    bool is_missed = false;
    for (std::size_t j = 0; j < count_; ++j) {
      aim_at(j, there_.values[j] - program_.values()[size_ + j]);
      is_missed |= !is_nil(j, forces_[j] != 0 ? there_.values[j] : violation(j, there_.values[j]));
    }
    return is_missed;
  }

  // `ratio` is of the fall to its prediction. True if the step is taken.
  bool conclude_step(double ratio, double length) {
    constexpr double good = 0.5;
    constexpr double fair = 0.1;
    constexpr double usual_cut = 0.3;
    constexpr double deepest_cut = 0.03;
    if (ratio > good) radius_ = std::max(radius_, 2 * length);
    if (!(ratio > fair)) {
      // The error of the model grows at least as the square of the step.
      const double cut = std::isfinite(ratio) ? 1 / std::sqrt(std::abs(ratio)) : usual_cut;
      radius_ = length * (ratio > 0 ? 0.5 : std::clamp(cut, deepest_cut, usual_cut));
    }
    if (!(ratio > 0)) return false;
    std::swap(here_, there_);
    objective_->add_constraint_hessians(here_.x.data(), forces_.data(), here_.hessian.data());
    arrive();
    return true;
  }

  Extent<fixed> size_;
  std::size_t count_ = 0;
  Objective* objective_ = nullptr;
  Iterate here_, there_;  // the Hessian of the first is the Lagrangian's
  typename IndefiniteProgram<fixed>::Terms terms_;
  IndefiniteProgram<fixed> program_;
  std::vector<double> sizes_, lengths_;     // of a large change: of each variable and constraint
  std::vector<double> forces_, penalties_;  // the first are the multipliers of the step proposed
  std::vector<double> refuge_;  // the point that came nearest to meeting the constraints
  double radius_ = 1, least_violation_ = infinity;
};

class Sqp {
 public:
  static constexpr auto name = "sqp";
  static constexpr auto summary = "Sequential quadratic programming on the exact Hessian";
  static constexpr unsigned needs = NESTIM_GRADIENT | NESTIM_HESSIAN;
  static constexpr unsigned takes = NESTIM_TAKES_EQUALITIES | NESTIM_TAKES_INEQUALITIES;

  explicit Sqp(const MinimizerSetup& setup) : iteration_(of_size(setup.dimension)) {}

  Claim minimize(Objective& objective, std::span<double> x) {
    return std::visit([&](auto& each) { return each.minimize(objective, x); }, iteration_);
  }

 private:
  using Sized = std::variant<Iteration<2>, Iteration<3>, Iteration<4>, Iteration<5>, Iteration<0>>;

  template <std::size_t index = 0>
  static Sized of_size(std::size_t size) {
    if constexpr (index + 1 < std::variant_size_v<Sized>)
      if (size != index + 2) return of_size<index + 1>(size);
    return Sized(std::in_place_index<index>, size);
  }

  Sized iteration_;
};

}  // namespace
}  // namespace nestim

NESTIM_MINIMIZER(nestim::Sqp)
