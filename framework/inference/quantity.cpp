#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <nestim/inference/grid.hpp>
#include <nestim/inference/quantity.hpp>
#include <nestim/support/error.hpp>
#include <nestim/support/lists.hpp>
#include <nestim/support/names.hpp>

namespace nestim {
namespace {

using OperandKind = Derived::Operand::Kind;

void add_open_levels(Prediction& place, const Derived& derived, const Problem& problem,
                     const Layout& layout, const std::vector<std::size_t>& cell) {
  for (std::size_t factor = 0; factor < derived.factor_columns.size(); ++factor) {
    const auto parameter = std::ranges::find_if(derived.parameters, [&](std::size_t index) {
      return problem.parameters[index].factor == factor;
    });
    if (parameter == derived.parameters.end()) continue;
    const auto& given = derived.setting.levels[factor];
    const std::vector<std::string> labels =
        *labels_within(level_of(problem, layout.coefficients[cell[*parameter]]), given);
    for (std::size_t i = 0; i < labels.size(); ++i) {
      const std::string& column = derived.factor_columns[factor][i];
      if (given[i] || std::ranges::count(place.columns, column) > 0) continue;
      place.columns.push_back(column);
      place.values.push_back(labels[i]);
    }
  }
}

// Levels that no row has together. Each must be named in full, and be in some row.
std::optional<std::vector<std::size_t>> unobserved_cell(const Derived& derived,
                                                        const Problem& problem,
                                                        const Layout& layout) {
  if (layout.cells.empty()) return std::nullopt;
  std::vector<std::size_t> cell = layout.cells.front();
  for (const std::size_t& parameter : derived.parameters) {
    const std::vector<std::size_t> cells =
        cells_within(derived.setting, problem, layout, {&parameter, 1});
    if (cells.size() != 1) return std::nullopt;
    cell[parameter] = layout.cells[cells.front()][parameter];
  }
  return cell;
}

}  // namespace

std::vector<double> usable_estimates(Solver& solver) {
  constexpr double share_of_gap = 1e-4;  // that the search has left
  const Model& model = solver.estimation().model();
  std::vector<double> estimates(solver.estimates().begin(), solver.estimates().end());
  for (const std::size_t i : model.free())
    if (const Interval domain = model.parameter(i).domain;
        estimates[i] <= domain.lower || estimates[i] >= domain.upper)
      estimates[i] =
          std::lerp(estimates[i], solver.conclusion().at.theta[i] + model.origin(i), share_of_gap);
  return estimates;
}

Quantity::Quantity(const Derived& derived, const Problem& problem, const Layout& layout,
                   const std::vector<std::size_t>* cell, NamedLevels& named)
    : derived_(&derived),
      place_(derived.place),
      exists_(cell != nullptr),
      input_of_symbol_(derived.operands.size()),
      branches_(derived.reads(OperandKind::inverse) ? derived.operands.size() : 0),
      values_(derived.operands.size()) {
  if (cell) add_open_levels(place_, derived, problem, layout, *cell);
  name_ = name_of(place_);
  if (!cell) {
    objection_ = "no row has the levels that `at` asks for";
    return;
  }
  places_ = *cell;
  input_of_parameter_.resize(places_.size());
  for (const std::size_t parameter : derived.parameters)
    input_of_parameter_[parameter] = add_once(inputs_, places_[parameter]);
  for (std::size_t symbol = 0; symbol < values_.size(); ++symbol) {
    if (derived.operands[symbol].kind != OperandKind::coefficient) continue;
    const auto [entry, is_new] = named.try_emplace(derived.formula.symbols[symbol].name);
    if (is_new) entry->second = coefficient_named(layout, entry->first);
    const std::size_t found = entry->second;
    if (found == layout.coefficients.size()) {
      exists_ = false;
      objection_ = fmt::format("no row has the level of {}", derived.formula.symbols[symbol].name);
    } else {
      input_of_symbol_[symbol] = add_once(inputs_, found);
    }
  }
  read_ = places_;
  read_.insert(read_.end(), inputs_.begin(), inputs_.end());
  gradient_.resize(inputs_.size());
  jacobian_.resize(values_.size() * inputs_.size());
}

bool Quantity::is_positive() const {
  return !branches_.empty() && derived_->is_symbol() &&
         branches_[derived_->formula.nodes.back().left].is_logarithmic;
}

void Quantity::find_branch(std::size_t symbol, const Sample& sample, Conditional& conditional) {
  const Derived::Operand& sought = derived_->operands[symbol];
  const std::vector<CurveBranch> roots =
      conditional.roots(sought.index, sought.value, sample.predictors[sought.index]);
  branches_[symbol] = roots.size() == 1 ? roots.front() : CurveBranch();
  if (roots.size() == 1) return;
  const double y = derived_->formula.symbols[symbol].argument;
  std::vector<std::string> places;
  places.reserve(roots.size());
  for (const CurveBranch& root : roots) places.push_back(fmt::format("{:.6g}", root.root));
  objection_ =
      roots.empty()
          ? fmt::format("the curve never reaches {:g}, within the data or as it runs on from them",
                        y)
          : fmt::format("the curve reaches {:g} {}, at {}", y,
                        roots.size() == 2 ? "twice" : "several times", list_in_words(places));
}

double Quantity::estimate(std::span<const double> estimates, const Sample& sample,
                          Conditional& conditional) {
  if (!exists_) return not_a_number;
  objection_.clear();
  for (std::size_t symbol = 0; symbol < branches_.size(); ++symbol) {
    if (derived_->operands[symbol].kind != OperandKind::inverse) continue;
    conditional.set(estimates, places_, derived_->setting);
    find_branch(symbol, sample, conditional);
  }
  const double value = evaluate(estimates, conditional);
  for (std::size_t symbol = 0; symbol < values_.size(); ++symbol) {
    if (derived_->operands[symbol].kind != OperandKind::mean || std::isfinite(values_[symbol]))
      continue;
    if (std::isinf(values_[symbol]))
      objection_ = "a tail of the fitted distribution is too heavy for a finite mean";
    else
      objection_ = conditional.has_two_heavy_tails()
                       ? "both tails of the fitted distribution are too heavy for a mean"
                       : "the integral for the mean could not be taken";
  }
  return value;
}

double Quantity::evaluate(std::span<const double> estimates, Conditional& conditional,
                          Steps steps) {
  Vector values;
  for (const std::size_t i : read_) values.push_back(estimates[i]);
  return evaluate_read({values.data(), values.size()}, conditional, steps);
}

double Quantity::evaluate_read(std::span<const double> values, Conditional& conditional,
                               Steps steps) {
  if (!exists_) return not_a_number;
  conditional.set(values.first(places_.size()), derived_->setting);
  std::ranges::fill(jacobian_, 0);
  std::ranges::fill(gradient_, 0);
  bool may_be_infinite = false;
  for (std::size_t symbol = 0; symbol < values_.size(); ++symbol) {
    values_[symbol] = operand(symbol, values.subspan(places_.size()), conditional, steps);
    const OperandKind kind = derived_->operands[symbol].kind;
    may_be_infinite |=
        std::isinf(values_[symbol]) && (kind == OperandKind::mean || kind == OperandKind::inverse);
  }
  for (std::size_t symbol = 0; symbol < values_.size(); ++symbol) {
    const double slope = derived_->slopes[symbol].evaluate(values_);
    for (std::size_t i = 0; i < inputs_.size(); ++i)
      if (const double inner = jacobian_[symbol * inputs_.size() + i]; inner != 0)
        gradient_[i] += slope * inner;
  }
  const double value = derived_->formula.evaluate(values_);
  return std::isfinite(value) || may_be_infinite ? value : not_a_number;
}

double Quantity::operand(std::size_t symbol, std::span<const double> inputs,
                         Conditional& conditional, Steps steps) {
  const auto [kind, index, given] = derived_->operands[symbol];
  double* const slopes = jacobian_.data() + symbol * inputs_.size();
  if (kind == OperandKind::given) return given;
  if (const auto input =
          kind == OperandKind::parameter ? input_of_parameter_[index] : input_of_symbol_[symbol]) {
    slopes[*input] = 1;
    return inputs[*input];
  }
  const double at = derived_->formula.symbols[symbol].argument;
  double value = 0;
  if (kind == OperandKind::argument) {
    value = conditional.argument(index);
  } else if (kind == OperandKind::survival) {
    value = conditional.survival(at);
  } else if (kind == OperandKind::hazard) {
    value = conditional.hazard(at);
  } else if (kind == OperandKind::mean) {
    value = conditional.mean();
  } else if (kind == OperandKind::inverse) {
    value = conditional.inverse(index, given, branches_[symbol]);
  } else {
    value = steps == Steps::kept ? conditional.quantile(at) : conditional.interpolated_quantile(at);
  }
  for (std::size_t i = 0; i < places_.size(); ++i)
    if (const auto input = input_of_parameter_[i]) slopes[*input] = conditional.gradient()[i];
  return value;
}

std::vector<Quantity> lay_out(const DerivedList& derived, const Problem& problem,
                              const Layout& layout) {
  constexpr std::size_t most_terms = 1'000'000;
  std::vector<std::vector<std::size_t>> cells_of_each;
  cells_of_each.reserve(derived.size());
  std::size_t terms = 0;
  for (const auto& one : derived) {
    terms +=
        cells_of_each.emplace_back(cells_within(one->setting, problem, layout, one->parameters))
            .size();
    if (terms > most_terms)
      throw Error(
          "inference.at",
          fmt::format("the lists, with the levels left open, make more than {} terms in one fit",
                      most_terms),
          "Shorten the lists, or name the levels that you need.");
  }
  std::vector<Quantity> quantities;
  quantities.reserve(terms);
  NamedLevels named;
  for (std::size_t i = 0; i < derived.size(); ++i) {
    const Derived* const one = derived[i].get();
    const std::vector<std::size_t>& cells = cells_of_each[i];
    for (const std::size_t cell : cells)
      quantities.emplace_back(*one, problem, layout, &layout.cells[cell], named);
    if (!cells.empty()) continue;
    const std::optional<std::vector<std::size_t>> cell = unobserved_cell(*one, problem, layout);
    quantities.emplace_back(*one, problem, layout, cell ? &*cell : nullptr, named);
  }
  return quantities;
}

}  // namespace nestim
