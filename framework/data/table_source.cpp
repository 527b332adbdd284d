// A table in memory as a Source.
#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include <nestim/data/cell.hpp>
#include <nestim/data/factor_builder.hpp>
#include <nestim/data/number.hpp>
#include <nestim/data/row_filter.hpp>
#include <nestim/data/source.hpp>

namespace nestim {
namespace {

// One column, as text whichever way it is held.
class CellsOf {
 public:
  CellsOf(const Table& table, const std::string& name) {
    if (table.has_factor(name))
      factor_ = &table.factor(name);
    else
      numbers_ = table.numbers(name);
  }

  // Valid until the next call. Nothing for a missing value.
  std::optional<std::string_view> at(std::size_t row) {
    if (factor_) {
      if (factor_->codes[row] == Factor::missing) return {};
      return factor_->levels[factor_->codes[row]];
    }
    if (std::isnan(numbers_[row])) return {};
    if (text_.empty() || numbers_[row] != number_) {
      number_ = numbers_[row] + 0.0;  // -0 is the label 0
      text_ = fmt::format("{}", number_);
    }
    return text_;
  }

 private:
  const Factor* factor_ = nullptr;
  std::span<const double> numbers_;
  double number_ = 0;
  std::string text_;
};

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

  Rows read(const Selection& selection) override {
    if (table_.rows() == 0) throw Error(name(), "there are no rows of data");
    Rows rows{.table = Table(name())};
    is_kept_.assign(table_.rows(), true);
    if (!selection.where.empty()) filter(selection, rows);
    for (std::size_t row = 0; row < table_.rows(); ++row)
      if (is_kept_[row]) rows.table.mark_line(kept_++, table_.line_of(row));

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
  void filter(const Selection& selection, Rows& rows) {
    RowFilter filter(selection, *this);
    std::vector<CellsOf> columns;
    for (const RowFilter::Column& column : filter.columns())
      columns.emplace_back(table_, column.name);
    std::vector<std::string_view> cells(columns.size());
    for (std::size_t row = 0; row < table_.rows(); ++row) {
      for (std::size_t j = 0; j < cells.size(); ++j) cells[j] = columns[j].at(row).value_or("");
      is_kept_[row] = filter.keeps(cells, table_.line_of(row));
    }
    filter.finish(rows);
  }

  std::vector<double> numbers(const std::string& column, bool may_be_infinite) const {
    const auto held =
        table_.has_numbers(column) ? table_.numbers(column) : std::span<const double>();
    CellsOf cells(table_, column);
    NumberReader reader({}, {}, ',');
    const auto place = [&](std::size_t row) { return place_of(name(), table_.line_of(row)); };
    std::vector<double> values;
    values.reserve(kept_);
    for (std::size_t row = 0; row < table_.rows(); ++row) {
      if (!is_kept_[row]) continue;
      const auto value = held.empty() ? reader.read(cells.at(row).value_or("")) : held[row];
      if (!value) throw reader.error(*cells.at(row), column, place(row), "");
      if (std::isinf(*value) && !may_be_infinite) throw infinite_value(column, place(row));
      values.push_back(*value);
    }
    return values;
  }

  Factor labels(const std::string& column) const {
    CellsOf cells(table_, column);
    FactorBuilder builder;
    builder.reserve(kept_);
    for (std::size_t row = 0; row < table_.rows(); ++row) {
      if (!is_kept_[row]) continue;
      if (const auto label = cells.at(row))
        builder.add(*label);
      else
        builder.add_missing();
    }
    return builder.take();
  }

  Table table_;
  std::vector<std::string> columns_;
  std::vector<bool> is_kept_;
  std::size_t kept_ = 0;
};

}  // namespace

std::unique_ptr<Source> open_table(Table table) {
  return std::make_unique<TableSource>(std::move(table));
}

}  // namespace nestim
