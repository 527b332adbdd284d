#include <algorithm>
#include <cmath>

#include <nestim/cli/check/host.hpp>
#include <nestim/cli/check/ruler.hpp>

namespace nestim::check {
namespace {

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
    if (out.wanted) finite &= gradient(out.gradient);
    if (out.wanted & (NESTIM_HESSIAN | NESTIM_ROOT)) finite = finite && second_order(out);
    if (!finite) return NESTIM_INFEASIBLE;
    outcome_.least_seen = std::min(outcome_.least_seen, out.value);
    return NESTIM_OK;
  }

 private:
  bool gradient(double* slopes) {
    constexpr double step = 1e-30;
    for (std::size_t i = 0; i < n_; ++i) {
      point_[i].imag(step);
      slopes[i] = problem_.function(point_).imag() / step;
      point_[i].imag(0);
    }
    return std::all_of(slopes, slopes + n_, [](double slope) { return std::isfinite(slope); });
  }

  bool second_order(nestim_evaluation& out) {
    constexpr double step = 1e-7;
    std::vector<double> hessian(n_ * n_);
    std::vector<double> moved(n_);
    for (std::size_t i = 0; i < n_; ++i) {
      const Number before = point_[i];
      point_[i] += step;
      if (!gradient(moved.data())) return false;
      point_[i] = before;
      for (std::size_t j = 0; j <= i; ++j)
        hessian[i * n_ + j] = hessian[j * n_ + i] = (moved[j] - out.gradient[j]) / step;
    }
    if (!std::ranges::all_of(hessian, [](double h) { return std::abs(h) < 1e300; })) return false;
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

Solver::Solver(MinimizerPlugin plugin, std::size_t dimension) : plugin_(std::move(plugin)) {
  std::vector<double> options;
  for (const nestim_option& option : plugin_.library->options()) options.push_back(option.fallback);
  plugin_.library->require(plugin_->create(
      plugin_.method_index, static_cast<std::uint32_t>(dimension), options.data(), &instance_));
}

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
      }};
  nestim_claim claim{.size = sizeof(nestim_claim)};
  outcome.status = plugin_->minimize(instance_, &objective, outcome.x.data(), &claim);
  outcome.success = claim.success;
  if (host.admits(outcome.x.data())) outcome.value = host.value(outcome.x.data());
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

}  // namespace nestim::check
