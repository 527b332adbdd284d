#include <fmt/format.h>

#include <nestim/solve/components/search.hpp>
#include <nestim/solve/components/starts.hpp>
#include <nestim/solve/coordinates.hpp>
#include <nestim/support/text.hpp>

namespace nestim {
namespace {

// Unless it has a limit, a criterion that keeps falling is on its way to a pole.
bool is_settled(const Diagnosis& diagnosis) {
  return diagnosis.status != Status::not_converged &&
         (diagnosis.status != Status::unbounded || diagnosis.has_limit);
}

// A maximum outweighs a limit or a ridge that fits only a little better.
bool outweighs(const Diagnosis& one, const Diagnosis& other) {
  if (is_settled(one) != is_settled(other)) return is_settled(one);
  if (!is_settled(one) || is_optimum(one.status) == is_optimum(other.status))
    return is_better(one, other);
  return is_optimum(one.status) ? !(one.value > other.value + slight_rise)
                                : other.value > one.value + slight_rise;
}

// A component that has lost its weight leaves its own coefficients without any effect.
void look_for_idle(Estimation& estimation, Conclusion& result) {
  Diagnosis& diagnosis = result.diagnosis;
  if (!is_optimum(diagnosis.status) || !diagnosis.has(Finding::Kind::at_edge)) return;
  const Indices held = coefficients_in(diagnosis.findings);
  const Optimality rest = estimation.local().test(result.space.holding(held), result.at.theta);
  if (!rest.is_flat()) return;
  diagnosis.status = Status::not_identified;
  diagnosis.findings.push_back({Finding::Kind::trades_off, rest.flattest});
}

Diagnosis only_spikes(const Problem& problem) {
  Diagnosis diagnosis = endless_fall();
  diagnosis.cause =
      "The likelihood has no maximum away from its poles: a component keeps shrinking onto one "
      "value, or onto a few that lie close together. Use fewer components, or fix or bound their "
      "spreads in [parameters].";
  if (problem.resolution == 0) diagnosis.cause += " If the values were rounded, give `resolution`.";
  return diagnosis;
}

void tell_of_starts(Estimation& estimation, std::size_t ends, bool is_digest, bool has_spikes) {
  if (Account* const account = estimation.audience().account)
    account->steps.push_back(fmt::format(
        "On {} the starts ended at {}{}.", is_digest ? "a digest of the rows" : "all rows",
        count_of(ends, "distinct value"), has_spikes ? ", apart from spikes" : ""));
}

}  // namespace

ComponentSearch::ComponentSearch(Estimation& estimation)
    : estimation_(estimation),
      sites_(estimation),
      numbering_(estimation, sites_),
      spikes_(estimation.model()) {}

Vector ComponentSearch::example_in(const Guess& guess) const {
  const auto starts_a_curve = [](const Parameter& each) { return each.start && !each.argument; };
  return std::ranges::any_of(estimation_.model().problem().parameters, starts_a_curve) ? guess.theta
                                                                                       : Vector();
}

Conclusion ComponentSearch::conclude_near(Jumps& jumps, const Guess& guess, const Vector& theta) {
  const Vector within = guess.space.nearest(theta, guess.theta);
  const Start start = estimation_.model().problem().has_curves()
                          ? start_anew(estimation_, within, guess.space)
                          : Start{guess.space, within};
  if (!jumps.exist()) return conclude(estimation_, start.space, start.theta);
  const Minimum end = jumps.descend(start.space, start.theta);
  std::vector<Finding> on_values;
  for (const std::size_t i : start.space.moving())
    if (end.space[i].is_held) on_values.push_back({Finding::Kind::meets_rows, i});
  return on_values.empty() ? conclude(estimation_, start.space, end.at.theta)
                           : conclude_beside(estimation_, {start.space, end.at.theta}, on_values);
}

void ComponentSearch::run(const Guess& guess, Conclusion& best, std::vector<Vector>& others) {
  // For each unit: by so much a digest may misjudge one minimum against another.
  constexpr double error_of_digest = 1e-3;

  const Model& model = estimation_.model();
  Estimation& few = digest_.of(estimation_);
  const bool is_digest = &few != &estimation_;
  const Start small =
      is_digest ? start_anew(few, carried(guess.from_data, model, few.model()), guess.space)
                : Start{guess.space, guess.from_data};
  const Vector first =
      guess.theta == guess.from_data ? small.theta : carried(guess.theta, model, few.model());
  const Vector example = carried(example_in(guess), model, few.model());
  ComponentStarts starts(few);
  const double leeway =
      is_digest ? slight_rise + error_of_digest * few.model().observations().summary().units : 0;

  Jumps jumps(estimation_, spikes_);
  std::optional<double> leader;  // the best conclusion's value among the few
  best = {{guess.space, {{.theta = guess.theta}}}, only_spikes(model.problem())};
  const std::vector<Minimum>& minima = starts.minima(first, small);
  bool has_account = starts.has_met_spikes();
  tell_of_starts(estimation_, minima.size(), is_digest, has_account);
  if (minima.empty() && !has_account) best.diagnosis = {};
  for (const Minimum& minimum : minima) {
    const double loss = minimum.at.value - leader.value_or(infinity);
    if (loss > std::max(leeway, rival_rise)) break;
    const bool may_win = !is_settled(best.diagnosis) ||
                         (minimum.at.has_converged() &&
                          loss < leeway + (is_optimum(best.diagnosis.status) ? 0 : slight_rise));
    if (!may_win && !minimum.at.has_converged()) continue;
    const Vector theta = carried(
        starts.numbering().ordered(minimum.space, minimum.at.theta, example), few.model(), model);
    if (!may_win) {
      others.push_back(theta);
      continue;
    }
    Conclusion next = conclude_near(jumps, guess, theta);
    if (is_spike(next.at.theta)) continue;
    look_for_idle(estimation_, next);
    tell_outcome(estimation_, "A close descent from one of the best", next.diagnosis);
    // Without spikes to blame, any account of the failure is truer.
    if (!std::exchange(has_account, true) || outweighs(next.diagnosis, best.diagnosis)) {
      std::swap(best, next);
      if (is_settled(best.diagnosis)) leader = minimum.at.value;
    }
    if (is_optimum(next.diagnosis.status) &&
        std::abs(next.diagnosis.value - best.diagnosis.value) > same_minimum)
      others.push_back(next.at.theta);
  }
}

}  // namespace nestim
