#include <algorithm>
#include <array>
#include <cmath>

#include <nestim/inference/cutoff.hpp>
#include <nestim/inference/effects.hpp>
#include <nestim/inference/group_estimates.hpp>
#include <nestim/inference/predictor.hpp>
#include <nestim/support/text.hpp>

namespace nestim {
namespace {

Integration integration_of(const MarginalLikelihood& marginal) {
  if (marginal.method() == MarginalLikelihood::Method::closed_form) return {"exact", 0};
  if (marginal.method() == MarginalLikelihood::Method::trapezoid) return {"trapezoid", 0};
  return {marginal.nodes() > 1 ? "quadrature" : "laplace", marginal.nodes()};
}

// In standard errors; NaN if no intervals are asked for.
double reach_of_effects(const Request& request) {
  return request.intervals == Intervals::none ? not_a_number
                                              : Cutoff(request.confidence).critical();
}

double error_or_none(double variance) {
  return variance > 0 && variance < infinity ? std::sqrt(variance) : not_a_number;
}

// For each level, the parameter's coefficient in its rows; or model.size(), if they have several.
std::vector<std::size_t> coefficients_of_levels(const Model& model, const TermLevels& levels,
                                                std::size_t parameter) {
  const Layout& layout = model.layout();
  const std::size_t unseen = model.size() + 1;
  std::vector<std::size_t> coefficients(levels.codes.size(), unseen);
  for (std::size_t row = 0; row < levels.level_of_row.size(); ++row) {
    const std::size_t own =
        layout.cells[layout.cell_of(model.observations().source_row(row))][parameter];
    std::size_t& known = coefficients[levels.level_of_row[row]];
    known = known == unseen || known == own ? own : model.size();
  }
  return coefficients;
}

ColumnEffects effects_of_term(const Model& model, std::size_t index, GroupEstimates& groups,
                              double reach) {
  const RandomTerm& term = model.problem().random->terms[index];
  const TermLevels& levels = model.marginal()->levels(index);
  ColumnEffects column{term.column, {}, {}, std::vector<Effect>(levels.codes.size() * term.size())};
  for (const std::uint32_t code : levels.codes)
    column.levels.push_back((*model.sample().factors[term.factor].levels)[code]);
  for (std::size_t k = 0; k < term.size(); ++k) {
    const Parameter& parameter = model.problem().parameters[term.parameters[k]];
    column.parameters.push_back(parameter.name);
    const std::vector<std::size_t> coefficients =
        coefficients_of_levels(model, levels, term.parameters[k]);
    for (std::size_t level = 0; level < coefficients.size(); ++level) {
      Effect& effect = column.effects[level * term.size() + k];
      effect.deviation = groups.deviation(index, level, k) + 0.0;
      effect.deviation_std_error = error_or_none(groups.deviation_variance(index, level, k));
      if (coefficients[level] >= model.size()) continue;
      const std::array place{coefficients[level]};
      effect.estimate = groups.own(place, groups.of_level(index, level))[place[0]];
      effect.std_error = error_or_none(groups.variance(place, std::array{1.0}));
      const Interval ends = Link{parameter.domain}.about(effect.estimate, reach * effect.std_error);
      effect.lower = ends.lower;
      effect.upper = ends.upper;
    }
  }
  return column;
}

// The conditional must stand at the quantity's last estimate.
Link link_of_group(const Quantity& quantity, const Problem& problem, Conditional& conditional) {
  const Derived& derived = quantity.derived();
  const bool is_mean_count = derived.is_symbol() && derived.reads(Derived::Operand::Kind::mean) &&
                             problem.distribution.is_discrete() && problem.distribution.has_cdf();
  return is_mean_count ? link_of_mean_count(quantity.link(), conditional) : quantity.link();
}

void add_sentence_once(Fit& fit, std::string_view sentence) {
  if (fit.message.find(sentence) == std::string::npos) add_sentence(fit.message, sentence);
}

}  // namespace

void write_group_effects(Solver& solver, const Request& request, Fit& fit) {
  fit.effects.clear();
  fit.integration = {};
  if (fit.status == Status::refused) return;
  const Model& model = solver.estimation().model();
  fit.integration = integration_of(*model.marginal());
  if (!is_optimum(fit.status)) return;
  GroupEstimates groups(solver, fit);
  if (!groups.exist()) return add_sentence_once(fit, "The groups' effects could not be found.");
  const double reach = reach_of_effects(request);
  for (std::size_t term = 0; term < model.problem().random->terms.size(); ++term)
    fit.effects.push_back(effects_of_term(model, term, groups, reach));
}

void write_group_predictions(Solver& solver, const Request& request, std::span<Quantity> quantities,
                             Conditional& conditional, Fit& fit) {
  const Model& model = solver.estimation().model();
  std::optional<GroupEstimates> groups;
  for (std::size_t i = 0; i < quantities.size(); ++i) {
    Quantity& quantity = quantities[i];
    if (!quantity.derived().is_of_group) continue;
    if (!groups) groups.emplace(solver, fit);
    Estimate& term = fit.derived[i] = {quantity.name()};
    const std::optional<GroupLevels> levels = groups->named_in(quantity.derived().setting);
    if (!levels) {
      add_sentence_once(fit, "No row is of a group that `at` names, so it has no predictions.");
      continue;
    }
    term.estimate =
        quantity.estimate(groups->own(quantity.inputs(), *levels), model.sample(), conditional);
    if (!std::isfinite(term.estimate) || quantity.derived().has_steps) continue;
    term.std_error = error_or_none(groups->variance(quantity.inputs(), quantity.gradient()));
    const double margin = reach_of_effects(request) * term.std_error;
    if (std::isnan(margin)) continue;
    const Interval ends =
        link_of_group(quantity, model.problem(), conditional).about(term.estimate, margin);
    term.lower = ends.lower;
    term.upper = ends.upper;
    term.has_interval = true;
    term.is_wald = request.intervals != Intervals::wald;
  }
}

}  // namespace nestim
