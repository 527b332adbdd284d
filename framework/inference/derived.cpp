#include <algorithm>
#include <array>
#include <exception>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nestim/formula/conditions.hpp>
#include <nestim/inference/derived.hpp>
#include <nestim/inference/grid.hpp>
#include <nestim/inference/resolver.hpp>
#include <nestim/model/problem/parameter.hpp>
#include <nestim/plan/limits.hpp>
#include <nestim/plan/unsuited.hpp>
#include <nestim/support/lists.hpp>
#include <nestim/support/names.hpp>

namespace nestim {
namespace {

// Of one fit, before any levels that `at` leaves open.
constexpr std::size_t most_derived_terms = 10 * plan_limits::predictions;

bool is_estimated(const Derived::Operand& operand, const Problem& problem) {
  if (operand.kind == Derived::Operand::Kind::parameter)
    return !problem.parameters[operand.index].fixed;
  return operand.kind != Derived::Operand::Kind::given;
}

class DerivedCompiler {
 public:
  DerivedCompiler(const Plan& plan, const Columns& columns, const Setting& setting,
                  std::span<const Problem> problems)
      : plan_(plan),
        columns_(columns),
        setting_(setting),
        problems_(problems),
        settable_(settable_columns(columns)) {
    Setting corner = setting;
    for (auto& list : corner.lists) list.second.resize(1);
    first_ = points_of(corner, columns).front();
  }

  // Each name in `at` must be a column, or a number that some quantity reads.
  void check_entries() const {
    for (const auto& entry : plan_.inference.at)
      if (!find_column(entry.first, settable_) && is_parameter(entry.first))
        refuse_entry(entry.first,
                     fmt::format("'{}' is a parameter, and `at` sets none", entry.first),
                     "Hold it with `fixed` in [parameters], or choose another name.");
    std::vector<std::string> read;
    for (const auto& entry : plan_.inference.derived) parse(entry.first, first_, read);
    for (const auto& entry : plan_.inference.at)
      if (!find_column(entry.first, settable_) && !contains(read, entry.first))
        refuse_entry(
            entry.first, fmt::format("the model does not depend on a column '{}'", entry.first),
            settable_.empty() ? "It has no covariates, and no derived quantity reads that name."
                              : suggestion(entry.first, settable_));
  }

  // Null for each problem that it does not suit. Throws Unsuited if that is all of them.
  std::vector<std::optional<Derived>> at_first_point(const std::string& name) const {
    std::vector<std::optional<Derived>> resolved(problems_.size());
    std::vector<std::exception_ptr> objections;
    for (std::size_t i = 0; i < problems_.size(); ++i) {
      try {
        resolved[i] = resolve(name, problems_[i], first_);
      } catch (const Unsuited&) {
        objections.push_back(std::current_exception());
      }
    }
    if (objections.size() == problems_.size()) std::rethrow_exception(objections.front());
    return resolved;
  }

  // Adds the quantity at each point of the lists that it depends on.
  void span_lists(const Derived& first, const Problem& problem, DerivedList& list) const {
    Setting own = setting_;
    std::erase_if(own.lists,
                  [&](const auto& each) { return !contains(first.columns, each.first); });
    // The others keep a value, so that the same covariate stays open for inverse().
    for (const auto& [name, values] : setting_.lists)
      if (!find_entry(own.lists, name)) own.values.emplace_back(name, values.front());
    const std::vector<Setting> points = points_of(own, columns_);
    if (list.size() + points.size() > most_derived_terms)
      throw Error(
          plan_.place("inference.at"),
          fmt::format("the derived quantities and the lists in `at` make more than {} terms",
                      most_derived_terms),
          "Shorten the lists, or split the quantities among several plans.");
    for (const Setting& point : points) {
      Derived derived = own.lists.empty() ? first : resolve(first.place.quantity, problem, point);
      derived.has_grid = !setting_.lists.empty();
      for (const auto& each : own.lists) {
        derived.place.columns.push_back(each.first);
        derived.place.values.push_back(text_of(*find_entry(point.values, each.first)));
      }
      list.push_back(std::make_shared<const Derived>(std::move(derived)));
    }
  }

