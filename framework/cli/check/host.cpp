#include <algorithm>
#include <cmath>

#include <nestim/cli/check/host.hpp>
#include <nestim/cli/check/ruler.hpp>
#include <nestim/optimize/augmented_lagrangian.hpp>

namespace nestim::check {
namespace {

Minimizer with_defaults(MinimizerPlugin plugin) {
  Minimizer minimizer{std::move(plugin)};
  for (const nestim_option& option : minimizer.plugin.library->options())
    minimizer.options.push_back(option.fallback);
  return minimizer;
}

class Host {
 public:
  Host(const Problem& problem, Outcome& outcome)
      : problem_(problem), outcome_(outcome), n_(problem.start.size()), point_(n_) {}

  bool admits(const double* x) {
    bool legal = true;
    for (std::size_t i = 0; i < n_; ++i)
      legal &= std::isfinite(x[i]) && x[i] >= problem_.lower[i] && x[i] <= problem_.upper[i];
    outcome_.illegal_points += !legal;
    return legal;
  }

  double value(const double* x) {
    std::copy_n(x, n_, point_.begin());
    const double sum =
        problem_.function(point_).real() + (problem_.extra ? problem_.extra({x, n_}) : 0);
    if (!std::isfinite(sum)) return inf;
    return sum;
  }

  nestim_status evaluate(const double* x, nestim_evaluation& out) {
    if (outcome_.evaluations == problem_.max_evaluations) {
      ++outcome_.calls_after_stop;
      return NESTIM_STOP;
    }
    ++outcome_.evaluations;
    if (!admits(x)) return NESTIM_INFEASIBLE;
    out.value = value(x);
    out.rounding = 1e-15 * std::abs(out.value);
    bool finite = out.value < inf;
    if (out.wanted) finite &= gradient(problem_.function, out.gradient);
    if (out.wanted & (NESTIM_HESSIAN | NESTIM_ROOT)) finite = finite && second_order(out);
    if (!finite) return NESTIM_INFEASIBLE;
    outcome_.least_seen = std::min(outcome_.least_seen, out.value);
    if (violation(x) == 0) outcome_.least_feasible = std::min(outcome_.least_feasible, out.value);
    return NESTIM_OK;
  }

  nestim_status constraints(const double* x, double* values, double* jacobian) {
    if (!admits(x)) return NESTIM_INFEASIBLE;
    std::copy_n(x, n_, point_.begin());
    for (std::size_t j = 0; j < problem_.constraints.size(); ++j) {
      values[j] = problem_.constraints[j](point_).real();
      if (!std::isfinite(values[j]) ||
          (jacobian && !gradient(problem_.constraints[j], jacobian + j * n_)))
        return NESTIM_INFEASIBLE;
    }
    return NESTIM_OK;
  }

  nestim_status add_constraint_hessians(const double* x, const double* multipliers, double* to) {
    if (!admits(x)) return NESTIM_INFEASIBLE;
    std::copy_n(x, n_, point_.begin());
    std::vector<double> slopes(n_);
    std::vector<double> hessian(n_ * n_);
    for (std::size_t j = 0; j < problem_.constraints.size(); ++j) {
      const Function& constraint = problem_.constraints[j];
      if (!gradient(constraint, slopes.data()) || !bends(constraint, slopes.data(), hessian))
        return NESTIM_INFEASIBLE;
      for (std::size_t k = 0; k < n_ * n_; ++k) to[k] += multipliers[j] * hessian[k];
    }
    return NESTIM_OK;
  }

  double violation(const double* x) {
    std::copy_n(x, n_, point_.begin());
    double worst = 0;
    for (std::size_t j = 0; j < problem_.constraints.size(); ++j) {
      const double value = problem_.constraints[j](point_).real();
      if (std::isnan(value)) return inf;
      worst = std::max(worst, j < problem_.equalities ? std::abs(value) : value);
    }
    return worst;
  }

 private:
  bool gradient(const Function& function, double* slopes) {
    constexpr double step = 1e-30;
    for (std::size_t i = 0; i < n_; ++i) {
      point_[i].imag(step);
      slopes[i] = function(point_).imag() / step;
      point_[i].imag(0);
    }
    return std::all_of(slopes, slopes + n_, [](double slope) { return std::isfinite(slope); });
  }

  bool bends(const Function& function, const double* slopes, std::vector<double>& hessian) {
    constexpr double step = 1e-7;
    std::vector<double> moved(n_);
    for (std::size_t i = 0; i < n_; ++i) {
      const Number before = point_[i];
      point_[i] += step;
      if (!gradient(function, moved.data())) return false;
      point_[i] = before;
      for (std::size_t j = 0; j <= i; ++j)
        hessian[i * n_ + j] = hessian[j * n_ + i] = (moved[j] - slopes[j]) / step;
    }
    return std::ranges::all_of(hessian, [](double h) { return std::abs(h) < 1e300; });
  }

  bool second_order(nestim_evaluation& out) {
    std::vector<double> hessian(n_ * n_);
    if (!bends(problem_.function, out.gradient, hessian)) return false;
    if (out.wanted & NESTIM_ROOT) {
      // These are no sums of squares, so R'R is the Hessian with a ridge that makes it definite.
      double ridge = 0;
      while (!factor(hessian, ridge, out)) {
        ridge = std::max(1e-3, 4 * ridge);
        if (ridge == inf) return false;
      }
      for (std::size_t k = 0; k < n_ * n_; ++k) hessian[k] = k % (n_ + 1) == 0 ? -ridge : 0;
    }
    if (out.wanted & NESTIM_HESSIAN) std::ranges::copy(hessian, out.hessian);
    return true;
  }

