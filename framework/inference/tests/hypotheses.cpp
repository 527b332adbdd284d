#include <algorithm>
#include <optional>
#include <ranges>
#include <variant>

#include <fmt/format.h>

#include <nestim/data/source.hpp>
#include <nestim/inference/tests/hypotheses.hpp>
#include <nestim/model/problem/constraints.hpp>
#include <nestim/model/problem/parameter.hpp>
#include <nestim/model/problem/random.hpp>
#include <nestim/plan/unsuited.hpp>
#include <nestim/support/names.hpp>
#include <nestim/support/text.hpp>

namespace nestim {
namespace {

std::string_view without_blanks(std::string_view text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t")));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

// What stands in the brackets of equal(...).
std::optional<std::string> named_by_equal(std::string_view text) {
  constexpr std::string_view word = "equal";
  text = without_blanks(text);
  if (!text.starts_with(word) || text.find('=') != std::string_view::npos) return std::nullopt;
  text = without_blanks(text.substr(word.size()));
  if (!text.starts_with('(') || !text.ends_with(')')) return std::nullopt;
  return std::string(without_blanks(text.substr(1, text.size() - 2)));
}

// One test, read once and then resolved in each problem.
class StatedTest {
 public:
  StatedTest(const Plan& plan, const std::string& name, const std::vector<std::string>& texts,
             std::span<const std::string> columns)
      : plan_(plan), columns_(columns), name_(name), place_(plan.place("inference.tests." + name)) {
    for (const std::string& text : texts) read(text);
  }

  // Or why the problem has no such test.
  std::variant<Hypothesis, Error> in(const Problem& problem) const {
    Hypothesis hypothesis{name_, place_, {}, {}};
    for (const std::string& name : equal_) {
      const auto index = parameter_named(problem, name);
      if (!index) return unknown(name, problem);
      if (!problem.parameters[*index].factor)
        return Error(place_,
                     fmt::format("equal({}) compares levels, and '{}' has none", name, name),
                     fmt::format("Give it one for each level of a column: {} = {{ per = \"COLUMN\" "
                                 "}} in [parameters].",
                                 name));
      hypothesis.equal_levels.push_back(*index);
    }
    for (const ConstraintFormula& typed : equalities_) {
      const Formula excess = with_definitions(typed.excess, problem);
      bool has_free = false;
      for (const Symbol& symbol : excess.symbols) {
        const auto index = parameter_named(problem, symbol.name);
        if (!index) return unknown(symbol.name, problem);
        if (reads_derived_ && is_of_named_group(*index, problem))
          return Error(place_, "a test is of the population, and `at` makes its quantity a group's",
                       "Restrict the parameters, or see whether its interval holds the value.");
        has_free = has_free || !problem.parameters[*index].fixed;
      }
      if (!has_free)
        return Error(place_,
                     fmt::format("'{}' restricts no parameter that is estimated", typed.text),
                     "State the model with the parameter free: the test fixes it.");
      hypothesis.equalities.push_back({term_of(excess, problem, place_), typed.text, true, false});
    }
    return hypothesis;
  }

 private:
  void read(const std::string& text) {
    if (auto name = named_by_equal(text)) {
      if (name->find(',') < name->find('[') || name->find(']') < name->size() - 1)
        throw Error(place_, "equal() takes one parameter, and compares all its levels",
                    R"toml(List several, as ["equal(a)", "equal(b)"], or write "a = b".)toml");
      equal_.push_back(name->substr(0, name->find('[')));
      return;
    }
    const auto refuse_inequality = [&] {
      throw Error(place_, fmt::format("'{}' is an inequality, and a test takes equalities", text),
                  "For a one-sided test, bound or constrain the model, and test the equality.");
    };
    // For a strict one, the parser would ask for <= or >=.
    if (text.find('=') == std::string::npos && text.find_first_of("<>") != std::string::npos)
      refuse_inequality();
    for (ConstraintFormula& typed : parse_constraints(text, place_)) {
      if (!typed.is_equality) refuse_inequality();
      typed.excess = with_derived(std::move(typed.excess));
      equalities_.push_back(std::move(typed));
    }
  }

  Formula with_given_numbers(Formula formula) const {
    for (const auto& [name, at] : plan_.inference.at)
      if (const double* const number = std::get_if<double>(at.values.data());
          number && at.values.size() == 1 &&
          std::ranges::count(formula.symbols, name, &Symbol::name) > 0)
        formula = formula.substituted(name, parse_formula(fmt::format("{}", *number), place_));
    return formula;
  }

  bool is_of_named_group(std::size_t parameter, const Problem& problem) const {
    if (!is_random(problem, parameter)) return false;
    std::vector<std::string> given;
    given.reserve(plan_.inference.at.size());
    for (const auto& entry : plan_.inference.at) given.push_back(entry.first);
    const auto is_given = [&](std::string_view column) {
      return find_column(column, given).has_value();
    };
    return std::ranges::any_of(problem.random->terms, [&](const RandomTerm& term) {
      return is_given(term.column) || std::ranges::all_of(split(term.column, ':'), is_given);
    });
  }

  Formula with_derived(Formula formula) {
    for (const auto& [name, text] : plan_.inference.derived | std::views::reverse) {
      if (std::ranges::count(formula.symbols, name, &Symbol::name) == 0) continue;
      reads_derived_ = true;
      try {
        formula = formula.substituted(name, with_given_numbers(parse_formula(text, place_)));
      } catch (const Error&) {
        throw Error(place_, fmt::format("'{}' is no plain formula of the parameters", name),
                    "Restrict the parameters, or see whether its interval holds the value.");
      }
    }
    return formula;
  }

  Error unknown(const std::string& name, const Problem& problem) const {
    if (const AtPlan* const at = find_entry(plan_.inference.at, name); at && at->values.size() > 1)
      return {place_,
              fmt::format("the test depends on '{}', of which `at` gives several values", name),
              "Write the value itself into the restriction."};
    if (std::ranges::count(columns_, name) > 0)
      return {place_, fmt::format("'{}' is a column, and a test holds only parameters", name),
              "Restrict its coefficient, as in b = 0 or equal(a)."};
    std::vector<std::string> names;
    names.reserve(problem.parameters.size());
    for (const Parameter& parameter : problem.parameters) names.push_back(parameter.name);
    const std::string bare = name.substr(0, name.find('['));
    if (std::ranges::count(names, bare) > 0)
      return {place_, fmt::format("the test names {}, but '{}' has no levels", name, bare),
              "Give it `per` in [parameters], or leave out the brackets."};
    return {place_, fmt::format("the model has no parameter '{}' to test", name),
            suggestion(bare, names)};
  }

  const Plan& plan_;
  std::span<const std::string> columns_;
  std::string name_, place_;
  std::vector<std::string> equal_;
  std::vector<ConstraintFormula> equalities_;
  bool reads_derived_ = false;
};

}  // namespace

std::vector<std::string> Hypotheses::names() const {
  std::vector<std::string> all;
  if (has_chi_square) all.emplace_back(chi_square_test);
  if (has_goodness) all.emplace_back(goodness_test);
  for (const Hypothesis& hypothesis : stated) all.push_back(hypothesis.name);
  return all;
}

std::vector<std::vector<Hypothesis>> compile_hypotheses(const Plan& plan,
                                                        std::span<const Problem> problems,
                                                        std::span<const std::string> columns) {
  std::vector<std::vector<Hypothesis>> all(problems.size());
  for (const auto& [name, texts] : plan.inference.tests) {
    const StatedTest test(plan, name, texts, columns);
    std::vector<Error> objections;
    for (std::size_t i = 0; i < problems.size(); ++i) {
      auto resolved = test.in(problems[i]);
      if (const Error* const error = std::get_if<Error>(&resolved))
        objections.push_back(*error);
      else
        all[i].push_back(std::get<Hypothesis>(std::move(resolved)));
    }
    if (objections.size() == problems.size())
      throw Unsuited(Unsuited::Entry::test, name, objections.front());
  }
  return all;
}

}  // namespace nestim
