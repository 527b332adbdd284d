// What the criteria built on the probabilities of cells between sorted values have in common.
#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include <nestim/sdk/estimator.hpp>

namespace nestim {

inline const char* objection_to_cells(const BoundModel& model) {
  if (!model.is(NESTIM_MODEL_HAS_CDF)) return "the distribution has no log_cdf or log_sf";
  if (!model.is(NESTIM_MODEL_IDENTICAL))
    return "it needs one distribution for all rows, without formulas or 'per'";
  if (!model.is(NESTIM_MODEL_EXACT)) return "it needs exact values, without censoring or rounding";
  if (model.is(NESTIM_MODEL_TRUNCATED)) return "it does not allow for truncation";
  return nullptr;
}

// The distinct values of a sample in rising order, and the units at each.
class Tally {
 public:
  std::vector<double> values, units;

  void count(const BoundModel& model) {
    const std::span x(model->response, model->rows);
    sort_values(x);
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
  // A comparison sort alone would cost as much as the whole fit, so values are first dealt into
  // buckets of equal width, which seldom hold more than a few.
  void sort_values(std::span<const double> x) {
    const std::size_t buckets = std::min<std::size_t>(x.size(), 1U << 18U);
    const auto [least, most] = std::ranges::minmax(x);
    const double density = most > least ? static_cast<double>(buckets) / (most - least) : 0;
    const auto bucket = [&, low = least](double value) {
      return static_cast<std::size_t>((value - low) * density);
    };
    ends_.assign(buckets + 2, 0);
    for (const double value : x) ++ends_[bucket(value) + 1];
    std::partial_sum(ends_.begin(), ends_.end(), ends_.begin());
    values.resize(x.size());
    for (const double value : x) values[ends_[bucket(value)]++] = value;
    std::size_t first = 0;
    for (const std::size_t end : ends_) {
      if (end - first > 1) std::ranges::sort(std::span(values).subspan(first, end - first));
      first = end;
    }
  }

  std::vector<std::size_t> ends_;
};

}  // namespace nestim
