// A table in memory as a Source.
#include <algorithm>
#include <bit>
#include <cmath>

#include <fmt/format.h>

#include <nestim/data/cell.hpp>
#include <nestim/data/factor_builder.hpp>
#include <nestim/data/number.hpp>
#include <nestim/data/numbering.hpp>
#include <nestim/data/row_filter.hpp>
#include <nestim/data/source.hpp>

namespace nestim {
namespace {

// Of the rows that `keeps`. `key_of` gives nothing for a missing value, and each distinct key is
// spelt only once.
Factor factor_of(std::size_t rows, auto keeps, auto key_of, auto spelling_of) {
  Factor factor;
  factor.codes.reserve(rows);
  Numbering number;
  for (std::size_t row = 0; row < rows; ++row) {
    if (!keeps(row)) continue;
    const std::optional<std::uint64_t> key = key_of(row);
    factor.codes.push_back(key ? number(*key) : Factor::missing);
    if (factor.codes.back() == factor.levels.size()) factor.levels.push_back(spelling_of(*key));
  }
  return factor;
}

std::string_view label_at(const Factor& factor, std::size_t row) {
  if (factor.codes[row] == Factor::missing) return {};
  return factor.levels[factor.codes[row]];
}

class TableSource final : public Source {
 public:
  explicit TableSource(Table table) : table_(std::move(table)), columns_(table_.names()) {}

  const std::string& name() const override { return table_.source(); }
  const std::vector<std::string>& columns() const override { return columns_; }

  std::vector<std::string> numeric_columns() const override {
    std::vector<std::string> names = columns_;
    std::erase_if(names, [&](const std::string& name) { return !table_.has_numbers(name); });
    return names;
  }

  Extract read(const Selection& selection) override {
    if (table_.rows() == 0) throw Error(name(), "there are no rows of data");
    Extract rows{.table = Table(name())};
    if (!selection.where.empty()) filter(selection, rows);

    for (const auto* names : {&selection.numbers, &selection.open_ends, &selection.labels}) {
      for (const std::string& typed : *names) {
        const std::string column = require_column(typed, *this, name());
        if (names == &selection.labels) {
          if (!rows.table.has_factor(column)) rows.table.add(column, labels(column));
        } else if (!rows.table.has_numbers(column)) {
          rows.table.add(column, numbers(column, names == &selection.open_ends));
        }
      }
    }
    return rows;
  }

 private:
  bool keeps(std::size_t row) const { return is_kept_.empty() || is_kept_[row]; }

  void filter(const Selection& selection, Extract& rows) {
    RowFilter filter(selection, *this);
    const std::span columns = filter.columns();
    // Numbers are spelt only where they are compared with text.
    std::vector<Factor> texts(columns.size());
    std::vector<Batch<double>> numbers(columns.size());
    for (RowFilter::Column& column : columns) {
      if (column.holds_labels || table_.has_factor(column.name))
        texts[column.index] = labels(column.name);
      else
        column.already_read = &numbers[column.index];
    }
    std::vector<Record> batch(batch_rows, {.cells = std::vector<std::string_view>(columns.size())});
    Batch<bool> is_kept;
    std::size_t kept = 0;
    for (std::size_t first = 0; first < table_.rows(); first += batch.size()) {
      batch.resize(std::min(batch_rows, table_.rows() - first));
      for (const RowFilter::Column& column : columns)
        if (column.already_read)
          std::ranges::copy(table_.numbers(column.name).subspan(first, batch.size()),
                            numbers[column.index].begin());
      for (std::size_t row = 0; row < batch.size(); ++row) {
        batch[row].line = first + row + 1;
        for (std::size_t j = 0; j < columns.size(); ++j)
          if (!columns[j].already_read) batch[row].cells[j] = label_at(texts[j], first + row);
      }
      filter.decide(batch, is_kept);
      for (std::size_t row = 0; row < batch.size(); ++row) {
        is_kept_.push_back(is_kept[row]);
        if (is_kept[row]) rows.table.mark_line(kept++, batch[row].line);
      }
    }
    filter.finish(rows);
  }

  std::string place(std::size_t row) const { return place_of(name(), row + 1); }

  std::vector<double> numbers(const std::string& column, bool may_be_infinite) const {
    const bool is_text = !table_.has_numbers(column);
    std::vector<double> values = is_text ? parsed(column) : std::vector<double>();
    if (!is_text) values.assign(table_.numbers(column).begin(), table_.numbers(column).end());
    std::size_t kept = 0;
    for (std::size_t row = 0; row < values.size(); ++row) {
      if (!keeps(row)) continue;
      if (std::isinf(values[row]) && !may_be_infinite) throw infinite_value(column, place(row));
      values[kept++] = values[row];
    }
    values.resize(kept);
    return values;
  }

  std::vector<double> parsed(const std::string& column) const {
    const Factor& texts = table_.factor(column);
    NumberReader reader({}, {}, ',');
    std::vector<double> values(table_.rows());
    for (std::size_t row = 0; row < values.size(); ++row) {
      if (!keeps(row)) continue;
      const std::optional<double> value = reader.read(label_at(texts, row));
      if (!value) throw reader.error(label_at(texts, row), column, place(row), "");
      values[row] = *value;
    }
    return values;
  }

  Factor labels(const std::string& column) const {
    using Key = std::optional<std::uint64_t>;
    const auto is_kept = [&](std::size_t row) { return keeps(row); };
    if (table_.has_factor(column)) {
      const Factor& held = table_.factor(column);
      FactorBuilder spellings;
      for (const std::string& level : held.levels) spellings.add(level);
      const Factor normal = spellings.take();
      const auto code_of = [&](std::size_t row) {
        return held.codes[row] == Factor::missing ? Key() : normal.codes[held.codes[row]];
      };
      return factor_of(table_.rows(), is_kept, code_of, [&](auto at) { return normal.levels[at]; });
    }
    // Adding 0 makes -0 the label 0.
    const auto bits_of = [held = table_.numbers(column)](std::size_t row) {
      return std::isnan(held[row]) ? Key() : std::bit_cast<std::uint64_t>(held[row] + 0.0);
    };
    return factor_of(table_.rows(), is_kept, bits_of, [](std::uint64_t bits) {
      return fmt::format("{}", std::bit_cast<double>(bits));
    });
  }

  Table table_;
  std::vector<std::string> columns_;
  std::vector<bool> is_kept_;  // empty without a filter
};

}  // namespace

std::unique_ptr<Source> open_table(Table table) {
  return std::make_unique<TableSource>(std::move(table));
}

}  // namespace nestim
