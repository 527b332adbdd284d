#include <algorithm>
#include <cmath>
#include <numbers>

#include <nestim/sdk/operation.hpp>
#include <nestim/solve/curve/draws.hpp>

namespace nestim {
namespace {

using std::numbers::pi;

// The first two places are the ends of the data.
constexpr std::size_t low_end = 0;
constexpr std::size_t high_end = 1;

}  // namespace

CurveDraws::CurveDraws(const Problem& problem, const FormulaStructure& structure,
                       const DesignPoints& design)
    : problem_(problem),
      structure_(structure),
      nodes_(structure.nodes),
      design_(design),
      places_(2),
      results_(nodes_.size()),
      result_stamps_(nodes_.size()) {}

void CurveDraws::draw(ParameterSet wanted, std::size_t cell, RandomStream& random,
                      std::span<double> values) {
  random_ = &random;
  values_ = values;
  open_ = wanted;
  cell_ = cell;
  if (nodes_.empty()) {
    for (std::size_t i = 0; i < values.size(); ++i)
      if (wanted & only(i))
        set_parameter(i, {.value = values[i] * log_between(0.01, 100) * mostly_positive()});
    return;
  }
  places_[low_end] = design_.lowest();
  places_[high_end] = design_.highest();
  places_used_ = 2;
  meet(static_cast<std::uint32_t>(nodes_.size() - 1), at_new_row());
}

bool CurveDraws::has_fast_wave(std::span<double> values) {
  constexpr double leeway = 1.001;  // for a wave with a row on each crest and trough
  values_ = values;
  places_[low_end] = design_.lowest();
  places_[high_end] = design_.highest();
  return std::ranges::any_of(nodes_, [&](const Node& node) {
    return (node.code == NESTIM_OP_SIN || node.code == NESTIM_OP_COS) &&
           (node.parameters & structure_.periodic) != 0 &&
           std::abs(value_at(node.left, high_end) - value_at(node.left, low_end)) >
               leeway * pi * static_cast<double>(design_.resolution() - 1);
  });
}

void CurveDraws::meet(std::uint32_t index, Aim aim) {
  if (is_settled(index)) return;
  const Node& node = nodes_[index];
  if (!node.varies) aim.swing = not_a_number;
  const auto positive = [&](double value) { return Aim{aim.here, aim.there, value}; };
  switch (node.code) {
    case NESTIM_OP_PARAMETER:
      return set_parameter(node.left, aim);
    case NESTIM_OP_ADD:
    case NESTIM_OP_SUBTRACT:
      return meet_sum(node, aim);
    case NESTIM_OP_MULTIPLY:
    case NESTIM_OP_DIVIDE:
      return meet_product(node, aim);
    case NESTIM_OP_POWER:
      return meet_power(node, aim);
    case NESTIM_OP_NEGATE:
      aim.value = -aim.value;
      return meet(node.left, aim);
    case NESTIM_OP_EXP:
      return meet(node.left, for_argument(aim, std::log(std::abs(aim.value))));
    case NESTIM_OP_LOG:
      return meet(node.left, positive(std::exp(aim.value)));
    case NESTIM_OP_SQRT:
      return meet(node.left, positive(aim.value * aim.value));
    case NESTIM_OP_SIN:
    case NESTIM_OP_COS:
      return meet(node.left, for_argument(aim, between(-pi, pi), true));
    case NESTIM_OP_ABS:
      aim.may_vanish = true;
      return meet(node.left, aim);
    default:
      return meet(node.left, for_argument(aim, not_a_number));
  }
}

// The operand that is less free is settled first, and the other makes up the difference.
int CurveDraws::freedom(std::uint32_t index) const {
  const Node& node = nodes_[index];
  if (is_settled(index)) return -1;
  return ((node.parameters & open_ & structure_.linear) ? 4 : 0) + (node.varies ? 0 : 2) +
         (node.scalable ? 1 : 0);
}

void CurveDraws::meet_sum(const Node& node, const Aim& aim) {
  const bool left_first = freedom(node.left) <= freedom(node.right);
  const std::uint32_t first = left_first ? node.left : node.right;
  const std::uint32_t second = left_first ? node.right : node.left;
  const double sign = node.code == NESTIM_OP_ADD ? 1 : -1;
  const double first_sign = left_first ? 1 : sign;
  const double second_sign = left_first ? sign : 1;

  Aim part = aim;
  part.value *= first_sign * random_->uniform();
  // Beside a free constant, a term has either sign and need only match the response's changes.
  if ((nodes_[second].parameters & open_ & structure_.linear) && chance(0.6))
    part.value *= between(-3, 3) * design_.contrast();
  meet(first, part);
  if (is_settled(second)) return;
  const double settled = value_at(first, aim.here);
  if (!std::isnan(aim.value)) {
    part.value = second_sign * (aim.value - first_sign * settled);
    part.any_sign = false;
  } else if (nodes_[first].varies && !nodes_[second].varies) {
    part.value = offset_beside(first, sign, aim);
  } else {
    part.value = settled * log_between(0.1, 10) * mostly_positive();
  }
  meet(second, part);
}

// A constant c for column + sign c.
double CurveDraws::offset_beside(std::uint32_t column, double sign, const Aim& aim) {
  const double here = value_at(column, aim.here);
  if (chance(aim.may_vanish ? 0.85 : 0.1))
    return -sign * (here + between(-1, 1) * (value_at(column, aim.there) - here));
  if (chance(0.5)) return here * log_between(0.03, 30);
  const auto [least, most] = std::minmax({value_at(column, low_end), value_at(column, high_end)});
  const double gap = (most - least) * log_between(0.003, 10);
  return -sign * (chance(0.6) ? least - gap : most + gap);
}

void CurveDraws::meet_product(const Node& node, const Aim& aim) {
  if (node.left == node.right) {
    return meet(node.left, {aim.here, aim.there, std::sqrt(std::abs(aim.value)),
                            std::sqrt(aim.swing), aim.any_sign, true});
  }
  const bool left_first = freedom(node.left) <= freedom(node.right);
  const std::uint32_t first = left_first ? node.left : node.right;
  const std::uint32_t second = left_first ? node.right : node.left;
  const bool first_divides = node.code == NESTIM_OP_DIVIDE && !left_first;
  const bool second_divides = node.code == NESTIM_OP_DIVIDE && left_first;

  meet(first,
       {.here = aim.here, .there = aim.there, .may_vanish = aim.may_vanish && !first_divides});
  if (is_settled(second)) return;
  const auto factor_at = [&](std::size_t place) {
    return first_divides ? 1 / value_at(first, place) : value_at(first, place);
  };
  const double factor = factor_at(aim.here);
  Aim rest = aim;
  rest.value /= factor;
  rest.swing /= std::abs(factor);
  if (!nodes_[second].varies && !std::isnan(aim.swing)) {
    rest.value = aim.swing / std::abs(factor_at(aim.there) - factor);
    rest.any_sign = true;
  } else if (!nodes_[second].varies && std::isnan(aim.value)) {
    rest.value = log_between(0.1, 10) / factor;
    rest.any_sign = true;
  }
  if (second_divides) rest = {aim.here, aim.there, 1 / rest.value, not_a_number, rest.any_sign};
  meet(second, rest);
}

void CurveDraws::meet_power(const Node& node, const Aim& aim) {
  if (!nodes_[node.right].varies) {
    meet(node.right, {aim.here, aim.there, log_between(0.25, 6), not_a_number, true});
    const double size = std::isnan(aim.swing) ? std::abs(aim.value) : aim.swing;
    const double base = std::pow(size, 1 / value_at(node.right, aim.here));
    return meet(node.left, {aim.here, aim.there, base});
  }
  // The exponential of exponent * log(base).
  Aim inner = for_argument(aim, std::log(std::abs(aim.value)));
  if (is_settled(node.right)) {
    const double change = value_at(node.right, inner.there) - value_at(node.right, inner.here);
    return meet(node.left, {inner.here, inner.there, std::exp(between(-2, 2) / change)});
  }
  meet(node.left, {aim.here, aim.there});
  const double logarithm = std::log(value_at(node.left, inner.here));
  inner.value /= logarithm;
  inner.swing /= std::abs(logarithm);
  meet(node.right, inner);
}

void CurveDraws::set_parameter(std::size_t parameter, const Aim& aim) {
  const bool is_aimed = std::isnormal(aim.value);
  double value = is_aimed ? aim.value : log_between(0.1, 10);
  if (aim.any_sign || !is_aimed) value = std::abs(value) * mostly_positive();
  const auto [lower, upper] = problem_.parameters[parameter].bounds;
  const auto is_outside = [bounds = Interval{lower, upper}](double x) {
    return x < bounds.lower || x > bounds.upper;
  };
  if (is_outside(value)) value = -value;
  if (is_outside(value) && std::isfinite(upper - lower))
    value = lower > 0 && chance(0.5) ? log_between(lower, upper) : between(lower, upper);
  if (is_outside(value)) value = (std::isfinite(lower) ? lower : upper) * log_between(1, 10);
  values_[parameter] = value;
  open_ &= ~only(parameter);
}

// No swing exceeds pi between neighbours, so on a regular grid no wave is an alias of a slower one.
CurveDraws::Aim CurveDraws::for_argument(const Aim& outer, double value, bool is_periodic) {
  const bool is_free = !std::isfinite(value);
  Aim aim = std::isnan(outer.value) ? at_new_row() : outer;
  aim.value = is_free ? log_between(0.1, 3) * (chance(0.5) ? 1 : -1) : value;
  aim.any_sign = is_free;
  aim.may_vanish = true;
  aim.swing = chance(0.8) ? log_between(0.2, pi) : not_a_number;
  if (is_periodic) {
    aim.swing = between(0, pi);
    aim.there = new_place();
    design_.neighbour(places_[aim.here], std::max(0.0, between(-0.3, 1)), chance(0.5),
                      places_[aim.there]);
  }
  return aim;
}

CurveDraws::Aim CurveDraws::at_new_row() {
  Aim aim{.here = new_place(), .there = new_place()};
  aim.value = design_.pick(cell_, *random_, places_[aim.here]);
  design_.neighbour(places_[aim.here], std::sqrt(random_->uniform()), chance(0.5),
                    places_[aim.there]);
  return aim;
}

std::size_t CurveDraws::new_place() {
  if (places_used_ == places_.size()) places_.emplace_back();
  return places_used_++;
}

double CurveDraws::value_at(std::uint32_t index, std::size_t place) {
  ++stamp_;
  return evaluate(index, places_[place]);
}

double CurveDraws::evaluate(std::uint32_t index, const Place& place) {
  const Node& node = nodes_[index];
  if (node.code == NESTIM_OP_CONSTANT) return node.constant;
  if (node.code == NESTIM_OP_PARAMETER) return values_[node.left];
  if (node.code == NESTIM_OP_PREDICTOR) return place[node.left];
  if (result_stamps_[index] != stamp_) {
    results_[index] = operate(node.code, evaluate(node.left, place), evaluate(node.right, place));
    result_stamps_[index] = stamp_;
  }
  return results_[index];
}

double CurveDraws::log_between(double lower, double upper) {
  return lower * std::pow(upper / lower, random_->uniform());
}

}  // namespace nestim
