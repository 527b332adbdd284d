#pragma once

#include <memory>
#include <span>
#include <vector>

#include <nestim/model/problem/problem.hpp>

namespace nestim {

// One thread's instance of a curve plugin.
class CurveInstance {
 public:
  // The curve must outlive it.
  explicit CurveInstance(const Curve& curve, bool in_predictors = false);

  // `predictors` are all those of the data, of which the curve picks its own.
  void bind(const double* const* predictors, std::size_t rows);
  bool set(const double* parameters) {
    return plugin_->library->checked((*plugin_)->set(instance_.get(), parameters)) == NESTIM_OK;
  }
  // The columns of a block of rows, as nestim_curve.rows gives them; null if that fails.
  const double* const* rows(std::size_t first, std::size_t count, unsigned order) {
    const nestim_status status = plugin_->library->checked(
        (*plugin_)->rows(instance_.get(), first, count, order, columns_.data()));
    return status == NESTIM_OK ? columns_.data() : nullptr;
  }
  // The plugin's own starting values from the rows last bound. False if it has none.
  bool start(std::span<const double> response, double* parameters) const;

 private:
  const Curve* curve_;
  const CurvePlugin* plugin_;
  std::shared_ptr<const Program> code_;
  std::unique_ptr<nestim_program> program_;
  std::unique_ptr<void, void (*)(void*)> instance_;
  std::vector<const double*> predictors_, columns_;
};

}  // namespace nestim
