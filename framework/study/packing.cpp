#include <memory>

#include <nestim/study/packing.hpp>

namespace nestim {

// These bind every member, so that one which is added cannot be left behind.
static void carry(Wire& wire, Estimate& whole) {
  auto& [name, estimate, std_error, lower, upper, fixed, has_interval, is_wald] = whole;
  wire(name, estimate, std_error, lower, upper, fixed, has_interval, is_wald);
}

static void carry(Wire& wire, Prediction& whole) {
  auto& [quantity, columns, values] = whole;
  wire(quantity, columns, values);
}

static void carry(Wire& wire, TestResult& whole) {
  auto& [name, kind, statistic, df, residual_df, p, resamples, message] = whole;
  wire(name, kind, statistic, df, residual_df, p, resamples, message);
}

static void carry(Wire& wire, ConstraintState& whole) {
  auto& [text, value, active, multiplier] = whole;
  wire(text, value, active, multiplier);
}

static void carry(Wire& wire, LocalOptimum& whole) {
  auto& [status, objective, starts, estimates] = whole;
  wire(status, objective, starts, estimates);
}

static void carry(Wire& wire, ColumnEffects& whole) {
  auto& [column, levels, parameters, effects] = whole;
  wire(column, levels, parameters, effects);
}

static void carry(Wire& wire, Integration& whole) {
  auto& [method, nodes] = whole;
  wire(method, nodes);
}

static void carry(Wire& wire, CovarianceFactors& whole) {
  auto& [shared, own, blocks, loadings] = whole;
  wire(shared, own, blocks, loadings);
}

void carry(Wire& wire, Fit& fit) {
  auto& [group, model, strategy, status, message, units, dropped, parameters, derived, predictions,
         covariance, covariance_root, covariance_factors, objective, loglik, aic, bic, estimated,
         residual_df, evaluations, rss, residual_sd, orthogonal_error, rank, delta_aic,
         log_jacobian, ks_distance, tests, constraints, optima, explanation, effects, integration] =
      fit;
  wire(group, model, strategy, status, message, units, dropped, parameters, derived, predictions,
       covariance, covariance_root, covariance_factors, objective, loglik, aic, bic, estimated,
       residual_df, evaluations, rss, residual_sd, orthogonal_error, rank, delta_aic, log_jacobian,
       ks_distance, tests, constraints, optima, explanation, effects, integration);
}

static void carry(Wire& wire, OverallTest& whole) {
  auto& [model, strategy, groups, test] = whole;
  wire(model, strategy, groups, test);
}

static void carry(Wire& wire, ModelOutline& whole) {
  auto& [name, family, formula, link, described, response, predictors, settings, subject, random] =
      whole;
  wire(name, family, formula, link, described, response, predictors, settings, subject, random);
}

void carry(Wire& wire, Fits& whole) {
  auto& [source, response, by, predictors, filtered_out, ungrouped, intervals, level, fits, notes,
         is_objective, outline, overall_tests] = whole;
  Outline own =
      outline ? Outline{.models = outline->models, .derived_for = outline->derived_for} : Outline();
  wire(source, response, by, predictors, filtered_out, ungrouped, intervals, level, fits, notes,
       is_objective, own.models, own.derived_for, overall_tests);
  if (!outline) outline = std::make_shared<Outline>(std::move(own));
}

}  // namespace nestim
