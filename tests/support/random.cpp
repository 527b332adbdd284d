#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <vector>

#include <doctest/doctest.h>

#include <nestim/support/random.hpp>

using namespace nestim;

TEST_CASE("the generator gives Random123's known answer for a zero key and counter") {
  RandomStream stream(0);
  CHECK(stream.bits() == 0x5dc8ee6268ec62cd);
  CHECK(stream.bits() == 0x139bc570b6c125a0);
}

TEST_CASE("it gives Random123's first two blocks for a stream with three numbers") {
  RandomStream stream(0x123456789abcdef, ~std::uint64_t{0}, 77);
  for (const std::uint64_t word :
       {0x77c30ce8182d9777UL, 0xcf9178056a921465UL, 0x962e5ac7b54b9a25UL, 0xaf849ab72c3967deUL,
        0xca037a7d807b3cc7UL, 0x7776ea8a1be64392UL, 0x861e5522d3dd1730UL, 0x6674a7246741e847UL})
    CHECK(stream.bits() == word);
}

TEST_CASE("each of a stream's three numbers matters") {
  std::set<double> firsts;
  for (std::uint64_t i = 0; i < 64; ++i)
    firsts.insert(RandomStream(i % 4, i / 4 % 4, i / 16).uniform());
  CHECK(firsts.size() == 64);
}

TEST_CASE("filling gives the values of single draws, in pieces of any length") {
  RandomStream bulk(1, 2, 3);
  RandomStream single(1, 2, 3);
  for (std::size_t length = 0; length < 20; ++length) {
    std::vector<double> values(length);
    bulk.fill(values);
    for (const double value : values) CHECK(value == single.uniform());
  }
}

TEST_CASE("uniform values pass a Kolmogorov-Smirnov test") {
  constexpr double n = 50000;
  std::vector<double> values(static_cast<std::size_t>(n));
  RandomStream(7).fill(values);
  std::ranges::sort(values);
  double distance = 0;
  for (double rank = 0; const double value : values)
    distance = std::max(distance, std::abs(value - ++rank / n));
  CHECK(values.front() > 0);
  CHECK(values.back() < 1);
  CHECK(distance * std::sqrt(n) < 1.63);  // the 1% point
}

TEST_CASE("below is even where a plain remainder would not be") {
  constexpr std::uint64_t third = std::uint64_t{1} << 62;
  RandomStream stream(3);
  std::array<int, 3> counts{};
  for (int i = 0; i < 30000; ++i) ++counts.at(stream.below(3 * third) / third);
  for (const int count : counts) CHECK(std::abs(count - 10000) < 300);
  CHECK(stream.below(1) == 0);
}
