#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <nestim/model/random/centred_spreads.hpp>
#include <nestim/solve/diagnosis.hpp>
#include <nestim/solve/references.hpp>
#include <nestim/support/names.hpp>
#include <nestim/support/text.hpp>

namespace nestim {
namespace {

using Kind = Finding::Kind;

std::string limit_in_words(double value) {
  if (std::isfinite(value)) return fmt::format("{:.10g}", value);
  return value > 0 ? "infinity" : "minus infinity";
}

// The value that an end of the support can come up to.
const char* nearest_value(const Parameter& pivot) {
  return pivot.pivot == Side::upper ? "greatest value" : "least value";
}

const char* value_at_pole(const Diagnosis& diagnosis, const Model& model) {
  return nearest_value(model.parameter(
      std::ranges::find(diagnosis.findings, Kind::pole, &Finding::kind)->coefficient));
}

// Whether the shift is the only end that moves.
bool has_only_shift(const Problem& problem) {
  return problem.has_shift() &&
         problem.distribution.end(Side::upper).kind == SupportEnd::Kind::none;
}

const char* name_of_end(const Model& model) {
  return has_only_shift(model.problem()) ? "shift" : "end of the support";
}

std::string explain_bound(const Finding& finding, const Model& model) {
  const std::string& name = model.name(finding.coefficient);
  const Parameter& parameter = model.parameter(finding.coefficient);
  if (finding.kind == Kind::on_bound)
    return fmt::format(
        "{}{} is on its {} bound, {}.",
        is_centred_spread(model, finding.coefficient) ? "With the predictors centred, " : "", name,
        finding.value == parameter.bounds.lower ? "lower" : "upper", limit_in_words(finding.value));
  if (finding.kind == Kind::at_breakpoint)
    return fmt::format("{} stands on the end of an interval, where the likelihood has a corner.",
                       name);
  if (parameter.pivot)
    return fmt::format("{} is at its limit, the {}.", name, nearest_value(parameter));
  return fmt::format("{} goes to {}, the edge of its domain, where the fit levels off.", name,
                     limit_in_words(finding.value));
}

std::string hint_against_pole(const Model& model) {
  for (std::size_t i = 0; i < model.size(); ++i)
    if (const double threshold = model.boundary().pole_threshold(i); std::isfinite(threshold))
      return fmt::format(" A lower bound of {} on {} removes this pole.", threshold,
                         model.parameter(i).name);
  return " Give the shape a bound that keeps the density finite there.";
}

std::string explain_pole(const Diagnosis& diagnosis, const Model& model) {
  if (diagnosis.has(Kind::meets_rows))
    return fmt::format(
        "The likelihood has no maximum: it grows without limit as the {} nears a value.{}",
        name_of_end(model), hint_against_pole(model));
  std::string text =
      fmt::format("The likelihood has no maximum: it grows without limit as {} nears the {}.",
                  list_in_words(names_with(Kind::pole, diagnosis.findings, model), "or"),
                  value_at_pole(diagnosis, model));
  if (!model.problem().has_shift()) return text;
  if (diagnosis.has_estimates)
    text +=
        " These are boundary estimates: the shift is that value, and the rest are fitted to the "
        "values above it.";
  const auto has_ties = [&](const Finding& finding) {
    return finding.kind == Kind::pole && model.boundary().units_at_limit(finding.coefficient) > 1;
  };
  if (std::ranges::any_of(diagnosis.findings, has_ties))
    return text +
           " Values tie there: if they were rounded, give `resolution`; otherwise use the "
           "estimator pml.";
  return text + " The estimator pml removes this pole.";
}

std::string explain_runaway(const Diagnosis& diagnosis, const Model& model) {
  std::vector<std::string> moves;
  bool has_limit = diagnosis.has(Kind::recedes);
  if (has_limit)
    moves.emplace_back(has_only_shift(model.problem()) ? "the shift goes to minus infinity"
                                                       : "the end of the support recedes");
  for (const Finding& finding : diagnosis.findings) {
    if (finding.kind != Kind::runs_away) continue;
    moves.push_back(fmt::format("{} goes to {}", model.name(finding.coefficient),
                                limit_in_words(finding.value)));
    const Parameter& parameter = model.parameter(finding.coefficient);
    const std::uint32_t role = model.problem().has_shift() ? NESTIM_SHIFT : NESTIM_SHAPE;
    has_limit |= parameter.argument && parameter.role == role && std::isinf(finding.value);
  }
  if (model.problem().objective)
    return fmt::format(
        "No finite optimum exists: the objective keeps falling as {}. Give bounds or constraints.",
        list_in_words(moves));
  const std::string text =
      fmt::format("No finite optimum exists: the fit keeps improving as {}.", list_in_words(moves));
  if (diagnosis.is_separated)
    return text +
           " The data are separated: in that limit some rows are fitted with certainty. Merge "
           "levels, drop a covariate, or give priors and use the estimator map.";
  const char* const limit = model.problem().distribution.limit();
  if (has_limit && limit)
    return fmt::format("{} In that limit the distribution is {}: fit that instead.", text, limit);
  return text + " Use a simpler model, or give a bound or a fixed value in [parameters].";
}

std::string explain_ridge(const Diagnosis& diagnosis, const Model& model) {
  const std::vector<std::string> names = names_with(Kind::trades_off, diagnosis.findings, model);
  if (model.problem().distribution.components().size() > 1)
    return fmt::format(
        "The data do not settle {}. If two components coincide, or one has no share of the rows, "
        "use fewer components. Otherwise fix one of those parameters.",
        list_in_words(names));
  if (model.problem().objective)
    return fmt::format("The minimum is not unique: the objective stays level as {} move{}.{}",
                       list_in_words(names), names.size() == 1 ? "s" : " together",
                       names.size() == model.free().size() && diagnosis.value == 0
                           ? " If it has only underflowed here, give other starts."
                           : "");
  if (names.size() == 1)
    return fmt::format("The fit does not depend on {} here. Fix it, or take it out of the model.",
                       names[0]);
  const std::string remedy = remedy_for_factors(diagnosis, model);
  return fmt::format("{} trade off: many combinations of them fit equally well. {}",
                     list_in_words(names),
                     remedy.empty() ? "Fix one of them, or simplify the model." : remedy);
}

// "the constraint 'a'", or "the constraints 'a' and 'b'".
std::string constraints_in_words(const Diagnosis& diagnosis, const Model& model) {
  std::vector<std::string> texts;
  for (const std::size_t j : model.constraints().in_typed_order())
    if (std::ranges::count(diagnosis.constraints, j) > 0)
      texts.push_back(fmt::format("'{}'", model.constraints().text(j)));
  return fmt::format("the constraint{} {}", texts.size() == 1 ? "" : "s", list_in_words(texts));
}

std::string explain_failure(const Diagnosis& diagnosis, Model& model) {
  const std::string cause = diagnosis.cause.empty() ? "" : diagnosis.cause + " ";
  if (!diagnosis.constraints.empty())
    return fmt::format(
        "{}No point was found that meets {} within the bounds. Check whether they conflict, or "
        "give starts that meet them.",
        cause, constraints_in_words(diagnosis, model));
  const bool is_objective = model.problem().objective != nullptr;
  if (is_objective && !std::isfinite(diagnosis.value))
    return cause +
           "The objective or its slope is not finite at the start. Give starts in [parameters] at "
           "which it is (no log or root of a negative number, no division by zero).";
  if (!std::isfinite(diagnosis.value))
    return cause +
           "The criterion is not finite at any point that was tried. Check that every formula has "
           "a value on every row (no log or root of a negative number, no division by zero), or "
           "give starts in [parameters].";
  if (diagnosis.has(Kind::pole))
    return fmt::format(
        "{}The search ran into the pole where {} meets the {}, although a "
        "maximum exists away from it.",
        cause, list_in_words(names_with(Kind::pole, diagnosis.findings, model)),
        value_at_pole(diagnosis, model));
  if (!(diagnosis.gain >= negligible_gain))
    return cause +
           "The search ended where the criterion is flat or curves downward, not at an optimum.";
  return fmt::format(
      "{}The search ended short of an optimum: about {:.2g} of {} is still to be gained.", cause,
      diagnosis.gain * model.likelihood().unit(),
      is_objective ? "the objective" : "log-likelihood");
}

}  // namespace

bool Diagnosis::has(Finding::Kind kind) const {
  return std::ranges::count(findings, kind, &Finding::kind) > 0;
}

bool Diagnosis::concerns(std::size_t coefficient) const {
  return std::ranges::count(findings, coefficient, &Finding::coefficient) > 0;
}

Indices coefficients_in(std::span<const Finding> findings) {
  Indices coefficients;
  for (const Finding& finding : findings) coefficients.push_back(finding.coefficient);
  return coefficients;
}

std::vector<std::string> names_with(Finding::Kind kind, std::span<const Finding> findings,
                                    const Model& model) {
  std::vector<std::string> names;
  for (const Finding& finding : findings)
    if (finding.kind == kind) names.push_back(model.name(finding.coefficient));
  return names;
}

std::string explain(const Diagnosis& diagnosis, Model& model) {
  switch (diagnosis.status) {
    case Status::converged:
      return diagnosis.cause;
    case Status::unbounded:
      if (diagnosis.findings.empty()) return diagnosis.cause;
      return diagnosis.has(Kind::runs_away) || diagnosis.has(Kind::recedes)
                 ? explain_runaway(diagnosis, model)
                 : explain_pole(diagnosis, model);
    case Status::not_identified:
      return explain_ridge(diagnosis, model);
    case Status::not_converged:
      return explain_failure(diagnosis, model);
    case Status::refused:
      return diagnosis.cause;
    case Status::at_bound:
      break;
  }
  std::string text;
  if (diagnosis.has(Kind::meets_rows))
    text = fmt::format("The {} is at its limit, where it meets some values.", name_of_end(model));
  constexpr std::size_t most_sentences = 12;
  std::size_t count = 0;
  for (const Finding& finding : diagnosis.findings)
    if (finding.kind != Kind::meets_rows && finding.kind != Kind::singular &&
        ++count <= most_sentences)
      add_sentence(text, explain_bound(finding, model));
  if (count > most_sentences)
    text += fmt::format(" In all, {} parameters are on a bound or an edge.", count);
  if (!diagnosis.constraints.empty())
    add_sentence(text,
                 fmt::format("The optimum is held by {}.", constraints_in_words(diagnosis, model)));
  add_sentence(text, diagnosis.cause);
  return text;
}

}  // namespace nestim
