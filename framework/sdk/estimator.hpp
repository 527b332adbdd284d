// Writing an estimator:
//
//   struct Mine {
//     static constexpr auto name = "mine";
//     static constexpr auto summary = "...";
//     bool evaluate(const BoundModel& model, const double* theta, Total& total);
//     // or: double value(const BoundModel& model, const double* theta);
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
// `evaluate` adds the criterion and the derivatives that are wanted to `total`, in units of
// log-likelihood, and returns false where it is not finite. Users see it times `scale`.
//
// `value` is the criterion alone, as users see it: NaN or infinite where there is none. It must be
// smooth, since its derivatives are taken by differences. With NESTIM_HAS_PROFILE, value / scale
// must be in units of log-likelihood. Without, any units will do.
#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <span>
#include <stdexcept>
#include <type_traits>
#include <vector>

#include <nestim/sdk/arrow.hpp>
#include <nestim/sdk/numerical/differences.hpp>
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
    return served(host_->add_cells)(host_->context, theta, cuts.data(), cuts.size(), weights,
                                    &total) == NESTIM_OK;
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
    return served(host_->add_loss)(host_->context, theta, of_block, &loss, &total) == NESTIM_OK;
  }
  bool curve_rows(const double* theta, const double* const* predictors, std::size_t count,
                  unsigned order, const double** columns) const {
    return served(host_->curve_rows)(host_->context, theta, predictors, count, order, columns) ==
           NESTIM_OK;
  }

  // These give values alone, and NaN where there are none. Each result lasts until the next call of
  // its function, and may be sorted or overwritten. Memory is taken at the first call.

  double log_likelihood(const double* theta) const {
    Total total{.size = sizeof(Total)};
    return add_likelihood(theta, total) ? -total.value : not_a_number;
  }
  // Of a regression: each row's (fitted - response) / sigma.
  std::span<double> residuals(const double* theta) const {
    residuals_.resize(host_->rows);
    if (served(host_->residuals)(host_->context, theta, residuals_.data(), nullptr) != NESTIM_OK)
      std::ranges::fill(residuals_, not_a_number);
    return residuals_;
  }
  // Their slopes, as jacobian(row, coefficient).
  MatrixView jacobian(const double* theta) const {
    const std::size_t size = host_->rows * host_->coefficient_count;
    jacobian_.resize(size + host_->rows);
    if (served(host_->residuals)(host_->context, theta, &jacobian_[size], jacobian_.data()) !=
        NESTIM_OK)
      std::ranges::fill(jacobian_, not_a_number);
    return {jacobian_.data(), host_->coefficient_count};
  }
  // Of an identical model: NESTIM_LOG_PDF, NESTIM_LOG_CDF or NESTIM_LOG_SF at each response.
  std::span<double> logs(std::uint32_t function, const double* theta) const {
    std::vector<double>& result = logs_.at(function);
    // The columns of the last block run on past the rows.
    result.resize(host_->rows + column_count(host_->coefficient_count, 2) * block_rows);
    for (std::size_t first = 0; first < host_->rows; first += block_rows) {
      const std::size_t count = std::min(block_rows, host_->rows - first);
      if (served(host_->distribution_rows)(host_->context, function, theta, host_->response + first,
                                           count, 0, &result[first]) != NESTIM_OK)
        std::fill_n(&result[first], count, not_a_number);
    }
    return {result.data(), host_->rows};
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
  template <class Callback>
  static Callback served(Callback callback) {
    if (callback != nullptr) return callback;
    throw std::logic_error(
        "it asks for what this model does not offer: residuals need a regression, and a cdf "
        "identical rows. Its `objection` should refuse other models");
  }

  const nestim_model* host_;
  mutable std::vector<double> residuals_, jacobian_;
  mutable std::array<std::vector<double>, 3> logs_;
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

// How many times more than the likelihood a criterion bends about the pilot, over a tenth of the
// way in which one row's term would change by much. It is 1 where that cannot be told.
double bend_beside_likelihood(const BoundModel& model, const auto& function) {
  constexpr double share = 0.1;
  constexpr double rounding = 1000 * epsilon;  // of the criterion: such a bend is none
  if (model->pilot == nullptr) return 1;
  const std::size_t size = model->coefficient_count;
  std::vector<double> theta(model->pilot, model->pilot + size);
  Subtotal memory;
  memory.resize(size);
  Total& likelihood = memory.start(NESTIM_GRADIENT | NESTIM_HESSIAN);
  if (!model.add_likelihood(theta.data(), likelihood)) return 1;
  const double units = model.units();
  const double middle = function(theta.data());
  double most = 0;
  for (std::size_t k = 0; k < size; ++k) {
    const double step = share * std::sqrt(units / std::abs(likelihood.hessian[k * (size + 1)]));
    if ((model.coefficients()[k].flags & NESTIM_FIXED) != 0 || !std::isfinite(step)) continue;
    double bend = -2 * middle;
    for (const double side : {-1, 1}) {
      theta[k] = model->pilot[k] + side * step;
      bend += function(theta.data());
    }
    theta[k] = model->pilot[k];
    if (std::isfinite(bend) && std::abs(bend) > rounding * std::abs(middle))
      most = std::max(most, std::abs(bend) / (share * share * units));
  }
  return std::isnormal(most) ? most : 1;
}

template <class Estimator>
struct EstimatorExport {
  static constexpr bool has_evaluate = requires { &Estimator::evaluate; };
  static_assert(
      has_evaluate || requires { &Estimator::value; },
      "an estimator needs: double value(const BoundModel&, const double* theta), or with "
      "derivatives: bool evaluate(const BoundModel&, const double* theta, Total&)");

  struct Instance {
    Instance() = default;
    explicit Instance(const double* options) : estimator(options) {}

    Estimator estimator;
    BoundModel model;
    Differences differences;  // these two serve `value`
    double scale = 1;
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
      if constexpr (requires { &Estimator::bind; }) bound.estimator.bind(bound.model);
      if constexpr (requires { &Estimator::scale; }) {
        bound.scale = bound.estimator.scale();
      } else if constexpr (!has_evaluate &&
                           (flags() & (NESTIM_HAS_PROFILE | NESTIM_IS_LIKELIHOOD)) == 0) {
        bound.scale = bend_beside_likelihood(bound.model, [&](const double* theta) {
          return bound.estimator.value(bound.model, theta);
        });
      }
      if constexpr (!has_evaluate)
        bound.differences.bind(bound.model.coefficients(), bound.model.units());
      *scale = bound.scale;
      return NESTIM_OK;
    });
  }

  static nestim_status evaluate(void* instance, const double* theta, Total* total) noexcept {
    return guarded([&] {
      Instance& bound = self(instance);
      bool is_finite = false;
      if constexpr (has_evaluate) {
        is_finite = bound.estimator.evaluate(bound.model, theta, *total);
      } else {
        static_assert((flags() & (NESTIM_IS_LIKELIHOOD | NESTIM_ARROW_ESTIMATOR)) == 0,
                      "NESTIM_IS_LIKELIHOOD and NESTIM_ARROW_ESTIMATOR need `evaluate`");
        const auto scaled = [&](const double* at) {
          return bound.estimator.value(bound.model, at) / bound.scale;
        };
        is_finite = bound.differences.add(scaled, theta, *total);
      }
      return is_finite ? NESTIM_OK : NESTIM_INFEASIBLE;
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
