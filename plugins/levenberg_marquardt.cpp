// Works on the QR root of the Jacobian and never forms J'J, which would square its condition.
// The trust region is scaled by the largest length that each column has had, as in
// More (1978), Lecture Notes in Mathematics 630, 105-116.
#include "trust_region.hpp"

namespace nestim {

class GaussNewtonQuadratic {
 public:
  static constexpr unsigned needs = NESTIM_GRADIENT | NESTIM_ROOT;
  static constexpr bool stretches = false;
  static constexpr bool packs = false;
  // A whole unit would put a lone coefficient on 0, where many formulas have lost their digits.
  static constexpr double first_radius = 0.9;

  explicit GaussNewtonQuadratic(std::size_t size)
      : size_(size), selected_(size * (size + 1)), factor_(selected_.size()), row_(size + 1) {}

  // A variable that adds nothing to the others is held, or steps would wander along the ridge.
  // Residuals come in units of their own spread, so all columns grow together as the fit improves.
  // A radius that ignored this would choke the steps; one that followed it in full overshoots.
  double prepare(Trial& here, std::vector<std::size_t>& free, std::vector<double>& weights) {
    const MatrixView whole{here.root.data(), size_ + 1};
    double common_growth = infinity;
    for (std::size_t i = 0; i < size_; ++i) {
      const double weight = std::max(weights[i], column_norm(whole, i));
      if (weights[i] > 0) common_growth = std::min(common_growth, weight / weights[i]);
      weights[i] = weight;
    }
    select_root(whole, size_, free, selected(), row_.data());
    for (std::size_t i = 0; i < free.size();) {
      if (is_dependent(selected(), i)) {
        free.erase(free.begin() + static_cast<std::ptrdiff_t>(i));
        select_root(whole, size_, free, selected(), row_.data());
      } else {
        ++i;
      }
    }
    return common_growth < infinity ? std::sqrt(common_growth) : 1;
  }

  bool factor(const Trial& /*here*/, std::span<const std::size_t> free,
              std::span<const double> weights, double damping) {
    const std::size_t count = free.size();
    for (std::size_t i = 0; i < count; ++i)
      std::copy_n(selected().row(i), count + 1, root().row(i));
    for (std::size_t i = 0; damping > 0 && i < count; ++i) {
      std::ranges::fill(row_, 0);
      row_[i] = std::sqrt(damping) * weights[free[i]];
      fold_row(root(), count, row_.data());
    }
    return true;
  }

  MatrixView root() { return {factor_.data(), size_ + 1}; }

  double curvature_along(const Trial& here, std::span<const double> step) const {
    double sum = 0;
    for (std::size_t i = 0; i < step.size(); ++i) {
      const double change = dot(&here.root[i * (size_ + 1) + i], &step[i], step.size() - i);
      sum += change * change;
    }
    return sum;
  }

 private:
  MatrixView selected() { return {selected_.data(), size_ + 1}; }

  std::size_t size_;
  std::vector<double> selected_, factor_, row_;
};

struct LevenbergMarquardt : TrustRegion<GaussNewtonQuadratic> {
  static constexpr auto name = "levenberg-marquardt";
  static constexpr auto summary = "Levenberg-Marquardt on QR, bounded; for least squares";
  using TrustRegion::TrustRegion;
};

}  // namespace nestim

NESTIM_MINIMIZER(nestim::LevenbergMarquardt)
