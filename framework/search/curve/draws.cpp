#include <algorithm>
#include <cmath>
#include <numbers>

#include <nestim/sdk/operation.hpp>
#include <nestim/search/curve/draws.hpp>

namespace nestim {
namespace {

using std::numbers::pi;

// The first two places are the ends of the data.
constexpr std::size_t low_end = 0;
constexpr std::size_t high_end = 1;

}  // namespace

CurveDraws::CurveDraws(const Problem& problem, const CurveAnatomy& anatomy,
                       const Landmarks& landmarks)
    : problem_(problem),
      anatomy_(anatomy),
      nodes_(anatomy.nodes),
      landmarks_(landmarks),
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
  places_[low_end] = landmarks_.lowest();
  places_[high_end] = landmarks_.highest();
  places_used_ = 2;
  grant(static_cast<std::uint32_t>(nodes_.size() - 1), at_new_row());
}

void CurveDraws::grant(std::uint32_t index, Wish wish) {
  if (is_settled(index)) return;
  const Node& node = nodes_[index];
  if (!node.varies) wish.swing = not_a_number;
  const auto positive = [&](double value) { return Wish{wish.here, wish.there, value}; };
  switch (node.code) {
    case NESTIM_OP_PARAMETER:
      return set_parameter(node.left, wish);
    case NESTIM_OP_ADD:
    case NESTIM_OP_SUBTRACT:
      return grant_sum(node, wish);
    case NESTIM_OP_MULTIPLY:
    case NESTIM_OP_DIVIDE:
      return grant_product(node, wish);
    case NESTIM_OP_POWER:
      return grant_power(node, wish);
    case NESTIM_OP_NEGATE:
      wish.value = -wish.value;
      return grant(node.left, wish);
    case NESTIM_OP_EXP:
      return grant(node.left, for_argument(wish, std::log(std::abs(wish.value))));
    case NESTIM_OP_LOG:
      return grant(node.left, positive(std::exp(wish.value)));
    case NESTIM_OP_SQRT:
      return grant(node.left, positive(wish.value * wish.value));
    case NESTIM_OP_SIN:
    case NESTIM_OP_COS:
      return grant(node.left, for_argument(wish, between(-pi, pi), true));
    case NESTIM_OP_ABS:
      wish.may_vanish = true;
      return grant(node.left, wish);
    default:
      return grant(node.left, for_argument(wish, not_a_number));
  }
}

// The operand that is less free is settled first, and the other makes up the difference.
int CurveDraws::freedom(std::uint32_t index) const {
  const Node& node = nodes_[index];
  if (is_settled(index)) return -1;
  return ((node.parameters & open_ & anatomy_.linear) ? 4 : 0) + (node.varies ? 0 : 2) +
         (node.scalable ? 1 : 0);
}

void CurveDraws::grant_sum(const Node& node, const Wish& wish) {
  const bool left_first = freedom(node.left) <= freedom(node.right);
  const std::uint32_t first = left_first ? node.left : node.right;
  const std::uint32_t second = left_first ? node.right : node.left;
  const double sign = node.code == NESTIM_OP_ADD ? 1 : -1;
  const double first_sign = left_first ? 1 : sign;
  const double second_sign = left_first ? sign : 1;

  Wish part = wish;
  part.value *= first_sign * random_->uniform();
  // Beside a free constant, a term has either sign and need only match the response's changes.
  if ((nodes_[second].parameters & open_ & anatomy_.linear) && chance(0.6))
    part.value *= between(-3, 3) * landmarks_.contrast();
  grant(first, part);
  if (is_settled(second)) return;
  const double settled = value_at(first, wish.here);
  if (!std::isnan(wish.value)) {
    part.value = second_sign * (wish.value - first_sign * settled);
    part.any_sign = false;
  } else if (nodes_[first].varies && !nodes_[second].varies) {
    part.value = offset_beside(first, sign, wish);
  } else {
    part.value = settled * log_between(0.1, 10) * mostly_positive();
  }
  grant(second, part);
}

// A constant c for column + sign c.
double CurveDraws::offset_beside(std::uint32_t column, double sign, const Wish& wish) {
  const double here = value_at(column, wish.here);
  if (chance(wish.may_vanish ? 0.85 : 0.1))
    return -sign * (here + between(-1, 1) * (value_at(column, wish.there) - here));
  if (chance(0.5)) return here * log_between(0.03, 30);
  const auto [least, most] = std::minmax({value_at(column, low_end), value_at(column, high_end)});
  const double gap = (most - least) * log_between(0.003, 10);
  return -sign * (chance(0.6) ? least - gap : most + gap);
}

