#include <algorithm>
#include <tuple>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nestim/data/cell.hpp>
#include <nestim/model/problem/levels.hpp>
#include <nestim/model/problem/parameter.hpp>
#include <nestim/plan/unsuited.hpp>
#include <nestim/support/labels.hpp>
#include <nestim/support/names.hpp>

namespace nestim {
namespace {

using LevelPattern = std::vector<std::optional<std::string>>;

bool reads_alike(std::string_view typed, std::string_view label) {
  return std::ranges::equal(between_commas(typed), between_commas(label),
                            [](auto a, auto b) { return a == b || number_in(a) == number_in(b); });
}

// A label may hold a comma itself, so each is tried as the end of the first.
bool names_level(std::span<const std::optional<std::string>> labels, std::string_view level,
                 bool is_exact) {
  if (labels.size() == 1)
    return !labels[0] || *labels[0] == level || (!is_exact && reads_alike(*labels[0], level));
  for (auto at = level.find(','); at != std::string_view::npos; at = level.find(',', at + 1))
    if (names_level(labels.first(1), level.substr(0, at), is_exact) &&
        names_level(labels.subspan(1), level.substr(at + 1), is_exact))
      return true;
  return false;
}

// "adeno" of the entry "a[adeno]", for the parameter a.
std::optional<std::string> level_in(const std::string& entry, const std::string& parameter) {
  if (!entry.starts_with(parameter + '[') || !entry.ends_with(']')) return std::nullopt;
  return entry.substr(parameter.size() + 1, entry.size() - parameter.size() - 2);
}

// Whether some formula has both, and only as their sum.
bool are_added(std::span<const Formula> formulas, const std::string& one,
               const std::string& other) {
  const auto fields = [](const nestim_operation& node) {
    return std::tuple(node.code, node.left, node.right, node.constant);
  };
  return std::ranges::any_of(formulas, [&](const Formula& formula) {
    const auto index_of = [&](const std::string& name) -> std::size_t {
      return std::ranges::find(formula.symbols, name, &Symbol::name) - formula.symbols.begin();
    };
    return std::max(index_of(one), index_of(other)) < formula.symbols.size() &&
           std::ranges::equal(formula.derivative(index_of(one)).nodes,
                              formula.derivative(index_of(other)).nodes, {}, fields, fields);
  });
}

class LevelSettler {
 public:
  LevelSettler(const Problem& problem, std::span<const Formula> formulas, const Plan& plan,
               const Registry& registry, Columns& columns)
      : problem_(problem),
        formulas_(formulas),
        plan_(plan),
        registry_(registry),
        columns_(columns) {}

  std::vector<LevelSettings> levels_of(const Parameter& parameter, std::vector<std::string>& used) {
    std::vector<LevelSettings> levels;
    for (const LevelPattern& labels : references_of(parameter))
      levels.push_back({.labels = labels, .fixed = 0, .is_reference = true});
    for (const auto& [entry, settings] : plan_.parameters) {
      const std::optional<std::string> label = level_in(entry, parameter.name);
      if (!label || std::ranges::count(problem_.parameters, entry, &Parameter::name) > 0) continue;
      const std::string place = plan_.place("parameters." + entry);
      for (const LevelSettings& earlier : levels)
        if (earlier.is_reference && names_level(earlier.labels, *label, true))
          throw Error(place, fmt::format("{} is a reference, and so is held at 0", entry),
                      "Remove either its settings or `reference`.");
      levels.push_back(own_settings(parameter, entry, settings));
      levels.back().labels = {*label};
      columns_.named_levels.push_back({*parameter.factor, {*label}, place});
      used.push_back(entry);
    }
    return levels;
  }

 private:
  // Beside a[g], the interaction i[g, h] has one level too many for each level of g. So wherever
  // the columns that such a margin lacks are at their reference, it is held.
  std::vector<LevelPattern> references_of(const Parameter& parameter) {
    const ParameterPlan* settings = settings_of(plan_, parameter.name);
    if (!settings || settings->reference.empty()) return {};
    const std::string place = plan_.place("parameters." + parameter.name + ".reference");
    const std::vector<std::string>& own = columns_.factor_columns[*parameter.factor];
    const LevelPattern whole = reference_labels(parameter, settings->reference, place);
    std::vector<LevelPattern> patterns;
    for (const Parameter& other : problem_.parameters) {
      if (!other.factor || other.fixed) continue;
      const std::vector<std::string>& margin = columns_.factor_columns[*other.factor];
      LevelPattern labels = whole;
      for (std::size_t k = 0; k < own.size(); ++k)
        if (std::ranges::count(margin, own[k]) > 0) labels[k].reset();
      if (margin.size() < own.size() &&
          std::ranges::count(labels, LevelPattern::value_type()) == std::ssize(margin) &&
          are_added(formulas_, parameter.name, other.name))
        patterns.push_back(std::move(labels));
    }
    if (patterns.empty()) patterns.push_back(whole);
    for (const LevelPattern& labels : patterns)
      columns_.named_levels.push_back({*parameter.factor, labels, place});
    return patterns;
  }

