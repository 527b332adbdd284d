#include "kernels.hpp"

#include <algorithm>
#include <array>
#include <numbers>
#include <type_traits>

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

// From deviations about `centre`, in multiples of `unit`. False if those suited the values so badly
// that digits were lost.
NESTIM_INLINE bool describe_about(nestim_sample& sample, const double* weights, double centre,
                                  double unit) {
  const double* const x = sample.x;
  const double some = x[0];
  const double per_unit = 1 / unit;
  Pack least = some;
  Pack most = some;
  std::array<Pack, 4> powers{};
  each_pack(sample.rows, [&](auto at) {
    const Pack value = at(x, some);
    least = min(least, value);
    most = max(most, value);
    const Pack deviation = (value - centre) * per_unit;
    const Pack weighted = at.weights(weights) * deviation;
    const Pack square = weighted * deviation;
    if (weights) powers[0] += at.weights(weights);
    powers[1] += weighted;
    powers[2] += square;
    powers[3] += square * deviation;
  });
  sample.min = sample.max = some;
  for (std::size_t lane = 0; lane < lanes; ++lane) {
    sample.min = min(sample.min, least[lane]);
    sample.max = max(sample.max, most[lane]);
  }
  sample.units = weights ? sum_lanes(powers[0]) : static_cast<double>(sample.rows);
  const double offset = sum_lanes(powers[1]) / sample.units;
  const double variance = sum_lanes(powers[2]) / sample.units - offset * offset;
  const double third =
      sum_lanes(powers[3]) / sample.units - offset * (3 * variance + offset * offset);
  const double sd = sqrt(max(variance, 0.0));
  sample.mean = centre + offset * unit;
  sample.sd = sd * unit;
  sample.skewness = sd > 0 ? third / (sd * sd * sd) : 0;
  return offset * offset < 16 * variance && variance > 1e-100 && variance < 1e100;
}

