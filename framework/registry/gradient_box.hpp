// The Hessian of a function that gives its gradient, by central differences of that.
#pragma once

#include <span>
#include <vector>

#include <nestim/sdk/numerical/extension.hpp>

namespace nestim {

class GradientBox {
 public:
  // The variables must outlive it.
  GradientBox(detail::Extension::Function gradient, std::span<const nestim_variable> variables);

  // Adds the gradient and, if it is wanted, the Hessian. What cannot be found is NaN.
  void add(const double* x, nestim_evaluation& total);

 private:
  void find_column(std::size_t k);
  // Gives the share by which the differences on the two sides disagree.
  double difference(std::size_t k, double step, std::vector<double>& column);

  std::span<const nestim_variable> variables_;
  detail::Extension gradient_;
  std::vector<double> x_, centre_, above_, below_, column_, trial_;
};

}  // namespace nestim
