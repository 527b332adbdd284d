// Signs that the best curve so far is the best there is. They decide only how long a search goes
// on.
#pragma once

#include <nestim/search/curve/projection.hpp>

namespace nestim {

class Scrutiny {
 public:
  Scrutiny(Landscape& landscape, Projection& projection)
      : landscape_(landscape), projection_(projection) {}

  // What a unit of log-likelihood would be, had the noise been estimated from this fit.
  double unit_at(std::span<const double> theta);
  // Whether the criterion is a bowl for some standard errors around the point, which is lost.
  // If not, a term is barely seen or mimics another, and other valleys may be as deep.
  bool is_firm(Chain& chain, double unit);
  // Whether residuals that are neighbours in a predictor agree no more than noise would.
  bool leaves_only_noise(std::span<const double> theta);

 private:
  Landscape& landscape_;
  Projection& projection_;
};

}  // namespace nestim
