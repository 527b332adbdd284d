#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/format.h>

#include <nestim/report/pictures/pages.hpp>
#include <nestim/report/simulation.hpp>
#include <nestim/report/writers/html.hpp>
#include <nestim/report/writers/numbers.hpp>

namespace nestim {
namespace {

constexpr std::size_t most_truths = 9, most_charted_terms = 6, most_strategies = 7;
constexpr std::size_t truths_in_a_figure = 3;

using Cells = std::span<const SimulatedCell>;

// A point, and how far its bar reaches to either side.
using Reading = Measured (*)(const Accuracy&);

struct MeasurePlot {
  std::string heading, quantity, caption;
  Reading read;
  Ruler ruler{};
  std::optional<double> baseline{};
};

// Only what differs from one truth to the next.
std::string title_of(const Simulation& simulation, const std::vector<double>& truth) {
  std::string title;
  for (std::size_t i = 0; i < truth.size(); ++i)
    if (std::ranges::any_of(simulation.cells,
                            [&](auto& cell) { return cell.truth[i] != truth[i]; }))
      title += fmt::format("{}{} = {}", title.empty() ? "" : ", ", simulation.truth_names[i],
                           plain_number(truth[i]));
  return title;
}

Plot plot_of(const Simulation& simulation, Cells cells, std::size_t term,
             const MeasurePlot& chart) {
  std::set<double> sizes;
  for (const SimulatedCell& cell : cells) sizes.insert(static_cast<double>(cell.n));
  const double ratio = std::max(*sizes.rbegin() / *sizes.begin(), 2.0);
  const double margin = std::pow(ratio, 0.09);
  Plot plot{.title = title_of(simulation, cells.front().truth),
            .x = {"n",
                  Ruler::Spacing::logarithmic,
                  *sizes.begin() / margin,
                  *sizes.rbegin() * margin,
                  {sizes.begin(), sizes.end()}},
            .y = chart.ruler,
            .baseline = chart.baseline};
  plot.y.title = fmt::format("{} of {}", chart.quantity, simulation.terms[term].name);

  const std::size_t strategies = std::min(simulation.summary.size(), most_strategies);
  for (std::size_t number = 0; number < strategies; ++number) {
    const std::string& name = simulation.summary[number].strategy;
    const Pen pen = pen_number(number);
    // Side by side, so that no bar hides another.
    const double aside = std::pow(
        ratio, 0.02 * (static_cast<double>(number) - static_cast<double>(strategies - 1) / 2));
    Series line{Mark::line, pen, {}, name};
    Series bars{Mark::line, {pen.colour, 0, 0.7, 0.7}};
    for (const SimulatedCell& cell : cells) {
      if (cell.strategy != name) continue;
      const auto [value, reach] = chart.read(cell.terms[term]);
      const double x = static_cast<double>(cell.n) * aside;
      line.points.push_back({x, value});
      bars.points.insert(bars.points.end(), {{x, value - reach}, {x, value + reach}, {}});
    }
    std::ranges::sort(line.points, {}, &Xy::x);
    plot.series.insert(plot.series.end(), {bars, line, {Mark::dots, pen, line.points}});
  }
  return plot;
}

// One scale for all, so that the eye can compare them, unless that would flatten some.
void share_heights(std::span<Plot> plots) {
  std::vector<double> heights;
  std::vector<double> sizes;
  for (const Plot& plot : plots) {
    double& size = sizes.emplace_back(0);
    for (const Series& series : plot.series)
      for (const Xy& point : series.points)
        size = std::fmax(size, std::abs(heights.emplace_back(point.y)));
  }
  if (std::ranges::max(sizes) > 5 * std::ranges::min(sizes)) return;
  for (Plot& plot : plots) plot.y.reaches = heights;
}

// A row for each term and a column for each truth, or one row if there is one truth.
Section section_of(const Simulation& simulation, std::span<const Cells> truths,
                   const MeasurePlot& chart) {
  Section section{chart.heading};
  for (std::size_t first = 0; first < truths.size(); first += truths_in_a_figure) {
    const auto columns = truths.subspan(first, std::min(truths_in_a_figure, truths.size() - first));
    Figure figure{chart.caption, {}, truths.size() > 1 ? columns.size() : truths_in_a_figure};
    figure.plot_height = 230;
    for (std::size_t term = 0; term < std::min(simulation.terms.size(), most_charted_terms);
         ++term) {
      for (const Cells cells : columns)
        figure.plots.push_back(plot_of(simulation, cells, term, chart));
      share_heights(std::span(figure.plots).last(columns.size()));
    }
    section.add(std::move(figure));
  }
  return section;
}

Measured with_two_errors(Measured figure) { return {figure.value, 2 * figure.error}; }

}  // namespace

Page page_of(const Simulation& simulation) {
  Page page{fmt::format("Simulation of {}", simulation.model)};
  std::vector<Cells> truths = simulation.cells_by_truth();
  page.note_first(most_truths, truths.size(), "truths");
  page.note_first(most_charted_terms, simulation.terms.size(), "terms");
  page.note_first(most_strategies, simulation.summary.size(), "strategies");
  truths.resize(std::min(truths.size(), most_truths));

  std::vector<MeasurePlot> charts{
      {.heading = "Bias and spread",
       .quantity = "bias",
       .caption = "The mean estimate less the truth. Bars reach one standard deviation of the "
                  "estimates to either side.",
       .read =
           [](const Accuracy& term) {
             return Measured{term.bias.value, term.sd.value};
           },
       .baseline = 0},
      {.heading = "Root mean square error",
       .quantity = "RMSE",
       .caption = "The root mean square error. Bars reach two Monte Carlo errors to either side.",
       .read = [](const Accuracy& term) { return with_two_errors(term.rmse); },
       .ruler = {.lower = 0}}};
  if (simulation.has_intervals())
    charts.push_back(
        {.heading = "Coverage",
         .quantity = "coverage",
         .caption = "The share of intervals that hold the truth; the dashed line is their level. "
                    "Bars reach two Monte Carlo errors to either side.",
         .read = [](const Accuracy& term) { return with_two_errors(term.coverage); },
         .ruler = {.spacing = Ruler::Spacing::share, .upper = 1},
         .baseline = simulation.level});
  for (const MeasurePlot& chart : charts)
    page.sections.push_back(section_of(simulation, truths, chart));

  page.sections.push_back({.heading = "Tables", .html = tables_as_html([&](const Sink& sink) {
                                                  write_simulation_table(simulation, sink);
                                                })});
  page.sections.push_back(glossary([&](Status status) {
    return std::ranges::any_of(simulation.summary, [&](const StrategySummary& summary) {
      return summary.statuses[static_cast<std::size_t>(status)] > 0;
    });
  }));
  return page;
}

}  // namespace nestim
