#include <numeric>
#include <set>

#include <fmt/format.h>

#include <nestim/model/constraints.hpp>
#include <nestim/support/lists.hpp>
#include <nestim/support/names.hpp>
#include <nestim/support/random.hpp>
#include <nestim/support/text.hpp>

namespace nestim {

ModelConstraints::ModelConstraints(const Problem& problem, const Observations& observations)
    : observations_(observations) {
  for (const Constraint& typed : problem.constraints)
    if (typed.is_equality) lay_out(typed);
  equalities_ = bound_.size();
  for (const Constraint& typed : problem.constraints)
    if (!typed.is_equality) lay_out(typed);
  rank_ = find_rank(problem);
}

std::vector<std::vector<std::size_t>> uses_of(const Expression& term, const Layout& layout,
                                              std::string& absent) {
  const std::vector<Coefficient>& all = layout.coefficients;
  // Past the last coefficient for a symbol that stands for each level.
  std::vector<std::size_t> named;
  for (const std::string& name : term.names) {
    named.push_back(coefficient_named(layout, name));
    if (named.back() < all.size() || !name.ends_with(']')) continue;
    std::vector<std::string> names;
    for (const std::size_t i : layout.coefficients_of(term.parameters[named.size() - 1]))
      names.push_back(all[i].name);
    absent =
        fmt::format("names {}, which these rows do not have. {}", name, suggestion(name, names));
    return {};
  }
  std::set<std::vector<std::size_t>> uses;
  for (const std::vector<std::size_t>& cell : layout.cells) {
    std::vector<std::size_t> use = named;
    for (std::size_t k = 0; k < use.size(); ++k)
      if (use[k] == all.size()) use[k] = cell[term.parameters[k]];
    uses.insert(std::move(use));
  }
  return {uses.begin(), uses.end()};
}

void ModelConstraints::lay_out(const Constraint& typed) {
  std::string absent;
  const auto uses = uses_of(typed.term, observations_.layout(), absent);
  if (uses.empty()) objection_ = fmt::format("The constraint '{}' {}", typed.text, absent);
  for (const std::vector<std::size_t>& use : uses) {
    Bound& bound = bound_.emplace_back(Bound{&typed, typed.term.tape, {}, {}, uses.size() > 1});
    for (const std::size_t i : use) bound.places.push_back(add_once(bound.inputs, i));
  }
}

// That of their slopes at a random point, which is almost surely the greatest that they have.
std::size_t ModelConstraints::find_rank(const Problem& problem) {
  const std::vector<Coefficient>& all = observations_.layout().coefficients;
  if (equalities_ == 0) return 0;
  std::vector<double> theta(all.size());
  RandomStream(1).fill(theta);
  return rank_at(problem, theta.data());
}

std::size_t ModelConstraints::rank_at(const Problem& problem, const double* theta) {
  const std::vector<Coefficient>& all = observations_.layout().coefficients;
  std::vector<double> entries(equalities_ * (equalities_ + 1));
  const MatrixView root{entries.data(), equalities_ + 1};
  std::vector<double> columns(all.size() * root.stride);
  for (std::size_t j = 0; j < equalities_; ++j) {
    Vector slopes(inputs(j).size());
    if (!std::isfinite(evaluate(j, theta, slopes.data()))) return equalities_;
    for (std::size_t k = 0; k < slopes.size(); ++k)
      if (!settled_parameter(problem, all[inputs(j)[k]]).fixed)
        columns[inputs(j)[k] * root.stride + j] = slopes[k];
  }
  for (std::size_t i = 0; i < all.size(); ++i)
    fold_row(root, equalities_, &columns[i * root.stride]);
  // A dependent column hides those after it, so each is tested among the independent ones alone.
  std::vector<std::size_t> kept;
  std::vector<double> chosen(entries.size());
  for (std::size_t j = 0; j < equalities_; ++j) {
    kept.push_back(j);
    select_root(root, equalities_, kept, {chosen.data(), root.stride}, columns.data());
    if (is_dependent({chosen.data(), root.stride}, kept.size() - 1)) kept.pop_back();
  }
  return kept.size();
}

std::string ModelConstraints::text(std::size_t j) const {
  const Bound& bound = bound_[j];
  if (!bound.is_one_of_several) return bound.typed->text;
  std::vector<std::string> levels;
  for (std::size_t k = 0; k < bound.places.size(); ++k)
    if (const std::string& name =
            observations_.layout().coefficients[bound.inputs[bound.places[k]]].name;
        name != bound.typed->term.names[k])
      levels.push_back(name);
  return fmt::format("{} for {}", bound.typed->text, list_in_words(levels));
}

Indices ModelConstraints::in_typed_order() const {
  Indices order(count());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(
      order, [&](std::size_t j, std::size_t k) { return bound_[j].typed < bound_[k].typed; });
  return order;
}

Tape& ModelConstraints::at(std::size_t j, const double* theta, unsigned order) {
  Bound& bound = bound_[j];
  for (std::size_t k = 0; k < bound.places.size(); ++k) {
    const std::size_t i = bound.inputs[bound.places[k]];
    bound.tape.set(k, theta[i] + observations_.origin(i));
  }
  bound.tape.run(order);
  return bound.tape;
}

double ModelConstraints::evaluate(std::size_t j, const double* theta, double* slopes) {
  const Tape& tape = at(j, theta, slopes ? 1 : 0);
  if (slopes) {
    const Bound& bound = bound_[j];
    std::fill_n(slopes, bound.inputs.size(), 0.0);
    for (std::size_t k = 0; k < bound.places.size(); ++k) slopes[bound.places[k]] += tape.slope(k);
  }
  return tape.value();
}

void ModelConstraints::add_hessian(std::size_t j, const double* theta, double factor,
                                   MatrixView to) {
  at(j, theta, 2).add_hessian(factor, bound_[j].places, to);
}

}  // namespace nestim
