// A distribution reached through the ABI. A status that the ABI does not allow throws.
#pragma once

#include <cstdint>

#include <nestim/abi/nestim.h>
#include <nestim/cli/check/checklist.hpp>
#include <nestim/sdk/side.hpp>

namespace nestim::check {

class Family {
 public:
  explicit Family(const nestim_distribution* table) : table_(table) {}

  const nestim_distribution* operator->() const { return table_; }

  // Each row's columns. A parameter varies if it has more than one value.
  std::vector<Values> rows(std::uint32_t function, const Values& x,
                           const std::vector<Values>& parameters, std::uint32_t order = 2) const;
  Values row(std::uint32_t function, double x, const Values& parameters) const;
  // The log-density, with its slope and curvature in x.
  Values in_x(double x, const Values& parameters) const;
  // Empty where infeasible. No weights stand for ones.
  Values sum(const Values& x, const Values& weights, const Values& parameters,
             std::uint32_t order = 2) const;
  Values quantiles(const Values& p, const std::vector<Values>& parameters) const;

  // Where the support ends, with the derivatives of an end that is a function.
  Values end(Side side, const Values& parameters) const;

  std::vector<std::string> names() const;
  // The change in each parameter that counts as large, by which its derivatives are compared.
  Values units(const Values& parameters) const;

 private:
  const nestim_distribution* table_;
};

// Ordinary values by role. `size` tells one point from another.
Values typical_parameters(const Family& family, double size);

std::vector<Values> uniform(const Values& parameters);

}  // namespace nestim::check
