// Starts for a model with random effects: from the fit that pools the groups, and from fits of some
// groups apart.
#pragma once

#include <nestim/solve/solver.hpp>

namespace nestim {

class RandomStart {
 public:
  explicit RandomStart(Estimation& estimation);

  // Fits the pooled model, and gives every coefficient.
  Vector first();

  // The rest is of the same sample.
  // What first() gave, which the plan's starts may have replaced.
  const Vector& from_pooled() const { return first_; }
  // Where the pooled model has equivalent or rival optima, the deviations may tell them apart.
  std::vector<Vector> from_pooled_rivals();
  // The medians and spreads of some groups' own fits. Nothing for a model that is linear in its
  // effects, or whose groups cannot be fitted.
  std::optional<Vector> from_groups();
  // Of the fit that pools the groups, which is this model with every sd at 0.
  const Diagnosis& pooled_diagnosis() const { return pooled_.diagnosis(); }
  // Of an sd: the standard error that a typical level would give its deviation.
  double unit_of(std::size_t coefficient) const { return units_[coefficient]; }

 private:
  Vector whole_of(const Vector& pooled);
  Vector with_spreads(Vector theta);
  std::vector<Vector> fit_some_groups();

  Model& model_;
  const RandomEffects& random_;
  Strategy strategy_;
  Solver pooled_, apart_;
  Vector first_, units_;
};

}  // namespace nestim
