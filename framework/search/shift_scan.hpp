// Follows the profile of a shift over log(min x - shift), from next to the least value to where the
// family has become its limit, and finds every local optimum on the way. The likelihood of most
// shifted families has a pole at the least value, so "lowest value wins" would be the wrong rule,
// and only such a scan can show that no estimate exists.
#pragma once

#include <vector>

#include <nestim/search/start.hpp>

namespace nestim {

class ShiftScan {
 public:
  enum class Outcome {
    optimum,    // inside, or on a bound of the plan
    plateau,    // the criterion does not depend on the shift
    corner,     // a minimum at which the slope jumps
    edge,       // the criterion levels off at the least value
    pole,       // it falls without limit there
    far_limit,  // it falls all the way as the shift goes down
    failed      // it is not finite
  };

  ShiftScan(Landscape& landscape, Start& start) : landscape_(landscape), start_(start) {}

  // The point must stand at the start, and is left at the outcome if that is an optimum, a plateau,
  // a corner or an edge.
  Outcome run(std::size_t shift);
  // Whether the plan constrains a scale, which then cannot follow the shift, so that the profile
  // has narrow dips.
  bool is_strained() const;

 private:
  struct Station {
    double u, value, slope, curvature;
    std::size_t saved;
  };

  void measure_range();
  std::optional<Station> visit(double u, double tolerance = 1e-3);
  void resume_at(const Station& station);
  void sweep(Station from, double direction);
  void look_beside_corners();
  static std::optional<double> doubtful_between(const Station& left, const Station& right);
  void look_between();
  Station close_in(Station left, Station right);
  bool find_plateau();
  Outcome choose();
  Outcome near_end();

  Landscape& landscape_;
  Start& start_;
  std::size_t shift_ = 0;
  Chain* profile_ = nullptr;
  // Values of u: where the gap is one standard deviation, and the second least value.
  double u_of_spread_ = 0, u_of_neighbour_ = 0, u_nearest_ = 0;
  std::vector<Station> stations_;
  std::vector<double> corners_;
  std::vector<Point::Saved> saved_;
  std::size_t saved_count_ = 0;
};

}  // namespace nestim
