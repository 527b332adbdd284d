#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>

#include <nestim/inference/conditional.hpp>
#include <nestim/inference/derived.hpp>
#include <nestim/inference/pit.hpp>
#include <nestim/inference/predictor.hpp>
#include <nestim/sdk/normal_tail.hpp>
#include <nestim/study/diagnostics/empirical.hpp>
#include <nestim/study/diagnostics/proportions.hpp>
#include <nestim/study/diagnostics/regression_view.hpp>
#include <nestim/support/lists.hpp>

namespace nestim {
namespace {

using Axis = Regression::Axis;
using ResidualKind = RegressionFit::Residuals;

constexpr std::size_t most_curves = 24, curve_points = 200;
constexpr std::size_t most_group_panels = 48, points_in_group_panel = 60;
constexpr std::size_t most_outliers = 12, most_scores = 250;
constexpr std::size_t most_rows_calibrated = 20'000;  // each costs a fitted value

double normal_score(double probability) { return ndtri(std::clamp(probability, 1e-16, 1 - 1e-16)); }

// If the model is right, the rows' probabilities under it are uniform. A count stands in the middle
// of its step.
Mass mass_of(const PitRow& row, bool is_discrete) {
  const double middle = std::midpoint(row.lower, row.upper);
  if (row.survives) return {row.lower, infinity, row.count};
  return is_discrete ? Mass{middle, middle, row.count} : Mass{row.lower, row.upper, row.count};
}

std::vector<Xy> normal_scores(std::vector<Mass> rows) {
  std::vector<Xy> scores =
      thin_positions(plotting_positions(estimate_masses(std::move(rows))), most_scores);
  for (Xy& score : scores) score = {ndtri(score.y), normal_score(score.x)};
  return scores;
}

// One fit at the rows of its own sample.
class RowFit {
 public:
  RowFit(const DrawnFit& one, const RowDesign& design, Solver& solver, const Fit& fit,
         const std::optional<Cutoff>& cutoff)
      : sample_(*one.sample),
        layout_(solver.estimation().model().layout()),
        trials_(design.has_trials ? one.trials() : std::nullopt),
        predictor_(solver, fit, cutoff),
        conditional_(*one.job->problem),
        estimates_(usable_estimates(solver)) {
    const std::vector<std::string>& names = one.columns().predictors;
    if (const auto found = std::ranges::find(names, design.predictor); found != names.end())
      varied_ = static_cast<std::size_t>(found - names.begin());
  }

  // With `x` for the predictor of the axis, unless it is NaN.
  Band band(std::size_t row, double x = not_a_number, bool is_median_group = false) {
    sample_.copy_covariates(row, covariates_);
    if (varied_ && !std::isnan(x)) covariates_.predictors[*varied_] = x;
    if (trials_) covariates_.inputs[*trials_] = 1;
    Band band = predictor_.at(layout_.cell_of(row), covariates_,
                              is_median_group ? GroupLevels() : predictor_.levels_of(row));
    // Those of a new row would depend on its own sigma, or its trials.
    if (trials_ || !sample_.sigma.empty())
      band.prediction_lower = band.prediction_upper = not_a_number;
    return band;
  }

  FittedCurve curve(std::size_t row, std::vector<double> grid) {
    FittedCurve curve{std::move(grid), {}};
    for (const double x : curve.grid) {
      curve.bands.push_back(band(row, x));
      if (predictor_.groups()) curve.population.push_back(band(row, x, true).fitted);
    }
    return curve;
  }

  // The standard deviation of the normal that has the row's quartiles.
  double spread(std::size_t row) {
    sample_.copy_covariates(row, covariates_);
    const std::vector<std::size_t>& cell = layout_.cells[layout_.cell_of(row)];
    GroupEstimates* const groups = predictor_.groups();
    conditional_.set(
        groups ? groups->own(cell, groups->of_row(row)) : std::span<const double>(estimates_), cell,
        covariates_);
    return (conditional_.quantile(0.75) - conditional_.quantile(0.25)) / (2 * ndtri(0.75));
  }

