#include <algorithm>
#include <cmath>
#include <set>
#include <unordered_map>

#include <fmt/format.h>

#include <nestim/data/cell.hpp>
#include <nestim/inference/predictor.hpp>
#include <nestim/model/problem/made_columns.hpp>
#include <nestim/study/new_rows.hpp>
#include <nestim/support/checkpoint.hpp>
#include <nestim/support/labels.hpp>
#include <nestim/support/lists.hpp>

namespace nestim {
namespace {

// The coefficients and the groups of one fit, by the codes of the fitted factors.
class LevelFinder {
 public:
  LevelFinder(const Model& model, const GroupEstimates* groups, const std::vector<Factor>& factors)
      : model_(model),
        groups_(groups),
        factors_(factors),
        coefficients_(model.problem().parameters.size()) {
    const Layout& layout = model.layout();
    std::vector<bool> is_seen(layout.cells.size());
    for (std::size_t row = 0; row < layout.cell_of_row.size(); ++row) {
      const std::size_t cell = layout.cell_of(row);
      if (is_seen[cell]) continue;
      is_seen[cell] = true;
      for (std::size_t i = 0; i < coefficients_.size(); ++i)
        if (const auto factor = model.problem().parameters[i].factor)
          coefficients_[i].emplace(model.sample().factors[*factor].codes[row],
                                   layout.cells[cell][i]);
    }
  }

  // Nothing if this fit's rows lack one of its levels.
  std::optional<std::vector<std::size_t>> places_of(std::size_t row) const {
    std::vector<std::size_t> places = model_.layout().cells.front();
    for (std::size_t i = 0; i < places.size(); ++i) {
      const auto factor = model_.problem().parameters[i].factor;
      if (!factor) continue;
      const auto found = coefficients_[i].find(factors_[*factor].codes[row]);
      if (found == coefficients_[i].end()) return std::nullopt;
      places[i] = found->second;
    }
    return places;
  }

  // A column that is absent has the level that those nested in it imply.
  GroupLevels levels_of(std::size_t row) const {
    if (!groups_) return {};
    const std::vector<RandomTerm>& terms = model_.problem().random->terms;
    const auto codes_of = [&](std::size_t term) {
      return std::span(factors_[terms[term].factor].codes);
    };
    GroupLevels levels = groups_->median_group();
    for (std::size_t term = 0; term < terms.size(); ++term) {
      if (codes_of(term).empty()) continue;
      levels[term] = groups_->level_of_code(term, codes_of(term)[row]);
      if (!levels[term]) continue;
      const GroupLevels implied = groups_->of_level(term, *levels[term]);
      for (std::size_t other = 0; other < terms.size(); ++other)
        if (codes_of(other).empty() && implied[other]) levels[other] = implied[other];
    }
    return levels;
  }

