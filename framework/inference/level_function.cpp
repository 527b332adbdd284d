#include <nestim/inference/level_function.hpp>
#include <nestim/model/blocks.hpp>
#include <nestim/model/priors.hpp>
#include <nestim/optimize/schur.hpp>

namespace nestim {
namespace {

// The model in the last so many of the `moving` variables, with the others at their best.
Quadratic reduced(const Quadratic& model, std::span<const std::size_t> moving, std::size_t shared) {
  SchurComplement schur;
  schur.run(model, moving.first(moving.size() - shared), moving.last(shared));
  Quadratic result(shared, false);
  schur.reduce(result);
  result.value = model.value - schur.gain();
  return result;
}

// That of a model about `centre`.
double value_of(const Quadratic& model, const Vector& theta, const Vector& centre) {
  std::vector<double> moves(model.size);
  double value = model.value;
  for (std::size_t i = 0; i < model.size; ++i)
    value += model.gradient[i] * (moves[place_in(model.pattern, i)] = theta[i] - centre[i]);
  return value +
         quadratic_form({const_cast<double*>(model.hessian.data()), model.pattern}, moves) / 2;
}

}  // namespace

Levels::Levels(Model& model, const Space& space, const Vector& optimum, bool counts_priors)
    : model_(model),
      space_(space),
      optimum_(optimum),
      counts_priors_(counts_priors),
      coefficient_at_(model.size()),
      segments_(model.layout().banded / model.layout().width),
      theta_(optimum),
      gradient_(model.size()),
      places_(model.size()) {
  const Layout& layout = model.layout();
  const auto place = [&](std::size_t i) { return layout.places[i]; };
  for (std::size_t i = 0; i < model.size(); ++i) coefficient_at_[place(i)] = i;
  for (const Segment& segment : model.observations().segments())
    segments_[block_of_cell(layout, segment.cell)].push_back(segment);

  Quadratic whole;
  whole.resize(layout.pattern(), false);
  nestim_evaluation total = whole.start(with_hessian);
  if (!add_all(optimum, total)) return;
  whole.value = total.value;
  std::vector<std::size_t> moving(coefficient_at_.begin(), coefficient_at_.end());
  // A slope that is left at the optimum is that against a bound or an edge.
  constexpr double plain_gain = 1e-4;
  for (std::size_t i = 0; i < model.size(); ++i)
    is_stuck_.push_back(space[i].is_held || (is_in_block(layout, i) && has_many_levels(layout) &&
                                             !(whole.gradient[i] * whole.gradient[i] <
                                               plain_gain * whole.curvature(i))));
  const auto is_stuck = [&](std::size_t i) { return is_stuck_[i]; };
  std::erase_if(moving, is_stuck);
  // Next to an edge, one coefficient of a level may only repeat another.
  SchurComplement factor;
  factor.run(whole, moving, {});
  for (const std::size_t i : factor.dependent())
    is_stuck_[i] = is_in_block(layout, i) && has_many_levels(layout);
  std::erase_if(moving, is_stuck);
  const auto shared =
      std::ranges::count_if(moving, [&](auto i) { return place(i) >= layout.banded; });
  shared_ = reduced(whole, moving, static_cast<std::size_t>(shared));
  measure_skew(whole, moving);
}

bool Levels::add_all(const Vector& theta, nestim_evaluation& total) {
  return model_.density().add_all(theta.data(), total) &&
         (!counts_priors_ || add_priors(model_, theta.data(), model_.size(), total));
}

// The levels follow the shared coefficients along straight lines here, which is right to the third
// order.
void Levels::measure_skew(const Quadratic& whole, std::span<const std::size_t> moving) {
  constexpr double reach = 0.5;  // in standard errors: about as far as one level pulls them
  SchurComplement factor;
  factor.run(whole, moving, {});
  if (!factor.dependent().empty()) return;
  double squares = 0;
  for (std::size_t k = moving.size() - shared_.size; k < moving.size(); ++k) {
    if (factor.pivot(k) < lost_pivot * whole.curvature(moving[k])) return;
    const Vector direction = factor.conjugate_direction(k);
    for (const double step : {-reach, reach}) {
      Vector theta = optimum_;
      for (std::size_t i = 0; i < moving.size(); ++i) theta[moving[i]] += step * direction[i];
      theta = space_.nearest(theta, optimum_);
      nestim_evaluation there{.size = sizeof there};
      if (!add_all(theta, there)) return;
      squares += std::pow(there.value - value_of(whole, theta, optimum_), 2) / 2;
    }
  }
  skew_ = std::sqrt(squares) / std::pow(reach, 3);
}

Indices Levels::around(const Indices& inputs) const {
  const Layout& layout = model_.layout();
  Indices coefficients;
  for (const std::size_t i : inputs) {
    if (layout.places[i] >= layout.banded || std::ranges::count(coefficients, i) > 0) continue;
    const std::size_t first = layout.places[i] - layout.places[i] % layout.width;
    std::copy_n(&coefficient_at_[first], layout.width, std::back_inserter(coefficients));
  }
  if (coefficients.empty() || !std::isfinite(skew_)) return {};
  std::copy(coefficient_at_.begin() + layout.banded, coefficient_at_.end(),
            std::back_inserter(coefficients));
  return coefficients;
}

LevelFunction::LevelFunction(Levels& levels, const Indices& coefficients)
    : ObjectiveFunction(coefficients.size(), false), levels_(levels), coefficients_(coefficients) {
  const Layout& layout = levels.model_.layout();
  Indices shared;
  for (std::uint32_t k = 0; k < size(); ++k) {
    const std::size_t i = coefficients[k];
    levels.places_[i] = k;
    space_.transforms.push_back(levels.space_[i]);
    optimum_.push_back(levels.optimum_[i]);
    if (layout.places[i] >= layout.banded) {
      if (!space_[k].is_held) shared.push_back(k);
    } else if (k % layout.width == 0) {
      blocks_.push_back(layout.places[i] / layout.width);
    }
  }

  // So far it is the few levels alone. What they do not explain of the whole is the others'.
  const Quadratic* own = evaluate(optimum_, with_hessian);
  if (!own) return;
  Indices moving;
  for (std::size_t k = 0; k < size(); ++k)
    if (!levels.is_stuck_[coefficients[k]]) moving.push_back(k);
  others_ = reduced(*own, {moving.data(), moving.size()}, shared.size());
  others_.value = -others_.value;
  std::ranges::transform(levels.shared_.gradient, others_.gradient, others_.gradient.begin(),
                         std::minus());
  std::ranges::transform(levels.shared_.hessian, others_.hessian, others_.hessian.begin(),
                         std::minus());
  shared_ = shared;
  forget();
}

Vector LevelFunction::shared_moves(const double* theta) const {
  Vector moves;
  for (const std::size_t k : shared_) moves.push_back(theta[k] - optimum_[k]);
  return moves;
}

bool LevelFunction::add(const double* theta, nestim_evaluation& total) {
  for (std::size_t k = 0; k < size(); ++k) {
    levels_.theta_[coefficients_[k]] = theta[k];
    levels_.gradient_[coefficients_[k]] = 0;
  }
  nestim_pattern packing = dense_pattern(size());
  packing.places = levels_.places_.data();
  nestim_evaluation own = total;
  own.gradient = levels_.gradient_.data();
  own.pattern = &packing;
  for (const std::size_t block : blocks_)
    if (!levels_.model_.density().add(levels_.theta_.data(), levels_.segments_[block], own))
      return false;
  for (const std::size_t i : coefficients_)
    if (levels_.counts_priors_ && is_in_block(levels_.model_.layout(), i) &&
        !add_prior(levels_.model_, i, levels_.theta_.data(), size(), own))
      return false;
  total.value = own.value + others_.value;
  total.rounding = own.rounding;
  for (std::size_t k = 0; total.wanted && k < size(); ++k)
    total.gradient[k] += own.gradient[coefficients_[k]];

  const Vector moves = shared_moves(theta);
  for (std::size_t i = 0; i < moves.size(); ++i) {
    const double* const row = &others_.hessian[i * moves.size()];
    const double pull = dot(row, moves.data(), moves.size());
    total.value += moves[i] * (others_.gradient[i] + pull / 2);
    if (total.wanted) total.gradient[shared_[i]] += others_.gradient[i] + pull;
    for (std::size_t j = 0; (total.wanted & NESTIM_HESSIAN) && j < moves.size(); ++j)
      total.hessian[shared_[i] * size() + shared_[j]] += row[j];
  }
  return true;
}

void LevelFunction::put_levels(const Vector& theta, Vector& whole) const {
  for (std::size_t k = 0; k < size(); ++k)
    if (is_in_block(levels_.model_.layout(), coefficients_[k])) whole[coefficients_[k]] = theta[k];
}

double LevelFunction::error_at(const Vector& theta) const {
  const Vector moves = shared_moves(theta.data());
  const ArrowView hessian(levels_.shared_.hessian.data(), levels_.shared_.pattern);
  return levels_.skew_ * std::pow(quadratic_form(hessian, {moves.data(), moves.size()}), 1.5);
}

}  // namespace nestim
