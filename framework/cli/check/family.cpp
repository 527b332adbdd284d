#include <algorithm>
#include <cmath>
#include <span>

#include <nestim/cli/check/family.hpp>
#include <nestim/sdk/plugin.hpp>

namespace nestim::check {
namespace {

struct Block : nestim_block {
  Block(const nestim_distribution& family, const Values& values, const std::vector<Values>& columns)
      : nestim_block{.rows = values.size(), .x = values.data()}, room(family.scratch_size) {
    for (const Values& column : columns) {
      if (column.size() > 1) varying |= 1U << pointers.size();
      pointers.push_back(column.data());
    }
    parameters = pointers.data();
    scratch = room.data();
  }
  std::vector<const double*> pointers;
  Values room;
};

void require(nestim_status status, std::string_view member) {
  expect(status == NESTIM_OK, "`{}` answers with status {}", member, status);
}

Values first_row(const Values& columns) {
  Values row;
  for (std::size_t at = 0; at < columns.size(); at += block_rows) row.push_back(columns[at]);
  return row;
}

}  // namespace

std::vector<Values> Family::rows(std::uint32_t function, const Values& x,
                                 const std::vector<Values>& parameters, std::uint32_t order) const {
  Values columns(block_rows * column_count(parameters.size(), 2), not_a_number);
  const Block block(*table_, x, parameters);
  require(table_->rows(table_->context, function, &block, order, columns.data()), "rows");
  std::vector<Values> result(x.size(), Values(column_count(parameters.size(), order)));
  for (std::size_t row = 0; row < x.size(); ++row) {
    for (std::size_t column = 0; column < result[row].size(); ++column) {
      result[row][column] = columns[column * block_rows + row];
    }
  }
  return result;
}

Values Family::row(std::uint32_t function, double x, const Values& parameters) const {
  return rows(function, {x}, uniform(parameters)).front();
}

Values Family::in_x(double x, const Values& parameters) const {
  const Values at{x};
  const auto given = uniform(parameters);
  const Block block(*table_, at, given);
  Values columns(block_rows * column_count(1, 2), not_a_number);
  require(table_->log_pdf_in_x(table_->context, &block, columns.data()), "log_pdf_in_x");
  return first_row(columns);
}

Values Family::end(Side side, const Values& parameters) const {
  const auto index = static_cast<std::uint32_t>(side);
  const nestim_end& declared = table_->ends[index];
  if (declared.kind == NESTIM_END_NONE) return {side == Side::lower ? -infinity : infinity};
  if (declared.kind == NESTIM_END_CONSTANT) return {declared.value};
  if (declared.kind == NESTIM_END_PARAMETER) return {parameters[declared.parameter]};
  const Values unused{0};
  const auto given = uniform(parameters);
  const Block block(*table_, unused, given);
  Values columns(block_rows * column_count(parameters.size(), 2), not_a_number);
  require(table_->end_rows(table_->context, index, &block, 2, columns.data()), "end_rows");
  return first_row(columns);
}

Values Family::sum(const Values& x, const Values& weights, const Values& parameters,
                   std::uint32_t order) const {
  const auto columns = uniform(parameters);
  Block block(*table_, x, columns);
  if (!weights.empty()) block.weights = weights.data();
  Values totals(column_count(parameters.size(), 2), not_a_number);
  const nestim_status status = table_->sum(table_->context, &block, order, totals.data());
  if (status == NESTIM_INFEASIBLE) return {};
  require(status, "sum");
  totals.resize(column_count(parameters.size(), order));
  return totals;
}

Values Family::quantiles(const Values& p, const std::vector<Values>& parameters) const {
  const Block block(*table_, p, parameters);
  Values x(p.size() + 1, -7);
  require(table_->quantile(table_->context, &block, x.data()), "quantile");
  expect(x.back() == -7, "`quantile` writes past the last row");
  x.pop_back();
  return x;
}

std::vector<std::string> Family::names() const {
  std::vector<std::string> result(table_->parameter_count);
  for (std::size_t k = 0; k < result.size(); ++k) result[k] = table_->parameters[k].name;
  return result;
}

Values Family::units(const Values& parameters) const {
  Values result = parameters;
  for (std::size_t k = 0; k < result.size(); ++k) {
    const std::uint32_t role = table_->parameters[k].role;
    if (role == NESTIM_LOG_SCALE) result[k] = 1;
    if (role == NESTIM_LOCATION || role == NESTIM_SHIFT)
      result[k] = k + 1 < result.size() ? std::abs(parameters[k + 1]) : 1;
  }
  return result;
}

Values typical_parameters(const Family& family, double size) {
  constexpr double apart = 3;  // in scales: no sample tells nearer parts of a mixture apart
  Values values;
  double locations = 0;
  for (const nestim_parameter& domain : std::span(family->parameters, family->parameter_count)) {
    const double step = size + 0.3 * static_cast<double>(values.size());
    // A shape that may have either sign is usually an exponent, and is tame only near 0.
    const bool is_signed = std::isinf(domain.lower) && std::isinf(domain.upper);
    const bool is_size = domain.role == NESTIM_SCALE || (domain.role == NESTIM_SHAPE && !is_signed);
    double value = is_size ? step : step / 4;
    if (domain.role == NESTIM_LOCATION) value += locations++ * apart * step;
    if (std::isfinite(domain.upper - domain.lower))
      value = std::lerp(domain.lower, domain.upper, step / (step + 3));
    else if (std::isfinite(domain.lower))
      value += std::max(domain.lower, 0.0);
    else if (std::isfinite(domain.upper))
      value = std::min(domain.upper, 0.0) - value;
    values.push_back(value);
  }
  return values;
}

std::vector<Values> uniform(const Values& parameters) {
  std::vector<Values> columns;
  columns.reserve(parameters.size());
  for (const double value : parameters) columns.push_back({value});
  return columns;
}

}  // namespace nestim::check
