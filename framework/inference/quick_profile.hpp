// A profile that takes a short cut, which holds for most coefficients. The others are left to
// CoefficientProfile.
#pragma once

#include <nestim/inference/region.hpp>

namespace nestim {

class QuickProfile : public Profile {
 protected:
  // Nothing unless both ends are found and trusted. `variance` is of the coefficient's coordinate.
  std::optional<Interval> find_interval(Region& region, std::size_t coefficient, double variance,
                                        const Rule& rule);

 private:
  // Goes back to the optimum.
  virtual void start_over() = 0;
  // Whether the short cut held for the last walk.
  virtual bool is_trusted() const = 0;
};

}  // namespace nestim
