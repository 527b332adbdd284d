// Laplace's method over all levels of several columns, nested or crossed. With h(u) for minus the
// log-density of the rows and of u, it is h + log det(h'') / 2 at the mode of u.
#pragma once

#include <optional>
#include <vector>

#include <nestim/model/random/all_levels.hpp>
#include <nestim/model/random/conditional.hpp>

namespace nestim {

class SparseLaplace final : public AllLevelsMarginal {
 public:
  SparseLaplace(const Problem& problem, const Observations& observations);

  Method method() const override { return Method::laplace; }

 private:
  using Run = ConditionalRows::Run;
  using Derivatives = const double* const*;

  // Below this, a step's gain can be lost in the rounding of the rows.
  static constexpr double noisy_decrement = 1e-8;

  static std::size_t second_of(std::size_t variables, std::size_t a, std::size_t b) {
    return a < b ? second_column(variables, b, a) : second_column(variables, a, b);
  }

  void bind_rows() override;
  bool integrate(const double* phi, unsigned order, MarginalSum& sum) override;
  std::vector<TermModes> modes_at(const double* phi) override;

  // The mode, in sparse_laplace_mode.cpp.
  void spread(const Run& run, const std::vector<double>& by_level,
              std::vector<double>& by_row) const;
  void collect(const Run& run, std::size_t variable, const double* column, double factor,
               std::vector<double>& by_level) const;
  Derivatives evaluate(const Run& run, std::size_t variables, unsigned order);
  bool visit(const std::vector<double>& u);
  bool factor_with_ridge();
  double newton_step();
  bool descend(double decrement);
  bool converge();
  bool find_mode(const double* phi, bool is_near);

  // The derivatives.
  void subtract_by_coefficient(const Run& run, std::size_t variable, const double* column,
                               double* gradient) const;
  void covariances_of_rows(const Run& run);
  void add_third_derivatives(const Run& run, double* gradient);
  void add_first_derivatives(const Run& run, double* gradient);
  bool add_gradient(double* gradient);
  std::vector<double> steps_at(const double* phi) const;
  bool difference_along(const double* phi, std::size_t place, double step, double* row);
  bool difference_gradient(const double* phi, std::vector<double>& hessian);

  std::vector<std::size_t> variables_;  // parameters, the random ones first
  std::size_t random_;                  // so many
  std::vector<std::size_t> variable_of_effect_;
  ConditionalRows rows_;
  std::optional<ConditionalDensity> density_;

  // At the point last visited. The rows' curvature there is in the precision.
  double value_ = 0, rounding_ = 0;
  std::vector<double> deviations_, slopes_;  // the slopes are the rows', in the deviations
  double decrement_ = 0;

  std::vector<double> u_, trial_, step_;
  bool has_factor_ = false, has_ridge_ = false;

  std::vector<double> covariances_;
  std::vector<double> pull_;  // the slopes of the whole, in the deviations
  std::vector<double> adjoint_, adjoint_deviations_;
  std::vector<double> slope_sizes_, curvature_sizes_;  // sums over the rows, for each variable
  // A column of a run's rows for each random parameter, or for each pair of them.
  std::vector<double> row_deviations_, row_adjoints_, row_covariances_;
  std::vector<double> row_sums_;  // and one for each variable
  std::vector<const double*> deviation_columns_;
};

}  // namespace nestim
