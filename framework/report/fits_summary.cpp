#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <nestim/report/fits_summary.hpp>
#include <nestim/report/writers/numbers.hpp>
#include <nestim/report/writers/text_table.hpp>
#include <nestim/support/text.hpp>

namespace nestim {
namespace {

std::string summary_heading(const SummaryOverGroups& summary,
                            const std::vector<SummaryOverGroups>& all) {
  const auto differ = [&](std::string SummaryOverGroups::*name) {
    return std::ranges::any_of(all,
                               [&](const auto& other) { return other.*name != summary.*name; });
  };
  std::string text = fmt::format("Over the {} groups", summary.groups);
  if (differ(&SummaryOverGroups::model)) text += ", " + summary.model;
  if (differ(&SummaryOverGroups::strategy)) text += ", strategy " + summary.strategy;
  if (summary.without_optimum > 0)
    text += fmt::format(", leaving out {} without an optimum", summary.without_optimum);
  return paragraph(text + ":");
}

TextTable summary_table(const SummaryOverGroups& summary, double level) {
  TextTable table;
  table.add_column("term");
  table.add_column("groups", Align::right);
  table.add_column("mean", Align::point);
  table.add_column(fmt::format("{:g}% t interval", 100 * level));
  table.add_column("sd", Align::point);
  table.add_column("median", Align::point);
  for (const TermOverGroups& term : summary.terms) {
    const Digits digits(term.mean,
                        last_place(term.sd / std::sqrt(static_cast<double>(term.groups))));
    table.add(term.name);
    table.add(std::to_string(term.groups));
    table.add(digits(term.mean));
    table.add(
        std::isnan(term.sd) ? "" : fmt::format("[{}, {}]", digits(term.lower), digits(term.upper)));
    table.add(digits(term.sd));
    table.add(digits(term.median));
  }
  return table;
}

void write_summarized_terms(const SummaryOverGroups& summary, bool are_derived, JsonWriter& json) {
  json.begin_object(on_lines);
  for (const auto& [name, is_derived, groups, mean, lower, upper, sd, median] : summary.terms) {
    if (is_derived != are_derived) continue;
    json.key(name).begin_object().key("groups").integer(groups).key("mean").number(mean);
    json.key("lower").number(lower).key("upper").number(upper);
    json.key("sd").number(sd).key("median").number(median).end();
  }
  json.end();
}

}  // namespace

void write_summary(const Fits& fits, const Sink& sink) {
  const std::vector<SummaryOverGroups> all = summarize_groups(fits);
  for (const SummaryOverGroups& summary : all) {
    if (summary.groups - summary.without_optimum < 2 || summary.terms.empty()) continue;
    sink("\n" + summary_heading(summary, all));
    summary_table(summary, fits.level).write(sink);
  }
}

void write_summary(const std::vector<SummaryOverGroups>& summaries, JsonWriter& json) {
  json.key("summary").begin_list(on_lines);
  for (const SummaryOverGroups& summary : summaries) {
    json.begin_object(on_lines).key("model").text(summary.model);
    json.key("strategy").text(summary.strategy).key("groups").integer(summary.groups);
    json.key("without_optimum").integer(summary.without_optimum);
    write_summarized_terms(summary, false, json.key("parameters"));
    write_summarized_terms(summary, true, json.key("derived"));
    json.end();
  }
  json.end();
}

}  // namespace nestim
