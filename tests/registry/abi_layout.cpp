// Plugins that are already built depend on these numbers. A struct with a `size` member may gain
// members at its end; any other change needs a new NESTIM_ABI_VERSION.
#include <cstddef>

#include <nestim/abi/nestim.h>

static_assert(NESTIM_ABI_VERSION == 2);
static_assert(NESTIM_BLOCK_ROWS == 128);
static_assert(NESTIM_KIND_OBJECTIVE == 6);
static_assert(NESTIM_SUM_OF_SQUARES == 1);
static_assert(NESTIM_BY_DIFFERENCES == 2);

#if __SIZEOF_POINTER__ == 8

static_assert(offsetof(nestim_parameter, role) == 8);
static_assert(offsetof(nestim_parameter, lower) == 16);
static_assert(offsetof(nestim_parameter, upper) == 24);

static_assert(offsetof(nestim_block, x) == 8);
static_assert(offsetof(nestim_block, weights) == 16);
static_assert(offsetof(nestim_block, parameters) == 24);
static_assert(offsetof(nestim_block, varying) == 32);
static_assert(offsetof(nestim_block, size) == 36);
static_assert(offsetof(nestim_block, data) == 40);
static_assert(offsetof(nestim_block, scratch) == 48);

static_assert(offsetof(nestim_sample, x) == 8);
static_assert(offsetof(nestim_sample, weights) == 16);
static_assert(offsetof(nestim_sample, units) == 24);
static_assert(offsetof(nestim_sample, min) == 32);
static_assert(offsetof(nestim_sample, max) == 40);
static_assert(offsetof(nestim_sample, mean) == 48);
static_assert(offsetof(nestim_sample, sd) == 56);
static_assert(offsetof(nestim_sample, skewness) == 64);
static_assert(offsetof(nestim_sample, size) == 72);
static_assert(offsetof(nestim_sample, data) == 80);

static_assert(sizeof(nestim_condensed) == 24);
static_assert(offsetof(nestim_condensed, high) == 8);
static_assert(offsetof(nestim_condensed, constant) == 16);

static_assert(sizeof(nestim_end) == 24);
static_assert(offsetof(nestim_end, flags) == 4);
static_assert(offsetof(nestim_end, parameter) == 8);
static_assert(offsetof(nestim_end, value) == 16);

static_assert(sizeof(nestim_component) == 64);
static_assert(offsetof(nestim_component, count) == 4);
static_assert(offsetof(nestim_component, described) == 8);
static_assert(offsetof(nestim_component, ends) == 16);

static_assert(offsetof(nestim_random, context) == 8);
static_assert(offsetof(nestim_random, uniform) == 16);

static_assert(offsetof(nestim_recipe, part_count) == 4);
static_assert(offsetof(nestim_recipe, parts) == 8);
static_assert(offsetof(nestim_recipe, options) == 16);
static_assert(offsetof(nestim_recipe, program) == 24);
static_assert(offsetof(nestim_recipe, names) == 32);

static_assert(offsetof(nestim_distribution, flags) == 4);
static_assert(offsetof(nestim_distribution, parameter_count) == 8);
static_assert(offsetof(nestim_distribution, parameter_size) == 12);
static_assert(offsetof(nestim_distribution, parameters) == 16);
static_assert(offsetof(nestim_distribution, ends) == 24);
static_assert(offsetof(nestim_distribution, context) == 72);
static_assert(offsetof(nestim_distribution, rows) == 80);
static_assert(offsetof(nestim_distribution, sum) == 88);
static_assert(offsetof(nestim_distribution, log_pdf_in_x) == 96);
static_assert(offsetof(nestim_distribution, quantile) == 104);
static_assert(offsetof(nestim_distribution, draw) == 112);
static_assert(offsetof(nestim_distribution, end_rows) == 120);
static_assert(offsetof(nestim_distribution, contact) == 128);
static_assert(offsetof(nestim_distribution, start) == 136);
static_assert(offsetof(nestim_distribution, conditional) == 144);
static_assert(offsetof(nestim_distribution, penalty) == 152);
static_assert(offsetof(nestim_distribution, condense) == 160);
static_assert(offsetof(nestim_distribution, conditional_mask) == 168);
static_assert(offsetof(nestim_distribution, penalty_mask) == 172);
static_assert(offsetof(nestim_distribution, shifted) == 176);
static_assert(offsetof(nestim_distribution, limit) == 184);
static_assert(offsetof(nestim_distribution, data) == 192);
static_assert(offsetof(nestim_distribution, data_count) == 200);
static_assert(offsetof(nestim_distribution, scratch_size) == 208);
static_assert(offsetof(nestim_distribution, create) == 216);
static_assert(offsetof(nestim_distribution, destroy) == 224);
static_assert(offsetof(nestim_distribution, data_defaults) == 232);
static_assert(offsetof(nestim_distribution, choice_count) == 240);
static_assert(offsetof(nestim_distribution, objection) == 248);
static_assert(offsetof(nestim_distribution, suggest) == 256);
static_assert(offsetof(nestim_distribution, components) == 264);
static_assert(offsetof(nestim_distribution, component_count) == 272);
static_assert(offsetof(nestim_distribution, shares) == 280);
static_assert(offsetof(nestim_distribution, exchange_count) == 288);
static_assert(offsetof(nestim_distribution, exchange) == 296);
static_assert(offsetof(nestim_distribution, is_out_of_order) == 304);

