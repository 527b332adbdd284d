#include <algorithm>

#include <fmt/format.h>

#include <nestim/registry/options.hpp>
#include <nestim/support/error.hpp>
#include <nestim/support/lists.hpp>
#include <nestim/support/names.hpp>
#include <nestim/support/text.hpp>

namespace nestim {
namespace {

double number_of_choice(const nestim_option& option, const std::variant<double, std::string>& given,
                        std::string_view place) {
  const std::vector<std::string_view> parts = split(option.choices, '|');
  const std::vector<std::string> choices(parts.begin(), parts.end());
  const auto* word = std::get_if<std::string>(&given);
  const std::string typed = word ? *word : fmt::format("{}", std::get<double>(given));
  const auto found = std::ranges::find(choices, typed);
  if (found == choices.end())
    throw Error(place, fmt::format("'{}' is not a value of the option '{}'", typed, option.name),
                suggestion(typed, choices));
  return static_cast<double>(found - choices.begin());
}

}  // namespace

std::vector<double> option_values(std::string_view plugin, std::span<const TypedOption> typed,
                                  std::span<const nestim_option> declared, std::string_view place) {
  std::vector<double> values;
  std::vector<std::string> names;
  for (const nestim_option& option : declared) {
    values.push_back(option.fallback);
    names.emplace_back(option.name);
  }
  for (const auto& [name, given] : typed) {
    const std::size_t index = index_in(names, name);
    if (index == names.size())
      throw Error(place, fmt::format("'{}' has no option '{}'", plugin, name),
                  names.empty() ? "It takes none." : suggestion(name, names));
    const nestim_option& option = declared[index];
    const double* number = std::get_if<double>(&given);
    if (option.choices) {
      values[index] = number_of_choice(option, given, place);
    } else if (number && *number >= option.lower && *number <= option.upper) {
      values[index] = *number;
    } else {
      throw Error(place, fmt::format("the option '{}' of '{}' must be a number from {} to {}", name,
                                     plugin, option.lower, option.upper));
    }
  }
  return values;
}

}  // namespace nestim
