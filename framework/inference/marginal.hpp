// The distribution of a response at one setting of the covariates, with exact gradients in the
// parameters. Truncation is ignored: this is the population, recorded or not.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include <nestim/model/problem/curve_instance.hpp>

namespace nestim {

class Marginal {
 public:
  // The problem must outlive it.
  explicit Marginal(const Problem& problem);

  // One value for each of the problem's parameters, and then a least-squares regression's sd.
  std::size_t size() const { return gradient_.size(); }
  // `predictors` has one value for each of Columns::predictors.
  void set(std::span<const double> parameters, std::span<const double> predictors);

  // Each gives NaN where it has no value, and leaves its gradient in gradient().
  double argument(std::size_t index);
  double quantile(double probability);
  double survival(double x) { return exponential(NESTIM_LOG_SF, x); }
  double density(double x) { return exponential(NESTIM_LOG_PDF, x); }
  std::span<const double> gradient() const { return gradient_; }

 private:
  using Slopes = std::array<double, NESTIM_MAX_PARAMETERS>;

  nestim_block block_at(const double& x) const { return {1, &x, nullptr, pointers_.data()}; }
  double logarithm(std::uint32_t function, double x, unsigned order);
  double exponential(std::uint32_t function, double x);
  void take_gradient_of_logarithm(double factor);
  void take_gradient(const Slopes& slopes);

  const Problem& problem_;
  std::vector<std::optional<CurveInstance>> curves_;
  std::array<double, NESTIM_MAX_PARAMETERS> arguments_{};
  std::array<const double*, NESTIM_MAX_PARAMETERS> pointers_{};
  std::vector<double> jacobian_;  // a row for each argument
  std::vector<double> gradient_, columns_, curve_parameters_;
  std::vector<const double*> predictors_;
};

}  // namespace nestim
