#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include <nestim/model/guess.hpp>

namespace nestim {
namespace {

double guess_from_role(const nestim_parameter& parameter, const nestim_sample& values,
                       bool positive, double shift) {
  const double scale = positive ? values.mean - shift : values.sd;
  if (parameter.role == NESTIM_LOCATION) return values.mean;
  if (parameter.role == NESTIM_SCALE) return scale;
  if (parameter.role == NESTIM_RATE) return 1 / scale;
  if (parameter.role == NESTIM_LOG_SCALE) return std::log(scale);
  if (std::isfinite(parameter.lower) && std::isfinite(parameter.upper))
    return (parameter.lower + parameter.upper) / 2;
  if (std::isfinite(parameter.lower)) return parameter.lower + 1;
  return std::isfinite(parameter.upper) ? parameter.upper - 1 : 0;
}

// A density may vanish beyond an end that it has not declared, and which moves with its scales.
void widen_to_values(const Distribution& distribution, const nestim_sample& values, Vector& guess) {
  constexpr int most_doublings = 40;
  const std::array extremes{values.min, values.max};
  std::vector<double> columns(column_count(guess.size(), 2) * block_rows);
  Vector wider = guess;
  const auto parameters = as_one_row(wider);
  const nestim_block block{
      .rows = extremes.size(), .x = extremes.data(), .parameters = parameters.data()};
  for (int doubling = 0; doubling < most_doublings; ++doubling) {
    if (distribution.rows(NESTIM_LOG_PDF, block, 0, columns.data()) &&
        std::isfinite(columns[0] + columns[1])) {
      guess = wider;
      return;
    }
    for (std::size_t k = 0; k < wider.size(); ++k)
      if (distribution.parameters()[k].role == NESTIM_SCALE) wider[k] *= 2;
  }
}

Vector guess_at_shift(const Distribution& distribution, const nestim_sample& values, double shift) {
  const bool shifted = distribution.parameters()[0].role == NESTIM_SHIFT;
  const bool positive = shifted || distribution.end(Side::lower).kind == SupportEnd::Kind::constant;
  Vector guess(distribution.parameters().size());
  guess[0] = shift;
  const bool guessed = distribution.start(values, 0, guess.data());
  for (std::size_t k = shifted ? 1 : 0; k < distribution.parameters().size(); ++k) {
    const nestim_parameter& parameter = distribution.parameters()[k];
    if (guessed && guess[k] > parameter.lower && guess[k] < parameter.upper) continue;
    guess[k] = guess_from_role(parameter, values, positive, shift);
  }
  if (!guessed && distribution.data().empty()) widen_to_values(distribution, values, guess);
  return guess;
}

// The least of n values lies about as far above the shift as the quantile at 1 / n does.
double guess_shift(const Distribution& distribution, const nestim_sample& values) {
  constexpr double least_rank = 0.6;    // about the median of n times the least value's probability
  constexpr double rough_factor = 1.5;  // which suits a density that rises from 0 with a slope
  constexpr Interval plausible{1e-6, 10};  // in rough gaps and in standard deviations
  const double rough_gap = rough_factor * values.sd / std::sqrt(values.units + 1);
  // A shape guessed from its role alone says nothing of the tail.
  if (!distribution.has_own_quantiles() || !distribution.has_start() ||
      !distribution.data().empty())
    return values.min - rough_gap;
  Vector guess = guess_at_shift(distribution, values, values.min - rough_gap);
  guess[0] = 0;
  const auto parameters = as_one_row(guess);
  const double probability = least_rank / (values.units + 1);
  const nestim_block block{.rows = 1, .x = &probability, .parameters = parameters.data()};
  double gap = not_a_number;
  distribution.quantiles(block, &gap);
  return values.min -
         (gap > plausible.lower * rough_gap && gap < plausible.upper * values.sd ? gap : rough_gap);
}

}  // namespace

double spread_of(const nestim_sample& values) {
  if (values.sd > 0) return values.sd;
  return values.mean != 0 ? std::abs(values.mean) : 1;
}

Vector guess_parameters(const Distribution& distribution, nestim_sample values, double shift) {
  values.sd = spread_of(values);
  if (distribution.parameters()[0].role != NESTIM_SHIFT)
    return guess_at_shift(distribution, values, 0);
  return guess_at_shift(distribution, values,
                        std::isnan(shift) ? guess_shift(distribution, values) : shift);
}

}  // namespace nestim
