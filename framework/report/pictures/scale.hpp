// Lays a ruler along one side of a plot.
#pragma once

#include <span>

#include <nestim/report/pictures/figure.hpp>

namespace nestim {

struct Tick {
  double position;
  std::string label;
};

class Scale {
 public:
  // It reaches a little beyond `values` at each end that the ruler leaves open.
  Scale(const Ruler& ruler, std::span<const double> values);

  // From 0 to 1 inside the plot. Not finite for a value that has no place on such a scale.
  double position(double value) const { return (spaced(value) - lower_) / (upper_ - lower_); }
  // The same, but a value beyond an end of the scale, such as 0 on a logarithmic one, is at that
  // edge.
  double position_within(double value) const;
  // Between a 0 and the rest of a logarithmic scale; or NaN.
  double position_of_break() const;
  double value_at(double position) const;
  // As many as can be read along so many pixels, side by side or one above the other.
  std::vector<Tick> ticks(double pixels, bool side_by_side) const;

 private:
  double spaced(double value) const;
  std::vector<Tick> at_most(std::size_t count) const;
  std::vector<Tick> evenly(std::size_t count) const;
  std::vector<Tick> by_powers(std::size_t count) const;
  std::vector<Tick> by_probability(std::size_t count) const;
  std::vector<Tick> labelled(std::size_t count) const;
  std::vector<Tick> inside(std::span<const double> values) const;

  const Ruler& ruler_;
  double lower_ = infinity, upper_ = -infinity;  // as spaced
};

bool is_probability_paper(Ruler::Spacing spacing);
// The least of 1, 2 and 5 times a power of ten that is no less than `step`.
double round_step(double step);
// Up to six digits, and powers of ten as superscripts.
std::string tick_label(double value);

}  // namespace nestim