static_assert(sizeof(nestim_operation) == 24);
static_assert(offsetof(nestim_operation, left) == 4);
static_assert(offsetof(nestim_operation, right) == 8);
static_assert(offsetof(nestim_operation, constant) == 16);

static_assert(sizeof(nestim_program) == 32);
static_assert(offsetof(nestim_program, predictor_count) == 4);
static_assert(offsetof(nestim_program, operation_count) == 8);
static_assert(offsetof(nestim_program, operations) == 16);
static_assert(offsetof(nestim_program, outputs) == 24);

static_assert(offsetof(nestim_curve, flags) == 4);
static_assert(offsetof(nestim_curve, parameter_count) == 8);
static_assert(offsetof(nestim_curve, predictor_count) == 12);
static_assert(offsetof(nestim_curve, parameters) == 16);
static_assert(offsetof(nestim_curve, predictors) == 24);
static_assert(offsetof(nestim_curve, linear_mask) == 32);
static_assert(offsetof(nestim_curve, create) == 40);
static_assert(offsetof(nestim_curve, destroy) == 48);
static_assert(offsetof(nestim_curve, bind) == 56);
static_assert(offsetof(nestim_curve, set) == 64);
static_assert(offsetof(nestim_curve, rows) == 72);
static_assert(offsetof(nestim_curve, start) == 80);

static_assert(offsetof(nestim_pattern, banded) == 4);
static_assert(offsetof(nestim_pattern, width) == 8);
static_assert(offsetof(nestim_pattern, border) == 12);
static_assert(offsetof(nestim_pattern, places) == 16);

static_assert(offsetof(nestim_evaluation, wanted) == 4);
static_assert(offsetof(nestim_evaluation, value) == 8);
static_assert(offsetof(nestim_evaluation, rounding) == 16);
static_assert(offsetof(nestim_evaluation, gradient) == 24);
static_assert(offsetof(nestim_evaluation, hessian) == 32);
static_assert(offsetof(nestim_evaluation, root) == 40);
static_assert(offsetof(nestim_evaluation, pattern) == 48);

static_assert(sizeof(nestim_variable) == 32);
static_assert(offsetof(nestim_variable, start) == 8);
static_assert(offsetof(nestim_variable, lower) == 16);
static_assert(offsetof(nestim_variable, upper) == 24);

static_assert(offsetof(nestim_function, flags) == 4);
static_assert(offsetof(nestim_function, create) == 8);
static_assert(offsetof(nestim_function, destroy) == 16);
static_assert(offsetof(nestim_function, variables) == 24);
static_assert(offsetof(nestim_function, evaluate) == 32);

static_assert(sizeof(nestim_coefficient) == 16);
static_assert(offsetof(nestim_coefficient, role) == 8);
static_assert(offsetof(nestim_coefficient, flags) == 12);

static_assert(sizeof(nestim_edge) == 24);
static_assert(offsetof(nestim_edge, units_at_min) == 8);
static_assert(offsetof(nestim_edge, mean) == 16);

