// JSON and CSV, which have the same figures for each run.
#include <algorithm>
#include <array>

#include <nestim/report/comparison.hpp>
#include <nestim/report/fits_figures.hpp>
#include <nestim/report/writers/csv_writer.hpp>
#include <nestim/report/writers/html.hpp>
#include <nestim/report/writers/json_writer.hpp>
#include <nestim/report/writers/typeset.hpp>
#include <nestim/result/comparison_profiles.hpp>
#include <nestim/support/lists.hpp>

namespace nestim {
namespace {

auto answers_of(const Run& run) {
  return std::to_array<std::pair<std::string_view, bool>>({{"solved", run.solved()},
                                                           {"ranked", run.ranked},
                                                           {"claimed_success", run.claimed_success},
                                                           {"false_claim", run.false_claim}});
}

auto figures_of(const Run& run) {
  return std::to_array<NamedNumber>({{"objective", run.objective},
                                     {"best_known", run.best_known},
                                     {"digits", run.digits},
                                     {"evaluations", static_cast<double>(run.evaluations), true},
                                     {"evaluations_to_target", run.evaluations_to_target},
                                     {"seconds", run.seconds},
                                     {"seconds_to_target", run.seconds_to_target}});
}

auto counts_of(const Run& run) {
  static_assert(accuracies == std::array{1e-1, 1e-3, 1e-5, 1e-7});
  return std::to_array<NamedNumber>({{"tolerance", run.tolerance},
                                     {"values", run.counts.values},
                                     {"gradients", run.counts.gradients},
                                     {"hessians", run.counts.hessians},
                                     {"values_to_target", run.counts_to_target.values},
                                     {"gradients_to_target", run.counts_to_target.gradients},
                                     {"hessians_to_target", run.counts_to_target.hessians},
                                     {"values_to_accuracy_1", run.values_to_accuracy[0]},
                                     {"values_to_accuracy_3", run.values_to_accuracy[1]},
                                     {"values_to_accuracy_5", run.values_to_accuracy[2]},
                                     {"values_to_accuracy_7", run.values_to_accuracy[3]}});
}

// Empty if it was not run.
std::string_view function_seen_by(const Run& run) {
  return run.outcome == Run::Outcome::unsuited ? "" : name_of(run.sees);
}

void write_names(const ComparedProblem& problem, JsonWriter& json) {
  json.key("problem").text(problem.plan).key("group").begin_object();
  for (std::size_t i = 0; i < problem.by.size(); ++i)
    json.key(problem.by[i]).text(problem.group.at(i));
  json.end().key("model").text(problem.model).key("label").text(problem.label);
}

void write_names(const Contender& contender, JsonWriter& json) {
  json.key("minimizer").text(contender.minimizer).key("strategy").text(contender.strategy);
  json.key("raw").boolean(contender.is_raw);
}

auto counts_of(const Standing& standing) {
  return std::to_array<std::pair<std::string_view, std::size_t>>(
      {{"runs", standing.runs},
       {"solved", standing.solved},
       {"false_claims", standing.false_claims},
       {"unsuited", standing.unsuited},
       {"failed", standing.failed}});
}

auto figures_of(const Standing& standing) {
  return std::to_array<NamedNumber>({{"cost_ratio", standing.cost_ratio},
                                     {"median_digits", standing.median_digits},
                                     {"median_evaluations", standing.median_evaluations},
                                     {"median_seconds", standing.median_seconds},
                                     {"median_values", standing.median_counts.values},
                                     {"median_gradients", standing.median_counts.gradients},
                                     {"median_hessians", standing.median_counts.hessians}});
}

void write_standing(const Comparison& comparison, const Standing& standing, JsonWriter& json) {
  write_names(comparison.contenders[standing.contender], json.begin_object());
  for (const auto& [name, count] : counts_of(standing)) json.key(name).integer(count);
  json.figures(figures_of(standing)).end();
}

void write_profiles(const Comparison& comparison, decltype(data_profiles)* profiles_of,
                    JsonWriter& json) {
  json.begin_list(on_lines);
  for (std::size_t k = 0; k < accuracies.size(); ++k) {
    const CostProfiles profiles = profiles_of(comparison, cost_at_accuracy(k));
    for (const Standing& standing : comparison.ranking) {
      write_names(comparison.contenders[standing.contender], json.begin_object());
      json.key("accuracy").number(accuracies[k]).key("steps").begin_list();
      for (const Xy& step : profiles[standing.contender])
        json.begin_list().number(step.x).number(step.y).end();
      json.end().end();
    }
  }
  json.end();
}

void write_run(const Comparison& comparison, const Run& run, JsonWriter& json) {
  write_names(comparison.problems[run.problem], json.begin_object(on_lines));
  write_names(comparison.contenders[run.contender], json);
  json.key("start").integer(run.start).key("status").text(name_of(run.status));
  json.key("outcome").text(name_of(run.outcome));
  for (const auto& [name, answer] : answers_of(run)) json.key(name).boolean(answer);
  json.figures(figures_of(run)).figures(counts_of(run));
  json.key("sees").text(function_seen_by(run)).key("below_stated").boolean(run.below_stated);
  json.key("message").text(run.message).key("trace").begin_list();
  for (const TracePoint& point : run.trace)
    json.begin_list().integer(point.evaluations).number(point.gap).end();
  json.end().end();
}

void write_json(const Comparison& comparison, const Sink& sink) {
  JsonWriter json(sink);
  json.begin_object(on_lines).key("format").integer(1).key("starts").integer(comparison.starts);
  json.key("budget").integer(comparison.budget).key("seed").integer(comparison.seed);
  json.key("ranking").begin_list(on_lines);
  for (const Standing& standing : comparison.ranking) write_standing(comparison, standing, json);
  json.end().key("problems").begin_list(on_lines);
  for (const ComparedProblem& problem : comparison.problems) {
    write_names(problem, json.begin_object());
    json.key("parameters").integer(problem.parameters).key("status").text(name_of(problem.status));
    json.key("message").text(problem.message).key("stated").begin_list();
    for (const double value : problem.stated) json.number(value);
    json.end().end();
  }
  json.end().key("runs").begin_list(on_lines);
  for (const Run& run : comparison.runs) write_run(comparison, run, json);
  write_profiles(comparison, data_profiles, json.end().key("data_profiles"));
  write_profiles(comparison, performance_profiles, json.key("performance_profiles"));
  json.end();
}

// Those of every plan, each once.
std::vector<std::string> grouping_columns(const Comparison& comparison) {
  std::vector<std::string> columns;
  for (const ComparedProblem& problem : comparison.problems)
    for (const std::string& column : problem.by) add_once(columns, column);
  return columns;
}

void write_csv(const Comparison& comparison, const Sink& sink) {
  const std::vector<std::string> by = grouping_columns(comparison);
  std::vector<std::string_view> ours{"problem",  "model", "label",  "parameters", "minimizer",
                                     "strategy", "start", "status", "outcome"};
  for (const auto& answer : answers_of(Run())) ours.push_back(answer.first);
  for (const NamedNumber& figure : figures_of(Run())) ours.push_back(figure.name);
  ours.insert(ours.end(), {"message", "raw", "sees", "below_stated"});
  for (const NamedNumber& figure : counts_of(Run())) ours.push_back(figure.name);
  CsvWriter csv(sink);
  csv.header(by, ours);

  for (const Run& run : comparison.runs) {
    const ComparedProblem& problem = comparison.problems[run.problem];
    const Contender& contender = comparison.contenders[run.contender];
    for (const std::string& column : by) {
      const auto found = std::ranges::find(problem.by, column);
      csv.text(found == problem.by.end() ? "" : problem.group.at(found - problem.by.begin()));
    }
    csv.text(problem.plan).text(problem.model).text(problem.label);
    csv.whole(problem.parameters);
    csv.text(contender.minimizer).text(contender.strategy).whole(run.start);
    csv.text(name_of(run.status)).text(name_of(run.outcome));
    for (const auto& answer : answers_of(run)) csv.truth(answer.second);
    csv.figures(figures_of(run));
    csv.text(run.message).truth(contender.is_raw).text(function_seen_by(run));
    csv.truth(run.below_stated).figures(counts_of(run));
    csv.end_row();
  }
}

}  // namespace

void write_ranking_csv(const Comparison& comparison, const Sink& sink) {
  std::vector<std::string_view> names{"minimizer", "strategy", "raw"};
  for (const auto& count : counts_of(Standing())) names.push_back(count.first);
  for (const NamedNumber& figure : figures_of(Standing())) names.push_back(figure.name);
  CsvWriter csv(sink);
  csv.header({}, names);
  for (const Standing& standing : comparison.ranking) {
    const Contender& contender = comparison.contenders[standing.contender];
    csv.text(contender.minimizer).text(contender.strategy).truth(contender.is_raw);
    for (const auto& count : counts_of(standing)) csv.whole(count.second);
    csv.figures(figures_of(standing)).end_row();
  }
}

void write_comparison(const Comparison& comparison, Format format, const Sink& sink) {
  switch (format) {
    case Format::table:
    case Format::markdown:
    case Format::latex:
      return write_comparison_table(comparison, typeset(format, sink));
    case Format::html:
      return sink(
          notebook_html([&](const Sink& page) { write_comparison_table(comparison, page); }));
    case Format::json:
      return write_json(comparison, sink);
    case Format::csv:
      return write_csv(comparison, sink);
  }
}

}  // namespace nestim
