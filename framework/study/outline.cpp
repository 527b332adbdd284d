#include <algorithm>

#include <fmt/core.h>

#include <nestim/study/outline.hpp>
#include <nestim/support/names.hpp>

namespace nestim {
namespace {

// A lognormal's meanlog is a logarithm already, so a log link leaves it as it is.
std::string described_in_words(const Problem& problem) {
  const nestim_parameter& parameter =
      problem.distribution.parameters()[problem.described_argument()];
  const bool is_linked = !problem.link.empty() && problem.link != link_names.front() &&
                         parameter.role != NESTIM_LOG_SCALE;
  return is_linked ? fmt::format("{}({})", problem.link, parameter.name) : parameter.name;
}

std::vector<std::string> settings_in_words(const Plan& plan, const Problem& problem) {
  std::vector<std::string> words;
  for (const auto& [name, settings] : plan.parameters) {
    if (!settings.formula.empty() && find_entry(problem.definitions, name))
      words.push_back(fmt::format("{} = {}", name, settings.formula));
    if (!settings.per.empty() && std::ranges::count(problem.parameters, name, &Parameter::name) > 0)
      words.push_back(fmt::format("{} per {}", name, list_in_words(settings.per)));
  }
  return words;
}

ModelOutline outline_of_model(const Problem& problem, const PreparedPlan& prepared) {
  const ModelPlan& model = prepared.plan().model;
  ModelOutline outline{.name = problem.name,
                       .formula = model.formula + model.curve + model.log_density,
                       .link = problem.link,
                       .response = prepared.columns().response_text,
                       .predictors = prepared.columns().predictors,
                       .settings = settings_in_words(prepared.plan(), problem)};
  if (problem.objective || problem.is_typed) return outline;
  outline.family = problem.distribution.name;
  if (!outline.formula.empty()) outline.described = described_in_words(problem);
  return outline;
}

}  // namespace

Outline outline_of(const PreparedPlan& prepared) {
  return {{outline_of_model(*prepared.jobs().front().problem, prepared)},
          prepared.plan().data,
          prepared.plan().inference.at};
}

Outline outline_of(const Plan& plan, const Rivals& rivals, const Ranking& ranking) {
  Outline outline{.data = plan.data, .at = plan.inference.at};
  for (std::size_t job = 0; job < rivals.jobs(); job += rivals.strategies()) {
    outline.models.push_back(
        outline_of_model(*rivals.job(job).problem, rivals.owner(job).prepared));
    outline.models.back().subject = ranking.subject(job);
  }
  return outline;
}

}  // namespace nestim
