#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nestim/inference/derived.hpp>
#include <nestim/model/problem/random.hpp>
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

std::string random_in_words(const Problem& problem) {
  if (!problem.random) return "";
  std::vector<std::string> clauses;
  for (const RandomTerm& term : problem.random->terms) {
    std::vector<std::string> names;
    for (const std::size_t index : term.parameters) {
      const Parameter& parameter = problem.parameters[index];
      const auto [lower, upper] = parameter.domain;
      if (parameter.domain.is_everything()) {
        names.push_back(parameter.name);
      } else {
        names.push_back(fmt::format("{} (on its {} scale)", parameter.name,
                                    std::isfinite(upper - lower) ? "logit" : "log"));
      }
    }
    std::string clause = fmt::format("{} over {}", list_in_words(names), term.column);
    if (term.correlated == term.size()) {
      clause += ", correlated";
    } else if (term.correlated > 0) {
      clause += fmt::format(", the first {} correlated", term.correlated);
    } else if (term.size() > 1) {
      clause += ", independent";
    }
    clauses.push_back(std::move(clause));
  }
  return fmt::format("{}", fmt::join(clauses, "; "));
}

// Empty unless some quantity is of a model with random effects.
std::string subject_of_derived(const Rivals& rivals) {
  bool has_any = false;
  for (std::size_t number = 0; number < rivals.jobs(); ++number) {
    const Job& job = rivals.job(number);
    if (!job.problem->random) continue;
    for (const auto& derived : job.request->derived) {
      if (derived->is_of_group)
        return "for the groups that `at` names, with Wald intervals that allow for their effects";
      has_any = true;
    }
  }
  return has_any ? "for the median group, whose deviations are 0, and not averaged over groups"
                 : "";
}

ModelOutline outline_of_model(const Problem& problem, const PreparedPlan& prepared) {
  const ModelPlan& model = prepared.plan().model;
  ModelOutline outline{.name = problem.name,
                       .formula = model.formula + model.curve + model.log_density,
                       .link = problem.link,
                       .response = prepared.columns().response_text,
                       .predictors = prepared.columns().predictors,
                       .settings = settings_in_words(prepared.plan(), problem),
                       .random = random_in_words(problem)};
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
  Outline outline{
      .data = plan.data, .at = plan.inference.at, .derived_for = subject_of_derived(rivals)};
  for (std::size_t job = 0; job < rivals.jobs(); job += rivals.strategies()) {
    outline.models.push_back(
        outline_of_model(*rivals.job(job).problem, rivals.owner(job).prepared));
    outline.models.back().subject = ranking.subject(job);
  }
  return outline;
}

}  // namespace nestim
