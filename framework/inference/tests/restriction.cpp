#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <optional>

#include <fmt/format.h>

#include <nestim/inference/setting.hpp>
#include <nestim/inference/tests/restriction.hpp>
#include <nestim/model/constraints.hpp>
#include <nestim/solve/size_limits.hpp>
#include <nestim/support/lists.hpp>

namespace nestim {
namespace {

// Values at which no formula that a user types has a root or a corner.
constexpr std::array<double, 3> plain_values{0.3719, 1.9137, -2.7413};

// One use of an equality, with each of its symbols a coefficient.
struct BoundEquality {
  Constraint constraint;
  std::vector<std::size_t> coefficients;
};

class Restrictor {
 public:
  Restrictor(const Problem& problem, const Layout& layout)
      : layout_(layout),
        result_{.problem = problem, .is_involved = std::vector<bool>(layout.coefficients.size())} {
    for (const Coefficient& coefficient : layout.coefficients)
      known_.push_back(settled_parameter(problem, coefficient).fixed);
  }

  Restriction apply(const Hypothesis& hypothesis) && {
    for (const Constraint& typed : hypothesis.equalities) bind(typed);
    for (const std::size_t parameter : hypothesis.equal_levels) tie_levels(parameter);
    // Each pin may leave another equality with one unknown.
    for (bool has_pinned = true; has_pinned;)
      has_pinned = std::erase_if(open_, [&](BoundEquality& each) { return settle(each); }) > 0;
    if (open_.empty() && result_.pins.empty())
      object("it restricts nothing that is estimated from these rows.");
    if (is_past_dense_limit(result_.problem, layout_) && result_.pins.size() > most_held_levels)
      object(fmt::format("it fixes {} parameters, and among more than {} the limit is {}.",
                         result_.pins.size(), most_dense_coefficients, most_held_levels));
    for (std::size_t i = 0; i < result_.problem.parameters.size(); ++i) merge_levels(i);
    for (BoundEquality& equality : open_) constrain(equality);
    return std::move(result_);
  }

 private:
  void object(std::string objection) {
    if (result_.objection.empty()) result_.objection = std::move(objection);
  }

  void add(Constraint constraint, std::vector<std::size_t> coefficients) {
    for (std::size_t k = 0; k < coefficients.size(); ++k) {
      constraint.term.names[k] = layout_.coefficients[coefficients[k]].name;
      if (!known_[coefficients[k]]) result_.is_involved[coefficients[k]] = true;
    }
    open_.push_back({std::move(constraint), std::move(coefficients)});
  }

  void bind(const Constraint& typed) {
    std::string absent;
    for (std::vector<std::size_t>& use : uses_of(typed.term, layout_, absent))
      add(typed, std::move(use));
    if (!absent.empty()) object(fmt::format("'{}' {}", typed.text, absent));
  }

  void tie_levels(std::size_t parameter) {
    const Constraint tie{{Tape(parse_formula("a - b", "")), {parameter, parameter}, {"", ""}},
                         fmt::format("equal({})", result_.problem.parameters[parameter].name),
                         true,
                         false};
    const std::vector<std::size_t> levels = layout_.coefficients_of(parameter);
    for (std::size_t k = 1; k < levels.size(); ++k) add(tie, {levels[k], levels[0]});
  }

  std::vector<std::size_t> unknowns_of(const BoundEquality& equality) const {
    std::vector<std::size_t> unknowns;
    for (const std::size_t i : equality.coefficients)
      if (!known_[i]) add_once(unknowns, i);
    return unknowns;
  }

  // With `first` for its first unknown, and `second` for any other.
  double excess_at(BoundEquality& equality, double first, double second = 0) const {
    const std::vector<std::size_t> unknowns = unknowns_of(equality);
    Tape& tape = equality.constraint.term.tape;
    for (std::size_t k = 0; k < equality.coefficients.size(); ++k) {
      const std::size_t i = equality.coefficients[k];
      tape.set(k, known_[i] ? *known_[i] : (i == unknowns[0] ? first : second));
    }
    tape.run(1);
    return tape.value();
  }

  bool holds_at(BoundEquality& equality, double first, double second = 0) const {
    const double excess = excess_at(equality, first, second);
    return excess == 0 || (std::isfinite(excess + first) &&
                           std::abs(excess) <= 4 * equality.constraint.term.tape.rounding());
  }

  double slope_at(BoundEquality& equality, double value) const {
    excess_at(equality, value);
    double slope = 0;
    for (std::size_t k = 0; k < equality.coefficients.size(); ++k)
      if (!known_[equality.coefficients[k]]) slope += equality.constraint.term.tape.slope(k);
    return slope;
  }

