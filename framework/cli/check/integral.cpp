#include <algorithm>
#include <cmath>

#include <nestim/cli/check/integral.hpp>
#include <nestim/sdk/plugin.hpp>

namespace nestim::check {

// The midpoint rule in the log of the distance from an end, in the log-odds between two, or else in
// asinh x, which reaches long tails and poles alike.
Integral::Integral(const Family& family, const Values& parameters) {
  constexpr double reach = 48;
  constexpr std::size_t cells = 1024 * block_rows;
  constexpr double width = 2 * reach / cells;
  const double lower = family.end(Side::lower, parameters)[0];
  const double upper = family.end(Side::upper, parameters)[0];
  const auto x_at = [&](std::size_t cell, double part) {
    const double t = (static_cast<double>(cell) + part) * width - reach;
    if (upper == infinity) return lower == -infinity ? std::sinh(t) : lower + std::exp(t);
    return lower == -infinity ? upper - std::exp(-t)
                              : std::lerp(lower, upper, 1 / (1 + std::exp(-t)));
  };
  edges_ = {x_at(0, 0)};
  masses_ = {0};
  Values middles(block_rows);
  for (std::size_t first = 0; first < cells; first += block_rows) {
    for (std::size_t row = 0; row < block_rows; ++row) middles[row] = x_at(first + row, 0.5);
    for (const Values& row : family.rows(NESTIM_LOG_PDF, middles, uniform(parameters), 0)) {
      const double edge = x_at(edges_.size(), 0);
      const double mass = std::exp(row[0]) * (edge - edges_.back());
      // Far in a tail, a formula may overflow to NaN where the density is nothing.
      masses_.push_back(masses_.back() + (std::isnan(mass) ? 0 : mass));
      edges_.push_back(edge);
    }
  }
}

Values Integral::quantiles(const Values& shares) const {
  expect(total() > 0 && total() < infinity, "the density has no finite integral");
  Values x = shares;
  for (double& value : x) {
    const double mass = value * total();
    const auto cell = std::ranges::lower_bound(masses_, mass) - masses_.begin() - 1;
    value = std::lerp(edges_[cell], edges_[cell + 1],
                      (mass - masses_[cell]) / (masses_[cell + 1] - masses_[cell]));
  }
  return x;
}

Values even_shares(std::size_t count) {
  Values shares(count);
  for (double rank = 0.5; double& share : shares) share = rank++ / static_cast<double>(count);
  return shares;
}

}  // namespace nestim::check
