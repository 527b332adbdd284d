// The derivatives of objectives, against long doubles that are differenced here.
#include <cmath>
#include <cstdlib>
#include <functional>
#include <new>
#include <vector>

#include <doctest/doctest.h>

#include <nestim/sdk/bessel.hpp>
#include <nestim/sdk/incomplete_beta.hpp>
#include <nestim/sdk/objective.hpp>

namespace {
std::size_t allocations = 0;
}  // namespace

void* operator new(std::size_t size) {
  ++allocations;
  if (void* memory = std::malloc(size + 1)) return memory;
  throw std::bad_alloc();
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }

namespace nestim {
namespace {

using Values = std::vector<double>;
using Longs = std::vector<long double>;
using Slow = std::function<long double(const Longs&)>;

constexpr unsigned to_hessian = NESTIM_GRADIENT | NESTIM_HESSIAN;
constexpr unsigned to_root = NESTIM_GRADIENT | NESTIM_ROOT;

template <class Author>
struct Instance {
  static constexpr const nestim_function& table = detail::objective_table<Author>;

  explicit Instance(double option = 0) { REQUIRE(table.create(&option, &instance) == NESTIM_OK); }
  ~Instance() { table.destroy(instance); }
  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;

  nestim_status at(const Values& x, unsigned wanted) {
    gradient.assign(x.size(), 0);
    hessian.assign(x.size() * x.size(), 0);
    root.assign(x.size() * (x.size() + 1), 0);
    total = {sizeof(total), wanted, 0, 0, gradient.data(), hessian.data(), root.data()};
    return table.evaluate(instance, x.data(), &total);
  }
  // Of two columns of the root.
  double product(std::size_t i, std::size_t j) const {
    const std::size_t size = gradient.size();
    double sum = 0;
    for (std::size_t k = 0; k < size; ++k)
      sum += root[k * (size + 1) + i] * root[k * (size + 1) + j];
    return sum;
  }

  void* instance = nullptr;
  nestim_evaluation total{};
  Values gradient, hessian, root;
};

Slow slope_of(const Slow& function, std::size_t k) {
  return [=](const Longs& x) {
    constexpr long double step = 0x1p-12L;
    const auto at = [&](int steps) {
      Longs moved = x;
      moved[k] += steps * step;
      return function(moved);
    };
    return (8 * (at(1) - at(-1)) - (at(2) - at(-2))) / (12 * step);
  };
}

// Every way of asking. Errors are in units of the largest figure of their order.
template <class Author>
void expect_derivatives(Instance<Author>& fast, const Slow& slow, const Values& x,
                        double of_gradient, double of_hessian) {
  const std::size_t size = x.size();
  const Longs at(x.begin(), x.end());
  Values gradient;
  Values hessian;
  for (std::size_t i = 0; i < size; ++i) {
    gradient.push_back(static_cast<double>(slope_of(slow, i)(at)));
    for (std::size_t j = 0; j < size; ++j)
      hessian.push_back(static_cast<double>(slope_of(slope_of(slow, i), j)(at)));
  }
  const auto gap = [](const Values& found, const Values& expected) {
    double worst = 0;
    double largest = 0;
    for (std::size_t k = 0; k < found.size(); ++k) {
      if (!std::isfinite(found[k])) return infinity;
      worst = std::max(worst, std::abs(found[k] - expected[k]));
      largest = std::max(largest, std::abs(expected[k]));
    }
    return worst / largest;
  };
  REQUIRE(fast.at(x, 0) == NESTIM_OK);
  const double value = fast.total.value;
  CHECK(std::abs(value / slow(at) - 1) < 1e-13);
  for (const unsigned wanted :
       {unsigned{NESTIM_GRADIENT}, to_hessian, to_root, to_root | to_hessian}) {
    if ((wanted & NESTIM_ROOT) && !(fast.table.flags & NESTIM_SUM_OF_SQUARES)) continue;
    CAPTURE(wanted);
    REQUIRE(fast.at(x, wanted) == NESTIM_OK);
    CHECK(fast.total.value == value);
    CHECK(gap(fast.gradient, gradient) < of_gradient);
    for (std::size_t i = 0; i < size; ++i) {
      fast.gradient[i] = fast.product(i, size);
      for (std::size_t j = 0; j < size; ++j) fast.hessian[i * size + j] += fast.product(i, j);
    }
    if (wanted & NESTIM_ROOT) CHECK(gap(fast.gradient, gradient) < of_gradient);
    if (wanted & NESTIM_HESSIAN) CHECK(gap(fast.hessian, hessian) < of_hessian);
  }
}

// It has a recurrence, steps that are used often or never, and residuals that repeat, are constant
// or are a bare variable.
template <class T>
void tangle(std::span<const T> x, std::vector<T>& r) {
  T state = 1;
  T sum = 0;
  for (std::size_t i = 0; i + 1 < x.size(); ++i) {
    const T& a = x[i];
    const T& b = x[i + 1];
    state = state * cos(a) + tanh(state * b) / (2 + a * a);
    sum += pow(a + 1, b) - pow(b - 3, 3) / 20 + pow(2, -a);
    const T unused = sqrt(-1 - a);
    r.push_back(a > 5 ? unused : exp(a - b) - log(1 + b) * sqrt(a + 2));
  }
  r.push_back(state + atan(sum / 5) * erf(x[0]) + abs(x[1] - 4) * sin(state));
  r.push_back(r.back());
  r.push_back(0.25);
  r.push_back(x[0]);
  r.push_back(expm1(x[1]) * log1p(x[2]) - tan(x[0] / 2) * erfc(x[2]));
}

long double slow_tangle(const Longs& x) {
  Longs r;
  tangle<long double>(x, r);
  long double sum = 0;
  for (const long double each : r) sum += each * each;
  return sum;
}

struct InBox {
  static constexpr std::array options{nestim_option{"unit", "", 1, 0, infinity}};
  static std::vector<Variable> variables() { return numbered({"x", 0.5, 0, 1}, 6); }
  explicit InBox(const double* values) : unit(values[0]) {}

