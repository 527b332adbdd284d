// Adaptive integrals and sums of several functions at once.
#pragma once

#include <array>
#include <functional>
#include <span>
#include <vector>

namespace nestim {

inline constexpr std::size_t panel_nodes = 33;
using PanelValues = std::array<double, panel_nodes>;

// Over real numbers a panel has the Clenshaw-Curtis rule, whose nodes include its ends, so that no
// step of a monotone function can hide. Over whole numbers its length is a power of two from 32 to
// 2^52, its ends count half, and Romberg's sums are extrapolated to a step of 1.
class PanelQuadrature {
 public:
  // Fills in each function at the nodes, which rise. False where it cannot.
  using Integrand = std::function<bool(const PanelValues& nodes, std::span<PanelValues> values)>;

  // There is a tolerance for each function, as a share of the integral of its absolute value.
  PanelQuadrature(Integrand integrand, std::vector<double> tolerances, bool is_discrete);

  // Each is false if the integrand is.
  bool add(double lower, double upper);
  // Halves the worst panel, until all are within the tolerances or there are so many.
  bool refine(std::size_t most_panels);

  double sum(std::size_t function) const { return total(function, &Part::sum); }
  double size(std::size_t function) const { return total(function, &Part::size); }
  double error(std::size_t function) const { return total(function, &Part::error); }
  // At the upper end of the last panel that was added.
  double last(std::size_t function) const { return values_[function].back(); }

 private:
  struct Part {
    double sum = 0, size = 0, error = 0;
  };
  struct Panel {
    double lower, upper;
    std::vector<Part> parts;
  };

  double total(std::size_t function, double Part::*member) const;

  Integrand integrand_;
  std::vector<double> tolerances_;
  bool is_discrete_;
  std::vector<PanelValues> values_;
  std::vector<Panel> panels_;
};

}  // namespace nestim
