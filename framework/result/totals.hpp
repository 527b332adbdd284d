// How the models rank over all groups together.
#pragma once

#include <string>
#include <vector>

#include <nestim/result/fit.hpp>

namespace nestim {

struct ModelTotal {
  std::string model;
  std::size_t rank = 0;  // 0: no group has all the models ranked
  double aic = not_a_number, log_jacobian = not_a_number;
  double delta_aic = not_a_number;  // on the response as recorded
  std::size_t best = 0;             // of all groups, those in which it has rank 1
};

// Of the models that are ranked together, under one strategy.
struct ContestTotals {
  std::string subject, strategy;
  // The sums are over the groups in which every model is ranked, save those that never are.
  std::size_t groups = 0;
  std::vector<ModelTotal> models;  // the best first
};

// The fits that are ranked together, by subject and strategy: each list by group, then model.
std::vector<std::vector<const Fit*>> contests_of(const Fits& fits);
// Empty for a model of which nothing is known.
std::string subject_of(const Fit& fit, const Fits& fits);
ContestTotals totals_of(const std::vector<const Fit*>& contest, const Fits& fits);

}  // namespace nestim
