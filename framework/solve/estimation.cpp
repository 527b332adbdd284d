#include <fmt/format.h>

#include <nestim/model/random/marginal.hpp>
#include <nestim/solve/estimation.hpp>
#include <nestim/solve/size_limits.hpp>

namespace nestim {

Estimation::Estimation(const Problem& problem, const Strategy& strategy, Layout layout,
                       const Audience& audience)
    : strategy_(strategy),
      audience_(audience),
      model_(problem, std::move(layout), strategy.counts_priors),
      stages_(lay_out_stages()),
      local_(stages_, strategy.toolkit, strategy.seed) {
  if (model_.marginal() && strategy.nodes > 0) model_.marginal()->set_nodes(strategy.nodes);
}

std::vector<Level> Estimation::lay_out_stages() {
  for (const Estimator& estimator : strategy_.estimators)
    criteria_.emplace_back(estimator, model_, model_.likelihood(), strategy_.is_relaxed)
        .report_to(audience_);
  std::vector<Level> stages{{.objective = &criterion()}};
  std::vector<std::size_t> parameters;
  for (const Strategy::Level& level : strategy_.levels) {
    if (stages.back().objective != &criteria_[level.estimator]) {
      stages.push_back({.objective = &criteria_[level.estimator]});
      parameters.clear();
    }
    parameters.insert(parameters.end(), level.parameters.begin(), level.parameters.end());
    stages.back().variables = coefficients_of(parameters);
  }
  return stages;
}

std::vector<std::size_t> Estimation::coefficients_of(
    const std::vector<std::size_t>& parameters) const {
  std::vector<std::size_t> coefficients = model_.free();
  std::erase_if(coefficients, [&](std::size_t coefficient) {
    return std::ranges::count(parameters, model_.layout().coefficients[coefficient].parameter) == 0;
  });
  return coefficients;
}

void Estimation::bind_criteria(const Pilot& pilot) {
  pilot_ = pilot;
  for (Criterion& criterion : criteria_) criterion.bind(pilot);
}

std::unique_ptr<Estimation> Estimation::on(const Sample& sample, std::size_t known) const {
  Layout layout = lay_out(model_.problem(), sample);
  if (layout.cells != model_.layout().cells) return nullptr;
  auto other = std::make_unique<Estimation>(model_.problem(), strategy_, std::move(layout),
                                            audience_.of(Phase::some_rows));
  if (other->model().bind(sample, known)) return nullptr;
  if (MarginalLikelihood* const marginal = other->model().marginal()) {
    marginal->set_nodes(model_.marginal()->nodes());
    marginal->set_group_rule(model_.marginal()->group_rule());
  }
  other->bind_criteria(pilot_);
  return other;
}

std::uint64_t Estimation::evaluations() const {
  std::uint64_t total = 0;
  for (const Criterion& criterion : criteria_) total += criterion.evaluations();
  return total;
}

std::vector<Level> Estimation::planned_levels() {
  const Toolkit& toolkit = strategy_.toolkit;
  const Minimizer& chosen = criterion().constraints() ? toolkit.sqp
                            : is_least_squares()      ? toolkit.levenberg_marquardt
                                                      : toolkit.newton;
  std::vector<Level> levels;
  levels.reserve(strategy_.levels.size());
  for (const Strategy::Level& level : strategy_.levels)
    levels.push_back({coefficients_of(level.parameters), &criteria_[level.estimator],
                      level.minimizer ? &*level.minimizer : &chosen, level.minimizer.has_value(),
                      audience_.account ? &audience_.account->runs : nullptr});
  return levels;
}

Nesting& Estimation::planned() {
  return planned_ ? *planned_ : planned_.emplace(planned_levels(), strategy_.seed);
}

std::optional<std::string> Estimation::objection() const {
  if (criteria_.front().has_knots() && is_past_dense_limit(model_.problem(), model_.layout()))
    return past_dense_limit(model_.problem(), model_.layout(), "where a knot is estimated",
                            "Fix the knot, or fit the levels apart with `by`.");
  for (const Strategy::Level& level : strategy_.levels) {
    if (!level.minimizer) continue;
    const std::size_t dimension = coefficients_of(level.parameters).size();
    for (const Minimizer* minimizer : links_of(*level.minimizer))
      if (const auto why = objection_to_dimension(*minimizer, dimension))
        return fmt::format("The minimizer {} {}.", minimizer->plugin.name, *why);
  }
  return std::nullopt;
}

}  // namespace nestim