  template <class T>
  void append(std::span<const T> x, std::vector<T>& r) const {
    for (const T& each : x)
      if (each < 0 || each > 1) throw std::domain_error("outside the bounds");
    tangle(x, r);
    for (T& each : r) each *= unit;
  }
  double unit;
};

template <class T>
struct AsResiduals : InBox {
  using InBox::InBox;
  void residuals(std::span<const T> x, std::vector<T>& r) const { append(x, r); }
};

template <class T>
struct AsValue : InBox {
  using InBox::InBox;
  T value(std::span<const T> x) {
    r.clear();
    append(x, r);
    T sum = 0;
    for (const T& each : r) sum += square(each);
    return sum;
  }
  std::vector<T> r;
};

const Values inside{0.3, 0.8, 0.45, 0.1, 0.65, 0.9};
const Values on_bounds{0, 1, 1e-9, 0.5, 1 - 1e-4, 1};

TEST_CASE_TEMPLATE("derivatives are right in any units, and on the bounds", Author, AsValue<Traced>,
                   AsResiduals<Traced>, AsValue<double>, AsResiduals<double>) {
  for (const double unit : {1.0, 1e-40, 1e40}) {
    CAPTURE(unit);
    Instance<Author> fast(unit);
    const Slow slow = [&](const Longs& x) { return slow_tangle(x) * unit * unit; };
    if (fast.table.flags & NESTIM_BY_DIFFERENCES) {
      expect_derivatives(fast, slow, inside, 1e-9, 1e-6);
      expect_derivatives(fast, slow, on_bounds, 1e-8, 1e-4);
    } else {
      for (const Values& x : {inside, on_bounds}) expect_derivatives(fast, slow, x, 1e-11, 1e-10);
    }
  }
}

TEST_CASE_TEMPLATE("a warm objective takes no memory, and has no history", Author, AsValue<Traced>,
                   AsResiduals<Traced>, AsValue<double>, AsResiduals<double>) {
  Instance<Author> fast(1);
  const unsigned wanted = to_hessian | (fast.table.flags & NESTIM_SUM_OF_SQUARES ? to_root : 0);
  fast.at(inside, wanted);
  const Values hessian = fast.hessian;
  fast.at(on_bounds, wanted);
  const std::size_t before = allocations;
  fast.at(on_bounds, 0);
  fast.at(on_bounds, wanted);
  fast.at(inside, wanted);
  const std::size_t after = allocations;
  CHECK(after == before);
  CHECK(fast.hessian == hessian);
}

// The plugin of a lambda in two variables without bounds.
template <class T, auto function>
struct Pair {
  static std::vector<Variable> variables() { return {{"a"}, {"b"}}; }
  static T value(std::span<const T> x) { return function(x[0], x[1]); }
};

TEST_CASE("special functions and an author's own have their derivatives") {
  constexpr auto function = [](const Traced& a, const Traced& b) {
    const auto radius = [](double u, double v) -> Partials<2> {
      const double r = std::hypot(u, v);
      const double cube = r * r * r;
      return {r, {u / r, v / r}, {v * v / cube, -u * v / cube, u * u / cube}};
    };
    return lgamma(a * b) + log_add_exp(a, b) * log_ndtr(a - b) + bessel_i(1.5, a + b) +
           log_beta_p(a, 1, 1 / b) + with_derivatives(radius, a, b) * max(a, 2) + pow(0, b) +
           select(a < b, floor(b) * a, 0);
  };
  Instance<Pair<Traced, function>> fast;
  const Slow slow = [](const Longs& x) {
    const long double a = x[0];
    const long double b = x[1];
    return std::lgamma(a * b) +
           std::log(std::exp(a) + std::exp(b)) *
               std::log(std::erfc((b - a) / std::sqrt(2.0L)) / 2) +
           std::sqrt(2 / (std::numbers::pi_v<long double> * (a + b))) *
               (std::cosh(a + b) - std::sinh(a + b) / (a + b)) -
           a * std::log(b) + 2 * std::hypot(a, b) + 2 * a;
  };
  expect_derivatives(fast, slow, {1.3, 2.4}, 1e-11, 1e-9);
}

TEST_CASE_TEMPLATE("the rounding error covers cancellation, and is not far above it", T, Traced,
                   double) {
  constexpr auto function = [](auto a, auto b) { return (1e6 + a * a) - 1e6 + b * b; };
  Instance<Pair<T, function>> fast;
  double worst = 0;
  double most = 0;
  for (int k = 0; k < 50; ++k) {
    const Values x{1 + 0.013 * k, 0.5};
    fast.at(x, NESTIM_GRADIENT);
    const double error = std::abs(fast.total.value - (x[0] * x[0] + x[1] * x[1]));
    // That of a black box is an estimate from a few values.
    CHECK(error < (std::is_same_v<T, double> ? 4 : 1) * fast.total.rounding);
    worst = std::max(worst, error);
    most = std::max(most, fast.total.rounding);
  }
  CHECK(most < 10 * worst);
}

TEST_CASE("differences stay on the side that has values, where no bound is declared") {
  constexpr auto function = [](double a, double b) {
    return a < 0 ? not_a_number : std::exp(a * b) + a * a;
  };
  Instance<Pair<double, function>> fast;
  const Slow slow = [](const Longs& x) { return std::exp(x[0] * x[1]) + x[0] * x[0]; };
  for (const double a : {0.0, 1e-12}) expect_derivatives(fast, slow, {a, 0.7}, 1e-8, 1e-4);
  CHECK(fast.at({-1, 1}, to_hessian) == NESTIM_INFEASIBLE);
}

TEST_CASE("differences find features that are far narrower than their variable") {
  constexpr auto function = [](double a, double b) {
    return square(a - 1e6) + std::tanh(a - 1e6) + std::sin(1e7 * b);
  };
  Instance<Pair<double, function>> fast;
  fast.at({1e6 + 0.5, 1e-7}, NESTIM_GRADIENT);
  CHECK(fast.gradient[0] == doctest::Approx(2 - square(std::tanh(0.5))).epsilon(1e-7));
  CHECK(fast.gradient[1] == doctest::Approx(1e7 * std::cos(1.0)).epsilon(1e-7));
}

TEST_CASE("a kink is given no curvature") {
  constexpr auto function = [](double a, double b) { return 1 + std::abs(a - 2) + b * b; };
  Instance<Pair<double, function>> fast;
  fast.at({2, 1}, to_hessian);
  CHECK(fast.hessian[0] == 0);
  CHECK(fast.hessian[1] == 0);
  CHECK(fast.hessian[3] == doctest::Approx(2));
}

TEST_CASE("what an objective throws, and residuals that come and go, are failures") {
  Instance<AsValue<Traced>> boxed(1);
  CHECK(boxed.at(Values(6, 2), 0) == NESTIM_FAILED);
  CHECK(std::string(detail::error_text()) == "outside the bounds");

  struct Fickle {
    static std::vector<Variable> variables() { return {{"a"}}; }
    static void residuals(std::span<const double> x, Values& r) { r.assign(x[0] > 1 ? 2 : 1, 1); }
  };
  Instance<Fickle> fickle;
  CHECK(fickle.at({1}, to_root) == NESTIM_FAILED);
}

}  // namespace
}  // namespace nestim
