// A plan's model with every name resolved and every plugin loaded. It holds no data, never
// changes, and is shared by all threads.
#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <nestim/formula/program.hpp>
#include <nestim/model/columns/kernels.hpp>
#include <nestim/registry/distribution.hpp>
#include <nestim/sdk/plugin.hpp>

namespace nestim {

struct Interval {
  double lower = -infinity, upper = infinity;

  bool is_everything() const { return lower == -infinity && upper == infinity; }
};

// A density over one parameter.
struct Prior {
  Distribution distribution;
  std::vector<double> parameters;
};

// What a plan can name in [parameters]. With `factor` it stands for one coefficient per level.
struct Parameter {
  std::string name;
  std::uint32_t role = NESTIM_SHAPE;
  Interval domain;  // open, from the plugin
  Interval bounds;  // closed, from the plan
  std::optional<double> start, fixed;
  std::optional<Prior> prior;
  std::optional<std::size_t> factor;    // an index into Columns::factors
  std::optional<std::size_t> argument;  // the distribution's parameter that it is, if any
  bool linear = false;                  // its curve is linear in all such parameters together
};

// A typed formula or a compiled curve.
struct Curve {
  CurvePlugin plugin;
  std::vector<std::size_t> parameters;  // indices into Problem::parameters
  std::vector<std::size_t> predictors;  // indices into Columns::predictors
  // Both are empty for a compiled curve. Few fits need derivatives in the predictors too.
  std::shared_ptr<const Program> program;
  std::function<Program()> compile_in_predictors;
};

// Where one parameter of the distribution comes from: a Parameter as it stands, or a curve.
struct Argument {
  std::size_t parameter = 0;
  std::optional<Curve> curve;
};

// The standard deviation of a least-squares regression, which is never searched for.
struct Noise {
  std::string name;  // empty where each row's sigma is known
  std::optional<double> fixed;

  bool is_estimated() const { return !name.empty() && !fixed; }
};

struct Problem {
  std::string name;
  Distribution distribution;
  const ColumnKernels* kernels = nullptr;
  std::vector<Parameter> parameters;
  std::vector<Argument> arguments;  // in least squares only the first
  std::optional<Noise> squares;     // set for a least-squares regression
  Interval window;                  // values outside could not have been recorded
  bool censored = false;
  double resolution = 0;  // the step to which values are rounded, if they are
  std::string caution;    // said with every fit

  bool has_curves() const {
    return std::ranges::any_of(arguments,
                               [](const Argument& each) { return each.curve.has_value(); });
  }
  bool has_factors() const {
    return std::ranges::any_of(parameters,
                               [](const Parameter& each) { return each.factor.has_value(); });
  }
  bool is_identical() const { return !has_curves() && !has_factors(); }
  bool has_shift() const { return distribution.parameters()[0].role == NESTIM_SHIFT; }
  // The support starts at zero, or at the shift.
  bool is_positive() const { return distribution.end(Side::lower).kind != SupportEnd::Kind::none; }
  // The argument that a model's formula describes.
  std::size_t described_argument() const { return has_shift() ? 1 : 0; }
};

}  // namespace nestim
