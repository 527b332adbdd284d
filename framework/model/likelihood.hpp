// Minus the log-probability of the observations under any distribution. Censoring, counts and
// truncation are handled here, once.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include <nestim/model/arguments.hpp>

namespace nestim {

class Likelihood {
 public:
  Likelihood(const Problem& problem, const Observations& observations, RowArguments& arguments);

  // After the observations have changed.
  void bind();
  // Their summary, with the rows that stand in for them where the distribution has such.
  nestim_sample condensed_summary() const;

  // Each adds to `total`, and gives false where the result is not finite.
  bool add(const double* theta, nestim_evaluation& total);
  // As nestim_model.add_cells.
  bool add_cells(const double* theta, std::span<const double> cuts, const double* weights,
                 nestim_evaluation& total);

  // Until it is called with 0, add() includes a barrier: (margin / gap)^2 for each row, where the
  // gap is from its shift up to its value.
  void keep_shift_clear(double margin) { margin_ = margin; }

  // The function's columns for rows whose arguments are loaded.
  bool rows(std::uint32_t function, const double* x, std::size_t count, unsigned order,
            double* columns) const;

 private:
  // As Distribution::condense, and then the least value, which only tests the support.
  struct StandIn {
    std::array<double, 3> x, weights;
    double constant;
    std::size_t rows;  // that it stands for
  };

  std::optional<StandIn> condense(const Segment& segment) const;
  const StandIn* stand_in_for(const Segment& segment) const;
  bool add_barrier(const double* theta, nestim_evaluation& total);
  bool sum_segment(const Segment& segment, unsigned order);
  bool segment_rows(const Segment& segment, std::size_t first, std::size_t count, unsigned order);
  bool interval_rows(const double* lower, const double* upper, std::size_t count, unsigned order);
  bool mend_narrow_cells(std::span<const double> cuts, std::size_t first, std::size_t count,
                         unsigned order);
  bool finish(nestim_evaluation& total) const;
  std::size_t columns_at(unsigned order) const {
    return column_count(problem_.arguments.size(), order);
  }

  const Problem& problem_;
  const Observations& observations_;
  RowArguments& arguments_;
  bool has_fused_sum_;
  std::vector<StandIn> stand_ins_;  // for the exact rows of each cell
  double margin_ = 0;
  std::vector<double> columns_, other_columns_, spare_columns_, carried_;
};

}  // namespace nestim
