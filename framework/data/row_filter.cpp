#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include <nestim/data/cell.hpp>
#include <nestim/data/row_filter.hpp>
#include <nestim/formula/parser.hpp>
#include <nestim/support/error.hpp>
#include <nestim/support/names.hpp>

namespace nestim {

RowFilter::RowFilter(const Selection& selection, const Source& source)
    : source_(source.name()),
      where_(selection.where),
      place_(selection.where_place),
      filter_(where_, place_) {
  const std::vector<std::string>& names = filter_.names();
  for (const std::string& name : names) {
    try {
      columns_.push_back({require_column(name, source, place_)});
    } catch (const Error& error) {
      throw Error("", error.what(),
                  fmt::format("If it is a label, put it in quotes: {}.", in_quotes(name)));
    }
  }
  const Syntax terms = parse_condition(where_, place_);
  for (const Term& term : terms) {
    if (term.kind != Term::Kind::equal) continue;
    const Term* name = &terms[term.left];
    const Term* text = &terms[term.right];
    if (name->kind == Term::Kind::text) std::swap(name, text);
    if (name->kind != Term::Kind::name || text->kind != Term::Kind::text) continue;
    const std::size_t column = std::ranges::find(names, name->text) - names.begin();
    columns_[column].holds_labels = true;
    if (!is_missing_label(text->text)) labels_.push_back({column, text->text});
  }
}

Filter::Cell RowFilter::read(std::size_t column, std::string_view cell, std::size_t line) {
  using enum Filter::Cell::Kind;
  auto& [name, numbers, holds_labels] = columns_[column];
  if (!may_be_number(cell))
    return {(holds_labels ? is_missing_label(cell) : is_missing_number(cell)) ? missing : text};
  if (const auto value = numbers.read(cell)) return {std::isnan(*value) ? missing : number, *value};
  if (!holds_labels && is_number(cell))
    throw numbers.error(cell, name, place_of(source_, line), "");
  return {text};
}

bool RowFilter::keeps(std::span<const std::string_view> cells, std::size_t line) {
  for (Label& label : labels_) {
    const std::string_view cell = cells[label.column];
    if (cell == label.text)
      label.occurs = true;
    else if (label.other_case.empty() && equal_ignoring_case(cell, label.text))
      label.other_case = cell;
  }
  for (std::uint32_t j = 0; j < cells.size(); ++j)
    filter_.set(j, cells[j], read(j, cells[j], line));
  const Filter::Decision decision = filter_.decide();
  if (decision.outcome == Filter::Outcome::fault) {
    const Column& column = columns_[decision.column];
    const std::string_view cell = cells[decision.column];
    throw column.numbers.error(
        cell, column.name, place_of(source_, line),
        fmt::format("The filter needs a number here. Correct it, or add to where: and {} != {}",
                    excerpt(column.name), in_quotes(cell)));
  }
  kept_ += decision.outcome == Filter::Outcome::kept;
  removed_ += decision.outcome == Filter::Outcome::removed;
  undecided_ += decision.outcome == Filter::Outcome::unknown;
  return decision.outcome == Filter::Outcome::kept;
}

void RowFilter::finish(Rows& rows) const {
  std::string absent;
  for (const Label& label : labels_) {
    const std::string column = in_quotes(columns_[label.column].name);
    if (!label.occurs) {
      absent = fmt::format("{} occurs nowhere in column {}", in_quotes(label.text), column);
      if (!label.other_case.empty())
        throw Error(place_, absent, fmt::format("Did you mean {}?", in_quotes(label.other_case)));
      rows.notes.push_back(fmt::format("{}: {}", source_, absent));
    } else if (!label.other_case.empty()) {
      rows.notes.push_back(fmt::format("{}: column {} also has {}, which where tells from {}",
                                       source_, column, in_quotes(label.other_case),
                                       in_quotes(label.text)));
    }
  }
  const std::string undecided =
      fmt::format("where needs a value that is missing in {}", count_of(undecided_, "row"));
  if (kept_ == 0 && removed_ + undecided_ > 0)
    throw Error(place_,
                fmt::format("the filter where = \"{}\" keeps no rows of the {} in {}",
                            excerpt(where_), removed_ + undecided_, source_),
                absent.empty() && undecided_ > 0 ? undecided : absent);
  if (undecided_ > 0) rows.notes.push_back(fmt::format("{}: {}, left out", source_, undecided));
  rows.filtered_out = removed_;
  rows.undecided = undecided_;
}

}  // namespace nestim
