#include "slow_search.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <boost/math/distributions/students_t.hpp>
#include <fmt/format.h>

#include "product.hpp"
#include "random.hpp"
#include "slow_surface.hpp"

namespace nestim::reliability {
namespace {

// A difference of log-likelihood that the slow search can be trusted to.
constexpr double resolution = 1e-4;
// A profile that changes by less than this over a long step has a finite limit.
constexpr double levelled_off = 0.01;
// A shift is sought down to 100 standard deviations below the data: the logarithm of that.
constexpr double top_of_scan = 4.6;

bool has_run_off(const Place& place, const Place& guess) {
  return !std::ranges::equal(place, guess, [](double a, double b) { return std::abs(a - b) < 10; });
}

// A seeded start, further from the guess as `number` grows.
Place scattered(const SlowSurface& surface, Place guess, int number) {
  Random random(1, number);
  for (const std::size_t i : surface.free()) guess[i] += number * (random.uniform() - 0.5) / 2;
  return guess;
}

// Places next to the least value, each with one of several scales shrunk to a cliff.
std::vector<Place> cliffs(const SlowSurface& surface, Place place) {
  const SlowModel& model = surface.model();
  std::vector<std::size_t> scales = surface.free();
  std::erase_if(scales, [&](std::size_t i) { return model.argument_of(i).role != Role::scale; });
  if (!model.is_identical || scales.size() < 2) return {};
  for (const std::size_t scale : scales) place[scale] = surface.log_spread();
  place[0] = surface.coordinate(0, model.typical[0].x + model.rows[0].origin) - 0.005;
  std::vector<Place> places(scales.size(), place);
  for (std::size_t i = 0; i < scales.size(); ++i) places[i][scales[i]] -= 7;
  return places;
}

// Whether the profile of every coefficient rises on both sides.
bool is_interior(SlowSurface& surface, const Place& place, double value) {
  for (const std::size_t i : surface.free()) {
    for (const double side : {-0.3, 0.3}) {
      Place moved = place;
      moved[i] += side;
      if (surface.minimize(moved, i) < value + resolution) return false;
    }
  }
  return true;
}

// Each of these gives the criterion at the best interior optimum or finite edge that is below
// `to_beat`, or else that.
double by_restarts(SlowSurface& surface, double to_beat) {
  for (Place& cliff : cliffs(surface, surface.guess(0)))
    to_beat = std::min(to_beat, surface.minimize(cliff, {}, 0.01) + 10 * resolution);
  for (int restart = 0; restart < 8; ++restart) {
    const Place guess = surface.guess(surface.log_spread() + 1 - restart / 2.0);
    Place place = scattered(surface, guess, surface.shifts().empty() ? restart : 0);
    const double value = surface.minimize(place);
    if (value < to_beat && !has_run_off(place, guess) && is_interior(surface, place, value))
      to_beat = value;
  }
  return to_beat;
}

double by_profile(SlowSurface& surface, double to_beat) {
  const std::size_t shift = surface.shifts().front();
  std::vector<double> profile;
  std::vector<Place> places;
  Place move(surface.model().coefficients.size());
  for (int step = 0; step < 64; ++step) {
    const double log_gap = surface.log_spread() + top_of_scan - 0.3 * step;
    const Place guess = surface.guess(log_gap);
    Place place = guess;
    for (std::size_t i = 0; i < place.size(); ++i) place[i] += move[i];
    if (surface.value(guess) < surface.value(place)) place = guess;
    profile.push_back(surface.minimize(place, shift) + std::abs(guess[shift] - log_gap));
    for (std::size_t i = 0; i < place.size(); ++i) move[i] = place[i] - guess[i];
    places.push_back(place);
  }
  const bool levels_off = std::abs(profile.back() - profile.end()[-10]) < 10 * resolution;
  if (levels_off && to_beat < SlowSurface::no_value)
    to_beat = std::min(to_beat, profile.back() + 10 * resolution);
  // A dip counts if the profile comes up again on both sides.
  for (auto at = profile.begin(); at != profile.end(); ++at) {
    const auto differs = [&](double value) { return value < *at || value > *at + resolution; };
    const auto before = std::find_if(std::make_reverse_iterator(at), profile.rend(), differs);
    const auto after = std::find_if(at + 1, profile.end(), differs);
    if (before == profile.rend() || after == profile.end() || std::min(*before, *after) < *at)
      continue;
    Place& place = places[at - profile.begin()];
    const Place guess = surface.guess(place[shift]);
    const double value = surface.minimize(place, {}, 0.01);
    if (value < to_beat && !has_run_off(place, guess) && is_interior(surface, place, value))
      to_beat = value;
  }
  return to_beat;
}

// Where the profile of a coefficient levels off on one side of a place, if it does.
double limit_along(SlowSurface& surface, Place place, std::size_t coefficient, double side) {
  constexpr int steps = 12;
  constexpr double stride = 1.5;  // in all, far past where has_run_off() draws the line
  // The coordinates of the others are logarithms already.
  const bool doubles = !surface.model().argument_of(coefficient).is_positive();
  double before = infinity;
  double value = infinity;
  for (int step = 0; step < steps; ++step) {
    place[coefficient] += side * stride * (doubles ? 1 << step : 1);
    before = std::exchange(value, surface.minimize(place, coefficient));
  }
  // Where a shift sinks, the estimate is the best local optimum, however good the limit.
  const bool sinks = std::ranges::any_of(surface.shifts(), [&](std::size_t shift) {
    return place[shift] > surface.log_spread() + top_of_scan;
  });
  return !sinks && std::abs(before - value) < levelled_off ? value : SlowSurface::no_value;
}

// The least value that is approached as some coefficient, which is no shift, runs away.
double finite_limit(SlowSurface& surface) {
  std::vector<Place> starts = cliffs(surface, surface.guess(0));
  for (const double log_gap : {1, -2, -8})
    starts.push_back(surface.guess(surface.log_spread() + log_gap));
  double least = SlowSurface::no_value;
  for (const std::size_t i : surface.free())
    for (const Place& start : starts)
      if (std::ranges::count(surface.shifts(), i) == 0)
        least = std::min(
            {least, limit_along(surface, start, i, -1), limit_along(surface, start, i, 1)});
  return least;
}

bool says(const Fit& fit, const char* words) {
  return fit.message.find(words) != std::string::npos;
}

Place place_of(const SlowSurface& surface, const Fit& fit) {
  std::vector<double> estimates;
  for (const auto& coefficient : surface.model().coefficients)
    estimates.push_back(fit[coefficient.name].estimate);
  return surface.place_of(estimates);
}

double best_optimum(SlowSurface& surface, double to_beat) {
  return surface.shifts().size() == 1 ? by_profile(surface, to_beat)
                                      : by_restarts(surface, to_beat);
}

// A finite limit that beats every optimum rightly makes a fit unbounded; a pole does not.
std::string fault_of_unbounded(const Fit& fit, SlowSurface& surface) {
  if (says(fit, "nears the least value") && !surface.model().may_have_pole())
    return "a pole where there can be none";
  const double best = best_optimum(surface, SlowSurface::no_value);
  if (best == SlowSurface::no_value) return "";
  if (!says(fit, "without limit") && finite_limit(surface) < best + resolution) return "";
  return fmt::format("unbounded, but there is an optimum at {}. {}", best, fit.message);
}

std::string fault_of_fit(const Fit& fit, const SlowModel& model) {
  if (fit.status == Status::refused) return "";
  if (fit.status == Status::not_converged) return "not_converged: " + fit.message;
  SlowSurface surface(model);
  if (fit.status == Status::unbounded) return fault_of_unbounded(fit, surface);
  const double value = fit.objective;
  const Place found = place_of(surface, fit);
  if (fit.status == Status::converged) {
    if (const double there = surface.value(found); !(std::abs(there - value) < 10 * resolution))
      return fmt::format("converged at {}, but the criterion there is {}", value, there);
  } else if (fit.status == Status::at_bound) {
    Place place = found;
    const double beside = surface.minimize(place, {}, 0.01);
    if (beside < value - 10 * resolution && !has_run_off(place, found))
      return fmt::format("at_bound at {}, but {} is downhill. {}", value, beside, fit.message);
  }
  const double best = best_optimum(surface, value - resolution);
  if (best == value - resolution) return "";
  return fmt::format("{} at {}, but there is an optimum at {}. {}", name_of(fit.status), value,
                     best, fit.message);
}

// The least value with one coefficient held at `end`: along the way from the optimum, and from
// seeded starts.
double slow_profile(SlowSurface& surface, const Place& optimum, std::size_t held, double end) {
  constexpr int steps = 8;
  const auto is_in_pole = [&](const Place& place) {
    const auto is_at_least_value = [&](std::size_t shift) {
      return shift != held && place[shift] < surface.log_spread() - 30;
    };
    return !surface.model().family->has_pole_below_shape_one &&
           std::ranges::any_of(surface.shifts(), is_at_least_value);
  };
  Place place = optimum;
  double least = infinity;
  for (int step = 1; step <= steps; ++step) {
    place[held] = optimum[held] + (end - optimum[held]) * step / steps;
    least = surface.minimize(place, held);
  }
  for (int restart = 0; restart < 12; ++restart) {
    const bool is_shift = std::ranges::count(surface.shifts(), held) > 0;
    const double log_gap = is_shift ? end : surface.log_spread() + 3 - restart;
    place = scattered(surface, surface.guess(log_gap), restart);
    place[held] = end;
    const double value = surface.minimize(place, held);
    if (!is_in_pole(place)) least = std::min(least, value);
  }
  for (Place& cliff : cliffs(surface, optimum)) {
    cliff[held] = end;
    least = std::min(least, surface.minimize(cliff, held, 0.01));
  }
  return least;
}

bool is_regression(const Fit& fit) { return !std::isnan(fit.residual_sd); }

// At the end of a 95% interval, by the rules of docs/reference/intervals.md.
double rise_at_end(const Fit& fit, const SlowModel& model, std::size_t coefficient) {
  constexpr double half_chi_square = 1.920729410347062;
  const SlowModel::Coefficient& held = model.coefficients[coefficient];
  if (is_regression(fit)) {
    const double units = fit.units.total();
    const double degrees = units - static_cast<double>(model.coefficients.size() - 1);
    const double t = quantile(boost::math::students_t(degrees), 0.975);
    return units / 2 * std::log1p(t * t / degrees);
  }
  if (model.family->name != "shifted-exponential" || held.argument != 0 ||
      fit[held.name].estimate != held.origin)
    return half_chi_square;
  double units = 0;
  for (const SlowModel::Row& row : model.rows)
    if (row.ends.lower == row.ends.upper) units += row.weight;
  const bool has_free_scale = !model.coefficients.back().fixed && units > 1;
  return -std::log(0.05) * (has_free_scale ? units / (units - 1) : 1);
}

// Profiles keep to shapes that have no pole.
void exclude_poles(SlowSurface& surface) {
  const SlowModel& model = surface.model();
  if (!model.may_have_pole() || surface.shifts().empty() || !model.family->has_pole_below_shape_one)
    return;
  for (const std::size_t i : surface.free())
    if (model.argument_of(i).role == Role::shape)
      surface.box(i).lower = std::min(std::max(surface.box(i).lower, 0.0), surface.box(i).upper);
}

std::string fault_of_intervals(const Fit& fit, const SlowModel& model) {
  if (!is_optimum(fit.status)) return "";
  if (says(fit, "could not be followed")) return fit.message;
  if (says(fit, "only local")) return "";
  SlowSurface surface(model);
  exclude_poles(surface);
  const Place optimum = place_of(surface, fit);
  for (const std::size_t i : surface.free()) {
    const std::string& name = model.coefficients[i].name;
    if (is_regression(fit) && name == "sd") continue;  // its interval is no profile
    const double level = fit.objective + rise_at_end(fit, model, i);
    for (const double end : {fit[name].lower, fit[name].upper}) {
      if (std::isnan(end)) return fmt::format("{} lacks an end. {}", name, fit.message);
      const double at = surface.coordinate(i, end);
      if (!(at > surface.box(i).lower + 1e-6 && at < surface.box(i).upper - 1e-6)) continue;
      if (std::abs(at - optimum[i]) < 1e-6) continue;
      // The profile may jump at the end, so each side is looked at from a little way off.
      const double step = 0.01 * std::clamp(at - optimum[i], -1.0, 1.0);
      if (const double beyond = slow_profile(surface, optimum, i, at + step); beyond < level - 0.02)
        return fmt::format("{} ends at {}, {:.3g} too low. {}", name, end, level - beyond,
                           fit.message);
      if (const double within = slow_profile(surface, optimum, i, at - step); within > level + 0.02)
        return fmt::format("{} ends at {}, {:.3g} too high. {}", name, end, within - level,
                           fit.message);
    }
  }
  return "";
}

}  // namespace

Checked check_default_fit(const Case& sample) {
  const Fit fit = fit_case(sample, no_intervals).fit;
  return {fit.status, fault_of_fit(fit, SlowModel(sample))};
}

Checked check_intervals(const Case& sample) {
  const Fit fit = fit_case(sample, profile_intervals).fit;
  return {fit.status, fault_of_intervals(fit, SlowModel(sample))};
}

}  // namespace nestim::reliability
