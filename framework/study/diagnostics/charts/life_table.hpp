// Survival as the data alone estimate it: Kaplan and Meier's estimate with Greenwood's variance,
// which allow for delayed entry, or Turnbull's where intervals overlap.
#pragma once

#include <optional>
#include <vector>

#include <nestim/result/chart.hpp>
#include <nestim/study/diagnostics/empirical.hpp>

namespace nestim {

// So many units, seen from `entry` on, that failed above `lower` and up to `upper`.
struct LifeRecord {
  double lower, upper;
  double count = 1;
  double entry = -infinity;
  bool is_chosen = true;  // its failure is of the kind that is sought
};

struct LifeTable {
  struct Step {
    Mass mass;        // where the chosen failures lie, and their probability
    double failures;  // of any kind
    double survival;  // afterwards
    double variance;  // of its logarithm; NaN in Turnbull's estimate
  };

  std::vector<Step> steps;
  std::vector<ChartPoint> censored;  // each time at which units left, with the survival there
  double last = not_a_number;        // time that a record names

  double survival() const { return steps.empty() ? 1 : steps.back().survival; }
  // The steps', and then what survives them.
  std::vector<Mass> masses() const;
};

// Survival is conditional on lasting until the first entry. There is no table if intervals overlap
// and units also enter late, or fail in several ways.
std::optional<LifeTable> life_table_of(std::vector<LifeRecord> records);

// With the interval of log(-log(survival)) that reaches `critical` standard errors to either side.
ChartPoint with_interval(const LifeTable::Step& step, double critical);

}  // namespace nestim
