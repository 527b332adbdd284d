// The interior-point method Ipopt: Waechter and Biegler (2006), Mathematical Programming 106,
// 25-57.
#include <mutex>
#include <sstream>
#include <stdexcept>

#include <IpIpoptApplication.hpp>
#include <IpTNLP.hpp>

#include "evaluator.hpp"

namespace nestim {
namespace {

using Ipopt::Index;

// MUMPS, which solves Ipopt's linear systems, can crash on one that has overflowed.
constexpr double greatest_number = 1e50;

// MUMPS keeps its working state in global variables, so one thread at a time may be inside Ipopt.
std::mutex& library_mutex() {
  static std::mutex mutex;
  return mutex;
}

// Ipopt calls back only between its calls of MUMPS. Another search may then take its turn, on
// another thread or nested in this one.
class OutsideLibrary {
 public:
  OutsideLibrary() { library_mutex().unlock(); }
  OutsideLibrary(const OutsideLibrary&) = delete;
  ~OutsideLibrary() { library_mutex().lock(); }
};

// With a dense Jacobian and Hessian.
class Program final : public Ipopt::TNLP {
 public:
  // `derivatives` are those that it needs at each iterate.
  Program(Evaluator& evaluator, unsigned derivatives)
      : evaluator_(evaluator), objective_(evaluator.objective()), derivatives_(derivatives) {}

  bool get_nlp_info(Index& n, Index& m, Index& in_jacobian, Index& in_hessian,
                    IndexStyleEnum& style) override {
    n = static_cast<Index>(objective_.dimension());
    m = static_cast<Index>(objective_.constraint_count());
    in_jacobian = m * n;
    in_hessian = n * (n + 1) / 2;
    style = C_STYLE;
    return true;
  }

  bool get_bounds_info(Index n, double* lower, double* upper, Index m, double* least,
                       double* most) override {
    for (Index i = 0; i < n; ++i) {
      lower[i] = objective_.lower(i);
      upper[i] = objective_.upper(i);
    }
    std::fill_n(least, m, -infinity);
    std::fill_n(least, objective_.equalities(), 0);
    std::fill_n(most, m, 0);
    return true;
  }

  bool get_starting_point(Index /*n*/, bool /*wants_x*/, double* x, bool /*wants_z*/,
                          double* /*z_lower*/, double* /*z_upper*/, Index /*m*/,
                          bool /*wants_lambda*/, double* /*lambda*/) override {
    std::ranges::copy(start_, x);
    return true;
  }

  bool eval_f(Index /*n*/, const double* x, bool /*is_new*/, double& value) override {
    const Trial* point = at(x, 0);
    if (point) value = point->value;
    return point != nullptr;
  }

  bool eval_grad_f(Index /*n*/, const double* x, bool /*is_new*/, double* gradient) override {
    const Trial* point = at(x, derivatives_);
    if (point) std::ranges::copy(point->gradient, gradient);
    return point != nullptr;
  }

  bool eval_g(Index /*n*/, const double* x, bool /*is_new*/, Index /*m*/, double* values) override {
    const ConstraintValues* constraints = evaluator_.constraints_at(x);
    if (constraints) std::ranges::copy(constraints->values, values);
    return constraints != nullptr;
  }

  bool eval_jac_g(Index n, const double* x, bool /*is_new*/, Index /*m*/, Index count, Index* rows,
                  Index* columns, double* values) override {
    if (values == nullptr) {
      for (Index k = 0; k < count; ++k) {
        rows[k] = k / n;
        columns[k] = k % n;
      }
      return true;
    }
    const ConstraintValues* constraints = evaluator_.constraints_at(x);
    if (constraints) std::ranges::copy(constraints->jacobian, values);
    return constraints != nullptr;
  }

  bool eval_h(Index n, const double* x, bool /*is_new*/, double factor, Index /*m*/,
              const double* multipliers, bool /*are_new*/, Index /*count*/, Index* rows,
              Index* columns, double* values) override {
    if (values && !form_hessian(x, factor, multipliers)) return false;
    for (Index i = 0, k = 0; i < n; ++i) {
      for (Index j = 0; j <= i; ++j, ++k) {
        if (values) {
          values[k] = hessian_[i * n + j];
        } else {
          rows[k] = i;
          columns[k] = j;
        }
      }
    }
    return true;
  }

  bool intermediate_callback(Ipopt::AlgorithmMode /*mode*/, Index /*iteration*/, double /*value*/,
                             double /*primal*/, double /*dual*/, double /*mu*/, double /*step*/,
                             double /*regularization*/, double /*dual_share*/,
                             double /*primal_share*/, Index /*trials*/,
                             const Ipopt::IpoptData* /*data*/,
                             Ipopt::IpoptCalculatedQuantities* /*quantities*/) override {
    return !objective_.stopped();
  }

  // The evaluator has kept the best point.
  void finalize_solution(Ipopt::SolverReturn /*status*/, Index /*n*/, const double* /*x*/,
                         const double* /*z_lower*/, const double* /*z_upper*/, Index /*m*/,
                         const double* /*g*/, const double* /*lambda*/, double /*value*/,
                         const Ipopt::IpoptData* /*data*/,
                         Ipopt::IpoptCalculatedQuantities* /*quantities*/) override {}

 private:
  const Trial* at(const double* x, unsigned wanted) {
    const OutsideLibrary outside;
    return evaluator_.at(x, wanted);
  }

