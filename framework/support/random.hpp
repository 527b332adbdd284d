// Counter-based random numbers (Philox4x64-7). A stream is a pure function of its three numbers,
// so a job that names its own stream draws the same values on any thread or process.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace nestim {

class RandomStream {
 public:
  explicit RandomStream(std::uint64_t seed, std::uint64_t stream = 0, std::uint64_t substream = 0)
      : seed_(seed), stream_(stream), substream_(substream) {}

  std::uint64_t bits();
  // In the open interval (0, 1).
  double uniform();
  // The same values as a call of uniform() for each, sooner.
  void fill(std::span<double> values);
  // Each of 0 to n - 1 equally likely; n must be positive.
  std::uint64_t below(std::uint64_t n);

 private:
  using Block = std::array<std::uint64_t, 4>;
  Block next_block();

  std::uint64_t seed_, stream_, substream_;
  std::uint64_t blocks_drawn_ = 0;
  Block block_{};
  std::size_t unused_ = 0;  // words at the end of block_
};

}  // namespace nestim
