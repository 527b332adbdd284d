#include <nestim/model/objective.hpp>
#include <nestim/optimize/quadratic.hpp>

namespace nestim {

ObjectiveSum::ObjectiveSum(const Problem& problem, const Observations& observations)
    : Likelihood(problem, observations, 0, problem.parameters.size()),
      definition_(*problem.objective),
      row_(size_ + 1) {
  for (const Expression& term : definition_.terms) tapes_.push_back(term.tape);
  if (tapes_.empty()) instance_ = definition_.instantiate();
}

// Nothing else adds to the criterion of an objective, so the evaluation starts at zero.
bool ObjectiveSum::add(const double* theta, Segments /*segments*/, nestim_evaluation& total) {
  const std::span root(total.root, total.wanted & NESTIM_ROOT ? size_ * (size_ + 1) : 0);
  std::ranges::fill(root, 0);
  if (!(instance_ ? add_compiled(theta, total) : add_terms(theta, total))) return false;
  const double factor = 1 / unit_;
  total.value *= factor;
  total.rounding *= factor;
  for (double& entry : std::span(total.gradient, total.wanted ? size_ : 0)) entry *= factor;
  for (double& entry : std::span(total.hessian, total.wanted & NESTIM_HESSIAN ? size_ * size_ : 0))
    entry *= factor;
  if (!root.empty())
    for (const double of_root = std::sqrt(factor); double& entry : root) entry *= of_root;
  return true;
}

bool ObjectiveSum::add_compiled(const double* theta, nestim_evaluation& total) {
  const ObjectivePlugin& plugin = definition_.plugin;
  return plugin.library->checked(plugin->evaluate(instance_.get(), theta, &total)) == NESTIM_OK;
}

bool ObjectiveSum::add_terms(const double* theta, nestim_evaluation& total) {
  const unsigned order = order_of(total);
  // Only searches that model the curvature come near enough to need more than the last digit.
  const bool wants_rounding = (total.wanted & (NESTIM_HESSIAN | NESTIM_ROOT)) != 0;
  for (std::size_t index = 0; index < tapes_.size(); ++index) {
    const Expression& term = definition_.terms[index];
    Tape& tape = tapes_[index];
    for (std::size_t k = 0; k < term.parameters.size(); ++k) tape.set(k, theta[term.parameters[k]]);
    if (!tape.run(order)) return false;
    const double value = tape.value();
    const double error = wants_rounding ? tape.rounding() : epsilon * std::abs(value);
    const double slope = definition_.is_squares ? 2 * value : 1;
    total.value += definition_.is_squares ? value * value : value;
    total.rounding += error * (std::abs(slope) + (definition_.is_squares ? error : 0));
    for (std::size_t k = 0; order > 0 && k < term.parameters.size(); ++k)
      total.gradient[term.parameters[k]] += slope * tape.slope(k);
    if (order > 1 && slope != 0) tape.add_hessian(slope, term.parameters, {total.hessian, size_});
    if (definition_.is_squares && wants_rounding) add_square(term, tape, total);
  }
  return true;
}

// The curvature that comes of the residual's slopes.
void ObjectiveSum::add_square(const Expression& term, Tape& tape, nestim_evaluation& total) {
  const std::span<const std::size_t> inputs = term.parameters;
  if (total.wanted & NESTIM_ROOT) {
    std::ranges::fill(row_, 0);
    for (std::size_t k = 0; k < inputs.size(); ++k)
      row_[inputs[k]] = std::numbers::sqrt2 * tape.slope(k);
    row_[size_] = std::numbers::sqrt2 * tape.value();
    fold_row({total.root, size_ + 1}, size_, row_.data());
    return;
  }
  for (std::size_t a = 0; a < inputs.size(); ++a)
    for (std::size_t b = 0; b < inputs.size(); ++b)
      total.hessian[inputs[a] * size_ + inputs[b]] += 2 * tape.slope(a) * tape.slope(b);
}

bool ObjectiveSum::is_exact(const double* theta) {
  constexpr double clear_of_rounding = 100;
  Quadratic model(size_, true);
  nestim_evaluation total = model.start(with_root);
  return add(theta, {}, total) && total.value <= clear_of_rounding * total.rounding;
}

}  // namespace nestim
