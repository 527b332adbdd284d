#include <nestim/solve/redundancy.hpp>
#include <nestim/solve/separation.hpp>

namespace nestim {

void recognise_separation(Estimation& estimation, const Vector& guess, Conclusion& result) {
  constexpr double further = 3;  // times the way from the guess
  Model& model = estimation.model();
  const Problem& problem = model.problem();
  const Vector& theta = result.at.theta;
  const bool has_probabilities =
      problem.distribution.is_discrete() || problem.censored || problem.is_typed;
  if (!has_probabilities || !problem.has_curves() || !result.at.exists()) return;

  const bool priors_count = estimation.criterion().estimator().is(NESTIM_COUNTS_PRIORS);
  const Redundancy free = redundancy_of_uncertain_rows(model, theta, priors_count);
  if (free.surplus.empty() || !redundancy_of_curves(model, guess, priors_count).surplus.empty())
    return;

  // Certain rows on both sides could still hold that direction.
  Vector far = theta;
  for (const std::size_t i : free.involved) {
    far[i] = std::lerp(guess[i], theta[i], further);
    if (result.space[i].nearest(far[i]) != far[i]) return;
  }
  const Solution there =
      estimation.local().minimize(result.space.holding(free.surplus), far, close_effort);
  if (!(there.value < result.at.value + negligible_gain + there.rounding)) return;

  Diagnosis& diagnosis = result.diagnosis;
  if (diagnosis.status != Status::unbounded) {
    diagnosis = {.status = Status::unbounded,
                 .has_estimates = false,
                 .value = there.value,
                 .has_limit = true};
    std::vector<bool> is_involved(model.size());
    for (const std::size_t i : free.involved) is_involved[i] = true;
    for (const std::size_t i : model.free())
      if (is_involved[i])
        diagnosis.findings.push_back(
            {Finding::Kind::runs_away, i, std::copysign(infinity, there.theta[i] - guess[i])});
  }
  diagnosis.is_separated = !problem.is_typed;  // whose terms may be no probabilities
}

}  // namespace nestim
