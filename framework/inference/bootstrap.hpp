// The parametric bootstrap. Each resample has a random stream of its own, so the results are the
// same wherever and in whatever order they are computed.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include <nestim/inference/cutoff.hpp>
#include <nestim/inference/quantity.hpp>
#include <nestim/inference/request.hpp>
#include <nestim/solve/solver.hpp>
#include <nestim/support/random.hpp>
#include <nestim/support/team.hpp>

namespace nestim {

class Bootstrap {
 public:
  // The first three must outlive it.
  Bootstrap(const Problem& problem, const Strategy& strategy, const Request& request,
            std::size_t threads, Team& team);
  ~Bootstrap();

  // Writes the intervals of a fit that has an optimum, and its standard errors if it has none.
  // `stream` tells its resamples from those of other fits. Returns whole sentences.
  std::string write(Solver& solver, std::span<const Quantity> quantities, const Cutoff& cutoff,
                    std::uint64_t stream, Fit& fit);

 private:
  struct Worker;

  void resample(Worker& worker, RandomStream random, std::span<double> row) const;
  // The column's values in rising order, without those that do not exist.
  std::vector<double> sorted(std::size_t column) const;
  void write_percentiles(std::size_t column, Estimate& estimate) const;
  void write_pivot(const Model& model, std::size_t coefficient, Estimate& estimate) const;
  void write_covariance(Fit& fit) const;
  std::string note_on_missing_values(const Fit& fit, std::size_t fitted) const;

  const Problem& problem_;
  const Strategy& strategy_;
  const Request& request_;
  std::size_t threads_;
  Team& team_;
  std::vector<std::unique_ptr<Worker>> workers_;

  // A row for each resample: the parameters, the derived quantities, and each pivot's limit.
  std::vector<double> table_;
  std::size_t width_ = 0;
  std::vector<std::size_t> pivots_;
  bool meets_rows_ = false;   // an end that is a formula stands on some values
  bool is_on_limit_ = false;  // that, or some pivot
  bool is_interior_ = false;  // the fit, which resamples then start from
  std::vector<double> truth_;
  double tail_ = 0;  // the share of resamples beyond each end
};

}  // namespace nestim
