#include <memory>
#include <utility>

#include <ceres/cost_function.h>
#include <ceres/problem.h>
#include <ceres/solver.h>
#include <coin/IpStdCInterface.h>
#include <glog/logging.h>
#include <nlopt.h>

#include "native.hpp"

namespace nestim::benchmark {
namespace {

constexpr int most_iterations = 3000;

// All residuals are one block, which is Ceres's fastest form for a small dense problem.
class Residuals final : public ceres::CostFunction {
 public:
  explicit Residuals(NativeProblem& problem) : problem_(problem) {
    set_num_residuals(static_cast<int>(problem.terms.size()));
    mutable_parameter_block_sizes()->push_back(static_cast<int>(problem.start.size()));
  }

  bool Evaluate(const double* const* x, double* residuals, double** jacobians) const override {
    const std::size_t size = problem_.start.size();
    double* const rows = jacobians ? jacobians[0] : nullptr;
    if (rows) std::fill_n(rows, size * problem_.terms.size(), 0.0);
    for (std::size_t j = 0; j < problem_.terms.size(); ++j) {
      residuals[j] = problem_.terms[j].at(x[0], rows ? rows + j * size : nullptr);
      if (!std::isfinite(residuals[j])) return false;
    }
    return true;
  }

 private:
  NativeProblem& problem_;
};

// With the exact Hessian of the Lagrangian, and the Jacobian's own sparsity.
class IpoptSolver {
 public:
  IpoptSolver(NativeProblem& problem, double tolerance)
      : problem_(problem), hessian_(problem.start.size() * problem.start.size()) {
    std::vector<double> lower;
    std::vector<double> upper(problem.constraints.size());
    std::size_t slopes = 0;
    for (std::size_t j = 0; j < upper.size(); ++j) {
      lower.push_back(problem.is_equality[j] ? 0 : -infinity);
      slopes += problem.constraints[j].inputs.size();
    }
    const auto size = static_cast<Index>(problem.start.size());
    handle_.reset(CreateIpoptProblem(size, problem.lower.data(), problem.upper.data(),
                                     static_cast<Index>(upper.size()), lower.data(), upper.data(),
                                     static_cast<Index>(slopes), size * (size + 1) / 2, 0, value,
                                     constraints, gradient, jacobian, hessian));
    const auto text = [](const char* name) { return const_cast<char*>(name); };
    AddIpoptNumOption(handle_.get(), text("tol"), tolerance);
    // By default it moves every bound outward, by more than the accuracy that is asked.
    AddIpoptNumOption(handle_.get(), text("bound_relax_factor"), tolerance / 100);
    AddIpoptIntOption(handle_.get(), text("max_iter"), most_iterations);
    AddIpoptIntOption(handle_.get(), text("print_level"), 0);
    AddIpoptStrOption(handle_.get(), text("sb"), text("yes"));
  }

  std::span<const double> solve() {
    x_ = problem_.start;
    IpoptSolve(handle_.get(), x_.data(), nullptr, nullptr, nullptr, nullptr, nullptr, this);
    return x_;
  }

 private:
  static NativeProblem& of(void* self) { return static_cast<IpoptSolver*>(self)->problem_; }

