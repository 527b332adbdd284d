// The criteria of docs/reference/strategies.md, by value alone. Each is a weighted sum of log
// densities and of the log probabilities of intervals.
#pragma once

#include "slow_model.hpp"

namespace nestim::reliability {

class SlowCriterion {
 public:
  // The model must outlive it.
  explicit SlowCriterion(const SlowModel& model);

  // Positions are from their origins. Not finite outside the support, or where rounding swamps it.
  double operator()(std::span<const double> theta);

 private:
  // The logarithm of the smaller tail at some point.
  struct Tail {
    double log;
    bool is_upper;
  };
  struct Cell {
    std::size_t lower, upper;  // into the ends
    double weight;             // negative for the window of a truncation
  };
  // Rows that share their distribution.
  struct Group {
    std::size_t level;
    double z;
    std::vector<Value> exact, shifted;
    std::optional<double> shift;  // that `shifted` was made for
    std::vector<double> ends;     // distinct and rising
    std::vector<Cell> cells;
  };
  using Weights = std::map<Range, double>;

  Weights spacings(const Weights& values);
  void add_group(std::size_t level, double z, const Weights& weights);
  Arguments arguments_of(const Group& group, std::span<const double> theta) const;
  double of_exact_values(Group& group, double shift, const double* p) const;
  void add_cells(const Group& group, double shift, const double* p);
  double log_probability(Range ends, Tail lower, Tail upper, const double* p) const;
  double penalty(const Arguments& arguments) const;
  void add(double term);

  const SlowModel& model_;
  const Family& family_;
  std::vector<Group> groups_;
  double constant_ = 0;
  std::vector<Tail> tails_;
  double sum_ = 0, magnitude_ = 0;
};

}  // namespace nestim::reliability
