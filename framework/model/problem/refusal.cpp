#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <nestim/model/problem/refusal.hpp>
#include <nestim/model/problem/window.hpp>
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
    lines.push_back(std::to_string(sample.line_of(i)));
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
  if (!problem.is_truncated()) return std::nullopt;
  const double half_step = problem.distribution.is_discrete() ? 0.5 : 0;
  const auto is_outside = [&](std::size_t i) {
    const Interval window = window_of(problem, sample, i);
    const double upper = sample.upper_end(i);
    if (lower[i] == upper) return upper < window.lower || upper > window.upper;
    // No unit is last seen before it entered.
    if (problem.has_row_windows && upper == infinity && lower[i] + half_step < window.lower)
      return true;
    return upper <= window.lower || lower[i] >= window.upper;
  };
  if (const auto rows = rows_where(sample, is_outside))
    return fmt::format(
        "A value lies outside the range of `truncate` {}. Widen the range, or leave "
        "such rows out with `where`.",
        *rows);
  return std::nullopt;
}

bool is_whole(double x) { return std::trunc(x) == x; }

std::optional<std::string> fault_in_counts(const Problem& problem, const Sample& sample) {
  const auto is_fraction = [&](std::size_t i) {
    return !is_whole(sample.response[i]) && sample.response[i] == sample.upper_end(i);
  };
  const auto rows =
      problem.distribution.is_discrete() ? rows_where(sample, is_fraction) : std::nullopt;
  if (!rows) return std::nullopt;
  return fmt::format(
      "A value is not a whole number {}, and {} takes only those. Give the counts themselves, not "
      "rates or shares.",
      *rows, problem.distribution.name);
}

// `response` is empty for a design.
std::optional<std::string> objection_of_family(const Problem& problem, const Sample& sample,
                                               std::span<const double> response) {
  const Distribution& distribution = problem.distribution;
  if (const auto count = static_cast<double>(distribution.choice_count()); count > 0) {
    const auto is_no_choice = [count, choices = sample.inputs[problem.inputs[0]]](std::size_t i) {
      return !is_whole(choices[i]) || choices[i] < double{NESTIM_ANY_CHOICE} || choices[i] >= count;
    };
    if (const auto rows = rows_where(sample, is_no_choice))
      return fmt::format("The choice is not a whole number from 0 to {} {}.", count - 1, *rows);
  }
  if (!distribution.has_objections()) return std::nullopt;
  const char* first = nullptr;
  std::vector<double> data(problem.inputs.size());
  const auto shares_objection = [&](std::size_t i) {
    for (std::size_t k = 0; k < data.size(); ++k) data[k] = sample.inputs[problem.inputs[k]][i];
    const bool is_exact = !response.empty() && response[i] == sample.upper_end(i);
    const char* const objection =
        distribution.objection(is_exact ? response[i] : not_a_number, data.data());
    if (!first) first = objection;
    return objection && objection == first;
  };
  const auto rows = rows_where(sample, shares_objection);
  if (!rows) return std::nullopt;
  std::string text = fmt::format("{} {}.", first, *rows);
  for (std::size_t k = 0; k < data.size(); ++k) {
    const auto is_default = [&](double value) { return value == distribution.data_default(k); };
    if (std::ranges::all_of(sample.inputs[problem.inputs[k]], is_default))
      text += fmt::format(" Every row has {0} = {1}, the default: give `{0}` in [data].",
                          distribution.data()[k], distribution.data_default(k));
  }
  return text;
}

std::optional<std::string> fault_in_weights(const Sample& sample) {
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

}  // namespace

std::optional<std::string> fault_in_rows(const Problem& problem, const Sample& sample) {
  if (auto fault = fault_in_ends(problem, sample)) return fault;
  if (auto fault = fault_in_counts(problem, sample)) return fault;
  if (auto fault = objection_of_family(problem, sample, sample.response)) return fault;
  return fault_in_weights(sample);
}

std::optional<std::string> fault_in_design(const Problem& problem, const Sample& design) {
  if (auto fault = objection_of_family(problem, design, {})) return fault;
  return fault_in_weights(design);
}

std::string marked_rows(const Sample& sample, const std::vector<bool>& is_marked) {
  return rows_where(sample, [&](std::size_t i) { return is_marked[i]; }).value_or("");
}

std::string rows_outside(const Sample& sample, Side side, double end, bool is_closed) {
  const auto is_outside = [&](std::size_t i) {
    const double gap = side == Side::lower ? sample.upper_end(i) - end : end - sample.response[i];
    return sample.count(i) > 0 && (is_closed ? gap < 0 : gap <= 0);
  };
  return rows_where(sample, is_outside).value_or("");
}

}  // namespace nestim
