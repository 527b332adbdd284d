#include <algorithm>

#include <fmt/format.h>

#include <nestim/inference/derived.hpp>
#include <nestim/inference/inference.hpp>
#include <nestim/inference/tests/hypotheses.hpp>
#include <nestim/study/orthogonal_error.hpp>
#include <nestim/study/prepared.hpp>
#include <nestim/study/tests.hpp>
#include <nestim/support/error.hpp>

namespace nestim {
namespace {

std::string note_on(const Job& job) {
  const Intervals intervals = job.request->intervals;
  const double in_each_tail =
      static_cast<double>(job.request->resamples) * (1 - job.request->confidence) / 2;
  if (intervals == Intervals::bootstrap && in_each_tail < 5)
    return fmt::format(
        "With {} resamples the ends of the intervals are unreliable: at this level, ask for {:.0f} "
        "or more.",
        job.request->resamples, 10 / (1 - job.request->confidence));
  if (intervals == Intervals::none || intervals == Intervals::bootstrap) return "";
  if (!has_profile(job.strategy))
    return fmt::format(
        "The strategy '{}' has no standard errors or {} intervals, as {}. Ask for intervals = "
        "\"bootstrap\" in [inference].",
        job.strategy.name, name_of(intervals),
        job.strategy.is_mixed() ? "it mixes estimators" : "its criterion is no likelihood");
  const auto is_free_pivot = [](const Parameter& parameter) {
    return parameter.pivot && !parameter.fixed;
  };
  if (intervals == Intervals::wald && std::ranges::any_of(job.problem->parameters, is_free_pivot))
    return "A shift gets its profile interval, since a Wald interval would miss it far too often.";
  return "";
}

}  // namespace

PreparedPlan::PreparedPlan(Plan plan, const Source& source, const Registry& registry,
                           Response response)
    : plan_(std::move(plan)), problems_(compile_problems(plan_, source, registry, response)) {
  const InferencePlan& inference = plan_.inference;
  const bool is_objective = plan_.model.is_objective();
  if (is_objective && inference.intervals.value_or(Intervals::none) != Intervals::none)
    throw Error(plan_.place("inference.intervals"),
                "intervals need data, and an objective has none", "Remove `intervals`.");
  const Intervals usual =
      response == Response::observed && !is_objective ? Intervals::profile : Intervals::none;
  const Setting setting = compile_setting(plan_, columns());
  for (auto& derived : compile_derived(plan_, columns(), setting, problems_.models))
    requests_.push_back({inference.intervals.value_or(usual), inference.level, inference.resamples,
                         setting, std::move(derived), plan_.place("inference.intervals")});
  for (std::size_t model = 0; model < requests_.size(); ++model) {
    const Problem& problem = problems_.models[model];
    for (Strategy& strategy : compile_strategies(plan_, problem, registry))
      jobs_.push_back({&problem, std::move(strategy), &requests_[model],
                       orthogonal_measure(plan_, problem, registry)});
  }
  add_hypotheses(plan_, problems_, source, registry, jobs_);
}

std::vector<std::string> PreparedPlan::notes() const {
  std::vector<std::string> notes = problems_.notes;
  const auto has_prior = [](const auto& entry) { return entry.second.prior.has_value(); };
  if (std::ranges::any_of(plan_.parameters, has_prior) &&
      std::ranges::all_of(jobs_, maximizes_likelihood, &Job::strategy))
    notes.emplace_back("Maximum likelihood takes no notice of a prior: use the estimator map.");
  const InferencePlan& inference = plan_.inference;
  if (const double least_p = 1 / static_cast<double>(inference.resamples + 1);
      (!inference.tests.empty() || inference.goodness_of_fit) &&
      least_p + inference.level > 1 + epsilon)
    notes.push_back(fmt::format(
        "With {} resamples no bootstrap p-value is below {:.2g}, so none can reject at this level.",
        inference.resamples, least_p));
  for (const Job& job : jobs_)
    if (std::string note = note_on(job); !note.empty() && std::ranges::count(notes, note) == 0)
      notes.push_back(std::move(note));
  return notes;
}

}  // namespace nestim
