// The profile of one coefficient: the nesting recursion with that coefficient held outside.
// Positions are the coefficient's coordinate u.
#pragma once

#include <nestim/inference/region.hpp>

namespace nestim {

// One end of a profile interval, as users see it.
struct End {
  Crossing::Kind kind;
  double value;  // where it is found or open; otherwise, as far as the profile was followed
};

class CoefficientProfile final : public Profile {
 public:
  // Only one may be in use at a time.
  CoefficientProfile(Region& region, std::size_t coefficient);

  Station visit(double position) override;
  void keep() override { point_.save(kept_); }
  void go_back() override;

  // Towards lower or higher values, from where the point stands. Nothing unless that is inside.
  std::optional<End> end(double side, const Rule& rule);
  // Moves the coefficient alone, to just past an end.
  void move_beyond(double value, double estimate);
  double value_at(const Point::Saved& point) const {
    return point.theta[coefficient_] + landscape_.model().origin(coefficient_);
  }
  // The plan's bound on that side, or else the edge of the domain.
  double edge(double side) const;

 private:
  const Local* solve(double tolerance);
  const Local* solve_in_rounds(double tolerance);
  Station station_here(double tolerance);
  double first_step(const Local& start, double direction, const Rule& rule) const;

  Region& region_;
  Landscape& landscape_;
  Point& point_;
  std::size_t coefficient_;
  Chain& chain_;
  unsigned wanted_;
  double aim_ = 0;  // the rise that is sought
  bool is_first_visit_ = false;
  Point::Saved kept_, on_edge_;
};

}  // namespace nestim
