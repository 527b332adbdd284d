#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/format.h>

#include <nestim/data/cell.hpp>
#include <nestim/formula/filter.hpp>
#include <nestim/model/problem/made_columns.hpp>
#include <nestim/model/problem/partition.hpp>
#include <nestim/sdk/plugin.hpp>
#include <nestim/support/lists.hpp>
#include <nestim/support/names.hpp>

namespace nestim {
namespace {

// Those that are used, with an indicator or a factor replaced by the labels that it is made of.
Selection single_columns(const Columns& columns) {
  Selection selection = columns.used();
  for (const Indicator& indicator : columns.indicators) {
    std::erase(selection.numbers, indicator.name);
    add_once(selection.labels, indicator.column);
  }
  for (std::size_t i = 0; i < columns.factors.size(); ++i) {
    if (columns.factor_columns[i].size() > 1) std::erase(selection.labels, columns.factors[i]);
    for (const std::string& column : columns.factor_columns[i]) add_once(selection.labels, column);
  }
  return selection;
}

std::uint32_t code_of_label(const Table& table, const std::string& column, const std::string& label,
                            const std::string& place) {
  const std::vector<std::string>& levels = table.factor(column).levels;
  const auto found = std::ranges::find(levels, label);
  if (found == levels.end())
    throw Error(place,
                fmt::format("no row has {} in the column {}", in_quotes(label), in_quotes(column)),
                suggestion(label, levels));
  return static_cast<std::uint32_t>(found - levels.begin());
}

// One of the source's columns, as a computed one reads it.
struct Ingredient {
  std::span<const double> numbers;
  const Factor* labels = nullptr;

