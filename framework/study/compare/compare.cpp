#include <atomic>
#include <cmath>

#include <fmt/format.h>

#include <nestim/study/compare/attempt.hpp>
#include <nestim/study/compare/compare.hpp>
#include <nestim/study/compare/scoring.hpp>
#include <nestim/support/checkpoint.hpp>
#include <nestim/support/parallel.hpp>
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
  const auto run = [&](std::size_t index, Pulse& pulse) {
    return attempt(benchmark, specs[hand[index]], reference_of(index), pulse);
  };
  if (const auto isolate = benchmark.settings().isolate) {
    isolate({.count = hand.size(),
             .work =
                 [&](std::size_t index, Pulse& pulse) {
                   const Vigil::Scope unwatched(nullptr);  // the watcher is the parent's
                   return packed(run(index, pulse));
                 },
             // On many rows one evaluation, or finding the start, can itself take long.
             .patience =
                 [&](std::size_t index) {
                   const Attempt* reference = reference_of(index);
                   return reference ? benchmark.settings().patience +
                                          std::fmax(0, 10 * reference->seconds)
                                    : infinity;
                 },
             .take =
                 [&](std::size_t index, std::string_view bytes) {
                   keep(index, unpacked<Attempt>(std::string(bytes)));
                 },
             .lose =
                 [&](std::size_t index, std::string_view fate) {
                   keep(index, failed_attempt(fmt::format("The search {}.", fate)));
                 }},
            resources.threads);
  } else {
    parallel_for(hand.size(), resources.usable_threads(),
                 [&](std::size_t index, std::size_t /*worker*/) {
                   Pulse pulse;
                   keep(index, run(index, pulse));
                 });
  }
  resources.team->pool(specs.size(), audience,
                       [&](std::size_t spec, Wire& wire) { wire(attempts[spec]); });
  return attempts;
}

void check_comparison(const std::vector<Plan>& plans, const std::vector<Data>& data,
                      const CompareSettings& settings) {
  constexpr std::uint64_t most_evaluations = 100'000'000;  // a run keeps the value of each
  if (plans.empty()) throw Error("", "there is no plan to compare on", "Give a plan, or a suite.");
  if (data.size() > 1 && data.size() != plans.size())
    throw Error("", fmt::format("there are {} plans, but data for {}", plans.size(), data.size()));
  if (settings.starts == 0) throw Error("starts", "must be at least 1");
  if (settings.budget == 0 || settings.budget > most_evaluations)
    throw Error("budget",
                fmt::format("must be from 1 to {}, not {}", most_evaluations, settings.budget));
  if (!(settings.spread >= 0 && settings.spread < infinity))
    throw Error("spread", fmt::format("must be a number from 0 up, not {}", settings.spread));
}

Comparison run_benchmark(const Benchmark& benchmark, const Resources& resources) {
  const auto total = static_cast<double>(benchmark.references().size() + benchmark.runs().size());
  std::atomic<std::size_t> done = 0;
  const auto count_one = [&] {
    note_progress(std::fmin(1, static_cast<double>(++done * resources.team->size()) / total));
    checkpoint();  // a run that was stopped looks like one that failed
  };
  const auto references = attempt_all(benchmark, benchmark.references(), {}, resources,
                                      Team::Audience::everyone, count_one);
  const auto attempts = attempt_all(benchmark, benchmark.runs(), references, resources,
                                    Team::Audience::leader, count_one);
  return resources.team->leads() ? score(benchmark, references, attempts) : Comparison();
}

}  // namespace

Comparison compare(const std::vector<Plan>& plans, const CompareSettings& settings,
                   const Resources& resources) {
  return compare(plans, {}, settings, resources);
}

Comparison compare(const std::vector<Plan>& plans, const std::vector<Data>& data,
                   const CompareSettings& settings, const Resources& resources) {
  check_comparison(plans, data, settings);
  return watched(resources.watcher, [&] {
    return run_benchmark(Benchmark(plans, data, settings, resources.registry), resources);
  });
}

}  // namespace nestim
