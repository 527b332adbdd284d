#include <cmath>

#include <fmt/format.h>

#include <nestim/inference/covariance.hpp>
#include <nestim/inference/normalization.hpp>
#include <nestim/inference/tests/tester.hpp>
#include <nestim/model/random/centred_spreads.hpp>
#include <nestim/solve/explanation.hpp>
#include <nestim/study/fitter.hpp>
#include <nestim/support/names.hpp>
#include <nestim/support/text.hpp>

namespace nestim {

Fitter::Fitter(const PreparedPlan& prepared, const Job& job, std::size_t threads, Team& team,
               const Audience& audience)
    : prepared_(prepared),
      problem_(*job.problem),
      strategy_(job.strategy),
      request_(*job.request),
      account_(audience.account),
      solver_(problem_, strategy_, nullptr, audience),
      inference_(problem_, strategy_, request_, threads, team) {
  solver_.use_threads(threads);
  fit_.model = problem_.name;
  fit_.strategy = strategy_.name;
  if (job.orthogonal_measure) orthogonal_error_.emplace(problem_, *job.orthogonal_measure);
  if (job.hypotheses)
    tester_ = std::make_shared<Tester>(problem_, strategy_, *job.hypotheses, threads, team);
}

const Fit& Fitter::fit(const Sample& sample, std::uint64_t stream) {
  // Each round is a lower optimum than the last, and more than one is rare.
  constexpr int most_rounds = 5;
  solver_.solve(sample);
  for (int round = 1;; ++round) {
    if (tester_) fit_.tests = tester_->run(solver_, stream);
    write_solution(sample);
    const std::optional<Solution> lower = inference_.complete(solver_, fit_, stream);
    if (!lower) return fit_;
    if (round < most_rounds && solver_.adopt(lower->theta)) continue;
    note_lower_point(*lower, round == most_rounds || strategy_.names_a_minimizer());
    return fit_;
  }
}

void Fitter::note_lower_point(const Solution& point, bool is_untried) {
  const Model& model = solver_.estimation().model();
  Vector theta = point.theta;
  make_spreads_own(model, theta.data());
  std::vector<std::string> values;
  for (const std::size_t i : model.free())
    values.push_back(fmt::format("{} = {:.6g}", model.name(i), theta[i] + model.origin(i)));
  add_sentence(
      fit_.message,
      fmt::format(
          "This optimum is only local, and so are the intervals: a profile found the criterion "
          "better by {:.3g} at {}. {}",
          solver_.diagnosis().value - point.value, list_in_words(values),
          is_untried ? "Try those values as `start`." : "No optimum was found from there."));
}

void Fitter::write_solution(const Sample& sample) {
  const Diagnosis& diagnosis = solver_.diagnosis();
  fit_.status = diagnosis.status;
  fit_.message = diagnosis.status == Status::refused
                     ? diagnosis.cause
                     : explain(diagnosis, solver_.estimation().model());
  add_sentence(fit_.message, problem_.caution);
  if (problem_.is_typed && diagnosis.status != Status::refused)
    add_sentence(fit_.message,
                 doubt_about_density(solver_.estimation().model(), is_optimum(diagnosis.status)
                                                                       ? solver_.theta()
                                                                       : solver_.guess().theta));
  fit_.units = diagnosis.status == Status::refused
                   ? units_in(sample)
                   : solver_.estimation().model().observations().units();
  // To the likelihood, a rounded value is an interval like any other.
  if (prepared_.plan().data.resolution) std::swap(fit_.units.rounded, fit_.units.interval_censored);
  fit_.evaluations = solver_.evaluations();
  fit_.objective = fit_.loglik = fit_.aic = fit_.bic = not_a_number;
  fit_.rss = fit_.residual_sd = fit_.orthogonal_error = fit_.residual_df = not_a_number;
  fit_.estimated = 0;
  write_parameters();
  if (diagnosis.has_estimates && diagnosis.status != Status::unbounded) write_figures();
  if (!problem_.constraints.empty()) write_constraints();
  if (strategy_.starts > 1) fit_.optima = solver_.optima().listed();
  // Elsewhere a lower point may be on the way to a pole, which says nothing against an optimum.
  if (solver_.optima().is_first_undercut() &&
      (problem_.objective || solver_.estimation().is_least_squares()))
    add_sentence(fit_.message,
                 "This optimum is only local: some starts went lower, without reaching another.");
  if (account_) fit_.explanation = explain_search(solver_, *account_);
}

void Fitter::write_constraints() {
  fit_.constraints.clear();
  if (fit_.status == Status::refused) return;
  Estimation& estimation = solver_.estimation();
  ModelConstraints& constraints = estimation.model().constraints();
  const Vector& multipliers = solver_.conclusion().at.multipliers;
  const Vector theta = from_origins(estimation.model(), solver_.estimates());
  for (const std::size_t j : constraints.in_typed_order()) {
    ConstraintState& state = fit_.constraints.emplace_back(ConstraintState{constraints.text(j)});
    state.value = constraints.sign(j) * constraints.evaluate(j, theta.data(), nullptr) + 0.0;
    if (!is_optimum(fit_.status)) continue;
    const double multiplier = j < multipliers.size() ? multipliers[j] : 0;
    state.active = j < constraints.equalities() || multiplier != 0;
    state.multiplier = -constraints.sign(j) * multiplier * estimation.criterion().scale() + 0.0;
  }
}

void Fitter::write_parameters() {
  const bool laid_out = solver_.has_estimation();
  const std::size_t count =
      laid_out ? solver_.estimation().model().size() : problem_.parameters.size();
  fit_.parameters.resize(count);
  const auto write = [&](std::size_t index, const std::string& name, double value, bool fixed) {
    Estimate& estimate = fit_.parameters[index];
    if (estimate.name != name) estimate.name = name;
    estimate.estimate = value;
    estimate.std_error = estimate.lower = estimate.upper = not_a_number;
    estimate.fixed = fixed;
    estimate.has_interval = false;
  };
  for (std::size_t i = 0; i < count; ++i) {
    if (laid_out) {
      const Model& model = solver_.estimation().model();
      write(i, model.name(i), solver_.estimates()[i], model.parameter(i).fixed.has_value());
    } else {
      const Parameter& parameter = problem_.parameters[i];
      write(i, parameter.name, parameter.fixed.value_or(not_a_number), parameter.fixed.has_value());
    }
  }
}

void Fitter::write_figures() {
  Estimation& estimation = solver_.estimation();
  Model& model = estimation.model();
  const bool is_likelihood = strategy_.estimators[0].is(NESTIM_IS_LIKELIHOOD);
  const double* const theta = solver_.theta().data();
  const double value = solver_.diagnosis().value;
  const double units = fit_.units.total();
  fit_.objective = value * estimation.criterion().scale();
  fit_.estimated = model.estimated_count();
  if (problem_.objective) return;
  if (regression_sd(model)) fit_.residual_df = degrees_of_freedom(model);
  if (is_likelihood) {
    fit_.loglik = -value;
  } else if (nestim_evaluation total{.size = sizeof total};
             model.likelihood().add_all(theta, total)) {
    fit_.loglik = -total.value;
  }
  if (is_optimum(fit_.status)) {
    const auto estimated = static_cast<double>(model.estimated_count());
    fit_.aic = 2 * estimated - 2 * fit_.loglik;
    fit_.bic = std::log(units) * estimated - 2 * fit_.loglik;
  }
  if (minimizes_orthogonal_error(strategy_)) {
    fit_.orthogonal_error = fit_.objective;
  } else if (orthogonal_error_) {
    fit_.orthogonal_error = orthogonal_error_->at(fit_, model.sample());
  }
  if (LeastSquares* squares = model.likelihood().least_squares()) {
    fit_.rss = squares->rss(theta);
  } else if (const auto sd = regression_sd(model)) {
    fit_.rss = units * std::pow(fit_.parameters[*sd].estimate, 2);
  }
  if (!std::isnan(fit_.rss)) fit_.residual_sd = std::sqrt(fit_.rss / degrees_of_freedom(model));
}

}  // namespace nestim
