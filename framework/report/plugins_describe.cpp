#include <algorithm>
#include <initializer_list>
#include <utility>

#include <fmt/format.h>

#include <nestim/registry/options.hpp>
#include <nestim/registry/variables.hpp>
#include <nestim/report/plugins.hpp>
#include <nestim/support/error.hpp>

namespace nestim {
namespace {

std::vector<std::string> those_true(std::initializer_list<std::pair<bool, const char*>> claims) {
  std::vector<std::string> names;
  for (const auto& [holds, name] : claims)
    if (holds) names.emplace_back(name);
  return names;
}

PluginRow row_of(const std::string& name, const Library& library) {
  PluginRow row{.kind = std::string(kind_name(library.entry->kind)),
                .name = name,
                .summary = library.entry->summary ? library.entry->summary : "",
                .cpu_level = std::string(name_of(library.level)),
                .path = library.path};
  for (const nestim_option& option : library.options()) row.options.emplace_back(option.name);
  return row;
}

PluginRow row_of(const Distribution& plugin) {
  PluginRow row = row_of(plugin.name, plugin.library());
  bool has_closed_form = false;
  for (std::size_t k = 0; k < plugin.parameters().size(); ++k) {
    row.parameters.emplace_back(plugin.parameters()[k].name);
    has_closed_form = has_closed_form || plugin.has_conditional(k);
  }
  row.capabilities = those_true({{plugin.has_cdf(), "cdf"},
                                 {plugin.has_own_quantiles(), "quantile"},
                                 {plugin.has_start(), "start"},
                                 {has_closed_form, "closed-form"},
                                 {plugin.has_penalty(), "penalty"}});
  return row;
}

PluginRow row_of(const CurvePlugin& plugin) {
  PluginRow row = row_of(plugin.name, *plugin.library);
  row.parameters.assign(plugin->parameters, plugin->parameters + plugin->parameter_count);
  row.capabilities =
      those_true({{plugin->start, "start"}, {plugin->flags & NESTIM_LOG_RESPONSE, "log-response"}});
  for (const char* column : std::span(plugin->predictors, plugin->predictor_count))
    row.capabilities.push_back(fmt::format("reads-{}", column));
  return row;
}

// With its options at their defaults.
PluginRow row_of(const ObjectivePlugin& plugin) {
  PluginRow row = row_of(plugin.name, *plugin.library);
  const PluginInstance instance =
      make_objective(plugin, option_values(plugin.name, {}, plugin.library->options(), {}));
  for (const nestim_variable& variable : variables_of(plugin, instance))
    row.parameters.emplace_back(variable.name);
  const bool is_differenced = (plugin->flags & NESTIM_BY_DIFFERENCES) != 0;
  row.capabilities = those_true({{!is_differenced, "derivatives"},
                                 {is_differenced, "values-only"},
                                 {plugin->flags & NESTIM_SUM_OF_SQUARES, "least-squares"}});
  return row;
}

PluginRow row_of(const EstimatorPlugin& plugin) {
  PluginRow row = row_of(plugin.name, *plugin.library);
  row.capabilities = those_true({{plugin->flags & NESTIM_IS_LIKELIHOOD, "likelihood"},
                                 {plugin->flags & NESTIM_HAS_PROFILE, "profile"},
                                 {plugin->flags & NESTIM_MANY_OPTIMA, "global-search"}});
  return row;
}

PluginRow row_of(const MinimizerPlugin& plugin) {
  PluginRow row = row_of(plugin.name, *plugin.library);
  const nestim_method& method = *plugin.method;
  if (method.summary) row.summary = method.summary;
  row.capabilities = those_true({{method.needs & NESTIM_GRADIENT, "gradient"},
                                 {method.needs & NESTIM_HESSIAN, "hessian"},
                                 {method.needs & NESTIM_ROOT, "least-squares"},
                                 {method.needs & NESTIM_NEEDS_BOX, "needs-bounds"},
                                 {method.needs & NESTIM_NEEDS_CLOSED_FORM, "needs-closed-form"},
                                 {method.takes & NESTIM_TAKES_EQUALITIES, "equalities"},
                                 {method.takes & NESTIM_TAKES_INEQUALITIES, "inequalities"},
                                 {method.max_dimension == 1, "one-parameter"}});
  return row;
}

PluginRow row_of(const Registry& registry, std::uint32_t kind, const std::string& name) {
  switch (kind) {
    case NESTIM_KIND_DISTRIBUTION:
      return row_of(registry.distribution(name));
    case NESTIM_KIND_CURVE:
      return row_of(registry.curve(name));
    case NESTIM_KIND_OBJECTIVE:
      return row_of(registry.objective(name));
    case NESTIM_KIND_ESTIMATOR:
      return row_of(registry.estimator(name));
    default:
      return row_of(registry.minimizer(name));
  }
}

}  // namespace

std::vector<PluginRow> describe_plugins(const Registry& registry) {
  std::vector<PluginRow> rows;
  std::vector<PluginRow> broken;
  const std::vector<std::string> combinators = registry.combinators();
  for (const std::uint32_t kind : named_kinds) {
    const auto note_broken = [&](const std::string& name, const Error& error) {
      broken.push_back({.kind = std::string(kind_name(kind)), .name = name, .error = error.what()});
    };
    for (const std::string& name : registry.names(kind)) {
      try {
        rows.push_back(row_of(registry, kind, name));
      } catch (const Error& error) {
        note_broken(name, error);
      }
    }
    for (const std::string& name : registry.installed(kind)) {
      try {
        const Library& library = registry.library(kind, name);
        if (kind != NESTIM_KIND_DISTRIBUTION) continue;
        if (std::ranges::count(combinators, name) == 0) {
          registry.distribution(name);
        } else {
          rows.push_back(row_of(name, library));
          rows.back().capabilities = {"needs-parts"};
        }
      } catch (const Error& error) {
        note_broken(name, error);
      }
    }
  }
  rows.insert(rows.end(), broken.begin(), broken.end());
  return rows;
}

}  // namespace nestim
