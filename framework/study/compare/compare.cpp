#include <cmath>

#include <fmt/format.h>

#include <nestim/study/compare/attempt.hpp>
#include <nestim/study/compare/compare.hpp>
#include <nestim/study/compare/scoring.hpp>
#include <nestim/support/wire.hpp>

namespace nestim {

static void carry(Wire& wire, Attempt& attempt) {
  Diagnosis& diagnosis = attempt.diagnosis;
  wire(diagnosis.status, diagnosis.findings, diagnosis.has_estimates, diagnosis.value,
       diagnosis.gain, diagnosis.cause, diagnosis.has_limit, diagnosis.is_separated,
       diagnosis.constraints);
  wire(attempt.failed, attempt.message, attempt.claimed_success, attempt.value, attempt.start_value,
       attempt.estimates, attempt.logarithms, attempt.exact_below, attempt.optimum, attempt.floor,
       attempt.rounding, attempt.tolerance, attempt.evaluations, attempt.evaluations_to_floor,
       attempt.counts, attempt.counts_to_floor, attempt.seconds, attempt.seconds_to_floor,
       attempt.falls, attempt.values_until_falls);
}

namespace {

// Runs the given runs. Nothing but their numbers and the packed attempts cross between processes.
std::vector<Attempt> attempt_all(const Benchmark& benchmark, const std::vector<RunSpec>& specs,
                                 const std::vector<Attempt>& references, const Resources& resources,
                                 Team::Audience audience, const std::function<void()>& count_one) {
  std::vector<Attempt> attempts(specs.size());
  const Hand hand = resources.team->deal(specs.size());
  const auto reference_of = [&](std::size_t index) {
    return references.empty() ? nullptr : &references[specs[hand[index]].reference];
  };
  const auto keep = [&](std::size_t index, Attempt attempt) {
    attempts[hand[index]] = std::move(attempt);
    count_one();
  };
  run_isolated(
      {.count = hand.size(),
       .work =
           [&](std::size_t index, Pulse& pulse) {
             return packed(attempt(benchmark, specs[hand[index]], reference_of(index), pulse));
           },
       // On many rows one evaluation, or finding the start, can itself take long.
       .patience =
           [&](std::size_t index) {
             const Attempt* reference = reference_of(index);
             return reference
                        ? benchmark.settings().patience + std::fmax(0, 10 * reference->seconds)
                        : infinity;
           },
       .take = [&](std::size_t index,
                   std::string_view bytes) { keep(index, unpacked<Attempt>(std::string(bytes))); },
       .lose =
           [&](std::size_t index, std::string_view fate) {
             keep(index, failed_attempt(fmt::format("The search {}.", fate)));
           }},
      resources.threads);
  resources.team->pool(specs.size(), audience,
                       [&](std::size_t spec, Wire& wire) { wire(attempts[spec]); });
  return attempts;
}

}  // namespace

Comparison compare(const std::vector<Plan>& plans, const CompareSettings& settings,
                   const Resources& resources, const std::function<void(double)>& progress) {
  const Benchmark benchmark(plans, settings, resources.registry);
  const auto total = static_cast<double>(benchmark.references().size() + benchmark.runs().size());
  double done = 0;
  const auto count_one = [&] {
    if (progress)
      progress(std::fmin(1, ++done * static_cast<double>(resources.team->size()) / total));
  };
  const auto references = attempt_all(benchmark, benchmark.references(), {}, resources,
                                      Team::Audience::everyone, count_one);
  const auto attempts = attempt_all(benchmark, benchmark.runs(), references, resources,
                                    Team::Audience::leader, count_one);
  return resources.team->leads() ? score(benchmark, references, attempts) : Comparison();
}

}  // namespace nestim