void CurveDraws::grant_product(const Node& node, const Wish& wish) {
  if (node.left == node.right) {
    return grant(node.left, {wish.here, wish.there, std::sqrt(std::abs(wish.value)),
                             std::sqrt(wish.swing), wish.any_sign, true});
  }
  const bool left_first = freedom(node.left) <= freedom(node.right);
  const std::uint32_t first = left_first ? node.left : node.right;
  const std::uint32_t second = left_first ? node.right : node.left;
  const bool first_divides = node.code == NESTIM_OP_DIVIDE && !left_first;
  const bool second_divides = node.code == NESTIM_OP_DIVIDE && left_first;

  grant(first,
        {.here = wish.here, .there = wish.there, .may_vanish = wish.may_vanish && !first_divides});
  if (is_settled(second)) return;
  const auto factor_at = [&](std::size_t place) {
    return first_divides ? 1 / value_at(first, place) : value_at(first, place);
  };
  const double factor = factor_at(wish.here);
  Wish rest = wish;
  rest.value /= factor;
  rest.swing /= std::abs(factor);
  if (!nodes_[second].varies && !std::isnan(wish.swing)) {
    rest.value = wish.swing / std::abs(factor_at(wish.there) - factor);
    rest.any_sign = true;
  } else if (!nodes_[second].varies && std::isnan(wish.value)) {
    rest.value = log_between(0.1, 10) / factor;
    rest.any_sign = true;
  }
  if (second_divides) rest = {wish.here, wish.there, 1 / rest.value, not_a_number, rest.any_sign};
  grant(second, rest);
}

void CurveDraws::grant_power(const Node& node, const Wish& wish) {
  if (!nodes_[node.right].varies) {
    grant(node.right, {wish.here, wish.there, log_between(0.25, 6), not_a_number, true});
    const double size = std::isnan(wish.swing) ? std::abs(wish.value) : wish.swing;
    const double base = std::pow(size, 1 / value_at(node.right, wish.here));
    return grant(node.left, {wish.here, wish.there, base});
  }
  // The exponential of exponent * log(base).
  Wish inner = for_argument(wish, std::log(std::abs(wish.value)));
  if (is_settled(node.right)) {
    const double change = value_at(node.right, inner.there) - value_at(node.right, inner.here);
    return grant(node.left, {inner.here, inner.there, std::exp(between(-2, 2) / change)});
  }
  grant(node.left, {wish.here, wish.there});
  const double logarithm = std::log(value_at(node.left, inner.here));
  inner.value /= logarithm;
  inner.swing /= std::abs(logarithm);
  grant(node.right, inner);
}

void CurveDraws::set_parameter(std::size_t parameter, const Wish& wish) {
  const bool is_wished = std::isnormal(wish.value);
  double value = is_wished ? wish.value : log_between(0.1, 10);
  if (wish.any_sign || !is_wished) value = std::abs(value) * mostly_positive();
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
CurveDraws::Wish CurveDraws::for_argument(const Wish& outer, double value, bool is_periodic) {
  const bool is_free = !std::isfinite(value);
  Wish wish = std::isnan(outer.value) ? at_new_row() : outer;
  wish.value = is_free ? log_between(0.1, 3) * (chance(0.5) ? 1 : -1) : value;
  wish.any_sign = is_free;
  wish.may_vanish = true;
  wish.swing = chance(0.8) ? log_between(0.2, pi) : not_a_number;
  if (is_periodic) {
    wish.swing = between(0, pi);
    wish.there = new_place();
    landmarks_.neighbour(places_[wish.here], std::max(0.0, between(-0.3, 1)), chance(0.5),
                         places_[wish.there]);
  }
  return wish;
}

CurveDraws::Wish CurveDraws::at_new_row() {
  Wish wish{.here = new_place(), .there = new_place()};
  wish.value = landmarks_.pick(cell_, *random_, places_[wish.here]);
  landmarks_.neighbour(places_[wish.here], std::sqrt(random_->uniform()), chance(0.5),
                       places_[wish.there]);
  return wish;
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
