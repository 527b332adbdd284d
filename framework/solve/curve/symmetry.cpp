#include <bit>
#include <cmath>
#include <map>
#include <numbers>
#include <set>

#include <nestim/model/blocks.hpp>
#include <nestim/solve/curve/symmetry.hpp>

namespace nestim {

CurveSymmetry::CurveSymmetry(Estimation& estimation, const FormulaStructure& structure)
    : model_(estimation.model()), structure_(structure), projection_(estimation, structure) {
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

void CurveSymmetry::begin(const Space& space, const Solution& optimum) {
  space_ = &space;
  theta_ = optimum.theta;
  highest_value_ = optimum.value + negligible_gain / 10 + 8 * optimum.rounding;
}

Vector CurveSymmetry::flipped(Vector theta, const Cell& cell, ParameterSet parameters) {
  for (std::size_t i = 0; i < cell.size(); ++i)
    if (parameters & only(i)) theta[cell[i]] = -theta[cell[i]];
  return theta;
}

Vector CurveSymmetry::swapped(Vector theta, const Cell& cell, const Swap& swap) {
  for (const auto& [first, second] : swap) std::swap(theta[cell[first]], theta[cell[second]]);
  return theta;
}

std::optional<double> CurveSymmetry::home(std::size_t coefficient) const {
  return like_.empty() ? model_.parameter(coefficient).start : like_[coefficient];
}

Vector CurveSymmetry::align(const Space& space, const Solution& optimum,
                            std::span<const double> like) {
  begin(space, optimum);
  like_ = like;
  if (has_many_levels(model_.layout())) {
    align_together();
    return theta_;
  }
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

// Each trial takes a pass over all rows, so among many levels a move is tried once, in all the
// cells that ask for it.
void CurveSymmetry::align_together() {
  const auto adopt = [&](const Vector& theta) {
    if (theta != theta_) theta_ = if_equivalent(theta).value_or(theta_);
  };
  for (const ParameterSet parameters : flips_) {
    const ParameterSet judged = parameters & ~structure_.phases;
    Vector theta = theta_;
    for (const Cell& cell : model_.layout().cells) {
      if (2 * wrong_signs(theta_, cell, judged) <= std::popcount(judged)) continue;
      for (std::size_t i = 0; i < cell.size(); ++i)
        if (parameters & only(i)) theta[cell[i]] = -theta_[cell[i]];
    }
    adopt(theta);
  }
  for (std::size_t turn = 0; turn < structure_.features.size() * swaps_.size(); ++turn) {
    const Swap& swap = swaps_[turn % swaps_.size()];
    Vector theta = theta_;
    for (const Cell& cell : model_.layout().cells) {
      if (!is_out_of_order(cell, swap)) continue;
      for (const auto& [first, second] : swap) {
        theta[cell[first]] = theta_[cell[second]];
        theta[cell[second]] = theta_[cell[first]];
      }
    }
    adopt(theta);
  }
  for (ParameterSet rest = structure_.phases; rest != 0; rest &= rest - 1)
    turn_together(std::countr_zero(rest));
}

// Half a turn is tried in every cell, and kept where it rights the signs.
void CurveSymmetry::turn_together(std::size_t phase) {
  using std::numbers::pi;
  const auto turned = [&](auto is_turned) {
    Vector theta = theta_;
    for (const Cell& cell : model_.layout().cells) {
      const std::size_t i = cell[phase];
      const double centre = home(i).value_or(0);
      theta[i] = centre + std::remainder(theta_[i] + (is_turned(cell) ? pi : 0) - centre, 2 * pi);
    }
    return if_equivalent(theta);
  };
  const bool keeps_its_start =
      (structure_.started & only(phase)) && !(structure_.started & structure_.linear);
  const std::optional<Vector> all = turned([](const Cell&) { return true; });
  const auto gains_by_turn = [&](const Cell& cell) {
    if (!like_.empty())
      return std::abs(std::remainder(theta_[cell[phase]] - like_[cell[phase]], 2 * pi)) > pi / 2;
    return all && !keeps_its_start &&
           wrong_signs(*all, cell, structure_.linear) <
               wrong_signs(theta_, cell, structure_.linear);
  };
  std::optional<Vector> best = turned(gains_by_turn);
  if (!best) best = turned([](const Cell&) { return false; });
  theta_ = best.value_or(theta_);
}

void CurveSymmetry::flip(const Cell& cell, ParameterSet parameters) {
  const ParameterSet judged = parameters & ~structure_.phases;
  if (2 * wrong_signs(theta_, cell, judged) <= std::popcount(judged)) return;
  theta_ = if_equivalent(flipped(theta_, cell, parameters)).value_or(theta_);
}

// Half a turn changes the sign of the amplitude, and whole turns nothing.
void CurveSymmetry::turn(const Cell& cell, std::size_t phase) {
  using std::numbers::pi;
  const std::size_t i = cell[phase];
  const double centre = home(i).value_or(0);
  const auto turned_by = [&](double angle) {
    Vector theta = theta_;
    theta[i] = centre + std::remainder(theta[i] + angle - centre, 2 * pi);
    return if_equivalent(theta).value_or(theta_);
  };
  const bool keeps_its_start =
      (structure_.started & only(phase)) && !(structure_.started & structure_.linear);
  // Beside a whole point, the phase itself says which half turn is meant.
  if (!like_.empty()) {
    if (std::abs(std::remainder(theta_[i] - centre, 2 * pi)) > pi / 2) theta_ = turned_by(pi);
  } else if (const int wrong = wrong_signs(theta_, cell, structure_.linear);
             wrong > 0 && !keeps_its_start)
    if (const Vector turned = turned_by(pi); wrong_signs(turned, cell, structure_.linear) < wrong)
      theta_ = turned;
  if (std::abs(theta_[i] - centre) > pi) theta_ = turned_by(0);
}

bool CurveSymmetry::exchange(const Cell& cell, const Swap& swap) {
  if (!is_out_of_order(cell, swap)) return false;
  const std::optional<Vector> other = if_equivalent(swapped(theta_, cell, swap));
  theta_ = other.value_or(theta_);
  return other.has_value();
}

// Each pair with a start votes by how much nearer to the starts the swap would bring it.
bool CurveSymmetry::is_out_of_order(const Cell& cell, const Swap& swap) const {
  double votes = 0;
  for (const auto& [first, second] : swap) {
    const double a = theta_[cell[first]];
    const double b = theta_[cell[second]];
    const double start_a = home(cell[first]).value_or((a + b) / 2);
    const double start_b = home(cell[second]).value_or((a + b) / 2);
    if (start_a != start_b) votes += (b - a) * (start_a - start_b) / (a * a + b * b);
  }
  if (votes != 0) return votes > 0;
  return theta_[cell[swap[0].first]] > theta_[cell[swap[0].second]];
}

int CurveSymmetry::wrong_signs(const Vector& theta, const Cell& cell, ParameterSet among) const {
  int count = 0;
  for (std::size_t i = 0; i < cell.size(); ++i) {
    const bool should_be_negative = home(cell[i]).value_or(1) < 0;
    if ((among & only(i)) && (theta[cell[i]] < 0) != should_be_negative) ++count;
  }
  return count;
}

// With its amplitudes fitted again, but for those that the move from `before` has set.
Solution CurveSymmetry::refitted(const Vector& theta, const Vector& before) {
  ParameterSet disguised = structure_.reciprocals | structure_.logarithms;
  for (const std::size_t i : model_.free())
    if (theta[i] != before[i]) disguised &= ~parameter_of(model_, i);
  Vector within = space_->nearest(theta, before);

  if (disguised != 0) projection_.estimate(*space_, within, disguised);
  return projection_.solve(*space_, within);
}

std::optional<Vector> CurveSymmetry::if_equivalent(const Vector& theta) {
  Solution solution = refitted(theta, theta_);
  if (!(solution.value < highest_value_)) return std::nullopt;
  return std::move(solution.theta);
}

// A move may leave just the optimum as it is, as negating an estimate of 0 does. So it is tried
// beside the optimum too.
template <class Move>
bool CurveSymmetry::is_symmetry(Move move) {
  constexpr double aside = 0.01;  // of a large change
  if (!if_equivalent(move(theta_))) return false;
  Vector beside = theta_;
  for (const std::size_t i : model_.free()) {
    const Transform& transform = (*space_)[i];
    const double u = transform.u_at(beside[i]);
    beside[i] = transform.nearest_at(u + aside * transform.size_at(u) / static_cast<double>(i + 1));
  }
  const Vector moved = move(beside);
  const Solution own = refitted(beside, moved);
  const Solution other = refitted(moved, beside);
  return std::abs(other.value - own.value) < negligible_gain / 10 + 8 * own.rounding;
}

// The other sign of a divisor lies beyond infinity, where no order holds.
void CurveSymmetry::keep_signs_of_divisors(const Cell& cell, Indices& signs) const {
  for (const FormulaStructure::Node& node : structure_.nodes) {
    if (node.code != NESTIM_OP_DIVIDE || structure_.nodes[node.right].code != NESTIM_OP_PARAMETER)
      continue;
    const ParameterSet divisor = structure_.nodes[node.right].parameters & structure_.nonlinear;
    if (divisor != 0) signs.push_back(cell[std::countr_zero(divisor)]);
  }
}

Labelling CurveSymmetry::labelling_of(const Space& space, const Solution& optimum,
                                      const Vector& errors, bool everywhere) {
  constexpr double near = 15;  // standard errors, which can be far too small
  const double within_reach = everywhere ? +infinity : near;
  begin(space, optimum);
  Labelling labelling;
  // Among many levels, the first cell in which a move is tried speaks for all.
  const bool is_tried_once = has_many_levels(model_.layout());
  std::map<const void*, bool> verdicts;
  const auto holds = [&](const void* which, auto move) {
    if (!is_tried_once || !verdicts.contains(which)) verdicts[which] = is_symmetry(move);
    return verdicts[which];
  };
  std::set<std::size_t> signs;
  std::set<std::size_t> lows;
  std::set<std::size_t> phases;
  const auto label_signs = [&](const Cell& cell) {
    Indices divisors;
    keep_signs_of_divisors(cell, divisors);
    signs.insert(divisors.begin(), divisors.end());
    for (const ParameterSet& parameters : flips_) {
      const ParameterSet judged = parameters & ~structure_.phases;
      if (judged == 0) continue;
      const std::size_t i = cell[std::countr_zero(judged)];
      if (!(std::abs(theta_[i]) > within_reach * errors[i]) && !signs.contains(i) &&
          holds(&parameters, [&](const Vector& theta) { return flipped(theta, cell, parameters); }))
        signs.insert(i);
    }
  };
  for (const Cell& cell : model_.layout().cells) {
    label_signs(cell);
    for (const Swap& swap : swaps_) {
      const auto separation = [&](const Swap::value_type& pair) {
        const std::size_t a = cell[pair.first];
        const std::size_t b = cell[pair.second];
        return std::abs(theta_[a] - theta_[b]) / (errors[a] + errors[b]);
      };
      const Swap::value_type clearest = std::ranges::max(swap, {}, separation);
      Order order{cell[clearest.first], cell[clearest.second]};
      if (!order.holds_at(theta_)) std::swap(order.low, order.high);
      if (!(separation(clearest) > within_reach) && !lows.contains(order.low) &&
          holds(&swap, [&](const Vector& theta) { return swapped(theta, cell, swap); })) {
        lows.insert(order.low);
        labelling.orders.push_back(order);
      }
    }
    for (ParameterSet rest = structure_.phases; rest != 0; rest &= rest - 1) {
      const std::size_t i = cell[std::countr_zero(rest)];
      const auto turned = [&](const Vector& from) {
        Vector theta = from;
        theta[i] += 2 * std::numbers::pi;
        return theta;
      };
      if (!(std::numbers::pi > within_reach * errors[i]) && !phases.contains(i) &&
          holds(&model_.problem().parameters[std::countr_zero(rest)], turned))
        phases.insert(i);
    }
  }
  std::ranges::copy(signs, std::back_inserter(labelling.signs));
  std::ranges::copy(phases, std::back_inserter(labelling.phases));
  return labelling;
}

}  // namespace nestim
