#pragma once

#include <memory>

#include <nestim/model/estimator_view.hpp>
#include <nestim/strategy/local.hpp>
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

  const Estimator& estimator() const { return estimator_; }
  bool is_least_squares() const { return !local_.root.empty(); }
  // What turns a value into the criterion that users see.
  double scale() const { return scale_; }
  std::uint64_t evaluations() const { return evaluations_; }
  void report_to(Referee* referee) { referee_ = referee; }

 private:
  const Estimator& estimator_;
  EstimatorView view_;
  PluginInstance instance_;
  Local local_;
  std::uint64_t version_ = 0;
  bool finite_ = false;
  double scale_ = 1;
  std::uint64_t evaluations_ = 0;  // since it was made
  Referee* referee_ = nullptr;
};

}  // namespace nestim
