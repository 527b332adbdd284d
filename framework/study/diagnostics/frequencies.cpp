#include <algorithm>
#include <cmath>

#include <nestim/inference/conditional.hpp>
#include <nestim/inference/quantity.hpp>
#include <nestim/model/problem/window.hpp>
#include <nestim/study/diagnostics/frequencies.hpp>

namespace nestim {
namespace {

constexpr std::size_t most_tables = 9;
// With fewer units than this, a table or a class shows only noise.
constexpr double units_for_a_table = 30, units_for_a_class = 4;
constexpr double fewest_classes = 12, most_classes = 30;
constexpr std::size_t most_unlike_rows = 20'000;  // each costs a probability for every class
constexpr double rare_counts =
    0.005;  // the share of the units that the last class may take, to spare classes

// Classes of equal width, but for the first and the last. None cuts a censored row's range.
std::vector<double> class_edges(const Sample& sample, std::span<const std::size_t> rows) {
  std::vector<Xy> values;  // with their units
  double units = 0;
  for (const std::size_t row : rows) {
    const double upper = std::floor(sample.upper_end(row));
    values.push_back(
        {std::isfinite(upper) ? upper : std::max(std::floor(sample.response[row]) + 1, 0.0),
         sample.count(row)});
    units += sample.count(row);
  }
  std::ranges::sort(values, {}, &Xy::x);
  const double classes =
      std::clamp(std::floor(units / units_for_a_class), fewest_classes, most_classes);
  const double least = values.front().x;
  double most = values.back().x;
  for (double beyond = 0;
       most - least >= classes && (beyond += values.back().y) < rare_counts * units;) {
    values.pop_back();
    most = values.back().x;
  }
  double width = 1;  // 1, 2, 5, 10 and so on
  for (int step = 0; width * classes <= most - least; ++step) width *= step % 3 == 1 ? 2.5 : 2;
  std::vector<double> edges{-infinity};
  for (int number = 1; number < classes; ++number) {
    const double edge = (std::floor(least / width) + number) * width - 1;
    const auto is_cut = [&](std::size_t row) {
      return sample.response[row] < edge && edge < std::floor(sample.upper_end(row));
    };
    if (edge < most && (sample.upper.empty() || std::ranges::none_of(rows, is_cut)))
      edges.push_back(edge);
  }
  edges.push_back(infinity);
  return edges;
}

}  // namespace

FrequencyView::FrequencyView(std::span<const DrawnFit> drawn, const RowDesign& design) {
  const auto is_count = [](const DrawnFit& each) {
    const Distribution& family = each.job->problem->distribution;
    return family.is_discrete() && family.has_cdf();
  };
  if (!std::ranges::all_of(drawn, is_count)) return;
  const bool are_alike = !design.is_regression || design.axis == Regression::Axis::levels;
  double units = 0;
  for (const std::size_t row : design.rows) units += drawn.front().sample->count(row);
  const std::size_t levels = design.levels.size();
  if (are_alike && levels <= most_tables &&
      (levels == 1 || units >= units_for_a_table * static_cast<double>(levels))) {
    for (const auto& [labels, rows] : design.levels)
      add_table(drawn.front(), labels, rows, design.is_regression ? most_unlike_rows : rows.size());
  } else {
    add_table(drawn.front(), {}, design.rows, most_unlike_rows);
  }
}

void FrequencyView::add_table(const DrawnFit& one, const LevelLabels& level,
                              std::span<const std::size_t> rows, std::size_t most_rows) {
  const Sample& sample = *one.sample;
  std::vector<std::size_t> counted = spread_of(rows, most_rows);
  Frequencies table{one.columns().response_text, level, counted.size(), rows.size(),
                    class_edges(sample, counted)};
  table.observed.resize(table.edges.size() - 1);
  if (table.observed.size() < 2) return;
  for (const std::size_t row : counted) {
    const auto top = std::ranges::lower_bound(table.edges, std::floor(sample.upper_end(row)));
    table.observed[static_cast<std::size_t>(top - table.edges.begin()) - 1] += sample.count(row);
  }
  tables_.push_back(std::move(table));
  rows_.push_back(std::move(counted));
}

void FrequencyView::overlay(const DrawnFit& one, Solver& solver) {
  if (tables_.empty()) return;
  const Problem& problem = *one.job->problem;
  const Sample& sample = *one.sample;
  const Layout& layout = solver.estimation().model().layout();
  const std::vector<double> estimates = usable_estimates(solver);
  Conditional conditional(problem);
  Covariates covariates;
  Covariates last;
  for (std::size_t i = 0; i < tables_.size(); ++i) {
    Frequencies& table = tables_[i];
    std::vector<double> expected(table.observed.size());
    std::vector<double> above(table.edges.size());  // the probability beyond each edge
    std::optional<std::size_t> last_cell;
    for (const std::size_t row : rows_[i]) {
      sample.copy_covariates(row, covariates);
      if (last_cell != layout.cell_of(row) || problem.has_row_windows ||
          covariates.predictors != last.predictors || covariates.inputs != last.inputs) {
        last = covariates;
        last_cell = layout.cell_of(row);
        conditional.set(estimates, layout.cells[*last_cell], last);
        const Interval window = window_of(problem, sample, row);
        const auto beyond = [&](double edge) {
          edge = std::clamp(edge, window.lower, window.upper);
          if (std::isfinite(edge)) return conditional.survival(std::floor(edge));
          return edge < 0 ? 1.0 : 0.0;
        };
        std::ranges::transform(table.edges, above.begin(), beyond);
        table.is_open_below |= beyond(table.edges[1] - 1) < above.front();
        table.is_open_above |= beyond(table.edges.end()[-2] + 1) > above.back();
      }
      for (std::size_t k = 0; k < expected.size(); ++k)
        expected[k] +=
            sample.count(row) * (above[k] - above[k + 1]) / (above.front() - above.back());
    }
    table.expected.push_back({one.fit, std::move(expected)});
  }
}

}  // namespace nestim
