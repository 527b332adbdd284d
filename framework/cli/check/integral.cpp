#include <algorithm>
#include <cmath>
#include <ranges>

#include <nestim/cli/check/integral.hpp>

namespace nestim::check {
namespace {

// The value at which the family's own survival function is level, far beyond `last`; or else 0.
double level_of_survival(const Family& family, const Values& parameters, double last) {
  if (!family.is(NESTIM_HAS_CDF) || family.is(NESTIM_DISCRETE) ||
      family.end(Side::upper, parameters)[0] < infinity)
    return 0;
  const double far = std::abs(last) + 1;
  const Values logs = family.logs(NESTIM_LOG_SF, {1e3 * far, 1e6 * far}, parameters);
  return std::abs(logs[0] - logs[1]) < 1e-9 ? std::exp(logs[1]) : 0;
}

}  // namespace

Integral::Integral(const Family& family, const Values& parameters) {
  Partition partition =
      family.is(NESTIM_DISCRETE) ? enumerate(family, parameters) : integrate(family, parameters);
  nan_at_ = partition.nan_at;
  tabulate(partition);

  // A level that the density leaves no room for is a fault of the survival function.
  const double level = level_of_survival(family, parameters, knots_.back().x);
  const auto [arrives, error] = total();
  if (arrives > 0 && level > 0 && level / 2 < 1 - arrives + error + 1e-9) {
    partition.rest.value += never_ = level;
    tabulate(partition);
  }
}

// Each tail is summed from its own end, and so keeps its digits.
void Integral::tabulate(const Partition& partition) {
  knots_.clear();
  Mass sum;
  for (const auto& [end, mass, is_point] : partition.parts)
    knots_.push_back({end, is_point ? mass.value : 0, sum = sum + mass});
  sum = partition.rest;
  for (std::size_t i = knots_.size(); i-- > 0; sum = sum + partition.parts[i].mass)
    knots_[i].above = sum;
}

const Knot& Integral::knot_at(Side side, double share) const {
  const double least = share * (total().value - never_) + (side == Side::upper ? never_ : 0);
  const auto is_beyond = [&](const Knot& knot) { return knot.tail(side).value < least; };
  if (side == Side::lower)
    return *std::ranges::partition_point(knots_.begin(), knots_.end() - 1, is_beyond);
  return *std::ranges::partition_point(knots_.rbegin(), knots_.rend() - 1, is_beyond);
}

// Between knots the log-odds are taken as a straight line, which is exact in an exponential tail.
Values Integral::quantiles(const Values& shares) const {
  const auto log_odds = [&](const Knot& knot) {
    return std::log(knot.below.value / (knot.above.value - never_));
  };
  Values x = shares;
  for (double& value : x) {
    const double share = value;
    const Knot& high = knot_at(Side::lower, share);
    value = high.x;
    if (high.own > 0 || &high == knots_.data()) continue;
    const Knot& low = (&high)[-1];
    const double span = log_odds(high) - log_odds(low);
    const double part = std::isnormal(span) ? (std::log(share / (1 - share)) - log_odds(low)) / span
                                            : (share * (total().value - never_) - low.below.value) /
                                                  (high.below.value - low.below.value);
    if (part > 0 && part < 1) value = std::lerp(low.x, high.x, part);
  }
  return x;
}

}  // namespace nestim::check
