// Curve plugins, driven through the ABI.
#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <nestim/formula/formula.hpp>
#include <nestim/formula/program.hpp>
#include <nestim/registry/registry.hpp>
#include <nestim/sdk/plugin.hpp>

namespace nestim::testing {

using Values = std::vector<double>;
using Columns = std::vector<Values>;

inline std::vector<Registry> registry_per_level() {
  std::vector<Registry> registries;
  for (const CpuLevel level : cpu_levels)
    if (level <= supported_cpu_level())
      registries.emplace_back(RegistrySettings{{NESTIM_PLUGIN_DIR}, level});
  return registries;
}

inline std::vector<const double*> pointers_to(const Columns& columns) {
  std::vector<const double*> pointers;
  for (const Values& column : columns) pointers.push_back(column.data());
  return pointers;
}

// A formula whose symbols are the given parameters and then the predictors, used or not.
class TypedCurve {
 public:
  TypedCurve(const std::string& text, const std::vector<std::string>& parameters,
             const std::vector<std::string>& predictors, bool in_predictors)
      : variables(parameters.size() + (in_predictors ? predictors.size() : 0)) {
    std::string prefix;
    for (const auto* names : {&parameters, &predictors}) {
      for (const std::string& name : *names) {
        (names == &parameters ? parameters_ : predictors_)
            .push_back(parameters_.size() + predictors_.size());
        prefix += "0*" + name + " + ";
      }
    }
    const Formula formula = parse_formula(prefix + text, "");
    columns.push_back(formula);
    for (std::size_t i = 0; i < variables; ++i) columns.push_back(formula.derivative(i));
    for (std::size_t i = 0; i < variables; ++i)
      for (std::size_t j = 0; j <= i; ++j) columns.push_back(columns[1 + j].derivative(i));
  }

  Program program() const {
    return {columns[0], parameters_, predictors_, variables > parameters_.size()};
  }
  std::vector<std::size_t> linear() const { return linear_symbols(columns[0], parameters_); }

  double at(std::size_t column, Values point, const Columns& predictors, std::size_t row) const {
    for (const Values& predictor : predictors) point.push_back(predictor[row]);
    return columns[column].evaluate(point);
  }

  std::size_t variables;
  std::vector<Formula> columns;

 private:
  std::vector<std::size_t> parameters_, predictors_;
};

class RunningCurve {
 public:
  RunningCurve(const CurvePlugin& plugin, const nestim_program* program, bool in_predictors)
      : curve_(*plugin.functions) {
    REQUIRE(curve_.create(program, in_predictors, &instance_) == NESTIM_OK);
  }
  RunningCurve(const RunningCurve&) = delete;
  ~RunningCurve() { curve_.destroy(instance_); }

  void bind(const Columns& predictors) {
    predictors_ = &predictors;
    REQUIRE(curve_.bind(instance_, pointers_to(predictors).data(), predictors[0].size()) ==
            NESTIM_OK);
  }

  void set(const Values& parameters) {
    parameters_ = parameters;
    REQUIRE(curve_.set(instance_, Values(parameters).data()) == NESTIM_OK);
  }

  Values values(std::size_t count) {
    const double* column = nullptr;
    REQUIRE(curve_.rows(instance_, 0, count, 0, &column) == NESTIM_OK);
    return {column, column + count};
  }

  // Checks a block against scalar arithmetic.
  void check(const TypedCurve& typed, std::size_t first, std::size_t count, unsigned order) {
    std::vector<const double*> columns(column_count(typed.variables, order));
    REQUIRE(curve_.rows(instance_, first, count, order, columns.data()) == NESTIM_OK);
    for (std::size_t column = 0; column < columns.size(); ++column) {
      for (std::size_t row = 0; row < count; ++row) {
        const double expected = typed.at(column, parameters_, *predictors_, first + row);
        const double found = columns[column] == nullptr ? 0 : columns[column][row];
        if (found == expected || (std::isnan(found) && std::isnan(expected))) continue;
        if (std::abs(found - expected) < 1e-12 * (1 + std::abs(expected))) continue;
        FAIL("column ", column, ", row ", first + row, ": ", found, " is not ", expected);
      }
    }
  }

 private:
  const nestim_curve& curve_;
  void* instance_ = nullptr;
  const Columns* predictors_ = nullptr;
  Values parameters_;
};

}  // namespace nestim::testing
