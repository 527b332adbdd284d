#include <bit>
#include <cmath>
#include <numbers>

#include <nestim/search/curve/symmetry.hpp>

namespace nestim {

CurveSymmetry::CurveSymmetry(Landscape& landscape, const CurveAnatomy& anatomy)
    : model_(landscape.model()),
      point_(landscape.point()),
      anatomy_(anatomy),
      projection_(landscape, anatomy) {
  for (ParameterSet rest = anatomy.nonlinear; rest != 0; rest &= rest - 1)
    flips_.push_back(only(std::countr_zero(rest)));
  for (std::size_t i = 0; i < anatomy.features.size(); ++i) {
    const CurveAnatomy::Feature& one = anatomy.features[i];
    if (std::popcount(one.parameters) == 2) flips_.push_back(one.parameters);
    for (const CurveAnatomy::Feature& other : std::span(anatomy.features).subspan(i + 1)) {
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

bool CurveSymmetry::align(double value, double rounding) {
  value_ = value;
  tolerance_ = 1e-7 + 8 * rounding;
  const std::uint64_t version = point_.version();
  for (const Cell& cell : model_.layout().cells) {
    for (const ParameterSet parameters : flips_) flip(cell, parameters);
    // Starts may ask for an order that goes round in a circle.
    for (std::size_t pass = 0; pass < anatomy_.features.size(); ++pass) {
      bool moved = false;
      for (const Swap& swap : swaps_) moved |= exchange(cell, swap);
      if (!moved) break;
    }
    for (ParameterSet rest = anatomy_.phases; rest != 0; rest &= rest - 1)
      turn(cell, std::countr_zero(rest));
  }
  return point_.version() != version;
}

void CurveSymmetry::flip(const Cell& cell, ParameterSet parameters) {
  const ParameterSet judged = parameters & ~anatomy_.phases;
  if (2 * wrong_signs(cell, judged) <= std::popcount(judged)) return;
  point_.save(before_);
  for (std::size_t i = 0; i < cell.size(); ++i)
    if (parameters & only(i)) point_.move_to_theta(cell[i], -point_.theta()[cell[i]]);
  keep_if(is_unchanged());
}

// Half a turn changes the sign of the amplitude, and whole turns nothing.
void CurveSymmetry::turn(const Cell& cell, std::size_t phase) {
  using std::numbers::pi;
  const std::size_t coefficient = cell[phase];
  const double home = model_.parameter(coefficient).start.value_or(0);
  const auto move_by = [&](double angle) {
    point_.save(before_);
    point_.move_to_theta(coefficient,
                         home + std::remainder(point_.theta()[coefficient] + angle - home, 2 * pi));
    return is_unchanged();
  };
  const bool keeps_its_start =
      (anatomy_.started & only(phase)) && !(anatomy_.started & anatomy_.linear);
  const ParameterSet judged = anatomy_.linear;
  if (const int wrong = wrong_signs(cell, judged); wrong > 0 && !keeps_its_start)
    keep_if(move_by(pi) && wrong_signs(cell, judged) < wrong);
  if (std::abs(point_.theta()[coefficient] - home) > pi) keep_if(move_by(0));
}

bool CurveSymmetry::exchange(const Cell& cell, const Swap& swap) {
  if (!is_out_of_order(cell, swap)) return false;
  point_.save(before_);
  for (const auto& [first, second] : swap) {
    point_.move_to_theta(cell[first], before_.theta[cell[second]]);
    point_.move_to_theta(cell[second], before_.theta[cell[first]]);
  }
  return keep_if(is_unchanged());
}

// Each pair with a start votes by how much nearer to the starts the swap would bring it.
bool CurveSymmetry::is_out_of_order(const Cell& cell, const Swap& swap) const {
  double votes = 0;
  for (const auto& [first, second] : swap) {
    const double a = point_.theta()[cell[first]];
    const double b = point_.theta()[cell[second]];
    const double start_a = model_.parameter(cell[first]).start.value_or((a + b) / 2);
    const double start_b = model_.parameter(cell[second]).start.value_or((a + b) / 2);
    if (start_a != start_b) votes += (b - a) * (start_a - start_b) / (a * a + b * b);
  }
  if (votes != 0) return votes > 0;
  return point_.theta()[cell[swap[0].first]] > point_.theta()[cell[swap[0].second]];
}

int CurveSymmetry::wrong_signs(const Cell& cell, ParameterSet among) const {
  int count = 0;
  for (std::size_t i = 0; i < cell.size(); ++i) {
    const bool should_be_negative = model_.parameter(cell[i]).start.value_or(1) < 0;
    if ((among & only(i)) && (point_.theta()[cell[i]] < 0) != should_be_negative) ++count;
  }
  return count;
}

bool CurveSymmetry::is_unchanged() {
  const Local* local = projection_.evaluate();
  return local && local->value < value_ + tolerance_;
}

bool CurveSymmetry::keep_if(bool is_better) {
  if (!is_better) point_.restore(before_);
  return is_better;
}

}  // namespace nestim
