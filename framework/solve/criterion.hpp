// The model as the optimization layer sees it.
#pragma once

#include <map>

#include <nestim/model/estimator_view.hpp>
#include <nestim/optimize/objective.hpp>
#include <nestim/solve/audience.hpp>
#include <nestim/solve/knots.hpp>
#include <nestim/solve/options.hpp>

namespace nestim {

// A function of a model's coefficients, whose structure is the model's.
class ModelFunction : public ObjectiveFunction {
 public:
  ModelFunction(Model& model, std::size_t size, bool is_least_squares,
                std::optional<nestim_pattern> pattern = {})
      : ObjectiveFunction(size, is_least_squares, pattern), model_(model) {}

  double terms() const override {
    return model_.problem().objective ? 1 : model_.observations().summary().units;
  }
  bool is_linear(std::size_t i) const override { return model_.parameter(i).linear; }
  bool is_bounded(std::size_t i) const override {
    return !model_.parameter(i).bounds.is_everything();
  }
  bool closed_form(std::size_t i, Vector& theta) override {
    return model_.density().solve_conditional(i, theta.data());
  }

 protected:
  Model& model_;
};

class Observer;

// An estimator bound to one of a model's likelihoods: the function that a level minimizes.
class Criterion final : public ModelFunction {
 public:
  // All three must outlive it. One that is relaxed leaves out the model's constraints.
  Criterion(const Estimator& estimator, Model& model, Likelihood& likelihood,
            bool is_relaxed = false);

  // After the model has been bound.
  void bind(const Pilot& pilot = {});
  bool add(const double* theta, nestim_evaluation& total) override;
  Constraints* constraints() override { return constraints_; }
  bool is_concentrated() const override { return model_.concentrated().has_value(); }
  std::span<const double> breakpoints(std::size_t i) const override;
  std::optional<double> breakpoint_near(std::size_t i, double theta, double share) const override;
  // The coefficients of formulas that have breakpoints.
  const Indices& knots() const { return knots_.coefficients(); }
  const std::vector<Switch>& implicit_knots() const { return knots_.implicit(); }
  bool has_knots() const { return !knots().empty() || !implicit_knots().empty(); }

  const Estimator& estimator() const { return estimator_; }
  // What turns a value into the criterion that users see.
  double scale() const { return scale_ * likelihood_.unit(); }
  // Of an objective without data. Values from before are in the old unit.
  void set_unit(double unit) {
    likelihood_.set_unit(unit);
    forget();
  }
  // After the likelihood has changed its rule.
  using ObjectiveFunction::forget;
  // Since it was made.
  std::uint64_t evaluations() const { return evaluations_; }
  void report_to(Observer* observer) { observer_ = observer; }
  void report_to(const Audience& audience) { audience_ = audience; }
  const Model& model() const { return model_; }

 private:
  const Estimator& estimator_;
  Likelihood& likelihood_;
  Constraints* constraints_;
  EstimatorView view_;
  PluginInstance instance_;
  Knots knots_;
  mutable std::map<std::size_t, std::vector<double>> breakpoints_;  // found when first needed
  double scale_ = 1;
  std::uint64_t evaluations_ = 0;
  Observer* observer_ = nullptr;
  Audience audience_;
};

}  // namespace nestim
