#include <algorithm>
#include <cmath>

#include <nestim/cli/check/ruler.hpp>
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

// `result` with its derivatives replaced by differences, over that share of each unit. Empty unless
// all are finite.
Values differenced(const Columns& columns, Values result, const Values& point, const Values& units,
                   double share) {
  for (std::size_t i = 0; i < point.size(); ++i) {
    const double step = share * units[i];
    Values slopes;
    for (const auto& [side, weight] : {std::pair{-2, 1}, {-1, -8}, {1, 8}, {2, -1}}) {
      Values moved = point;
      moved[i] += side * step;
      const Values there = columns(moved);
      if (there.empty() || !std::isfinite(there[0])) return {};
      add(slopes, weight / (12 * step), there);
    }
    result[1 + i] = slopes[0];
    // A first derivative that is not finite shows in its own column.
    for (std::size_t j = 0; j <= i; ++j)
      result[second_column(point.size(), i, j)] = std::isfinite(slopes[1 + j]) ? slopes[1 + j] : 0;
  }
  return result;
}

}  // namespace

void add(Values& totals, double weight, const Values& row) {
  totals.resize(row.size());
  for (std::size_t column = 0; column < row.size(); ++column)
    totals[column] += weight * row[column];
}

Values draws(std::size_t count, unsigned seed) {
  Values values(count);
  RandomStream(seed).fill(values);
  return values;
}

Values even_shares(std::size_t count) {
  Values shares(count);
  for (double rank = 0.5; double& share : shares) share = rank++ / static_cast<double>(count);
  return shares;
}

Gap gap_between(const Values& found, const Values& expected, const Values& units, double least) {
  if (found.empty()) return {infinity};
  Values factors{1};
  factors.insert(factors.end(), units.begin(), units.end());
  for (std::size_t i = 0; i < units.size(); ++i)
    for (std::size_t j = 0; j <= i; ++j) factors.push_back(units[i] * units[j]);
  Gap worst;
  double largest = least;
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
  const Gap gap = gap_between(found, expected, units, least);
  if (gap.size < tolerance) return;
  fail("{}, {} is {:.12g} but should be {:.12g}", where, column_in_words(gap.column, variables),
       found[gap.column], expected[gap.column]);
}

bool Ruler::expect_derivatives(const Columns& columns, const Values& point, double tolerance,
                               std::string_view where) const {
  // Differences convict only if they agree with those over a longer step, and far better.
  constexpr double longer = 7;
  constexpr double margin = 30;
  constexpr double most_doubt = 1e-3;
  const Values found = columns(point);
  expect(!found.empty() && std::isfinite(found[0]), "{}, there is no finite value", where);
  const Values near = differenced(columns, found, point, units, step);
  if (near.empty()) return false;
  const double gap = gap_between(found, near, units, least).size;
  if (gap < tolerance) return true;
  const Values far = differenced(columns, found, point, units, longer * step);
  if (!(gap_between(far, near, units, least).size < std::min(gap / margin, most_doubt)))
    return false;
  expect_close(found, near, tolerance, where);
  return true;
}

std::string Ruler::in_words(const Values& point) const {
  std::string words;
  for (std::size_t k = 0; k < point.size(); ++k)
    words += fmt::format("{}{} = {:g}", k == 0 ? "" : ", ", variables[k], point[k]);
  return words;
}

}  // namespace nestim::check
