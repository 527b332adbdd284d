// A function in a box, continued smoothly a little beyond it from its values inside, so that
// central differences serve on a bound too. Hestenes (1941), "Extension of the range of a
// differentiable function".
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>
#include <span>
#include <stdexcept>
#include <utility>
#include <vector>

#include <nestim/sdk/plugin.hpp>

namespace nestim::detail {

class Extension {
 public:
  // Appends its outputs to an empty vector.
  using Function = std::function<void(std::span<const double>, std::vector<double>&)>;

  // A point so far outside is found from points up to `depth` times as far inside.
  static constexpr std::size_t depth = 4;

  Extension(Function function, std::size_t size)
      : lower(size), upper(size), function_(std::move(function)), edge_(size), inner_(size) {}

  // The function itself, wherever x is. Later calls of at() must give as many outputs.
  void start_at(std::span<const double> x, std::vector<double>& outputs) {
    outputs.clear();
    function_(x, outputs);
    count_ = outputs.size();
  }

  void at(const double* x, std::vector<double>& outputs) {
    // Of the quartic through five points in a row, at the next.
    constexpr std::array<double, depth> weights{-10, 10, -5, 1};
    for (std::size_t k = 0; k < edge_.size(); ++k) edge_[k] = std::clamp(x[k], lower[k], upper[k]);
    call(edge_, outputs);
    if (std::equal(edge_.begin(), edge_.end(), x)) return;
    on_edge_ = outputs;
    for (double distance = 1; const double weight : weights) {
      bool fits = true;
      for (std::size_t k = 0; k < edge_.size(); ++k) {
        inner_[k] = edge_[k] - distance * (x[k] - edge_[k]);
        fits = fits && inner_[k] >= lower[k] && inner_[k] <= upper[k];
      }
      if (!fits) return outputs.assign(count_, not_a_number);
      call(inner_, inside_);
      for (std::size_t i = 0; i < count_; ++i) outputs[i] += weight * (inside_[i] - on_edge_[i]);
      ++distance;
    }
  }

  std::vector<double> lower, upper;

 private:
  // No outputs stand for no value.
  void call(std::span<const double> x, std::vector<double>& outputs) {
    outputs.clear();
    function_(x, outputs);
    if (outputs.empty()) outputs.assign(count_, not_a_number);
    if (outputs.size() != count_)
      throw std::length_error(
          "the number of its residuals changes from point to point, so they cannot be "
          "differenced. Give 0 for one that does not apply");
  }

  Function function_;
  std::size_t count_ = 0;
  std::vector<double> edge_, inner_, on_edge_, inside_;
};

}  // namespace nestim::detail
