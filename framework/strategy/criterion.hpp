#pragma once

#include <memory>

#include <nestim/model/estimator_view.hpp>
#include <nestim/strategy/hessian_root.hpp>
#include <nestim/strategy/options.hpp>
#include <nestim/strategy/point.hpp>
#include <nestim/strategy/referee.hpp>

namespace nestim {

using PluginInstance = std::unique_ptr<void, void (*)(void*)>;

PluginInstance instantiate(const Estimator& estimator);
PluginInstance instantiate(const Minimizer& minimizer, std::size_t dimension);

// An estimator bound to a model: the function of all coefficients that a level minimizes.
class Criterion {
 public:
  // The estimator must outlive it.
  Criterion(const Estimator& estimator, Model& model);

  // After the model has been bound.
  void bind();
  EstimatorView& view() { return view_; }

  // In theta; null where it is not finite. Asking again at the same point costs nothing.
  const Local* evaluate(const Point& point, unsigned wanted);
  // Makes the last evaluation free for good, whatever comes between.
  void keep_last();

  const Estimator& estimator() const { return estimator_; }
  bool is_least_squares() const { return has_root() && !hessian_root_; }
  bool has_root() const { return !local_.root.empty(); }
  // Whether a criterion other than least squares is to have a root too.
  void factor_hessians(bool wanted);
  // What turns a value into the criterion that users see.
  double scale() const { return scale_; }
  std::uint64_t evaluations() const { return evaluations_; }
  void report_to(Referee* referee) { referee_ = referee; }

 private:
  bool call(const double* theta, nestim_evaluation& total);

  const Model& model_;
  const Estimator& estimator_;
  EstimatorView view_;
  PluginInstance instance_;
  Local local_, kept_;
  std::optional<HessianRoot> hessian_root_;
  std::uint64_t version_ = 0, kept_version_ = 0;
  bool finite_ = false;
  double scale_ = 1;
  std::uint64_t evaluations_ = 0;  // since it was made
  Referee* referee_ = nullptr;
};

}  // namespace nestim
