// A plan's model with every name resolved and every plugin loaded. It holds no data, never
// changes, and is shared by all threads.
#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <nestim/formula/program.hpp>
#include <nestim/formula/tape.hpp>
#include <nestim/model/columns/kernels.hpp>
#include <nestim/optimize/solution.hpp>
#include <nestim/registry/distribution.hpp>
#include <nestim/sdk/plugin.hpp>

namespace nestim {

// Of one fit; and wherever a matrix has an entry for every pair of them.
inline constexpr std::size_t most_coefficients = 250'000;
inline constexpr std::size_t most_dense_coefficients = 2000;

// A density over one parameter.
struct Prior {
  Distribution distribution;
  std::vector<double> parameters;
};

// The settings of some levels of a parameter, which take the place of its own.
struct LevelSettings {
  // One label for each of the factor's columns, or nothing for any; or else the whole level.
  std::vector<std::optional<std::string>> labels;
  Interval bounds;
  std::optional<double> start, fixed;
  std::optional<Prior> prior;
  bool is_reference = false;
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
  std::optional<Side> pivot;            // the end of the support that it is, if any
  bool moves_support = false;           // it moves an end, of which it is not the pivot
  bool linear = false;                  // its curve is linear in all such parameters together
  std::vector<LevelSettings> levels;    // Model::parameter() applies them to each coefficient

  bool has_prior() const {
    return prior || std::ranges::any_of(
                        levels, [](const LevelSettings& level) { return level.prior.has_value(); });
  }
};

// A curve's formula, and which of its symbols each of the curve's parameters and predictors is.
struct TypedCurve {
  Formula formula;
  std::vector<std::size_t> parameters, predictors;
};

// A typed formula or a compiled curve.
struct Curve {
  CurvePlugin plugin;
  std::vector<std::size_t> parameters;  // indices into Problem::parameters
  std::vector<std::size_t> predictors;  // indices into Columns::predictors
  // These are empty for a compiled curve. Few fits need derivatives in the predictors too.
  std::shared_ptr<const Program> program;
  std::function<Program()> compile_in_predictors;
  std::shared_ptr<const TypedCurve> typed;
};

// Where one parameter of the distribution comes from: a Parameter as it stands, a curve, or the
// column of each response's own sigma.
struct Argument {
  std::size_t parameter = 0;
  std::optional<Curve> curve;
  bool is_known_sigma = false;
  LinkFunction link = LinkFunction::identity;  // the curve is this function of the argument

  bool is_plain() const { return !curve && !is_known_sigma; }
  // The indices into Problem::parameters of all that it depends on.
  std::span<const std::size_t> parameters() const {
    if (curve) return curve->parameters;
    return {&parameter, is_known_sigma ? 0U : 1U};
  }
};

// A formula of parameters alone.
struct Expression {
  Tape tape;
  // For each of its inputs: an index into Problem::parameters, and the name, which may have a
  // level.
  std::vector<std::size_t> parameters;
  std::vector<std::string> names;
};

// Its term must be 0, or at most 0.
struct Constraint {
  Expression term;
  std::string text;
  bool is_equality;
  bool is_reversed;  // the term is the right side less the left
};

// A function to minimize without data: a sum of terms or of their squares, or else a plugin.
struct PlainObjective {
  bool is_squares = false;
  std::vector<Expression> terms;
  ObjectivePlugin plugin;
  std::vector<double> options;
};

struct RandomEffects;

struct Problem {
  std::string name;
  Distribution distribution;
  const ColumnKernels* kernels = nullptr;
  std::vector<Parameter> parameters;
  std::vector<Argument> arguments;
  std::vector<std::size_t> inputs;  // for each of the family's data, an index into Columns::inputs
  bool is_typed = false;            // its one argument is the log-density, and it has no response
  std::vector<Constraint> constraints;
  std::string link;  // as the plan names it; empty if it names none
  // What each name with a formula in [parameters] stands for, in parameters and predictors alone.
  std::vector<std::pair<std::string, Formula>> definitions;
  // If there is one, the problem has no arguments and no rows.
  std::shared_ptr<const PlainObjective> objective;
  std::shared_ptr<const RandomEffects> random;  // null if no parameter is random

  // A regression with normal errors offers least squares. Unless each row's sigma is known, its sd
  // is then the last parameter.
  bool is_least_squares = false;
  std::optional<std::size_t> residual_sd;
  Distribution normal;           // of a problem with curves, which start from least squares
  Interval window;               // values outside could not have been recorded
  bool has_row_windows = false;  // each row has a window of its own instead
  bool censored = false;
  double resolution = 0;  // the step to which values are rounded, if they are
  std::string caution;    // said with every fit

  bool estimates_residual_sd() const { return residual_sd && !parameters[*residual_sd].fixed; }
  bool is_sum_of_squares() const {
    return is_least_squares || (objective && objective->is_squares);
  }
  // Whether some argument differs between the rows of a cell.
  bool has_curves() const { return !std::ranges::all_of(arguments, &Argument::is_plain); }
  bool has_factors() const {
    return std::ranges::any_of(parameters,
                               [](const Parameter& each) { return each.factor.has_value(); });
  }
  // Whether several arguments depend on the parameter.
  bool is_shared(std::size_t parameter) const {
    return std::ranges::count_if(arguments, [=](const Argument& each) {
             return std::ranges::count(each.parameters(), parameter) > 0;
           }) > 1;
  }
  bool is_truncated() const { return has_row_windows || !window.is_everything(); }
  // Whether the family reads a column that is no part of the response.
  bool has_given_inputs() const {
    return inputs.size() > (distribution.choice_count() > 0 ? 1 : 0);
  }
  // Every row has the same parameters, which are the coefficients.
  bool is_iid() const { return !has_curves() && !has_factors() && !random; }
  // Without settings or differences between rows, every exchange of components is a symmetry.
  bool may_tell_components_apart() const {
    return !is_iid() || std::ranges::any_of(parameters, [](const Parameter& each) {
      return each.fixed || each.prior || !each.bounds.is_everything();
    });
  }
  bool has_shift() const { return distribution.parameters()[0].role == NESTIM_SHIFT; }
  // The support starts at zero.
  bool is_positive() const {
    const SupportEnd& end = distribution.end(Side::lower);
    return end.kind == SupportEnd::Kind::constant && end.value == 0;
  }
  // The argument that a model's formula describes.
  std::size_t described_argument() const {
    if (!distribution.components().empty()) return distribution.components()[0].described;
    return has_shift() ? 1 : 0;
  }
};

}  // namespace nestim