  bool factor(const std::vector<double>& hessian, double ridge, nestim_evaluation& out) const {
    const auto root = [&](std::size_t i, std::size_t j) -> double& {
      return out.root[i * (n_ + 1) + j];
    };
    std::fill_n(out.root, n_ * (n_ + 1), 0);
    for (std::size_t i = 0; i < n_; ++i) {
      for (std::size_t j = i; j <= n_; ++j) {
        double rest = j == n_ ? out.gradient[i] : hessian[i * n_ + j] + (i == j ? ridge : 0);
        for (std::size_t k = 0; k < i; ++k) rest -= root(k, i) * root(k, j);
        root(i, j) = i == j ? std::sqrt(rest) : rest / root(i, i);
        if (!std::isfinite(root(i, j))) return false;
      }
    }
    return true;
  }

  const Problem& problem_;
  Outcome& outcome_;
  std::size_t n_;
  std::vector<Number> point_;
};

}  // namespace

Solver::Solver(MinimizerPlugin plugin, std::size_t dimension)
    : minimizer_(with_defaults(std::move(plugin))), instance_(minimizer_.instantiate(dimension)) {}

Outcome Solver::operator()(const Problem& problem) const {
  Outcome outcome{.x = problem.start};
  Host host(problem, outcome);
  const nestim_objective objective{
      .size = sizeof(nestim_objective),
      .dimension = static_cast<std::uint32_t>(problem.start.size()),
      .context = &host,
      .lower = problem.lower.data(),
      .upper = problem.upper.data(),
      .tolerance = problem.tolerance,
      .max_evaluations = problem.max_evaluations,
      .seed = problem.seed,
      .evaluate =
          [](void* context, const double* x, nestim_evaluation* out) {
            return static_cast<Host*>(context)->evaluate(x, *out);
          },
      // The closed form of a bowl in one variable, which is feasible where the start is.
      .solve = [](void* context, double* x) -> nestim_status {
        if (static_cast<Host*>(context)->value(x) == inf) return NESTIM_INFEASIBLE;
        *x = 0.7;
        return NESTIM_OK;
      },
      .equality_count = problem.equalities,
      .inequality_count =
          static_cast<std::uint32_t>(problem.constraints.size()) - problem.equalities,
      .constraint_tolerance = 1e-9,
      .constraints =
          [](void* context, const double* x, double* values, double* jacobian) {
            return static_cast<Host*>(context)->constraints(x, values, jacobian);
          },
      .add_constraint_hessians =
          [](void* context, const double* x, const double* multipliers, double* hessian) {
            return static_cast<Host*>(context)->add_constraint_hessians(x, multipliers, hessian);
          },
      .flags = problem.flags};
  nestim_claim claim{.size = sizeof(nestim_claim)};
  double* const x = outcome.x.data();
  outcome.status = needs_augmented_lagrangian(minimizer_, objective)
                       ? minimize_augmented(minimizer_, instance_.get(), objective, x, claim)
                       : minimizer_.plugin->minimize(instance_.get(), &objective, x, &claim);
  outcome.success = claim.success;
  if (!host.admits(x)) return outcome;
  outcome.value = host.value(x);
  outcome.violation = host.violation(x);
  return outcome;
}

Problem bowl(std::size_t dimension, double centre) {
  const auto function = [centre](Point x) {
    Number sum = 0;
    for (double weight = 1; const Number xi : x) {
      const Number square = (xi - centre) * (xi - centre);
      sum += weight++ * square * (1.0 + square / 10.0);
    }
    return sum;
  };
  return {function, Values(dimension, 0), Values(dimension, -3), Values(dimension, 3)};
}

Problem rosenbrock() {
  const auto function = [](Point x) {
    const Number off_ridge = x[1] - x[0] * x[0];
    return 100.0 * off_ridge * off_ridge + (1.0 - x[0]) * (1.0 - x[0]);
  };
  return {function, {-1.2, 1}, {-2, -2}, {2, 2}};
}

ConstrainedProblem near_sphere(std::size_t dimension, std::uint32_t takes) {
  const auto mean_square = [](Point x, double centre) {
    Number sum = 0;
    for (const Number xi : x) sum += (xi - centre) * (xi - centre);
    return sum / static_cast<double>(x.size());
  };
  ConstrainedProblem problem{bowl(dimension), 0};
  problem.function = [=](Point x) { return mean_square(x, 1); };
  problem.start.assign(dimension, 0.9);
  problem.start[0] = 1.7;
  // The sphere of the equality lies beyond the centre, so that it cannot pass for an inequality.
  const double radius = takes & NESTIM_TAKES_EQUALITIES ? 2 : 0.5;
  problem.constraints = {[=](Point x) { return mean_square(x, 0) - radius * radius; }};
  problem.equalities = takes & NESTIM_TAKES_EQUALITIES ? 1 : 0;
  problem.least = (radius - 1) * (radius - 1);
  if (!(takes & NESTIM_TAKES_INEQUALITIES)) return problem;

  problem.constraints.emplace_back([](Point x) { return -1.0 - x[0]; });  // which holds nothing
  if (problem.equalities == 0) return problem;
  constexpr double cap = 1.5;
  problem.constraints.emplace_back([=](Point x) { return x[0] - cap; });
  const auto n = static_cast<double>(dimension);
  std::vector<Number> optimum(dimension, std::sqrt((n * radius * radius - cap * cap) / (n - 1)));
  optimum[0] = cap;
  problem.least = problem.function(optimum).real();
  return problem;
}

}  // namespace nestim::check
