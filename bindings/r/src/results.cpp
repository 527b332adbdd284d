#include "results.hpp"

#include <functional>

namespace nestim::r {
namespace {

using Kind = FrameColumn::Kind;

Value numbers_of(const auto& items, auto field, Kind kind = Kind::number) {
  std::vector<double> numbers;
  numbers.reserve(items.size());
  for (const auto& item : items) numbers.push_back(static_cast<double>(std::invoke(field, item)));
  return Value::numbers(std::move(numbers), kind);
}

// Neighbours often have the same text, which R is then given once.
Value texts_of(const auto& items, auto field) {
  FrameColumn column{.name = {}, .kind = Kind::text};
  Factor& texts = column.texts;
  texts.codes.reserve(items.size());
  for (const auto& item : items) {
    const std::string_view text = std::invoke(field, item);
    if (texts.levels.empty() || texts.levels.back() != text) texts.levels.emplace_back(text);
    texts.codes.push_back(static_cast<std::uint32_t>(texts.levels.size() - 1));
  }
  return column;
}

Value terms_of(const std::vector<Fit>& fits) {
  std::vector<const Estimate*> terms;
  std::vector<double> owners;
  std::vector<double> is_derived;
  for (std::size_t i = 0; i < fits.size(); ++i) {
    for (const Estimate& term : fits[i].parameters) terms.push_back(&term);
    is_derived.resize(terms.size(), 0);
    for (const Estimate& term : fits[i].derived) terms.push_back(&term);
    is_derived.resize(terms.size(), 1);
    owners.resize(terms.size(), static_cast<double>(i + 1));
  }
  Value value = Value::list();
  value.add("fit", Value::numbers(std::move(owners), Kind::whole))
      .add("name", texts_of(terms, &Estimate::name))
      .add("estimate", numbers_of(terms, &Estimate::estimate))
      .add("std_error", numbers_of(terms, &Estimate::std_error))
      .add("lower", numbers_of(terms, &Estimate::lower))
      .add("upper", numbers_of(terms, &Estimate::upper))
      .add("is_derived", Value::numbers(std::move(is_derived), Kind::truth));
  return value;
}

Value figures_of(const std::vector<Fit>& fits) {
  Value value = Value::list();
  value.add("model", texts_of(fits, &Fit::model))
      .add("strategy", texts_of(fits, &Fit::strategy))
      .add("status", texts_of(fits, [](const Fit& fit) { return name_of(fit.status); }))
      .add("is_optimum",
           numbers_of(
               fits, [](const Fit& fit) { return is_optimum(fit.status); }, Kind::truth))
      .add("message", texts_of(fits, &Fit::message))
      .add("n", numbers_of(fits, [](const Fit& fit) { return fit.units.total(); }))
      .add("df", numbers_of(fits, &Fit::estimated, Kind::whole))
      .add("residual_df", numbers_of(fits, &Fit::residual_df))
      .add("objective", numbers_of(fits, &Fit::objective))
      .add("loglik", numbers_of(fits, &Fit::loglik))
      .add("aic", numbers_of(fits, &Fit::aic))
      .add("bic", numbers_of(fits, &Fit::bic))
      .add("rss", numbers_of(fits, &Fit::rss))
      .add("residual_sd", numbers_of(fits, &Fit::residual_sd));
  return value;
}

Value axis_value(const PictureAxis& axis) {
  Value value = Value::list();
  value.add("title", axis.title)
      .add("is_logarithmic", axis.is_logarithmic)
      .add("limits", Value::numbers({axis.lower, axis.upper}))
      .add("ticks", Value::numbers(axis.ticks))
      .add("labels", Value::texts(axis.labels));
  return value;
}

// Each choice is a number from 1, in the order of its enum.
Value layer_value(const Layer& layer) {
  Value value = Value::list();
  value.add("kind", static_cast<int>(layer.kind) + 1.0)
      .add("x", Value::numbers(layer.x))
      .add("y", Value::numbers(layer.y))
      .add("label", layer.label)
      .add("colour", layer.colour)
      .add("opacity", layer.opacity)
      .add("weight", layer.weight)
      .add("dashes", layer.dashes + 1.0)
      .add("symbol", static_cast<int>(layer.symbol) + 1.0)
      .add("is_open", layer.is_open)
      .add("has_outline", layer.has_outline)
      .add("sizes", Value::numbers(layer.sizes));
  return value;
}

Value panel_value(const PicturePanel& panel) {
  Value layers = Value::list();
  for (const Layer& layer : panel.layers) layers.add("", layer_value(layer));
  Value map = Value::list();
  map.add("title", panel.map.title)
      .add("x", Value::numbers(panel.map.x))
      .add("y", Value::numbers(panel.map.y))
      .add("heights", Value::numbers(panel.map.heights))
      .add("contours", Value::numbers(panel.map.contours));
  Value value = Value::list();
  value.add("title", panel.title)
      .add("x", axis_value(panel.x))
      .add("y", axis_value(panel.y))
      .add("layers", std::move(layers))
      .add("map", std::move(map));
  return value;
}

}  // namespace

Value value_of(const Fits& fits) {
  Value groups = Value::list();
  for (std::size_t i = 0; i < fits.by.size(); ++i)
    groups.add(fits.by[i], texts_of(fits.fits, [i](const Fit& fit) -> std::string_view {
                 return fit.group[i];
               }));
  Value value = Value::list();
  value.add("estimates", terms_of(fits.fits))
      .add("fits", figures_of(fits.fits))
      .add("groups", std::move(groups))
      .add("intervals", fits.intervals)
      .add("level", fits.level)
      .add("is_objective", fits.is_objective)
      .add("notes", Value::texts(fits.notes));
  return value;
}

Value covariances_of(const Fits& fits) {
  Value value = Value::list();
  for (const Fit& fit : fits.fits) {
    const std::size_t count = fit.parameters.size();
    std::vector<double> matrix(count * count);
    for (std::size_t i = 0; i < matrix.size(); ++i)
      matrix[i] = fit.covariance_of(i / count, i % count);
    value.add("", Value::numbers(std::move(matrix)));
  }
  return value;
}

Value value_of(std::span<const Bands> bands) {
  std::vector<const Band*> points;
  std::vector<const Observed*> observed;
  std::vector<double> owners;
  std::vector<double> rows;
  for (std::size_t i = 0; i < bands.size(); ++i) {
    for (const Band& band : bands[i].bands) points.push_back(&band);
    for (const Observed& row : bands[i].observed) observed.push_back(&row);
    for (const std::size_t line : bands[i].lines) rows.push_back(static_cast<double>(line));
    owners.resize(points.size(), static_cast<double>(i + 1));
  }
  Value value = Value::list();
  value.add("fit", Value::numbers(std::move(owners), Kind::whole))
      .add("row", Value::numbers(std::move(rows), Kind::whole))
      .add("fitted", numbers_of(points, &Band::fitted))
      .add("std_error", numbers_of(points, &Band::std_error))
      .add("lower", numbers_of(points, &Band::lower))
      .add("upper", numbers_of(points, &Band::upper))
      .add("prediction_lower", numbers_of(points, &Band::prediction_lower))
      .add("prediction_upper", numbers_of(points, &Band::prediction_upper))
      .add("residual", numbers_of(observed, &Observed::residual))
      .add("probability", numbers_of(observed, &Observed::probability));
  return value;
}

Value value_of(std::span<const TestResult> tests) {
  Value value = Value::list();
  value.add("kind", texts_of(tests, [](const TestResult& test) { return name_of(test.kind); }))
      .add("statistic", numbers_of(tests, &TestResult::statistic))
      .add("df", numbers_of(tests, &TestResult::df))
      .add("p", numbers_of(tests, &TestResult::p))
      .add("message", texts_of(tests, &TestResult::message));
  return value;
}

Value value_of(const std::vector<Picture>& pictures) {
  Value all = Value::list();
  for (const Picture& picture : pictures) {
    Value panels = Value::list();
    for (const PicturePanel& panel : picture.panels) panels.add("", panel_value(panel));
    Value value = Value::list();
    value.add("heading", picture.heading)
        .add("caption", picture.caption)
        .add("columns", static_cast<double>(picture.columns))
        .add("panel_size", Value::numbers({picture.panel_width, picture.panel_height}))
        .add("panels", std::move(panels));
    all.add(picture.kind, std::move(value));
  }
  return all;
}

}  // namespace nestim::r
