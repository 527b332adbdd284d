#include <algorithm>
#include <cmath>

#include <nestim/inference/distance.hpp>
#include <nestim/inference/pit.hpp>
#include <nestim/sdk/bucket_sort.hpp>
#include <nestim/support/kaplan_meier.hpp>

namespace nestim {
namespace {

// Ends that were computed as value plus or minus half a step differ by rounding.
constexpr double slack = 1e-9;
constexpr std::size_t most_bins = 1U << 15U;

// At a tie, those that survive are still at risk.
constexpr auto order_key = [](const PitRow& row) { return row.upper + (row.survives ? slack : 0); };
bool is_lost(const PitRow& row) { return std::isnan(row.lower + row.upper); }

// Places are near to uniform, so dealing them into bins leaves little to sort.
std::vector<PitRow> in_order(const std::vector<PitRow>& rows) {
  if (std::ranges::any_of(rows, is_lost)) return {};
  std::vector<PitRow> sorted;
  BucketSort()(std::span(rows), order_key, 0, 1, sorted);
  return sorted;
}

// The values in each bin count as one interval, and its survivors as lasting to that interval's
// end.
std::vector<PitRow> in_bins(Solver& solver) {
  std::vector<PitRow> bins(2 * most_bins, {.lower = infinity, .upper = -infinity});
  const Buckets buckets(0, 1, most_bins);
  bool has_lost = false;
  const auto take = [&](std::span<const PitRow> rows) {
    has_lost = has_lost || std::ranges::any_of(rows, is_lost);
    for (const PitRow& row : has_lost ? rows.first(0) : rows) {
      PitRow& bin = bins[2 * buckets.of(order_key(row)) + (row.survives ? 1 : 0)];
      bin = {std::min(bin.lower, row.lower), std::max(bin.upper, row.upper), bin.count + row.count,
             row.survives};
    }
  };
  if (!pit_of_blocks(solver, take) || has_lost) return {};
  for (std::size_t bin = 1; bin < bins.size(); bin += 2)
    bins[bin].lower = bins[bin].upper = std::max(bins[bin].upper, bins[bin - 1].upper);
  std::erase_if(bins, [](const PitRow& bin) { return bin.count == 0; });
  return bins;
}

}  // namespace

double ks_distance(Solver& solver) {
  constexpr std::size_t most_integrals = 2000;  // more would take longer than the fit's intervals
  const Model& model = solver.estimation().model();
  // Rows are too near their own groups' fits to be compared with those of other models.
  if (model.problem().random) return not_a_number;
  if (model.problem().distribution.has_numerical_cdf() &&
      model.observations().rows() > most_integrals)
    return not_a_number;
  const std::vector<PitRow> rows =
      model.observations().rows() > 4 * most_bins ? in_bins(solver) : in_order(pit_of_rows(solver));
  if (rows.empty()) return not_a_number;
  double units = 0;
  for (const PitRow& row : rows) units += row.count;

  double distance = 0;
  KaplanMeier estimate(units);
  double reached = 0;
  for (auto row = rows.begin(); row != rows.end();) {
    const PitRow& first = *row;
    if (first.lower < reached - 2 * slack) return not_a_number;
    double count = 0;
    for (; row != rows.end() && order_key(*row) == order_key(first) && row->lower == first.lower;
         ++row)
      count += row->count;
    distance = std::max(distance, std::abs(estimate.cdf() - first.lower));
    if (first.survives) {
      estimate.censor(count);
    } else {
      estimate.fail(count);
    }
    distance = std::max(distance, std::abs(estimate.cdf() - first.upper));
    reached = first.upper;
  }
  return distance;
}

}  // namespace nestim
