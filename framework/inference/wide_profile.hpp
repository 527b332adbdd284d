// Profiles among many coefficients, as with a parameter for each of hundreds of levels. There the
// recursion would spend its time on Hessians that hardly change from the optimum's. This takes
// that one, and corrects it from gradients alone, as limited-memory BFGS does.
#pragma once

#include <vector>

#include <nestim/inference/quick_profile.hpp>
#include <nestim/inference/sparse_factor.hpp>

namespace nestim {

class WideProfile final : public QuickProfile {
 public:
  // The point must stand at an optimum with no coefficient on an edge, where `factor` is the
  // Hessian's.
  WideProfile(Region& region, const SparseFactor& factor);

  // Nothing unless both ends are found.
  std::optional<Interval> interval(std::size_t coefficient, const Rule& rule);

  Station visit(double position) override;
  void keep() override { point_.save(kept_); }
  void go_back() override { point_.restore(kept_); }

 private:
  using Vector = std::vector<double>;
  struct Secant {
    Vector step, change;  // of the point and of the gradient
    double product = 0, weight = 0;
  };

  void start_over() override { region_.go_to_optimum(); }
  bool is_trusted() const override { return !has_failed_; }
  void propose(std::size_t secants);
  bool move(const Vector& step, double factor);
  const Local* evaluate();

  Region& region_;
  Point& point_;
  std::span<const std::size_t> coefficients_;  // of each variable
  const SparseFactor& factor_;

  std::size_t held_ = 0;
  bool has_failed_ = false;
  Vector tangent_;  // how the optimum moves with the held variable
  Vector gradient_, step_;
  std::vector<Secant> secants_;
  Point::Saved kept_;
};

}  // namespace nestim
