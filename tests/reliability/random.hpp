// The sweeps' own random numbers, so that a change to RandomStream leaves their samples alone.
#pragma once

#include <cstdint>

#include <nestim/support/philox.hpp>

namespace nestim::reliability {

class Random {
 public:
  Random(std::uint64_t seed, std::uint64_t stream) : seed_(seed), stream_(stream) {}

  // In the open interval (0, 1).
  double uniform() { return (static_cast<double>(bits() >> 12U) + 0.5) * 0x1p-52; }
  // For an n that is so small that the remainder's bias does not show.
  std::uint64_t below(std::uint64_t n) { return bits() % n; }

 private:
  std::uint64_t bits() {
    const auto block = philox({drawn_ / 4, stream_, 0, 0}, {seed_, 0});
    return block[drawn_++ % 4];
  }

  std::uint64_t seed_, stream_, drawn_ = 0;
};

}  // namespace nestim::reliability
