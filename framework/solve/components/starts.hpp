// Descents from every start that a distribution with components has for some rows, and from those
// that the plan's levels, curves and settings call for.
#pragma once

#include <nestim/solve/components/jumps.hpp>
#include <nestim/solve/components/numbering.hpp>

namespace nestim {

class ComponentStarts {
 public:
  // The model must be bound.
  explicit ComponentStarts(Estimation& estimation);

  // Of which the first is where the plan's starts put it, and `guess` where the data alone do.
  const std::vector<Minimum>& minima(const Vector& first, const Start& guess);
  ComponentOrder& numbering() { return numbering_; }
  bool has_met_spikes() const { return has_met_spikes_; }

 private:
  std::vector<Vector> guesses_for(nestim_sample values) const;
  void descend(const Vector& theta);
  void descend_in_each_order(const Vector& theta);
  void restart_in_levels();
  void restart_from_few_rows(const std::vector<Vector>& guesses);
  bool suggest(const nestim_component& component, std::vector<double>& targets) const;

  Estimation& estimation_;
  const Model& model_;
  Sites sites_;
  ComponentOrder numbering_;
  Spikes spikes_;
  Jumps jumps_;
  Multistart multistart_;
  const Start* guess_ = nullptr;
  bool has_met_spikes_ = false;
};

}  // namespace nestim
