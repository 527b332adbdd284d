#include <algorithm>
#include <cmath>

#include <nestim/inference/quantity.hpp>

namespace nestim {
namespace {

std::string open_levels(const Derived& derived, const Problem& problem, const Setting& setting,
                        const Layout& layout, std::size_t cell) {
  std::string text;
  for (std::size_t factor = 0; factor < setting.levels.size(); ++factor) {
    const auto parameter = std::ranges::find_if(derived.parameters, [&](std::size_t index) {
      return problem.parameters[index].factor == factor;
    });
    if (setting.levels[factor][0] || parameter == derived.parameters.end()) continue;
    text += text.empty() ? '[' : ',';
    text += level_of(problem, layout.coefficients[layout.cells[cell][*parameter]]);
  }
  return text.empty() ? text : text + ']';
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

Quantity::Quantity(const Derived& derived, const Problem& problem, const Setting& setting,
                   const Layout& layout, std::optional<std::size_t> cell)
    : derived_(&derived),
      setting_(&setting),
      name_(derived.name),
      exists_(cell.has_value()),
      input_of_symbol_(derived.operands.size()),
      values_(derived.operands.size()) {
  if (!cell) return;
  name_ += open_levels(derived, problem, setting, layout, *cell);
  places_ = layout.cells[*cell];
  input_of_parameter_.resize(places_.size());
  for (const std::size_t parameter : derived.parameters)
    input_of_parameter_[parameter] = input_for(places_[parameter]);
  for (std::size_t symbol = 0; symbol < values_.size(); ++symbol) {
    if (derived.operands[symbol].kind != Derived::Operand::Kind::coefficient) continue;
    const auto found = std::ranges::find(layout.coefficients, derived.formula.symbols[symbol].name,
                                         &Coefficient::name);
    exists_ = exists_ && found != layout.coefficients.end();
    if (exists_)
      input_of_symbol_[symbol] =
          input_for(static_cast<std::size_t>(found - layout.coefficients.begin()));
  }
  gradient_.resize(inputs_.size());
  jacobian_.resize(values_.size() * inputs_.size());
}

std::size_t Quantity::input_for(std::size_t place) {
  if (std::ranges::count(inputs_, place) == 0) inputs_.push_back(place);
  return static_cast<std::size_t>(std::ranges::find(inputs_, place) - inputs_.begin());
}

double Quantity::evaluate(std::span<const double> estimates, Conditional& conditional,
                          Steps steps) {
  if (!exists_) return not_a_number;
  conditional.set(estimates, places_, *setting_);
  std::ranges::fill(jacobian_, 0);
  std::ranges::fill(gradient_, 0);
  for (std::size_t symbol = 0; symbol < values_.size(); ++symbol)
    values_[symbol] = operand(symbol, estimates, conditional, steps);
  for (std::size_t symbol = 0; symbol < values_.size(); ++symbol) {
    const double slope = derived_->slopes[symbol].evaluate(values_);
    for (std::size_t i = 0; i < inputs_.size(); ++i)
      if (const double inner = jacobian_[symbol * inputs_.size() + i]; inner != 0)
        gradient_[i] += slope * inner;
  }
  const double value = derived_->formula.evaluate(values_);
  return std::isfinite(value) ? value : not_a_number;
}

double Quantity::operand(std::size_t symbol, std::span<const double> estimates,
                         Conditional& conditional, Steps steps) {
  const auto [kind, index] = derived_->operands[symbol];
  double* const slopes = jacobian_.data() + symbol * inputs_.size();
  if (kind == Derived::Operand::Kind::predictor) return setting_->predictors[index];
  if (const auto input = kind == Derived::Operand::Kind::parameter ? input_of_parameter_[index]
                                                                   : input_of_symbol_[symbol]) {
    slopes[*input] = 1;
    return estimates[inputs_[*input]];
  }
  const double at = derived_->formula.symbols[symbol].argument;
  double value = 0;
  if (kind == Derived::Operand::Kind::argument) {
    value = conditional.argument(index);
  } else if (kind == Derived::Operand::Kind::survival) {
    value = conditional.survival(at);
  } else {
    value = steps == Steps::kept ? conditional.quantile(at) : conditional.interpolated_quantile(at);
  }
  for (std::size_t i = 0; i < places_.size(); ++i)
    if (const auto input = input_of_parameter_[i]) slopes[*input] = conditional.gradient()[i];
  return value;
}

std::vector<Quantity> lay_out(const DerivedList& derived, const Problem& problem,
                              const Setting& setting, const Layout& layout) {
  std::vector<Quantity> quantities;
  for (const auto& shared : derived) {
    const Derived& one = *shared;
    const std::vector<std::size_t> cells = cells_within(setting, problem, layout, one.parameters);
    for (const std::size_t cell : cells)
      quantities.emplace_back(one, problem, setting, layout, cell);
    if (cells.empty()) quantities.emplace_back(one, problem, setting, layout, std::nullopt);
  }
  return quantities;
}

}  // namespace nestim
