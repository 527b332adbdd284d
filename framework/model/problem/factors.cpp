#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nestim/model/problem/factors.hpp>
#include <nestim/model/problem/levels.hpp>
#include <nestim/model/problem/parameter.hpp>
#include <nestim/support/error.hpp>
#include <nestim/support/labels.hpp>

namespace nestim {
namespace {

std::vector<std::string> distinct_columns(const std::vector<std::string>& typed,
                                          const Source& source, const std::string& place) {
  std::vector<std::string> columns;
  for (const std::string& name : typed) {
    columns.push_back(require_column(name, source, place));
    if (std::ranges::count(columns, columns.back()) > 1)
      throw Error(place, fmt::format("the column '{}' is named twice", columns.back()));
  }
  return columns;
}

bool names_random_term(std::string_view name) {
  return (name.starts_with("sd(") || name.starts_with("cor(")) &&
         name.find('|') != std::string_view::npos;
}

}  // namespace

Formula Factors::resolve(Formula formula, const std::string& place) {
  const std::vector<Symbol> symbols = formula.symbols;
  for (const Symbol& typed : symbols) {
    if (names_random_term(typed.name) && !find_column(typed.name, source_.columns()))
      throw Error(place, fmt::format("{} cannot stand in a model's formula", typed.name),
                  "It comes from `random` in [parameters]. Constraints, tests and derived "
                  "quantities can name it.");
    Formula plain = formula_of_column(typed.name.substr(0, typed.name.find('[')), false);
    Symbol& symbol = plain.symbols.front();
    if (typed.is_indicator()) {
      const std::string column = require_column(typed.column, source_, place);
      symbol = {
          .name = indicator_name(column, typed.label), .column = column, .label = typed.label};
      columns_.use_indicator({symbol.name, column, typed.label, place});
    } else if (const auto columns = columns_in_brackets(typed.name, place); !columns.empty()) {
      note(symbol.name, columns, place);
    } else {
      continue;
    }
    formula = formula.substituted(typed.name, plain);
  }
  return formula;
}

std::vector<std::string> Factors::columns_in_brackets(const std::string& name,
                                                      const std::string& place) const {
  const std::size_t open = name.find('[');
  if (open == 0 || open == std::string::npos || !name.ends_with(']') ||
      find_column(name, source_.columns()))
    return {};
  const std::string inside = name.substr(open + 1, name.size() - open - 2);
  if (auto whole = find_column(inside, source_.columns())) return {std::move(*whole)};
  std::vector<std::string> typed;
  for (std::string_view part : between_commas(inside)) {
    if (part.size() > 2 && part.starts_with('`') && part.ends_with('`'))
      part = part.substr(1, part.size() - 2);
    typed.emplace_back(part);
  }
  // b[1] and b[2] are two parameters, as is any name that the plan lists.
  const auto is_column = [&](const std::string& part) {
    return find_column(part, source_.columns()).has_value();
  };
  if (std::ranges::none_of(typed, is_column) &&
      (!std::isnan(number_in(typed.front())) || settings_of(plan_, name)))
    return {};
  try {
    return distinct_columns(typed, source_, "");
  } catch (const Error& error) {
    throw Error(
        place, fmt::format("in {}, {}", name, error.what()),
        "In a model's formula, brackets name the columns by whose levels a parameter varies.");
  }
}

void Factors::note(const std::string& parameter, const std::vector<std::string>& columns,
                   const std::string& place) {
  if (std::ranges::count(source_.columns(), parameter) > 0)
    throw Error(place,
                fmt::format("'{}' is a column of {}, and only a parameter has a value per level",
                            parameter, source_.name()),
                "Give the parameter another name.");
  if (const ParameterPlan* settings = settings_of(plan_, parameter);
      settings && !settings->formula.empty())
    throw Error(place, fmt::format("'{}' has a formula, and so no value per level", parameter),
                "Put the brackets on the parameters in that formula.");
  if (const auto known = columns_of(parameter); !known.empty() && known != columns)
    throw Error(place,
                fmt::format("'{}' varies by [{}] here, and by [{}] elsewhere", parameter,
                            fmt::join(columns, ", "), fmt::join(known, ", ")),
                "Give it the same columns everywhere, or use two parameters.");
  if (!find_entry(in_brackets_, parameter)) in_brackets_.emplace_back(parameter, columns);
}

std::vector<std::string> Factors::columns_of(const std::string& parameter) const {
  if (const auto* columns = find_entry(in_brackets_, parameter)) return *columns;
  const ParameterPlan* settings = settings_of(plan_, parameter);
  if (!settings) return {};
  return distinct_columns(settings->per, source_, plan_.place("parameters." + parameter + ".per"));
}

std::optional<std::size_t> Factors::use(const std::string& parameter) {
  const std::vector<std::string> columns = columns_of(parameter);
  if (columns.empty()) return std::nullopt;
  return columns_.use_factor(columns);
}

}  // namespace nestim
