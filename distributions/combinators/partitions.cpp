#include "partitions.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include <nestim/sdk/bucket_sort.hpp>

namespace nestim {
namespace {

constexpr auto usual_features = std::to_array<Partitions::Feature>(
    // Cuts; a bulk within a contaminant; narrower windows; and the fewest values at either end.
    {{0.5, 0.5},
     {0.2, 0.2},
     {0.8, 0.8},
     {0.05, 0.05},
     {0.95, 0.95},
     {0.1, 0.9},
     {0.02, 0.98},
     {0.35, 0.65},
     {0.15, 0.4},
     {0.6, 0.85},
     {0.05, 0.2},
     {0.8, 0.95},
     {0, 0},
     {1, 1}});

// Parts of one family need not be tried in each other's places.
std::vector<Places> distinct_orders(std::span<const Part> parts) {
  constexpr std::size_t most_orders = 24;
  Places kinds;
  for (const Part& part : parts)
    kinds.push_back(static_cast<std::uint32_t>(std::ranges::find(parts, part.name(), &Part::name) -
                                               parts.begin()));
  std::vector<Places> orders;
  Places order = kinds;
  do {
    Places& places = orders.emplace_back();
    Places left = order;
    for (const std::uint32_t kind : kinds) {
      const auto place = std::ranges::find(left, kind);
      places.push_back(static_cast<std::uint32_t>(place - left.begin()));
      *place = NESTIM_MAX_PARAMETERS;
    }
    std::ranges::next_permutation(order);
  } while (order != kinds && orders.size() < most_orders);
  return orders;
}

}  // namespace

// A spread needs three values, where a count's mean needs only to be above 0.
Partitions::Partitions(const nestim_sample& sample, std::span<const Part> parts)
    : part_count_(parts.size()),
      least_values_(parts[0].is(NESTIM_DISCRETE) ? 2 : 3),
      assignments_(distinct_orders(parts)) {
  std::vector<Member> rows(sample.rows);
  for (std::size_t row = 0; row < rows.size(); ++row) rows[row] = {row, sample.x[row]};
  if (std::ranges::is_sorted(rows, {}, &Member::x)) {
    sorted_ = std::move(rows);
  } else {
    BucketSort()(
        std::span<const Member>(rows), [](const Member& each) { return each.x; }, sample.min,
        sample.max, sorted_);
  }
  place_values(sample);
}

// A position counts both units and distinct values, lest all cuts fall within one heap of ties.
void Partitions::place_values(const nestim_sample& sample) {
  double units = 0;
  for (std::size_t i = 0; i < sorted_.size(); ++i) {
    if (i == 0 || sorted_[i].x != sorted_[i - 1].x) {
      firsts_.push_back(i);
      shares_.push_back(units);
    }
    units += sample.weights ? sample.weights[sorted_[i].row] : 1;
  }
  const auto values = static_cast<double>(firsts_.size());
  firsts_.push_back(sorted_.size());
  shares_.push_back(units);
  positions_.resize(shares_.size());
  for (std::size_t k = 0; k < shares_.size(); ++k) {
    shares_[k] /= units;
    positions_[k] = (shares_[k] + static_cast<double>(k) / values) / 2;
  }
}

// Each gap counts as it would in the middle of a bell: those of the tails are wide anyway.
std::vector<Partitions::Feature> Partitions::widest_gaps() const {
  std::vector<std::pair<double, double>> gaps;
  for (std::size_t k = least_values_; k + least_values_ < firsts_.size(); ++k)
    gaps.emplace_back((sorted_[firsts_[k]].x - sorted_[firsts_[k - 1]].x) *
                          std::sqrt(shares_[k] * (1 - shares_[k])),
                      positions_[k]);
  const auto count = static_cast<std::ptrdiff_t>(std::min(gaps.size(), part_count_));
  std::ranges::partial_sort(gaps, gaps.begin() + count, std::greater());
  std::vector<Feature> cuts;
  for (const auto& [width, position] : std::span(gaps).first(count))
    cuts.push_back({position, position});
  return cuts;
}

// The run of values whose units most exceed those that the two runs to each side would put there.
Partitions::Feature Partitions::sharpest_peak() const {
  const auto value = [&](std::size_t k) { return sorted_[firsts_[k]].x; };
  Feature peak{0, 1};
  double highest = 0;
  for (std::size_t run = least_values_; 5 * run + 1 < firsts_.size(); run *= 2) {
    for (std::size_t k = 2 * run; k + 3 * run + 1 < firsts_.size(); k += (run + 2) / 3) {
      const auto share_over = [&](std::size_t from, std::size_t to) {
        return shares_[to] - shares_[from];
      };
      const double found = share_over(k, k + run);
      const double expected = share_over(k - 2 * run, k + 3 * run) * (value(k + run) - value(k)) /
                              (value(k + 3 * run) - value(k - 2 * run));
      const double excess = (found - expected) / std::sqrt(found + expected);
      if (!(excess > highest)) continue;
      highest = excess;
      peak = {positions_[k], positions_[k + run + 1]};
    }
  }
  return peak;
}

std::vector<Partitions::Feature> Partitions::features() const {
  std::vector<Feature> all(usual_features.begin(), usual_features.end());
  std::ranges::copy(widest_gaps(), std::back_inserter(all));
  all.push_back(sharpest_peak());
  return all;
}

// One fewer than there are parts: each in turn for two parts, and otherwise seeded draws.
std::vector<Partitions::Feature> Partitions::features_of(std::size_t index) const {
  constexpr std::size_t draws_for_each = 30;
  const std::size_t count = part_count_ - 1;
  std::vector<Feature> chosen;
  if (index == 0) {
    for (std::size_t k = 1; k <= count; ++k) {
      const double position = static_cast<double>(k) / static_cast<double>(part_count_);
      chosen.push_back({position, position});
    }
    return chosen;
  }
  if (count == 1 && index < usual_features.size()) return {usual_features[index]};
  const std::vector<Feature> all = features();
  if (count == 1) return index < all.size() ? std::vector{all[index]} : chosen;
  if (index > draws_for_each * count) return {};
  if (index == 1) chosen = widest_gaps();
  std::minstd_rand random(static_cast<std::uint32_t>(index));
  random.discard(2);  // its first numbers follow the seed
  for (std::vector<Feature> left = all; chosen.size() < count;) {
    if (left.empty()) left = all;
    const auto pick = left.begin() + static_cast<std::ptrdiff_t>(random() % left.size());
    chosen.push_back(*pick);
    left.erase(pick);
  }
  chosen.resize(count);
  return chosen;
}

Portion Partitions::portion(double from, double to) const {
  const std::size_t values = firsts_.size() - 1;
  const auto value_at = [&](double position) {
    return static_cast<std::size_t>(std::ranges::lower_bound(positions_, position) -
                                    positions_.begin());
  };
  const std::size_t least = std::min(least_values_, values);
  const std::size_t first = std::min(value_at(from), values - least);
  const std::size_t end = std::clamp(value_at(to), first + least, values);
  return {firsts_[first], firsts_[end], shares_[end] - shares_[first]};
}

std::vector<Portion> Partitions::at(std::size_t index) const {
  const std::vector<Feature> chosen = features_of(index / assignments_.size());
  if (chosen.empty()) return {};
  std::vector<double> cuts{0, 1};
  std::vector<Portion> portions;
  double left = 1;
  for (const auto& [from, to] : chosen) {
    if (from == to) {
      cuts.push_back(from);
      continue;
    }
    // The parts beneath take some of its rows too: fewer, the more it covers.
    Portion& window = portions.emplace_back(portion(from, to));
    window.weight *= left * (1 + window.weight) / 2;
    left -= std::min(window.weight, left * (1 - 1 / static_cast<double>(sorted_.size() + 1)));
  }
  std::ranges::sort(cuts);
  for (std::size_t k = 1; k < cuts.size(); ++k)
    portions.emplace_back(portion(cuts[k - 1], cuts[k])).weight *= left;
  std::ranges::stable_sort(portions, {}, [](const Portion& each) { return each.first + each.end; });

  double total = 0;
  for (const Portion& each : portions) total += each.weight;
  std::vector<Portion> assigned;
  for (const std::uint32_t place : assignments_[index % assignments_.size()])
    assigned.emplace_back(portions[place]).weight /= total;
  return assigned;
}

std::uint32_t Partitions::inner_guess(const Part& part, std::size_t index) const {
  constexpr std::size_t likeliest = 5;
  const std::size_t partition = index / assignments_.size();
  return part->component_count > 1 ? static_cast<std::uint32_t>(partition % likeliest) : 0;
}

}  // namespace nestim
