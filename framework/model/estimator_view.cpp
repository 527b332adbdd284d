#include <algorithm>
#include <cmath>

#include <nestim/model/estimator_view.hpp>
#include <nestim/model/priors.hpp>

namespace nestim {

std::uint32_t flags_of(const Problem& problem, bool as_least_squares) {
  bool plain_shift = problem.has_shift();
  for (std::size_t k = 0; k < problem.arguments.size(); ++k)
    if (problem.arguments[k].curve && (k == 0 || problem.distribution.is_penalised(k)))
      plain_shift = false;
  const auto flag = [](bool holds, std::uint32_t bit) { return holds ? bit : 0; };
  // Estimators take the cdf to be continuous, and the same for all the rows of an identical model.
  const bool has_cdf = problem.distribution.has_cdf() && !problem.distribution.is_discrete();
  return flag(problem.is_iid() && problem.inputs.empty(), NESTIM_MODEL_IDENTICAL) |
         flag(!problem.has_factors(), NESTIM_MODEL_ONE_CELL) |
         flag(!problem.censored, NESTIM_MODEL_EXACT) |
         flag(problem.is_truncated(), NESTIM_MODEL_TRUNCATED) |
         flag(has_cdf, NESTIM_MODEL_HAS_CDF) | flag(plain_shift, NESTIM_MODEL_SHIFTED) |
         flag(as_least_squares, NESTIM_MODEL_SQUARES);
}

nestim_coefficient describe(const Problem& problem, const Parameter& parameter, const char* name) {
  nestim_coefficient coefficient{name, parameter.role, 0};
  if (parameter.fixed) coefficient.flags |= NESTIM_FIXED;
  if (parameter.has_prior()) coefficient.flags |= NESTIM_HAS_PRIOR;
  if (parameter.argument && problem.distribution.is_penalised(*parameter.argument))
    coefficient.flags |= NESTIM_PENALISED;
  const bool has_lower = std::isfinite(std::max(parameter.domain.lower, parameter.bounds.lower));
  const bool has_upper = std::isfinite(std::min(parameter.domain.upper, parameter.bounds.upper));
  if ((has_lower || parameter.pivot == Side::upper) &&
      (has_upper || parameter.pivot == Side::lower))
    coefficient.flags |= NESTIM_BOXED;
  return coefficient;
}

template <class Callback>
nestim_status EstimatorView::serve(void* context, Callback callback) {
  EstimatorView& self = *static_cast<EstimatorView*>(context);
  return self.relay_.run([&] { return callback(self) ? NESTIM_OK : NESTIM_INFEASIBLE; });
}

EstimatorView::EstimatorView(Model& model, Likelihood& likelihood)
    : model_(model), likelihood_(likelihood) {
  const Problem& problem = model.problem();
  for (std::size_t i = 0; i < likelihood.size(); ++i)
    coefficients_.push_back(describe(problem, model.parameter(i), model.name(i).c_str()));
  view_ = {.size = sizeof(nestim_model),
           .flags = flags_of(problem, likelihood.least_squares() != nullptr),
           .context = this,
           .coefficient_count = static_cast<std::uint32_t>(coefficients_.size()),
           .coefficients = coefficients_.data()};

  using Self = EstimatorView&;
  using Total = nestim_evaluation*;
  view_.add_likelihood = [](void* context, const double* theta, Total total) {
    return serve(context, [=](Self self) { return self.likelihood_.add_all(theta, *total); });
  };
  view_.add_priors = [](void* context, const double* theta, Total total) {
    return serve(context, [=](Self self) {
      return nestim::add_priors(self.model_, theta, self.likelihood_.size(), *total);
    });
  };
  view_.add_penalty = [](void* context, const double* theta, Total total) {
    return serve(context, [=](Self self) {
      return nestim::add_penalty(self.model_, theta, self.likelihood_.size(), *total);
    });
  };
  if (problem.is_iid() && problem.inputs.empty()) {
    view_.add_cells = [](void* context, const double* theta, const double* cuts, std::size_t count,
                         const double* weights, Total total) {
      return serve(context, [=](Self self) {
        return self.model_.density().add_cells(theta, {cuts, count}, weights, *total);
      });
    };
    view_.distribution_rows = [](void* context, std::uint32_t function, const double* theta,
                                 const double* x, std::size_t count, std::uint32_t order,
                                 double* columns) {
      return serve(context, [=](Self self) {
        return self.likelihood_.arguments().set(theta, self.model_.layout().cells[0]) &&
               self.model_.density().rows(function, x, count, order, columns);
      });
    };
  }
  if (!likelihood.least_squares()) return;
  view_.add_loss = [](void* context, const double* theta, nestim_loss loss, void* loss_context,
                      Total total) {
    return serve(context, [=](Self self) {
      return self.likelihood_.least_squares()->add_loss(theta, loss, loss_context, *total);
    });
  };
  view_.residuals = [](void* context, const double* theta, double* residuals, double* jacobian) {
    return serve(context, [=](Self self) {
      return self.likelihood_.least_squares()->residuals(theta, residuals, jacobian);
    });
  };
  if (problem.has_factors()) return;
  view_.curve_rows = [](void* context, const double* theta, const double* const* predictors,
                        std::size_t count, std::uint32_t order, const double** columns) {
    return serve(context, [=](Self self) {
      return self.curve_rows(theta, predictors, count, order, columns);
    });
  };
}

const nestim_model& EstimatorView::bind(bool with_edges, const Pilot& pilot) {
  const Observations& observations = model_.observations();
  view_.rows = observations.rows();
  view_.response = observations.summary().x;
  view_.weights = observations.summary().weights;
  if (with_edges) find_edges();
  pilot_ = pilot.theta;
  view_.pilot = pilot_.empty() ? nullptr : pilot_.data();
  if (!likelihood_.least_squares()) return view_;

  view_.pilot_sd = pilot.sd;
  predictors_.clear();
  predictor_sigmas_.clear();
  for (const std::size_t index : model_.problem().arguments[0].curve->predictors) {
    predictors_.push_back(observations.predictors()[index]);
    predictor_sigmas_.push_back(observations.predictor_sigmas()[index]);
  }
  given_predictors_.resize(model_.sample().predictors.size());
  view_.predictor_count = static_cast<std::uint32_t>(predictors_.size());
  view_.predictors = predictors_.data();
  view_.predictor_sigmas = predictor_sigmas_.data();
  view_.sigma = observations.sigma();
  return view_;
}

void EstimatorView::find_edges() {
  const Observations& observations = model_.observations();
  const std::optional<std::size_t> anchor = observations.anchor();
  if (!anchor || model_.problem().parameters[*anchor].pivot != Side::lower) return;

  const ColumnKernels& kernels = *model_.problem().kernels;
  Vector sums(model_.size());
  Vector units(model_.size());
  for (const Segment& segment : observations.observed_segments()) {
    const std::size_t pivot = model_.layout().cells[segment.cell][*anchor];
    sums[pivot] += kernels.sum_product(view_.response + segment.first, segment.weights, nullptr,
                                       segment.count);
    units[pivot] += segment.weights
                        ? kernels.sum_product(segment.weights, nullptr, nullptr, segment.count)
                        : static_cast<double>(segment.count);
  }
  edges_.clear();
  for (std::uint32_t i = 0; i < model_.size(); ++i)
    if (model_.layout().coefficients[i].parameter == *anchor)
      edges_.push_back({i, model_.boundary().units_at_limit(i), sums[i] / units[i]});
  view_.edge_count = static_cast<std::uint32_t>(edges_.size());
  view_.edges = edges_.data();
}

bool EstimatorView::curve_rows(const double* theta, const double* const* predictors,
                               std::size_t count, unsigned order, const double** columns) {
  const Curve& curve = *model_.problem().arguments[0].curve;
  if (!curve_) curve_.emplace(curve, true);
  for (std::size_t i = 0; i < curve.predictors.size(); ++i)
    given_predictors_[curve.predictors[i]] = predictors[i];
  curve_->bind(given_predictors_.data(), count);
  const double* const* result = curve_->set(theta) ? curve_->rows(0, count, order) : nullptr;
  if (result)
    std::copy_n(result, column_count(likelihood_.size() + predictors_.size(), order), columns);
  return result != nullptr;
}

}  // namespace nestim
