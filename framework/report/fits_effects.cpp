#include <algorithm>
#include <cmath>
#include <optional>

#include <fmt/format.h>

#include <nestim/report/fits_columns.hpp>
#include <nestim/report/fits_effects.hpp>
#include <nestim/report/writers/numbers.hpp>
#include <nestim/support/names.hpp>

namespace nestim {
namespace {

std::string quadrature_in_words(std::size_t fewest, std::size_t most) {
  return fmt::format("adaptive Gauss-Hermite quadrature, with {}{} nodes for each effect",
                     fewest == most ? "" : fmt::format("{} to ", fewest), most);
}

// "254.2 (308)"
std::string effect_with_level(const ColumnEffects& column, std::size_t index, bool is_deviation) {
  const Effect& effect = column.effects[index];
  const double value = is_deviation ? effect.deviation : effect.estimate;
  const Digits digits(value,
                      last_place(is_deviation ? effect.deviation_std_error : effect.std_error));
  return fmt::format("{} ({})", digits(value), column.levels[index / column.parameters.size()]);
}

void add_outermost_levels(const ColumnEffects& column, std::size_t parameter, TextTable& table) {
  std::vector<std::size_t> own;
  for (std::size_t i = parameter; i < column.effects.size(); i += column.parameters.size())
    own.push_back(i);
  const bool is_deviation = std::ranges::any_of(
      own, [&](std::size_t i) { return std::isnan(column.effects[i].estimate); });
  const auto value_of = [&](std::size_t i) {
    return is_deviation ? column.effects[i].deviation : column.effects[i].estimate;
  };
  const auto [least, greatest] = std::ranges::minmax(own, {}, value_of);
  table.add(fmt::format("{}{}", is_deviation ? "deviation of " : "", column.parameters[parameter]));
  table.add(column.column);
  table.add(std::to_string(column.levels.size()));
  const bool are_alike = value_of(least) == value_of(greatest);
  table.add(are_alike ? "all alike" : effect_with_level(column, least, is_deviation));
  table.add(are_alike ? "" : effect_with_level(column, greatest, is_deviation));
}

}  // namespace

std::string integration_in_words(const Fits& fits) {
  const auto is_used = [&](std::string_view method) {
    return std::ranges::any_of(fits.fits,
                               [&](const Fit& fit) { return fit.integration.method == method; });
  };
  std::vector<std::size_t> nodes;
  for (const Fit& fit : fits.fits)
    if (fit.integration.method == "quadrature") nodes.push_back(fit.integration.nodes);
  std::vector<std::string> methods;
  if (is_used("exact")) methods.emplace_back("exact");
  if (is_used("laplace")) methods.emplace_back("Laplace's method");
  if (!nodes.empty())
    methods.push_back(quadrature_in_words(std::ranges::min(nodes), std::ranges::max(nodes)));
  if (is_used("trapezoid"))
    methods.emplace_back("the trapezoid rule, over all of each group's modes");
  return methods.empty() ? "" : list_in_words(methods, "or");
}

void write_effects(const Fits& fits, FitRows rows, const Sink& sink) {
  const FitColumns keys = key_columns(fits, rows);
  TextTable table;
  add_columns(table, keys);
  table.add_column("effect");
  table.add_column("over");
  table.add_column("levels", Align::right);
  table.add_column("least (level)");
  table.add_column("greatest (level)");
  for (const Fit* fit : rows) {
    const Fit* once = fit;
    for (const ColumnEffects& column : fit->effects) {
      for (std::size_t k = 0; k < column.parameters.size(); ++k, once = nullptr) {
        add_cells(table, keys, once);
        add_outermost_levels(column, k, table);
      }
    }
  }
  if (table.rows() == 0) return;
  sink("\n");
  table.write(sink);
  sink("JSON and CSV have every level, with its standard error.\n");
}

void write_effects(const Fit& fit, JsonWriter& json) {
  if (fit.integration.method.empty()) return;
  json.key("integration").text(fit.integration.method).key("nodes");
  fit.integration.nodes > 0 ? json.integer(fit.integration.nodes) : json.null();
  json.key("effects").begin_object(on_lines);
  for (const ColumnEffects& column : fit.effects) {
    json.key(column.column).begin_object(on_lines);
    auto effect = column.effects.begin();
    for (const std::string& level : column.levels) {
      json.key(level).begin_object();
      for (const std::string& parameter : column.parameters) {
        const auto& [estimate, std_error, lower, upper, deviation, deviation_std_error] = *effect++;
        json.key(parameter).begin_object().key("estimate").number(estimate);
        json.key("std_error").number(std_error).key("lower").number(lower);
        json.key("upper").number(upper).key("deviation").number(deviation);
        json.key("deviation_std_error").number(deviation_std_error).end();
      }
      json.end();
    }
    json.end();
  }
  json.end();
}

EffectColumns::EffectColumns(const Fits& fits) : intervals_(fits.intervals) {
  if (!integration_in_words(fits).empty())
    titles_ = {"integration",      "nodes",     "effect_column",       "effect_level",
               "effect_parameter", "deviation", "deviation_std_error", "intervals"};
}

void EffectColumns::write(const Fit& fit, const Estimate& term, const EffectCells& cells,
                          CsvWriter& csv) const {
  if (titles_.empty()) return;
  const auto& [method, nodes] = fit.integration;
  csv.text(method).number(nodes > 0 ? static_cast<double>(nodes) : not_a_number);
  csv.text(cells.column).text(cells.level).text(cells.parameter);
  csv.number(cells.deviation).number(cells.deviation_std_error);
  const bool is_effect = !cells.column.empty() && !std::isnan(term.lower);
  if (is_effect || term.is_wald)
    csv.text("wald");
  else
    csv.text(term.has_interval ? intervals_ : "");
}

void each_effect(const Fit& fit,
                 const std::function<void(const Estimate&, const EffectCells&)>& take) {
  for (const ColumnEffects& column : fit.effects) {
    auto effect = column.effects.begin();
    for (const std::string& level : column.levels) {
      for (const std::string& parameter : column.parameters) {
        const auto& [estimate, std_error, lower, upper, deviation, deviation_std_error] = *effect++;
        take({fmt::format("{}[{}={}]", parameter, column.column, level), estimate, std_error, lower,
              upper},
             {column.column, level, parameter, deviation, deviation_std_error});
      }
    }
  }
}

}  // namespace nestim
