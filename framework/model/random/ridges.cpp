// A Hessian from differences has about eight digits, and the curvature along the ridge of collinear
// coefficients, as beside a date, lies beyond those. So that is measured along the ridge itself.
#include <algorithm>
#include <cmath>
#include <vector>

#include <nestim/model/random/ridges.hpp>
#include <nestim/sdk/dense.hpp>

namespace nestim {
namespace {

// The least change of one row and its column that makes the Hessian times the ridge what it is.
void correct_row(MatrixView hessian, std::size_t row, const std::vector<double>& ridge,
                 const std::vector<double>& product) {
  const std::size_t size = ridge.size();
  std::vector<double> misses(size);
  for (std::size_t k = 0; k < size; ++k)
    misses[k] = product[k] - dot(hessian.row(k), ridge.data(), size);
  for (std::size_t k = 0; k < size; ++k) {
    if (k == row) continue;
    hessian(row, k) = hessian(k, row) += misses[k];
    hessian(row, row) -= misses[k] * ridge[k];
  }
  hessian(row, row) += misses[row];
}

}  // namespace

void measure_ridges(MatrixView hessian, std::span<const double> point,
                    std::span<const std::size_t> linear, const GradientAt& gradient_at) {
  constexpr double weak_share = 1e-5;    // of its diagonal: a pivot with three digits or fewer
  constexpr double least_share = 1e-14;  // which the Hessian can hold
  constexpr double root_of_rise = 0.01;
  const std::size_t size = point.size();
  // Conjugate directions, each with its product by the Hessian.
  std::vector<std::vector<double>> ridges;
  std::vector<std::vector<double>> products;
  for (const std::size_t i : linear) {
    std::vector<double> ridge(size);
    std::vector<double> product(hessian.row(i), hessian.row(i) + size);
    ridge[i] = 1;
    for (std::size_t j = 0; j < ridges.size(); ++j) {
      const double share = dot(products[j].data(), ridge.data(), size) /
                           dot(products[j].data(), ridges[j].data(), size);
      for (std::size_t k = 0; k < size; ++k) {
        ridge[k] -= share * ridges[j][k];
        product[k] -= share * products[j][k];
      }
    }
    if (const double pivot = std::abs(dot(product.data(), ridge.data(), size));
        pivot < weak_share * hessian(i, i)) {
      const double step = root_of_rise / std::sqrt(std::max(pivot, least_share * hessian(i, i)));
      std::vector<double> moved(size);
      std::vector<double> slopes;
      std::ranges::fill(product, 0);
      for (const double side : {-1.0, 1.0}) {
        for (std::size_t k = 0; k < size; ++k) moved[k] = point[k] + side * step * ridge[k];
        if (!gradient_at(moved.data(), slopes)) return;
        for (std::size_t k = 0; k < size; ++k) product[k] += side * slopes[k] / (2 * step);
      }
      correct_row(hessian, i, ridge, product);
    }
    if (!(dot(product.data(), ridge.data(), size) > least_share * hessian(i, i))) continue;
    ridges.push_back(std::move(ridge));
    products.push_back(std::move(product));
  }
}

}  // namespace nestim
