#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include <nestim/support/names.hpp>
#include <nestim/verdict/verdict.hpp>

namespace nestim {
namespace {

using Kind = Finding::Kind;

std::string limit_in_words(double value) {
  if (std::isfinite(value)) return fmt::format("{:.10g}", value);
  return value > 0 ? "infinity" : "minus infinity";
}

std::string explain_bound(const Finding& finding, const Model& model) {
  const std::string& name = model.name(finding.coefficient);
  const Parameter& parameter = model.parameter(finding.coefficient);
  if (finding.kind == Kind::on_bound)
    return fmt::format("{} is on its {} bound, {}.", name,
                       finding.value == parameter.bounds.lower ? "lower" : "upper",
                       limit_in_words(finding.value));
  if (finding.kind == Kind::at_corner)
    return fmt::format("{} stands on the end of an interval, where the likelihood has a corner.",
                       name);
  if (parameter.role == NESTIM_SHIFT)
    return fmt::format("{} is at its limit, the least value.", name);
  return fmt::format("{} goes to {}, the edge of its domain, where the fit levels off.", name,
                     limit_in_words(finding.value));
}

std::vector<std::string> names_with(Kind kind, const Verdict& verdict, const Model& model) {
  std::vector<std::string> names;
  for (const Finding& finding : verdict.findings)
    if (finding.kind == kind) names.push_back(model.name(finding.coefficient));
  return names;
}

std::string explain_pole(const Verdict& verdict, const Model& model) {
  if (verdict.has(Kind::touches))
    return "The likelihood has no maximum: it grows without limit as the shift nears a value. A "
           "lower bound of 1 on a Weibull, gamma or log-logistic shape removes this pole.";
  const std::string shifts = list_in_words(names_with(Kind::pole, verdict, model), "or");
  std::string text = fmt::format(
      "The likelihood has no maximum: it grows without limit as {} nears the least value.", shifts);
  if (verdict.has_estimates)
    text +=
        " These are boundary estimates: the shift is that value, and the rest are fitted to the "
        "values above it.";
  const auto edges = model.observations().edges();
  if (std::ranges::any_of(edges, [](const nestim_edge& edge) { return edge.units_at_min > 1; }))
    return text +
           " Values tie there: if they were rounded, give `resolution`; otherwise use the "
           "estimator pml.";
  return text + " The estimator pml removes this pole.";
}

std::string explain_runaway(const Verdict& verdict, const Model& model) {
  std::vector<std::string> moves;
  bool has_limit = verdict.has(Kind::sinks);
  if (has_limit) moves.emplace_back("the shift goes to minus infinity");
  for (const Finding& finding : verdict.findings) {
    if (finding.kind != Kind::runs_away) continue;
    moves.push_back(fmt::format("{} goes to {}", model.name(finding.coefficient),
                                limit_in_words(finding.value)));
    const Parameter& parameter = model.parameter(finding.coefficient);
    const std::uint32_t role = model.problem().has_shift() ? NESTIM_SHIFT : NESTIM_SHAPE;
    has_limit |= parameter.argument && parameter.role == role && std::isinf(finding.value);
  }
  const std::string text =
      fmt::format("No finite optimum exists: the fit keeps improving as {}.", list_in_words(moves));
  const char* const limit = model.problem().distribution.limit();
  if (has_limit && limit)
    return fmt::format("{} In that limit the distribution is {}: fit that instead.", text, limit);
  return text + " Use a simpler model, or give a bound or a fixed value in [parameters].";
}

std::string explain_ridge(const Verdict& verdict, const Model& model) {
  const std::vector<std::string> names = names_with(Kind::trades_off, verdict, model);
  if (names.size() == 1)
    return fmt::format("The fit does not depend on {} here. Fix it, or take it out of the model.",
                       names[0]);
  return fmt::format(
      "{} trade off: many combinations of them fit equally well. Fix one of them, or "
      "simplify the model.",
      list_in_words(names));
}

std::string explain_failure(const Verdict& verdict, const Model& model) {
  const std::string cause = verdict.cause.empty() ? "" : verdict.cause + " ";
  if (!std::isfinite(verdict.value))
    return cause +
           "The criterion is not finite at any point that was tried. Check that every formula has "
           "a value on every row (no log or root of a negative number, no division by zero), or "
           "give starts in [parameters].";
  if (verdict.has(Kind::pole))
    return fmt::format(
        "{}The search ran into the pole where {} meets the least value, although a "
        "maximum exists away from it.",
        cause, list_in_words(names_with(Kind::pole, verdict, model)));
  if (!(verdict.gain >= 1e-6))
    return cause +
           "The search ended where the criterion is flat or curves downward, not at an optimum.";
  return fmt::format(
      "{}The search ended short of an optimum: about {:.2g} of log-likelihood is "
      "still to be gained.",
      cause, verdict.gain);
}

}  // namespace

void Verdict::reset(Status new_status) {
  status = new_status;
  findings.clear();
  has_estimates = true;
  value = infinity;
  gain = not_a_number;
  cause.clear();
}

bool Verdict::has(Finding::Kind kind) const {
  return std::ranges::count(findings, kind, &Finding::kind) > 0;
}

bool Verdict::concerns(std::size_t coefficient) const {
  return std::ranges::count(findings, coefficient, &Finding::coefficient) > 0;
}

std::string explain(const Verdict& verdict, const Model& model) {
  switch (verdict.status) {
    case Status::converged:
      return "";
    case Status::unbounded:
      if (verdict.findings.empty()) return verdict.cause;
      return verdict.has(Kind::runs_away) || verdict.has(Kind::sinks)
                 ? explain_runaway(verdict, model)
                 : explain_pole(verdict, model);
    case Status::not_identified:
      return explain_ridge(verdict, model);
    case Status::not_converged:
      return explain_failure(verdict, model);
    case Status::refused:
      return verdict.cause;
    case Status::at_bound:
      break;
  }
  std::string text;
  if (verdict.has(Kind::touches)) text = "The shift is at its limit, where it meets some values.";
  for (const Finding& finding : verdict.findings)
    if (finding.kind != Kind::touches)
      text += (text.empty() ? "" : " ") + explain_bound(finding, model);
  return text;
}

}  // namespace nestim
