#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <nestim/data/cell.hpp>
#include <nestim/data/row_filter.hpp>
#include <nestim/formula/parser.hpp>
#include <nestim/support/error.hpp>
#include <nestim/support/labels.hpp>
#include <nestim/support/names.hpp>
#include <nestim/support/remedied.hpp>
#include <nestim/support/unicode.hpp>

namespace nestim {

RowFilter::RowFilter(const Selection& selection, const Source& source)
    : source_(source.name()),
      where_(selection.where),
      place_(selection.where_place),
      filter_(where_, place_) {
  const std::vector<std::string>& names = filter_.names();
  for (const std::string& name : names) {
    try {
      columns_.push_back({require_column(name, source, place_), columns_.size()});
    } catch (const Error& error) {
      throw remedied(error,
                     fmt::format("If it is a label, put it in quotes: {}.", in_quotes(name)));
    }
  }
  const Syntax terms = parse_condition(where_, place_);
  for (const SyntaxNode& term : terms) {
    if (term.kind != SyntaxNode::Kind::equal) continue;
    const SyntaxNode* name = &terms[term.left];
    const SyntaxNode* text = &terms[term.right];
    if (name->kind == SyntaxNode::Kind::text) std::swap(name, text);
    if (name->kind != SyntaxNode::Kind::name || text->kind != SyntaxNode::Kind::text) continue;
    const std::size_t column = std::ranges::find(names, name->text) - names.begin();
    columns_[column].holds_labels = true;
    if (!is_missing_label(text->text)) labels_.push_back({column, text->text});
  }
}

[[gnu::always_inline]] inline Filter::Cell RowFilter::read(Column& column,
                                                           const Record& row) const {
  using enum Filter::Cell::Kind;
  const std::string_view cell = row.cells[column.index];
  if (!may_be_number(cell)) {
    const bool is_missing = column.holds_labels ? is_missing_label(cell) : is_missing_number(cell);
    return {is_missing ? missing : text};
  }
  if (const auto value = column.numbers.read(cell))
    return {std::isnan(*value) ? missing : number, *value};
  if (!column.holds_labels && is_number(cell)) throw fault(column, row);
  return {text};
}

const std::string* RowFilter::decoded(std::string_view cell) {
  if (const auto known = normal_forms_.find(cell); known != normal_forms_.end())
    return &known->second;
  if (!is_utf8_text(cell)) return nullptr;
  return &normal_forms_.emplace(cell, normal_form(cell)).first->second;
}

void RowFilter::load(std::uint32_t column, std::span<const Record> batch) {
  using enum Filter::Cell::Kind;
  Column& from = columns_[column];
  // One look at a file's lines is quicker than one at each cell. A table in memory has no lines.
  const bool is_ascii = from.holds_labels && !batch.empty() && !batch.front().text.empty() &&
                        is_ascii_text({batch.front().text.begin(), batch.back().text.end()});
  for (std::size_t row = 0; row < batch.size(); ++row) {
    const bool is_read = from.already_read && !std::isnan((*from.already_read)[row]);
    Filter::Cell cell =
        is_read ? Filter::Cell{number, (*from.already_read)[row]} : read(from, batch[row]);
    std::string_view spelling = batch[row].cells[from.index];
    if (!is_ascii && cell.kind == text && !is_ascii_text(spelling)) {
      if (const std::string* normal = decoded(spelling))
        spelling = *normal;
      else
        cell.kind = undecodable;
    }
    filter_.set(column, row, texts_[row] = spelling, cell);
  }
  for (Label& label : labels_)
    if (label.column == column) look_for(label, batch.size());
}

void RowFilter::look_for(Label& label, std::size_t rows) const {
  const std::string_view wanted = label.text;
  for (const std::string_view cell : std::span(texts_).first(rows)) {
    if (cell.size() != wanted.size()) continue;
    if (same_label(cell, wanted, Spelling::exact))
      label.occurs = true;
    else if (label.other_case.empty() && equal_ignoring_case(cell, wanted))
      label.other_case = cell;
  }
}

void RowFilter::decide(std::span<const Record> batch, Batch<bool>& is_kept) {
  constexpr std::size_t most_remembered = 10'000;  // rows that are removed must take no memory
  if (normal_forms_.size() > most_remembered) normal_forms_.clear();
  for (std::uint32_t column = 0; column < columns_.size(); ++column) load(column, batch);
  filter_.decide(batch.size());
  for (std::size_t row = 0; row < batch.size(); ++row) {
    const auto [outcome, column] = filter_.decision(row);
    if (outcome == Filter::Outcome::fault) throw fault(columns_[column], batch[row]);
    is_kept[row] = outcome == Filter::Outcome::kept;
    kept_ += is_kept[row];
    undecided_ += outcome == Filter::Outcome::unknown;
  }
  seen_ += batch.size();
}

Error RowFilter::fault(const Column& column, const Record& row) const {
  const std::string_view cell = row.cells[column.index];
  return column.numbers.error(
      cell, column.name, place_of(source_, row.line),
      !column.is_text
          ? fmt::format("The filter needs a number here. Correct it, or add to where: and {} != {}",
                        excerpt(column.name), in_quotes(cell))
          : fmt::format("The filter needs a number here, and this column holds labels. Compare it "
                        "with one in quotes, as in {} == {}.",
                        excerpt(column.name), in_quotes(cell)));
}

void RowFilter::finish(Extract& rows) const {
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
  if (kept_ == 0 && seen_ > 0)
    throw Error(place_,
                fmt::format("the filter where = \"{}\" keeps no rows of the {} in {}",
                            excerpt(where_), seen_, source_),
                absent.empty() && undecided_ > 0 ? undecided : absent);
  if (undecided_ > 0) rows.notes.push_back(fmt::format("{}: {}, left out", source_, undecided));
  rows.filtered_out = seen_ - kept_ - undecided_;
  rows.undecided = undecided_;
}

}  // namespace nestim
