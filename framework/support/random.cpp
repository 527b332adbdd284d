#include <bit>

#include <nestim/support/philox.hpp>
#include <nestim/support/random.hpp>

namespace nestim {
namespace {

// The midpoint of one of 2^52 equal cells: the top bits as a number in [1, 2), moved down exactly.
double to_uniform(std::uint64_t bits) {
  return std::bit_cast<double>(bits >> 12 | std::bit_cast<std::uint64_t>(1.0)) - (1 - 0x1p-53);
}

}  // namespace

[[gnu::always_inline]] inline RandomStream::Block RandomStream::next_block() {
  return philox({blocks_drawn_++, stream_, substream_, 0}, {seed_, 0});
}

std::uint64_t RandomStream::bits() {
  if (unused_ == 0) {
    block_ = next_block();
    unused_ = block_.size();
  }
  return block_[block_.size() - unused_--];
}

double RandomStream::uniform() { return to_uniform(bits()); }

void RandomStream::fill(std::span<double> values) {
  std::size_t i = 0;
  while (i < values.size() && unused_ > 0) values[i++] = uniform();
  while (i + block_.size() <= values.size()) {
    const Block block = next_block();
#pragma GCC unroll 4
    for (const std::uint64_t word : block) values[i++] = to_uniform(word);
  }
  while (i < values.size()) values[i++] = uniform();
}

std::uint64_t RandomStream::below(std::uint64_t n) {
  // Without the lowest 2^64 mod n words, every remainder is as frequent as any other.
  const std::uint64_t surplus = -n % n;
  std::uint64_t word = bits();
  while (word < surplus) word = bits();
  return word % n;
}

}  // namespace nestim
