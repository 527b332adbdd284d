#include <algorithm>
#include <cmath>
#include <numbers>

#include <fmt/core.h>

#include <nestim/inference/pit.hpp>
#include <nestim/inference/predictor.hpp>
#include <nestim/sdk/normal_tail.hpp>
#include <nestim/study/diagnostics/empirical.hpp>
#include <nestim/study/diagnostics/views.hpp>

namespace nestim {
namespace {

constexpr std::size_t most_views = 4;
constexpr std::size_t most_positions = 250;
constexpr std::size_t most_outliers = 12;
constexpr std::size_t grid_points = 160;

double on_grid(double first, double last, std::size_t point) {
  return std::lerp(first, last, static_cast<double>(point) / (grid_points - 1));
}

std::string factor_levels_of(const Columns& columns, const Sample& sample, std::size_t row) {
  std::string text;
  for (std::size_t i = 0; i < sample.factors.size(); ++i)
    text += fmt::format("{}{} = {}", i > 0 ? ", " : "", columns.factors[i],
                        (*sample.factors[i].levels)[sample.factors[i].codes[row]]);
  return text;
}

// The fitted distribution of the values that could have been recorded.
void overlay_distribution(const Problem& problem, Interval window, Conditional& conditional,
                          const View& view, Overlay& overlay) {
  const bool has_cdf = problem.distribution.has_cdf();
  const auto [lower, upper] = window;
  const bool is_discrete = problem.distribution.is_discrete();
  const double top = std::isfinite(lower) ? conditional.survival(lower) : 1;
  const double mass = top - (std::isfinite(upper) ? conditional.survival(upper) : 0);

  const Histogram& bars = view.histogram;
  const double last = bars.first + bars.width * (static_cast<double>(bars.densities.size()) + 1);
  for (std::size_t point = 0; !bars.densities.empty() && point < grid_points; ++point) {
    double x = on_grid(std::max(bars.first - bars.width, lower), std::min(last, upper), point);
    if (is_discrete) x = std::clamp(std::round(x), std::ceil(lower), std::floor(upper));
    overlay.density.push_back({x, conditional.density(x) / mass});
  }
  if (!has_cdf || view.probabilities.empty()) return;

  // Even steps do on a linear axis, and those from value to value on any other.
  std::vector<double> grid(grid_points);
  for (std::size_t point = 0; point < grid_points; ++point)
    grid[point] = on_grid(view.probabilities.front().x, view.probabilities.back().x, point);
  for (const auto& [x, probability] : view.probabilities) {
    grid.push_back(x);
    overlay.quantiles.push_back({conditional.quantile(1 - top + probability * mass), x});
  }
  std::ranges::sort(grid);
  for (const double x : grid) overlay.cdf.push_back({x, (top - conditional.survival(x)) / mass});
}

// If the model is right, the rows' probabilities under it are uniform. A count stands in the middle
// of its step.
std::vector<Xy> normal_scores(std::span<const PitRow> pits, const Layout& layout, std::size_t cell,
                              bool is_discrete) {
  std::vector<Mass> rows;
  for (const PitRow& row : pits)
    if (layout.cell_of_row.empty() || layout.cell_of_row[row.row] == cell)
      rows.push_back(is_discrete && !row.survives
                         ? Mass{(row.lower + row.upper) / 2, (row.lower + row.upper) / 2, row.count}
                         : Mass{row.lower, row.survives ? +infinity : row.upper, row.count});
  std::vector<Xy> scores =
      thin_positions(plotting_positions(estimate_masses(std::move(rows))), most_positions);
  for (Xy& score : scores) score = {ndtri(score.y), ndtri(std::clamp(score.x, 1e-16, 1 - 1e-16))};
  return scores;
}

void overlay_curve(Predictor& predictor, const Sample& sample, std::size_t cell,
                   std::span<const std::size_t> dotted, bool has_curve, Overlay& overlay) {
  Covariates covariates;
  Interval range{infinity, -infinity};
  for (const std::size_t row : dotted) {
    sample.copy_covariates(row, covariates);
    overlay.fitted.push_back(predictor.at(cell, covariates).fitted);
    if (has_curve)
      range = {std::min(range.lower, covariates.predictors[0]),
               std::max(range.upper, covariates.predictors[0])};
  }
  covariates.sigma = not_a_number;
  for (std::size_t point = 0; has_curve && point < grid_points; ++point) {
    overlay.grid.push_back(covariates.predictors[0] = on_grid(range.lower, range.upper, point));
    overlay.bands.push_back(predictor.at(cell, covariates));
  }
}

// Whether something other than a predictor gives each row a distribution of its own.
bool differ_in_inputs(const Columns& columns, const Sample& sample) {
  for (std::size_t i = 0; i < columns.inputs.size(); ++i)
    if (const auto [least, most] = std::ranges::minmax(sample.inputs[i]);
        least != most && !columns.inputs[i].is_choice)
      return true;
  return false;
}

}  // namespace

Views::Views(const Problem& problem, const Columns& columns, const Sample& sample,
             std::size_t most_dots, GroupDiagnostics& group)
    : sample_(sample),
      is_regression_(!sample.predictors.empty() || differ_in_inputs(columns, sample) ||
                     problem.has_row_windows),
      has_curve_(sample.predictors.size() == 1 && !differ_in_inputs(columns, sample)),
      most_dots_(most_dots),
      resolution_(problem.resolution),
      views_(group.views) {
  const Layout layout = lay_out(problem, sample);
  group.cells = layout.cells.size();
  cells_.resize(std::min(group.cells, most_views));
  for (std::size_t row = 0; row < sample.size(); ++row) {
    const std::size_t cell = layout.cell_of(row);
    if (cell < cells_.size() && sample.count(row) > 0) cells_[cell].rows.push_back(row);
  }
  for (const Cell& cell : cells_) {
    View& view = views_.emplace_back();
    if (cell.rows.empty()) continue;
    view.factor_levels = factor_levels_of(columns, sample, cell.rows.front());
    view.rows = cell.rows.size();
    view.is_discrete = problem.distribution.is_discrete();
    view.has_curve = has_curve_;
    describe(cell, view);
  }
}

void Views::describe(const Cell& cell, View& view) const {
  std::vector<Mass> rows;
  double units = 0;
  for (const std::size_t row : cell.rows) {
    Mass mass{sample_.response[row], sample_.upper_end(row), sample_.count(row)};
    view.is_censored = view.is_censored || mass.lower != mass.upper;
    if (is_regression_) continue;
    // Neighbouring steps must meet exactly, which value plus or minus half a step need not.
    if (resolution_ > 0 && std::isfinite(mass.upper)) mass.upper -= 1e-6 * resolution_;
    rows.push_back(mass);
    units += mass.amount;
  }
  const std::vector<Mass> masses = estimate_masses(std::move(rows));
  const std::vector<Xy> positions = plotting_positions(masses);
  // Each count gets a bar of its own, as far as there is room.
  view.histogram = histogram_of(masses, view.is_discrete ? +infinity : units);
  view.probabilities = thin_positions(positions, most_positions);
  view.steps = positions.size();
}

void Views::choose_dots(std::size_t cell, std::span<const double> probabilities) {
  auto& [rows, dotted] = cells_[cell];
  const std::size_t most = std::max(most_dots_ / cells_.size(), most_outliers);
  std::span<const std::size_t> outliers;
  if (rows.size() <= most) {
    dotted = rows;
  } else {
    // Steps of the golden ratio spread evenly, and fall in with no period of the design.
    for (std::size_t i = 0; i < most; ++i)
      dotted.push_back(
          rows[static_cast<std::size_t>(std::fmod(static_cast<double>(i) * std::numbers::phi, 1) *
                                        static_cast<double>(rows.size()))]);
    const auto [least, greatest] = std::ranges::minmax(rows, {}, [&](std::size_t row) {
      return (sample_.predictors.empty() ? sample_.response : sample_.predictors[0])[row];
    });
    dotted.insert(dotted.end(), {least, greatest});
    if (!probabilities.empty()) {
      std::ranges::nth_element(rows, rows.begin() + most_outliers, {},
                               [&](std::size_t row) { return probabilities[row]; });
      outliers = std::span(rows).first(most_outliers);
      dotted.insert(dotted.end(), outliers.begin(), outliers.end());
    }
    std::ranges::sort(dotted);
    dotted.erase(std::unique(dotted.begin(), dotted.end()), dotted.end());
  }
  for (const std::size_t row : dotted)
    views_[cell].dots.push_back({has_curve_ ? sample_.predictors[0][row] : not_a_number,
                                 sample_.response[row], sample_.upper_end(row), sample_.count(row),
                                 std::ranges::count(outliers, row) > 0});
}

void Views::overlay(Solver& solver, const Fit& fit, std::size_t index,
                    const std::optional<Cutoff>& cutoff) {
  const Model& model = solver.estimation().model();
  const std::vector<PitRow> pits = is_regression_ ? pit_of_rows(solver) : std::vector<PitRow>();
  std::vector<double> tails(pits.empty() ? 0 : sample_.size(), 1);
  for (const PitRow& row : pits)
    tails[row.row] = std::fmin(1, std::min(row.survives ? 1 : row.upper, 1 - row.lower));
  const std::vector<double> estimates = usable_estimates(solver);
  Predictor predictor(solver, fit, cutoff);

  for (std::size_t cell = 0; cell < cells_.size(); ++cell) {
    if (cells_[cell].rows.empty()) continue;
    Overlay overlay{index};
    if (is_regression_) {
      if (cells_[cell].dotted.empty()) choose_dots(cell, tails);
      overlay.quantiles = normal_scores(pits, model.layout(), cell, views_[cell].is_discrete);
      overlay_curve(predictor, sample_, cell, cells_[cell].dotted, has_curve_, overlay);
    } else {
      Conditional conditional(model.problem());
      Covariates covariates;
      sample_.copy_covariates(0, covariates);
      conditional.set(estimates, model.layout().cells[cell], covariates);
      overlay_distribution(model.problem(), window_of(model.problem(), sample_, 0), conditional,
                           views_[cell], overlay);
    }
    views_[cell].overlays.push_back(std::move(overlay));
  }
}

void Views::finish() {
  for (std::size_t cell = 0; is_regression_ && cell < cells_.size(); ++cell)
    if (cells_[cell].dotted.empty()) choose_dots(cell, {});
}

}  // namespace nestim
