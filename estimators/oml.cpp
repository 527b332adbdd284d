// Rahman, Dooley and Karmakar, "Optimisation of the maximum likelihood method using bias
// minimisation". With p the density of residual / unit under a normal of standard deviation 2,
// log p = -(c + u), where u = (residual / unit)^2 / 8 and c = log(2 sqrt(2 pi)).
//
//   entropy:  maximizes -sum p log p,  as the minimum of sum(c - (c + u) exp(-u))
//   product:  minimizes (sum p)(sum log p)
#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include <nestim/sdk/estimator.hpp>

namespace nestim {

class OptimisedLikelihood {
 public:
  static constexpr auto name = "oml";
  static constexpr auto summary =
      "optimised maximum likelihood: a regression that ignores outliers";
  static constexpr unsigned flags = NESTIM_NEEDS_PILOT | NESTIM_MANY_OPTIMA;
  static constexpr std::array options{
      nestim_option{"form", "the criterion", 0, 0, 0, "entropy|product"},
      nestim_option{"unit", "of the residuals (default: their least-squares standard deviation)",
                    not_a_number, 1e-100, 1e100}};

  explicit OptimisedLikelihood(const double* values)
      : is_product_(values[0] == 1), given_unit_(values[1]) {}

  const char* objection(const BoundModel& model) const {
    if (const char* objection = objection_to_regression(model)) return objection;
    const auto is_open = [](const nestim_coefficient& coefficient) {
      return !(coefficient.flags & (NESTIM_FIXED | NESTIM_BOXED));
    };
    if (is_product_ && std::ranges::any_of(model.coefficients(), is_open))
      return "the product form improves without limit away from the data, so it needs finite "
             "bounds, `lower` and `upper`, on every free parameter";
    return nullptr;
  }

  // Small residuals add (c - 1) u each to the entropy form. The scale makes that r^2 / (2 sd^2), as
  // under ml, except that a unit below the sd is what sets the width of an optimum.
  void bind(const BoundModel& model) {
    const double sd = std::fmax(model->pilot_sd, least_sd(model));
    unit_ = std::isnan(given_unit_) ? sd : given_unit_;
    scale_ = (c - 1) / 4 * std::pow(std::min(sd / unit_, 1.0), 2);
    if (!is_product_) return;
    scale_ *= model.units() * std::exp(-c);
    densities_.resize(model->coefficient_count);
    logarithms_.resize(model->coefficient_count);
  }

  double scale() const { return scale_; }

  bool evaluate(const BoundModel& model, const double* theta, Total& total) {
    if (is_product_) return add_product(model, theta, total);
    return add_sum(model, theta, 1 / scale_, total, [](double u) {
      const double decay = std::exp(-u);
      const double fall = u < 0.5 ? -std::expm1(-u) : 1 - decay;
      return Term{c * fall - u * decay, (c - 1 + u) * decay, (2 - c - u) * decay};
    });
  }

 private:
  static inline const double c = std::log(2 * std::sqrt(2 * std::numbers::pi));

  // Where the curve goes through every point, the residuals are rounding error and no yardstick.
  static double least_sd(const BoundModel& model) {
    double largest = 0;
    for (std::size_t row = 0; row < model->rows; ++row)
      largest = std::max(largest, std::abs(model->response[row]) / model.sigma(row));
    return largest > 0 ? 1000 * epsilon * largest : 1;
  }

  // Adds `factor` times the sum of a function of u.
  template <class Function>
  bool add_sum(const BoundModel& model, const double* theta, double factor, Total& total,
               Function of_u) const {
    const double k = 1 / (4 * unit_ * unit_);
    return model.add_loss(theta, total, [=](double residual) {
      const double rise = k * residual;
      const Term term = of_u(rise * residual / 2);
      return Term{factor * term.value, factor * term.slope * rise,
                  factor * (term.curvature * rise * rise + term.slope * k)};
    });
  }

  bool add_product(const BoundModel& model, const double* theta, Total& total) {
    Total& a = densities_.start(total.wanted);
    Total& b = logarithms_.start(total.wanted);
    const auto density = [](double u) {
      const double p = std::exp(-c - u);
      return Term{p, -p, p};
    };
    if (!add_sum(model, theta, 1 / scale_, a, density) ||
        !add_sum(model, theta, -1, b, [](double u) {
          return Term{c + u, 1, 0};
        }))
      return false;
    total.value += a.value * b.value;
    total.rounding += a.value * b.rounding - b.value * a.rounding;
    const std::size_t size = model->coefficient_count;
    for (std::size_t i = 0; total.wanted && i < size; ++i) {
      total.gradient[i] += a.gradient[i] * b.value + a.value * b.gradient[i];
      for (std::size_t j = 0; (total.wanted & NESTIM_HESSIAN) && j < size; ++j) {
        const std::size_t at = i * size + j;
        total.hessian[at] += a.hessian[at] * b.value + a.value * b.hessian[at] +
                             a.gradient[i] * b.gradient[j] + a.gradient[j] * b.gradient[i];
      }
    }
    return true;
  }

  bool is_product_;
  double given_unit_;
  double unit_ = 1, scale_ = 1;
  Subtotal densities_, logarithms_;
};

}  // namespace nestim

NESTIM_ESTIMATOR(nestim::OptimisedLikelihood)
