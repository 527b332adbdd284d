#include <algorithm>
#include <cmath>

#include <nestim/cli/check/family.hpp>
#include <nestim/sdk/plugin.hpp>

namespace nestim::check {
namespace {

constexpr double guard = -7;  // stands just past the memory that a plugin is given

Values row_in(const Values& columns, std::size_t row, std::size_t count) {
  Values result(count);
  for (std::size_t column = 0; column < count; ++column)
    result[column] = columns[column * block_rows + row];
  return result;
}

}  // namespace

void require(nestim_status status, std::string_view member) {
  if (status == NESTIM_OK) return;
  if (status == NESTIM_INFEASIBLE)
    throw Infeasible(fmt::format("`{}` answers that the parameters are infeasible", member));
  fail("`{}` answers {}", member,
       status == NESTIM_UNSUPPORTED ? "NESTIM_UNSUPPORTED" : fmt::format("with status {}", status));
}

std::vector<Values> uniform(const Values& parameters) {
  std::vector<Values> columns;
  columns.reserve(parameters.size());
  for (const double value : parameters) columns.push_back({value});
  return columns;
}

Values room_for(std::size_t columns) {
  Values room(columns * block_rows, not_a_number);
  return room;
}

Block::Block(const Family& family, std::span<const double> values,
             const std::vector<Values>& columns, std::size_t first)
    : nestim_block{.rows = values.size(), .x = values.data(), .size = sizeof(nestim_block)},
      data_(family->data_count, Values(rows)),
      scratch_(family->scratch_size + 1, guard) {
  for (const Values& column : columns) {
    if (column.size() > 1) varying |= 1U << parameter_pointers_.size();
    parameter_pointers_.push_back(column.data());
  }
  for (std::size_t j = 0; j < data_.size(); ++j) {
    for (std::size_t row = 0; row < rows; ++row) data_[j][row] = family.data(first + row)[j];
    data_pointers_.push_back(data_[j].data());
  }
  parameters = parameter_pointers_.data();
  data = data_pointers_.data();
  scratch = scratch_.data();
}

void Block::require(nestim_status status, std::string_view member) const {
  expect(scratch_.back() == guard, "`{}` writes past its scratch_size", member);
  check::require(status, member);
}

nestim_sample Block::described() const {
  const std::span values(x, rows);
  const auto [least, most] = std::ranges::minmax(values);
  nestim_sample sample{.rows = rows,
                       .x = x,
                       .units = static_cast<double>(rows),
                       .min = least,
                       .max = most,
                       .size = sizeof(nestim_sample),
                       .data = data};
  const auto moment = [&](int power) {
    double sum = 0;
    for (const double value : values) sum += std::pow(value - sample.mean, power);
    return sum / sample.units;
  };
  sample.mean = moment(1);
  sample.sd = std::sqrt(moment(2));
  sample.skewness = sample.sd > 0 ? moment(3) / std::pow(sample.sd, 3) : 0;
  return sample;
}

Family::Family(const nestim_distribution* table)
    : table_(table), data_{Values(table->data_count, not_a_number)} {
  if (table->data_defaults != nullptr)
    std::copy_n(table->data_defaults, table->data_count, data_[0].begin());
  if (table->choice_count > 0) data_[0][0] = NESTIM_ANY_CHOICE;
}

Family Family::with_data(std::vector<Values> rows) const {
  Family other = *this;
  other.data_ = std::move(rows);
  return other;
}

Family Family::with_choice(double choice) const {
  Family other = *this;
  for (Values& row : other.data_) row[0] = choice;
  return other;
}

std::vector<Values> Family::rows(std::uint32_t function, const Values& x,
                                 const std::vector<Values>& parameters, std::uint32_t order) const {
  Values columns = room_for(column_count(parameters.size(), 2));
  const Block block(*this, x, parameters);
  block.require(table_->rows(table_->context, function, &block, order, columns.data()), "rows");
  std::vector<Values> result(x.size());
  for (std::size_t row = 0; row < x.size(); ++row)
    result[row] = row_in(columns, row, column_count(parameters.size(), order));
  return result;
}

Values Family::row(std::uint32_t function, double x, const Values& parameters) const {
  return rows(function, {x}, uniform(parameters)).front();
}

Values Family::logs(std::uint32_t function, const Values& x, const Values& parameters) const {
  const auto given = uniform(parameters);
  Values columns = room_for(column_count(parameters.size(), 2));
  Values result(x.size());
  for (std::size_t first = 0; first < x.size(); first += block_rows) {
    const Block block(*this, {&x[first], std::min(block_rows, x.size() - first)}, given, first);
    block.require(table_->rows(table_->context, function, &block, 0, columns.data()), "rows");
    std::copy_n(columns.begin(), block.rows, &result[first]);
  }
  return result;
}

Values Family::in_x(double x, const Values& parameters) const {
  constexpr std::size_t count = column_count(1, 2);
  const auto given = uniform(parameters);
  const Block block(*this, {&x, 1}, given);
  Values columns = room_for(count);
  block.require(table_->log_pdf_in_x(table_->context, &block, columns.data()), "log_pdf_in_x");
  return row_in(columns, 0, count);
}

Values Family::end(Side side, const Values& parameters) const {
  const nestim_end& end = declared(side);
  if (end.kind == NESTIM_END_NONE) return {side == Side::lower ? -infinity : infinity};
  if (end.kind == NESTIM_END_CONSTANT) return {end.value};
  if (end.kind == NESTIM_END_PARAMETER) return {parameters[end.parameter]};
  const std::size_t count = column_count(parameters.size(), 2);
  const Values unused{0};
  const auto given = uniform(parameters);
  const Block block(*this, unused, given);
  Values columns = room_for(count);
  block.require(table_->end_rows(table_->context, static_cast<std::uint32_t>(side), &block, 2,
                                 columns.data()),
                "end_rows");
  return row_in(columns, 0, count);
}

Values Family::sum(const Values& x, const Values& weights, const Values& parameters,
                   std::uint32_t order) const {
  const auto given = uniform(parameters);
  Block block(*this, x, given);
  if (!weights.empty()) block.weights = weights.data();
  Values totals(column_count(parameters.size(), 2), not_a_number);
  const nestim_status status = table_->sum(table_->context, &block, order, totals.data());
  if (status == NESTIM_INFEASIBLE) return {};
  block.require(status, "sum");
  totals.resize(column_count(parameters.size(), order));
  return totals;
}

Values Family::quantiles(const Values& p, const std::vector<Values>& parameters) const {
  const Block block(*this, p, parameters);
  Values x(p.size() + 1, guard);
  block.require(table_->quantile(table_->context, &block, x.data()), "quantile");
  expect(x.back() == guard, "`quantile` writes past the last row");
  x.pop_back();
  return x;
}

Values Family::units(const Values& parameters) const {
  const std::span domains = this->parameters();
  Values result(parameters.size());
  double next_scale = 1;
  for (std::size_t k = result.size(); k-- > 0;) {
    const auto& [name, role, lower, upper] = domains[k];
    const bool is_location = role == NESTIM_LOCATION || role == NESTIM_SHIFT;
    const double size = role == NESTIM_LOG_SCALE ? 1 : std::max(1.0, std::abs(parameters[k]));
    result[k] =
        std::min({is_location ? next_scale : size, parameters[k] - lower, upper - parameters[k]});
    if (role == NESTIM_SCALE) next_scale = result[k];
  }
  return result;
}

// An error in a logarithm counts by its own size, however small the logarithm is.
Ruler Family::ruler(const Values& parameters) const {
  Ruler result{.units = units(parameters), .least = 1};
  for (const nestim_parameter& each : this->parameters()) result.variables.emplace_back(each.name);
  return result;
}

std::string Family::in_words(const Values& parameters) const {
  std::string words = ruler(parameters).in_words(parameters);
  for (std::size_t j = 0; j < table_->data_count; ++j)
    words += j == 0 && table_->choice_count > 0 && !is_joint()
                 ? fmt::format(", any {}", table_->data[j])
                 : fmt::format(", {} = {:g}", table_->data[j], data()[j]);
  return words;
}

}  // namespace nestim::check