 private:
  bool is_parameter(const std::string& name) const {
    const auto has_it = [&](const Problem& problem) {
      if (std::ranges::count(problem.parameters, name, &Parameter::name) > 0) return true;
      for (std::size_t k = 0; k < problem.arguments.size(); ++k)
        if (name == problem.distribution.parameters()[k].name) return true;
      return false;
    };
    return find_entry(plan_.parameters, name) || std::ranges::any_of(problems_, has_it);
  }

  [[noreturn]] void refuse_entry(const std::string& typed, std::string_view fault,
                                 std::string_view remedy) const {
    throw Unsuited(Unsuited::Entry::at, typed,
                   Error(plan_.place("inference.at." + typed), fault, remedy));
  }

  Formula parse(const std::string& name, const Setting& point,
                std::vector<std::string>& read) const {
    const std::array<std::string, 5> calls{"quantile", "survival", "hazard", "mean()", "inverse"};
    const auto constant = [&](std::string_view typed) -> std::optional<double> {
      const Setting::Level* const value = find_entry(point.values, typed);
      if (!value || contains(settable_, typed) || is_parameter(std::string(typed)))
        return std::nullopt;
      read.emplace_back(typed);
      if (const double* number = std::get_if<double>(value)) return *number;
      throw Error(plan_.place("inference.at." + read.back()),
                  fmt::format("'{}' needs a number, not text", typed));
    };
    return parse_formula(*find_entry(plan_.inference.derived, name), place_of(name), calls,
                         constant);
  }

  Derived resolve(const std::string& name, const Problem& problem, const Setting& point) const {
    std::vector<std::string> read;
    const Formula formula = with_definitions(parse(name, point, read), problem);
    Derived derived = resolve_derived(name, formula, problem, columns_, point, place_of(name));
    for (std::size_t i = 0; i < derived.operands.size(); ++i)
      if (is_estimated(derived.operands[i], problem) && jumps_with(derived.formula, i))
        throw Error(place_of(name),
                    fmt::format("a condition makes '{}' jump as {} changes, so it has no interval",
                                name, derived.formula.symbols[i].name),
                    "Derive the difference between the two sides instead.");
    derived.columns.insert(derived.columns.end(), read.begin(), read.end());
    return derived;
  }

  std::string place_of(const std::string& name) const {
    return plan_.place("inference.derived." + name);
  }

  const Plan& plan_;
  const Columns& columns_;
  const Setting& setting_;
  std::span<const Problem> problems_;
  std::vector<std::string> settable_;
  Setting first_;  // of the grid's points
};

}  // namespace

std::string name_of(const Prediction& place) {
  if (place.values.empty()) return place.quantity;
  return fmt::format("{}[{}]", place.quantity, fmt::join(place.values, ","));
}

Link link_of_quantiles(const Problem& problem) {
  const auto constant_or = [&](Side side, double otherwise) {
    const SupportEnd& end = problem.distribution.end(side);
    return end.kind == SupportEnd::Kind::constant ? end.value : otherwise;
  };
  return {{constant_or(Side::lower, -infinity), constant_or(Side::upper, infinity)}};
}

std::vector<DerivedList> compile_derived(const Plan& plan, const Columns& columns,
                                         const Setting& setting,
                                         std::span<const Problem> problems) {
  const DerivedCompiler compiler(plan, columns, setting, problems);
  compiler.check_entries();
  std::vector<DerivedList> lists(problems.size());
  for (const auto& entry : plan.inference.derived) {
    const std::vector<std::optional<Derived>> firsts = compiler.at_first_point(entry.first);
    for (std::size_t i = 0; i < problems.size(); ++i)
      if (firsts[i]) compiler.span_lists(*firsts[i], problems[i], lists[i]);
  }
  return lists;
}

}  // namespace nestim
