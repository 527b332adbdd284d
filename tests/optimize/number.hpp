// A number with its exact gradient and Hessian, so that a test writes a function only once.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>

namespace nestim::test {

inline constexpr std::size_t most_variables = 4;

struct Number {
  Number(double constant = 0) : value(constant) {}

  double value;
  std::array<double, most_variables> slope{};
  std::array<std::array<double, most_variables>, most_variables> bend{};
};

// f(a), given f and its two derivatives there.
inline Number chain(const Number& a, double value, double first, double second) {
  Number result = value;
  for (std::size_t i = 0; i < most_variables; ++i) {
    result.slope[i] = first * a.slope[i];
    for (std::size_t j = 0; j < most_variables; ++j)
      result.bend[i][j] = first * a.bend[i][j] + second * a.slope[i] * a.slope[j];
  }
  return result;
}

inline Number operator+(Number a, const Number& b) {
  a.value += b.value;
  for (std::size_t i = 0; i < most_variables; ++i) {
    a.slope[i] += b.slope[i];
    for (std::size_t j = 0; j < most_variables; ++j) a.bend[i][j] += b.bend[i][j];
  }
  return a;
}

inline Number operator*(const Number& a, const Number& b) {
  Number result = a.value * b.value;
  for (std::size_t i = 0; i < most_variables; ++i) {
    result.slope[i] = a.slope[i] * b.value + a.value * b.slope[i];
    for (std::size_t j = 0; j < most_variables; ++j)
      result.bend[i][j] = a.bend[i][j] * b.value + a.value * b.bend[i][j] +
                          a.slope[i] * b.slope[j] + a.slope[j] * b.slope[i];
  }
  return result;
}

inline Number operator-(const Number& a) { return chain(a, -a.value, -1, 0); }
inline Number operator-(const Number& a, const Number& b) { return a + -b; }
inline Number operator/(const Number& a, const Number& b) {
  const double inverse = 1 / b.value;
  return a * chain(b, inverse, -inverse * inverse, 2 * inverse * inverse * inverse);
}

inline Number squared(const Number& a) { return a * a; }
inline Number exp_of(const Number& a) {
  const double power = std::exp(a.value);
  return chain(a, power, power, power);
}
inline Number log_of(const Number& a) {
  return chain(a, std::log(a.value), 1 / a.value, -1 / (a.value * a.value));
}

}  // namespace nestim::test
