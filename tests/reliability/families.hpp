// The distributions of docs/reference/distributions.md in scalar code of their own.
#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

namespace nestim::reliability {

enum class Role { shift, location, log_scale, scale, shape };

struct Argument {
  std::string name;
  Role role;

  bool is_positive() const { return role == Role::scale || role == Role::shape; }
  // Whether it moves with the data's origin.
  bool is_position() const { return role == Role::shift || role == Role::location; }
};

// Less any shift. Only a positive family reads the logarithm.
struct Value {
  double x, weight, log = 0;
};
using Values = std::span<const Value>;
using Arguments = std::array<double, 3>;

struct Moments {
  double units = 0, mean = 0, sd = 0, skewness = 0;
};
Moments moments_of(Values values, double Value::*member = &Value::x);

// The functions know nothing of a shift: their `p` begins after it.
struct Family {
  std::string name;
  std::vector<Argument> arguments;
  bool is_positive;
  double (*log_likelihood)(Values values, const double* p);
  // The survival function if `upper`, else the cdf. Accurate where that is the smaller of the two.
  double (*log_tail)(double x, const double* p, bool upper);
  Arguments (*start)(Values sorted);
  bool has_pole_below_shape_one = false;

  bool is_shifted() const { return arguments[0].role == Role::shift; }
  // A rough estimate of every argument, given the shift if there is one.
  Arguments guess(Values sorted, double shift) const;
};

// The positive ones, the same with a shift, and then those on the real line.
const std::vector<Family>& families();
const Family& family_named(const std::string& name);

}  // namespace nestim::reliability
