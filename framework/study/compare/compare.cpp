#include <cmath>

#include <fmt/core.h>

#include <nestim/study/compare/attempt.hpp>
#include <nestim/study/compare/compare.hpp>
#include <nestim/study/compare/scoring.hpp>
#include <nestim/support/wire.hpp>

namespace nestim {

static void carry(Wire& wire, Attempt& attempt) {
  Diagnosis& diagnosis = attempt.diagnosis;
  wire(diagnosis.status, diagnosis.findings, diagnosis.has_estimates, diagnosis.value,
       diagnosis.gain, diagnosis.cause);
  wire(attempt.failed, attempt.message, attempt.claimed_success, attempt.scale, attempt.estimates,
       attempt.optimum, attempt.floor, attempt.rounding, attempt.evaluations,
       attempt.evaluations_to_floor, attempt.seconds, attempt.seconds_to_floor, attempt.trace);
}

namespace {

// Runs the given bouts. Nothing but their numbers and the packed attempts cross between processes.
std::vector<Attempt> attempt_all(const Contest& contest, const std::vector<Bout>& bouts,
                                 const std::vector<Attempt>& surveys, const Resources& resources,
                                 Team::Audience audience, const std::function<void()>& count_one) {
  std::vector<Attempt> attempts(bouts.size());
  const Hand hand = resources.team->deal(bouts.size());
  const auto survey_of = [&](std::size_t index) {
    return surveys.empty() ? nullptr : &surveys[bouts[hand[index]].survey];
  };
  const auto keep = [&](std::size_t index, Attempt attempt) {
    attempts[hand[index]] = std::move(attempt);
    count_one();
  };
  run_isolated(
      {.count = hand.size(),
       .work =
           [&](std::size_t index, Pulse& pulse) {
             return packed(attempt(contest, bouts[hand[index]], survey_of(index), pulse));
           },
       // On many rows one evaluation, or finding the start, can itself take long.
       .patience =
           [&](std::size_t index) {
             const Attempt* survey = survey_of(index);
             return survey ? contest.settings().patience + std::fmax(0, 10 * survey->seconds)
                           : infinity;
           },
       .take = [&](std::size_t index,
                   std::string_view bytes) { keep(index, unpacked<Attempt>(std::string(bytes))); },
       .lose =
           [&](std::size_t index, std::string_view fate) {
             keep(index, failed_attempt(fmt::format("The search {}.", fate)));
           }},
      resources.threads);
  resources.team->pool(bouts.size(), audience,
                       [&](std::size_t bout, Wire& wire) { wire(attempts[bout]); });
  return attempts;
}

}  // namespace

Comparison compare(std::vector<Plan> plans, const CompareSettings& settings,
                   const Resources& resources, const std::function<void(double)>& progress) {
  const Contest contest(std::move(plans), settings, resources.registry);
  const auto total = static_cast<double>(contest.surveys().size() + contest.bouts().size());
  double done = 0;
  const auto count_one = [&] {
    if (progress)
      progress(std::fmin(1, ++done * static_cast<double>(resources.team->size()) / total));
  };
  const auto surveys =
      attempt_all(contest, contest.surveys(), {}, resources, Team::Audience::everyone, count_one);
  const auto attempts =
      attempt_all(contest, contest.bouts(), surveys, resources, Team::Audience::leader, count_one);
  return resources.team->leads() ? score(contest, surveys, attempts) : Comparison();
}

}  // namespace nestim
