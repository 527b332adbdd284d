#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <nestim/report/comparison.hpp>
#include <nestim/report/writers/numbers.hpp>
#include <nestim/report/writers/text_table.hpp>
#include <nestim/support/names.hpp>
#include <nestim/support/text.hpp>

namespace nestim {
namespace {

using Outcome = Run::Outcome;

std::string time_in_words(double seconds) {
  if (std::isnan(seconds)) return "-";
  if (seconds < 0.9995e-3) return fmt::format("{:.3g} us", 1e6 * seconds);
  if (seconds < 0.9995) return fmt::format("{:.3g} ms", 1e3 * seconds);
  return fmt::format("{:.1f} s", seconds);
}

// So that a column of zeros is left out.
std::string unless_zero(std::size_t count) { return count > 0 ? std::to_string(count) : ""; }

std::string heading_of(const Comparison& comparison) {
  std::string heading = fmt::format("{} on {}", count_of(comparison.contenders.size(), "contender"),
                                    count_of(comparison.problems.size(), "problem"));
  if (comparison.starts > 1) heading += fmt::format(" from {} starts", comparison.starts);
  return fmt::format("{}, with at most {} a run", heading,
                     count_of(comparison.budget, "evaluation"));
}

// Of the contenders that are raw, or of the others. Empty if none ran.
std::string functions_seen(const Comparison& comparison, bool is_raw) {
  constexpr std::array<std::string_view, 5> words{
      "the criterion", "the objective", "the sum of squares", "the logarithm of the sum of squares",
      "half the sum of squares"};
  std::array<bool, words.size()> occurs{};
  for (const Run& run : comparison.runs)
    if (run.outcome != Outcome::unsuited && comparison.contenders[run.contender].is_raw == is_raw)
      occurs[static_cast<std::size_t>(run.sees)] = true;
  std::vector<std::string> seen;
  for (std::size_t i = 0; i < words.size(); ++i)
    if (occurs[i]) seen.emplace_back(words[i]);
  return seen.empty() ? "" : list_in_words(seen, "or");
}

std::string what_minimizers_see(const Comparison& comparison) {
  const std::string raw = functions_seen(comparison, true);
  const std::string scaled = functions_seen(comparison, false);
  if (raw.empty() && scaled.empty()) return "";
  if (raw.empty())
    return fmt::format(
        "Minimizers see {} in scaled units and variables, and may be restarted; "
        "--raw gives them the problem as it is typed.",
        scaled);
  std::string text = fmt::format(
      "Raw minimizers see {} in the plan's own units and variables, and run once.", raw);
  return scaled.empty() ? text : fmt::format("{} The others see {}, scaled.", text, scaled);
}

std::string meaning_of_solved(const Comparison& comparison) {
  const auto is_stated = [](const ComparedProblem& problem) { return !problem.stated.empty(); };
  std::string stated = "Solved is a feasible point with the value of a stated optimum";
  if (std::ranges::all_of(comparison.problems, is_stated)) return stated;
  return std::ranges::any_of(comparison.problems, is_stated)
             ? stated + " or, where none is stated, as good as the best certified one"
             : "Solved is an optimum as good as the best certified one";
}

void write_ranking(const Comparison& comparison, const Sink& sink) {
  const std::string& first_strategy = comparison.contenders.front().strategy;
  const bool shows_strategy = std::ranges::any_of(
      comparison.contenders,
      [&](const auto& contender) { return contender.strategy != first_strategy; });
  TextTable table;
  table.add_column("rank", Align::right, 0);
  table.add_column("strategy");
  table.add_column("minimizer");
  table.add_column("mode");
  for (const char* title : {"solved", "false claims", "unsuited", "failed", "cost", "evals",
                            "values", "grads", "Hess", "time", "digits"})
    table.add_column(title, Align::right);
  std::size_t rank = 0;
  for (const Standing& standing : comparison.ranking) {
    const Contender& contender = comparison.contenders[standing.contender];
    table.add(standing.solved > 0 ? std::to_string(++rank) : "-");
    table.add(shows_strategy ? contender.strategy : "");
    table.add(contender.minimizer);
    table.add(contender.is_raw ? "raw" : "");
    table.add(fmt::format("{}/{}", standing.solved, standing.runs));
    table.add(std::to_string(standing.false_claims));
    table.add(unless_zero(standing.unsuited));
    table.add(unless_zero(standing.failed));
    table.add(with_decimals(standing.cost_ratio, 2));
    const auto [values, gradients, hessians] = standing.median_counts;
    for (const double count : {standing.median_evaluations, values, gradients, hessians})
      table.add(with_decimals(count, 0));
    table.add(time_in_words(standing.median_seconds));
    table.add(with_decimals(standing.median_digits, 1));
  }
  table.write(sink);
  sink(paragraph(fmt::format(
      "{}. Over the solved runs, evals and time to reach it and correct digits are medians, as are "
      "the values, gradients and Hessians in those evals; cost is evals over the fewest that any "
      "contender took, as a geometric mean. {}",
      meaning_of_solved(comparison), what_minimizers_see(comparison))));
}

std::string some_of(std::vector<std::string> names) {
  constexpr std::size_t most_named = 4;
  if (const std::size_t count = names.size(); count > most_named + 1) {
    names.resize(most_named);
    names.push_back(fmt::format("{} more", count - most_named));
  }
  return list_in_words(names);
}

// The problems on which something happened, and why.
class Remark {
 public:
  void add(const std::string& label, const std::string& reason) {
    if (labels_.empty()) reason_ = reason;
    reasons_differ_ |= reason != reason_;
    if (labels_.empty() || labels_.back() != label) labels_.push_back(label);
  }