 private:
  const Sample& sample_;
  const Layout& layout_;
  std::optional<std::size_t> trials_, varied_;
  Predictor predictor_;
  Conditional conditional_;
  std::vector<double> estimates_;
  Covariates covariates_;
};

ResidualKind residuals_for(const Problem& problem, const Sample& sample,
                           std::span<const double> spreads) {
  if (problem.distribution.is_discrete() || problem.is_truncated()) return ResidualKind::quantile;
  // Quartiles far from 0 lose some digits of their difference.
  const auto differs = [&](double spread) { return std::abs(spread / spreads[0] - 1) > 1e-3; };
  if (sample.sigma.empty() && std::ranges::none_of(spreads, differs)) return ResidualKind::plain;
  return problem.distribution.is_gaussian() ? ResidualKind::standardized : ResidualKind::quantile;
}

// It suits values that span well over a decade, if their errors grow with them.
bool suits_logarithm(std::span<const Dot> dots, std::span<const double> spreads) {
  constexpr double least_ratio = 30;
  constexpr double least_ratio_of_errors = 5;
  const auto [lowest, highest] = std::ranges::minmax_element(dots, {}, &Dot::lower);
  return lowest->lower > 0 && highest->lower >= least_ratio * lowest->lower &&
         spreads[static_cast<std::size_t>(highest - dots.begin())] >=
             least_ratio_of_errors * spreads[static_cast<std::size_t>(lowest - dots.begin())];
}

// One quantity has a term for each level that `at` leaves open.
bool is_term_of(const Derived& derived, const Estimate& term) {
  const std::string name = name_of(derived.place);
  if (term.name == name) return true;
  return term.name.starts_with(
      derived.place.values.empty() ? name + '[' : name.substr(0, name.size() - 1) + ',');
}

// The derived terms that are just an inverse() along the axis.
std::vector<CurveReading> readings_of(const DrawnFit& one, const Fit& fit,
                                      const std::string& predictor) {
  std::vector<CurveReading> readings;
  for (const auto& derived : one.job->request->derived) {
    if (!derived->is_symbol()) continue;
    const auto symbol = static_cast<std::size_t>(derived->formula.nodes.back().left);
    const Derived::Operand& operand = derived->operands[symbol];
    if (operand.kind != Derived::Operand::Kind::inverse ||
        one.columns().predictors[operand.index] != predictor)
      continue;
    for (const Estimate& term : fit.derived)
      if (is_term_of(*derived, term))
        readings.push_back({0,
                            {term.estimate, derived->formula.symbols[symbol].argument},
                            {term.lower, term.upper}});
  }
  return readings;
}

// A reading belongs to each level whose curve passes through it.
void place_readings(std::span<const CurveReading> readings, const RowDesign& design, RowFit& rows,
                    RegressionFit& result) {
  constexpr double tolerance = 1e-6;  // of the curve's height
  for (std::size_t level = 0; level < result.curves.size(); ++level) {
    const auto& grid = result.curves[level].grid;
    if (grid.empty()) continue;
    const auto [low, high] = std::ranges::minmax(result.curves[level].bands, {}, &Band::fitted);
    for (const CurveReading& reading : readings) {
      const auto [x, y] = reading.point;
      if (x >= grid.front() && x <= grid.back() &&
          std::abs(rows.band(design.levels[level].rows[0], x).fitted - y) <=
              tolerance * (high.fitted - low.fitted))
        result.unknowns.emplace_back(reading).level = level;
    }
  }
}

}  // namespace

RegressionView::RegressionView(const DrawnFit& first, const RowDesign& design,
                               const FiguresPlan& figures, std::size_t most_dots)
    : first_(first),
      design_(design),
      figures_(figures),
      most_dots_(most_dots),
      regression_{.response = first.columns().response_text,
                  .predictor = design.predictor,
                  .axis = design.axis,
                  .is_proportion = design.has_trials,
                  .rows = design.rows.size(),
                  .all_levels = design.levels.size()} {
  regression_.is_binary =
      design.has_trials &&
      std::ranges::all_of(design.rows, [&](std::size_t row) { return trials_of(row) == 1; });
  const bool* is_logarithmic = find_entry(figures.is_logarithmic, design.predictor);
  regression_.is_logarithmic = is_logarithmic ? *is_logarithmic : is_geometric(design.x);
  const std::size_t most =
      design.random_columns > 0 && design.axis == Axis::predictor ? most_group_panels : most_curves;
  for (std::size_t level = 0; level < std::min(design.levels.size(), most); ++level) {
    const auto& [labels, rows] = design.levels[level];
    regression_.levels.push_back(labels);
    if (!design.has_trials || design.axis == Axis::none) continue;
    std::vector<double> x(rows.size());
    std::ranges::transform(rows, x.begin(), [&](std::size_t row) { return x_of(row); });
    for (const Dot& dot : pooled(rows, x)) regression_.pooled.emplace_back(dot).level = level;
  }
}

double RegressionView::x_of(std::size_t row) const {
  if (design_.axis == Axis::none) return not_a_number;
  return design_.axis == Axis::levels ? design_.level_of_row[row] : design_.x[row];
}

double RegressionView::trials_of(std::size_t row) const {
  return design_.has_trials ? first_.sample->inputs[*first_.trials()][row] : 1;
}

std::vector<Dot> RegressionView::pooled(std::span<const std::size_t> rows,
                                        std::span<const double> x) const {
  const Sample& sample = *first_.sample;
  std::vector<Trials> trials;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::size_t row = rows[i];
    // Without its censored rows a proportion would be biased.
    if (sample.response[row] != sample.upper_end(row)) return {};
    trials.push_back(
        {x[i], sample.count(row) * sample.response[row], sample.count(row) * trials_of(row)});
  }
  return pooled_proportions(std::move(trials), first_.prepared->plan().inference.level);
}

