// Simulated columns, and fitting them from a plan written in the test.
#pragma once

#include <cmath>
#include <numbers>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <nestim/plan/read.hpp>
#include <nestim/study/fit.hpp>
#include <nestim/support/error.hpp>
#include <nestim/support/random.hpp>

namespace nestim::test {

using Column = std::vector<double>;

template <class Function>
Column generate(std::size_t count, Function value_at) {
  Column values(count);
  for (std::size_t row = 0; row < count; ++row) values[row] = value_at(row);
  return values;
}

inline double standard_normal(RandomStream& random) {
  const double radius = std::sqrt(-2 * std::log(random.uniform()));
  return radius * std::cos(2 * std::numbers::pi * random.uniform());
}

inline Column weibull_sample(std::size_t count, double shape, std::uint64_t seed,
                             double shift = 300, double scale = 100) {
  RandomStream random(seed);
  return generate(count, [&](std::size_t) {
    return shift + scale * std::pow(-std::log(random.uniform()), 1 / shape);
  });
}

inline Table table_of(const Column& x) { return Table().add("x", x); }

// `plan` needs no [data]: the table stands in for the file.
inline Plan plan_of(const std::string& text) {
  return parse_plan(text, "plan.toml", {Override::text("data.file", "memory", "table")});
}

inline Fits fit_all(const std::string& plan, Table table, const Resources& resources = {}) {
  return fit(plan_of(plan), std::move(table), resources);
}

inline Fit fit_one(const std::string& plan, Table table) {
  Fits fits = fit_all(plan, std::move(table));
  REQUIRE(fits.fits.size() == 1);
  return fits.fits.front();
}

// The message of the Error that a mistaken plan gives; empty if it gives none.
inline std::string mistake_in(const std::string& plan, Table table) {
  try {
    fit_all(plan, std::move(table));
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

inline bool says(const std::string& message, std::string_view words) {
  return message.find(words) != std::string::npos;
}

// Equal to within a share of the expected value, however small that is.
inline doctest::Approx near(double expected, double relative = 1e-7) {
  return doctest::Approx(expected).epsilon(relative).scale(0);
}

}  // namespace nestim::test
