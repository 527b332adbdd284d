// A fit's value at any covariates, with pointwise bands by the delta method.
#pragma once

#include <optional>
#include <vector>

#include <nestim/inference/quantity.hpp>
#include <nestim/inference/rule.hpp>
#include <nestim/result/bands.hpp>

namespace nestim {

class Predictor {
 public:
  // The first two must outlive it, and the fit must have estimates. Without a rule or a covariance
  // there are no bands.
  Predictor(const Landscape& landscape, const Fit& fit, const std::optional<Rule>& rule);

  // `sigma` is the response's own, where that is known.
  Band at(std::size_t cell, std::span<const double> predictors, double sigma);

 private:
  double std_error() const;
  double prediction_end(double fitted, double side);

  const Problem& problem_;
  const Layout& layout_;
  const Fit& fit_;
  std::optional<Rule> rule_;
  Link link_;
  Marginal marginal_;
  std::vector<double> estimates_, parameters_;
  std::vector<std::size_t> places_;
};

}  // namespace nestim
