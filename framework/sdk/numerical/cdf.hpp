// The cdf and survival of a family that gives only its density.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>

#include <nestim/sdk/numerical/tail_integral.hpp>
#include <nestim/sdk/row_loops.hpp>

namespace nestim::detail {

template <class Family>
inline constexpr bool has_numerical_cdf = !Members<Family>::cdf && Members<Family>::log_pdf_in_x;

constexpr Side opposite(Side side) { return side == Side::lower ? Side::upper : Side::lower; }

// A mass that still counts after so many terms changes so slowly that its integral is its sum, to
// about 1e-9.
inline constexpr double most_mass_terms = 4096;

// The logarithm of the mass at whole numbers from `first` to the end on that side.
template <class Family>
[[gnu::noinline]] auto tail_sum(const RowDensity<Family>& density, double first, Side side) {
  typename RowDensity<Family>::Number total = -infinity;
  const double step = outward(side);
  const double count = floor(step * (value_of(density.end(side)) - first)) + 1;
  // Adds the terms from number `done` up to `last`. False if they were cut short, as negligible.
  const auto add_terms = [&](double done, double last, bool may_stop) {
    while (done < last) {
      Nodes nodes{.count = static_cast<std::size_t>(min(last - done, std::tuple_size_v<Batch>))};
      for (std::size_t n = 0; n < nodes.count; ++n, ++done) nodes.x[n] = first + step * done;
      density.evaluate(nodes);
      const double top = nodes.top();
      if (top > value_of(total) + log_negligible) {
        nodes.scale(top);
        add_log(total, density.log_sum(nodes, top, nullptr));
      } else if (may_stop && total > -infinity) {
        return false;
      }
    }
    return true;
  };
  // A near end may have a mass of its own, as an inflated zero has.
  const double head = min(count, most_mass_terms);
  if (!add_terms(0, head, count > head)) return total;
  // Next to a far end the mass may be steep again.
  const double foot = max(head, count - most_mass_terms);
  const double rest = first + step * (head - 0.5);
  if (head < foot && density.at(rest) > -infinity)
    add_log(total, TailIntegral<Family>::from(density, rest, side, first + step * (foot - 0.5)));
  add_terms(foot, count, false);
  return total;
}

// The logarithm of either tail at x, which is between the declared ends.
template <class Family>
class NumericalTails {
 public:
  using Plain = Form<Family, false>;
  using Number = typename RowDensity<Family>::Number;

  NumericalTails(const RowDensity<Family>& density, double x)
      : density_(density), x_(Plain::is_discrete ? floor(x) : x) {}

  // One tail gives the other, unless they are joint with a choice.
  [[gnu::noinline]] Number tail(Side side) const {
    if (Plain::choice_count > 0) return direct(side);
    constexpr double most = -0.01;  // of a tail whose complement is to lose only two digits
    Side known = easier_side();
    Number found = direct(known);
    if (found > most) found = direct(known = opposite(known));
    return known == side ? found : Number(log_complement(found));
  }

 private:
  // Away from the mode there is no peak to find, and no kink whose motion would be missed. But a
  // short sum is exact whatever its modes.
  Side easier_side() const {
    if constexpr (Plain::is_discrete) {
      const bool is_short = x_ - value_of(density_.end(Side::lower)) < most_mass_terms;
      return is_short || density_.at(x_ + 1) > density_.at(x_) ? Side::lower : Side::upper;
    } else {
      return density_.in_x(x_).slope > 0 ? Side::lower : Side::upper;
    }
  }

  [[gnu::noinline]] Number direct(Side side) const {
    if constexpr (Plain::is_discrete) {
      return tail_sum(density_, side == Side::lower ? x_ : x_ + 1, side);
    } else {
      if (density_.at(x_) == -infinity) return from_outside(side);
      return TailIntegral<Family>::from(density_, x_, side, density_.end(side));
    }
  }

  // Where the density is 0, the support may be on that side, on the other, or on both.
  Number from_outside(Side side) const {
    double inside = support_beyond(density_, x_, side);
    const bool is_behind = !std::isnan(support_beyond(density_, x_, opposite(side)));
    if (std::isnan(inside) && !is_behind) {
      inside = support_anywhere(density_);
      if (std::isnan(inside)) return not_a_number;
    }
    if (!(outward(side) * (inside - x_) > 0)) return -infinity;
    if (Plain::choice_count == 0 && !is_behind) return 0.0;
    return TailIntegral<Family>::from(density_, narrowed(density_, {inside, x_}).inside, side,
                                      density_.end(side));
  }

  const RowDensity<Family>& density_;
  double x_;
};

// Writes one row of a shifted form, whose columns hold its log-density on entry. The tail's slope
// in the shift is the density over the tail, and so its other derivatives are differences.
template <std::size_t own_count>
void store_shifted_tail(const Jet<double, dense_slots(own_count)>& tail, Side side, double* row) {
  constexpr std::size_t count = 1 + own_count;
  const auto at = [row](std::size_t column) -> double& { return row[column * block_rows]; };
  const double slope = at(0) > -infinity ? outward(side) * exp(at(0) - value_of(tail)) : 0;
  at(second_column(count, 0, 0)) = slope * (at(1) - slope);
  at(0) = value_of(tail);
  at(1) = slope;
  for (std::size_t i = 0; i < own_count; ++i) {
    at(second_column(count, 1 + i, 0)) = slope * (at(2 + i) - tail.parts[1 + i]);
    at(2 + i) = tail.parts[1 + i];
    for (std::size_t j = 0; j <= i; ++j)
      at(second_column(count, 1 + i, 1 + j)) = tail.parts[second_column(own_count, i, j)];
  }
}

template <class Form>
void numerical_rows(const typename Form::Family& family, std::uint32_t function,
                    const nestim_block& block, std::uint32_t order, double* columns) {
  using Family = typename Form::Family;
  const Side side = function == NESTIM_LOG_CDF ? Side::lower : Side::upper;
  if constexpr (Form::shifted) function_rows<Form, NESTIM_LOG_PDF>(family, block, 2, columns);
  for (std::size_t row = 0; row < block.rows; ++row) {
    const auto argument = arguments_at<Form>(block, row);
    const auto listed = [](auto... own) { return std::array{own...}; };
    const RowDensity<Family> density(family, Form::with_arguments(argument, listed), order > 0);
    const double x = Form::less_shift(block.x[row], argument);
    const Supports<Form> support{value_of(density.end(Side::lower)),
                                 value_of(density.end(Side::upper))};
    if (any(support.start_after(x) || support.end_by(x))) continue;
    const auto tail = NumericalTails<Family>(density, x).tail(side);
    if constexpr (Form::shifted) {
      store_shifted_tail<Form::own_count>(tail, side, columns + row);
    } else {
      for (std::size_t column = 0; column < tail.size; ++column)
        columns[column * block_rows + row] = tail.parts[column];
    }
  }
  fill_outside_support<Form>(family, block, function, column_count(Form::count, order), columns);
}

}  // namespace nestim::detail