  LevelPattern reference_labels(const Parameter& parameter, std::vector<std::string> typed,
                                const std::string& place) const {
    if (!(parameter.domain.lower < 0 && parameter.domain.upper > 0))
      throw Error(place,
                  fmt::format("a reference is held at 0, which '{}' cannot be", parameter.name),
                  "Each of its levels has a value of its own, and needs no reference.");
    const std::vector<std::string>& own = columns_.factor_columns[*parameter.factor];
    if (typed.size() == 1 && own.size() > 1) {
      const std::string joined = typed.front();
      const std::vector<std::string_view> parts = between_commas(joined);
      typed.assign(parts.begin(), parts.end());
    }
    if (typed.size() != own.size())
      throw Error(place,
                  fmt::format("the reference of '{}' has {}, and it varies by {}", parameter.name,
                              count_of(typed.size(), "label"), list_in_words(own)),
                  "Give one label for each column, in that order.");
    return {typed.begin(), typed.end()};
  }

  // What the entry leaves out is as for the whole parameter.
  LevelSettings own_settings(const Parameter& parameter, const std::string& entry,
                             const ParameterPlan& settings) const {
    const std::string place = plan_.place("parameters." + entry);
    if (!settings.per.empty() || !settings.formula.empty() || !settings.reference.empty())
      throw Error(place, "one level takes only start, lower, upper, fixed and prior",
                  fmt::format("Give the others to '{}' itself.", parameter.name));
    if (parameter.fixed)
      throw Error(place, fmt::format("'{}' is fixed at every level", parameter.name),
                  "Fix the other levels one by one instead.");
    Parameter own = parameter;
    own.name = entry;
    if (settings.lower) own.bounds.lower = -infinity;
    if (settings.upper) own.bounds.upper = infinity;
    apply_settings(own, plan_, registry_);
    if (own.fixed) return {.fixed = own.fixed};
    const auto [lower, upper] = own.bounds;
    if (!(lower < upper) || (settings.start && (*own.start < lower || *own.start > upper)))
      throw Error(
          place,
          fmt::format("the settings of {} conflict with the bounds of '{}'", entry, parameter.name),
          "Give the level both `lower` and `upper`.");
    if (own.start) own.start = std::clamp(*own.start, lower, upper);
    return {.bounds = own.bounds, .start = own.start, .prior = own.prior};
  }

  const Problem& problem_;
  std::span<const Formula> formulas_;
  const Plan& plan_;
  const Registry& registry_;
  Columns& columns_;
};

}  // namespace

std::vector<std::string_view> between_commas(std::string_view text) {
  std::vector<std::string_view> parts;
  for (std::size_t comma = 0; comma != std::string_view::npos; text.remove_prefix(comma + 1)) {
    comma = text.find(',');
    parts.push_back(trimmed(text.substr(0, comma)));
  }
  return parts;
}

std::vector<std::uint32_t> levels_named(std::span<const std::optional<std::string>> labels,
                                        std::span<const std::string> levels) {
  std::vector<std::uint32_t> codes;
  for (const bool is_exact : {true, false}) {
    for (std::uint32_t code = 0; code < levels.size(); ++code)
      if (names_level(labels, levels[code], is_exact)) codes.push_back(code);
    if (!codes.empty()) break;
  }
  return codes;
}

std::vector<std::string> settle_levels(Problem& problem, std::span<const Formula> formulas,
                                       const Plan& plan, const Registry& registry,
                                       Columns& columns) {
  LevelSettler settler(problem, formulas, plan, registry, columns);
  std::vector<std::string> used;
  for (Parameter& parameter : problem.parameters)
    if (parameter.factor) parameter.levels = settler.levels_of(parameter, used);
  return used;
}

void check_levels_are_used(const Plan& plan, std::span<const Problem> models) {
  for (const auto& [entry, settings] : plan.parameters) {
    const Parameter* plain = nullptr;
    bool is_used = false;
    for (const Problem& model : models) {
      for (const Parameter& parameter : model.parameters) {
        const bool is_own = entry == parameter.name;
        if (!is_own && !level_in(entry, parameter.name)) continue;
        is_used |= parameter.factor || (is_own && settings.reference.empty());
        plain = &parameter;
      }
    }
    if (plain && !is_used)
      throw Unsuited(
          Unsuited::Entry::parameter, entry,
          Error(plan.place("parameters." + entry),
                fmt::format("'{}' has one value for all rows, and so no {}", plain->name,
                            settings.reference.empty() ? "levels" : "reference"),
                fmt::format("Name the column that it varies by: {}[COLUMN] in a formula, or `per`.",
                            plain->name)));
  }
}

void check_named_levels(const Columns& columns, const Table& table) {
  for (const auto& [factor, labels, place] : columns.named_levels) {
    const std::vector<std::string>& levels = table.factor(columns.factors[factor]).levels;
    if (!levels_named(labels, levels).empty()) continue;
    std::vector<std::string> parts;
    parts.reserve(labels.size());
    for (const std::optional<std::string>& label : labels) parts.push_back(label.value_or("*"));
    const std::string typed = fmt::format("{}", fmt::join(parts, ","));
    throw Error(place,
                fmt::format("no row has the level {} of {}", in_quotes(typed),
                            list_in_words(columns.factor_columns[factor])),
                suggestion(typed, levels));
  }
}

}  // namespace nestim
