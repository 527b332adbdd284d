// Finding a support that a family has not declared, from where its density is minus infinity.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <limits>

#include <nestim/sdk/inversion.hpp>
#include <nestim/sdk/numerical/row_density.hpp>

namespace nestim::detail {

// The nearest point of the support that is found on that side of x, or NaN. It is sought at all
// magnitudes on either side of x, of 0, and of each parameter and data column.
template <class Family>
[[gnu::noinline]] double support_beyond(const RowDensity<Family>& density, double x, Side side) {
  constexpr double nearest = 0x1p-48;  // relative to the anchor; 20 rungs then reach 2^9
  constexpr double rung = 8;
  const double end = value_of(density.end(side));
  double found = end;
  const auto seek_near = [&](double anchor) {
    Nodes nodes{.count = std::tuple_size_v<Batch>};
    double distance = nearest * (anchor == 0 ? 1 : abs(anchor));
    for (std::size_t n = 0; n < nodes.count; n += 2, distance *= rung) {
      nodes.x[n] = anchor - distance;
      nodes.x[n + 1] = anchor + distance;
    }
    density.evaluate(nodes);
    for (std::size_t n = 0; n < nodes.count; ++n) {
      const double at = nodes.x[n];
      const bool is_nearer = outward(side) * (at - x) > 0 && outward(side) * (found - at) > 0;
      if (is_nearer && nodes.terms[n] > -infinity) found = at;
    }
  };
  seek_near(x);
  seek_near(0);
  for (const double argument : density.arguments()) seek_near(argument);
  return found == end ? not_a_number : found;
}

// Any point of a support that is near to none of those, or NaN: every 4% from 1e-30 to 1e30.
template <class Family>
[[gnu::noinline]] double support_anywhere(const RowDensity<Family>& density) {
  Nodes nodes{.count = std::tuple_size_v<Batch>};
  for (double size = 1e-30; size < 1e30;) {
    for (std::size_t n = 0; n < nodes.count; n += 2, size *= 1.04) {
      nodes.x[n] = size;
      nodes.x[n + 1] = -size;
    }
    density.evaluate(nodes);
    for (std::size_t n = 0; n < nodes.count; ++n) {
      const double x = nodes.x[n];
      if (nodes.terms[n] > -infinity && x > density.end(Side::lower) &&
          x < density.end(Side::upper))
        return x;
    }
  }
  return not_a_number;
}

// Two points, of which only the first is in the support.
struct Straddle {
  double inside, outside;
};

// Until they are neighbouring doubles.
template <class Family>
[[gnu::noinline]] Straddle narrowed(const RowDensity<Family>& density, Straddle pair) {
  for (;;) {
    const double middle =
        middle_double(min(pair.inside, pair.outside), max(pair.inside, pair.outside));
    if (middle == pair.inside || middle == pair.outside) return pair;
    (density.at(middle) > -infinity ? pair.inside : pair.outside) = middle;
  }
}

// The end on that side which is near to `guess`, or NaN. `width` is less than the support's.
template <class Family>
double end_near(const RowDensity<Family>& density, Side side, double guess, double width) {
  for (; width < infinity; width *= 4) {
    const Straddle pair{guess - outward(side) * width, guess + outward(side) * width};
    if (density.at(pair.inside) > -infinity && density.at(pair.outside) == -infinity)
      return narrowed(density, pair).outside;
  }
  return not_a_number;
}

// The end within a straddle, on that side of x. Its derivatives are central differences.
template <class Family>
[[gnu::noinline]] auto undeclared_end(const RowDensity<Family>& density, double x, Side side,
                                      Straddle pair) {
  constexpr std::size_t count = Family::parameters.size();
  typename RowDensity<Family>::Number end = narrowed(density, pair).outside;
  if (!density.has_derivatives()) return end;

  const double gap = abs(value_of(end) - x);
  std::array<double, count> steps;
  for (std::size_t k = 0; k < count; ++k) {
    double unit = abs(density.arguments()[k]);
    if (Family::parameters[k].role == NESTIM_LOCATION) unit = std::clamp(unit, gap, 1e3 * gap);
    // About the fourth root of rounding, and a power of 2, so that linear ends come out exact.
    steps[k] = std::ldexp(0x1p-13, unit > 0 ? std::ilogb(unit) : 0);
  }
  const double width = 0x1p-13 * gap + epsilon * abs(x) + std::numeric_limits<double>::min();
  const auto rise = [&](std::size_t i, double by_i, std::size_t j, double by_j) {
    auto moved = density.arguments();
    moved[i] += by_i * steps[i];
    moved[j] += by_j * steps[j];
    return end_near(density.with(moved), side, value_of(end), width) - value_of(end);
  };
  for (std::size_t i = 0; i < count; ++i) {
    const double up = rise(i, 1, i, 0);
    const double down = rise(i, -1, i, 0);
    if (up == 0 && down == 0) continue;
    end.parts[1 + i] = (up - down) / (2 * steps[i]);
    end.parts[second_column(count, i, i)] = (up + down) / square(steps[i]);
    for (std::size_t j = 0; j < i; ++j) {
      const double twist =
          rise(i, 1, j, 1) - rise(i, 1, j, -1) - rise(i, -1, j, 1) + rise(i, -1, j, -1);
      end.parts[second_column(count, i, j)] = twist / (4 * steps[i] * steps[j]);
    }
  }
  return end;
}

}  // namespace nestim::detail
