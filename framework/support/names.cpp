#include <algorithm>
#include <numeric>
#include <vector>

#include <fmt/format.h>

#include <nestim/support/names.hpp>

namespace nestim {
namespace {

constexpr std::size_t longest_compared = 100;
constexpr std::size_t longest_list = 20;

constexpr auto lower_letter = [](char c) {
  return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
};

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lowered(text);
  std::ranges::transform(text, lowered.begin(), lower_letter);
  return lowered;
}

bool equal_ignoring_case(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, lower_letter, lower_letter);
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
  const std::string from = lower_case(a.substr(0, longest_compared));
  const std::string to = lower_case(b.substr(0, longest_compared));
  std::vector<std::size_t> older(to.size() + 1);
  std::vector<std::size_t> old(to.size() + 1);
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= from.size(); ++i) {
    older.swap(old);
    old.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= to.size(); ++j) {
      row[j] = std::min({old[j] + 1, row[j - 1] + 1, old[j - 1] + (from[i - 1] != to[j - 1])});
      const bool swapped = i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1];
      if (swapped) row[j] = std::min(row[j], older[j - 2] + 1);
    }
  }
  return row.back();
}

std::optional<std::string> nearest_name(std::string_view typed,
                                        std::span<const std::string> valid) {
  std::optional<std::string> nearest;
  std::size_t least = std::max<std::size_t>(1, typed.size() / 3) + 1;
  if (typed.size() == 1) least = 1;  // any letter is one step from any other
  for (const std::string& name : valid) {
    const auto [shorter, longer] = std::minmax(
        {std::min(typed.size(), longest_compared), std::min(name.size(), longest_compared)});
    if (longer - shorter >= least) continue;
    const std::size_t distance = edit_distance(typed, name);
    if (distance < least) {
      least = distance;
      nearest = name;
    }
  }
  return nearest;
}

std::string list_in_words(std::span<const std::string> items, std::string_view last) {
  const std::size_t shown = std::min(items.size(), longest_list);
  std::string text;
  for (std::size_t i = 0; i < shown; ++i) {
    if (i > 0) text += i + 1 == items.size() ? fmt::format(" {} ", last) : ", ";
    text += items[i];
  }
  if (shown < items.size()) text += fmt::format(" {} {} more", last, items.size() - shown);
  return text;
}

std::string suggestion(std::string_view typed, std::span<const std::string> valid) {
  if (const auto nearest = nearest_name(typed, valid))
    return fmt::format("Did you mean '{}'?", *nearest);
  if (valid.empty()) return "";
  return fmt::format("Use {}.", list_in_words(valid, "or"));
}

}  // namespace nestim