static_assert(offsetof(nestim_model, flags) == 4);
static_assert(offsetof(nestim_model, context) == 8);
static_assert(offsetof(nestim_model, coefficient_count) == 16);
static_assert(offsetof(nestim_model, coefficients) == 24);
static_assert(offsetof(nestim_model, rows) == 32);
static_assert(offsetof(nestim_model, response) == 40);
static_assert(offsetof(nestim_model, weights) == 48);
static_assert(offsetof(nestim_model, edge_count) == 56);
static_assert(offsetof(nestim_model, edges) == 64);
static_assert(offsetof(nestim_model, add_likelihood) == 72);
static_assert(offsetof(nestim_model, add_priors) == 80);
static_assert(offsetof(nestim_model, add_penalty) == 88);
static_assert(offsetof(nestim_model, add_cells) == 96);
static_assert(offsetof(nestim_model, distribution_rows) == 104);
static_assert(offsetof(nestim_model, predictor_count) == 112);
static_assert(offsetof(nestim_model, predictors) == 120);
static_assert(offsetof(nestim_model, sigma) == 128);
static_assert(offsetof(nestim_model, predictor_sigmas) == 136);
static_assert(offsetof(nestim_model, pilot) == 144);
static_assert(offsetof(nestim_model, pilot_sd) == 152);
static_assert(offsetof(nestim_model, add_loss) == 160);
static_assert(offsetof(nestim_model, curve_rows) == 168);
static_assert(offsetof(nestim_model, residuals) == 176);

static_assert(offsetof(nestim_estimator, flags) == 4);
static_assert(offsetof(nestim_estimator, create) == 8);
static_assert(offsetof(nestim_estimator, destroy) == 16);
static_assert(offsetof(nestim_estimator, objection) == 24);
static_assert(offsetof(nestim_estimator, bind) == 32);
static_assert(offsetof(nestim_estimator, evaluate) == 40);
static_assert(offsetof(nestim_estimator, follows_likelihood) == 48);

static_assert(offsetof(nestim_objective, dimension) == 4);
static_assert(offsetof(nestim_objective, context) == 8);
static_assert(offsetof(nestim_objective, lower) == 16);
static_assert(offsetof(nestim_objective, upper) == 24);
static_assert(offsetof(nestim_objective, tolerance) == 32);
static_assert(offsetof(nestim_objective, max_evaluations) == 40);
static_assert(offsetof(nestim_objective, seed) == 48);
static_assert(offsetof(nestim_objective, evaluate) == 56);
static_assert(offsetof(nestim_objective, solve) == 64);
static_assert(offsetof(nestim_objective, pattern) == 72);
static_assert(offsetof(nestim_objective, equality_count) == 80);
static_assert(offsetof(nestim_objective, inequality_count) == 84);
static_assert(offsetof(nestim_objective, constraint_tolerance) == 88);
static_assert(offsetof(nestim_objective, constraints) == 96);
static_assert(offsetof(nestim_objective, add_constraint_hessians) == 104);
static_assert(offsetof(nestim_objective, flags) == 112);

static_assert(sizeof(nestim_method) == 32);
static_assert(offsetof(nestim_method, summary) == 8);
static_assert(offsetof(nestim_method, needs) == 16);
static_assert(offsetof(nestim_method, min_dimension) == 20);
static_assert(offsetof(nestim_method, max_dimension) == 24);
static_assert(offsetof(nestim_method, takes) == 28);

static_assert(offsetof(nestim_claim, success) == 4);
static_assert(offsetof(nestim_claim, reason) == 8);

static_assert(offsetof(nestim_minimizer, method) == 8);
static_assert(offsetof(nestim_minimizer, create) == 16);
static_assert(offsetof(nestim_minimizer, destroy) == 24);
static_assert(offsetof(nestim_minimizer, minimize) == 32);

static_assert(sizeof(nestim_option) == 48);
static_assert(offsetof(nestim_option, summary) == 8);
static_assert(offsetof(nestim_option, fallback) == 16);
static_assert(offsetof(nestim_option, lower) == 24);
static_assert(offsetof(nestim_option, upper) == 32);
static_assert(offsetof(nestim_option, choices) == 40);

static_assert(offsetof(nestim_plugin, size) == 4);
static_assert(offsetof(nestim_plugin, kind) == 8);
static_assert(offsetof(nestim_plugin, option_count) == 12);
static_assert(offsetof(nestim_plugin, name) == 16);
static_assert(offsetof(nestim_plugin, summary) == 24);
static_assert(offsetof(nestim_plugin, functions) == 32);
static_assert(offsetof(nestim_plugin, options) == 40);
static_assert(offsetof(nestim_plugin, last_error) == 48);
static_assert(offsetof(nestim_plugin, extension) == 56);
static_assert(offsetof(nestim_plugin, flags) == 64);

#endif
