#include <optional>

#include "trust_region.hpp"

namespace nestim {

// Compiled apart for a dense Hessian, so that small fits do not pay for the tests for a band.
template <bool is_packed>
class ExactQuadratic {
 public:
  static constexpr unsigned needs = NESTIM_GRADIENT | NESTIM_HESSIAN;
  static constexpr bool stretches = true;
  static constexpr bool packs = is_packed;
  static constexpr double first_radius = 1;  // a large change

  explicit ExactQuadratic(std::size_t size)
      : size_(size), factor_(is_packed ? 0 : size * (size + 1)) {}

  // The host has scaled the variables, so the trust region is a ball.
  double prepare(const Trial& here, std::vector<std::size_t>& free, std::vector<double>& weights) {
    std::ranges::fill(weights, 1);
    if constexpr (is_packed) {
      among_free_ = pattern_among(*here.pattern, free, free.size());
      factor_.resize(packed_length(among_free_, 1));
    }
    return 1;
  }

  bool factor(Trial& here, std::span<const std::size_t> free, std::span<const double> /*weights*/,
              double damping) {
    const auto hessian = hessian_of<HessianView>(here);
    const auto a = root();
    for (std::size_t i = 0; i < free.size(); ++i) {
      each_column(a, i, i, free.size(),
                  [&](std::size_t j) { a(i, j) = hessian(free[i], free[j]); });
      a(i, i) += damping;
      a(i, free.size()) = here.gradient[free[i]];
    }
    return cholesky(a, free.size(), free.size() + 1);
  }

  auto root() {
    if constexpr (is_packed) {
      return ArrowView(factor_.data(), among_free_, 1);
    } else {
      return MatrixView{factor_.data(), size_ + 1};
    }
  }

  double curvature_along(Trial& here, std::span<const double> step) const {
    return quadratic_form(hessian_of<ArrowView>(here), step);
  }

 private:
  template <class View>
  View hessian_of(Trial& here) const {
    if constexpr (is_packed) return View(here.hessian.data(), *here.pattern);
    return View(here.hessian.data(), dense_pattern(size_));
  }

  std::size_t size_;
  nestim_pattern among_free_{};
  std::vector<double> factor_;
};

class Newton {
 public:
  static constexpr auto name = "newton";
  static constexpr auto summary = "Newton's method on the exact Hessian, damped and bounded";
  static constexpr unsigned needs = NESTIM_GRADIENT | NESTIM_HESSIAN;
  static constexpr unsigned takes = NESTIM_TAKES_ARROW;

  explicit Newton(const MinimizerSetup& setup) : setup_{.dimension = setup.dimension} {}

  Claim minimize(Objective& objective, std::span<double> x) {
    const auto run = [&](auto& search) {
      return (search ? *search : search.emplace(setup_)).minimize(objective, x);
    };
    return objective.pattern() ? run(packed_) : run(dense_);
  }

 private:
  MinimizerSetup setup_;
  // Each is made when it is first needed, since the dense one's memory is the dimension squared.
  std::optional<TrustRegion<ExactQuadratic<true>>> packed_;
  std::optional<TrustRegion<ExactQuadratic<false>>> dense_;
};

}  // namespace nestim

NESTIM_MINIMIZER(nestim::Newton)
