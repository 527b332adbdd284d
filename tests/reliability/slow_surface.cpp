#include "slow_surface.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include <nlopt.h>

#include <nestim/model/guess.hpp>

namespace nestim::reliability {

SlowSurface::SlowSurface(Landscape& landscape)
    : model_(landscape.model()),
      criterion_(landscape.strategy().estimators.front(), model_),
      point_(model_),
      spread_(spread_of(model_.observations().summary())),
      box_(model_.size()),
      theta_(model_.size()),
      ones_(model_.size(), 1) {
  criterion_.bind();
  for (std::size_t k = 0; k < model_.problem().arguments.size(); ++k)
    if (model_.problem().arguments[k].curve) argument_with_formula_ = k;
  for (const std::size_t i : model_.free()) {
    const Parameter& parameter = model_.parameter(i);
    const bool is_shift = parameter.role == NESTIM_SHIFT;
    if (is_shift || is_intercept_of_shift(i)) shifts_.push_back(i);
    if (parameter.bounds.is_everything()) continue;
    const double lower =
        std::max(parameter.bounds.lower, parameter.domain.lower) - model_.origin(i);
    const double upper = parameter.bounds.upper - model_.origin(i);
    box_[i] = is_shift ? Interval{coordinate(i, std::min(upper, 0.0)), coordinate(i, lower)}
                       : Interval{coordinate(i, lower), coordinate(i, upper)};
  }
}

const nestim_parameter& SlowSurface::declared(std::size_t coefficient) const {
  const std::size_t k = model_.parameter(coefficient).argument.value_or(argument_with_formula_);
  return model_.problem().distribution.parameters()[k];
}

double SlowSurface::unit(std::size_t coefficient) const {
  const std::uint32_t role = declared(coefficient).role;
  return role == NESTIM_LOCATION || role == NESTIM_SHIFT ? spread_ : 1;
}

bool SlowSurface::is_intercept_of_shift(std::size_t coefficient) const {
  return declared(coefficient).role == NESTIM_SHIFT && model_.name(coefficient) == "a";
}

double SlowSurface::highest_intercept(double slope) const {
  const Sample& sample = model_.sample();
  double least = infinity;
  for (std::size_t row = 0; row < sample.size(); ++row)
    least = std::min(least, sample.upper_end(row) - slope * sample.predictors[0][row]);
  return least;
}

double SlowSurface::coordinate(std::size_t coefficient, double theta) const {
  const Parameter& parameter = model_.parameter(coefficient);
  if (parameter.role == NESTIM_SHIFT) return std::log(-theta);
  return parameter.domain.lower == 0 ? std::log(theta) : theta / unit(coefficient);
}

Place SlowSurface::place_of(std::span<const double> theta) const {
  Place place(theta.size());
  for (std::size_t i = 0; i < place.size(); ++i)
    place[i] = is_intercept_of_shift(i) ? std::log(highest_intercept(theta[i + 1]) - theta[i])
                                        : coordinate(i, theta[i]);
  return place;
}

Place SlowSurface::guess(double log_gap) const {
  const nestim_sample& values = model_.observations().summary();
  double shift = values.min - std::exp(log_gap);
  if (const auto fixed = model_.parameter(0).fixed) shift = *fixed - model_.origin(0);
  const Guess arguments = guess_parameters(model_.problem().distribution, values, shift);
  Place place(model_.size());
  for (const std::size_t i : model_.free()) {
    if (const auto argument = model_.parameter(i).argument) {
      place[i] = coordinate(i, arguments[*argument]);
    } else if (model_.name(i) == "a") {
      const double whole = arguments[argument_with_formula_];
      place[i] = declared(i).lower == 0 ? std::log(whole) : whole / unit(i);
    }
  }
  for (const std::size_t i : shifts_) place[i] = log_gap;
  for (const std::size_t i : model_.free())
    place[i] = std::clamp(place[i], box_[i].lower, box_[i].upper);
  return place;
}

double SlowSurface::value(const Place& place) {
  double outside = 0;
  for (const std::size_t i : model_.free()) {
    const double inside = std::clamp(place[i], box_[i].lower, box_[i].upper);
    outside += std::abs(place[i] - inside);
    const Parameter& parameter = model_.parameter(i);
    if (parameter.role == NESTIM_SHIFT) {
      theta_[i] = -std::exp(inside);
    } else if (is_intercept_of_shift(i)) {
      theta_[i] = highest_intercept(place[i + 1] * spread_) - std::exp(inside);
    } else {
      theta_[i] = parameter.domain.lower == 0 ? std::exp(inside) : inside * unit(i);
    }
  }
  point_.reset(theta_, ones_);
  const Local* local = criterion_.evaluate(point_, 0);
  return local && local->rounding < 1e-3 ? local->value + outside : no_value;
}

double SlowSurface::minimize(Place& place, std::optional<std::size_t> held, double step) {
  std::vector<std::size_t> moved = model_.free();
  if (held) std::erase(moved, *held);
  if (moved.empty()) return value(place);
  Place trial = place;
  using Function = std::function<double(const double*)>;
  Function function = [&](const double* move) {
    for (std::size_t i = 0; i < moved.size(); ++i) trial[moved[i]] = place[moved[i]] + move[i];
    return value(trial);
  };
  const auto size = static_cast<unsigned>(moved.size());
  nlopt_opt search = nlopt_create(nlopt_algorithm_from_string("LN_NELDERMEAD"), size);
  nlopt_set_min_objective(
      search,
      [](unsigned, const double* at, double*, void* context) {
        return (*static_cast<Function*>(context))(at);
      },
      &function);
  nlopt_set_ftol_abs(search, 1e-6);
  nlopt_set_maxeval(search, static_cast<int>(300 * size));
  std::vector<double> move(size);
  double least = infinity;
  // A simplex can collapse early, so it starts again until that gains nothing.
  for (int round = 0; round < 5; ++round) {
    const double before = least;
    nlopt_set_initial_step1(search, round == 0 ? step : step / 30);
    nlopt_optimize(search, move.data(), &least);
    if (!(before - least > 1e-5)) break;
  }
  nlopt_destroy(search);
  for (std::size_t i = 0; i < size; ++i)
    place[moved[i]] =
        std::clamp(place[moved[i]] + move[i], box_[moved[i]].lower, box_[moved[i]].upper);
  return least;
}

}  // namespace nestim::reliability
