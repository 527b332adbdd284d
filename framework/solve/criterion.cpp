#include <nestim/solve/criterion.hpp>
#include <nestim/solve/observer.hpp>

namespace nestim {

std::optional<double> ModelFunction::breakpoint_near(std::size_t i, double theta,
                                                     double share) const {
  constexpr double step_inside = 1e-9;  // of the gap: enough to outlast the transform's rounding
  if (!model_.parameter(i).pivot) return std::nullopt;
  const Boundary& boundary = model_.boundary();
  for (const double end : boundary.breakpoints(i))
    if (std::abs(end - theta) < share * boundary.gap(i, theta))
      return std::lerp(end, boundary.limit(i), step_inside);
  return std::nullopt;
}

Criterion::Criterion(const Estimator& estimator, Model& model, Likelihood& likelihood)
    : ModelFunction(model, likelihood.size(),
                    likelihood.least_squares() && estimator.is(NESTIM_IS_LIKELIHOOD),
                    !likelihood.least_squares() && estimator.is(NESTIM_ARROW_ESTIMATOR)
                        ? std::optional(model.layout().pattern())
                        : std::nullopt),
      estimator_(estimator),
      view_(model, likelihood),
      instance_(estimator.instantiate()) {}

void Criterion::bind(const Pilot& pilot) {
  const nestim_model& model = view_.bind(!estimator_.is(NESTIM_IS_LIKELIHOOD), pilot);
  const nestim_status status = estimator_.plugin->bind(instance_.get(), &model, &scale_);
  view_.rethrow();
  estimator_.plugin.library->require(status);
  forget();
}

bool Criterion::add(const double* theta, nestim_evaluation& total) {
  const nestim_status status = estimator_.plugin->evaluate(instance_.get(), theta, &total);
  view_.rethrow();
  ++evaluations_;
  const bool is_finite =
      estimator_.plugin.library->checked(status) == NESTIM_OK && std::isfinite(total.value);
  if (observer_) observer_->note(*this, is_finite ? total.value : +infinity);
  return is_finite;
}

}  // namespace nestim
