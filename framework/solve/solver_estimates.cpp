// From a solver's conclusion to the estimates that users see.
#include <nestim/model/blocks.hpp>
#include <nestim/model/random/centred_spreads.hpp>
#include <nestim/solve/solver.hpp>

namespace nestim {

// A search stops short of an edge once the criterion is level, but other estimates may still be
// moving in proportion to the gap, which is one unit of its logarithm along the tangent.
void Solver::follow_to_edges() {
  constexpr double small_move = 0.5;  // of a large change: over so much a tangent holds
  const Space& space = conclusion_.space;
  const Vector& theta = conclusion_.at.theta;
  const Indices stuck = coefficients_in(diagnosis().findings);
  std::size_t count = 0;
  for (const auto& [kind, i, edge] : diagnosis().findings) {
    if (kind != Finding::Kind::at_edge || !space[i].is_logarithmic ||
        estimation().model().parameter(i).pivot ||
        !is_followed(estimation().model().layout(), count++, i))
      continue;
    const auto point = estimation().local().nesting().profile(
        space.holding(stuck), theta, i, space[i].u_at(theta[i]), close_effort);
    for (std::size_t j = 0; point && point->has_converged() && j < theta.size(); ++j)
      if (j != i &&
          std::abs(point->tangent[j]) < small_move * space[j].size_at(space[j].u_at(theta[j])))
        estimates_[j] -= space[j].slope_at(theta[j]) * point->tangent[j];
  }
}

// The estimates take one more Newton step, whose gain the value counts. Standard errors and
// profiles start from the point before it, which is the one that was tested.
void Solver::write_estimates() {
  Model& model = estimation().model();
  Diagnosis& diagnosis = conclusion_.diagnosis;
  Optimality& at = conclusion_.at;
  diagnosis.has_estimates &=
      diagnosis.status != Status::not_converged || std::isfinite(diagnosis.value);

  const bool may_refine = !strategy_.names_a_minimizer() && !strategy_.is_mixed();
  estimates_.assign(at.theta.begin(), at.theta.end());
  if (may_refine && at.is_certified && is_optimum(diagnosis.status)) {
    for (const std::size_t i : model.free())
      estimates_[i] += conclusion_.space[i].slope_at(at.theta[i]) * at.step[i];
    if (at.gain > at.rounding && at.active.empty()) diagnosis.value -= at.gain;
  }
  // The likelihood is level along its own last step, so its figures need no new pass over the rows.
  const double* const point =
      strategy_.estimators[0].is(NESTIM_IS_LIKELIHOOD) ? at.theta.data() : estimates_.data();
  theta_.assign(point, point + at.theta.size());
  if (const auto last = model.concentrated(); last && diagnosis.has_estimates) {
    model.likelihood().complete(theta_);
    estimates_[*last] = at.theta[*last] = theta_[*last];
  }

  if (may_refine && !diagnosis.findings.empty()) follow_to_edges();

  for (std::size_t i = 0; i < model.size(); ++i) {
    const Parameter& parameter = model.parameter(i);
    const double estimate =
        std::clamp(estimates_[i] + model.origin(i), parameter.bounds.lower, parameter.bounds.upper);
    estimates_[i] = parameter.fixed.value_or(diagnosis.has_estimates ? estimate : not_a_number);
  }
  for (const Finding& finding : diagnosis.findings)
    if (finding.kind == Finding::Kind::on_bound || finding.kind == Finding::Kind::at_edge)
      estimates_[finding.coefficient] = finding.value;
  make_spreads_own(model, estimates_.data());
}

}  // namespace nestim
