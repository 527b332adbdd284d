#include <algorithm>

#include <fmt/core.h>

#include <nestim/plan/keys.hpp>
#include <nestim/support/error.hpp>
#include <nestim/support/names.hpp>

namespace nestim {
namespace {

struct Keys {
  std::string_view where;
  std::vector<std::string> names;

  bool has(std::string_view key) const { return std::ranges::find(names, key) != names.end(); }
};

// In the order of PlanSection.
const std::vector<Keys>& all_keys() {
  static const std::vector<Keys> keys{
      {"at the top of the plan",
       {"data", "model", "parameters", "strategy", "inference", "simulate", "figures"}},
      {"in [data]",
       {"file", "response", "by", "where", "compute", "event", "interval", "count", "truncate",
        "resolution", "sigma", "sigma_x", "trials", "choice", "inputs", "skip", "columns",
        "separator", "decimal"}},
      {"in event = { ... } of [data]", {"column", "observed"}},
      {"in choice = { ... } of [data]", {"column", "upper"}},
      {"in truncate = { ... } of [data]", {"lower", "upper"}},
      {"in [model]",
       {"distribution", "formula", "link", "curve", "log_density", "minimize", "residuals",
        "objective", "constraints", "optimum"}},
      {"in a parameter of [parameters]",
       {"start", "lower", "upper", "fixed", "prior", "per", "reference", "formula"}},
      {"in [[strategy]]",
       {"name", "estimator", "minimizer", "fallback", "levels", "starts", "raw"}},
      {"in a level of [[strategy]]", {"parameters", "estimator", "minimizer", "fallback"}},
      {"in [inference]",
       {"intervals", "level", "resamples", "derived", "at", "orthogonal_error", "tests",
        "bootstrap_tests", "goodness_of_fit", "seed"}},
      {"in [simulate]", {"truth", "n", "replications", "outliers", "seed"}},
      {"in outliers = { ... } of [simulate]", {"add", "rows", "share"}},
      {"in [figures]", {"titles", "units", "scales", "groups", "show"}}};
  return keys;
}

std::string remedy_for(std::string_view key, const Keys& here) {
  std::vector<std::string> homes;
  for (const Keys& other : all_keys())
    if (other.has(key)) homes.emplace_back(other.where);
  if (homes.empty()) return suggestion(key, here.names);
  const std::string home = fmt::format("'{}' goes {}.", key, list_in_words(homes, "or"));
  return nearest_name(key, here.names) ? suggestion(key, here.names) + " " + home : home;
}

}  // namespace

void check_keys(const Node& table, PlanSection section) {
  const Keys& keys = all_keys()[static_cast<std::size_t>(section)];
  for (const Node& child : table.children)
    if (!keys.has(child.key))
      throw Error(child.place, fmt::format("unknown key '{}' {}", child.key, keys.where),
                  remedy_for(child.key, keys));
}

}  // namespace nestim
