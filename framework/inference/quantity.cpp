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
    if (setting.levels[factor] || parameter == derived.parameters.end()) continue;
    text += text.empty() ? '[' : ',';
    text += level_of(problem, layout.coefficients[layout.cells[cell][*parameter]]);
  }
  return text.empty() ? text : text + ']';
}

}  // namespace

std::vector<std::size_t> places_in(const Problem& problem, const Layout& layout, std::size_t cell) {
  std::vector<std::size_t> places = layout.cells[cell];
  if (problem.squares && !problem.squares->name.empty())
    places.push_back(layout.coefficients.size());
  return places;
}

void step_off_edges(const Landscape& landscape, std::span<double> estimates) {
  const Model& model = landscape.model();
  for (const std::size_t i : model.free())
    if (const Interval domain = model.parameter(i).domain;
        estimates[i] <= domain.lower || estimates[i] >= domain.upper)
      estimates[i] = landscape.point().theta()[i] + model.origin(i);
}

std::vector<double> usable_estimates(const Landscape& landscape, const Fit& fit) {
  std::vector<double> estimates(fit.parameters.size());
  std::ranges::transform(fit.parameters, estimates.begin(), &Estimate::estimate);
  step_off_edges(landscape, estimates);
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
  places_ = places_in(problem, layout, *cell);
  input_of_parameter_.resize(places_.size());
  for (const std::size_t parameter : derived.parameters)
    input_of_parameter_[parameter] = input_for(places_[parameter]);
  if (derived.reads_sd && places_.size() > problem.parameters.size())
    input_of_parameter_.back() = input_for(places_.back());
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

double Quantity::evaluate(std::span<const double> estimates, Marginal& marginal) {
  if (!exists_) return not_a_number;
  parameters_.assign(marginal.size(), setting_->sigma);
  for (std::size_t i = 0; i < places_.size(); ++i) parameters_[i] = estimates[places_[i]];
  marginal.set(parameters_, setting_->predictors);

  std::ranges::fill(jacobian_, 0);
  std::ranges::fill(gradient_, 0);
  for (std::size_t symbol = 0; symbol < values_.size(); ++symbol)
    values_[symbol] = operand(symbol, estimates, marginal);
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
                         Marginal& marginal) {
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
    value = marginal.argument(index);
  } else {
    value =
        kind == Derived::Operand::Kind::quantile ? marginal.quantile(at) : marginal.survival(at);
  }
  for (std::size_t i = 0; i < places_.size(); ++i)
    if (const auto input = input_of_parameter_[i]) slopes[*input] = marginal.gradient()[i];
  return value;
}

std::vector<Quantity> lay_out(std::span<const Derived> derived, const Problem& problem,
                              const Setting& setting, const Layout& layout) {
  std::vector<Quantity> quantities;
  for (const Derived& one : derived) {
    const std::vector<std::size_t> cells = cells_within(setting, problem, layout, one.parameters);
    for (const std::size_t cell : cells)
      quantities.emplace_back(one, problem, setting, layout, cell);
    if (cells.empty()) quantities.emplace_back(one, problem, setting, layout, std::nullopt);
  }
  return quantities;
}

double delta_variance(std::span<const std::size_t> places, std::span<const double> gradient,
                      const Fit& fit) {
  if (fit.covariance.empty()) return not_a_number;
  double variance = 0;
  for (std::size_t row = 0; row < fit.covariance_root.size(); row += fit.parameters.size()) {
    double part = 0;
    for (std::size_t i = 0; i < places.size(); ++i)
      part += gradient[i] * fit.covariance_root[row + places[i]];
    variance += part * part;
  }
  if (!fit.covariance_root.empty()) return variance;
  for (std::size_t i = 0; i < places.size(); ++i) {
    // The variance of a coefficient near 1e-200 is out of range, but its error is not.
    const double error = fit.parameters[places[i]].std_error;
    if (!std::isnan(error)) variance += std::pow(gradient[i] * error, 2);
    for (std::size_t j = 0; j < i; ++j) {
      const double entry = fit.covariance[places[i] * fit.parameters.size() + places[j]];
      if (!std::isnan(entry)) variance += 2 * gradient[i] * entry * gradient[j];
    }
  }
  return variance;
}

}  // namespace nestim
