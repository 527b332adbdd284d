#include <utility>

#include <nestim/report/fits.hpp>
#include <nestim/report/fits_effects.hpp>
#include <nestim/report/fits_figures.hpp>
#include <nestim/report/fits_ranking.hpp>
#include <nestim/report/fits_summary.hpp>
#include <nestim/report/fits_tests.hpp>
#include <nestim/report/writers/json_writer.hpp>
#include <nestim/result/outline.hpp>

namespace nestim {
namespace {

void write_place(const Prediction& place, JsonWriter& json) {
  json.key("quantity").text(place.quantity).key("at").begin_object();
  for (std::size_t i = 0; i < place.columns.size(); ++i)
    json.key(place.columns[i]).text(place.values[i]);
  json.end();
}

void write_terms(const std::vector<Estimate>& terms, JsonWriter& json,
                 std::span<const Prediction> places = {}) {
  json.begin_object(on_lines);
  for (std::size_t i = 0; i < terms.size(); ++i) {
    const Estimate& term = terms[i];
    json.key(term.name).begin_object().figures(figures_of(term));
    if (term.fixed) json.key("fixed").boolean(true);
    if (term.is_wald) json.key("intervals").text("wald");
    if (const auto ends = ends_not_found(term); !ends.empty()) json.key("not_found").text(ends);
    if (!places.empty()) write_place(places[i], json);
    json.end();
  }
  json.end();
}

void write_covariance(const Fit& fit, JsonWriter& json) {
  const std::size_t size = fit.parameters.size();
  if (fit.covariance.empty()) {
    json.null();
    return;
  }
  json.begin_list(on_lines);
  for (std::size_t row = 0; row < size; ++row) {
    json.begin_list();
    for (std::size_t column = 0; column < size; ++column)
      json.number(fit.covariance.at(row * size + column));
    json.end();
  }
  json.end();
}

void write_factors(const CovarianceFactors& factors, JsonWriter& json) {
  const std::size_t width = factors.shared + factors.own;
  const auto write_list = [&](const char* key, std::size_t first, std::size_t count) {
    json.key(key).begin_list();
    for (const double loading : std::span(factors.loadings).subspan(first, count))
      json.number(loading);
    json.end();
  };
  json.begin_list(on_lines);
  for (std::size_t i = 0; i < factors.blocks.size(); ++i) {
    json.begin_object().key("block");
    factors.blocks[i] < 0 ? json.null() : json.integer(static_cast<std::size_t>(factors.blocks[i]));
    write_list("shared", i * width, factors.shared);
    write_list("own", i * width + factors.shared, factors.own);
    json.end();
  }
  json.end();
}

void write_constraints(const Fit& fit, JsonWriter& json) {
  json.begin_list(on_lines);
  for (const auto& [text, value, active, multiplier] : fit.constraints) {
    json.begin_object().key("constraint").text(text).key("value").number(value);
    json.key("active").boolean(active).key("multiplier").number(multiplier).end();
  }
  json.end();
}

void write_optima(const Fit& fit, JsonWriter& json) {
  const std::span optima = optima_of(fit);
  json.key("optima").begin_list(on_lines);
  for (const auto& [status, objective, starts, estimates] : optima) {
    json.begin_object().key("status").text(name_of(status)).key("objective").number(objective);
    json.key("starts").integer(starts).key("parameters").begin_object();
    for (std::size_t i = 0; i < estimates.size(); ++i)
      json.key(fit.parameters.at(i).name).number(estimates[i]);
    json.end().end();
  }
  json.end().key("starts_without_optimum").begin_object();
  for (const LocalOptimum& failure : std::span(fit.optima).subspan(optima.size()))
    json.key(name_of(failure.status)).integer(failure.starts);
  json.end();
}

void write_fit(const Fit& fit, const Fits& fits, JsonWriter& json) {
  const std::vector<std::string>& by = fits.by;
  json.begin_object(on_lines).key("group").begin_object();
  for (std::size_t i = 0; i < by.size(); ++i) json.key(by[i]).text(fit.group.at(i));
  json.end().key("model").text(fit.model).key("strategy").text(fit.strategy);
  json.key("status").text(name_of(fit.status)).key("message").text(fit.message);
  write_terms(fit.parameters, json.key("parameters"));
  write_terms(fit.derived, json.key("derived"), fit.predictions);
  json.figures(figures_of(fit, !fits.is_objective));
  if (fit.log_jacobian != 0) json.key("log_jacobian").number(fit.log_jacobian);
  json.key("units").begin_object().figures(figures_of(fit.units, !fits.is_objective));
  write_covariance(fit, json.end().key("covariance"));
  if (!fit.covariance_factors.empty())
    write_factors(fit.covariance_factors, json.key("covariance_factors"));
  write_tests(fit, json);
  write_effects(fit, json);
  if (!fit.constraints.empty()) write_constraints(fit, json.key("constraints"));
  if (!fit.optima.empty()) write_optima(fit, json);
  if (!fit.explanation.empty()) json.key("explanation").text(fit.explanation);
  json.end();
}

void write_models(const Outline& outline, JsonWriter& json) {
  json.begin_list(on_lines);
  for (const ModelOutline& model : outline.models) {
    json.begin_object().key("model").text(model.name);
    json.key("distribution").text_or_null(model.family);
    json.key("formula").text_or_null(model.formula);
    json.key("link").text_or_null(model.link);
    json.key("response").text_or_null(model.response);
    json.key("likelihood_of").text(model.subject).end();
  }
  json.end();
}

void write_before_fits(const Fits& fits, JsonWriter& json) {
  json.begin_object(on_lines).key("format").integer(1);
  json.key("intervals").text(fits.intervals);
  json.key("level").number(fits.is_objective ? not_a_number : fits.level);
  json.key("filtered_out").integer(fits.filtered_out).key("ungrouped").integer(fits.ungrouped);
  json.key("fits").begin_list(on_lines);
}

void write_after_fits(const Fits& fits, GroupSummarizer& groups, JsonWriter& json) {
  json.end();
  if (!fits.by.empty()) write_summary(groups.finish(fits.level), json);
  write_overall_tests(fits, json);
  if (fits.outline && !fits.is_objective) write_models(*fits.outline, json.key("models"));
  if (fits.outline && fits.outline->models.size() > 1) write_totals_json(fits, json.key("totals"));
  json.end();
}

}  // namespace

PartWriter json_in_parts(const Sink& sink) {
  return [json = JsonWriter(sink), groups = GroupSummarizer(), is_first = true](
             const Fits& part, bool is_last) mutable {
    if (std::exchange(is_first, false)) write_before_fits(part, json);
    for (const Fit& fit : part.fits) write_fit(fit, part, json);
    groups.add(part);
    if (is_last) write_after_fits(part, groups, json);
  };
}

void write_fits_json(const Fits& fits, const Sink& sink) { json_in_parts(sink)(fits, true); }

}  // namespace nestim
