#include <algorithm>
#include <cmath>

#include <nestim/inference/conditional.hpp>
#include <nestim/inference/quantity.hpp>
#include <nestim/model/problem/window.hpp>
#include <nestim/study/diagnostics/empirical.hpp>
#include <nestim/study/diagnostics/views.hpp>

namespace nestim {
namespace {

constexpr std::size_t most_views = 4;
constexpr std::size_t most_positions = 250;

constexpr std::size_t grid_points = 160;

double on_grid(double first, double last, std::size_t point) {
  return std::lerp(first, last, static_cast<double>(point) / (grid_points - 1));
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

View view_of(const DrawnFit& one, const RowDesign::Level& level) {
  const Problem& problem = *one.job->problem;
  const Sample& sample = *one.sample;
  View view{one.columns().response_text, level.labels, level.rows.size()};
  view.is_discrete = problem.distribution.is_discrete();
  std::vector<Mass> rows;
  double units = 0;
  for (const std::size_t row : level.rows) {
    Mass mass{sample.response[row], sample.upper_end(row), sample.count(row)};
    view.is_censored = view.is_censored || mass.lower != mass.upper;
    // Neighbouring steps must meet exactly, which value plus or minus half a step need not.
    if (problem.resolution > 0 && std::isfinite(mass.upper))
      mass.upper -= 1e-6 * problem.resolution;
    rows.push_back(mass);
    units += mass.amount;
  }
  const std::vector<Mass> masses = estimate_masses(std::move(rows));
  const std::vector<Xy> positions = plotting_positions(masses);
  // Each count gets a bar of its own, as far as there is room.
  view.histogram = histogram_of(masses, view.is_discrete ? +infinity : units);
  view.probabilities = thin_positions(positions, most_positions);
  view.steps = positions.size();
  return view;
}

}  // namespace

Views::Views(const DrawnFit& first, const RowDesign& design) : design_(design) {
  for (std::size_t level = 0; level < std::min(design.levels.size(), most_views); ++level)
    views_.emplace_back(view_of(first, design.levels[level])).all_levels = design.levels.size();
}

void Views::overlay(const DrawnFit& one, Solver& solver) {
  const Model& model = solver.estimation().model();
  const std::vector<double> estimates = usable_estimates(solver);
  Conditional conditional(model.problem());
  Covariates covariates;
  for (std::size_t level = 0; level < views_.size(); ++level) {
    const std::size_t row = design_.levels[level].rows.front();
    one.sample->copy_covariates(row, covariates);
    conditional.set(estimates, model.layout().cells[model.layout().cell_of(row)], covariates);
    Overlay overlay{one.fit};
    overlay_distribution(model.problem(), window_of(model.problem(), *one.sample, row), conditional,
                         views_[level], overlay);
    views_[level].overlays.push_back(std::move(overlay));
  }
}

}  // namespace nestim
