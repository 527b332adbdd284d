// The built distributions, reached as the framework reaches them: through their libraries' ABI.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <nestim/abi/nestim.h>

namespace nestim::testing {

using Values = std::vector<double>;

// The suffixes of the libraries that were built and that this processor can run, baseline first.
std::vector<std::string> runnable_levels();

class Distribution {
 public:
  // `name` may start with "shifted-".
  Distribution(const std::string& name, const std::string& level);

  const nestim_distribution* operator->() const { return table_; }

  // Each row's columns. A parameter varies if it has more than one value.
  std::vector<Values> rows(std::uint32_t function, const Values& x,
                           const std::vector<Values>& parameters, std::uint32_t order = 2) const;
  Values row(std::uint32_t function, double x, const Values& parameters) const;
  // Empty where infeasible. No weights stand for ones.
  Values sum(const Values& x, const Values& weights, const Values& parameters,
             std::uint32_t order = 2) const;
  Values quantiles(const Values& p, const std::vector<Values>& parameters) const;
  Values start(const Values& x, double shift) const;

  // The change in each parameter that counts as large, by which its derivatives are compared.
  Values units(const Values& parameters) const;
  // The largest difference between columns, over the largest column, each in those units.
  double distance(const Values& found, const Values& expected, const Values& parameters) const;

 private:
  const nestim_distribution* table_;
};

std::vector<Values> uniform(const Values& parameters);

}  // namespace nestim::testing
