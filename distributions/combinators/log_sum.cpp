#include "log_sum.hpp"

#include <algorithm>
#include <array>
#include <span>

#include <nestim/sdk/summary.hpp>

namespace nestim {
namespace {

double sum_of_products(const double* a, const double* b, std::size_t rows) {
  std::array<Pack, 4> sums{};  // so that no addition waits for the last
  std::size_t row = 0;
  for (; row + (sums.size() - 1) * lanes < rows; row += sums.size() * lanes) {
#pragma GCC unroll 4
    for (std::size_t k = 0; k < sums.size(); ++k)
      sums[k] += load(a + row + k * lanes) * load(b + row + k * lanes);
  }
  for (; row < rows; row += lanes) sums[0] += load(a + row) * load(b + row);
  return sum_lanes((sums[0] + sums[1]) + (sums[2] + sums[3]));
}

}  // namespace

LogSum::LogSum(std::size_t variables, std::vector<Factor> factors, std::vector<Places> terms)
    : variables_(variables),
      factors_(std::move(factors)),
      terms_(std::move(terms)),
      users_(factors_.size()),
      differences_((first_share + terms_.size()) * block_rows) {
  scratch_size_ = differences_ + 2 * variables * block_rows;
  for (const Factor& each : factors_) {
    offsets_.push_back(scratch_size_);
    scratch_size_ += column_count(each.variables.size(), 2) * block_rows;
  }
  for (std::uint32_t j = 0; j < terms_.size(); ++j) {
    for (const std::uint32_t index : terms_[j]) users_[index].push_back(j);
    for (std::size_t k = 0; k < j; ++k) pairs_.push_back(pair_of(k, j));
  }
}

LogSum::Pair LogSum::pair_of(std::size_t first, std::size_t second) const {
  std::vector<Difference> all(variables_);
  for (std::size_t index = 0; index < factors_.size(); ++index) {
    const auto sign =
        std::ranges::count(terms_[first], index) - std::ranges::count(terms_[second], index);
    const Places& own = factors_[index].variables;
    for (std::size_t i = 0; sign != 0 && i < own.size(); ++i) {
      Difference& difference = all[own[i]];
      difference.variable = own[i];
      (sign > 0 ? difference.plus : difference.minus)
          .push_back(offsets_[index] + (1 + i) * block_rows);
    }
  }
  std::erase_if(all,
                [](const Difference& each) { return each.plus.empty() && each.minus.empty(); });
  return {first, second, std::move(all)};
}

nestim_status LogSum::evaluate(const nestim_block& block, std::uint32_t order) const {
  if (terms_.empty() || block.rows > block_rows) return NESTIM_UNSUPPORTED;
  nestim_block lent = block;
  lent.scratch += scratch_size_;
  for (std::size_t index = 0; index < factors_.size(); ++index)
    if (const nestim_status status = factors_[index].evaluate(lent, order, factor(block, index)))
      return status;
  share_out(block);
  return NESTIM_OK;
}

// Lanes past the last row get shares of 0, and so does every term of a row whose sum is 0.
void LogSum::share_out(const nestim_block& block) const {
  constexpr double vanishing = -300;  // a lesser share could make slow subnormal products
  const std::size_t rows = block.rows;
  double* const value = block.scratch;
  double* const total = block.scratch + block_rows;
  for (std::size_t row = 0; row < rows; row += lanes) {
    store(value + row, -infinity);
    store(total + row, 0.0);
  }
  for (std::size_t j = 0; j < terms_.size(); ++j) {
    double* const own = share(block, j);
    for (std::size_t row = 0; row < rows; row += lanes) {
      Pack term = 0.0;
      for (const std::uint32_t index : terms_[j]) term += load(factor(block, index) + row);
      if (row + lanes > rows) term = select(first_lanes(rows - row), term, -infinity);
      store(own + row, term);
      store(value + row, select(term <= infinity, max(load(value + row), term), term));
    }
  }
  for (std::size_t j = 0; j < terms_.size(); ++j) {
    double* const own = share(block, j);
    for (std::size_t row = 0; row < rows; row += lanes) {
      const Pack below_top = load(own + row) - load(value + row);
      const Pack term = select(below_top > vanishing, exp(max(vanishing, below_top)), 0.0);
      store(own + row, term);
      store(total + row, load(total + row) + term);
    }
  }
  for (std::size_t row = 0; row < rows; row += lanes) {
    const Pack sum = max(load(total + row), 1.0);
    store(value + row, load(value + row) + log(sum));
    const Pack inverse = 1.0 / sum;
    for (std::size_t j = 0; j < terms_.size(); ++j)
      store(share(block, j) + row, load(share(block, j) + row) * inverse);
  }
}

// The multiplier becomes the weighted share of the terms that have the factor. Where that is 0 its
// derivatives may be anything, and are cleared.
void LogSum::weigh_factor(const nestim_block& block, std::size_t index, std::uint32_t order) const {
  const std::size_t count = column_count(factors_[index].variables.size(), order);
  for (std::size_t row = 0; row < block.rows; row += lanes) {
    Pack own = 0.0;
    for (const std::uint32_t j : users_[index]) own += load(share(block, j) + row);
    store(block.scratch + block_rows + row,
          own * detail::load_weights(block.weights, row, block.rows));
    if (all(own > 0.0)) continue;
    for (std::size_t column = 1; column < count; ++column) {
      double* const at = factor(block, index) + column * block_rows + row;
      store(at, select(own > 0.0, load(at), 0.0));
    }
  }
}

// Writes two columns for each difference: itself, and its weighted product with both shares.
void LogSum::subtract_gradients(const nestim_block& block, const Pair& pair) const {
  const std::size_t rows = block.rows;
  double* const scratch = block.scratch;
  for (std::size_t row = 0; row < rows; row += lanes)
    store(scratch + block_rows + row, load(share(block, pair.first) + row) *
                                          load(share(block, pair.second) + row) *
                                          detail::load_weights(block.weights, row, rows));
  double* column = scratch + differences_;
  for (const Difference& difference : pair.differences) {
    const std::span plus(difference.plus);
    const std::span minus(difference.minus);
    for (std::size_t row = 0; row < rows; row += lanes) {
      Pack sum = 0.0;
      for (const std::size_t offset : plus) sum += load(scratch + offset + row);
      for (const std::size_t offset : minus) sum -= load(scratch + offset + row);
      store(column + row, sum);
      store(column + block_rows + row, sum * load(scratch + block_rows + row));
    }
    column += 2 * block_rows;
  }
}

// Calls sink(column, a, b) for each product of two columns that adds to a derivative.
template <class Sink>
void LogSum::differentiate(const nestim_block& block, std::uint32_t order, Sink sink) const {
  const double* const multiplier = block.scratch + block_rows;
  for (std::size_t index = 0; order > 0 && index < factors_.size(); ++index) {
    const Places& own = factors_[index].variables;
    if (own.empty()) continue;
    weigh_factor(block, index, order);
    const auto column = [&](std::size_t at) { return factor(block, index) + at * block_rows; };
    for (std::size_t i = 0; i < own.size(); ++i) {
      sink(1 + own[i], multiplier, column(1 + i));
      for (std::size_t j = 0; order > 1 && j <= i; ++j)
        sink(second_column(variables_, own[i], own[j]), multiplier,
             column(second_column(own.size(), i, j)));
    }
  }
  if (order < 2) return;
  const auto column = [&](std::size_t at) {
    return block.scratch + differences_ + at * block_rows;
  };
  for (const Pair& pair : pairs_) {
    subtract_gradients(block, pair);
    const std::vector<Difference>& list = pair.differences;
    for (std::size_t i = 0; i < list.size(); ++i)
      for (std::size_t j = 0; j <= i; ++j)
        sink(second_column(variables_, list[i].variable, list[j].variable), column(2 * i + 1),
             column(2 * j));
  }
}

nestim_status LogSum::rows(const nestim_block& block, std::uint32_t order, double* columns) const {
  if (const nestim_status status = evaluate(block, order)) return status;
  const std::size_t count = block.rows;
  std::copy_n(block.scratch, count, columns);
  for (std::size_t column = 1; column < column_count(variables_, order); ++column)
    for (std::size_t row = 0; row < count; row += lanes)
      store(columns + column * block_rows + row, 0.0);
  nestim_block unweighted = block;
  unweighted.weights = nullptr;
  differentiate(unweighted, order, [=](std::size_t column, const double* a, const double* b) {
    double* const sum = columns + column * block_rows;
    for (std::size_t row = 0; row < count; row += lanes)
      store(sum + row, load(sum + row) + load(a + row) * load(b + row));
  });
  return NESTIM_OK;
}

nestim_status LogSum::add(const nestim_block& block, std::uint32_t order, double* totals) const {
  if (const nestim_status status = evaluate(block, order)) return status;
  Pack sum = 0.0;
  for (std::size_t row = 0; row < block.rows; row += lanes) {
    const Pack weight = detail::load_weights(block.weights, row, block.rows);
    sum += select(weight == 0.0, 0.0, weight * load(block.scratch + row));
  }
  totals[0] += sum_lanes(sum);
  differentiate(block, order, [&](std::size_t column, const double* a, const double* b) {
    totals[column] += sum_of_products(a, b, block.rows);
  });
  return NESTIM_OK;
}

}  // namespace nestim
