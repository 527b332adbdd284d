#include <algorithm>
#include <charconv>

#include <fmt/format.h>

#include <nestim/study/compare/sweep.hpp>
#include <nestim/support/error.hpp>
#include <nestim/support/text.hpp>

namespace nestim {
namespace {

using OptionValue = std::variant<double, std::string>;

std::string without_spaces(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  return std::string(text.substr(0, text.find_last_not_of(' ') + 1));
}

OptionValue option_value_of(const std::string& text) {
  double number = 0;
  const char* const last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, number);
  return error == std::errc{} && end == last ? OptionValue(number) : OptionValue(text);
}

}  // namespace

std::vector<PluginPlan> read_sweep(std::string_view word, std::size_t most,
                                   std::string_view place) {
  const std::size_t open = word.find('(');
  std::vector<PluginPlan> combinations{{without_spaces(word.substr(0, open))}};
  if (open == std::string_view::npos) return combinations;
  const auto fail = [&](std::string_view fault) {
    throw Error(place, fmt::format("the options of '{}' {}", combinations[0].name, fault),
                "Write them as in 'newton(tolerance=1e-4,1e-8,max_evaluations=50)'.");
  };
  if (!word.ends_with(')')) fail("do not end in ')'");

  Entries<std::vector<OptionValue>> options;
  for (const std::string_view item : split(word.substr(open + 1, word.size() - open - 2), ',')) {
    const std::size_t equals = item.find('=');
    if (equals != std::string_view::npos) {
      const std::string name = without_spaces(item.substr(0, equals));
      if (find_entry(options, name)) fail(fmt::format("name '{}' twice", name));
      options.emplace_back().first = name;
    }
    const std::string value = without_spaces(item.substr(equals + 1));
    if (options.empty() || value.empty()) fail("lack a name or a value");
    options.back().second.push_back(option_value_of(value));
  }
  for (const auto& [name, values] : options) {
    if (combinations.size() * values.size() > most)
      throw Error(place, fmt::format("the sweep has more than the limit of {} combinations", most),
                  "Try fewer values.");
    for (const PluginPlan& before : std::exchange(combinations, {}))
      for (const OptionValue& value : values)
        combinations.emplace_back(before).options.emplace_back(name, value);
  }
  return combinations;
}

std::string spelling_of(const PluginPlan& minimizer) {
  std::string text = minimizer.name;
  char separator = '(';
  for (const auto& [name, value] : minimizer.options) {
    text += std::exchange(separator, ',') + name;
    text += std::visit([](const auto& given) { return fmt::format("={}", given); }, value);
  }
  return minimizer.options.empty() ? text : text + ')';
}

}  // namespace nestim
