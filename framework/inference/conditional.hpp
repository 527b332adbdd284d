// The distribution of a response given its covariates, with exact gradients in the parameters.
// Truncation is ignored: this is the population, recorded or not, and whatever its choice.
#pragma once

#include <optional>

#include <nestim/inference/inverse.hpp>
#include <nestim/model/arguments.hpp>
#include <nestim/model/problem/sample.hpp>

namespace nestim {

class Conditional {
 public:
  // The problem must outlive it.
  explicit Conditional(const Problem& problem);

  // Takes the parameters of one cell from all coefficients, as users see them. The covariates
  // must stay valid.
  void set(std::span<const double> coefficients, const std::vector<std::size_t>& cell,
           const Covariates& covariates);
  void set(std::span<const double> parameters, const Covariates& covariates) {
    set(parameters, identity_, covariates);
  }

  // Each gives NaN where it has no value, and leaves its gradient in gradient().
  double argument(std::size_t index);
  double quantile(double probability);
  // Of whole numbers: where the cdf, joined by straight lines, has the probability. It moves
  // without steps, and rounded up it is the quantile.
  double interpolated_quantile(double probability);
  // Infinite if one tail is too heavy.
  double mean();
  bool has_two_heavy_tails() const { return has_two_heavy_tails_; }  // by the last mean
  // Of whole numbers: the probability of x among those from x on.
  double hazard(double x);
  // Of the curve that the model's formula describes; see InverseCurve.
  std::vector<CurveBranch> roots(std::size_t predictor, double level,
                                 std::span<const double> values);
  double inverse(std::size_t predictor, double level, const CurveBranch& branch);
  double survival(double x) { return exponential(NESTIM_LOG_SF, x); }
  double density(double x) { return exponential(NESTIM_LOG_PDF, x); }

  // Until the next set(), survival and density are those of x together with the covariates' choice.
  void keep_choice() { arguments_.seek(0); }
  // For each component, the probability that it gave this value. They have no gradient.
  std::vector<double> shares(double x);

  // In each of the problem's parameters.
  std::span<const double> gradient() const { return gradient_; }

 private:
  double logarithm(std::uint32_t function, double x, unsigned order);
  double exponential(std::uint32_t function, double x);
  void take_gradient(double factor);
  double take_gradient(double value, const Vector& in_arguments);
  Vector logarithm_with_slopes(std::uint32_t function, double x);
  Vector fall_of_log_survival(double x, double log_survival);
  InverseCurve& inverse_curve(std::size_t predictor, double level);

  const Problem& problem_;
  RowArguments arguments_;
  std::vector<std::size_t> identity_;  // each parameter is its own coefficient
  std::vector<double> parameters_, gradient_, columns_;
  std::vector<const double*> predictors_, inputs_;
  std::span<const double> covariates_;
  std::optional<InverseCurve> inverse_;
  bool has_value_ = false, has_two_heavy_tails_ = false;
};

}  // namespace nestim
