#include <algorithm>
#include <cmath>

#include <nestim/strategy/criterion.hpp>

namespace nestim {
namespace {

// Zero times a finite number is zero, and times any other NaN.
bool all_finite(const std::vector<double>& values) {
  double sum = 0;
  for (const double value : values) sum += 0 * value;
  return sum == 0;
}

}  // namespace

PluginInstance instantiate(const Estimator& estimator) {
  void* instance = nullptr;
  estimator.plugin.library->require(estimator.plugin->create(estimator.options.data(), &instance));
  return {instance, estimator.plugin->destroy};
}

PluginInstance instantiate(const Minimizer& minimizer, std::size_t dimension) {
  const MinimizerPlugin& plugin = minimizer.plugin;
  void* instance = nullptr;
  plugin.library->require(plugin->create(plugin.method_index, static_cast<std::uint32_t>(dimension),
                                         minimizer.options.data(), &instance));
  return {instance, plugin->destroy};
}

Criterion::Criterion(const Estimator& estimator, Model& model)
    : model_(model),
      estimator_(estimator),
      view_(model),
      instance_(instantiate(estimator)),
      local_(model.size(), model.problem().squares && estimator.is(NESTIM_IS_LIKELIHOOD)) {}

void Criterion::bind() {
  const nestim_model& model = view_.bind(!estimator_.is(NESTIM_IS_LIKELIHOOD));
  const nestim_status status = estimator_.plugin->bind(instance_.get(), &model, &scale_);
  view_.rethrow();
  estimator_.plugin.library->require(status);
  version_ = kept_version_ = 0;
}

void Criterion::factor_hessians(bool wanted) {
  local_ = Local(model_.size(), wanted);
  version_ = 0;
  hessian_root_.reset();
  if (!wanted) return;
  hessian_root_.emplace(model_, [this](const double* theta, std::vector<double>& gradient) {
    std::ranges::fill(gradient, 0);
    nestim_evaluation total{
        .size = sizeof total, .wanted = NESTIM_GRADIENT, .gradient = gradient.data()};
    return call(theta, total) && all_finite(gradient);
  });
}

bool Criterion::call(const double* theta, nestim_evaluation& total) {
  const nestim_status status = estimator_.plugin->evaluate(instance_.get(), theta, &total);
  view_.rethrow();
  ++evaluations_;
  return estimator_.plugin.library->checked(status) == NESTIM_OK && std::isfinite(total.value);
}

void Criterion::keep_last() {
  kept_ = local_;
  kept_version_ = finite_ ? version_ : 0;
}

const Local* Criterion::evaluate(const Point& point, unsigned wanted) {
  if (kept_version_ == point.version() && kept_.covers(wanted)) return &kept_;
  if (version_ == point.version() && local_.covers(wanted) && (finite_ || wanted == local_.held))
    return finite_ ? &local_ : nullptr;
  const bool factors = hessian_root_ && (wanted & NESTIM_ROOT);
  if (factors) wanted = with_hessian;
  if (wanted & NESTIM_GRADIENT) std::ranges::fill(local_.gradient, 0);
  if (wanted & NESTIM_HESSIAN) std::ranges::fill(local_.hessian, 0);
  nestim_evaluation total{.size = sizeof(nestim_evaluation),
                          .wanted = wanted,
                          .gradient = local_.gradient.data(),
                          .hessian = local_.hessian.data(),
                          .root = local_.root.data()};
  const bool has_value = call(point.theta().data(), total);
  version_ = point.version();
  local_.held = wanted;
  local_.value = total.value;
  local_.rounding = std::max(total.rounding, 4 * epsilon * std::abs(total.value));
  finite_ = has_value && (!(wanted & NESTIM_GRADIENT) || all_finite(local_.gradient)) &&
            (!(wanted & NESTIM_HESSIAN) || all_finite(local_.hessian));
  if (factors && finite_) {
    hessian_root_->factor(point, local_);
    local_.held |= NESTIM_ROOT;
  }
  if (hessian_root_) local_.rounding += hessian_root_->rounding();
  if (referee_) referee_->note(*this, finite_ ? total.value : +infinity);
  return finite_ ? &local_ : nullptr;
}

}  // namespace nestim
