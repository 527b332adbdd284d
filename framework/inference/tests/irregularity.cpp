#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include <nestim/inference/tests/irregularity.hpp>
#include <nestim/inference/tests/probes.hpp>
#include <nestim/support/names.hpp>

namespace nestim {
namespace {

// The model is the same to either side, as it is in s of sqrt(1 + s^2).
bool is_fold(Solver& full, const Restriction::Pin& pin) {
  Model& whole = full.estimation().model();
  const std::size_t i = pin.coefficient;
  return std::ranges::all_of(std::array{full.theta(), full.guess().theta}, [&](Vector theta) {
    const double centre = pin.value - whole.origin(i);
    if (theta[i] == centre) theta[i] += 1;
    const double value = criterion_at(whole, theta);
    theta[i] = 2 * centre - theta[i];
    return i != whole.concentrated() && is_same_value(value, criterion_at(whole, theta));
  });
}

// The name of a restricted coefficient or of an inequality whose edge the fit stands on.
std::string edge_met(Solver& full, RestrictedFit& restricted) {
  Model& whole = full.estimation().model();
  Solver& solver = restricted.solver();
  constexpr double touching = 1e-6;  // as a share of the terms of an inequality
  for (const Restriction::Pin& pin : restricted.pins()) {
    const Interval bounds = whole.parameter(pin.coefficient).bounds;
    if (is_on_domain_edge(whole, pin) || pin.value == bounds.lower || pin.value == bounds.upper ||
        is_fold(full, pin))
      return "the range of " + whole.name(pin.coefficient);
  }
  const std::vector<std::size_t> places = places_in(solver.estimation().model(), whole);
  for (std::size_t i = 0; i < places.size(); ++i) {
    const Parameter& parameter = whole.parameter(i);
    const bool meets_rows =
        (parameter.pivot || parameter.moves_support) && full.diagnosis().concerns(i);
    const bool is_held =
        solver.diagnosis().status == Status::at_bound && solver.diagnosis().concerns(places[i]);
    if (restricted.involves(i) && (meets_rows || is_held)) return "the range of " + whole.name(i);
  }
  const Vector theta = as_full(solver, whole);
  ModelConstraints& constraints = whole.constraints();
  for (std::size_t j = constraints.equalities(); j < constraints.count(); ++j) {
    const std::span<const std::size_t> inputs = constraints.inputs(j);
    Vector slopes(inputs.size());
    const double excess = constraints.evaluate(j, theta.data(), slopes.data());
    double size = 0;
    for (std::size_t k = 0; k < inputs.size(); ++k)
      size +=
          std::abs(slopes[k]) * (std::abs(theta[inputs[k]]) + std::abs(full.theta()[inputs[k]]));
    if (std::ranges::any_of(inputs, [&](std::size_t i) { return restricted.involves(i); }) &&
        excess >= -touching * size)
      return fmt::format("the constraint '{}'", constraints.text(j));
  }
  return "";
}

// An equality that only touches 0, as a^2 + b^2 does, restricts more than its rank says.
std::string constraint_without_slope(Solver& full, Solver& solver) {
  constexpr double share = 0.1;  // of the way to the full fit
  constexpr double clear = 10;
  Model& model = solver.estimation().model();
  ModelConstraints& constraints = model.constraints();
  const Vector best = as_restricted(full, model);
  for (std::size_t j = 0; j < constraints.equalities(); ++j) {
    const auto excess_at = [&](double way) {
      Vector theta = solver.theta();
      for (std::size_t i = 0; i < theta.size(); ++i) theta[i] += way * (best[i] - theta[i]);
      return constraints.evaluate(j, theta.data(), nullptr);
    };
    const double noise = clear * (std::abs(excess_at(0)) + constraints.rounding(j, best.data()));
    const double ahead = excess_at(share);
    const double behind = excess_at(-share);
    if (ahead * behind > 0 && std::min(std::abs(ahead), std::abs(behind)) > noise)
      return constraints.text(j);
  }
  return "";
}

}  // namespace

std::string irregularity_of(Solver& full, RestrictedFit& restricted) {
  Model& whole = full.estimation().model();
  Solver& solver = restricted.solver();
  std::vector<std::string> names;
  names.reserve(restricted.idle().size());
  for (const Restriction::Pin& pin : restricted.idle())
    names.push_back(whole.name(pin.coefficient));
  if (!names.empty())
    return fmt::format("the restriction leaves {} without effect", list_in_words(names));
  if (const std::string edge = edge_met(full, restricted); !edge.empty())
    return fmt::format("the test is on the edge of {}", edge);
  if (const std::string text = constraint_without_slope(full, solver); !text.empty())
    return fmt::format("the left side of '{}' cannot pass the right", text);
  const Vector theta = as_full(solver, whole);
  const double value = criterion_at(whole, theta);
  std::vector<std::size_t> doubtful = whole.free();
  erase_curved(whole, theta, doubtful);
  for (const std::size_t i : doubtful)
    if (restricted.involves(i) && has_no_effect(whole, theta, i, value, full.theta()[i]))
      return fmt::format("the restriction leaves {} without effect", whole.name(i));
  if (solver.diagnosis().status == Status::not_identified)
    return "the restricted model is not identified";
  if (!is_optimum(full.diagnosis().status))
    return fmt::format("the full fit is {}", name_of(full.diagnosis().status));
  return "";
}

}  // namespace nestim
