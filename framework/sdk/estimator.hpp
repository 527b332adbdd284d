// Writing an estimator:
//
//   struct Mine {
//     static constexpr auto name = "mine";
//     static constexpr auto summary = "...";
//     static constexpr unsigned flags = NESTIM_HAS_PROFILE;                  // optional
//     explicit Mine(const double* options);                                  // optional
//     const char* objection(const nestim::BoundModel& model) const;          // optional
//     void bind(const nestim::BoundModel& model);                            // optional; allocate
//     here double scale() const;                                                  // optional bool
//     follows_likelihood(const nestim_coefficient& coefficient) const;  // optional bool
//     evaluate(const nestim::BoundModel& model, const double* theta, nestim::Total& total);
//   };
//   NESTIM_ESTIMATOR(Mine)
//
// `evaluate` adds the criterion to `total`, and returns false where it is not finite.
#pragma once

#include <span>
#include <type_traits>

#include <nestim/sdk/plugin.hpp>

namespace nestim {

using Total = nestim_evaluation;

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

  // Adds a term that depends on one coefficient.
  void add_term(Total& total, std::size_t coefficient, double value, double slope,
                double curvature) const {
    total.value += value;
    if (total.wanted & NESTIM_GRADIENT) total.gradient[coefficient] += slope;
    if (total.wanted & NESTIM_HESSIAN)
      total.hessian[coefficient * (host_->coefficient_count + 1)] += curvature;
  }

 private:
  const nestim_model* host_;
};

namespace detail {

template <class Estimator>
struct EstimatorExport {
  struct Instance {
    Estimator estimator;
    BoundModel model;
  };
  static Instance& self(void* instance) { return *static_cast<Instance*>(instance); }

  static nestim_status create(const double* options, void** instance) noexcept {
    return guarded([&] {
      if constexpr (std::is_constructible_v<Estimator, const double*>) {
        *instance = new Instance{Estimator(options), BoundModel()};
      } else {
        *instance = new Instance{Estimator(), BoundModel()};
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
