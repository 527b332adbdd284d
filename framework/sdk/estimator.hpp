// Writing an estimator:
//
//   struct Mine {
//     static constexpr auto name = "mine";
//     static constexpr auto summary = "...";
//     bool evaluate(const BoundModel& model, const double* theta, Total& total);
//
//     // The rest is optional.
//     static constexpr unsigned flags = NESTIM_HAS_PROFILE;
//     explicit Mine(const double* options);
//     const char* objection(const BoundModel& model) const;
//     void bind(const BoundModel& model);  // the place to allocate
//     double scale() const;
//     bool follows_likelihood(const nestim_coefficient& coefficient) const;
//   };
//   NESTIM_ESTIMATOR(Mine)
//
// `evaluate` adds the criterion to `total`, and returns false where it is not finite.
#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <type_traits>
#include <vector>

#include <nestim/sdk/arrow.hpp>
#include <nestim/sdk/plugin.hpp>

namespace nestim {

using Total = nestim_evaluation;

// A function of one variable at a point.
struct Term {
  double value, slope, curvature;
};

// A Total with memory of its own, for a criterion that is more than a sum.
class Subtotal {
 public:
  void resize(std::size_t coefficients) {
    gradient_.resize(coefficients);
    hessian_.resize(coefficients * coefficients);
  }
  // Begins again from zero.
  Total& start(std::uint32_t wanted) {
    std::ranges::fill(gradient_, 0);
    std::ranges::fill(hessian_, 0);
    total_ = {.size = sizeof(Total),
              .wanted = wanted,
              .gradient = gradient_.data(),
              .hessian = hessian_.data()};
    return total_;
  }

 private:
  Total total_{};
  std::vector<double> gradient_, hessian_;
};

// nestim_model, with its callbacks as members. Each gives false where its result is not finite.
class BoundModel {
 public:
  explicit BoundModel(const nestim_model* host = nullptr) : host_(host) {}

  const nestim_model* operator->() const { return host_; }
  bool is(std::uint32_t flags) const { return (host_->flags & flags) == flags; }
  std::span<const nestim_coefficient> coefficients() const {
    return {host_->coefficients, host_->coefficient_count};
  }
  std::span<const nestim_edge> edges() const { return {host_->edges, host_->edge_count}; }
  double weight(std::size_t row) const { return host_->weights ? host_->weights[row] : 1; }
  double sigma(std::size_t row) const { return host_->sigma ? host_->sigma[row] : 1; }
  double units() const {
    double sum = 0;
    for (std::size_t row = 0; row < host_->rows; ++row) sum += weight(row);
    return sum;
  }

  bool add_likelihood(const double* theta, Total& total) const {
    return host_->add_likelihood(host_->context, theta, &total) == NESTIM_OK;
  }
  bool add_priors(const double* theta, Total& total) const {
    return host_->add_priors(host_->context, theta, &total) == NESTIM_OK;
  }
  bool add_penalty(const double* theta, Total& total) const {
    return host_->add_penalty(host_->context, theta, &total) == NESTIM_OK;
  }
  bool add_cells(const double* theta, std::span<const double> cuts, const double* weights,
                 Total& total) const {
    return host_->add_cells(host_->context, theta, cuts.data(), cuts.size(), weights, &total) ==
           NESTIM_OK;
  }

  // `loss` takes a residual, already divided by its sigma, and returns a Term.
  template <class Loss>
  bool add_loss(const double* theta, Total& total, Loss loss) const {
    const nestim_loss of_block = [](void* context, const double* residuals, std::size_t count,
                                    double* value, double* slope, double* curvature) {
      for (std::size_t row = 0; row < count; ++row) {
        const Term term = (*static_cast<Loss*>(context))(residuals[row]);
        value[row] = term.value;
        slope[row] = term.slope;
        curvature[row] = term.curvature;
      }
    };
    return host_->add_loss(host_->context, theta, of_block, &loss, &total) == NESTIM_OK;
  }
  bool curve_rows(const double* theta, const double* const* predictors, std::size_t count,
                  unsigned order, const double** columns) const {
    return host_->curve_rows(host_->context, theta, predictors, count, order, columns) == NESTIM_OK;
  }

