#include <algorithm>
#include <set>

#include <fmt/format.h>

#include <nestim/plan/keys.hpp>
#include <nestim/plan/limits.hpp>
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
        "objective", "constraints", "optimum", "correlated", "name", "parameters"}},
      {"in a parameter of [parameters]",
       {"start", "lower", "upper", "fixed", "prior", "per", "random", "reference", "formula"}},
      {"in [[strategy]]",
       {"name", "estimator", "minimizer", "fallback", "levels", "starts", "raw", "nodes"}},
      {"in a level of [[strategy]]", {"parameters", "estimator", "minimizer", "fallback"}},
      {"in [inference]",
       {"intervals", "level", "resamples", "derived", "at", "orthogonal_error", "tests",
        "bootstrap_tests", "goodness_of_fit", "seed"}},
      {"in [simulate]", {"truth", "n", "replications", "outliers", "seed"}},
      {"in outliers = { ... } of [simulate]", {"add", "rows", "share"}},
      {"in [figures]", {"titles", "units", "scales", "groups", "show"}}};
  return keys;
}

// A table under a name of the user's own.
std::string_view home_of_table(const Node& table) {
  const auto are_all_keys_of = [&](PlanSection section) {
    const Keys& keys = all_keys()[static_cast<std::size_t>(section)];
    return !table.children.empty() && std::ranges::all_of(table.children, [&](const Node& child) {
      return keys.has(child.key);
    });
  };
  if (are_all_keys_of(PlanSection::model))
    return R"(Several models each start with [[model]], and have a key such as name = "a".)";
  return are_all_keys_of(PlanSection::parameter) ? "A parameter's settings go in [parameters]."
                                                 : "";
}

std::string remedy_for(const Node& node, PlanSection section) {
  const std::string& key = node.key;
  const Keys& here = all_keys()[static_cast<std::size_t>(section)];
  if (const std::string_view words = translation_of(key, section); !words.empty())
    return std::string(words);
  std::vector<std::string> homes;
  for (const Keys& other : all_keys())
    if (other.has(key)) homes.emplace_back(other.where);
  if (const std::string_view home = home_of_table(node);
      homes.empty() && !home.empty() && !nearest_name(key, here.names))
    return std::string(home);
  if (homes.empty()) return suggestion(key, here.names);
  const std::string home = fmt::format("'{}' goes {}.", key, list_in_words(homes, "or"));
  return nearest_name(key, here.names) ? suggestion(key, here.names) + " " + home : home;
}

}  // namespace

std::string_view translation_of(std::string_view key, PlanSection section) {
  const auto is_among = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::count(words, key) > 0;
  };
  if (section == PlanSection::data) {
    if (is_among({"weight", "weights"}))
      return "For each row's known sd, use `sigma`. For how often a row occurs, use `count`.";
    if (is_among({"censor", "censored", "censoring", "status"}))
      return R"(Say which rows are not censored, as in event = "status == 1".)";
    if (is_among({"filter", "subset"})) return "Use `where`.";
    if (is_among({"group", "groups"})) return "Use `by`.";
  }
  if (section == PlanSection::model && is_among({"family", "dist"})) return "Use `distribution`.";
  if (section == PlanSection::parameter) {
    if (is_among({"min", "max", "bounds"})) return "Use `lower` and `upper`.";
    if (is_among({"init", "initial", "value"})) return "Use `start`, or `fixed` to hold it there.";
    if (is_among({"by", "group"})) return "For one value per level of a column, use `per`.";
  }
  return "";
}

std::span<const std::string> keys_of(PlanSection section) {
  return all_keys()[static_cast<std::size_t>(section)].names;
}

Error too_deep(std::string_view place) {
  return {place, fmt::format("tables and lists may be nested at most {} deep", plan_limits::depth)};
}

void check_tree(const Node& node, std::string_view place, std::size_t depth) {
  if (depth > plan_limits::depth) throw too_deep(place);
  std::set<std::string_view> keys;
  for (const Node& child : node.children) {
    if (node.kind == Node::Kind::table && !keys.insert(child.key).second)
      throw Error(place, fmt::format("'{}' is given twice", child.key), "Keep one.");
    check_tree(child, place, depth + 1);
  }
}

void check_keys(const Node& table, PlanSection section) {
  const Keys& keys = all_keys()[static_cast<std::size_t>(section)];
  for (const Node& child : table.children)
    if (!keys.has(child.key))
      throw Error(child.place, fmt::format("unknown key '{}' {}", child.key, keys.where),
                  remedy_for(child, section));
}

}  // namespace nestim
