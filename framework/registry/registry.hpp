// Finds plugins by file name and loads each one when it is first asked for.
#pragma once

#include <array>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <nestim/registry/cpu_level.hpp>
#include <nestim/registry/distribution.hpp>
#include <nestim/registry/instance.hpp>
#include <nestim/registry/plugin.hpp>

namespace nestim {

// The kinds of plugin that a plan can name.
inline constexpr std::array<std::uint32_t, 5> named_kinds{
    NESTIM_KIND_DISTRIBUTION, NESTIM_KIND_CURVE, NESTIM_KIND_OBJECTIVE, NESTIM_KIND_ESTIMATOR,
    NESTIM_KIND_MINIMIZER};
// The curve plugin that evaluates typed formulas.
inline constexpr std::string_view evaluator_name = "formula";

struct NameTree;

struct RegistrySettings {
  // Searched in order, before NESTIM_PLUGIN_PATH and the bundled plugins. The first match wins.
  std::vector<std::filesystem::path> directories;
  // The highest CPU tier to use. By default NESTIM_CPU_LEVEL, or else the best that this CPU runs.
  std::optional<CpuLevel> level;
  // Plugins in the program's own memory, which come before any file. They must last, unchanged, as
  // long as the process. The constructor throws an Error if one is unfit.
  std::vector<const nestim_plugin*> entries;
};

// Safe to use from several threads. But for callables, what it returns lasts as long as the
// process. A name that cannot be served throws an Error at `place`, with the nearest valid name.
class Registry {
 public:
  // It lists the bundled plugins once in a process, and any other directory each time.
  Registry() : Registry(RegistrySettings{}) {}
  explicit Registry(const RegistrySettings& settings);

  // The name may have parts and options: mixture(normal, normal).
  Distribution distribution(std::string_view name, std::string_view place = {}) const;
  // An instance of a plugin that makes them. It lasts as long as a copy of the result does.
  Distribution make_distribution(std::string_view name, const Recipe& recipe,
                                 std::string_view place = {}) const;
  CurvePlugin curve(std::string_view name, std::string_view place = {}) const;
  ObjectivePlugin objective(std::string_view name, std::string_view place = {}) const;
  EstimatorPlugin estimator(std::string_view name, std::string_view place = {}) const;
  MinimizerPlugin minimizer(std::string_view name, std::string_view place = {}) const;

  // The one curve plugin that curve() does not offer.
  CurvePlugin formula_evaluator() const;
  const Library& kernels(std::string_view name) const;

  // The plugins of a kind (NESTIM_KIND_...) on the search path, sorted, without loading any.
  std::vector<std::string> installed(std::uint32_t kind) const;
  // Every name that a plan may use for a kind, with shifted-NAME and NAME:METHOD. Loads them all,
  // and leaves out those that are broken.
  std::vector<std::string> names(std::uint32_t kind) const;
  // The distributions that have no name of their own, but make one from parts.
  std::vector<std::string> combinators() const;
  // The plugin of a name that installed() gives, whatever its kind.
  const Library& library(std::uint32_t kind, std::string_view name,
                         std::string_view place = {}) const;

  // With one more plugin, which comes before all others and lasts as long as a copy of the result.
  Registry with(std::shared_ptr<const Library> callable) const;
  bool has_callables() const;

 private:
  struct State;

  Distribution as_spelled(const NameTree& tree, std::string_view place) const;

  std::shared_ptr<State> state_;
};

}  // namespace nestim
