// The linear mixed model, y = X beta + Z L u + e, whose integral has a closed form (Bates,
// Maechler, Bolker and Walker, 2015). With L in units of the errors' sd, minus its log-likelihood
// is
//
//   log det(I + L'Z'ZL) / 2 + min over u of (|e|^2 + |u|^2) / (2 sd^2) + n log sd + a constant.
#pragma once

#include <optional>
#include <vector>

#include <nestim/model/random/all_levels.hpp>

namespace nestim {

class LinearMarginal final : public AllLevelsMarginal {
 public:
  // Whether the errors are normal with one sd or a known one, and the mean is linear.
  static bool suits(const Problem& problem);

  LinearMarginal(const Problem& problem, const Observations& observations);

  Method method() const override { return Method::closed_form; }

 private:
  // The solution of the penalized least squares, or its derivative along one coefficient.
  struct Penalized {
    std::vector<double> residuals, u;
    std::vector<double> by_level;  // Z'e
  };

  void bind_rows() override;
  void read_segment(const Segment& segment, const double* reference);
  bool integrate(const double* phi, unsigned order, MarginalSum& sum) override;
  std::vector<TermModes> modes_at(const double* phi) override;

  double sd_at(const double* phi) const { return sd_ ? phi[*sd_] : 1; }
  std::size_t coefficient_of(const Segment& segment, std::size_t column) const {
    return observations_.layout().cells[segment.cell][parameters_[column]];
  }
  bool solve_at(const double* phi);
  void solve(Penalized& fit);
  void subtract_deviations(const std::vector<double>& u, Penalized& fit);
  void sum_by_level(Penalized& fit) const;
  void add_slopes(const Penalized& fit, double factor, double* slopes) const;
  void move_coefficient(std::size_t place, std::size_t column);
  void move_root(const RootEntry& entry);
  void add_hessian_row(std::size_t place, double factor, double* row);
  void add_squares_hessian(const double* phi, double factor, std::vector<double>& hessian);
  std::vector<double> determinant_slopes();
  bool add_determinant_row(const RootEntry& moved, const std::vector<double>& slopes, double* row);
  bool add_determinant_hessian(const double* phi, const std::vector<double>& slopes,
                               std::vector<double>& hessian);
  void leave_units_of_sd(const double* phi, unsigned order, MarginalSum& sum) const;

  std::vector<std::size_t> parameters_;        // of the columns of X
  std::vector<std::size_t> column_of_effect_;  // which Z spreads over the levels
  std::optional<std::size_t> sd_;              // its place in phi, unless each row has its own

  // Rows are multiplied by the root of their count, and divided by a known sigma.
  std::vector<std::vector<double>> columns_;
  std::vector<double> response_;
  double constant_ = 0;

  Penalized fit_, change_;
  std::vector<double> deviations_;
};

}  // namespace nestim
