// A Model as estimator plugins see it, through the C ABI.
#pragma once

#include <optional>
#include <vector>

#include <nestim/model/model.hpp>
#include <nestim/registry/relay.hpp>

namespace nestim {

// What can be said of a model from its problem alone.
std::uint32_t flags_of(const Problem& problem);
nestim_coefficient describe(const Problem& problem, const Parameter& parameter, const char* name);

class EstimatorView {
 public:
  explicit EstimatorView(Model& model);
  EstimatorView(const EstimatorView&) = delete;
  EstimatorView& operator=(const EstimatorView&) = delete;

  // After the model has been bound. The edges cost a pass over the rows, and so are optional.
  const nestim_model& bind(bool with_edges);
  // The least-squares estimate and residual standard deviation, for the next bind().
  void set_pilot(std::span<const double> theta, double sd);
  // Throws what a callback has thrown, if anything.
  void rethrow() { relay_.rethrow(); }

 private:
  template <class Callback>
  static nestim_status serve(void* context, Callback callback);
  bool curve_rows(const double* theta, const double* const* predictors, std::size_t count,
                  unsigned order, const double** columns);

  Model& model_;
  Relay relay_;
  std::vector<nestim_coefficient> coefficients_;
  std::vector<double> pilot_;
  std::optional<CurveInstance> curve_;  // with derivatives in the predictors
  std::vector<const double*> predictors_, predictor_sigmas_, given_predictors_;
  nestim_model view_{};
};

}  // namespace nestim
