#include <algorithm>
#include <cmath>

#include <nestim/model/guess.hpp>

namespace nestim {
namespace {

double guess_from_role(const nestim_parameter& parameter, const nestim_sample& values,
                       bool positive, double shift) {
  const double scale = positive ? values.mean - shift : values.sd;
  if (parameter.role == NESTIM_LOCATION) return values.mean;
  if (parameter.role == NESTIM_SCALE) return scale;
  if (parameter.role == NESTIM_LOG_SCALE) return std::log(scale);
  if (std::isfinite(parameter.lower) && std::isfinite(parameter.upper))
    return (parameter.lower + parameter.upper) / 2;
  if (std::isfinite(parameter.lower)) return parameter.lower + 1;
  return std::isfinite(parameter.upper) ? parameter.upper - 1 : 0;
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
  return guess;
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
  // The gap below the least of n values, for a density that rises from 0 with a slope.
  const double usual_gap = 1.5 * values.sd / std::sqrt(values.units + 1);
  return guess_at_shift(distribution, values, std::isnan(shift) ? values.min - usual_gap : shift);
}

}  // namespace nestim
