// A Model as estimator plugins see it, through the C ABI.
#pragma once

#include <optional>
#include <vector>

#include <nestim/model/model.hpp>
#include <nestim/registry/relay.hpp>

namespace nestim {

// What can be said of a model from its problem alone.
std::uint32_t flags_of(const Problem& problem, bool as_least_squares);
nestim_coefficient describe(const Problem& problem, const Parameter& parameter, const char* name);

// The least-squares fit, from which some estimators start and take their scale. Any other model
// has only its first guess.
struct Pilot {
  Vector theta;
  double sd = not_a_number;
};

class EstimatorView {
 public:
  // It has the coefficients of that likelihood, which is one of the model's.
  EstimatorView(Model& model, Likelihood& likelihood);
  EstimatorView(const EstimatorView&) = delete;
  EstimatorView& operator=(const EstimatorView&) = delete;

  // After the model has been bound. The edges cost a pass over the rows, and so are optional.
  const nestim_model& bind(bool with_edges, const Pilot& pilot);
  // Throws what a callback has thrown, if anything.
  void rethrow() { relay_.rethrow(); }

 private:
  template <class Callback>
  static nestim_status serve(void* context, Callback callback);
  void find_edges();
  bool curve_rows(const double* theta, const double* const* predictors, std::size_t count,
                  unsigned order, const double** columns);

  Model& model_;
  Likelihood& likelihood_;
  Relay relay_;
  std::vector<nestim_coefficient> coefficients_;
  std::vector<nestim_edge> edges_;
  Vector pilot_;
  std::optional<CurveInstance> curve_;  // with derivatives in the predictors
  std::vector<const double*> predictors_, predictor_sigmas_, given_predictors_;
  nestim_model view_{};
};

}  // namespace nestim