 private:
  const Model& model_;
  const GroupEstimates* groups_;
  const std::vector<Factor>& factors_;
  std::vector<std::unordered_map<std::uint32_t, std::size_t>> coefficients_;  // of each parameter
};

}  // namespace

NewRows::NewRows(const Rival& rival, Source& source)
    : rival_(rival),
      fitted_(rival.prepared.columns()),
      fitted_table_(rival.dataset.rows().table),
      columns_{.predictors = fitted_.predictors,
               .indicators = fitted_.indicators,
               .computed = fitted_.computed} {
  choose_columns(source);
  read(source);
  for (const std::string& name : fitted_.factors)
    factors_.push_back(contains(columns_.factors, name) ? as_fitted(rows_.table.factor(name), name)
                                                        : Factor());
  sort_into_groups();
}

bool NewRows::is_only_random(const std::string& column) const {
  const auto holds_column = [&](std::optional<std::size_t> factor) {
    return factor && (fitted_.factors[*factor] == column ||
                      contains(fitted_.factor_columns[*factor], column));
  };
  bool is_random = false;
  for (const Job& job : rival_.prepared.jobs()) {
    if (std::ranges::any_of(job.problem->parameters, holds_column, &Parameter::factor))
      return false;
    is_random = is_random ||
                (job.problem->random && std::ranges::any_of(job.problem->random->terms,
                                                            holds_column, &RandomTerm::factor));
  }
  return is_random && std::ranges::count(fitted_.indicators, column, &Indicator::column) == 0;
}

void NewRows::choose_columns(const Source& source) {
  const auto is_there = [&](const std::string& name) {
    const Selection needed = ingredients_of({.by = {name}, .computed = fitted_.computed});
    const auto is_column = [&](const std::string& each) {
      return find_column(each, source.columns()).has_value();
    };
    return !name.empty() && std::ranges::all_of(needed.labels, is_column) &&
           std::ranges::all_of(needed.open_ends, is_column);
  };
  std::ranges::copy_if(fitted_.by, std::back_inserter(columns_.by), is_there);
  if (is_there(fitted_.sigma)) columns_.sigma = fitted_.sigma;
  for (const FamilyInput& input : fitted_.inputs)
    if (!input.is_choice && is_there(input.column)) columns_.inputs.push_back(input);
  for (std::size_t i = 0; i < fitted_.factors.size(); ++i)
    if (!is_only_random(fitted_.factors[i]) ||
        std::ranges::all_of(fitted_.factor_columns[i], is_there))
      columns_.use_factor(fitted_.factor_columns[i]);
}

// Columns get the names and the levels that they had in the fit, before others are made from them.
void NewRows::read(Source& source) {
  const Selection needed = ingredients_of(columns_);
  // A model without covariates has no more than a number of rows, which takes some column to count.
  const bool needs_none =
      needed.numbers.empty() && needed.open_ends.empty() && needed.labels.empty();
  read_ = source.read(needs_none && !source.columns().empty()
                          ? Selection{.labels = {source.columns().front()}}
                          : needed);
  const auto given = [&](const std::string& name) { return *find_column(name, source.columns()); };
  Table& table = rows_.table = Table(source.name());
  for (const auto* names : {&needed.numbers, &needed.open_ends})
    for (const std::string& name : *names)
      if (!table.has_numbers(name)) table.borrow(name, read_.table.numbers(given(name)));
  for (const std::string& name : needed.labels)
    table.add(name, as_fitted(read_.table.factor(given(name)), name));
  add_made_columns(rows_, columns_);
}

Factor NewRows::as_fitted(const Factor& given, const std::string& column) const {
  const std::vector<std::string>& known = fitted_table_.factor(column).levels;
  std::unordered_map<std::string_view, std::uint32_t> code_of;
  for (std::uint32_t code = 0; code < known.size(); ++code) code_of.emplace(known[code], code);
  const bool may_be_new = is_only_random(column) && !contains(fitted_.by, column);
  Factor factor{known, given.codes};
  std::vector<std::uint32_t> codes;
  // A file may spell 1.0 where columns in memory give 1.
  std::multimap<double, std::uint32_t> by_number;
  for (const auto& [label, code] : code_of)
    if (const double number = number_in(label); !std::isnan(number))
      by_number.emplace(number, code);
  for (const std::string& label : given.levels) {
    const double number = number_in(label);
    if (const auto found = code_of.find(label); found != code_of.end()) {
      codes.push_back(found->second);
    } else if (!std::isnan(number) && by_number.count(number) == 1) {
      codes.push_back(by_number.find(number)->second);
    } else if (may_be_new) {
      codes.push_back(static_cast<std::uint32_t>(factor.levels.size()));
      factor.levels.push_back(label);
    } else {
      const auto row = std::ranges::find(given.codes, codes.size()) - given.codes.begin();
      if (row == std::ssize(given.codes)) {
        codes.push_back(Factor::missing);
        continue;
      }
      throw Error(
          place_of(read_.table.source(), read_.table.line_of(row)),
          fmt::format("no row that was fitted has {} in {}", in_quotes(label), in_quotes(column)),
          suggestion(label, known));
    }
  }
  for (std::uint32_t& code : factor.codes)
    if (code != Factor::missing) code = codes[code];
  return factor;
}

void NewRows::sort_into_groups() {
  std::vector<Factor> by;
  by.reserve(columns_.by.size());
  for (const std::string& name : columns_.by)
    by.push_back(as_fitted(rows_.table.factor(name), name));
  std::vector<std::string> labels;
  for (std::uint32_t row = 0; row < read_.table.rows(); ++row) {
    labels.clear();
    for (const Factor& column : by)
      if (column.codes[row] != Factor::missing) labels.push_back(column.levels[column.codes[row]]);
    if (labels.size() == by.size()) rows_by_labels_[labels].push_back(row);
  }
}

bool NewRows::copy_covariates(std::size_t row, Covariates& covariates) const {
  const Table& table = rows_.table;
  bool is_complete = true;
  const auto number = [&](const std::string& name) {
    const double value = table.numbers(name)[row];
    is_complete = is_complete && !std::isnan(value);
    return value;
  };
  covariates.predictors.clear();
  covariates.inputs.clear();
  for (const std::string& name : fitted_.predictors) covariates.predictors.push_back(number(name));
  for (const FamilyInput& input : fitted_.inputs) {
    const bool is_given = std::ranges::count(columns_.inputs, input) > 0;
    const double usual = input.column.empty() || input.is_choice ? input.value : not_a_number;
    covariates.inputs.push_back(is_given ? number(input.column) : usual);
  }
  if (!columns_.sigma.empty()) covariates.sigma = number(columns_.sigma);
  return is_complete && std::ranges::none_of(factors_, [&](const Factor& factor) {
           return !factor.codes.empty() && factor.codes[row] == Factor::missing;
         });
}

Bands NewRows::bands(const SolvedFit& solved) const {
  Bands bands = empty_bands(solved.prepared);
  std::vector<std::string> labels;
  for (std::size_t i = 0; i < fitted_.by.size(); ++i)
    if (contains(columns_.by, fitted_.by[i])) labels.push_back(solved.fit.group[i]);
  const auto rows = rows_by_labels_.find(labels);
  if (rows == rows_by_labels_.end() || !solved.has_estimates()) return bands;

  Predictor predictor(solved.solver, solved.fit, solved.cutoff(), solved.settings);
  const LevelFinder finder(solved.solver.estimation().model(), predictor.groups(), factors_);
  for (std::size_t i = 0; i < factors_.size(); ++i)
    bands.factors[i].levels =
        factors_[i].codes.empty() ? std::vector<std::string>(1) : factors_[i].levels;
  Covariates covariates;
  for (const std::uint32_t row : rows->second) {
    checkpoint();
    if (!copy_covariates(row, covariates)) continue;
    bands.lines.push_back(read_.table.line_of(row));
    for (std::size_t i = 0; i < covariates.predictors.size(); ++i)
      bands.predictors[i].push_back(covariates.predictors[i]);
    for (std::size_t i = 0; i < factors_.size(); ++i)
      bands.factors[i].codes.push_back(factors_[i].codes.empty() ? 0 : factors_[i].codes[row]);
    const auto places = finder.places_of(row);
    const GroupLevels levels =
        solved.settings.is_population ? GroupLevels() : finder.levels_of(row);
    bands.bands.push_back(places ? predictor.at(*places, covariates, levels) : Band());
  }
  return bands;
}

}  // namespace nestim
