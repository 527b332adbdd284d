// The minimizers of Ceres Solver (Agarwal, Mierle and others, http://ceres-solver.org).
#include <climits>
#include <utility>

// Not ceres.h, which takes several times as long to compile.
#include <ceres/cost_function.h>
#include <ceres/gradient_problem.h>
#include <ceres/gradient_problem_solver.h>
#include <ceres/problem.h>
#include <ceres/solver.h>
#include <glog/logging.h>

#include "evaluator.hpp"

namespace nestim {
namespace {

constexpr unsigned with_gradient = NESTIM_GRADIENT;
constexpr unsigned with_root = NESTIM_GRADIENT | NESTIM_ROOT;
// Ceres multiplies such numbers together, and ends the process at some overflows.
constexpr double greatest_number = 1e100;

// Ceres logs some failures even when told to be silent, and glog then writes to standard error. A
// program that has set glog up keeps its own settings.
void silence_log() {
  [[maybe_unused]] static const bool is_done = [] {
    if (!google::IsGoogleLoggingInitialized()) FLAGS_minloglevel = google::GLOG_FATAL;
    return true;
  }();
}

// Ceres gets the n + 1 residuals (z, s), with R for the Jacobian of z. They have the gradient and
// the Gauss-Newton Hessian of the true ones, and s makes half the sum of their squares the value.
//
// A value that is no sum of squares may be too low for that. It is then lifted by a constant, which
// changes no step, but Ceres has to start again from where it is.
class RootResiduals final : public ceres::CostFunction {
 public:
  explicit RootResiduals(Evaluator& evaluator)
      : evaluator_(evaluator), size_(evaluator.objective().dimension()) {
    set_num_residuals(static_cast<int>(size_ + 1));
    mutable_parameter_block_sizes()->push_back(static_cast<int>(size_));
  }

  bool is_too_low() const { return is_too_low_; }

  void lift_for(const Trial& start) {
    constexpr double headroom = 10;  // times the gain in sight: more would cost digits
    is_too_low_ = false;
    if (lacks_room(start)) lift_ = headroom * (gain_in_sight(start) + 1) - start.value;
  }

  bool Evaluate(const double* const* x, double* residuals, double** jacobians) const override {
    double* const jacobian = jacobians ? jacobians[0] : nullptr;
    const Trial* point = evaluator_.at(x[0], jacobian ? with_root : 0);
    if (point == nullptr) return false;
    double rest = point->value + lift_;
    std::fill_n(residuals, size_, 0);
    if (jacobian) {
      is_too_low_ |= lacks_room(*point);
      rest -= gain_in_sight(*point);
      write_root(*point, residuals, jacobian);
    }
    residuals[size_] = std::sqrt(2 * std::max(rest, 0.0));
    return true;
  }

 private:
  double z(const Trial& point, std::size_t i) const { return point.root[i * (size_ + 1) + size_]; }

  double gain_in_sight(const Trial& point) const {
    double sum = 0;
    for (std::size_t i = 0; i < size_; ++i) sum += z(point, i) * z(point, i) / 2;
    return sum;
  }

  bool lacks_room(const Trial& point) const {
    constexpr double rounding = 1e-12;  // of the rotations that made z
    return !evaluator_.objective().is(NESTIM_HALF_SQUARES) &&
           point.value + lift_ < (1 - rounding) * gain_in_sight(point);
  }

  // Ceres only projects its steps on the box, and so crawls along a bound. A column of zeros takes
  // the variable out of the step.
  void write_root(const Trial& point, double* residuals, double* jacobian) const {
    const Objective& objective = evaluator_.objective();
    std::fill_n(jacobian, (size_ + 1) * size_, 0);
    for (std::size_t k = 0; k < size_; ++k) {
      residuals[k] = z(point, k);
      const double bound = point.gradient[k] > 0 ? objective.lower(k) : objective.upper(k);
      const bool is_held = objective.lower(k) == objective.upper(k) ||
                           (point.x[k] == bound && !objective.is(NESTIM_RAW));
      for (std::size_t i = 0; i <= k && !is_held; ++i)
        jacobian[i * size_ + k] = point.root[i * (size_ + 1) + k];
    }
  }

  Evaluator& evaluator_;
  std::size_t size_;
  double lift_ = 0;
  mutable bool is_too_low_ = false;
};

// Ceres' line searches know no bounds, so beyond one the function is level.
class BoxedFunction final : public ceres::FirstOrderFunction {
 public:
  BoxedFunction(Evaluator& evaluator, bool& has_met_bound)
      : evaluator_(evaluator), has_met_bound_(has_met_bound) {}

  int NumParameters() const override {
    return static_cast<int>(evaluator_.objective().dimension());
  }

  bool Evaluate(const double* x, double* value, double* gradient) const override {
    const Objective& objective = evaluator_.objective();
    const Trial* point = evaluator_.at(x, gradient ? with_gradient : 0);
    if (point == nullptr) return false;
    *value = point->value;
    for (std::size_t i = 0; gradient && i < objective.dimension(); ++i) {
      const double slope = point->gradient[i];
      const bool is_held =
          x[i] != point->x[i] || x[i] == (slope > 0 ? objective.lower(i) : objective.upper(i));
      has_met_bound_ |= is_held;
      gradient[i] = is_held ? 0 : slope;
    }
    return true;
  }

 private:
  Evaluator& evaluator_;
  bool& has_met_bound_;
};

// Ceres' own tolerance is relative to the value, whose offset may be arbitrary.
class StoppingRule final : public ceres::IterationCallback {
 public:
  explicit StoppingRule(const Objective& objective, const RootResiduals* residuals = nullptr)
      : objective_(objective), residuals_(residuals) {}

