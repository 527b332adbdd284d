#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <nestim/report/fits_heading.hpp>
#include <nestim/report/simulation.hpp>
#include <nestim/report/writers/numbers.hpp>
#include <nestim/report/writers/text_table.hpp>
#include <nestim/support/text.hpp>

namespace nestim {
namespace {

using Cells = std::span<const SimulatedCell>;

constexpr std::size_t cell_indent = 2;

void add_measured_columns(TextTable& table, std::string_view title) {
  table.add_column(title, Align::point, 3);
  table.add_column("", Align::left, 1);
}

void add_measured(TextTable& table, Measured figure, std::string_view unit = {}) {
  const Digits digits(figure.value, last_place(figure.error));
  table.add(digits(figure.value) + std::string(std::isnan(figure.value) ? "" : unit));
  table.add(std::isnan(figure.error) ? "" : "(" + digits(figure.error) + ")");
}

void add_share(TextTable& table, Measured share) {
  if (std::isnan(share.value)) return add_measured(table, share);
  table.add(with_decimals(100 * share.value, 1) + "%");
  table.add("(" + with_decimals(100 * share.error, 1) + ")");
}

// Only the statuses that some fit has get a column. `label` starts the row of a cell or a summary.
void write_statuses(const auto& outcomes, TextTable table, const auto& label, const Sink& sink) {
  for (const std::string_view name : status_names) table.add_column(name, Align::right);
  StatusCounts largest{};
  for (const auto& outcome : outcomes)
    for (std::size_t i = 0; i < largest.size(); ++i)
      largest[i] = std::max(largest[i], outcome.statuses[i]);
  for (const auto& outcome : outcomes) {
    label(outcome, table);
    for (std::size_t i = 0; i < largest.size(); ++i)
      table.add(largest[i] > 0 ? std::to_string(outcome.statuses[i]) : "");
  }
  sink("\n");
  table.write(sink, cell_indent);
}

// The cells of one truth.
void write_block(const Simulation& simulation, Cells cells, const Sink& sink) {
  sink("\n" + paragraph(simulation.in_words(cells.front().truth)));
  TextTable labelled;
  labelled.add_column("n", Align::right);
  labelled.add_column("strategy");
  const auto label = [](const SimulatedCell& cell, TextTable& table) {
    table.add(std::to_string(cell.n));
    table.add(cell.strategy);
  };

  TextTable table = labelled;
  table.add_column("term");
  table.add_column("truth", Align::point);
  table.add_column("used", Align::right);
  for (const char* title : {"bias", "sd", "rmse", "coverage"}) add_measured_columns(table, title);
  table.add_column("intervals", Align::right);
  for (const SimulatedCell& cell : cells) {
    for (std::size_t i = 0; i < cell.terms.size(); ++i) {
      const Accuracy& term = cell.terms[i];
      label(cell, table);
      table.add(simulation.terms[i].name);
      table.add(simulation.terms.back().is_derived ? plain_number(term.truth) : "");
      table.add(std::to_string(term.used));
      for (const Measured figure : {term.bias, term.sd, term.rmse}) add_measured(table, figure);
      if (simulation.has_intervals()) add_share(table, term.coverage);
      table.add(simulation.has_intervals() ? std::to_string(term.intervals) : "");
      if (!simulation.has_intervals()) table.end_row();
    }
  }
  table.write(sink, cell_indent);
  write_statuses(cells, labelled, label, sink);
}

void write_power_table(const Simulation& simulation, const Sink& sink) {
  sink("\n" + paragraph(fmt::format("Tests that rejected at {:.10g}%, of those with a p-value",
                                    100 * simulation.size())));
  // Only the true values that differ between the cells.
  std::vector<std::size_t> varied;
  TextTable table;
  for (std::size_t k = 0; k < simulation.truth_names.size(); ++k) {
    const auto differs = [&](const SimulatedCell& cell) {
      return cell.truth[k] != simulation.cells.front().truth[k];
    };
    if (std::ranges::none_of(simulation.cells, differs)) continue;
    varied.push_back(k);
    table.add_column(simulation.truth_names[k], Align::point);
  }
  table.add_column("n", Align::right);
  table.add_column("strategy");
  table.add_column("test");
  table.add_column("used", Align::right);
  table.add_column("bootstrapped", Align::right);
  add_measured_columns(table, "rejected");
  for (const SimulatedCell& cell : simulation.cells) {
    for (std::size_t i = 0; i < cell.tests.size(); ++i) {
      for (const std::size_t k : varied) table.add(plain_number(cell.truth[k]));
      table.add(std::to_string(cell.n));
      table.add(cell.strategy);
      table.add(simulation.tests[i]);
      table.add(std::to_string(cell.tests[i].used));
      table.add(std::to_string(cell.tests[i].bootstrapped));
      add_share(table, cell.tests[i].rejected);
    }
  }
  table.write(sink, cell_indent);
}

void write_means(const Simulation& simulation, const std::string& heading, const auto& add,
                 const Sink& sink) {
  sink("\n" + paragraph(fmt::format("{}, mean over {}", heading,
                                    count_of(simulation.finished_cells, "cell"))));
  // Terms go down the page if there are too many to go across it.
  constexpr std::size_t most_across = 6;
  const std::vector<StrategySummary>& summaries = simulation.summary;
  const std::size_t terms = simulation.terms.size();
  TextTable table;
  table.add_column("strategy");
  if (terms > most_across) {
    table.add_column("term");
    add_measured_columns(table, "mean");
  } else {
    for (const SimulatedTerm& term : simulation.terms) add_measured_columns(table, term.name);
  }
  for (const StrategySummary& summary : summaries) {
    for (std::size_t i = 0; i < terms; ++i) {
      if (i == 0 || terms > most_across) table.add(summary.strategy);
      if (terms > most_across) table.add(simulation.terms[i].name);
      add(table, summary.terms[i]);
    }
  }
  table.write(sink, cell_indent);
}

void write_summary(const Simulation& simulation, const Sink& sink) {
  TextTable labelled;
  labelled.add_column("strategy");
  sink("\nStatuses of all fits");
  write_statuses(
      simulation.summary, labelled,
      [](const StrategySummary& summary, TextTable& table) { table.add(summary.strategy); }, sink);
  if (simulation.has_intervals())
    write_means(
        simulation, "Coverage",
        [](TextTable& table, const MeanAccuracy& term) { add_share(table, term.coverage); }, sink);
  write_means(
      simulation, "RMSE as a percentage of the truth",
      [](TextTable& table, const MeanAccuracy& term) {
        if (term.percent_cells == 0) return add_measured(table, term.rmse);
        add_measured(table, term.rmse_percent, "%");
      },
      sink);
  for (std::size_t i = 0; i < simulation.terms.size(); ++i) {
    const std::size_t cells = simulation.summary.front().terms[i].percent_cells;
    if (cells == simulation.finished_cells) continue;
    const std::string& name = simulation.terms[i].name;
    sink(paragraph(
        cells == 0 ? fmt::format("The true {} is 0, so its RMSE is in its own units.", name)
                   : fmt::format("Cells where the true {} is 0 are left out of its mean.", name),
        std::string(cell_indent, ' ')));
  }
}

}  // namespace

void write_simulation_table(const Simulation& simulation, const Sink& sink) {
  std::string heading = fmt::format(
      "{}: {} of {}, seed {}", simulation.model, count_of(simulation.finished_cells, "cell"),
      count_of(simulation.replications, "replication"), simulation.seed);
  if (simulation.has_intervals())
    heading += fmt::format(", {:g}% {} intervals", 100 * simulation.level, simulation.intervals);
  if (!simulation.is_complete())
    heading += fmt::format("; stopped with {} to go",
                           simulation.planned_cells - simulation.finished_cells);
  sink(paragraph(heading));
  if (simulation.outline) sink(outline_in_words(*simulation.outline));
  if (simulation.cells.empty()) return;
  sink("Monte Carlo errors are in brackets. `used` counts the fits that have an estimate.\n");
  for (const Cells cells : simulation.cells_by_truth()) write_block(simulation, cells, sink);
  write_summary(simulation, sink);
  if (!simulation.tests.empty()) write_power_table(simulation, sink);
}

}  // namespace nestim