void RegressionView::choose_dots(std::span<const double> tails) {
  const Sample& sample = *first_.sample;
  dotted_ = spread_of(design_.rows, std::max(most_dots_, most_outliers));
  std::vector<std::size_t> outliers;
  if (dotted_.size() < design_.rows.size()) {
    const auto [least, greatest] = std::ranges::minmax(design_.rows, {}, [&](std::size_t row) {
      return (design_.x.empty() ? sample.response : design_.x)[row];
    });
    outliers.resize(tails.empty() ? 0 : most_outliers);
    const auto tail = [&](std::size_t row) { return tails[row]; };
    std::ranges::partial_sort_copy(design_.rows, outliers, {}, tail, tail);
    // Or the few groups that have a panel would lose most of their rows.
    for (std::size_t level = 0; design_.random_columns > 0 && level < regression_.levels.size();
         ++level)
      std::ranges::copy(
          spread_of(design_.levels[level].rows, most_dots_ / regression_.levels.size()),
          std::back_inserter(dotted_));
    dotted_.insert(dotted_.end(), {least, greatest});
    dotted_.insert(dotted_.end(), outliers.begin(), outliers.end());
    sort_distinct(dotted_);
  }
  for (const std::size_t row : dotted_) {
    Dot dot{x_of(row),
            sample.response[row] / trials_of(row),
            sample.upper_end(row) / trials_of(row),
            sample.count(row),
            std::ranges::count(outliers, row) > 0,
            design_.level_of_row[row]};
    if (!sample.sigma.empty() && dot.lower == dot.upper)
      dot.bar = {dot.lower - sample.sigma[row], dot.lower + sample.sigma[row]};
    if (!design_.sigma_x.empty()) dot.sigma_x = design_.sigma_x[row];
    regression_.dots.push_back(dot);
  }
}

