#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include <nestim/report/fits_columns.hpp>
#include <nestim/report/fits_tests.hpp>
#include <nestim/report/writers/numbers.hpp>
#include <nestim/support/lists.hpp>
#include <nestim/support/text.hpp>

namespace nestim {
namespace {

auto figures_of_test(const TestResult& test) {
  const double resamples = test.resamples > 0 ? static_cast<double>(test.resamples) : not_a_number;
  return std::to_array<NamedNumber>({{"statistic", test.statistic},
                                     {"df", test.df},
                                     {"residual_df", test.residual_df},
                                     {"p", test.p},
                                     {"resamples", resamples}});
}

auto figures_of_sum(const OverallTest& sum) {
  const double groups = sum.groups > 0 ? static_cast<double>(sum.groups) : not_a_number;
  return std::to_array<NamedNumber>({{"statistic", sum.test.statistic},
                                     {"df", sum.test.df},
                                     {"p", sum.test.p},
                                     {"groups", groups}});
}

void write_kind_and_message(const TestResult& test, JsonWriter& json) {
  json.key("kind").text(name_of(test.kind)).key("message").text(test.message);
}

std::string p_in_words(double p) {
  constexpr double least_shown = 1e-300;
  if (std::isnan(p)) return "-";
  if (p < least_shown) return fmt::format("<{}", least_shown);
  return p < 1e-4 ? fmt::format("{:.1e}", p) : fmt::format("{:#.3g}", p);
}

void add_test_columns(TextTable& table) {
  table.add_column("test");
  table.add_column("kind");
  table.add_column("statistic", Align::point);
  table.add_column("df", Align::right);
  table.add_column("p", Align::point);
  table.add_column("");
}

void add_test_cells(TextTable& table, const TestResult& test, Notes& notes) {
  table.add(test.name);
  table.add(test.kind == TestKind::bootstrap ? fmt::format("bootstrap of {}", test.resamples)
                                             : std::string(name_of(test.kind)));
  table.add(test.statistic < 1e9 ? with_decimals(test.statistic, 3) : plain_number(test.statistic));
  table.add(std::isnan(test.residual_df)
                ? plain_number(test.df)
                : plain_number(test.df) + ", " + plain_number(test.residual_df));
  table.add(p_in_words(test.p));
  table.add(notes.mark(test.message));
}

// Whether the fits differ in their model, or their strategy.
bool tells_fits_apart(const Fits& fits, std::string Fit::*name) {
  return std::ranges::any_of(fits.fits,
                             [&](const Fit& fit) { return fit.*name != fits.fits.front().*name; });
}

void write_sums_of_tests(const Fits& fits, Notes& notes, const Sink& sink) {
  const bool names_model = tells_fits_apart(fits, &Fit::model);
  const bool names_strategy = tells_fits_apart(fits, &Fit::strategy);
  TextTable table;
  table.add_column("model");
  table.add_column("strategy");
  table.add_column("groups", Align::right);
  add_test_columns(table);
  for (const auto& [model, strategy, groups, test] : fits.overall_tests) {
    table.add(names_model ? model : "");
    table.add(names_strategy ? strategy : "");
    table.add(std::to_string(groups));
    add_test_cells(table, test, notes);
  }
  sink("\n" + paragraph("Tests over all groups, as sums of their chi-squares"));
  table.write(sink);
}

}  // namespace

void write_tests(const Fits& fits, Notes& notes, const Sink& sink) {
  std::vector<const Fit*> rows;
  for (const Fit& fit : fits.fits)
    if (!fit.tests.empty()) rows.push_back(&fit);
  if (rows.empty()) return;
  FitColumns keys = key_columns(fits, rows);
  if (tells_fits_apart(fits, &Fit::model))
    keys.push_back({"model", Align::left, [](const Fit& fit) { return fit.model; }});
  TextTable table;
  add_columns(table, keys);
  add_test_columns(table);
  for (const Fit* fit : rows) {
    for (const TestResult& test : fit->tests) {
      add_cells(table, keys, &test == fit->tests.data() ? fit : nullptr);
      add_test_cells(table, test, notes);
    }
  }
  sink("\n");
  table.write(sink);
  if (!fits.overall_tests.empty()) write_sums_of_tests(fits, notes, sink);
}

void write_tests(const Fit& fit, JsonWriter& json) {
  if (fit.tests.empty()) return;
  json.key("tests").begin_object(on_lines);
  for (const TestResult& test : fit.tests) {
    write_kind_and_message(test, json.key(test.name).begin_object().figures(figures_of_test(test)));
    json.end();
  }
  json.end();
}

void write_overall_tests(const Fits& fits, JsonWriter& json) {
  if (fits.overall_tests.empty()) return;
  json.key("overall_tests").begin_list(on_lines);
  for (const OverallTest& sum : fits.overall_tests) {
    json.begin_object().key("model").text(sum.model).key("strategy").text(sum.strategy);
    json.key("test").text(sum.test.name).figures(figures_of_sum(sum));
    write_kind_and_message(sum.test, json);
    json.end();
  }
  json.end();
}

TestColumns::TestColumns(const Fits& fits) {
  for (const Fit& fit : fits.fits)
    for (const TestResult& test : fit.tests) add_once(names_, test.name);
  for (const OverallTest& sum : fits.overall_tests)
    overall_[{sum.model, sum.strategy, sum.test.name}] = &sum;
  for (const std::string_view name : names_) {
    for (const NamedNumber& figure : figures_of_test({}))
      titles_.push_back(fmt::format("tests.{}.{}", name, figure.name));
    for (const char* const word : {"kind", "message"})
      titles_.push_back(fmt::format("tests.{}.{}", name, word));
    if (overall_.empty()) continue;
    for (const NamedNumber& figure : figures_of_sum({}))
      titles_.push_back(fmt::format("overall_tests.{}.{}", name, figure.name));
  }
}

void TestColumns::write(const Fit& fit, CsvWriter& csv) const {
  for (const std::string_view name : names_) {
    if (const auto test = std::ranges::find(fit.tests, name, &TestResult::name);
        test != fit.tests.end())
      csv.figures(figures_of_test(*test)).text(name_of(test->kind)).text(test->message);
    else
      csv.figures(figures_of_test({})).text("").text("");
    if (overall_.empty()) continue;
    const auto sum = overall_.find({fit.model, fit.strategy, name});
    csv.figures(sum == overall_.end() ? figures_of_sum({}) : figures_of_sum(*sum->second));
  }
}

}  // namespace nestim
