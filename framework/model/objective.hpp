// An objective without data, in the place of a likelihood. Searches and tests take a change of 1 to
// matter, so they see it divided by a unit, which the solver chooses to suit the point.
#pragma once

#include <nestim/model/likelihood.hpp>

namespace nestim {

class ObjectiveSum final : public Likelihood {
 public:
  ObjectiveSum(const Problem& problem, const Observations& observations);

  void bind() override { unit_ = 1; }
  bool add(const double* theta, Segments segments, nestim_evaluation& total) override;
  bool is_sum_of_squares() const override { return definition_.is_squares; }
  bool is_exact(const double* theta) override;

 private:
  bool add_terms(const double* theta, nestim_evaluation& total);
  void rotate_into_root(nestim_evaluation& total);
  bool add_compiled(const double* theta, nestim_evaluation& total);

  const PlainObjective& definition_;
  std::vector<Tape> tapes_;
  std::vector<double> row_;
  PluginInstance instance_{nullptr, nullptr};
};

}  // namespace nestim
