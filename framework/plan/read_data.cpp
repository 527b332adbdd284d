#include <cmath>

#include <nestim/plan/limits.hpp>
#include <nestim/plan/sections.hpp>
#include <nestim/support/ascii.hpp>
#include <nestim/support/labels.hpp>

namespace nestim {
namespace {

std::string read_path(const Field& file, const std::filesystem::path& plan_folder) {
  std::string path = file.text();
  if (path == "-" || file.node().from_flag) return path;
  return (plan_folder / path).string();
}

char read_separator(const Field& separator) {
  const std::string text = separator.text();
  if (text == "tab" || text == "\\t" || text == "\t") return '\t';
  if (text == "space" || text == " ") return ' ';
  if (text.size() != 1 || !ascii::is_punctuation(text[0]) || text.find_first_of("\".+-") == 0)
    separator.fail("cannot separate columns", R"(Use ",", ";", "|", "tab" or "space".)");
  return text[0];
}

FileFormat read_format(const Field& data) {
  FileFormat format;
  if (const auto skip = data.find("skip")) format.skip = skip->count(0, plan_limits::skipped_lines);
  if (const auto columns = data.find("columns")) format.columns = columns->names();
  if (const auto separator = data.find("separator")) format.separator = read_separator(*separator);
  if (const auto decimal = data.find("decimal")) {
    const std::string mark = decimal->text();
    if (mark != "." && mark != ",") decimal->fail(R"(must be "." or ",")");
    format.decimal = mark[0];
  }
  return format;
}

EventPlan read_event(const Field& event) {
  if (event.is_name()) return {.condition = event.text()};
  event.expect(PlanSection::event,
               R"(event = "status == 1", or event = { column = "status", observed = 1 })");
  return {event.require("column", "Name the column that tells events from censored rows.").text(),
          event
              .require("observed",
                       "Give the value that marks an event, as in observed = 1: tools disagree on "
                       "it. The other value is right-censored.")
              .label()};
}

ChoicePlan read_choice(const Field& choice) {
  choice.expect(PlanSection::choice, R"(choice = { column = "response", upper = "word" })");
  return {choice.require("column", "Name the column that says which response was given.").text(),
          choice.require("upper", "Give the label of the response at the upper boundary.").label()};
}

void read_truncation(const Field& truncate, DataPlan& plan) {
  truncate.expect(PlanSection::truncate, "truncate = { lower = 0.25, upper = 1.2 }");
  const auto read = [&](std::string_view key, std::optional<double>& number, std::string& column) {
    const std::optional<Field> limit = truncate.find(key);
    if (limit && limit->is_name())
      column = limit->text();
    else if (limit)
      number = limit->bound();
  };
  read("lower", plan.truncate_lower, plan.truncate_lower_column);
  read("upper", plan.truncate_upper, plan.truncate_upper_column);
  if (!plan.truncates_by_row()) read_bounds(truncate);
}

void read_inputs(const Field& data, DataPlan& plan) {
  if (const auto inputs = data.find("inputs"))
    for (const Field& entry : inputs->entries(R"(inputs = { exposure = "hours" })"))
      plan.inputs.emplace_back(entry.key(), entry.number_or_label());
  const auto trials = data.find("trials");
  if (!trials) return;
  if (find_entry(plan.inputs, trials->key())) trials->fail("is given in `inputs` too", "Keep one.");
  // A flag gives text, whether it means a column or a number.
  const double number = number_in(trials->label());
  if (std::isfinite(number))
    plan.inputs.emplace_back(trials->key(), number);
  else
    plan.inputs.emplace_back(trials->key(), trials->text());
}

std::pair<std::string, std::string> read_interval(const Field& interval) {
  const std::vector<std::string> ends = interval.names();
  if (ends.size() != 2)
    interval.fail("must name two columns", R"(For example, interval = ["lower", "upper"])");
  return {ends[0], ends[1]};
}

}  // namespace

DataPlan read_data(const Field& data, const std::filesystem::path& plan_folder) {
  data.expect(PlanSection::data, R"([data], and under it file = "trials.csv")");
  data.exclude("interval", {"response", "event", "resolution"},
               "An interval's two columns already say all that is known of each value.");
  DataPlan plan{.format = read_format(data),
                .response = data.text("response"),
                .where = data.text("where"),
                .count = data.text("count"),
                .sigma = data.text("sigma")};
  if (const auto file = data.find("file")) plan.file = read_path(*file, plan_folder);
  if (const auto by = data.find("by")) plan.by = by->names();
  if (const auto compute = data.find("compute"))
    for (const Field& entry :
         compute->entries(R"(compute = { old = "age >= 70" })", plan_limits::computed))
      plan.compute.emplace_back(entry.key(), entry.text());
  if (const auto event = data.find("event")) plan.event = read_event(*event);
  if (const auto interval = data.find("interval")) plan.interval = read_interval(*interval);
  if (const auto choice = data.find("choice")) plan.choice = read_choice(*choice);
  if (const auto truncate = data.find("truncate")) read_truncation(*truncate, plan);
  read_inputs(data, plan);
  if (const auto resolution = data.find("resolution")) {
    plan.resolution = resolution->number();
    if (*plan.resolution <= 0)
      resolution->fail("must be above 0", "It is the step that values were rounded to.");
  }
  if (const auto sigma_x = data.find("sigma_x"))
    for (const Field& entry : sigma_x->entries(R"(sigma_x = { x = "sx" })"))
      plan.sigma_x.emplace_back(entry.key(), entry.text());
  return plan;
}

}  // namespace nestim
