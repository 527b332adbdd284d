// The curve that runs a typed formula. Work on predictors alone is done once per data set, work on
// parameters alone once per point, and the rest one operation at a time over a block of rows.

#include <algorithm>
#include <span>
#include <stdexcept>
#include <vector>

#include <nestim/sdk/curve_instance.hpp>
#include <nestim/sdk/pack.hpp>

#include "schedule.hpp"

namespace nestim::evaluator {
namespace {

// Past both, results on data alone are computed again for each block instead of being kept.
constexpr std::size_t most_kept_values = 1 << 20;
constexpr std::size_t most_kept_columns_per_predictor = 4;

// Fills the last pack with a real value: an arbitrary one could send exp down its slow path.
// The next block is fetched meanwhile, since the hardware follows only a few columns at once.
void copy_padded(const double* values, std::size_t count, std::size_t ahead, double* block) {
  std::size_t row = 0;
  for (; row + lanes <= count; row += lanes) {
    __builtin_prefetch(values + row + ahead, 0, 2);
    store(block + row, load(values + row));
  }
  if (row < count) store(block + row, load(values + row, count - row, values[row]));
}

std::size_t count_variables(const nestim_program* program, bool in_predictors) {
  if (program == nullptr) throw std::invalid_argument("this curve needs a formula");
  return program->parameter_count + (in_predictors ? program->predictor_count : 0);
}

class Evaluator {
 public:
  static constexpr auto name = "formula";
  static constexpr auto summary = "Runs a typed formula, with exact derivatives";

  Evaluator(const nestim_program* program, bool in_predictors)
      : variables_(count_variables(program, in_predictors)),
        schedule_(*program, variables_),
        predictors_(program->predictor_count) {}

  void bind(const double* const* predictors, std::size_t rows) {
    std::copy_n(predictors, predictors_.size(), predictors_.begin());
    rows_ = rows;
    loaded_count_ = 0;
    kept_rows_ = 0;
    if (is_worth_keeping(rows)) keep_data_results(rows);
  }

  void set(const double* parameters) {
    for (double& parameter : schedule_.parameters) parameter = *parameters++;
    scalars_done_ = 0;
  }

  void rows(std::size_t first, std::size_t count, unsigned order, const double** columns) {
    for (; scalars_done_ < schedule_.scalar.ends[order]; ++scalars_done_)
      schedule_.scalar.steps[scalars_done_].run();
    if (first != loaded_first_ || count != loaded_count_) load_block(first, count);
    run(schedule_.mixed.steps, schedule_.mixed.ends[order], count);
    std::copy_n(schedule_.outputs.begin(), column_count(variables_, order), columns);
  }

 private:
  static void run(const std::vector<Step>& steps, std::size_t end, std::size_t count) {
    for (const Step& step : std::span(steps.data(), end)) step.kernel(step, count);
  }

  // A single block stays loaded anyway.
  bool is_worth_keeping(std::size_t rows) const {
    const std::size_t columns = schedule_.data_results.size();
    return rows > block_rows && schedule_.data_is_costly &&
           (columns * rows <= most_kept_values ||
            columns <= most_kept_columns_per_predictor * predictors_.size());
  }

  void keep_data_results(std::size_t rows) {
    kept_.resize(schedule_.data_results.size() * rows);
    for (std::size_t first = 0; first < rows; first += block_rows) {
      const std::size_t count = std::min(block_rows, rows - first);
      load_block(first, count);
      for (std::size_t k = 0; k < schedule_.data_results.size(); ++k)
        std::copy_n(schedule_.data_results[k], count, &kept_[k * rows + first]);
    }
    kept_rows_ = rows;
  }

  void load_block(std::size_t first, std::size_t count) {
    loaded_first_ = first;
    loaded_count_ = count;
    const std::size_t ahead = std::min(count, rows_ - first - count);
    for (std::size_t k = 0; k < predictors_.size(); ++k)
      if (double* block = schedule_.predictors[k])
        copy_padded(predictors_[k] + first, count, ahead, block);
    if (kept_rows_ == 0) return run(schedule_.data, schedule_.data.size(), count);
    for (std::size_t k = 0; k < schedule_.data_results.size(); ++k)
      copy_padded(&kept_[k * kept_rows_ + first], count, ahead, schedule_.data_results[k]);
  }

  std::size_t variables_;
  Schedule schedule_;
  std::vector<const double*> predictors_;
  std::vector<double> kept_;  // the data results of all rows, column by column
  std::size_t rows_ = 0, kept_rows_ = 0;
  std::size_t loaded_first_ = 0, loaded_count_ = 0;
  std::size_t scalars_done_ = 0;
};

constexpr nestim_curve functions = detail::curve_functions<Evaluator>();

}  // namespace
}  // namespace nestim::evaluator

extern "C" const nestim_plugin nestim_entry = nestim::detail::entry<nestim::evaluator::Evaluator>(
    NESTIM_KIND_CURVE, &nestim::evaluator::functions);
