#include <nestim/solve/criterion.hpp>
#include <nestim/solve/observer.hpp>
#include <nestim/support/checkpoint.hpp>

namespace nestim {
namespace {

std::optional<nestim_pattern> pattern_for(const Estimator& estimator, const Model& model,
                                          Likelihood& likelihood, bool is_relaxed) {
  if (!estimator.is(NESTIM_ARROW_ESTIMATOR) || (!is_relaxed && model.constraints().count() > 0))
    return std::nullopt;
  if (const LeastSquares* squares = likelihood.least_squares()) return squares->pattern();
  if (likelihood.is_sum_of_squares()) return std::nullopt;
  return model.layout().pattern();
}

}  // namespace

Criterion::Criterion(const Estimator& estimator, Model& model, Likelihood& likelihood,
                     bool is_relaxed)
    : ModelFunction(model, likelihood.size(),
                    likelihood.is_sum_of_squares() && estimator.is(NESTIM_IS_LIKELIHOOD),
                    pattern_for(estimator, model, likelihood, is_relaxed)),
      estimator_(estimator),
      likelihood_(likelihood),
      constraints_(is_relaxed || model.constraints().count() == 0 ? nullptr : &model.constraints()),
      view_(model, likelihood),
      instance_(estimator.instantiate()),
      knots_(model) {}

void Criterion::bind(const Pilot& pilot) {
  const nestim_model& model = view_.bind(!estimator_.is(NESTIM_IS_LIKELIHOOD), pilot);
  const nestim_status status = estimator_.plugin->bind(instance_.get(), &model, &scale_);
  view_.rethrow();
  estimator_.plugin.library->require(status);
  breakpoints_.clear();
  forget();
}

bool Criterion::add(const double* theta, nestim_evaluation& total) {
  checkpoint();
  const nestim_status status = estimator_.plugin->evaluate(instance_.get(), theta, &total);
  view_.rethrow();
  ++evaluations_;
  const bool is_finite =
      estimator_.plugin.library->checked(status) == NESTIM_OK && std::isfinite(total.value);
  const double value = is_finite ? total.value : +infinity;
  if (observer_) observer_->note(*this, theta, total.wanted, value);
  if (audience_.tracer && audience_.tracer->is_listening)
    audience_.tracer->note(audience_.phase, *this, theta, total.wanted, value);
  return is_finite;
}

std::span<const double> Criterion::breakpoints(std::size_t i) const {
  const bool is_pivot = model_.parameter(i).pivot.has_value();
  if (!is_pivot && std::ranges::count(knots(), i) == 0) return {};
  const auto [entry, is_new] = breakpoints_.try_emplace(i);
  if (is_new) {
    entry->second = is_pivot ? model_.boundary().breakpoints(i) : knots_.breakpoints(i);
    std::ranges::sort(entry->second);
  }
  return entry->second;
}

std::optional<double> Criterion::breakpoint_near(std::size_t i, double theta, double share) const {
  constexpr double step_inside = 1e-9;  // of the gap: enough to outlast the transform's rounding
  const std::span all = breakpoints(i);
  if (all.empty()) return std::nullopt;
  const auto above = std::ranges::lower_bound(all, theta);
  const double high = above == all.end() ? all.back() : *above;
  const double low = above == all.begin() ? high : above[-1];
  const double nearest = high - theta < theta - low ? high : low;
  const bool is_pivot = model_.parameter(i).pivot.has_value();
  const double gap = is_pivot ? model_.boundary().gap(i, theta)
                              : (all.back() - all.front()) / static_cast<double>(all.size());
  if (!(std::abs(nearest - theta) < share * gap)) return std::nullopt;
  if (is_pivot) return std::lerp(nearest, model_.boundary().limit(i), step_inside);
  return nearest + std::copysign(clearance_of(all), theta - nearest);
}

}  // namespace nestim
