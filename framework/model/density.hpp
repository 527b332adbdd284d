// The likelihood under any distribution. Censoring, counts and truncation are handled here, once.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include <nestim/model/likelihood.hpp>

namespace nestim {

class Density final : public Likelihood {
 public:
  Density(const Problem& problem, const Observations& observations);

  void bind() override;
  bool add(const double* theta, Segments segments, nestim_evaluation& total) override;
  // As nestim_model.add_cells.
  bool add_cells(const double* theta, std::span<const double> cuts, const double* weights,
                 nestim_evaluation& total);
  // Sets a coefficient of an identical model to the family's closed-form optimum given the others.
  bool solve_conditional(std::size_t coefficient, double* theta) const;

  // The observations' summary, with the rows that stand in for them where the family has such.
  nestim_sample condensed_summary() const;

  // The function's columns for rows whose arguments are loaded.
  bool rows(std::uint32_t function, const double* x, std::size_t count, unsigned order,
            double* columns) const;

  // Each row's term of the log-likelihood, for a loaded block from `offset` in its segment. They
  // last until the next evaluation. Null if there are none.
  const double* log_terms(const Segment& segment, std::size_t offset, std::size_t count);

 private:
  // As Distribution::condense, and then the least value, which only tests the support.
  struct StandIn {
    std::array<double, 3> x, weights;
    double constant;
    std::size_t first, rows;  // that it stands for
  };

  std::optional<StandIn> condense(const Segment& segment) const;
  const StandIn* stand_in_for(const Segment& segment) const;

  void allocate_columns();
  bool sum_segment(const Segment& segment, unsigned order);
  bool segment_rows(const Segment& segment, std::size_t first, std::size_t count, unsigned order);
  bool mend_narrow_cells(std::span<const double> cuts, std::size_t first, std::size_t count,
                         unsigned order);
  bool finish(nestim_evaluation& total) const;
  std::size_t columns_at(unsigned order) const {
    return column_count(problem_.arguments.size(), order);
  }

  bool has_fused_sum_;
  double cancellation_ = 0;         // by how much the last interval's probability has lost digits
  std::vector<StandIn> stand_ins_;  // for the exact rows of each cell

  std::vector<double> columns_, other_columns_, spare_columns_, carried_;
};

}  // namespace nestim