  // In its one unknown: that of a straight line, or an edge of the domain, as in 1/size = 0.
  std::optional<double> root_of(BoundEquality& equality, Interval domain) const {
    const double slope = slope_at(equality, plain_values[0]);
    if (std::ranges::all_of(plain_values, [&](double x) { return slope_at(equality, x) == slope; }))
      if (const double root = -excess_at(equality, 0) / slope + 0.0;
          std::isfinite(root) && holds_at(equality, root))
        return root;
    for (const double edge : {domain.upper, domain.lower})
      if (holds_at(equality, edge)) return edge;
    return std::nullopt;
  }

  // Whether no constraint is needed for it.
  bool settle(BoundEquality& equality) {
    const std::vector<std::size_t> unknowns = unknowns_of(equality);
    if (unknowns.size() > 1) return false;
    if (std::ranges::all_of(plain_values, [&](double x) { return holds_at(equality, x); }))
      return true;
    const std::string& text = equality.constraint.text;
    if (unknowns.empty()) {
      object(fmt::format("'{}' contradicts a fixed value or another restriction.", text));
      return true;
    }
    const Coefficient& coefficient = layout_.coefficients[unknowns[0]];
    const Parameter parameter = settled_parameter(result_.problem, coefficient);
    const std::optional<double> root = root_of(equality, parameter.domain);
    if (!root) return false;
    const double lower = std::max(parameter.domain.lower, parameter.bounds.lower);
    const double upper = std::min(parameter.domain.upper, parameter.bounds.upper);
    if (*root < lower || *root > upper)
      object(fmt::format("'{}' puts {} outside its range, {} to {}.", text, coefficient.name, lower,
                         upper));
    known_[unknowns[0]] = root;
    result_.pins.push_back({unknowns[0], *root});
    return true;
  }

  bool is_tie(BoundEquality& equality) const {
    const std::vector<std::size_t>& parameters = equality.constraint.term.parameters;
    const double x = plain_values[0];
    const double y = plain_values[1];
    return unknowns_of(equality).size() == 2 && equality.coefficients.size() == 2 &&
           parameters[0] == parameters[1] && holds_at(equality, x, x) && holds_at(equality, y, y) &&
           !holds_at(equality, x, y);
  }

  // If ties join all the levels of a parameter, and nothing else tells them apart.
  void merge_levels(std::size_t index) {
    Parameter& parameter = result_.problem.parameters[index];
    const auto has_it = [&](const Constraint& each) {
      return std::ranges::count(each.term.parameters, index) > 0;
    };
    // The pooled problem of random effects has these levels too.
    if (!parameter.factor || !parameter.levels.empty() || result_.problem.random ||
        std::ranges::any_of(result_.problem.constraints, has_it))
      return;
    std::vector<std::size_t> family(layout_.coefficients.size());
    std::iota(family.begin(), family.end(), 0);
    const auto head_of = [&](std::size_t i) {
      while (family[i] != i) i = family[i] = family[family[i]];
      return i;
    };
    std::size_t joins = 0;
    for (BoundEquality& equality : open_) {
      if (!has_it(equality.constraint)) continue;
      if (!is_tie(equality)) return;
      const std::size_t one = head_of(equality.coefficients[0]);
      const std::size_t other = head_of(equality.coefficients[1]);
      joins += one == other ? 0 : 1;
      family[one] = other;
    }
    if (joins == 0 || joins + 1 < layout_.coefficients_of(index).size()) return;
    parameter.factor.reset();
    std::erase_if(open_, [&](const BoundEquality& each) { return has_it(each.constraint); });
  }

  void constrain(BoundEquality& equality) {
    Problem& problem = result_.problem;
    // An sd that is tied to something cannot be concentrated out.
    if (problem.residual_sd &&
        std::ranges::count(equality.constraint.term.parameters, *problem.residual_sd) > 0) {
      problem.is_least_squares = false;
      problem.residual_sd.reset();
    }
    problem.constraints.push_back(std::move(equality.constraint));
  }

  const Layout& layout_;
  Restriction result_;
  std::vector<std::optional<double>> known_;  // of each coefficient: fixed, or pinned
  std::vector<BoundEquality> open_;
};

}  // namespace

Restriction restriction_of(const Hypothesis& hypothesis, const Problem& problem,
                           const Layout& layout) {
  return Restrictor(problem, layout).apply(hypothesis);
}

void hold_coefficient(Problem& problem, const Coefficient& coefficient, double value) {
  Parameter& parameter = problem.parameters[coefficient.parameter];
  if (!parameter.factor) {
    parameter.fixed = value;
    return;
  }
  const std::string label(level_of(problem, coefficient));
  parameter.levels.insert(parameter.levels.begin(), {.labels = {label}, .fixed = value});
}

}  // namespace nestim
