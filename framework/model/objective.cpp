#include <utility>

#include <nestim/model/objective.hpp>
#include <nestim/optimize/quadratic.hpp>
#include <nestim/registry/variables.hpp>

namespace nestim {
namespace {

// Each pair of inputs goes to one side of the diagonal only, which halves the work.
void add_products(std::span<const std::size_t> inputs, const double* slopes, double weight,
                  MatrixView to) {
  const std::size_t count = inputs.size();
  std::size_t a = 0;
  // Two rows at a time share the loads of slopes and places.
  for (; a + 1 < count; a += 2) {
    const double first = weight * slopes[a];
    const double second = weight * slopes[a + 1];
    double* const upper = to.row(inputs[a]);
    double* const lower = to.row(inputs[a + 1]);
    upper[inputs[a]] += first * slopes[a];
    for (std::size_t b = a + 1; b < count; ++b) {
      const std::size_t place = inputs[b];
      const double slope = slopes[b];
      upper[place] += first * slope;
      lower[place] += second * slope;
    }
  }
  if (a < count) to(inputs[a], inputs[a]) += weight * slopes[a] * slopes[a];
}

void symmetrize(MatrixView matrix, std::size_t size) {
  for (std::size_t i = 0; i < size; ++i)
    for (std::size_t k = 0; k < i; ++k) matrix(i, k) = matrix(k, i) = matrix(i, k) + matrix(k, i);
}

// Turns those products into their root, unless that would lose more than half the digits. It takes
// a fraction of the time that rotations do.
bool factor_products(MatrixView root, std::size_t size, const double* gradient, double* diagonal) {
  constexpr double least_share = 1e-6;
  for (std::size_t i = 0; i < size; ++i) {
    diagonal[i] = root(i, i);
    root(i, size) = gradient[i];
    for (std::size_t k = 0; k < i; ++k) root(k, i) += std::exchange(root(i, k), 0);
  }
  for (std::size_t i = 0; i < size; ++i) {
    if (!is_sound(diagonal[i]) || !(root(i, i) > least_share * diagonal[i])) return false;
    cholesky_step(root, i, size, size + 1);
  }
  return true;
}

}  // namespace

ObjectiveSum::ObjectiveSum(const Problem& problem, const Observations& observations)
    : Likelihood(problem, observations, 0, problem.parameters.size()),
      definition_(*problem.objective),
      row_(size_ + 1) {
  for (const Expression& term : definition_.terms) tapes_.push_back(term.tape);
  if (tapes_.empty()) instance_ = make_objective(definition_.plugin, definition_.options);
}

// Nothing else adds to the criterion of an objective, so the evaluation starts at zero.
bool ObjectiveSum::add(const double* theta, Segments /*segments*/, nestim_evaluation& total) {
  const std::span root(total.root, total.wanted & NESTIM_ROOT ? size_ * (size_ + 1) : 0);
  std::ranges::fill(root, 0);
  if (!instance_) return add_terms(theta, total);
  if (!add_compiled(theta, total)) return false;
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
  const bool wants_curvature = (total.wanted & (NESTIM_HESSIAN | NESTIM_ROOT)) != 0;
  const bool is_squares = definition_.is_squares;
  const double factor = 1 / unit_;
  double* const slopes = row_.data();
  // In the place of a root, J'J is still to be factored.
  const MatrixView products = total.wanted & NESTIM_ROOT ? MatrixView{total.root, size_ + 1}
                                                         : MatrixView{total.hessian, size_};
  double sum = 0;
  double rounding = 0;
  for (std::size_t index = 0; index < tapes_.size(); ++index) {
    const Expression& term = definition_.terms[index];
    Tape& tape = tapes_[index];
    const std::size_t* const inputs = term.parameters.data();
    const std::size_t count = term.parameters.size();
    for (std::size_t k = 0; k < count; ++k) tape.set(k, theta[inputs[k]]);
    if (!tape.run(order)) return false;
    const double value = tape.value();
    const double slope = is_squares ? 2 * value * factor : factor;
    // The last digit of the result and of each input. A search without the Hessian needs no more,
    // and the whole estimate costs as much as the slopes do.
    double size = std::abs(value);
    for (std::size_t k = 0; order > 0 && k < count; ++k) {
      const double own = slopes[k] = tape.slope(k);
      total.gradient[inputs[k]] += slope * own;
      size += std::abs(own * theta[inputs[k]]);
    }
    const double error = order > 1 ? tape.rounding() : epsilon * size;
    sum += is_squares ? value * value : value;
    rounding += error * (std::abs(slope) + (is_squares ? error * factor : 0));
    if (is_squares && wants_curvature) add_products(term.parameters, slopes, 2 * factor, products);
  }
  total.value += sum * factor;
  total.rounding += rounding;
  if (is_squares && order > 1 && !(total.wanted & NESTIM_ROOT)) symmetrize(products, size_);
  for (std::size_t index = 0; order > 1 && index < tapes_.size(); ++index)
    if (const double slope = is_squares ? 2 * tapes_[index].value() : 1; slope != 0)
      tapes_[index].add_hessian(slope * factor, definition_.terms[index].parameters,
                                {total.hessian, size_});
  if (!(total.wanted & NESTIM_ROOT) || factor_products(products, size_, total.gradient, slopes))
    return true;
  rotate_into_root(total);
  return true;
}

void ObjectiveSum::rotate_into_root(nestim_evaluation& total) {
  std::fill_n(total.root, size_ * (size_ + 1), 0.0);
  const double weight = std::sqrt(2 / unit_);
  for (std::size_t index = 0; index < tapes_.size(); ++index) {
    const std::vector<std::size_t>& inputs = definition_.terms[index].parameters;
    std::ranges::fill(row_, 0);
    for (std::size_t k = 0; k < inputs.size(); ++k)
      row_[inputs[k]] = weight * tapes_[index].slope(k);
    row_[size_] = weight * tapes_[index].value();
    fold_row({total.root, size_ + 1}, size_, row_.data());
  }
}

bool ObjectiveSum::is_exact(const double* theta) {
  constexpr double clear_of_rounding = 100;
  Quadratic model(size_, true);
  nestim_evaluation total = model.start(with_root);
  return add(theta, {}, total) && total.value <= clear_of_rounding * total.rounding;
}

}  // namespace nestim
