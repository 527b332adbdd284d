#include <utility>

#include <fmt/format.h>

#include <nestim/report/fits_figures.hpp>
#include <nestim/report/simulation.hpp>
#include <nestim/report/writers/html.hpp>
#include <nestim/report/writers/json_writer.hpp>
#include <nestim/report/writers/typeset.hpp>

namespace nestim {
namespace {

auto figures_of(const Accuracy& term) {
  return std::to_array<NamedNumber>({{"truth", term.truth},
                                     {"used", static_cast<double>(term.used), true},
                                     {"bias", term.bias.value},
                                     {"bias_error", term.bias.error},
                                     {"sd", term.sd.value},
                                     {"sd_error", term.sd.error},
                                     {"rmse", term.rmse.value},
                                     {"rmse_error", term.rmse.error},
                                     {"intervals", static_cast<double>(term.intervals), true},
                                     {"coverage", term.coverage.value},
                                     {"coverage_error", term.coverage.error}});
}

auto figures_of(const MeanAccuracy& term) {
  return std::to_array<NamedNumber>(
      {{"rmse", term.rmse.value},
       {"rmse_error", term.rmse.error},
       {"rmse_percent", term.rmse_percent.value},
       {"rmse_percent_error", term.rmse_percent.error},
       {"percent_cells", static_cast<double>(term.percent_cells), true},
       {"coverage", term.coverage.value},
       {"coverage_error", term.coverage.error}});
}

auto figures_of(const Power& test) {
  return std::to_array<NamedNumber>({{"used", static_cast<double>(test.used), true},
                                     {"bootstrapped", static_cast<double>(test.bootstrapped), true},
                                     {"rejected", test.rejected.value},
                                     {"rejected_error", test.rejected.error}});
}

void write_powers(const Simulation& simulation, const SimulatedCell& cell, JsonWriter& json) {
  if (cell.tests.empty()) return;
  json.key("tests").begin_object(on_lines);
  for (std::size_t i = 0; i < cell.tests.size(); ++i)
    json.key(simulation.tests[i]).begin_object().figures(figures_of(cell.tests[i])).end();
  json.end();
}

// `outcome` is a cell or a summary.
void write_outcome(const Simulation& simulation, const auto& outcome, JsonWriter& json) {
  json.key("statuses").begin_object();
  for (std::size_t i = 0; i < status_names.size(); ++i)
    json.key(status_names[i]).integer(outcome.statuses[i]);
  json.end();
  for (const bool derived : {false, true}) {
    json.key(derived ? "derived" : "parameters").begin_object(on_lines);
    for (std::size_t i = 0; i < simulation.terms.size(); ++i) {
      if (simulation.terms[i].is_derived != derived) continue;
      json.key(simulation.terms[i].name).begin_object();
      json.figures(figures_of(outcome.terms[i]));
      json.end();
    }
    json.end();
  }
}

void write_json(const Simulation& simulation, const Sink& sink) {
  JsonWriter json(sink);
  json.begin_object(on_lines).key("format").integer(1);
  json.key("model").text(simulation.model).key("seed").integer(simulation.seed);
  json.key("intervals").text(simulation.intervals).key("level").number(simulation.level);
  json.key("complete").boolean(simulation.is_complete()).key("cells").begin_list(on_lines);
  for (const SimulatedCell& cell : simulation.cells) {
    json.begin_object(on_lines).key("truth").begin_object();
    for (std::size_t i = 0; i < cell.truth.size(); ++i)
      json.key(simulation.truth_names[i]).number(cell.truth[i]);
    json.end().key("n").integer(cell.n).key("strategy").text(cell.strategy);
    json.key("replications").integer(simulation.replications);
    write_outcome(simulation, cell, json);
    write_powers(simulation, cell, json);
    json.end();
  }
  json.end().key("summary").begin_list(on_lines);
  for (const StrategySummary& summary : simulation.summary) {
    json.begin_object(on_lines).key("strategy").text(summary.strategy);
    write_outcome(simulation, summary, json);
    json.end();
  }
  json.end().end();
}

void write_header(const Simulation& simulation, std::span<const std::string_view> others,
                  CsvWriter& csv) {
  for (const std::string& name : simulation.truth_names) csv.text("true_" + name);
  csv.header({}, others);
}

void write_csv(const Simulation& simulation, const Sink& sink) {
  std::vector<std::string_view> names{"n", "strategy", "term"};
  for (const NamedNumber& figure : figures_of(Accuracy())) names.push_back(figure.name);
  names.emplace_back("replications");
  names.insert(names.end(), status_names.begin(), status_names.end());
  names.emplace_back("term_kind");
  std::vector<std::string> of_tests;
  for (const std::string& test : simulation.tests)
    for (const NamedNumber& figure : figures_of(Power()))
      of_tests.push_back(fmt::format("tests.{}.{}", test, figure.name));
  names.insert(names.end(), of_tests.begin(), of_tests.end());
  CsvWriter csv(sink);
  write_header(simulation, names, csv);
  for (const SimulatedCell& cell : simulation.cells) {
    for (std::size_t i = 0; i < cell.terms.size(); ++i) {
      for (const double value : cell.truth) csv.number(value);
      csv.whole(cell.n).text(cell.strategy).text(simulation.terms[i].name);
      csv.figures(figures_of(cell.terms[i]));
      csv.whole(simulation.replications);
      for (const std::uint64_t count : cell.statuses) csv.whole(count);
      csv.text(simulation.terms[i].is_derived ? "derived" : "parameter");
      for (const Power& test : cell.tests) csv.figures(figures_of(test));
      csv.end_row();
    }
  }
}

}  // namespace

void write_simulation(const Simulation& simulation, Format format, const Sink& sink) {
  switch (format) {
    case Format::table:
    case Format::markdown:
    case Format::latex:
      return write_simulation_table(simulation, typeset(format, sink));
    case Format::html:
      return sink(
          notebook_html([&](const Sink& page) { write_simulation_table(simulation, page); }));
    case Format::json:
      return write_json(simulation, sink);
    case Format::csv:
      return write_csv(simulation, sink);
  }
}

void EstimatesCsv::operator()(const Simulation& simulation, const Replication& replication) {
  constexpr auto names = std::to_array<std::string_view>(
      {"n", "replication", "strategy", "status", "term", "truth", "estimate", "lower", "upper"});
  if (!std::exchange(has_header_, true)) write_header(simulation, names, csv_);
  for (std::size_t i = 0; i < replication.terms.size(); ++i) {
    const TermEstimate& term = replication.terms[i];
    for (const double value : replication.truth) csv_.number(value);
    csv_.whole(replication.n).whole(replication.number);
    csv_.text(replication.strategy).text(name_of(replication.status));
    csv_.text(simulation.terms[i].name).number(replication.true_terms[i]);
    csv_.number(term.estimate).number(term.lower).number(term.upper).end_row();
  }
}

}  // namespace nestim
