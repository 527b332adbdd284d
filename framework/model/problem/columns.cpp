#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nestim/model/problem/columns.hpp>
#include <nestim/model/problem/computed.hpp>
#include <nestim/model/problem/made_columns.hpp>
#include <nestim/plan/unsuited.hpp>
#include <nestim/support/lists.hpp>
#include <nestim/support/names.hpp>

namespace nestim {
namespace {

std::string only_numeric_column(const Columns& columns, const Plan& plan, const Source& source) {
  const Selection used = columns.selection(plan);
  std::vector<std::string> candidates = source.numeric_columns();
  for (const auto* taken : {&used.numbers, &used.open_ends, &used.labels})
    for (const std::string& name : *taken) std::erase(candidates, name);
  if (candidates.size() == 1) return candidates.front();
  // Reading a lone column will show the very cell that is not a number.
  if (source.columns().size() == 1) return source.columns().front();
  if (const auto y = find_column("y", candidates); y && !plan.model.curve.empty()) return *y;
  throw Error(plan.place("data"),
              fmt::format("it is not clear which column of {} to fit", source.name()),
              fmt::format("Name it with --response, or `response` in [data]: {}.",
                          list_in_words(candidates.empty() ? source.columns() : candidates, "or")));
}

}  // namespace

Formula formula_of_column(const std::string& column, bool logarithm) {
  Formula formula{.nodes = {{.code = NESTIM_OP_PARAMETER}}, .symbols = {{.name = column}}};
  if (logarithm) formula.nodes.push_back({.code = NESTIM_OP_LOG});
  return formula;
}

std::size_t Columns::use_predictor(const std::string& column) {
  return add_once(predictors, column);
}

std::size_t Columns::use_factor(const std::vector<std::string>& columns) {
  const std::size_t index = add_once(factor_columns, columns);
  if (index == factors.size()) factors.push_back(fmt::format("{}", fmt::join(columns, ", ")));
  return index;
}

std::size_t Columns::use_indicator(const Indicator& indicator) {
  if (std::ranges::count(indicators, indicator.name, &Indicator::name) == 0)
    indicators.push_back(indicator);
  return use_predictor(indicator.name);
}

std::size_t Columns::use_input(const FamilyInput& input) { return add_once(inputs, input); }

Selection Columns::selection(const Plan& plan) const {
  Selection selection = ingredients_of(*this);
  selection.where = where;
  selection.where_place = plan.place("data.where");
  return selection;
}

Selection Columns::used() const {
  Selection selection;
  const auto add = [](std::vector<std::string>& list, const std::vector<std::string>& names) {
    for (const std::string& name : names)
      if (!name.empty()) add_once(list, name);
  };
  if (response && lower.empty())
    for (const Symbol& symbol : response->symbols) add_once(selection.numbers, symbol.name);
  add(selection.numbers, predictors);
  add(selection.numbers, predictor_sigmas);
  add(selection.numbers, {count, sigma});
  add(selection.open_ends, {lower, upper, window_lower, window_upper});
  add(selection.labels, by);
  add(selection.labels, factors);
  add(selection.labels, {event});
  for (const FamilyInput& input : inputs)
    add(input.has_labels ? selection.labels : selection.numbers, {input.column});
  return selection;
}

Columns named_columns(const Plan& plan, const Source& source) {
  const DataPlan& data = plan.data;
  const auto column = [&](const std::string& typed, std::string_view key) {
    return typed.empty() ? typed : require_column(typed, source, plan.place(key));
  };
  Columns columns;
  for (const std::string& typed : data.by) add_once(columns.by, column(typed, "data.by"));
  if (data.event) {
    const auto& [typed, observed, condition] = *data.event;
    columns.event = condition.empty() ? column(typed, "data.event") : condition;
  }
  compile_computed(columns, plan, source);
  if (data.interval) {
    columns.lower = column(data.interval->first, "data.interval");
    columns.upper = column(data.interval->second, "data.interval");
  }
  columns.window_lower = column(data.truncate_lower_column, "data.truncate.lower");
  columns.window_upper = column(data.truncate_upper_column, "data.truncate.upper");
  columns.count = column(data.count, "data.count");
  columns.sigma = column(data.sigma, "data.sigma");
  return columns;
}

void choose_predictor_sigmas(Columns& columns, const Plan& plan, const Source& source) {
  const std::string place = plan.place("data.sigma_x");
  columns.predictor_sigmas.resize(columns.predictors.size());
  for (const auto& [typed, sigma] : plan.data.sigma_x) {
    const auto predictor = find_column(typed, columns.predictors);
    if (!predictor)
      throw Unsuited(
          Unsuited::Entry::sigma_x, typed,
          Error(place, fmt::format("sigma_x names '{}', which is not a predictor", typed),
                suggestion(typed, columns.predictors)));
    columns.predictor_sigmas[columns.use_predictor(*predictor)] =
        require_column(sigma, source, place);
  }
}

void choose_response(Columns& columns, const Plan& plan, const Source& source,
                     const std::optional<Formula>& left_side, bool logarithm) {
  const std::string formula_place = plan.place("model.formula");
  if (plan.data.interval) {
    // The left side's name stands for each end in turn.
    if (logarithm) columns.response = formula_of_column("y", true);
    if (left_side && left_side->nodes.size() > 1) columns.response = left_side;
    columns.response_text = fmt::format("{} to {}", columns.lower, columns.upper);
    return;
  }
  const std::string named =
      plan.data.response.empty()
          ? ""
          : require_column(plan.data.response, source, plan.place("data.response"));
  if (!left_side) {
    const std::string column = named.empty() ? only_numeric_column(columns, plan, source) : named;
    columns.response = formula_of_column(column, logarithm);
    columns.response_text = logarithm ? fmt::format("log({})", column) : column;
    return;
  }
  columns.response = *left_side;
  std::vector<Symbol>& symbols = columns.response->symbols;
  if (symbols.empty())
    throw Error(formula_place, "the left side of the formula has no column in it",
                "Write the response there, as in y ~ a + b*x.");
  for (Symbol& symbol : symbols) symbol.name = require_column(symbol.name, source, formula_place);
  if (!named.empty() && std::ranges::find(symbols, named, &Symbol::name) == symbols.end())
    throw Unsuited(Unsuited::Entry::response, "",
                   Error(plan.place("data.response"),
                         fmt::format("the response is '{}', but the formula describes '{}'", named,
                                     symbols.front().name),
                         "Leave `response` out: the formula names it."));
  const std::string text = plan.model.formula.substr(0, plan.model.formula.find('~'));
  columns.response_text = text.substr(0, text.find_last_not_of(' ') + 1);
}

}  // namespace nestim
