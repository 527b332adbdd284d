// A family with a choice gives the joint functions of x and one known choice, inside the support.
// The rest follows from those: the choice's own probability, and the functions of x alone.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include <nestim/sdk/ends.hpp>

namespace nestim::detail {

template <class Form>
class ChoiceRows {
 public:
  using Family = typename Form::Family;
  using Plain = void (*)(const Family&, std::uint32_t function, const nestim_block&,
                         std::uint32_t order, double* columns);

  ChoiceRows(const Family& family, Plain plain, std::uint32_t order)
      : family_(family), plain_(plain), order_(order) {}

  void evaluate(std::uint32_t function, const nestim_block& block, double* columns) const {
    const auto is_any = [&](std::size_t row) { return choice_at(block, row) == any_choice; };
    if (!holds_somewhere(block, is_any)) return joint(function, block, columns);
    marginal(function, block, columns);

    // A sum that is nearly 1 has lost the digits of its logarithm, which the other tail has.
    constexpr double nearly_one = -0.01;
    const auto is_nearly_one = [&](std::size_t row) {
      return is_any(row) && load_row(columns, row, block.rows) > nearly_one;
    };
    if (function == NESTIM_LOG_PDF || !holds_somewhere(block, is_nearly_one)) return;
    Columns other;
    marginal(other_tail(function), block, other.data());
    replace(block, columns, is_nearly_one,
            [&](std::size_t row) { return log_complement(read(block, other.data(), row)); });
  }

 private:
  using Number = Jet<Pack, dense_slots(Form::count)>;
  using Columns = std::array<double, Number::size * block_rows>;
  static constexpr double any_choice = NESTIM_ANY_CHOICE;

  // Rows of any choice are summed over all choices.
  void marginal(std::uint32_t function, const nestim_block& block, double* columns) const {
    std::array<double, block_rows> choices;
    std::array<const double*, Form::data_count> data;
    std::copy_n(block.data, data.size(), data.begin());
    data[0] = choices.data();
    nestim_block known = block;
    known.data = data.data();

    Columns term;
    for (std::uint32_t choice = 0; choice < Form::choice_count; ++choice) {
      std::replace_copy(block.data[0], block.data[0] + block.rows, choices.begin(), any_choice,
                        static_cast<double>(choice));
      joint(function, known, choice == 0 ? columns : term.data());
      if (choice == 0) continue;
      replace(
          block, columns, [&](std::size_t row) { return choice_at(block, row) == any_choice; },
          [&](std::size_t row) { return log_sum(block, columns, term.data(), row); });
    }
  }

  // A tail that covers the whole support is the choice's probability: both tails at any x inside.
  void joint(std::uint32_t function, const nestim_block& block, double* columns) const {
    plain_(family_, function, block, order_, columns);
    if (function == NESTIM_LOG_PDF) return;
    std::array<Mask, block_rows / lanes> covers;
    std::array<double, block_rows> inside;
    each_support<Form>(family_, block, [&](std::size_t row, auto parameter, Supports<Form> ends) {
      const Pack x = value_of(Form::less_shift(load_row(block.x, row, block.rows), parameter));
      covers[row / lanes] = function == NESTIM_LOG_SF ? ends.start_after(x) : ends.end_by(x);
      const Pack from =
          select(ends.lower > -infinity, ends.lower, ends.upper - 2 - abs(ends.upper));
      const Pack to = select(ends.upper < infinity, ends.upper, ends.lower + 2 + abs(ends.lower));
      store(&inside[row], value_of(Form::plus_shift(0.5 * (from + to), parameter)));
      return true;
    });
    const auto is_covered = [&](std::size_t row) { return covers[row / lanes]; };
    if (!holds_somewhere(block, is_covered)) return;

    nestim_block moved = block;
    moved.x = inside.data();
    Columns lower;
    Columns upper;
    plain_(family_, NESTIM_LOG_CDF, moved, order_, lower.data());
    plain_(family_, NESTIM_LOG_SF, moved, order_, upper.data());
    replace(block, columns, is_covered,
            [&](std::size_t row) { return log_sum(block, lower.data(), upper.data(), row); });
  }

  static Pack choice_at(const nestim_block& block, std::size_t row) {
    return load_row(block.data[0], row, block.rows);
  }

  static bool holds_somewhere(const nestim_block& block, auto condition) {
    for (std::size_t row = 0; row < block.rows; row += lanes)
      if (any(condition(row))) return true;
    return false;
  }

  [[gnu::noinline]] Number read(const nestim_block& block, const double* columns,
                                std::size_t row) const {
    Number number = 0.0;
    for (std::size_t column = 0; column < column_count(Form::count, order_); ++column)
      number.parts[column] = load_row(columns + column * block_rows, row, block.rows);
    return number;
  }

  [[gnu::noinline]] Number log_sum(const nestim_block& block, const double* first,
                                   const double* second, std::size_t row) const {
    const Number a = read(block, first, row);
    const Number b = read(block, second, row);
    return select(a == -infinity, b, log_add_exp(a, b));
  }

  void replace(const nestim_block& block, double* columns, auto condition, auto replacement) const {
    for (std::size_t row = 0; row < block.rows; row += lanes) {
      const Mask is_replaced = condition(row);
      if (!any(is_replaced)) continue;
      const Number number = replacement(row);
      for (std::size_t column = 0; column < column_count(Form::count, order_); ++column) {
        double* const at = columns + column * block_rows + row;
        store(at, select(is_replaced, number.parts[column], load(at)));
      }
    }
  }

  const Family& family_;
  Plain plain_;
  std::uint32_t order_;
};

}  // namespace nestim::detail
