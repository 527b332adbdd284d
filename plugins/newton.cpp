#include "trust_region.hpp"

namespace nestim {

class ExactQuadratic {
 public:
  static constexpr unsigned needs = NESTIM_GRADIENT | NESTIM_HESSIAN;
  static constexpr bool stretches = true;

  explicit ExactQuadratic(std::size_t size) : size_(size) {}

  // The host has scaled the variables, so the trust region is a ball.
  double prepare(const Trial& here, std::vector<std::size_t>& free, std::vector<double>& weights) {
    std::ranges::fill(weights, 1);
    whole_ = here.pattern ? *here.pattern : dense_pattern(size_);
    among_free_ = pattern_among(whole_, free, free.size());
    factor_.resize(packed_length(among_free_, 1));
    return 1;
  }

  bool factor(Trial& here, std::span<const std::size_t> free, std::span<const double> /*weights*/,
              double damping) {
    const auto select_and_factor = [&](nestim_pattern from, nestim_pattern to) {
      const HessianView hessian(here.hessian.data(), from);
      const ArrowView a(factor_.data(), to, 1);
      for (std::size_t i = 0; i < free.size(); ++i) {
        each_column(a, i, i, free.size(),
                    [&](std::size_t j) { a(i, j) = hessian(free[i], free[j]); });
        a(i, i) += damping;
        a(i, free.size()) = here.gradient[free[i]];
      }
      return cholesky(a, free.size(), free.size() + 1);
    };
    return specialized(select_and_factor, whole_, among_free_);
  }

  template <class Body>
  void with_root(Body body) {
    specialized([&](nestim_pattern pattern) { body(ArrowView(factor_.data(), pattern, 1)); },
                among_free_);
  }

  double curvature_along(Trial& here, std::span<const double> step) const {
    return specialized(
        [&](nestim_pattern pattern) {
          return quadratic_form({here.hessian.data(), pattern}, step);
        },
        whole_);
  }

 private:
  std::size_t size_;
  nestim_pattern whole_{}, among_free_{};
  std::vector<double> factor_;
};

struct Newton : TrustRegion<ExactQuadratic> {
  static constexpr auto name = "newton";
  static constexpr auto summary = "Newton's method on the exact Hessian, damped and bounded";
  static constexpr unsigned takes = NESTIM_TAKES_ARROW;
  using TrustRegion::TrustRegion;
};

}  // namespace nestim

NESTIM_MINIMIZER(nestim::Newton)
