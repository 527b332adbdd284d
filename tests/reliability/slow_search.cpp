#include "slow_search.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include <nestim/model/pole.hpp>
#include <nestim/model/problem/dataset.hpp>
#include <nestim/plan/read.hpp>
#include <nestim/study/fitter.hpp>
#include <nestim/support/random.hpp>

#include "slow_surface.hpp"

namespace nestim::reliability {
namespace {

// A difference of log-likelihood that the slow search can be trusted to.
constexpr double resolution = 1e-4;

bool has_run_off(const Place& place, const Place& guess) {
  return !std::ranges::equal(place, guess, [](double a, double b) { return std::abs(a - b) < 10; });
}

// A seeded start, further from the guess as `number` grows.
Place scattered(const SlowSurface& surface, Place guess, int number) {
  RandomStream random(1, number);
  for (const std::size_t i : surface.model().free())
    guess[i] += number * (random.uniform() - 0.5) / 2;
  return guess;
}

// Places next to the least value, each with one of several scales shrunk to a cliff.
std::vector<Place> cliffs(const SlowSurface& surface, Place place) {
  const Model& model = surface.model();
  std::vector<std::size_t> scales = model.free();
  std::erase_if(scales, [&](std::size_t i) { return model.parameter(i).role != NESTIM_SCALE; });
  if (!model.problem().is_identical() || scales.size() < 2) return {};
  for (const std::size_t scale : scales) place[scale] = surface.log_spread();
  place[0] = surface.coordinate(0, model.observations().summary().min) - 0.005;
  std::vector<Place> places(scales.size(), place);
  for (std::size_t i = 0; i < scales.size(); ++i) places[i][scales[i]] -= 7;
  return places;
}

// Whether the profile of every coefficient rises on both sides.
bool is_interior(SlowSurface& surface, const Place& place, double value) {
  for (const std::size_t i : surface.model().free()) {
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
  Place move(surface.model().size());
  for (int step = 0; step < 64; ++step) {
    const double log_gap = surface.log_spread() + 4.6 - 0.3 * step;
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

bool may_have_pole(Solver& solver) {
  const Landscape& landscape = solver.landscape();
  return landscape.strategy().estimators[0].is(NESTIM_IS_LIKELIHOOD) &&
         std::ranges::any_of(landscape.model().observations().edges(),
                             [](const nestim_edge& edge) { return edge.units_at_min > 0; });
}

std::string fault_of_fit(const Fit& fit, Solver& solver) {
  if (fit.status == Status::refused) return "";
  if (fit.status == Status::not_converged) return "not_converged: " + fit.message;
  if (solver.verdict().has(Finding::Kind::pole) && !may_have_pole(solver))
    return "a pole where there can be none";
  SlowSurface surface(solver.landscape());
  // A finite limit that beats every optimum rightly makes a fit unbounded; a pole does not.
  const double value = solver.verdict().value;
  const double to_beat = std::isfinite(value) ? value - resolution : SlowSurface::no_value;
  if (fit.status == Status::at_bound) {
    const Place found = surface.place_of(solver.landscape().point().theta());
    Place place = found;
    const double beside = surface.minimize(place, {}, 0.01);
    if (beside < value - 10 * resolution && !has_run_off(place, found))
      return fmt::format("at_bound at {}, but {} is downhill. {}", value, beside, fit.message);
  }
  const double best =
      surface.shifts().size() == 1 ? by_profile(surface, to_beat) : by_restarts(surface, to_beat);
  if (best == to_beat) return "";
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
    return !can_have_pole(surface.model().problem().distribution) &&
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

std::string fault_of_intervals(const Fit& fit, Solver& solver) {
  if (!is_optimum(fit.status)) return "";
  if (fit.message.find("could not be followed") != std::string::npos) return fit.message;
  if (fit.message.find("only local") != std::string::npos) return "";
  SlowSurface surface(solver.landscape());
  const Model& model = surface.model();

  const bool has_pole = may_have_pole(solver) && !surface.shifts().empty();
  for (const std::size_t i : model.free()) {
    if (!has_pole) break;
    const double threshold =
        pole_threshold(model.problem().distribution, *model.parameter(i).argument);
    if (threshold > 0) surface.box(i).lower = std::max(surface.box(i).lower, std::log(threshold));
  }
  const Place optimum = surface.place_of(solver.landscape().point().theta());
  for (const std::size_t i : model.free()) {
    const bool is_sharp = model.problem().distribution.end(Side::lower).is_mode &&
                          model.parameter(i).role == NESTIM_SHIFT &&
                          fit.parameters[i].estimate == model.origin(i);
    const double units = model.problem().parameters.back().fixed ? 0 : fit.units.exact;
    const Rule rule = is_sharp ? Rule(0.95).at_sharp_edge(units) : Rule(0.95);
    const double level = solver.verdict().value + rule.rise();
    for (const double end : {fit.parameters[i].lower, fit.parameters[i].upper}) {
      const double at = surface.coordinate(i, end - model.origin(i));
      if (!(at > surface.box(i).lower + 1e-6 && at < surface.box(i).upper - 1e-6)) continue;
      if (std::abs(at - optimum[i]) < 1e-6) continue;
      // The profile may jump at the end, so each side is looked at from a little way off.
      const double step = 0.01 * std::clamp(at - optimum[i], -1.0, 1.0);
      if (const double beyond = slow_profile(surface, optimum, i, at + step); beyond < level - 0.02)
        return fmt::format("{} ends at {}, {:.3g} too low. {}", model.name(i), end, level - beyond,
                           fit.message);
      if (const double within = slow_profile(surface, optimum, i, at - step); within > level + 0.02)
        return fmt::format("{} ends at {}, {:.3g} too high. {}", model.name(i), end, within - level,
                           fit.message);
    }
  }
  return "";
}

Checked check(const Case& sample, const std::string& intervals,
              std::string (&fault_of)(const Fit&, Solver&)) {
  Table table;
  for (const auto& [name, values] : sample.columns) table.add(name, values);
  const auto source = open_table(std::move(table));
  const std::string plan =
      fmt::format("data.file = 'memory'\ninference.intervals = '{}'\n{}", intervals, sample.plan);
  const PreparedPlan prepared(parse_plan(plan), *source, registry());
  const Dataset dataset(prepared.plan(), prepared.columns(), *source, registry());
  SampleStorage storage;
  const Sample& rows = dataset.sample(dataset.groups().front(), storage);
  Fitter fitter(prepared, prepared.jobs().front());
  const Fit& fit = fitter.fit(rows);
  return {fit.status, fault_of(fit, fitter.solver())};
}

}  // namespace

Checked check_default_fit(const Case& sample) { return check(sample, "none", fault_of_fit); }
Checked check_intervals(const Case& sample) { return check(sample, "profile", fault_of_intervals); }

}  // namespace nestim::reliability
