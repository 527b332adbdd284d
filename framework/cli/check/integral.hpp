// The cdf of a distribution from its density alone: what its other members are held to.
#pragma once

#include <nestim/cli/check/family.hpp>

namespace nestim::check {

class Integral {
 public:
  Integral(const Family& family, const Values& parameters);

  double total() const { return masses_.back(); }
  // Below which each share of the total lies.
  Values quantiles(const Values& shares) const;

 private:
  Values edges_, masses_;
};

// The middles of `count` equal parts of (0, 1). Their quantiles are a sample without noise.
Values even_shares(std::size_t count);

}  // namespace nestim::check