  template <class Options>
  Options options() {
    Options options;
    options.logging_type = ceres::SILENT;
    options.max_num_iterations = INT_MAX;
    options.function_tolerance = options.parameter_tolerance = epsilon;
    options.gradient_tolerance = 0;
    options.callbacks = {this};
    return options;
  }

  ceres::CallbackReturnType operator()(const ceres::IterationSummary& step) override {
    constexpr double caution = 100;  // the last gain can be far less than what remains
    if (objective_.stopped() || (residuals_ && residuals_->is_too_low()))
      return ceres::SOLVER_ABORT;
    const bool is_slight = step.iteration > 0 && step.step_is_successful &&
                           caution * step.cost_change <= objective_.tolerance();
    return is_slight ? ceres::SOLVER_TERMINATE_SUCCESSFULLY : ceres::SOLVER_CONTINUE;
  }

 private:
  const Objective& objective_;
  const RootResiduals* residuals_;
};

Claim claim_of(ceres::TerminationType termination) {
  if (termination == ceres::CONVERGENCE) return {true, "Ceres reported convergence"};
  if (termination == ceres::USER_SUCCESS) return {true, "the value had ceased to change"};
  return {false, "Ceres found no step that lowered the value"};
}

class Ceres {
 public:
  static constexpr auto name = "ceres";
  static constexpr auto summary = "the trust-region and line-search methods of Ceres Solver";

  static std::span<const nestim_method> methods() {
    static constexpr std::array<nestim_method, 4> all{
        {{"", "Ceres' Levenberg-Marquardt; for least squares", with_root, 1, ~0U},
         {"dogleg", "Ceres' dogleg in a trust region; for least squares", with_root, 1, ~0U},
         {"lbfgs", "Ceres' limited-memory BFGS with a Wolfe line search", with_gradient, 1, ~0U},
         {"bfgs", "Ceres' BFGS with a Wolfe line search", with_gradient, 1, ~0U}}};
    return all;
  }

  explicit Ceres(const MinimizerSetup& setup)
      : method_(static_cast<Method>(setup.method)), evaluator_(setup.dimension) {
    silence_log();
  }

  Claim minimize(Objective& objective, std::span<double> x) {
    evaluator_.begin(objective, x, greatest_number);
    const bool is_least_squares =
        method_ == Method::levenberg_marquardt || method_ == Method::dogleg;
    Claim claim = bad_start;
    if (evaluator_.at(x.data(), is_least_squares ? with_root : with_gradient))
      claim = is_least_squares ? trust_region(objective, x) : line_search(objective, x);
    move_to_best(x);
    return claim;
  }

 private:
  enum class Method { levenberg_marquardt, dogleg, lbfgs, bfgs };

  void move_to_best(std::span<double> x) const {
    std::ranges::copy(evaluator_.best().x, x.begin());
  }

  Claim trust_region(const Objective& objective, std::span<double> x) {
    RootResiduals residuals(evaluator_);
    ceres::Problem::Options ownership;
    ownership.cost_function_ownership = ceres::DO_NOT_TAKE_OWNERSHIP;
    ceres::Problem problem(ownership);
    problem.AddResidualBlock(&residuals, nullptr, x.data());
    for (int i = 0; i < std::ssize(x); ++i) {
      if (objective.lower(i) == objective.upper(i)) continue;  // which Ceres would refuse
      problem.SetParameterLowerBound(x.data(), i, objective.lower(i));
      problem.SetParameterUpperBound(x.data(), i, objective.upper(i));
    }

    StoppingRule rule(objective, &residuals);
    auto options = rule.options<ceres::Solver::Options>();
    options.linear_solver_type = ceres::DENSE_QR;
    if (method_ == Method::dogleg) options.trust_region_strategy_type = ceres::DOGLEG;
    for (;;) {
      move_to_best(x);
      const Trial* start = evaluator_.at(x.data(), with_root);
      if (start == nullptr) return claim_of(ceres::FAILURE);
      residuals.lift_for(*start);
      const std::uint64_t improvements = evaluator_.improvements();
      ceres::Solver::Summary report;
      ceres::Solve(options, &problem, &report);
      if (!residuals.is_too_low() || evaluator_.improvements() == improvements)
        return claim_of(report.termination_type);
      if (!report.iterations.empty())
        options.initial_trust_region_radius =
            std::clamp(report.iterations.back().trust_region_radius,
                       options.min_trust_region_radius, options.max_trust_region_radius);
    }
  }

  // A variable that has passed a bound cannot come back within the run, so another one follows.
  Claim line_search(const Objective& objective, std::span<double> x) {
    bool has_met_bound = false;
    const ceres::GradientProblem problem(new BoxedFunction(evaluator_, has_met_bound));
    StoppingRule rule(objective);
    auto options = rule.options<ceres::GradientProblemSolver::Options>();
    if (method_ == Method::bfgs) options.line_search_direction_type = ceres::BFGS;
    // Without this it takes the curvature to be 1, and crawls where that is far off.
    options.use_approximate_eigenvalue_bfgs_scaling = !objective.is(NESTIM_RAW);
    for (Claim claim{};;) {
      move_to_best(x);
      const Rank before = evaluator_.rank();
      ceres::GradientProblemSolver::Summary report;
      ceres::Solve(options, problem, x.data(), &report);
      const bool gained = evaluator_.rank().beats(
          before, std::max(objective.tolerance(), evaluator_.best().noise()));
      if (gained || !claim.success) claim = claim_of(report.termination_type);
      if (!gained || !std::exchange(has_met_bound, false)) return claim;
    }
  }

  Method method_;
  Evaluator evaluator_;
};

}  // namespace
}  // namespace nestim

NESTIM_MINIMIZER(nestim::Ceres)
