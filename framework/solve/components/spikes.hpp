// A density with components has a pole wherever one of them shrinks onto a value, and a spurious
// maximum wherever a few values happen to lie close together (McLachlan and Peel 2000, section
// 3.10). Both are spikes, and neither is an estimate.
#pragma once

#include <nestim/model/model.hpp>

namespace nestim {

class Spikes {
 public:
  explicit Spikes(Model& model);

  // Whether some component is a spike at this point.
  bool at(const Vector& theta);

 private:
  // What the plan leaves a component free to do.
  struct Freedom {
    std::size_t unknowns = 0;
    bool can_shrink = false;
    bool is_restrained = true;             // by bounds, priors or a shared spread
    std::optional<std::size_t> per_level;  // a parameter with which it can shrink in one level
  };
  struct Tally;

  Freedom freedom_of(const nestim_component& component) const;
  double log_stretch(double x) const;
  bool is_surely_none(const Tally& own) const;
  bool is_spike(const Tally& own, const Tally& main, const Freedom& freedom) const;

  Model& model_;

  std::vector<Freedom> freedoms_;
  std::vector<double> columns_;
};

}  // namespace nestim
