#include "trust_region.hpp"

namespace nestim {

struct ExactQuadratic {
  static constexpr unsigned needs = NESTIM_GRADIENT | NESTIM_HESSIAN;
  static constexpr bool stretches = true;

  std::size_t size;

  // The host has scaled the variables, so the trust region is a ball.
  static double prepare(const Trial& /*here*/, std::vector<std::size_t>& /*free*/,
                        std::vector<double>& weights) {
    std::ranges::fill(weights, 1);
    return 1;
  }

  bool factor(const Trial& here, std::span<const std::size_t> free,
              std::span<const double> /*weights*/, double damping, MatrixView factor) const {
    for (std::size_t i = 0; i < free.size(); ++i) {
      for (std::size_t j = i; j < free.size(); ++j)
        factor(i, j) = here.hessian[free[i] * size + free[j]];
      factor(i, i) += damping;
      factor(i, free.size()) = here.gradient[free[i]];
    }
    return cholesky(factor, free.size(), free.size() + 1);
  }

  double curvature_along(const Trial& here, std::span<const double> step) const {
    double sum = 0;
    for (std::size_t i = 0; i < size; ++i)
      sum += step[i] * dot(&here.hessian[i * size], step.data(), size);
    return sum;
  }
};

struct Newton : TrustRegion<ExactQuadratic> {
  static constexpr auto name = "newton";
  static constexpr auto summary = "Newton's method on the exact Hessian, damped and bounded";
  using TrustRegion::TrustRegion;
};

}  // namespace nestim

NESTIM_MINIMIZER(nestim::Newton)
