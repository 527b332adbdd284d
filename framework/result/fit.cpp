#include <cmath>
#include <stdexcept>

#include <nestim/result/fit.hpp>

namespace nestim {

double CovarianceFactors::between(std::size_t i, std::size_t j) const {
  const std::size_t width = shared + own;
  const std::size_t terms = blocks.at(i) == blocks.at(j) ? width : shared;
  if (std::isnan(loadings[i * width] + loadings[j * width])) return not_a_number;
  double sum = 0;
  for (std::size_t k = 0; k < terms; ++k) sum += loadings[i * width + k] * loadings[j * width + k];
  return sum;
}

double Fit::covariance_of(std::size_t i, std::size_t j) const {
  if (!covariance_factors.empty()) return covariance_factors.between(i, j);
  return covariance.empty() ? not_a_number : covariance.at(i * parameters.size() + j);
}

const Estimate& Fit::operator[](std::string_view name) const {
  for (const auto* estimates : {&parameters, &derived})
    for (const Estimate& estimate : *estimates)
      if (estimate.name == name) return estimate;
  throw std::out_of_range("the fit has no estimate named " + std::string(name));
}

}  // namespace nestim
