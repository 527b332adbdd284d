#include <algorithm>
#include <cmath>
#include <string_view>
#include <unordered_map>

#include <nestim/inference/tests/probes.hpp>
#include <nestim/model/blocks.hpp>
#include <nestim/model/random/centred_spreads.hpp>

namespace nestim {

double criterion_at(Model& model, const Vector& theta) {
  nestim_evaluation total{.size = sizeof total};
  return model.likelihood().add_all(theta.data(), total) ? total.value : not_a_number;
}

bool is_same_value(double one, double other) {
  constexpr double rounding = 1e-13;
  constexpr double slack = 1e-7;  // that a constraint leaves
  return std::abs(one - other) <= slack + rounding * std::abs(one);
}

std::vector<std::size_t> places_in(const Model& restricted, const Model& full) {
  std::unordered_map<std::string_view, std::size_t> numbers;
  for (std::size_t i = 0; i < restricted.size(); ++i) numbers.emplace(restricted.name(i), i);
  std::vector<std::size_t> places;
  places.reserve(full.size());
  for (std::size_t i = 0; i < full.size(); ++i)
    places.push_back(
        numbers.at(numbers.contains(full.name(i)) ? full.name(i) : full.parameter(i).name));
  return places;
}

Vector as_full(Solver& restricted, const Model& full) {
  const Model& model = restricted.estimation().model();
  Vector theta;
  for (const std::size_t place : places_in(model, full))
    theta.push_back(restricted.theta()[place] + (model.origin(place) - full.origin(theta.size())));
  carry_spreads(model, full, theta.data());
  return theta;
}

Vector as_restricted(Solver& full, const Model& restricted) {
  const Model& model = full.estimation().model();
  const std::vector<std::size_t> places = places_in(restricted, model);
  Vector theta(restricted.size());
  Vector counts(restricted.size());
  for (std::size_t i = 0; i < places.size(); ++i) {
    const std::size_t place = places[i];
    const double value = full.theta()[i] + (model.origin(i) - restricted.origin(place));
    theta[place] += (value - theta[place]) / ++counts[place];
  }
  carry_spreads(model, restricted, theta.data());
  for (std::size_t i = 0; i < theta.size(); ++i)
    if (const auto fixed = restricted.parameter(i).fixed) theta[i] = *fixed - restricted.origin(i);
  return theta;
}

bool has_no_effect(Model& model, Vector theta, std::size_t i, double value, double in_full_fit) {
  const double origin = model.origin(i);
  const double larger = std::max(theta[i] + origin, in_full_fit + origin,
                                 [](double a, double b) { return std::abs(a) < std::abs(b); });

  const Interval domain = model.parameter(i).domain;
  bool has_moved = false;
  // An estimate may be 0 but for rounding, as the mean of centred values is.
  for (const double moved : {larger / 2, 2 * larger, 1e-3 * larger, 1e3 * larger, 1e-6 * larger,
                             1e6 * larger, 1e-3, 0.5, 1e3}) {
    if (!(moved > domain.lower && moved < domain.upper)) continue;
    theta[i] = moved - origin;
    const double other = criterion_at(model, theta);
    if (std::isnan(other)) continue;
    if (!is_same_value(value, other)) return false;
    has_moved = true;
  }
  return has_moved;
}

void erase_curved(Model& model, const Vector& theta, std::vector<std::size_t>& coefficients) {
  constexpr double plain_bend = 1e-4;  // over a change of the coefficient's own size
  if (!has_many_levels(model.layout())) return;
  Quadratic there;
  there.resize(root_pattern(model.layout(), model.likelihood().size()), false);
  if (nestim_evaluation total = there.start(with_hessian);
      !model.likelihood().add_all(theta.data(), total))
    return;
  std::erase_if(coefficients, [&](std::size_t i) {
    return std::abs(there.curvature(i)) * std::pow(theta[i] + model.origin(i), 2) > plain_bend;
  });
}

bool is_on_domain_edge(const Model& model, const Restriction::Pin& pin) {
  const Interval domain = model.parameter(pin.coefficient).domain;
  return pin.value == domain.lower || pin.value == domain.upper;
}

}  // namespace nestim
