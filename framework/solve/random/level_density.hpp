// The log-likelihood of each level's rows, as its deviations move from their modes. Those of the
// other columns stay where they are.
#pragma once

#include <nestim/model/model.hpp>
#include <nestim/model/random/conditional.hpp>
#include <nestim/model/random/working_point.hpp>

namespace nestim {

class LevelDensity {
 public:
  // The model must outlive it.
  LevelDensity(const Model& model, const Vector& theta) : LevelDensity(model, theta, theta) {}
  // With the modes of another point.
  LevelDensity(const Model& model, const Vector& theta, const Vector& of_modes);

  // False if there are no modes.
  bool exists() const { return !modes_.empty(); }
  // Chooses a line for every level of a term: along one effect, with the others following as their
  // correlations say. Gives each level's mode on it, in sds; or nothing, if the sd is 0.
  std::vector<double> aim(std::size_t term, std::size_t effect);
  // Of all the rows, at the modes.
  double at_modes();
  // For each level, at its own place on that line.
  std::vector<double> at(const std::vector<double>& places);

 private:
  const Model& model_;
  const RandomEffects& random_;
  WorkingPoint point_;
  ConditionalRows rows_;
  std::optional<ConditionalDensity> density_;
  std::vector<TermModes> modes_;

  std::size_t term_ = 0;
  std::vector<double> way_, starts_;  // of the line: by effect, and by level
};

}  // namespace nestim
