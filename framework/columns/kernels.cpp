#include "kernels.hpp"

#include <array>

#include <nestim/sdk/pack.hpp>
#include <nestim/sdk/plugin.hpp>

namespace nestim {
namespace {

// Reads one pack of a column; past the column's end the lanes hold `fill`.
struct Whole {
  std::size_t first;
  NESTIM_INLINE Pack operator()(const double* column, double /*fill*/ = 0) const {
    return load(column + first);
  }
  NESTIM_INLINE Pack weights(const double* column) const { return column ? (*this)(column) : 1.0; }
  NESTIM_INLINE void write(double* column, Pack pack) const { store(column + first, pack); }
};

struct Tail {
  std::size_t first, count;
  NESTIM_INLINE Pack operator()(const double* column, double fill = 0) const {
    return load(column + first, count, fill);
  }
  NESTIM_INLINE Pack weights(const double* column) const {
    return column ? (*this)(column) : select(first_lanes(count), 1.0, 0.0);
  }
  NESTIM_INLINE void write(double* column, Pack pack) const { store(column + first, count, pack); }
};

template <class Body>
NESTIM_INLINE void each_pack(std::size_t rows, Body body) {
  std::size_t first = 0;
  for (; first + lanes <= rows; first += lanes) body(Whole{first});
  if (first < rows) body(Tail{first, rows - first});
}

// Two running sums, so that one addition need not wait for the last.
template <class Term>
NESTIM_INLINE double sum_packs(std::size_t rows, Term term) {
  Pack even = 0.0;
  Pack odd = 0.0;
  std::size_t first = 0;
  for (; first + 2 * lanes <= rows; first += 2 * lanes) {
    even += term(Whole{first});
    odd += term(Whole{first + lanes});
  }
  if (first + lanes <= rows) {
    even += term(Whole{first});
    first += lanes;
  }
  if (first < rows) odd += term(Tail{first, rows - first});
  return sum_lanes(even + odd);
}

NESTIM_INLINE void describe_with(nestim_sample* sample, const double* weights) {
  const double* const x = sample->x;
  const double some = x[0];
  Pack least = some;
  Pack most = some;
  Pack units = 0.0;
  Pack total = 0.0;
  each_pack(sample->rows, [&](auto at) {
    const Pack value = at(x, some);
    least = min(least, value);
    most = max(most, value);
    units += at.weights(weights);
    total += at.weights(weights) * (value - some);
  });
  sample->min = sample->max = some;
  for (std::size_t lane = 0; lane < lanes; ++lane) {
    sample->min = min(sample->min, least[lane]);
    sample->max = max(sample->max, most[lane]);
  }
  sample->units = sum_lanes(units);
  const double mean = sample->mean = some + sum_lanes(total) / sample->units;

  // Deviations are taken in units of the range, where their cubes cannot overflow.
  const double range = sample->max - sample->min;
  const double per_range = range > 0 ? 1 / range : 0;
  Pack squares = 0.0;
  Pack cubes = 0.0;
  each_pack(sample->rows, [&](auto at) {
    const Pack deviation = (at(x, some) - mean) * per_range;
    const Pack square = at.weights(weights) * deviation * deviation;
    squares += square;
    cubes += square * deviation;
  });
  const double sd = sqrt(sum_lanes(squares) / sample->units);
  sample->sd = sd * range;
  sample->skewness = sd > 0 ? sum_lanes(cubes) / (sample->units * sd * sd * sd) : 0;
}

// Inlined twice, so that the loops without weights do not ask for them.
void describe(nestim_sample* sample) {
  if (sample->weights) return describe_with(sample, sample->weights);
  describe_with(sample, nullptr);
}

void subtract(const double* x, std::size_t rows, double origin, double* result) {
  each_pack(rows, [=](auto at) { at.write(result, at(x) - origin); });
}

bool all_between(const double* x, std::size_t rows, double lower, double upper) {
  Mask inside = first_lanes(lanes);
  each_pack(rows, [&](auto at) { inside = inside && at(x, x[0]) > lower && at(x, x[0]) < upper; });
  return all(inside);
}

void weigh(double* columns, std::size_t count, const double* weights, std::size_t rows) {
  for (double* column = columns; column < columns + count * block_rows; column += block_rows)
    each_pack(rows, [=](auto at) { store(column + at.first, at(column) * at(weights)); });
}

double sum_product(const double* a, const double* b, const double* c, std::size_t rows) {
  if (b && c) return sum_packs(rows, [=](auto at) { return at(a) * at(b) * at(c); });
  const double* const other = b ? b : c;
  if (other) return sum_packs(rows, [=](auto at) { return at(a) * at(other); });
  return sum_packs(rows, [=](auto at) { return at(a); });
}

// With q = 1 / expm1(a - b) and d = a' - b', the result has the gradient a' + q d and the
// Hessian a'' + q (a'' - b'') - q (1 + q) d d'.
void log_difference(double* a, const double* b, std::size_t variables, unsigned order,
                    std::size_t rows) {
  std::array<double, block_rows> odds;
  each_pack(rows, [&](auto at) {
    const Pack share = -expm1(at(b, -1) - at(a));
    store(&odds[at.first], (1.0 - share) / share);
    store(a + at.first, at(a) + log(share));
  });
  if (order == 0) return;
  for (std::size_t first = 0; first < rows; first += lanes) {
    const Pack q = load(&odds[first]);
    // Where b is negligible its derivatives may have overflowed.
    const Mask negligible = q == 0.0;
    const auto blend = [&](std::size_t column, Pack correction) {
      const std::size_t at = column * block_rows + first;
      const Pack difference = select(negligible, 0.0, load(a + at) - load(b + at));
      store(a + at, load(a + at) + q * difference - correction);
      return difference;
    };
    std::array<Pack, NESTIM_MAX_PARAMETERS> d;
    for (std::size_t i = 0; i < variables; ++i) d[i] = blend(1 + i, 0.0);
    for (std::size_t i = 0; order == 2 && i < variables; ++i)
      for (std::size_t j = 0; j <= i; ++j)
        blend(second_column(variables, i, j), (q * d[i]) * ((1.0 + q) * d[j]));
  }
}

double residuals(const double* fitted, const double* response, const double* scale,
                 std::size_t rows, double* result) {
  return sum_packs(rows, [=](auto at) {
    const Pack residual = (at(fitted) - at(response)) * at.weights(scale);
    store(result + at.first, residual);
    return residual * residual;
  });
}

// Divides a column of a block, and the root's entry above it, by their largest, which it returns.
// Where that is next to nothing they become zero.
double normalize(double* column, std::size_t padded, double& above) {
  Pack most = above;
  for (std::size_t i = 0; i < padded; i += lanes) most = max(most, abs(load(column + i)));
  double largest = 0;
  for (std::size_t lane = 0; lane < lanes; ++lane) largest = max(largest, most[lane]);
  const double factor = largest < 1e-300 ? 0 : 1 / largest;
  for (std::size_t i = 0; i < padded; i += lanes) store(column + i, load(column + i) * factor);
  above *= factor;
  return largest;
}

// Householder reflections of the root stacked on the block, one for each column.
void fold(double* root, std::size_t variables, const double* const* jacobian,
          const double* residuals, const double* scale, std::size_t rows, double* scratch) {
  const std::size_t padded = (rows + lanes - 1) / lanes * lanes;
  const auto column = [=](std::size_t index) { return scratch + index * block_rows; };
  for (std::size_t j = 0; j < variables; ++j) {
    each_pack(rows, [&, from = jacobian[j]](auto at) {
      store(column(j) + at.first, from ? at(from) * at.weights(scale) : 0.0);
    });
  }
  each_pack(rows, [&](auto at) { store(column(variables) + at.first, at(residuals)); });

  for (std::size_t j = 0; j < variables; ++j) {
    const double* const pivot = column(j);
    const auto dot_with = [=](const double* other) {
      return sum_packs(padded, [=](auto at) { return at(pivot) * at(other); });
    };
    double* const top = root + j * (variables + 1);
    double squares = top[j] * top[j] + dot_with(pivot);
    // A reflection does not depend on its column's unit, and exp(0.3 year) cannot be squared.
    double unit = 1;
    if (squares < 1e-40 || squares > 1e40) [[unlikely]] {
      unit = normalize(column(j), padded, top[j]);
      squares = top[j] * top[j] + dot_with(pivot);
      if (squares == 0) continue;
    }
    const double length = sqrt(squares);
    const double head = top[j] + length;
    const double inverse = 1 / (length * head);
    for (std::size_t k = j + 1; k <= variables; ++k) {
      double* const other = column(k);
      const double factor = (head * top[k] + dot_with(other)) * inverse;
      top[k] = factor * head - top[k];
      for (std::size_t i = 0; j + 1 < variables && i < padded; i += lanes)
        store(other + i, load(other + i) - factor * load(pivot + i));
    }
    top[j] = length * unit;
  }
}

struct Columns {
  static constexpr auto name = "columns";
  static constexpr auto summary = "the framework's loops over rows";
  static constexpr ColumnKernels functions{sizeof(ColumnKernels), describe,  subtract,
                                           all_between,           weigh,     sum_product,
                                           log_difference,        residuals, fold};
};

}  // namespace
}  // namespace nestim

extern "C" const nestim_plugin nestim_entry =
    nestim::detail::entry<nestim::Columns>(NESTIM_KIND_KERNELS, &nestim::Columns::functions);
