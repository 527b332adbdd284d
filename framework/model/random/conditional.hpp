// Each row's log-likelihood given its deviations, under any family, formula and censoring. Rows of
// different levels share a block, so that small levels waste none of the vectorized kernels.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include <nestim/model/observations.hpp>

namespace nestim {

// The terms of the log-likelihood: one for each row, and one more for its window of truncation.
// Threads may share it.
struct ConditionalRows {
  // At most block_rows terms of one kind and one batch.
  struct Run {
    Known known;
    bool is_window;
    std::size_t batch, first, count;
  };

  // Sorts the terms by batch, then kind, then key. Both spans have an entry for each row of the
  // observations, or are empty for zeros.
  void arrange(const Problem& problem, const Observations& observations,
               std::span<const std::uint32_t> batch_of_row = {},
               std::span<const std::uint32_t> key_of_row = {});

  std::vector<Run> runs;
  // What the values are measured from, and the parameter that is then measured from it too.
  double origin = 0;
  std::size_t intercept = 0;
  // For each term. `row` is that of the observations; the others are empty where none applies.
  std::vector<std::uint32_t> row, cell;
  std::vector<double> x, upper, weights, sigma;
  std::vector<std::vector<double>> predictors, inputs;  // as in Columns
};

// It belongs to one thread.
class ConditionalDensity {
 public:
  // All three must outlive it.
  ConditionalDensity(const Problem& problem, const Observations& observations,
                     const ConditionalRows& rows);
  ~ConditionalDensity();

  // Takes a working point, as MarginalLikelihood defines it. It must stay valid.
  void set(const double* phi);
  // The log-likelihood of each of the run's terms, times its weight, and its derivatives up to
  // `order` in the `variables`: indices into Problem::parameters, with a random one on its working
  // scale, so that its derivatives are also those in its deviation. `deviations` has the run's
  // values for each of RandomEffects::parameters.
  //
  // The columns are in the order of column_count() and second_column() over the variables. One that
  // is null is zero. They last until the next call. A term that is impossible is not finite, and
  // leaves the others as they are.
  const double* const* evaluate(const ConditionalRows::Run& run, const double* const* deviations,
                                std::span<const std::size_t> variables, unsigned order);
  // The same for one of the family's arguments, with two derivatives and without weights.
  const double* const* evaluate_argument(const ConditionalRows::Run& run,
                                         const double* const* deviations,
                                         std::span<const std::size_t> variables,
                                         std::size_t argument);

 private:
  class Work;
  std::unique_ptr<Work> work_;
};

}  // namespace nestim
