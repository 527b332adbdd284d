// All that has been seen of a criterion of one coefficient. Each dip in it is a local minimum, so
// none hides behind a wider one, and none is descended twice.
#pragma once

#include <map>
#include <optional>

namespace nestim {

class Transect {
 public:
  void add(double theta, double value) { spots_.try_emplace(theta, Spot{value, false}); }
  void add_minimum(double theta, double value) { spots_[theta] = {value, true}; }

  // Marks and returns the lowest dip that has not been visited. The criterion may also fall beyond
  // either end, which counts as a dip if one of them is below `promising`.
  std::optional<double> visit_next(double promising);

 private:
  struct Spot {
    double value;
    bool is_visited;
  };

  std::map<double, Spot> spots_;
};

}  // namespace nestim
