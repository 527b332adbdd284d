#include <algorithm>
#include <cmath>
#include <numeric>

#include <nestim/study/diagnostics/empirical.hpp>
#include <nestim/support/kaplan_meier.hpp>
#include <nestim/support/lists.hpp>

namespace nestim {
namespace {

// A row's units lie somewhere in the places from `first` up to, but not including, `end`.
struct Reach {
  std::size_t first, end;
  double units;
};

// Sorts the rows too.
void merge_equal(std::vector<Mass>& rows) {
  std::erase_if(rows, [](const Mass& row) { return !(row.amount > 0 && row.lower <= row.upper); });
  std::ranges::sort(rows, [](const Mass& a, const Mass& b) {
    return a.lower != b.lower ? a.lower < b.lower : a.upper < b.upper;
  });
  std::size_t kept = 0;
  for (const Mass& row : rows) {
    if (kept > 0 && rows[kept - 1].lower == row.lower && rows[kept - 1].upper == row.upper) {
      rows[kept - 1].amount += row.amount;
    } else {
      rows[kept++] = row;
    }
  }
  rows.resize(kept);
}

// The only places that can have probability run from some row's lower end to some row's upper end,
// with no other end between.
std::vector<Mass> find_places(std::span<const Mass> rows, std::vector<Reach>& reaches) {
  std::vector<std::size_t> by_upper(rows.size());
  std::iota(by_upper.begin(), by_upper.end(), 0);
  const auto upper = [&](std::size_t row) { return rows[row].upper; };
  if (!std::ranges::is_sorted(by_upper, {}, upper)) std::ranges::sort(by_upper, {}, upper);

  std::vector<Mass> places;
  reaches.resize(rows.size());
  std::size_t opened = 0;
  for (const std::size_t closing : by_upper) {
    const double end = upper(closing);
    const std::size_t before = opened;
    for (; opened < rows.size() && (rows[opened].lower < end || rows[opened].upper == end);
         ++opened)
      reaches[opened] = {places.size(), 0, rows[opened].amount};
    if (opened > before) places.push_back({rows[opened - 1].lower, end, 0});
    reaches[closing].end = places.size();
  }
  return places;
}

// One step of EM: shares out the rows that span several places, and takes the product-limit
// estimate, which deals with right censoring at once. Gives the largest change of the cdf.
double improve(std::span<const Reach> reaches, std::vector<double>& cdf) {
  const std::size_t places = cdf.size() - 1;
  std::vector<double> failing(places);
  std::vector<double> leaving(places);
  std::vector<double> density_steps(places + 1);
  double at_risk = 0;
  for (const auto& [first, end, units] : reaches) {
    at_risk += units;
    if (end == first + 1) {
      failing[first] += units;
    } else if (end == places) {
      leaving[first] += units;
    } else {
      const double density = units / std::max(cdf[end] - cdf[first], 1e-15);
      density_steps[first] += density;
      density_steps[end] -= density;
    }
  }
  double density = 0;
  for (std::size_t i = 0; i < places; ++i)
    failing[i] += std::max(0.0, density += density_steps[i]) * (cdf[i + 1] - cdf[i]);

  double change = 0;
  KaplanMeier estimate(at_risk);
  for (std::size_t i = 0; i + 1 < places; ++i) {
    estimate.censor(leaving[i]);
    estimate.fail(failing[i]);
    change = std::max(change, std::abs(estimate.cdf() - cdf[i + 1]));
    cdf[i + 1] = estimate.cdf();
  }
  return change;
}

double quantile_of(std::span<const Mass> masses, double amount) {
  for (const Mass& mass : masses) {
    if (mass.amount >= amount) return std::lerp(mass.lower, mass.upper, amount / mass.amount);
    amount -= mass.amount;
  }
  return masses.back().upper;
}

// In bars: so far rounding may put a value outside the first or the last.
constexpr double past_bar = 1e-9;

// The usual distance from one value to the next. Bars that hold unequal numbers of the values that
// rounding allows would look like a comb.
double grain_of(std::span<const Mass> masses) {
  std::vector<double> steps(masses.size() - 1);
  for (std::size_t i = 0; i < steps.size(); ++i) steps[i] = masses[i + 1].lower - masses[i].lower;
  if (steps.empty()) return 0;
  constexpr double alike = 1e-6;  // as a share: steps that differ only by their rounding
  const double median = upper_median(steps);
  const auto is_usual = [&](double step) { return std::abs(step - median) < alike * median; };
  return 3 * std::ranges::count_if(steps, is_usual) > std::ssize(steps) + 2 ? median : 0;
}

}  // namespace

std::vector<Mass> estimate_masses(std::vector<Mass> rows) {
  merge_equal(rows);
  if (rows.empty()) return {};
  std::vector<Reach> reaches;
  std::vector<Mass> places = find_places(rows, reaches);
  std::vector<double> cdf(places.size() + 1);
  for (std::size_t i = 0; i < cdf.size(); ++i)
    cdf[i] = static_cast<double>(i) / static_cast<double>(places.size());
  constexpr std::size_t rows_in_all_steps = 30'000'000;
  constexpr double settled = 1e-9;   // a change of the cdf, far below what a figure shows
  constexpr double emptied = 1e-12;  // EM takes a mass towards 0, but never there
  const std::size_t most_steps = std::clamp<std::size_t>(rows_in_all_steps / rows.size(), 30, 3000);
  for (std::size_t step = 0; step < most_steps; ++step)
    if (improve(reaches, cdf) < settled) break;
  for (std::size_t i = 0; i < places.size(); ++i) places[i].amount = cdf[i + 1] - cdf[i];
  std::erase_if(places, [](const Mass& place) { return !(place.amount > emptied); });
  return places;
}

std::vector<Xy> plotting_positions(std::span<const Mass> masses) {
  constexpr double all_but_rounding = 1 - 1e-10;  // no paper has a place for 1
  std::vector<Xy> positions;
  double below = 0;
  for (const auto& [lower, upper, amount] : masses) {
    const double probability = below + (lower == upper ? amount / 2 : amount);
    if (std::isfinite(upper) && probability < all_but_rounding)
      positions.push_back({upper, probability});
    below += amount;
  }
  return positions;
}

std::vector<Xy> thin_positions(std::span<const Xy> positions, std::size_t most) {
  if (positions.size() <= most) return {positions.begin(), positions.end()};
  // Evenly in the log-odds of the rank.
  const auto size = static_cast<double>(positions.size());
  const double reach = std::log(2 * size - 1);
  std::vector<Xy> kept;
  std::size_t next = 0;
  for (std::size_t i = 0; i < most; ++i) {
    const double odds =
        std::lerp(-reach, reach, static_cast<double>(i) / static_cast<double>(most - 1));
    const auto rank = static_cast<std::size_t>(size / (1 + std::exp(-odds)));
    if (rank >= next) kept.push_back(positions[rank]);
    next = rank + 1;
  }
  return kept;
}

Histogram histogram_of(std::span<const Mass> masses, double units) {
  constexpr double most_bars = 80;
  constexpr double fence = 6;  // in interquartile ranges
  if (!masses.empty() && std::isinf(masses.front().lower)) masses = masses.subspan(1);
  if (!masses.empty() && std::isinf(masses.back().upper)) masses = masses.first(masses.size() - 1);
  if (masses.empty()) return {};
  double total = 0;
  for (const Mass& mass : masses) total += mass.amount;
  const double first_quartile = quantile_of(masses, total / 4);
  const double third_quartile = quantile_of(masses, 3 * total / 4);
  const double whole = masses.back().upper - masses.front().lower;
  const double spread = third_quartile > first_quartile ? third_quartile - first_quartile : whole;
  const auto lowest =
      std::ranges::lower_bound(masses, first_quartile - fence * spread, {}, &Mass::upper);
  const auto end =
      std::ranges::upper_bound(masses, third_quartile + fence * spread, {}, &Mass::lower);
  const double range = end[-1].upper - lowest->lower;
  if (!(range > 0 && std::isfinite(range))) return {};

  // Freedman and Diaconis's width, or a little less.
  Histogram histogram{lowest->lower, std::clamp(1.6 * spread / std::cbrt(units * total),
                                                range / most_bars, range / 4)};
  if (const double grain = grain_of(masses); grain > 0) {
    histogram.width = grain * std::max(1.0, std::round(histogram.width / grain));
    if (lowest->lower == lowest->upper) histogram.first -= grain / 2;
  }
  const double bars = std::ceil((end[-1].upper - histogram.first) / histogram.width - past_bar);
  histogram.densities.resize(static_cast<std::size_t>(bars));
  fill_bars({lowest, end}, histogram);
  return histogram;
}

void fill_bars(std::span<const Mass> masses, Histogram& histogram) {
  const auto bars = static_cast<double>(histogram.densities.size());
  std::ranges::fill(histogram.densities, 0);
  histogram.beyond = 1;
  for (const auto& [lower, upper, amount] : masses) {
    const double from = (lower - histogram.first) / histogram.width;
    const double to = (upper - histogram.first) / histogram.width;
    if (!(from > -past_bar && to < bars + 2 * past_bar)) continue;
    histogram.beyond -= amount;
    const auto first = static_cast<std::size_t>(std::clamp(from, 0.0, bars - 1));
    for (std::size_t bar = first; bar == first || static_cast<double>(bar) < std::min(to, bars);
         ++bar) {
      const auto edge = static_cast<double>(bar);
      const double share =
          to > from ? (std::min(to, edge + 1) - std::max(from, edge)) / (to - from) : 1;
      histogram.densities[bar] += amount * share / histogram.width;
    }
  }
}

}  // namespace nestim
