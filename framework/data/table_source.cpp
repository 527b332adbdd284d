// A table in memory as a Source.
#include <algorithm>
#include <bit>
#include <cmath>
#include <memory>
#include <numeric>

#include <fmt/format.h>

#include <nestim/data/cell.hpp>
#include <nestim/data/data.hpp>
#include <nestim/data/factor_builder.hpp>
#include <nestim/data/number.hpp>
#include <nestim/data/numbering.hpp>
#include <nestim/data/row_filter.hpp>
#include <nestim/data/source.hpp>
#include <nestim/support/checkpoint.hpp>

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

// Numbers the levels that occur in the order of their keys.
void sort_levels(Factor& factor, std::span<const std::uint64_t> keys) {
  std::vector<std::uint32_t> order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::uint32_t code) { return keys[code]; });
  std::vector<std::uint32_t> places(order.size());
  std::vector<std::string> levels;
  levels.reserve(order.size());
  for (const std::uint32_t code : order) {
    places[code] = static_cast<std::uint32_t>(levels.size());
    levels.push_back(std::move(factor.levels[code]));
  }
  for (std::uint32_t& code : factor.codes)
    if (code != Factor::missing) code = places[code];
  factor.levels = std::move(levels);
  factor.keeps_order = true;
}

std::string_view label_at(const Factor& factor, std::size_t row) {
  if (factor.codes[row] == Factor::missing) return {};
  return factor.levels[factor.codes[row]];
}

class TableSource final : public Source {
 public:
  explicit TableSource(Table table) : table_(std::move(table)), own_names_(table_.names()) {}
  explicit TableSource(const Data& data) : table_(data.source), data_(&data) {}

  const std::string& name() const override { return table_.source(); }
  const std::vector<std::string>& columns() const override {
    return data_ ? data_->names : own_names_;
  }

  std::vector<std::string> numeric_columns() const override {
    std::vector<std::string> names;
    for (std::size_t index = 0; const std::string& column : columns()) {
      const bool may_ask = data_ && data_->is_numeric;
      if (!may_ask) load(column);
      if (may_ask ? data_->is_numeric(index++) : table_.has_numbers(column))
        names.push_back(column);
    }
    return names;
  }

  // Unlike a file, it may be read again.
  Extract read(const Selection& selection) override {
    for (const auto* names : {&selection.numbers, &selection.open_ends, &selection.labels})
      for (const std::string& typed : *names) load(require_column(typed, *this, name()));
    // With no column to read, the rows still have to be counted.
    if (table_.rows() == 0 && !columns().empty()) load(columns().front());
    if (table_.rows() == 0) throw Error(name(), "there are no rows of data");
    Extract rows{.table = Table(name())};
    is_kept_.clear();
    if (!selection.where.empty()) filter(selection, rows);

    for (const auto* names : {&selection.numbers, &selection.open_ends, &selection.labels}) {
      for (const std::string& typed : *names) {
        checkpoint();
        const std::string column = require_column(typed, *this, name());
        if (names == &selection.labels) {
          if (!rows.table.has_factor(column)) rows.table.add(column, labels(column));
        } else if (!rows.table.has_numbers(column)) {
          add_numbers(column, names == &selection.open_ends, rows.table);
        }
      }
    }

    return rows;
  }

 private:
  void load(const std::string& column) const {
    const auto is_held = [&] { return table_.has_numbers(column) || table_.has_factor(column); };
    if (is_held()) return;
    const std::vector<std::string>& names = data_->names;
    if (std::ranges::count(names, column) > 1)
      throw Error(name(), fmt::format("several columns are named {}", in_quotes(column)),
                  "Give each a name of its own.");
    data_->lend(std::ranges::find(names, column) - names.begin(), table_);
    if (!is_held())
      throw Error(name(), fmt::format("the column {} was not given", in_quotes(column)));
  }

  bool keeps(std::size_t row) const { return is_kept_.empty() || is_kept_[row]; }

  void filter(const Selection& selection, Extract& rows) {
    RowFilter filter(selection, *this);
    const std::span columns = filter.columns();
    // Numbers are spelt only where they are compared with text.
    std::vector<Factor> texts(columns.size());
    std::vector<Batch<double>> numbers(columns.size());
    for (RowFilter::Column& column : columns) {
      load(column.name);
      if (column.holds_labels || !table_.has_numbers(column.name))
        texts[column.index] = labels(column.name);
      else
        column.already_read = &numbers[column.index];
    }
    std::vector<Record> batch(batch_rows, {.cells = std::vector<std::string_view>(columns.size())});
    Batch<bool> is_kept;
    std::size_t kept = 0;
    for (std::size_t first = 0; first < table_.rows(); first += batch.size()) {
      checkpoint();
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

  void add_numbers(const std::string& column, bool may_be_infinite, Table& table) const {
    std::vector<double> copy = table_.has_numbers(column) ? std::vector<double>() : parsed(column);
    const std::span values = copy.empty() ? table_.numbers(column) : std::span<const double>(copy);
    const bool is_sound = may_be_infinite || has_finite_sum(values);
    for (std::size_t row = 0; !is_sound && row < values.size(); ++row)
      if (std::isinf(values[row]) && keeps(row)) throw infinite_value(column, place(row));
    if (is_kept_.empty() && copy.empty()) {
      table.share(table_, column);
      return;
    }
    std::size_t kept = 0;
    if (copy.empty()) copy.resize(std::ranges::count(is_kept_, true));
    for (std::size_t row = 0; row < values.size(); ++row)
      if (keeps(row)) copy[kept++] = values[row];
    copy.resize(kept);
    table.add(column, std::move(copy));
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
      std::vector<std::uint64_t> keys;
      Factor factor = factor_of(table_.rows(), is_kept, code_of,
                                [&](auto at) { return normal.levels[keys.emplace_back(at)]; });
      if (held.keeps_order) sort_levels(factor, keys);
      return factor;
    }
    // Adding 0 makes -0 the label 0.
    const auto bits_of = [held = table_.numbers(column)](std::size_t row) {
      return std::isnan(held[row]) ? Key() : std::bit_cast<std::uint64_t>(held[row] + 0.0);
    };
    return factor_of(table_.rows(), is_kept, bits_of, [](std::uint64_t bits) {
      return fmt::format("{}", std::bit_cast<double>(bits));
    });
  }

  mutable Table table_;  // of lent columns, those that have been asked for
  std::vector<std::string> own_names_;
  const Data* data_ = nullptr;
  std::vector<bool> is_kept_;  // empty without a filter
};

}  // namespace

std::unique_ptr<Source> open_table(Table table) {
  return std::make_unique<TableSource>(std::move(table));
}

std::unique_ptr<Source> open_lent(const Data& data) { return std::make_unique<TableSource>(data); }

Data data_of(Table table) {
  const auto held = std::make_shared<const Table>(std::move(table));
  const auto names = std::make_shared<const std::vector<std::string>>(held->names());
  return {held->source(), *names,
          [=](std::size_t column, Table& borrower) {
            const std::string& name = (*names)[column];
            if (held->has_numbers(name)) borrower.share(*held, name);
            if (held->has_factor(name)) borrower.add(name, held->factor(name));
          },
          [=](std::size_t column) { return held->has_numbers((*names)[column]); }};
}

}  // namespace nestim
