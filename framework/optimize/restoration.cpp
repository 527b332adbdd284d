#include <algorithm>
#include <cmath>
#include <numeric>

#include <nestim/optimize/restoration.hpp>
#include <nestim/sdk/quadratic_program.hpp>

namespace nestim {
namespace {

class Restoration {
 public:
  // Without multipliers, nothing is held but the equalities.
  Restoration(const nestim_objective& problem, std::span<const double> multipliers)
      : problem_(problem),
        holds_bounds_(!multipliers.empty()),
        size_(problem.dimension),
        model_(problem),
        order_(model_.count()),
        values_(model_.count()),
        rows_(model_.count() * size_),
        root_(size_ * (size_ + 1)),
        lower_(size_),
        upper_(size_) {
    std::iota(order_.begin(), order_.end(), 0);
    const auto is_held = [&](std::size_t j) {
      return model_.is_equality(j) || (!multipliers.empty() && multipliers[j] != 0);
    };
    held_ = std::ranges::stable_partition(order_, is_held).begin() - order_.begin();
  }

  bool run(double* x) {
    constexpr int most_steps = 30;      // where the slopes vanish, it converges only linearly
    constexpr double last_step = 1e-9;  // whose square is rounding
    std::vector<double> point(x, x + size_);
    double length = infinity;
    for (int steps = 0;; ++steps) {
      if (model_.evaluate(point.data(), true) != NESTIM_OK) return false;
      if (length < last_step || steps == most_steps || !solve(point)) break;
      length = 0;
      for (std::size_t i = 0; i < size_; ++i) {
        const double step = program_.x()[i];
        length = std::max(length, std::abs(step) / std::max(1.0, std::abs(point[i])));
        point[i] = std::clamp(point[i] + step, problem_.lower[i], problem_.upper[i]);
        if (!std::isfinite(point[i])) return false;
      }
    }
    if (!model_.are_met()) return false;
    std::ranges::copy(point, x);
    return true;
  }

 private:
  bool solve(std::span<const double> point) {
    for (std::size_t k = 0; k < order_.size(); ++k) {
      values_[k] = model_.value(order_[k]);
      std::copy_n(model_.row(order_[k]), size_, &rows_[k * size_]);
    }
    const MatrixView root{root_.data(), size_ + 1};
    for (std::size_t i = 0; i < size_; ++i) {
      root(i, i) = 1 / std::max(1.0, std::abs(point[i]));
      lower_[i] = problem_.lower[i] - point[i];
      upper_[i] = problem_.upper[i] - point[i];
      if (holds_bounds_ && (lower_[i] == 0 || upper_[i] == 0)) lower_[i] = upper_[i] = 0;
    }
    // From afar, the box may leave room for only a part of the way.
    constexpr int most_halvings = 4;
    for (int halvings = 0; halvings <= most_halvings; ++halvings) {
      if (program_.solve(root, {{rows_.data(), size_}, values_, held_, lower_, upper_}))
        return true;
      for (std::size_t k = 0; k < values_.size(); ++k)
        if (k < held_ || values_[k] > 0) values_[k] /= 2;
    }
    return false;
  }

  const nestim_objective& problem_;
  bool holds_bounds_;
  std::size_t size_, held_ = 0;
  ConstraintModel model_;
  std::vector<std::size_t> order_;  // of the constraints, with the held ones first
  std::vector<double> values_, rows_, root_, lower_, upper_;
  QuadraticProgram program_;
};

}  // namespace

ConstraintModel::ConstraintModel(const nestim_objective& problem)
    : problem_(problem),
      values_(problem.equality_count + problem.inequality_count),
      jacobian_(values_.size() * problem.dimension),
      sizes_(values_.size()) {}

nestim_status ConstraintModel::evaluate(const double* x, bool with_slopes) {
  const nestim_status status = problem_.constraints(problem_.context, x, values_.data(),
                                                    with_slopes ? jacobian_.data() : nullptr);
  for (std::size_t j = 0; with_slopes && j < count(); ++j) {
    sizes_[j] = 0;
    for (std::size_t i = 0; i < problem_.dimension; ++i)
      sizes_[j] += std::abs(row(j)[i]) * std::max(1.0, std::abs(x[i]));
  }
  return status;
}

double ConstraintModel::excess(std::size_t j) const {
  return is_equality(j) ? std::abs(values_[j]) : std::max(values_[j], 0.0);
}

bool ConstraintModel::are_met() const {
  for (std::size_t j = 0; j < count(); ++j)
    if (excess(j) > problem_.constraint_tolerance * sizes_[j]) return false;
  return true;
}

bool restore_feasibility(const nestim_objective& problem, std::span<const double> multipliers,
                         double* x) {
  return Restoration(problem, multipliers).run(x) || Restoration(problem, {}).run(x);
}

}  // namespace nestim