  // NOLINTBEGIN(readability-non-const-parameter,readability-named-parameter): Ipopt's signatures
  static Bool value(Index, double* x, Bool, double* result, void* self) {
    *result = of(self).value(x);
    return std::isfinite(*result);
  }
  static Bool gradient(Index, double* x, Bool, double* result, void* self) {
    return std::isfinite(of(self).value(x, result));
  }
  static Bool constraints(Index, double* x, Bool, Index, double* result, void* self) {
    for (NativeTerm& each : of(self).constraints) *result++ = each.at(x);
    return TRUE;
  }
  static Bool jacobian(Index, double* x, Bool, Index count, Index, Index* rows, Index* columns,
                       double* result, void* self) {
    for (Index j = 0; j < count; ++j) {
      NativeTerm& term = of(self).constraints[j];
      if (result) term.at(x, nullptr, 1);
      for (std::size_t k = 0; k < term.inputs.size(); ++k) {
        if (result) {
          *result++ = term.tape.slope(k);
        } else {
          *rows++ = j;
          *columns++ = static_cast<Index>(term.inputs[k]);
        }
      }
    }
    return TRUE;
  }
  static Bool hessian(Index size, double* x, Bool, double factor, Index count, double* multipliers,
                      Bool, Index, Index* rows, Index* columns, double* result, void* self) {
    std::vector<double>& entries = static_cast<IpoptSolver*>(self)->hessian_;
    const MatrixView whole{entries.data(), static_cast<std::size_t>(size)};
    const auto add = [&](NativeTerm& term, double weight) {
      term.at(x, nullptr, 2);
      term.tape.add_hessian(weight, term.inputs, whole);
    };
    if (result) {
      std::ranges::fill(entries, 0);
      for (NativeTerm& term : of(self).terms) add(term, factor);
      for (Index j = 0; j < count; ++j) add(of(self).constraints[j], multipliers[j]);
    }
    for (Index i = 0; i < size; ++i) {
      for (Index k = 0; k <= i; ++k) {
        if (result) {
          *result++ = whole(i, k);
        } else {
          *rows++ = i;
          *columns++ = k;
        }
      }
    }
    return TRUE;
  }
  // NOLINTEND(readability-non-const-parameter,readability-named-parameter)

  NativeProblem& problem_;
  std::vector<double> x_, hessian_;
  std::unique_ptr<IpoptProblemInfo, void (*)(IpoptProblem)> handle_{nullptr, FreeIpoptProblem};
};

}  // namespace

Solve by_ceres(NativeProblem& problem, double tolerance) {
  FLAGS_minloglevel = google::GLOG_ERROR;  // or it would be timed writing about each overflow
  const auto x = std::make_shared<std::vector<double>>(problem.start);
  const auto squares = std::make_shared<ceres::Problem>();
  squares->AddResidualBlock(new Residuals(problem), nullptr, x->data());
  ceres::Solver::Options options;
  options.linear_solver_type = ceres::DENSE_QR;
  options.max_num_iterations = most_iterations;
  options.function_tolerance = options.gradient_tolerance = options.parameter_tolerance = tolerance;
  options.logging_type = ceres::SILENT;
  return [&problem, x, squares, options] {
    std::ranges::copy(problem.start, x->begin());
    ceres::Solver::Summary summary;
    ceres::Solve(options, squares.get(), &summary);
    return std::span<const double>(*x);
  };
}

Solve by_ipopt(NativeProblem& problem, double tolerance) {
  return [solver = std::make_shared<IpoptSolver>(problem, tolerance)] { return solver->solve(); };
}

Solve by_slsqp(NativeProblem& problem, double tolerance) {
  // It keeps only points that meet the constraints so closely.
  constexpr double feasible = 1e-8;
  const auto x = std::make_shared<std::vector<double>>(problem.start);
  const std::shared_ptr<nlopt_opt_s> solver(
      nlopt_create(NLOPT_LD_SLSQP, static_cast<unsigned>(x->size())), nlopt_destroy);
  nlopt_set_lower_bounds(solver.get(), problem.lower.data());
  nlopt_set_upper_bounds(solver.get(), problem.upper.data());
  nlopt_set_min_objective(
      solver.get(),
      [](unsigned /*size*/, const double* at, double* gradient, void* self) {
        return static_cast<NativeProblem*>(self)->value(at, gradient);
      },
      &problem);
  const nlopt_func constraint = [](unsigned size, const double* at, double* row, void* self) {
    if (row) std::fill_n(row, size, 0.0);
    return static_cast<NativeTerm*>(self)->at(at, row);
  };
  for (std::size_t j = 0; j < problem.constraints.size(); ++j)
    (problem.is_equality[j] ? nlopt_add_equality_constraint : nlopt_add_inequality_constraint)(
        solver.get(), constraint, &problem.constraints[j], feasible);
  nlopt_set_ftol_rel(solver.get(), tolerance);
  nlopt_set_xtol_rel(solver.get(), tolerance);
  nlopt_set_maxeval(solver.get(), most_iterations);
  return [&problem, x, solver] {
    *x = problem.start;
    double value = 0;
    nlopt_optimize(solver.get(), x->data(), &value);
    return std::span<const double>(*x);
  };
}

}  // namespace nestim::benchmark