  std::string_view spelling(std::size_t row) const {
    if (!labels || labels->codes[row] == Factor::missing) return {};
    return labels->levels[labels->codes[row]];
  }
  Filter::Cell cell(std::size_t row) const {
    using enum Filter::Cell::Kind;
    if (numbers.empty()) return {labels->codes[row] == Factor::missing ? missing : text};
    return {std::isnan(numbers[row]) ? missing : number, numbers[row]};
  }
};

std::vector<Ingredient> ingredients_in(const Table& table, const ComputedColumn& computed,
                                       const Filter& filter) {
  std::vector<std::string> names;
  for (const Symbol& symbol : computed.formula.symbols) {
    add_once(names, symbol.is_indicator() ? symbol.column : symbol.name);
    if (symbol.is_indicator()) code_of_label(table, symbol.column, symbol.label, computed.place);
  }
  std::vector<Ingredient> ingredients;
  for (const std::string& typed : filter.names()) {
    const std::string name = *find_column(typed, names);
    Ingredient& ingredient = ingredients.emplace_back();
    if (table.has_numbers(name)) ingredient.numbers = table.numbers(name);
    if (table.has_factor(name)) ingredient.labels = &table.factor(name);
  }
  return ingredients;
}

// By the rules of `where`, in which one false side settles an `and` whatever the other lacks.
std::vector<double> values_of(const ComputedColumn& computed, Extract& rows) {
  const Table& table = rows.table;
  Filter filter(parse_computation(computed.text, computed.place));
  const std::vector<Ingredient> ingredients = ingredients_in(table, computed, filter);
  std::vector<double> values(table.rows(), not_a_number);
  std::vector<std::size_t> undefined;
  for (std::size_t first = 0; first < values.size(); first += Filter::most_rows) {
    const std::size_t count = std::min(Filter::most_rows, values.size() - first);
    for (std::uint32_t k = 0; k < ingredients.size(); ++k)
      for (std::size_t i = 0; i < count; ++i)
        filter.set(k, i, ingredients[k].spelling(first + i), ingredients[k].cell(first + i));
    filter.decide(count);
    for (std::size_t row = first; row < first + count; ++row) {
      const auto is_missing = [&](const Ingredient& each) {
        return each.cell(row).kind == Filter::Cell::Kind::missing;
      };
      if (filter.decision(row - first).outcome == Filter::Outcome::kept)
        values[row] = filter.number(row - first);
      else if (std::ranges::none_of(ingredients, is_missing))
        undefined.push_back(row);
    }
  }
  if (!undefined.empty())
    rows.notes.push_back(fmt::format(
        "{}: the formula of {} has no value in {} from here on, where it counts as missing",
        place_of(table.source(), table.line_of(undefined.front())), in_quotes(computed.name),
        count_of(undefined.size(), "row")));
  return values;
}

void add_computed(Extract& rows, const ComputedColumn& computed, const Selection& used) {
  const std::string& name = computed.name;
  if (!contains(used.numbers, name) && !contains(used.open_ends, name) &&
      !contains(used.labels, name))
    return;
  Table& table = rows.table;
  if (!table.has_numbers(name)) table.add(name, values_of(computed, rows));
  const std::span values = table.numbers(name);
  if (const auto endless = std::ranges::find_if(values, [](double x) { return std::isinf(x); });
      endless != values.end() && contains(used.numbers, name))
    throw Error(place_of(table.source(), table.line_of(endless - values.begin())),
                fmt::format("the computed column {} is infinite here", in_quotes(name)),
                "Check for a logarithm of 0 or a division by 0. Leave such rows out with `where`, "
                "or write the expression in the model's formula, which may have a limit there.");
  if (!contains(used.labels, name) || table.has_factor(name)) return;
  Table alone;
  alone.add(name, std::vector(values.begin(), values.end()));
  table.add(name, open_table(std::move(alone))->read({.labels = {name}}).table.factor(name));
}

std::vector<double> values_of(const Indicator& indicator, const Table& table) {
  const std::uint32_t wanted =
      code_of_label(table, indicator.column, indicator.label, indicator.place);
  std::vector<double> values;
  values.reserve(table.rows());
  for (const std::uint32_t code : table.factor(indicator.column).codes)
    values.push_back(code == Factor::missing ? not_a_number : static_cast<double>(code == wanted));
  return values;
}

// The combinations that occur, in the order of the first factor's levels and then the second's.
Factor crossed(const Factor& first, const Factor& second) {
  Factor both{.codes = first.codes};
  refine(both.codes, second.codes);
  std::vector<std::size_t> rows;  // one of each
  for (std::size_t row = 0; row < both.codes.size(); ++row)
    if (both.codes[row] == rows.size()) rows.push_back(row);
  std::ranges::sort(rows, {},
                    [&](auto row) { return std::pair(first.codes[row], second.codes[row]); });
  std::vector<std::uint32_t> places(rows.size());
  for (const std::size_t row : rows) {
    places[both.codes[row]] = static_cast<std::uint32_t>(both.levels.size());
    both.levels.push_back(first.levels[first.codes[row]] + ',' + second.levels[second.codes[row]]);
  }
  for (std::uint32_t& code : both.codes)
    if (code != Factor::missing) code = places[code];
  return both;
}

Factor crossed(const Table& table, const std::vector<std::string>& columns) {
  Factor factor = table.factor(columns.front());
  for (const std::string& column : std::span(columns).subspan(1))
    factor = crossed(factor, table.factor(column));
  std::set<std::string_view> seen;
  for (const std::string& level : factor.levels)
    if (!seen.insert(level).second)
      throw Error(table.source(),
                  fmt::format("two combinations of {} would both be named {}",
                              list_in_words(columns), in_quotes(level)),
                  "Take the commas out of their labels.");
  return factor;
}

}  // namespace

Selection ingredients_of(const Columns& columns) {
  Selection selection = single_columns(columns);
  for (const ComputedColumn& computed : columns.computed) {
    std::size_t uses = 0;
    for (auto* names : {&selection.numbers, &selection.open_ends, &selection.labels})
      uses += std::erase(*names, computed.name);
    if (uses == 0) continue;
    for (const Symbol& symbol : computed.formula.symbols) {
      if (symbol.is_indicator())
        add_once(selection.labels, symbol.column);
      else
        add_once(selection.open_ends, symbol.name);
    }
  }
  return selection;
}

void add_made_columns(Extract& rows, const Columns& columns) {
  for (const ComputedColumn& computed : columns.computed)
    add_computed(rows, computed, single_columns(columns));
  Table& table = rows.table;
  for (const Indicator& indicator : columns.indicators)
    if (!table.has_numbers(indicator.name)) table.add(indicator.name, values_of(indicator, table));
  for (std::size_t i = 0; i < columns.factors.size(); ++i)
    if (!table.has_factor(columns.factors[i]))
      table.add(columns.factors[i], crossed(table, columns.factor_columns[i]));
}

}  // namespace nestim
