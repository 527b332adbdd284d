#include <algorithm>
#include <cmath>

#include <nestim/study/diagnostics/charts/life_table.hpp>

namespace nestim {
namespace {

bool has_failed(const LifeRecord& record) { return std::isfinite(record.upper); }
double exit_of(const LifeRecord& record) {
  return has_failed(record) ? record.upper : record.lower;
}

// Otherwise each failure can be put at its upper end, and the order of all events is known.
bool has_end_inside_interval(std::span<const LifeRecord> records) {
  const auto is_interval = [](auto& each) { return has_failed(each) && each.lower < each.upper; };
  if (std::ranges::none_of(records, is_interval)) return false;
  std::vector<double> ends;
  for (const LifeRecord& record : records) ends.insert(ends.end(), {exit_of(record), record.entry});
  std::ranges::sort(ends);
  return std::ranges::any_of(records, [&](const LifeRecord& record) {
    return is_interval(record) && *std::ranges::upper_bound(ends, record.lower) < record.upper;
  });
}

// The records are in the order of their exits.
LifeTable product_limit(std::span<const LifeRecord> records) {
  std::vector<Xy> entries;
  // One that fails as it enters was at risk for that instant.
  for (const LifeRecord& record : records)
    entries.push_back(
        {std::min(record.entry, std::nextafter(exit_of(record), -infinity)), record.count});
  std::ranges::sort(entries, {}, &Xy::x);

  LifeTable table;
  double at_risk = 0;
  double variance = 0;
  auto entry = entries.begin();
  for (auto record = records.begin(); record != records.end();) {
    const double time = exit_of(*record);
    for (; entry != entries.end() && entry->x < time; ++entry) at_risk += entry->y;
    Mass chosen{-infinity, time, 0};
    double failures = 0;
    double leaving = 0;
    for (; record != records.end() && exit_of(*record) == time; ++record) {
      (has_failed(*record) ? failures : leaving) += record->count;
      if (!has_failed(*record)) continue;
      chosen.lower = std::max(chosen.lower, record->lower);
      if (record->is_chosen) chosen.amount += record->count;
    }
    if (failures > 0) {
      constexpr double rounding = 1e-11;  // of sums of counts that are not whole
      const double spared = at_risk - failures > rounding * at_risk ? at_risk - failures : 0;
      at_risk = spared + failures;
      chosen.amount *= table.survival() / at_risk;
      variance += failures / (at_risk * spared);
      table.steps.push_back({chosen, failures, table.survival() * spared / at_risk, variance});
    }
    if (leaving > 0) table.censored.push_back({.x = time, .y = table.survival(), .count = leaving});
    at_risk -= failures + leaving;
  }
  return table;
}

LifeTable turnbull(std::span<const LifeRecord> records) {
  std::vector<Mass> rows;
  double units = 0;
  for (const LifeRecord& record : records) {
    rows.push_back({record.lower, record.upper, record.count});
    units += record.count;
  }
  LifeTable table;
  for (const Mass& mass : estimate_masses(std::move(rows))) {
    constexpr double rounding = 1e-9;  // at which its iteration ends
    const double left = table.survival() - mass.amount;
    if (std::isfinite(mass.upper))
      table.steps.push_back({mass, units * mass.amount, left > rounding ? left : 0, not_a_number});
  }
  return table;
}

}  // namespace

std::vector<Mass> LifeTable::masses() const {
  std::vector<Mass> all;
  for (const Step& step : steps)
    if (step.mass.amount > 0) all.push_back(step.mass);
  if (survival() > 0) all.push_back({last, infinity, survival()});
  return all;
}

std::optional<LifeTable> life_table_of(std::vector<LifeRecord> records) {
  std::erase_if(records, [](const LifeRecord& record) {
    return !(record.count > 0 && std::isfinite(exit_of(record)));
  });
  if (records.empty()) return std::nullopt;
  std::ranges::sort(records, {}, exit_of);
  const bool overlaps = has_end_inside_interval(records);
  const double first_exit = exit_of(records.front());
  if (overlaps && std::ranges::any_of(records, [&](const LifeRecord& record) {
        return record.entry >= first_exit || (has_failed(record) && !record.is_chosen);
      }))
    return std::nullopt;
  LifeTable table = overlaps ? turnbull(records) : product_limit(records);
  table.last = exit_of(records.back());
  return table;
}

ChartPoint with_interval(const LifeTable::Step& step, double critical) {
  ChartPoint point{.x = step.mass.upper, .y = step.survival, .count = step.failures};
  if (step.survival == 0) return point;
  const double power = std::exp(critical * std::sqrt(step.variance) / -std::log(step.survival));
  point.lower = std::pow(step.survival, power);
  point.upper = std::pow(step.survival, 1 / power);
  return point;
}

}  // namespace nestim
