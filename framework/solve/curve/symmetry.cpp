#include <bit>
#include <cmath>
#include <numbers>

#include <nestim/solve/curve/symmetry.hpp>

namespace nestim {

CurveSymmetry::CurveSymmetry(Estimation& estimation, const FormulaStructure& structure)
    : model_(estimation.model()),

      structure_(structure),
      projection_(estimation, structure) {
  for (ParameterSet rest = structure.nonlinear; rest != 0; rest &= rest - 1)
    flips_.push_back(only(std::countr_zero(rest)));
  for (std::size_t i = 0; i < structure.features.size(); ++i) {
    const FormulaStructure::Feature& one = structure.features[i];
    if (std::popcount(one.parameters) == 2) flips_.push_back(one.parameters);
    for (const FormulaStructure::Feature& other : std::span(structure.features).subspan(i + 1)) {
      ParameterSet first = one.parameters & ~other.parameters;
      ParameterSet second = other.parameters & ~one.parameters;
      if (one.code != other.code || std::popcount(first) != std::popcount(second)) continue;
      if (std::countr_zero(first) > std::countr_zero(second)) std::swap(first, second);
      Swap& swap = swaps_.emplace_back();
      for (; first != 0; first &= first - 1, second &= second - 1)
        swap.emplace_back(std::countr_zero(first), std::countr_zero(second));
    }
  }
}

Vector CurveSymmetry::align(const Space& space, const Solution& optimum) {
  space_ = &space;
  theta_ = optimum.theta;
  highest_value_ = optimum.value + negligible_gain / 10 + 8 * optimum.rounding;
  for (const Cell& cell : model_.layout().cells) {
    for (const ParameterSet parameters : flips_) flip(cell, parameters);
    // Starts may ask for an order that goes round in a circle.
    for (std::size_t pass = 0; pass < structure_.features.size(); ++pass) {
      bool moved = false;
      for (const Swap& swap : swaps_) moved |= exchange(cell, swap);
      if (!moved) break;
    }
    for (ParameterSet rest = structure_.phases; rest != 0; rest &= rest - 1)
      turn(cell, std::countr_zero(rest));
  }
  return theta_;
}

void CurveSymmetry::flip(const Cell& cell, ParameterSet parameters) {
  const ParameterSet judged = parameters & ~structure_.phases;
  if (2 * wrong_signs(theta_, cell, judged) <= std::popcount(judged)) return;
  Vector theta = theta_;
  for (std::size_t i = 0; i < cell.size(); ++i)
    if (parameters & only(i)) theta[cell[i]] = -theta[cell[i]];
  theta_ = if_equivalent(theta).value_or(theta_);
}

// Half a turn changes the sign of the amplitude, and whole turns nothing.
void CurveSymmetry::turn(const Cell& cell, std::size_t phase) {
  using std::numbers::pi;
  const std::size_t i = cell[phase];
  const double home = model_.parameter(i).start.value_or(0);
  const auto turned_by = [&](double angle) {
    Vector theta = theta_;
    theta[i] = home + std::remainder(theta[i] + angle - home, 2 * pi);
    return if_equivalent(theta).value_or(theta_);
  };
  const bool keeps_its_start =
      (structure_.started & only(phase)) && !(structure_.started & structure_.linear);
  if (const int wrong = wrong_signs(theta_, cell, structure_.linear); wrong > 0 && !keeps_its_start)
    if (const Vector turned = turned_by(pi); wrong_signs(turned, cell, structure_.linear) < wrong)
      theta_ = turned;
  if (std::abs(theta_[i] - home) > pi) theta_ = turned_by(0);
}

bool CurveSymmetry::exchange(const Cell& cell, const Swap& swap) {
  if (!is_out_of_order(cell, swap)) return false;
  Vector theta = theta_;
  for (const auto& [first, second] : swap) std::swap(theta[cell[first]], theta[cell[second]]);
  const std::optional<Vector> swapped = if_equivalent(theta);
  theta_ = swapped.value_or(theta_);
  return swapped.has_value();
}

// Each pair with a start votes by how much nearer to the starts the swap would bring it.
bool CurveSymmetry::is_out_of_order(const Cell& cell, const Swap& swap) const {
  double votes = 0;
  for (const auto& [first, second] : swap) {
    const double a = theta_[cell[first]];
    const double b = theta_[cell[second]];
    const double start_a = model_.parameter(cell[first]).start.value_or((a + b) / 2);
    const double start_b = model_.parameter(cell[second]).start.value_or((a + b) / 2);
    if (start_a != start_b) votes += (b - a) * (start_a - start_b) / (a * a + b * b);
  }
  if (votes != 0) return votes > 0;
  return theta_[cell[swap[0].first]] > theta_[cell[swap[0].second]];
}

int CurveSymmetry::wrong_signs(const Vector& theta, const Cell& cell, ParameterSet among) const {
  int count = 0;
  for (std::size_t i = 0; i < cell.size(); ++i) {
    const bool should_be_negative = model_.parameter(cell[i]).start.value_or(1) < 0;
    if ((among & only(i)) && (theta[cell[i]] < 0) != should_be_negative) ++count;
  }
  return count;
}

// The point, with its linear coefficients fitted again, if that leaves the criterion as it was.
std::optional<Vector> CurveSymmetry::if_equivalent(const Vector& theta) {
  Solution solution = projection_.solve(*space_, space_->nearest(theta, theta_));
  if (!(solution.value < highest_value_)) return std::nullopt;
  return std::move(solution.theta);
}

}  // namespace nestim
