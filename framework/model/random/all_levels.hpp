// What the likelihoods share that integrate over all levels at once.
#pragma once

#include <vector>

#include <nestim/model/random/precision.hpp>

namespace nestim {

class AllLevelsMarginal : public MarginalLikelihood {
 public:
  void bind() final;
  std::optional<std::string> objection() const final;

 protected:
  // An entry of L, between two effects, and its place in phi.
  struct RootEntry {
    std::size_t row, column, place;
  };
  // In units of a variable's scale. Central differences then keep about eight digits.
  static constexpr double difference_step = 1e-4;

  AllLevelsMarginal(const Problem& problem, const Observations& observations);

  virtual void bind_rows() = 0;
  void set_root(const double* phi, double unit = 1);
  // From the modes of u and the factor there, whose L is in that unit.
  std::vector<TermModes> modes_from(const std::vector<double>& u, double unit = 1);
  // Differences leave the two halves a little apart.
  static void symmetrize(std::vector<double>& hessian, std::size_t size);

  JointPrecision precision_;
  std::vector<RootEntry> entries_;

 private:
  void add_covariances(double unit, std::vector<TermModes>& all);

  bool is_too_large_ = false;
};

}  // namespace nestim
