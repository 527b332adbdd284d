// A plan as the user wrote it. Names are still text: the problem stage resolves them.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <nestim/data/source.hpp>

namespace nestim {

// Keys of a TOML table, in the order written.
template <class Value>
using Entries = std::vector<std::pair<std::string, Value>>;

// Null if the key is not there.
template <class Value>
const Value* find_entry(const Entries<Value>& entries, std::string_view key) {
  for (const auto& entry : entries)
    if (entry.first == key) return &entry.second;
  return nullptr;
}

struct EventPlan {
  std::string column;
  std::string observed;   // the label as text: 1 is "1", true is "true"
  std::string condition;  // instead of those two
};

struct ChoicePlan {
  std::string column;
  std::string upper;  // the label as text
};

struct DataPlan {
  std::string file;  // already relative to the working directory; "-" is standard input
  FileFormat format;
  std::string response;
  std::vector<std::string> by;
  std::string where;
  std::optional<EventPlan> event;
  std::optional<std::pair<std::string, std::string>> interval;
  std::string count;
  std::optional<double> truncate_lower, truncate_upper;
  std::optional<double> resolution;
  std::string sigma;
  Entries<std::string> sigma_x;
  std::string truncate_lower_column, truncate_upper_column;  // instead of the numbers
  // What a family reads beside the response, such as trials: one number for all rows, or a column.
  Entries<std::variant<double, std::string>> inputs;
  std::optional<ChoicePlan> choice;
  Entries<std::string> compute;  // new columns, and their formulas

  bool truncates_by_row() const {
    return !truncate_lower_column.empty() || !truncate_upper_column.empty();
  }
};

// The distribution of a regression whose plan names none.
inline constexpr std::string_view usual_noise = "normal";

// An objective, an estimator or a minimizer with its options.
struct PluginPlan {
  std::string name;  // empty: inherit, or let the framework choose
  Entries<std::variant<double, std::string>> options;
};

// In the order of LinkFunction.
inline constexpr std::array<std::string_view, 4> link_names{"identity", "log", "logit", "probit"};

struct ModelPlan {
  std::vector<std::string> distributions;  // empty: usual_noise, with a formula or a curve
  std::string formula;
  std::string curve;
  std::string link;         // one of link_names, or empty
  std::string log_density;  // instead of all those

  // An objective without data is one of these three instead.
  std::vector<std::string> minimize;   // terms to add
  std::vector<std::string> residuals;  // terms to square and add
  PluginPlan objective;

  std::vector<std::string> constraints;
  std::vector<double> optimum;  // the known values that count as solved
  std::string name;             // needed where a plan has several models

  std::vector<std::string> correlated;  // random parameters

  bool is_objective() const {
    return !minimize.empty() || !residuals.empty() || !objective.name.empty();
  }
  bool is_empty() const {
    return distributions.empty() && formula.empty() && curve.empty() && log_density.empty() &&
           !is_objective();
  }
};

struct PriorPlan {
  std::string distribution;
  Entries<double> parameters;
};

struct ParameterPlan {
  std::optional<double> start, lower, upper, fixed;
  std::optional<PriorPlan> prior;
  std::vector<std::string> per;
  std::string formula;
  std::vector<std::string> reference;  // a label for each column of its factor
  std::vector<std::string> random;     // columns
};

// Among minimizers, the name of the default search.
inline constexpr std::string_view default_search = "auto";

struct LevelPlan {
  std::vector<std::string> parameters;
  PluginPlan estimator, minimizer;
  std::vector<PluginPlan> then;      // the rest of a chain that `minimizer` begins
  std::vector<PluginPlan> fallback;  // a chain that runs if that one fails
};

struct StrategyPlan {
  std::string name = "default";
  PluginPlan estimator, minimizer;
  std::vector<LevelPlan> levels;           // outermost first; empty for flat
  std::vector<PluginPlan> then, fallback;  // as in a level
  std::size_t starts = 1;
  bool raw = false;       // a minimizer gets the problem in its own units, and runs once
  std::size_t nodes = 0;  // for each random effect; 0: as many as the estimates need
};

enum class Intervals { none, wald, profile, bootstrap };

inline constexpr std::array<std::string_view, 4> intervals_names{"none", "wald", "profile",
                                                                 "bootstrap"};

constexpr std::string_view name_of(Intervals intervals) {
  return intervals_names[static_cast<std::size_t>(intervals)];
}

// What `at` gives one name: a covariate's values, or a column's levels.
struct AtPlan {
  std::vector<std::variant<double, std::string>> values;
  bool is_list = false;  // even of one value, which then appears in names
};

struct InferencePlan {
  std::optional<Intervals> intervals;  // if unset, profile for fit and none for simulate
  double level = 0.95;
  std::size_t resamples = 1000;
  Entries<std::string> derived;
  Entries<AtPlan> at;
  bool orthogonal_error = false;
  Entries<std::vector<std::string>> tests;  // the restrictions of each
  bool bootstrap_tests = false;             // even where the usual p-value holds
  bool goodness_of_fit = false;
};

// Some drawn values are moved before they are recorded.
struct OutliersPlan {
  double add = 0;
  std::vector<std::size_t> rows;  // from 1
  std::optional<double> share;    // instead of rows: the chance of each
};

struct SimulatePlan {
  Entries<std::vector<double>> truth;
  std::vector<std::size_t> n;
  std::size_t replications = 1000;
  std::optional<OutliersPlan> outliers;
};

struct FiguresPlan {
  // By the name of a column or a parameter.
  Entries<std::string> titles, units;
  Entries<bool> is_logarithmic;
  // The labels to draw, for some columns of `by`. An empty key stands for the first column.
  Entries<std::vector<std::string>> groups;
  std::vector<std::string> show;  // of figure_kinds; empty: those that suit the model

  bool shows(std::string_view kind, bool suits_model = true) const;
};

struct Plan {
  std::string name;  // the file's name without .toml
  DataPlan data;
  ModelPlan model;
  Entries<ParameterPlan> parameters;
  std::vector<StrategyPlan> strategies;  // empty: one default strategy
  InferencePlan inference;
  std::optional<SimulatePlan> simulate;
  FiguresPlan figures;
  std::uint64_t seed = 1;  // simulate.seed, inference.seed or --seed

  std::vector<ModelPlan> rivals;  // the models after the first
  // By a model's name: settings that take the place of those in `parameters`, for it alone.
  Entries<Entries<ParameterPlan>> own_parameters;

  // Where each key was written ("plan.toml:12", or a flag), by its path, such as
  // "parameters.shape.start" or "strategy.0.levels.1.minimizer". The empty path names the plan.
  std::map<std::string, std::string, std::less<>> places;
  // The place of the key, or of the nearest table that holds it.
  std::string place(std::string_view path) const;
};

}  // namespace nestim