  bool empty() const { return labels_.empty(); }
  bool operator==(const Remark&) const = default;
  // JSON and CSV have every reason.
  std::string text(bool needs_reason) const {
    const std::string list = some_of(labels_) + ".";
    if (!reasons_differ_) return list + " " + reason_;
    return needs_reason ? list + " The first: " + reason_ : list;
  }

 private:
  std::vector<std::string> labels_;
  std::string reason_;
  bool reasons_differ_ = false;
};

std::string remark_on_unranked(const Comparison& comparison) {
  Remark remark;
  for (const Run& run : comparison.runs) {
    const ComparedProblem& problem = comparison.problems[run.problem];
    if (run.ranked) continue;
    if (!is_optimum(problem.status)) {
      remark.add(problem.label, problem.message);
    } else if (run.outcome == Outcome::no_optimum) {
      remark.add(problem.label + " for " + comparison.contenders[run.contender].strategy,
                 run.message);
    }
  }
  if (remark.empty()) return "";
  return paragraph("Not ranked, as no optimum is known: " + remark.text(true), "- ");
}

std::string without_name(const std::string& reason, const std::string& minimizer) {
  for (const std::string& subject : {minimizer, "The minimizer '" + minimizer + "'"})
    if (reason.starts_with(subject + " ")) return "It" + reason.substr(subject.size());
  return reason;
}

// Contenders of which the same is to be said share a remark. A `common` reason replaces the runs'.
std::string remarks_on(const Comparison& comparison,
                       const std::function<bool(const Run&)>& concerns, std::string_view verb,
                       bool needs_reason = true, const char* common = nullptr) {
  std::vector<Remark> remarks(comparison.contenders.size());
  for (const Run& run : comparison.runs) {
    if (!concerns(run)) continue;
    remarks[run.contender].add(
        comparison.problems[run.problem].label,
        common ? common
               : without_name(run.message, comparison.contenders[run.contender].minimizer));
  }
  std::vector<std::pair<Remark, std::string>> shared;
  for (const Standing& standing : comparison.ranking) {
    const Remark& remark = remarks[standing.contender];
    const std::string& label = comparison.contenders[standing.contender].label;
    const auto same = std::ranges::find(shared, remark, &std::pair<Remark, std::string>::first);
    if (same != shared.end()) {
      same->second += ", " + label;
    } else if (!remark.empty()) {
      shared.emplace_back(remark, label);
    }
  }
  std::string result;
  for (const auto& [remark, subjects] : shared)
    result += paragraph(fmt::format("{} {} {}", subjects, verb, remark.text(needs_reason)), "- ");
  return result;
}

}  // namespace

void write_comparison_table(const Comparison& comparison, const Sink& sink) {
  sink(paragraph(heading_of(comparison)));
  if (std::ranges::any_of(comparison.runs, &Run::ranked)) {
    sink("\n");
    write_ranking(comparison, sink);
  }
  const auto is = [](Outcome outcome) {
    return [outcome](const Run& run) { return run.outcome == outcome; };
  };
  const std::string remarks =
      remark_on_unranked(comparison) +
      remarks_on(
          comparison, &Run::below_stated, "ended below every stated optimum of", true,
          "Check the stated value, and whether a constraint's tolerance allows a lower one.") +
      remarks_on(comparison, is(Outcome::missed), "missed", false) +
      remarks_on(comparison, is(Outcome::failed), "failed on") +
      remarks_on(comparison, is(Outcome::unsuited), "cannot take");
  if (!remarks.empty()) sink("\n" + remarks);
}

}  // namespace nestim
