#include <cmath>
#include <numeric>

#include <nestim/study/diagnostics/empirical.hpp>

#include "fit/fixtures.hpp"

namespace nestim::test {
namespace {

double cdf_at(std::span<const Mass> masses, double x) {
  double total = 0;
  for (const Mass& mass : masses) total += mass.upper <= x ? mass.amount : 0;
  return total;
}

bool covers(const Mass& row, double x) {
  return x == row.upper || (x > row.lower && x < row.upper);
}

TEST_CASE("with right censoring and counts the estimate is Kaplan and Meier's") {
  // 7 units: 2 fail at 1, where 1 leaves; 1 fails at 3; 1 leaves at 4; 1 fails at 5; 1 leaves at 6.
  const std::vector<Mass> masses = estimate_masses({{5, 5, 1},
                                                    {1, infinity, 1},
                                                    {1, 1, 2},
                                                    {4, infinity, 1},
                                                    {3, 3, 1},
                                                    {6, infinity, 1},
                                                    {2, 2, 0}});
  CHECK(cdf_at(masses, 1) == near(2.0 / 7));
  CHECK(cdf_at(masses, 3) == near(1 - 5.0 / 7 * 3 / 4));
  CHECK(cdf_at(masses, 100) == near(1 - 5.0 / 7 * 3 / 4 / 2));
  const std::vector<Xy> positions = plotting_positions(masses);
  REQUIRE(positions.size() == 3);
  CHECK(positions[0].y == near(1.0 / 7));
}

TEST_CASE("with any censoring, no move of probability would raise the likelihood") {
  for (std::uint64_t seed = 1; seed <= 20; ++seed) {
    RandomStream random(seed);
    std::vector<Mass> rows;
    double units = 0;
    for (int row = 0; row < 30; ++row) {
      const double x = std::floor(12 * random.uniform());
      const double count = std::ceil(3 * random.uniform());
      const std::array<Mass, 4> kinds{{{x, x, count},
                                       {x, infinity, count},
                                       {-infinity, x, count},
                                       {x, x + std::ceil(4 * random.uniform()), count}}};
      rows.push_back(kinds[row % 4]);
      units += count;
    }
    const std::vector<Mass> masses = estimate_masses(rows);
    CHECK(cdf_at(masses, infinity) == near(1));
    for (int half = -2; half < 34; ++half) {
      double slope = 0;  // of the log-likelihood, as probability moves to this value
      for (const Mass& row : rows) {
        double probability = 0;
        for (const Mass& mass : masses) probability += covers(row, mass.upper) ? mass.amount : 0;
        if (covers(row, half / 2.0)) slope += row.amount / probability;
      }
      CHECK(slope < units * 1.001);
    }
  }
}

TEST_CASE("a histogram has the area of what it holds, and no comb from rounding") {
  std::vector<Mass> rows{{1e6, 1e6, 10}};
  for (int step = 0; step < 99; ++step) rows.push_back({step / 10.0, step / 10.0, 10});
  const Histogram bars = histogram_of(estimate_masses(rows), 1000);
  CHECK(bars.beyond == near(0.01));
  CHECK(std::reduce(bars.densities.begin(), bars.densities.end()) * bars.width == near(0.99));
  for (std::size_t bar = 0; bar + 1 < bars.densities.size(); ++bar)
    CHECK(bars.densities[bar] == near(0.1));
}

TEST_CASE("thinning keeps both tails") {
  std::vector<Xy> positions(100'000);
  for (std::size_t i = 0; i < positions.size(); ++i) positions[i].x = static_cast<double>(i);
  const std::vector<Xy> kept = thin_positions(positions, 250);
  CHECK(kept.size() <= 250);
  CHECK(kept[5].x == 5);
  CHECK(kept.back().x == 99'999);
}

}  // namespace
}  // namespace nestim::test
