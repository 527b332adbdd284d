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
    sort_rows(model);
    values.clear();
    units.clear();
    for (const Row& row : rows_) {
      if (values.empty() || row.value != values.back()) {
        values.push_back(row.value);
        units.push_back(0);
      }
      units.back() += row.weight;
    }
  }

 private:
  struct Row {
    double value, weight;
  };

  // A comparison sort alone would cost as much as the whole fit, so rows are first dealt into
  // buckets of equal width, which seldom hold more than a few.
  void sort_rows(const BoundModel& model) {
    const std::span x(model->response, model->rows);
    const auto [least, most] = std::ranges::minmax(x);
    const double density = most > least ? static_cast<double>(x.size()) / (most - least) : 0;
    const auto bucket = [&, low = least](double value) {
      return static_cast<std::size_t>((value - low) * density);
    };
    ends_.assign(x.size() + 2, 0);
    for (const double value : x) ++ends_[bucket(value) + 1];
    std::partial_sum(ends_.begin(), ends_.end(), ends_.begin());
    rows_.resize(x.size());
    for (std::size_t i = 0; i < x.size(); ++i)
      rows_[ends_[bucket(x[i])]++] = {x[i], model.weight(i)};
    std::size_t first = 0;
    for (const std::size_t end : ends_) {
      if (end - first > 1)
        std::ranges::sort(std::span(rows_).subspan(first, end - first), {}, &Row::value);
      first = end;
    }
  }

  std::vector<Row> rows_;
  std::vector<std::size_t> ends_;
};

}  // namespace nestim
