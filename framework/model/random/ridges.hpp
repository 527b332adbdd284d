#pragma once

#include <functional>
#include <span>
#include <vector>

#include <nestim/sdk/dense.hpp>

namespace nestim {

// False where there is none.
using GradientAt = std::function<bool(const double* point, std::vector<double>& gradient)>;

// Mends a Hessian along the ridges of some variables in which the model's curves are linear.
void measure_ridges(MatrixView hessian, std::span<const double> point,
                    std::span<const std::size_t> linear, const GradientAt& gradient_at);

}  // namespace nestim
