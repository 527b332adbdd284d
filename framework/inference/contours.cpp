#include <nestim/inference/contours.hpp>

namespace nestim {
namespace {

bool is_sharp_edge(Solver& solver, std::size_t i) {
  const Model& model = solver.estimation().model();
  return model.parameter(i).pivot && model.boundary().is_mode(i) &&
         is_at_edge(solver.conclusion(), i);
}

Contour contour_beside(Solver& solver, const Cutoff& cutoff, std::size_t edge,
                       double normal_share) {
  const Model& model = solver.estimation().model();
  const bool has_free_scale = std::ranges::any_of(model.free(), [&](std::size_t other) {
    return &model.parameter(other) != &model.parameter(edge);
  });
  return cutoff.above_sharp_edge(solver.diagnosis().value,
                                 has_free_scale ? model.observations().units().exact : 0,
                                 normal_share);
}

struct EdgeError {
  std::size_t edge;
  double mean;  // of the quantity's move as that edge goes outwards; it may be negative
};

// The mean error of a sharp edge is the move that makes the criterion rise by 1. The largest first.
std::vector<EdgeError> edge_errors(Solver& solver, const Quantity& quantity) {
  std::vector<EdgeError> errors;
  for (std::size_t k = 0; k < quantity.inputs().size(); ++k) {
    const std::size_t i = quantity.inputs()[k];
    if (!is_sharp_edge(solver, i)) continue;
    const Quadratic* at =
        solver.estimation().criterion().evaluate(solver.conclusion().at.theta, NESTIM_GRADIENT);
    errors.push_back({i, at ? quantity.gradient()[k] / at->gradient[i] : 0});
  }
  std::ranges::stable_sort(errors, {},
                           [](const EdgeError& error) { return -std::abs(error.mean); });
  return errors;
}

// How many times further the tail of E + share E' lies than that of E, for two exponentials.
double stretch_by_second_edge(double rise, double share) {
  constexpr int rounds = 20;               // each of which gains a factor of at least 3
  constexpr double most_ratio = 1 - 1e-6;  // at 1 the formula is 0 / 0
  const double ratio = std::min(share, most_ratio);
  double end = rise;
  for (int round = 0; round < rounds; ++round)
    end = rise + std::log((1 - ratio * std::exp(end - end / ratio)) / (1 - ratio));
  return end / rise;
}

}  // namespace

bool is_at_edge(const Conclusion& optimum, std::size_t coefficient) {
  return optimum.space[coefficient].is_logarithmic &&
         std::ranges::any_of(optimum.diagnosis.findings, [&](const Finding& finding) {
           return finding.coefficient == coefficient && finding.kind == Finding::Kind::at_edge;
         });
}

Contour contour_of(Solver& solver, const Cutoff& cutoff, std::size_t coefficient) {
  return is_sharp_edge(solver, coefficient) ? contour_beside(solver, cutoff, coefficient, 0)
                                            : cutoff.above(solver.diagnosis().value);
}

Contour contour_of(Solver& solver, const Cutoff& cutoff, const Quantity& quantity,
                   double std_error) {
  const std::vector<EdgeError> errors = edge_errors(solver, quantity);
  if (errors.empty()) return cutoff.above(solver.diagnosis().value);
  const auto [edge, mean] = errors.front();
  Contour contour =
      contour_beside(solver, cutoff, edge, std_error > 0 ? std_error / std::abs(mean) : 0);
  // Errors of opposite signs leave the chance of a miss as it is, but those of a range add up.
  if (errors.size() > 1 && errors[1].mean / mean > 0 && !(std_error > 0))
    contour.rise *= stretch_by_second_edge(-std::log(2 * cutoff.tail()), errors[1].mean / mean);
  return contour;
}

double closed_side_of(Solver& solver, const Quantity& quantity) {
  const std::vector<EdgeError> errors = edge_errors(solver, quantity);
  if (errors.empty() || errors.size() < quantity.inputs().size()) return 0;
  const double sign = std::copysign(1, errors.front().mean);
  return std::ranges::all_of(errors, [=](const EdgeError& error) { return sign * error.mean > 0; })
             ? -sign
             : 0;
}

}  // namespace nestim
