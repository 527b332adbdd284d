// Plain functions to minimize, and the coordinates and minimizers to do it with.
#pragma once

#include <functional>

#include <doctest/doctest.h>

#include <nestim/optimize/local_search.hpp>
#include <nestim/registry/registry.hpp>

#include "number.hpp"

namespace nestim::test {

using Point = std::array<Number, most_variables>;

inline Point variables_at(const double* theta, std::size_t size) {
  Point x;
  for (std::size_t i = 0; i < size; ++i) {
    x[i] = theta[i];
    x[i].slope[i] = 1;
  }
  return x;
}

inline void add_number(const Number& term, std::size_t size, nestim_evaluation& total) {
  total.value += term.value;
  for (std::size_t i = 0; total.wanted && i < size; ++i) {
    total.gradient[i] += term.slope[i];
    for (std::size_t j = 0; (total.wanted & NESTIM_HESSIAN) && j < size; ++j)
      total.hessian[i * size + j] += term.bend[i][j];
  }
}

using Formula = std::function<Number(const Point&)>;

class Function final : public ObjectiveFunction {
 public:
  Function(std::size_t size, Formula formula)
      : ObjectiveFunction(size, false), formula_(std::move(formula)) {}

  bool add(const double* theta, nestim_evaluation& total) override {
    add_number(formula_(variables_at(theta, size())), size(), total);
    return true;
  }

 private:
  Formula formula_;
};

// Half the sum of the squares of some residuals.
class Squares final : public ObjectiveFunction {
 public:
  using Residual = std::function<Number(const Point&, std::size_t)>;

  Squares(std::size_t size, std::size_t count, Residual residual, Indices linear = {})
      : ObjectiveFunction(size, true),
        count_(count),
        residual_(std::move(residual)),
        linear_(std::move(linear)) {}

  bool add(const double* theta, nestim_evaluation& total) override {
    const Point x = variables_at(theta, size());
    const bool has_root = (total.wanted & NESTIM_ROOT) != 0;
    if (has_root) std::fill_n(total.root, size() * (size() + 1), 0.0);
    for (std::size_t k = 0; k < count_; ++k) {
      const Number r = residual_(x, k);
      // Beside a root, the Hessian is only what the root leaves out.
      add_number(chain(r, r.value * r.value / 2, r.value, has_root ? 0 : 1), size(), total);
      Vector row(r.slope.begin(), r.slope.begin() + size());
      row.push_back(r.value);
      if (has_root) fold_row({total.root, size() + 1}, size(), row.data());
    }
    return true;
  }
  double terms() const override { return static_cast<double>(count_); }
  bool is_linear(std::size_t variable) const override {
    return std::ranges::count(linear_, variable) > 0;
  }

 private:
  std::size_t count_;
  Residual residual_;
  Indices linear_;
};

inline Number rosenbrock(const Point& x) {
  return 100 * squared(x[1] - x[0] * x[0]) + squared(1 - x[0]);
}

inline Space plain_space(std::size_t size) {
  Space space;
  space.transforms.resize(size);
  return space;
}

inline Transform positive_from(double start) { return Transform::over({0, infinity}, start, 1); }

inline const Toolkit& toolkit() {
  const auto with_defaults = [](std::string_view name) {
    Minimizer minimizer{Registry().minimizer(name)};
    for (const nestim_option& option : minimizer.plugin.library->options())
      minimizer.options.push_back(option.fallback);
    return minimizer;
  };
  static const Toolkit loaded{with_defaults("newton"), with_defaults("levenberg-marquardt"),
                              with_defaults("closed-form"), with_defaults("sqp")};
  return loaded;
}

// Equal to within `tolerance` times one more than the expected size.
inline doctest::Approx about(double expected, double tolerance = 1e-8) {
  return doctest::Approx(expected).epsilon(tolerance);
}

}  // namespace nestim::test
