// What the criteria built on the probabilities of cells between sorted values have in common.
#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include <nestim/sdk/bucket_sort.hpp>
#include <nestim/sdk/estimator.hpp>

namespace nestim {

inline const char* objection_to_cells(const BoundModel& model) {
  if (!model.is(NESTIM_MODEL_HAS_CDF))
    return "it needs a continuous distribution with a log_cdf or log_sf";
  if (!model.is(NESTIM_MODEL_IDENTICAL))
    return "it needs one distribution for all rows, without formulas, 'per' or further columns";
  if (!model.is(NESTIM_MODEL_EXACT)) return "it needs exact values, without censoring or rounding";
  if (model.is(NESTIM_MODEL_TRUNCATED)) return "it does not allow for truncation";
  return nullptr;
}

// The distinct values of a sample in rising order, and the units at each.
class Tally {
 public:
  std::vector<double> values, units;

  void count(const BoundModel& model) {
    const std::span<const double> x(model->response, model->rows);
    const auto [least, most] = std::ranges::minmax(x);
    sort_(x, std::identity(), least, most, values);
    units.clear();
    units.reserve(values.size() + 1);
    for (const double value : values) {
      if (units.empty() || value != values[units.size() - 1]) {
        values[units.size()] = value;
        units.push_back(0);
      }
      if (!model->weights) ++units.back();
    }
    values.resize(units.size());
    for (std::size_t row = 0; model->weights && row < x.size(); ++row)
      units[std::ranges::lower_bound(values, x[row]) - values.begin()] += model->weights[row];
  }

 private:
  BucketSort sort_;
};

}  // namespace nestim
