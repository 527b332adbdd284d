#include <algorithm>
#include <cmath>
#include <numeric>

#include <nestim/inference/distance.hpp>
#include <nestim/inference/placement.hpp>

namespace nestim {
namespace {

// Ends that were computed as value plus or minus half a step differ by rounding.
constexpr double slack = 1e-9;
constexpr std::size_t most_bins = 1U << 15U;

// At a tie, those that survive are still at risk.
double order_key(const Placed& row) { return row.upper + (row.survives ? slack : 0); }
bool is_lost(const Placed& row) { return std::isnan(row.lower + row.upper); }

std::size_t bin_of(const Placed& row, std::size_t bins) {
  const double place = std::clamp(order_key(row), 0.0, 1.0) * static_cast<double>(bins);
  return std::min(static_cast<std::size_t>(place), bins - 1);
}

// Places are near to uniform, so dealing them into bins leaves little to sort.
std::vector<Placed> in_order(const std::vector<Placed>& rows) {
  if (std::ranges::any_of(rows, is_lost)) return {};
  std::vector<std::size_t> next(rows.size() + 1);
  for (const Placed& row : rows) ++next[1 + bin_of(row, rows.size())];
  std::partial_sum(next.begin(), next.end(), next.begin());
  std::vector<Placed> sorted(rows.size());
  for (const Placed& row : rows) sorted[next[bin_of(row, rows.size())]++] = row;
  for (std::size_t bin = 0, first = 0; bin < rows.size(); first = next[bin++])
    if (next[bin] > first + 1)
      std::ranges::sort(sorted.data() + first, sorted.data() + next[bin], {}, order_key);
  return sorted;
}

// The values in each bin count as one interval, and its survivors as lasting to that interval's
// end.
std::vector<Placed> in_bins(Landscape& landscape, const Fit& fit) {
  std::vector<Placed> bins(2 * most_bins, {.lower = infinity, .upper = -infinity});
  bool has_lost = false;
  const auto take = [&](std::span<const Placed> rows) {
    has_lost = has_lost || std::ranges::any_of(rows, is_lost);
    for (const Placed& row : has_lost ? rows.first(0) : rows) {
      Placed& bin = bins[2 * bin_of(row, most_bins) + (row.survives ? 1 : 0)];
      bin = {std::min(bin.lower, row.lower), std::max(bin.upper, row.upper), bin.count + row.count,
             row.survives};
    }
  };
  if (!place_blocks(landscape, fit, take) || has_lost) return {};
  for (std::size_t bin = 1; bin < bins.size(); bin += 2)
    bins[bin].lower = bins[bin].upper = std::max(bins[bin].upper, bins[bin - 1].upper);
  std::erase_if(bins, [](const Placed& bin) { return bin.count == 0; });
  return bins;
}

}  // namespace

double ks_distance(Landscape& landscape, const Fit& fit) {
  const std::vector<Placed> rows = landscape.model().observations().rows() > 4 * most_bins
                                       ? in_bins(landscape, fit)
                                       : in_order(place_rows(landscape, fit));
  if (rows.empty()) return not_a_number;
  double at_risk = 0;
  for (const Placed& row : rows) at_risk += row.count;

  double distance = 0;
  double survival = 1;
  double reached = 0;
  for (auto row = rows.begin(); row != rows.end();) {
    const Placed& first = *row;
    if (first.lower < reached - 2 * slack) return not_a_number;
    double count = 0;
    for (; row != rows.end() && order_key(*row) == order_key(first) && row->lower == first.lower;
         ++row)
      count += row->count;
    distance = std::max(distance, std::abs(1 - survival - first.lower));
    if (!first.survives) survival *= 1 - count / at_risk;
    distance = std::max(distance, std::abs(1 - survival - first.upper));
    at_risk -= count;
    reached = first.upper;
  }
  return distance;
}

}  // namespace nestim