  // Of the Lagrangian.
  bool form_hessian(const double* x, double factor, const double* multipliers) {
    const Trial* point = at(x, derivatives_);
    if (point == nullptr) return false;
    hessian_ = point->hessian;
    for (double& entry : hessian_) entry *= factor;
    return objective_.add_constraint_hessians(point->x.data(), multipliers, hessian_.data()) &&
           std::ranges::all_of(hessian_, [](double h) { return std::abs(h) < greatest_number; });
  }

  Evaluator& evaluator_;
  Objective& objective_;
  unsigned derivatives_;
  std::vector<double> start_ = evaluator_.best().x;
  std::vector<double> hessian_;
};

Claim claim_of(Ipopt::ApplicationReturnStatus status) {
  switch (status) {
    case Ipopt::Solve_Succeeded:
      return {true, "Ipopt reported success"};
    case Ipopt::Solved_To_Acceptable_Level:
      return {true, "Ipopt found the point acceptable"};
    case Ipopt::Search_Direction_Becomes_Too_Small:
      return {true, "the point had ceased to move"};
    case Ipopt::Infeasible_Problem_Detected:
      return {false, "no step brings the constraints nearer to being met"};
    case Ipopt::Diverging_Iterates:
      return {false, "the point ran off without limit"};
    case Ipopt::Maximum_Iterations_Exceeded:
      return {false, "it used up its iterations"};
    case Ipopt::Restoration_Failed:
      return {false, "no step, however short, made progress"};
    case Ipopt::Not_Enough_Degrees_Of_Freedom:
      return {false, "Ipopt takes no more equalities than parameters"};
    case Ipopt::Invalid_Number_Detected:
      return {false, "it met a point without a finite value or slope"};
    default:
      return {false, "Ipopt reported a failure"};
  }
}

class InteriorPoint {
 public:
  static constexpr auto name = "ipopt";
  static constexpr auto summary = "the interior-point method of the Ipopt library";

  static std::span<const nestim_method> methods() {
    constexpr unsigned takes = NESTIM_TAKES_EQUALITIES | NESTIM_TAKES_INEQUALITIES;
    static constexpr std::array<nestim_method, 2> all{
        {{"", "Ipopt's interior-point method on the exact Hessian",
          NESTIM_GRADIENT | NESTIM_HESSIAN, 1, ~0U, takes},
         {"lbfgs", "Ipopt's interior-point method with limited-memory BFGS", NESTIM_GRADIENT, 1,
          ~0U, takes}}};
    return all;
  }

  explicit InteriorPoint(const MinimizerSetup& setup)
      : derivatives_(methods()[setup.method].needs), evaluator_(setup.dimension) {
    const std::scoped_lock lock(library_mutex());
    application_ = new Ipopt::IpoptApplication(/*create_console_out=*/false);
    // Given no stream, it would read its options from the file ipopt.opt.
    std::istringstream no_options;
    if (application_->Initialize(no_options) != Ipopt::Solve_Succeeded)
      throw std::runtime_error("Ipopt could not be set up");
    const Ipopt::SmartPtr<Ipopt::OptionsList> options = application_->Options();
    if (!(derivatives_ & NESTIM_HESSIAN))
      options->SetStringValue("hessian_approximation", "limited-memory");
    // By default it widens each bound and inequality by as much as the whole tolerance.
    options->SetNumericValue("bound_relax_factor", 0);
  }
  InteriorPoint(const InteriorPoint&) = delete;
  ~InteriorPoint() {
    const std::scoped_lock lock(library_mutex());
    application_ = nullptr;
  }

  Claim minimize(Objective& objective, std::span<double> x) {
    evaluator_.begin(objective, x, greatest_number);
    // Ipopt moves a start off the bounds, and may find a value there even if this has none.
    evaluator_.at(x.data(), derivatives_);
    const Claim claim = claim_of(solve(objective));
    std::ranges::copy(evaluator_.best().x, x.begin());
    return evaluator_.checked(claim);
  }

 private:
  Ipopt::ApplicationReturnStatus solve(const Objective& objective) {
    // The tolerance is also the barrier's last weight, which is what each active bound costs. Below
    // the first of these, rounding keeps Ipopt from stopping.
    constexpr double finest = 1e-13;
    constexpr double acceptable = 1e-9;
    const double tolerance = std::max(objective.tolerance(), finest);
    const std::scoped_lock lock(library_mutex());
    const Ipopt::SmartPtr<Ipopt::OptionsList> options = application_->Options();
    options->SetNumericValue("tol", tolerance);
    options->SetNumericValue("mu_min", tolerance / 10);
    options->SetNumericValue("acceptable_tol", std::max(tolerance, acceptable));
    // An iteration that stays where it is costs no evaluation.
    constexpr std::uint64_t usual_iterations = 3000;
    options->SetIntegerValue(
        "max_iter", static_cast<Index>(std::min(objective.max_evaluations(), usual_iterations)));
    return application_->OptimizeTNLP(new Program(evaluator_, derivatives_));
  }

  unsigned derivatives_;
  Evaluator evaluator_;
  Ipopt::SmartPtr<Ipopt::IpoptApplication> application_;
};

}  // namespace
}  // namespace nestim

NESTIM_MINIMIZER(nestim::InteriorPoint)
