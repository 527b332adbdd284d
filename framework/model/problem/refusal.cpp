#include <cmath>

#include <fmt/core.h>

#include <nestim/model/problem/refusal.hpp>
#include <nestim/support/names.hpp>

namespace nestim {
namespace {

template <class IsFaulty>
std::optional<std::string> rows_where(const Sample& sample, IsFaulty is_faulty) {
  constexpr std::size_t most_listed = 5;
  std::size_t i = 0;
  while (i < sample.size() && !is_faulty(i)) ++i;
  if (i == sample.size()) return std::nullopt;
  std::vector<std::string> lines;
  std::size_t count = 0;
  for (; i < sample.size(); ++i) {
    if (!is_faulty(i) || ++count > most_listed) continue;
    const std::size_t row = sample.rows.empty() ? i : sample.rows[i];
    lines.push_back(std::to_string(sample.table ? sample.table->line_of(row) : row + 1));
  }
  if (count > most_listed) lines.push_back(fmt::format("{} more", count - most_listed));
  return fmt::format("on line{} {}", count > 1 ? "s" : "", list_in_words(lines));
}

std::optional<std::string> fault_in_ends(const Problem& problem, const Sample& sample) {
  const auto& lower = sample.response;
  const auto is_unusable = [&](std::size_t i) {
    return !(lower[i] < infinity && sample.upper_end(i) > -infinity);
  };
  if (const auto rows = rows_where(sample, is_unusable))
    return fmt::format(
        "The response is not a finite number {}. If the model transforms it, the "
        "value there is outside the range of the transformation.",
        *rows);
  if (const auto rows = rows_where(sample, [&](auto i) { return lower[i] > sample.upper_end(i); }))
    return fmt::format("The interval is reversed {}: its lower end is above its upper end.", *rows);
  const Interval window = problem.window;
  if (window.is_everything()) return std::nullopt;
  const auto is_outside = [&](std::size_t i) {
    const double upper = sample.upper_end(i);
    if (lower[i] == upper) return upper < window.lower || upper > window.upper;
    return upper <= window.lower || lower[i] >= window.upper;
  };
  if (const auto rows = rows_where(sample, is_outside))
    return fmt::format(
        "A value lies outside the range of `truncate` {}. Widen the range, or leave "
        "such rows out with `where`.",
        *rows);
  return std::nullopt;
}

}  // namespace

std::optional<std::string> fault_in_rows(const Problem& problem, const Sample& sample) {
  if (auto fault = fault_in_ends(problem, sample)) return fault;
  const auto rows_of = [&](std::span<const double> column, auto is_faulty) {
    return column.empty() ? std::nullopt
                          : rows_where(sample, [&](auto i) { return is_faulty(column[i]); });
  };
  if (const auto rows = rows_of(sample.counts, [](double count) { return count < 0; }))
    return fmt::format("The count is negative {}.", *rows);
  const auto& of_predictors = sample.predictor_sigmas;
  for (std::size_t i = 0; i <= of_predictors.size(); ++i)
    if (const auto rows = rows_of(i < of_predictors.size() ? of_predictors[i] : sample.sigma,
                                  [](double sigma) { return sigma <= 0; }))
      return fmt::format("A sigma is not positive {}.", *rows);
  return std::nullopt;
}

std::string rows_outside(const Sample& sample, Side side, double end) {
  const auto is_outside = [&](std::size_t i) {
    return sample.count(i) > 0 &&
           (side == Side::lower ? sample.upper_end(i) <= end : sample.response[i] >= end);
  };
  return rows_where(sample, is_outside).value_or("");
}

}  // namespace nestim
