#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/format.h>

#include <nestim/model/problem/roles.hpp>
#include <nestim/support/error.hpp>
#include <nestim/support/lists.hpp>
#include <nestim/support/names.hpp>
#include <nestim/support/random.hpp>
#include <nestim/support/unicode.hpp>

namespace nestim {
namespace {

using SymbolColumns = std::vector<std::optional<std::string>>;

// One letter, perhaps with a number: how coefficients are named, and no word.
bool is_letter(std::string_view name) {
  return name.find_first_not_of("0123456789", 1) == std::string_view::npos;
}
bool is_numbered(std::string_view name) { return name.size() > 1 && is_letter(name); }

// The formula's slopes in some symbols, at points where it has them. Parameters and predictors take
// arbitrary values of order 1, and only the predictors vary.
std::vector<std::vector<double>> generic_slopes(const Formula& formula,
                                                const std::vector<std::size_t>& parameters) {
  constexpr std::size_t spare_points = 40;  // some fall outside the domain of a root or logarithm
  std::vector<Formula> derivatives;
  derivatives.reserve(parameters.size());
  for (const std::size_t i : parameters) derivatives.push_back(formula.derivative(i));
  RandomStream random(1);
  std::vector<double> values(formula.symbols.size());
  for (double& value : values) value = 0.5 + random.uniform();
  std::vector<std::vector<double>> slopes(parameters.size());
  for (std::size_t point = 0; point < 2 * parameters.size() + spare_points; ++point) {
    for (std::size_t i = 0; i < values.size(); ++i)
      if (std::ranges::count(parameters, i) == 0) values[i] = 4 * random.uniform();
    const auto is_finite = [&](const Formula& each) {
      return std::isfinite(each.evaluate(values));
    };
    if (!std::ranges::all_of(derivatives, is_finite)) continue;
    for (std::size_t k = 0; k < slopes.size(); ++k)
      slopes[k].push_back(derivatives[k].evaluate(values));
  }
  return slopes;
}

// Whether no data could tell the symbol, as a parameter, from the others: x in a*x + b. Its slope
// is then a combination of theirs, which Gram-Schmidt finds.
bool is_redundant(const Formula& formula, const SymbolColumns& columns, std::size_t symbol) {
  constexpr double dependent = 1e-9;  // of a slope's length: what is left of it is rounding
  std::vector<std::size_t> parameters;
  for (std::size_t i = 0; i < columns.size(); ++i)
    if (!columns[i]) parameters.push_back(i);
  parameters.push_back(symbol);
  const auto dot = [](const std::vector<double>& a, const std::vector<double>& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
  };
  std::vector<std::vector<double>> basis;
  bool is_dependent = false;
  for (std::vector<double>& slope : generic_slopes(formula, parameters)) {
    const double length = std::sqrt(dot(slope, slope));
    for (const std::vector<double>& other : basis) {
      const double share = dot(slope, other) / dot(other, other);
      for (std::size_t i = 0; i < slope.size(); ++i) slope[i] -= share * other[i];
    }
    is_dependent = std::sqrt(dot(slope, slope)) <= dependent * length;
    if (!is_dependent) basis.push_back(std::move(slope));
  }
  return is_dependent;
}

// What the plan's other names show of its writer's habits.
struct Habits {
  bool spells_a_column = false;  // exactly
  bool uses_wells = false;       // a column such as B2, in any case
  bool spells_wells = false;     // with its capital

  void add(const std::string& typed, const std::string& column) {
    spells_a_column |= typed == column;
    if (!is_numbered(column) || lower_case(column) == column) return;
    uses_wells = true;
    spells_wells |= typed == column;
  }
};

[[noreturn]] void refuse_unclear(const std::string& name, const std::string& column,
                                 const Source& source, std::string_view place) {
  throw Error(
      place,
      fmt::format("'{}' could be a parameter, or the column '{}' of {}", name, column,
                  source.name()),
      fmt::format("Write {} for the column, or for a parameter add {} = {{}} to [parameters].",
                  column, name));
}

Habits habits_of_response(const KnownNames& known, const Source& source) {
  Habits habits;
  for (const std::string& typed : known.response)
    if (const auto column = find_column(typed, source.columns())) habits.add(typed, *column);
  return habits;
}

}  // namespace

SymbolColumns columns_of_symbols(const Formula& formula, const KnownNames& known,
                                 const Source& source, std::string_view place) {
  const auto name_of = [&](std::size_t i) -> const std::string& { return formula.symbols[i].name; };
  Habits habits = habits_of_response(known, source);

  SymbolColumns columns;
  std::vector<std::size_t> doubtful;
  bool spells_a_predictor = false;
  for (std::size_t i = 0; i < formula.symbols.size(); ++i) {
    const std::string& name = name_of(i);
    if (formula.symbols[i].is_indicator()) {
      columns.emplace_back(name);
      continue;
    }
    auto& column = columns.emplace_back(find_column(name, source.columns()));
    const bool is_parameter = contains(known.parameters, name);
    if (!column) {
      if (!is_parameter) refuse_undecodable_column(name, source, place);
    } else if (normal_form(*column) == normal_form(name)) {
      habits.add(name, *column);
      spells_a_predictor = true;
    } else if (is_parameter || contains(known.response, *column) ||
               std::ranges::count(formula.symbols, *column, &Symbol::name) > 0) {
      column.reset();
    } else if (is_letter(name) && lower_case(name)[0] != 'x' &&
               !contains(known.predictors, *column)) {
      doubtful.push_back(i);
    }
  }

  std::vector<std::size_t> needed;
  std::erase_if(doubtful, [&](std::size_t i) {
    if (is_redundant(formula, columns, i)) needed.push_back(i);
    return !needed.empty() && needed.back() == i;
  });
  // A formula needs a column.
  const auto is_column = [](const std::optional<std::string>& each) { return each.has_value(); };
  if (doubtful.size() == 1 && std::ranges::count_if(columns, is_column) == 1) return columns;
  for (const std::size_t i : doubtful) {
    const std::string& name = name_of(i);
    const bool has_needed_sibling = is_numbered(name) && std::ranges::any_of(needed, [&](auto k) {
                                      return name_of(k)[0] == name[0];
                                    });
    const bool may_be_well = is_numbered(name) && habits.uses_wells;
    // Where no other name has the data's case either, the header has merely changed its case.
    const bool stands_out = is_numbered(name) ? habits.spells_a_column : spells_a_predictor;
    if (may_be_well && habits.spells_wells && !has_needed_sibling)
      columns[i].reset();
    else if (may_be_well || (stands_out && !has_needed_sibling))
      refuse_unclear(name, *columns[i], source, place);
  }
  return columns;
}

}  // namespace nestim
