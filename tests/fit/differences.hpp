// A model's functions as values, and their derivatives against differences.
#pragma once

#include <functional>

#include "bench.hpp"

namespace nestim::test {

// Adds a function of theta to an evaluation.
using Addend = std::function<bool(const double*, nestim_evaluation&)>;

inline Quadratic evaluated(const Addend& add, const Vector& theta, std::size_t size) {
  Quadratic model(size, false);
  nestim_evaluation total{.size = sizeof total,
                          .wanted = with_hessian,
                          .gradient = model.gradient.data(),
                          .hessian = model.hessian.data()};
  REQUIRE(add(theta.data(), total));
  model.value = total.value;
  return model;
}

inline void check_against_differences(const Addend& add, const Vector& theta, double step = 1e-6) {
  const std::size_t size = theta.size();
  const Quadratic here = evaluated(add, theta, size);
  const auto beside = [&](std::size_t i, double by) {
    Vector moved = theta;
    moved[i] += by;
    return evaluated(add, moved, size);
  };
  const auto slope = [=](double above, double below) {
    return doctest::Approx((above - below) / (2 * step)).epsilon(1e-6);
  };
  for (std::size_t i = 0; i < size; ++i) {
    CAPTURE(i);
    const Quadratic above = beside(i, step);
    const Quadratic below = beside(i, -step);
    CHECK(here.gradient[i] == slope(above.value, below.value));
    for (std::size_t j = 0; j < size; ++j)
      CHECK(here.hessian[i * size + j] == slope(above.gradient[j], below.gradient[j]));
  }
}

inline std::size_t index_of(const Model& model, std::string_view name) {
  const auto& all = model.layout().coefficients;
  const auto found = std::ranges::find(all, name, &Coefficient::name);
  REQUIRE(found != all.end());
  return static_cast<std::size_t>(found - all.begin());
}

// From the coefficients as users see them.
inline Vector theta_of(const Model& model,
                       const std::vector<std::pair<std::string_view, double>>& values) {
  REQUIRE(values.size() == model.size());
  Vector theta(model.size());
  for (const auto& [name, value] : values)
    theta[index_of(model, name)] = value - model.origin(index_of(model, name));
  return theta;
}

}  // namespace nestim::test
