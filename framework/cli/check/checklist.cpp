#include <algorithm>
#include <cmath>

#include <nestim/cli/check/checklist.hpp>
#include <nestim/sdk/plugin.hpp>
#include <nestim/support/random.hpp>

namespace nestim::check {
namespace {

std::string column_in_words(std::size_t column, const std::vector<std::string>& variables) {
  for (std::size_t i = 0; i < variables.size(); ++i) {
    if (column == 1 + i) return "the derivative in " + variables[i];
    for (std::size_t j = 0; j <= i; ++j)
      if (column == second_column(variables.size(), i, j))
        return fmt::format("the second derivative in {} and {}", variables[j], variables[i]);
  }
  return "the value";
}

}  // namespace

void Checklist::run(std::string_view claim, const std::function<void()>& check) {
  const auto is_of_claim = [&](const std::string& entry) { return entry.starts_with(claim); };
  if (std::ranges::any_of(failures_, is_of_claim)) return;
  try {
    check();
    ++passed_;
  } catch (const Skipped& reason) {
    if (std::ranges::none_of(skips_, is_of_claim))
      skips_.push_back(fmt::format("{}: {}", claim, reason.what()));
  } catch (const std::exception& fault) {
    failures_.push_back(fmt::format("{}\n    {}: {}", claim, subject_, fault.what()));
  }
}

void add(Values& totals, double weight, const Values& row) {
  totals.resize(row.size());
  for (std::size_t column = 0; column < row.size(); ++column)
    totals[column] += weight * row[column];
}

Values differenced(const std::function<Values(const Values&)>& columns, const Values& point,
                   const Values& units) {
  Values result = columns(point);
  for (std::size_t i = 0; i < point.size(); ++i) {
    const double step = 1e-5 * units[i];
    Values slopes;
    for (const auto& [side, weight] : {std::pair{-2, 1}, {-1, -8}, {1, 8}, {2, -1}}) {
      Values moved = point;
      moved[i] += side * step;
      add(slopes, weight / (12 * step), columns(moved));
    }
    result[1 + i] = slopes[0];
    for (std::size_t j = 0; j <= i; ++j) result[second_column(point.size(), i, j)] = slopes[1 + j];
  }
  return result;
}

Gap gap_between(const Values& found, const Values& expected, const Values& units) {
  if (found.empty()) return {infinity};
  Values factors{1};
  factors.insert(factors.end(), units.begin(), units.end());
  for (std::size_t i = 0; i < units.size(); ++i)
    for (std::size_t j = 0; j <= i; ++j) factors.push_back(units[i] * units[j]);
  Gap worst;
  double largest = 1e-290;
  for (std::size_t column = 0; column < expected.size(); ++column) {
    largest = std::max(largest, std::abs(expected[column]) * factors[column]);
    if (column >= found.size()) continue;
    const double gap = std::abs(found[column] - expected[column]) * factors[column];
    if (!std::isfinite(gap)) return {infinity, column};
    if (gap > worst.size) worst = {gap, column};
  }
  return {worst.size / largest, worst.column};
}

void Ruler::expect_close(const Values& found, const Values& expected, double tolerance,
                         std::string_view where) const {
  expect(!found.empty(), "{}, there is no finite value", where);
  const Gap gap = gap_between(found, expected, units);
  expect(gap.size < tolerance, "{}, {} is {:.12g} but should be {:.12g}", where,
         column_in_words(gap.column, variables), found[gap.column], expected[gap.column]);
}

Values draws(std::size_t count, unsigned seed) {
  Values values(count);
  RandomStream(seed).fill(values);
  return values;
}

}  // namespace nestim::check