// Over the level's own rows. On a logarithmic axis a 0 comes first, and stands apart.
std::vector<double> RegressionView::grid_of(std::size_t level) const {
  if (design_.axis == Axis::levels) return {static_cast<double>(level)};
  const bool is_logarithmic = regression_.is_logarithmic;
  std::vector<double> grid;
  Interval range{infinity, -infinity};
  for (const std::size_t row : design_.levels[level].rows) {
    const double x = design_.x[row];
    if (is_logarithmic && x == 0) grid = {0};
    if (!is_logarithmic || x > 0) range = {std::min(range.lower, x), std::max(range.upper, x)};
  }
  const std::size_t points = design_.random_columns > 0 ? points_in_group_panel : curve_points;
  for (std::size_t point = 0; range.lower <= range.upper && point < points; ++point) {
    const double share = static_cast<double>(point) / static_cast<double>(points - 1);
    grid.push_back(is_logarithmic
                       ? std::exp(std::lerp(std::log(range.lower), std::log(range.upper), share))
                       : std::lerp(range.lower, range.upper, share));
  }
  return grid;
}

void RegressionView::overlay(const DrawnFit& one, Solver& solver, const Fit& fit,
                             const std::optional<Cutoff>& cutoff) {
  const Problem& problem = *one.job->problem;
  const Sample& sample = *one.sample;
  const bool is_discrete = problem.distribution.is_discrete();
  std::vector<Mass> masses(sample.size(), {not_a_number, not_a_number, 0});
  std::vector<double> tails(sample.size(), 1);
  for (const PitRow& row : pit_of_rows(solver)) {
    masses[row.row] = mass_of(row, is_discrete);
    tails[row.row] = std::fmin(1, std::min(row.survives ? 1 : row.upper, 1 - row.lower));
  }
  if (dotted_.empty()) choose_dots(tails);

  RowFit rows(one, design_, solver, fit, cutoff);
  RegressionFit result{one.fit, !is_discrete && !problem.distribution.is_gaussian()};
  result.has_effects = problem.random != nullptr;
  result.is_common = !result.has_effects && !problem.has_factors() &&
                     one.columns().predictors == std::vector{design_.predictor};
  std::vector<double> spreads;
  for (const std::size_t row : dotted_) {
    result.fitted.push_back(rows.band(row).fitted);
    spreads.push_back(rows.spread(row));
  }
  if (regression_.fits.empty())
    regression_.is_logarithmic_response = suits_logarithm(regression_.dots, spreads);
  result.kind = residuals_for(problem, sample, spreads);
  for (std::size_t i = 0; i < dotted_.size(); ++i) {
    const Dot& dot = regression_.dots[i];
    const std::size_t row = dotted_[i];
    double sd = result.kind == ResidualKind::plain ? 1 : spreads[i];
    if (result.kind == ResidualKind::standardized && !std::isnan(dot.sigma_x)) {
      // The effective variance: an error in x moves the curve by its slope.
      const double step = dot.sigma_x / 100;
      sd = std::hypot(
          sd, 50 * (rows.band(row, dot.x + step).fitted - rows.band(row, dot.x - step).fitted));
    }
    const auto residual = [&](double y, double probability) {
      if (std::isinf(y)) return y;
      return result.kind == ResidualKind::quantile ? normal_score(probability)
                                                   : (y - result.fitted[i]) / sd;
    };
    result.residuals.push_back(
        {residual(dot.lower, masses[row].lower), residual(dot.upper, masses[row].upper)});
  }
  if (design_.sigma_x.empty()) result.scores = normal_scores(std::move(masses));

  for (std::size_t level = 0; design_.axis != Axis::none && level < regression_.levels.size();
       ++level)
    result.curves.push_back(rows.curve(design_.levels[level].rows[0], grid_of(level)));
  place_readings(readings_of(one, fit, design_.predictor), design_, rows, result);
  if (design_.compares_proportions() && figures_.shows("expected") && !result.has_effects) {
    const std::vector<std::size_t> some = spread_of(design_.rows, most_rows_calibrated);
    std::vector<double> fitted(some.size());
    std::ranges::transform(some, fitted.begin(),
                           [&](std::size_t row) { return rows.band(row).fitted; });
    result.calibration = pooled(some, fitted);
  }
  regression_.fits.push_back(std::move(result));
}

Regression RegressionView::finish() {
  if (dotted_.empty()) choose_dots({});
  if (const bool* is_logarithmic = find_entry(figures_.is_logarithmic, regression_.response))
    regression_.is_logarithmic_response = *is_logarithmic;
  return std::move(regression_);
}

}  // namespace nestim