// The first value is nearly always near enough to the mean, and then one pass does.
NESTIM_INLINE void describe_with(nestim_sample* sample, const double* weights) {
  double centre = sample->x[0];
  double unit = 1;
  for (int pass = 0; pass < 2 && !describe_about(*sample, weights, centre, unit); ++pass) {
    if (sample->max == sample->min) return;
    centre = sample->mean;
    unit = sample->max - sample->min;
  }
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

// Sets `count` columns to value(which of them, at), and takes their products with column `partner`
// in the same pass. The partner is the first of them, or one that has been set already.
template <std::size_t count, class Value>
NESTIM_INLINE void set_tile(double* columns, const double* partner, std::size_t rows,
                            double* products, Value value) {
  std::array<Pack, count> sums{};
  each_pack(rows, [&](auto at) NESTIM_INLINE_LAMBDA {
    std::array<Pack, count> packs;
#pragma GCC unroll 4
    for (std::size_t k = 0; k < count; ++k) packs[k] = value(k, at);
#pragma GCC unroll 4
    for (std::size_t k = 0; k < count; ++k) store(columns + k * block_rows + at.first, packs[k]);
    const Pack other = load(partner + at.first);
#pragma GCC unroll 4
    for (std::size_t k = 0; k < count; ++k) sums[k] += other * packs[k];
  });
#pragma GCC unroll 4
  for (std::size_t k = 0; k < count; ++k) products[k] = sum_lanes(sums[k]);
}

// Calls body(first, count) for tiles of columns whose sums fit in registers.
template <class Body>
NESTIM_INLINE void each_tile(std::size_t first, std::size_t end, Body body) {
  for (; first + 4 <= end; first += 4) body(first, std::integral_constant<std::size_t, 4>());
  if (end - first == 3) body(first, std::integral_constant<std::size_t, 3>());
  if (end - first == 2) body(first, std::integral_constant<std::size_t, 2>());
  if (end - first == 1) body(first, std::integral_constant<std::size_t, 1>());
}

void add_products(const double* a, const double* b, const double* const* others, std::size_t count,
                  std::size_t rows, double* totals) {
  std::array<double, block_rows> weights;
  if (b) each_pack(rows, [&](auto at) { store(&weights[at.first], at(a) * at(b)); });
  const double* const common = b ? weights.data() : a;
  constexpr std::size_t batch = 16;
  for (std::size_t next = 0; next < count;) {
    std::array<std::size_t, batch> present;
    std::size_t found = 0;
    for (; next < count && found < batch; ++next)
      if (others[next]) present[found++] = next;
    each_tile(0, found, [&](std::size_t first, auto tile) {
      constexpr std::size_t width = decltype(tile)::value;
      std::array<const double*, width> columns;
      for (std::size_t k = 0; k < width; ++k) columns[k] = others[present[first + k]];
      std::array<Pack, width> sums{};
      each_pack(rows, [&](auto at) NESTIM_INLINE_LAMBDA {
        const Pack weight = at(common);
#pragma GCC unroll 4
        for (std::size_t k = 0; k < width; ++k) sums[k] += weight * at(columns[k]);
      });
      for (std::size_t k = 0; k < width; ++k) totals[present[first + k]] += sum_lanes(sums[k]);
    });
  }
}

void unlink(LinkFunction link, const double* predictor, std::size_t rows, double* columns) {
  const auto write = [=](auto inverse) {
    each_pack(rows, [=](auto at) {
      const std::array<Pack, 3> parts = inverse(at(predictor, predictor[0]));
      for (std::size_t k = 0; k < parts.size(); ++k)
        store(columns + k * block_rows + at.first, parts[k]);
    });
  };
  if (link == LinkFunction::log) {
    write([](Pack x) {
      const Pack value = exp(x);
      return std::array{value, value, value};
    });
  } else if (link == LinkFunction::logit) {
    write([](Pack x) {
      const Pack small = exp(-abs(x));
      const Pack share = 1.0 / (1.0 + small);
      const Pack value = select(x > 0.0, share, small * share);
      const Pack slope = small * share * share;
      return std::array{value, slope, slope * (1.0 - 2.0 * value)};
    });
  } else {
    write([](Pack x) {
      const Pack slope = std::numbers::inv_sqrtpi / std::numbers::sqrt2 * exp(-0.5 * x * x);
      return std::array{0.5 * erfc(x * (-0.5 * std::numbers::sqrt2)), slope,
                        select(slope > 0.0, -x * slope, 0.0)};
    });
  }
}

void chain(double* columns, std::size_t variables, std::size_t k, const double* inner,
           unsigned order, std::size_t rows) {
  const double* const slope = inner + block_rows;
  double* const first = columns + (1 + k) * block_rows;
  for (std::size_t j = 0; order == 2 && j < variables; ++j) {
    double* const second =
        columns + second_column(variables, std::max(j, k), std::min(j, k)) * block_rows;
    each_pack(rows, [=](auto at) {
      const Pack once = at(second) * at(slope);
      store(second + at.first,
            j == k ? once * at(slope) + at(first) * at(slope + block_rows) : once);
    });
  }
  weigh(first, 1, slope, rows);
}

// Householder reflections of the root stacked on the block, one for each column. Each pass over the
// rows applies one reflection and takes the products that the next one needs.
void fold(double* root, std::size_t variables, const double* const* jacobian,
          const double* residuals, const double* scale, std::size_t rows, double* scratch) {
  static constexpr std::array<double, block_rows> zeros{};
  const std::size_t padded = (rows + lanes - 1) / lanes * lanes;
  const std::size_t end = variables + 1;
  const auto column = [=](std::size_t index) { return scratch + index * block_rows; };
  double* const products = column(end);
  each_tile(0, end, [&](std::size_t first, auto count) {
    // Of one size for all tiles: GCC merges the subscripts of several sizes, and then warns of
    // them.
    std::array<const double*, 4> from{};
    static_assert(count <= 4);
    for (std::size_t k = 0; k < count; ++k) {
      from[k] = first + k < variables ? jacobian[first + k] : residuals;
      if (!from[k]) from[k] = zeros.data();
    }
    const auto set = [&](auto value) NESTIM_INLINE_LAMBDA {
      set_tile<count>(column(first), column(0), rows, products + first, value);
    };
    if (!scale) return set([=](std::size_t k, auto at) { return at(from[k]); });
    set([=](std::size_t k, auto at) {
      return first + k < variables ? at(from[k]) * at(scale) : at(from[k]);
    });
  });

  for (std::size_t j = 0; j < variables; ++j) {
    const double* const pivot = column(j);
    double* const top = root + j * end;
    double squares = top[j] * top[j] + products[j];
    // A reflection does not depend on its column's unit, and exp(0.3 year) cannot be squared.
    double unit = 1;
    if (!(squares > 1e-40 && squares < 1e40)) [[unlikely]] {
      unit = normalize(column(j), padded, top[j]);
      for (std::size_t k = j; k < end; ++k)
        products[k] = sum_product(pivot, column(k), nullptr, padded);
      squares = top[j] * top[j] + products[j];
    }
    const double length = sqrt(squares);
    const double head = top[j] + length;
    const double inverse = squares == 0 ? 0 : 1 / (length * head);
    for (std::size_t k = j + 1; squares != 0 && k < end; ++k) {
      products[k] = (head * top[k] + products[k]) * inverse;
      top[k] = products[k] * head - top[k];
    }
    top[j] = length * unit;
    if (j + 1 == variables) return;
    each_tile(j + 1, end, [&](std::size_t first, auto count) {
      std::array<double, count> factors;
      for (std::size_t k = 0; k < count; ++k) factors[k] = products[first + k];
      set_tile<count>(column(first), column(j + 1), padded, products + first,
                      [=, others = column(first)](std::size_t k, auto at) {
                        return at(others + k * block_rows) - factors[k] * at(pivot);
                      });
    });
  }
}

struct Columns {
  static constexpr auto name = "columns";
  static constexpr auto summary = "the framework's loops over rows";
  static constexpr ColumnKernels functions{
      sizeof(ColumnKernels), describe, subtract, all_between,    weigh,     sum_product,
      add_products,          unlink,   chain,    log_difference, residuals, fold};
};

}  // namespace
}  // namespace nestim

extern "C" const nestim_plugin nestim_entry =
    nestim::detail::entry<nestim::Columns>(NESTIM_KIND_KERNELS, &nestim::Columns::functions);