  // Adds a term that depends on one coefficient.
  void add_term(Total& total, std::size_t coefficient, double value, double slope,
                double curvature) const {
    total.value += value;
    if (total.wanted & NESTIM_GRADIENT) total.gradient[coefficient] += slope;
    if (total.wanted & NESTIM_HESSIAN)
      HessianView(total, host_->coefficient_count).add(coefficient, coefficient, curvature);
  }

 private:
  const nestim_model* host_;
};

// The objection of every estimator that works on residuals.
inline const char* objection_to_regression(const BoundModel& model) {
  if (model.is(NESTIM_MODEL_SQUARES)) return nullptr;
  if (!model.is(NESTIM_MODEL_EXACT)) return "it needs exact values, without censoring or rounding";
  if (model.is(NESTIM_MODEL_TRUNCATED)) return "it does not allow for truncation";
  return "it needs a formula or curve with normal errors, whose sd has no bound, prior, formula or "
         "'per'";
}

namespace detail {

template <class Estimator>
struct EstimatorExport {
  struct Instance {
    Instance() = default;
    explicit Instance(const double* options) : estimator(options) {}

    Estimator estimator;
    BoundModel model;
  };
  static Instance& self(void* instance) { return *static_cast<Instance*>(instance); }

  static nestim_status create(const double* options, void** instance) noexcept {
    return guarded([&] {
      if constexpr (std::is_constructible_v<Estimator, const double*>) {
        *instance = std::make_unique<Instance>(options).release();
      } else {
        *instance = std::make_unique<Instance>().release();
      }
      return NESTIM_OK;
    });
  }

  static void destroy(void* instance) noexcept { delete static_cast<Instance*>(instance); }

  static const char* objection(void* instance, const nestim_model* model) noexcept {
    if constexpr (requires { &Estimator::objection; }) {
      return self(instance).estimator.objection(BoundModel(model));
    } else {
      return nullptr;
    }
  }

  static nestim_status bind(void* instance, const nestim_model* model, double* scale) noexcept {
    return guarded([&] {
      Instance& bound = self(instance);
      bound.model = BoundModel(model);
      *scale = 1;
      if constexpr (requires { &Estimator::bind; }) bound.estimator.bind(bound.model);
      if constexpr (requires { &Estimator::scale; }) *scale = bound.estimator.scale();
      return NESTIM_OK;
    });
  }

  static nestim_status evaluate(void* instance, const double* theta, Total* total) noexcept {
    static_assert(
        requires { &Estimator::evaluate; },
        "an estimator needs: bool evaluate(const BoundModel&, const double* theta, Total&)");
    return guarded([&] {
      Instance& bound = self(instance);
      return bound.estimator.evaluate(bound.model, theta, *total) ? NESTIM_OK : NESTIM_INFEASIBLE;
    });
  }

  static std::uint32_t follows_likelihood(void* instance,
                                          const nestim_coefficient* coefficient) noexcept {
    if constexpr (requires { &Estimator::follows_likelihood; }) {
      return self(instance).estimator.follows_likelihood(*coefficient);
    } else {
      return (flags() & NESTIM_IS_LIKELIHOOD) != 0;
    }
  }

  static constexpr std::uint32_t flags() {
    if constexpr (requires { Estimator::flags; }) {
      return Estimator::flags;
    } else {
      return 0;
    }
  }

  static constexpr nestim_estimator functions{
      sizeof(nestim_estimator), flags(), create, destroy, objection, bind, evaluate,
      follows_likelihood};
};

}  // namespace detail
}  // namespace nestim

#define NESTIM_ESTIMATOR(Type)                                               \
  extern "C" const nestim_plugin nestim_entry = nestim::detail::entry<Type>( \
      NESTIM_KIND_ESTIMATOR, &nestim::detail::EstimatorExport<Type>::functions);
