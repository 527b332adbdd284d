#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nestim/report/fits_columns.hpp>
#include <nestim/report/fits_ranking.hpp>
#include <nestim/report/writers/numbers.hpp>
#include <nestim/result/outline.hpp>
#include <nestim/result/totals.hpp>
#include <nestim/support/names.hpp>
#include <nestim/support/text.hpp>

namespace nestim {
namespace {

// "a and b model the density of y", for each subject.
std::vector<std::string> subjects_in_words(const Fits& fits) {
  if (!fits.outline) return {};
  std::vector<std::string> subjects;
  std::vector<std::string> clauses;
  for (const ModelOutline& model : fits.outline->models) {
    if (std::ranges::count(subjects, model.subject) > 0) continue;
    subjects.push_back(model.subject);
    std::vector<std::string> names;
    for (const ModelOutline& other : fits.outline->models)
      if (other.subject == model.subject) names.push_back(other.name);
    clauses.push_back(fmt::format("{} {} {}", list_in_words(names),
                                  names.size() > 1 ? "model" : "models", model.subject));
  }
  return clauses;
}

// Returns the number of groups.
std::size_t write_ranks(const Fits& fits, std::vector<const Fit*> rows, Notes& notes,
                        const Sink& sink) {
  const FitColumns keys = key_columns(fits, rows);
  const FitColumns figures = ranking_columns(rows) + status_columns(rows, notes);
  TextTable table;
  add_columns(table, keys + figures);
  std::size_t groups = 0;
  for (auto first = rows.begin(); first != rows.end(); ++groups) {
    const auto last =
        std::find_if(first, rows.end(), [&](auto* fit) { return fit->group != (*first)->group; });
    std::ranges::stable_sort(first, last, {},
                             [](const Fit* fit) { return std::pair(fit->rank == 0, fit->rank); });
    for (auto row = first; row != last; ++row) {
      add_cells(table, keys, row == first ? *row : nullptr);
      add_cells(table, figures, *row);
    }
    first = last;
  }
  table.write(sink);
  if (std::ranges::any_of(rows, has_jacobian))
    sink(
        paragraph("Ranks and delta AIC are on the response as recorded: they add the "
                  "log-Jacobian of a transformed response to its loglik."));
  return groups;
}

std::string title_of_totals(const ContestTotals& totals, std::size_t groups) {
  if (totals.groups == groups) return fmt::format("Totals over the {} groups", groups);
  if (totals.groups == 0) return "No group has an optimum of every model, so AIC has no totals";
  const bool are_all_ranked = std::ranges::all_of(totals.models, &ModelTotal::rank);
  return fmt::format("Totals of AIC over the {} of {} groups in which every {}model has an optimum",
                     totals.groups, groups, are_all_ranked ? "" : "ranked ");
}

void write_totals(const ContestTotals& totals, std::size_t groups, const Sink& sink) {
  const bool has_jacobians = std::ranges::any_of(
      totals.models, [](const ModelTotal& total) { return std::abs(total.log_jacobian) > 0; });
  TextTable table;
  table.add_column("rank", Align::point);
  table.add_column("model");
  table.add_column("AIC", Align::point);
  table.add_column("log-Jacobian", Align::point);
  table.add_column("delta AIC", Align::point);
  table.add_column("best in", Align::right);
  for (const ModelTotal& total : totals.models) {
    table.add(total.rank > 0 ? std::to_string(total.rank) : "");
    table.add(total.model);
    const auto add = [&](double figure) {
      table.add(total.rank > 0 ? with_decimals(figure, 2) : "");
    };
    add(total.aic);
    has_jacobians ? add(total.log_jacobian) : table.add("");
    add(total.delta_aic);
    table.add(fmt::format("{} of {}", total.best, groups));
  }
  sink("\n" + paragraph(title_of_totals(totals, groups)));
  table.write(sink);
}

}  // namespace

void write_rankings(const Fits& fits, Notes& notes, const Sink& sink) {
  const std::vector<std::string> subjects = subjects_in_words(fits);
  if (subjects.size() > 1)
    sink("\n" + paragraph(fmt::format("Models of different responses are not ranked together: {}.",
                                      fmt::join(subjects, "; "))));
  const bool names_strategy = fits.fits.front().strategy != fits.fits.back().strategy;
  for (const std::vector<const Fit*>& contest : contests_of(fits)) {
    const ContestTotals totals = totals_of(contest, fits);
    sink("\n");
    if (subjects.size() > 1) sink(paragraph("Models of " + totals.subject));
    if (names_strategy) sink(paragraph("Strategy " + totals.strategy));
    const std::size_t groups = write_ranks(fits, contest, notes, sink);
    if (groups > 1 && std::ranges::any_of(contest, &Fit::rank)) write_totals(totals, groups, sink);
  }
}

void write_totals_json(const Fits& fits, JsonWriter& json) {
  json.begin_list(on_lines);
  for (const std::vector<const Fit*>& contest : contests_of(fits)) {
    const ContestTotals totals = totals_of(contest, fits);
    for (const auto& [model, rank, aic, log_jacobian, delta_aic, best] : totals.models) {
      json.begin_object().key("model").text(model).key("strategy").text(totals.strategy);
      json.key("groups").integer(rank > 0 ? totals.groups : 0).key("aic").number(aic);
      json.key("log_jacobian").number(log_jacobian).key("delta_aic").number(delta_aic);
      json.key("rank").number(rank > 0 ? static_cast<double>(rank) : not_a_number);
      json.key("best").integer(best).end();
    }
  }
  json.end();
}

}  // namespace nestim
