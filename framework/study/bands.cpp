#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>
#include <utility>

#include <fmt/format.h>

#include <nestim/inference/grid.hpp>
#include <nestim/inference/pit.hpp>
#include <nestim/inference/predictor.hpp>
#include <nestim/study/bands.hpp>
#include <nestim/study/fitter.hpp>
#include <nestim/study/solved.hpp>
#include <nestim/support/checkpoint.hpp>
#include <nestim/support/error.hpp>
#include <nestim/support/names.hpp>

namespace nestim {
namespace {

constexpr const char* write_it_out = "Write the computed column out in the formula.";

// Adds points with the levels of the sample's rows.
class BandWriter {
 public:
  BandWriter(const SolvedFit& solved, Bands& bands)
      : model_(solved.solver.estimation().model()),
        predictor_(solved.solver, solved.fit, solved.cutoff(), solved.settings),
        bands_(bands) {
    for (std::size_t i = 0; i < bands.factors.size(); ++i)
      bands.factors[i].levels = *model_.sample().factors[i].levels;
    if (model_.problem().random) terms_ = model_.problem().random->terms;
    for (const RandomTerm& term : terms_) bands.factors[term.factor].levels.emplace_back();
  }

  Predictor& predictor() { return predictor_; }

  std::size_t cell_of(std::size_t row) const { return model_.layout().cell_of(row); }

  // A random column has the label of its level instead, which for the median group is empty.
  const Band& add(std::size_t row, const Covariates& covariates, GroupLevels levels) {
    checkpoint();
    for (std::size_t i = 0; i < covariates.predictors.size(); ++i)
      bands_.predictors[i].push_back(covariates.predictors[i]);
    for (std::size_t i = 0; i < bands_.factors.size(); ++i)
      bands_.factors[i].codes.push_back(model_.sample().factors[i].codes[row]);
    for (std::size_t i = 0; i < terms_.size(); ++i) {
      Factor& factor = bands_.factors[terms_[i].factor];
      if (std::ranges::count(model_.problem().parameters, std::optional(terms_[i].factor),
                             &Parameter::factor) > 0)
        levels[i] = predictor_.levels_of(row)[i];
      factor.codes.back() = levels[i] ? model_.marginal()->levels(i).codes[*levels[i]]
                                      : static_cast<std::uint32_t>(factor.levels.size() - 1);
    }
    const bool repeats =
        model_.problem().is_iid() && !model_.problem().has_given_inputs() && !bands_.bands.empty();
    return bands_.bands.emplace_back(repeats ? bands_.bands.back()
                                             : predictor_.at(cell_of(row), covariates, levels));
  }

