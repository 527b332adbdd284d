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

// The mean error of a sharp edge is the move that makes the criterion rise by 1.
Contour contour_of(Solver& solver, const Cutoff& cutoff, const Quantity& quantity,
                   double std_error) {
  std::optional<std::size_t> edge;
  double its_error = 0;
  for (std::size_t k = 0; k < quantity.inputs().size(); ++k) {
    const std::size_t i = quantity.inputs()[k];
    if (!is_sharp_edge(solver, i)) continue;
    const Quadratic* at =
        solver.estimation().criterion().evaluate(solver.conclusion().at.theta, NESTIM_GRADIENT);
    const double error = at ? std::abs(quantity.gradient()[k] / at->gradient[i]) : 0;
    if (error < its_error) continue;
    edge = i;
    its_error = error;
  }
  if (!edge) return cutoff.above(solver.diagnosis().value);
  return contour_beside(solver, cutoff, *edge, std_error > 0 ? std_error / its_error : 0);
}

}  // namespace nestim