 private:
  const Model& model_;
  Predictor predictor_;
  Bands& bands_;
  std::span<const RandomTerm> terms_;
};

std::size_t predictor_to_vary(const PreparedPlan& prepared, const Setting& point) {
  const Columns& columns = prepared.columns();
  std::vector<std::string> names;
  std::vector<std::size_t> all;
  std::vector<std::size_t> open;
  for (std::size_t i = 0; i < columns.predictors.size(); ++i) {
    if (std::ranges::count(columns.indicators, columns.predictors[i], &Indicator::name) > 0)
      continue;
    names.push_back(columns.predictors[i]);
    all.push_back(i);
    if (std::isnan(point.predictors[i])) open.push_back(i);
  }
  if (all.size() == 1) return all.front();
  if (all.empty())
    throw Error(prepared.plan().place("model"), "the model has no covariate for bands to run along",
                "Save the fitted values at the data's rows instead, with --fitted.");
  if (open.size() != 1)
    throw Error(
        prepared.plan().place(prepared.plan().inference.at.empty() ? "model" : "inference.at"),
        fmt::format("bands run along one covariate, but the model has {}", list_in_words(names)),
        std::ranges::any_of(
            names, [&](const auto& name) { return column_tied_to(name, columns).has_value(); })
            ? write_it_out
            : "Give all but one of them a value in `at`, under [inference].");
  return open.front();
}

// The covariates of each curve, with a row that has its levels. A condition that `at` leaves open
// takes each value that it has in the data.
std::vector<std::pair<std::size_t, Covariates>> curves_at(std::span<const Setting> points,
                                                          std::size_t varied, const Model& model) {
  const Sample& sample = model.sample();
  std::vector<std::vector<std::size_t>> rows_of_cell(model.layout().cells.size());
  for (std::size_t row = 0; row < sample.size(); ++row)
    rows_of_cell[model.layout().cell_of(row)].push_back(row);
  std::vector<std::size_t> parameters(model.problem().parameters.size());
  std::iota(parameters.begin(), parameters.end(), 0);
  std::vector<std::pair<std::size_t, Covariates>> curves;
  std::set<std::pair<std::size_t, std::vector<double>>> seen;
  for (const Setting& point : points) {
    Covariates covariates = point;
    covariates.predictors[varied] = 0;
    const std::vector<double> given = covariates.predictors;
    const bool is_open = std::ranges::any_of(given, [](double x) { return std::isnan(x); });
    for (const std::size_t cell : cells_within(point, model.problem(), model.layout(), parameters))
      for (const std::size_t row :
           std::span(rows_of_cell[cell]).first(is_open ? rows_of_cell[cell].size() : 1)) {
        for (std::size_t i = 0; i < given.size(); ++i)
          if (std::isnan(given[i])) covariates.predictors[i] = sample.predictors[i][row];
        if (seen.emplace(cell, covariates.predictors).second) curves.emplace_back(row, covariates);
      }
  }
  return curves;
}

// The points of each group that they name and the sample has. Without random effects there is one.
std::map<GroupLevels, std::vector<Setting>> points_by_group(std::span<const Setting> points,
                                                            const GroupEstimates* groups) {
  std::map<GroupLevels, std::vector<Setting>> parts;
  for (const Setting& point : points)
    if (const auto levels = groups ? groups->named_in(point) : std::optional(GroupLevels()))
      parts[*levels].push_back(point);
  return parts;
}

}  // namespace

std::optional<Cutoff> SolvedFit::cutoff() const {
  const Request at_level{.confidence = settings.level.value_or(request.confidence)};
  const Model& model = solver.estimation().model();
  return Inference(model.problem(), solver.estimation().strategy(), at_level, 1).cutoff(model);
}

Bands empty_bands(const PreparedPlan& prepared) {
  const Columns& columns = prepared.columns();
  if (prepared.plan().model.is_objective())
    throw Error(prepared.plan().place("model"),
                "an objective has no data, and so no fitted values or bands");
  if (prepared.jobs().front().problem->is_typed)
    throw Error(prepared.plan().place("model.log_density"),
                "a typed density has no response, and so no fitted values or bands",
                "Ask for what you need under `derived` in [inference].");
  return {.predictor_names = columns.predictors,
          .factor_names = columns.factors,
          .predictors = std::vector<std::vector<double>>(columns.predictors.size()),
          .factors = std::vector<Factor>(columns.factors.size())};
}

Bands bands_at_rows(const SolvedFit& solved) {
  Bands bands = empty_bands(solved.prepared);
  if (!solved.has_estimates()) return bands;
  Estimation& estimation = solved.solver.estimation();
  const Sample& sample = estimation.model().sample();
  BandWriter writer(solved, bands);
  Covariates covariates;
  for (std::size_t row = 0; row < sample.size(); ++row) {
    sample.copy_covariates(row, covariates);
    GroupLevels levels = writer.predictor().levels_of(row);
    if (solved.settings.is_population) std::ranges::fill(levels, std::nullopt);
    const Band& band = writer.add(row, covariates, std::move(levels));
    const double value = sample.response[row];
    bands.lines.push_back(sample.line_of(row));
    bands.observed.push_back({bands.lines.back(), value, sample.upper_end(row), sample.count(row),
                              value == sample.upper_end(row) ? value - band.fitted : not_a_number,
                              not_a_number});
  }
  for (const PitRow& pit : pit_of_rows(solved.solver))
    if (Observed& row = bands.observed[pit.row]; row.lower == row.upper)
      row.probability = std::midpoint(pit.lower, pit.upper);
  return bands;
}

Bands bands_on_grid(const SolvedFit& solved, std::size_t points) {
  const std::vector<Setting> grid = points_of(solved.request.setting, solved.prepared.columns());
  const std::size_t varied = predictor_to_vary(solved.prepared, grid.front());
  const std::string& name = solved.prepared.columns().predictors[varied];
  if (const auto tied = column_tied_to(name, solved.prepared.columns()))
    throw Error(solved.prepared.plan().place("model"),
                fmt::format("bands cannot run along '{}' while '{}' stays put", name, *tied),
                write_it_out);
  Bands bands = empty_bands(solved.prepared);
  if (!solved.has_estimates()) return bands;
  const Model& model = solved.solver.estimation().model();
  BandWriter writer(solved, bands);

  // A value that `at` gives the varied predictor is usually one to extrapolate to.
  auto [least, most] = std::ranges::minmax(model.sample().predictors[varied]);
  for (const Setting& point : grid) {
    least = std::fmin(least, point.predictors[varied]);
    most = std::fmax(most, point.predictors[varied]);
  }
  for (const auto& [levels, own] : points_by_group(grid, writer.predictor().groups()))
    for (auto& [row, covariates] : curves_at(own, varied, model))
      for (std::size_t point = 0; point < points; ++point) {
        const double share = static_cast<double>(point) / static_cast<double>(points - 1);
        covariates.predictors[varied] = std::lerp(least, most, share);
        writer.add(row, covariates, levels);
      }
  return bands;
}

Bands bands_at_rows(Fitter& fitter) {
  return bands_at_rows({fitter.prepared(), fitter.request(), fitter.solver(), fitter.last()});
}

Bands bands_on_grid(Fitter& fitter, std::size_t points) {
  return bands_on_grid({fitter.prepared(), fitter.request(), fitter.solver(), fitter.last()},
                       points);
}

}  // namespace nestim
