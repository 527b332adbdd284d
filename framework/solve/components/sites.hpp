// A distribution's starts and exchanges speak of its arguments, and a search of coefficients. This
// translates between them at the sites where the arguments differ: the cells or, under curves, the
// rows.
#pragma once

#include <memory>

#include <nestim/solve/estimation.hpp>

namespace nestim {

class CurveSquares;

class Sites {
 public:
  using Arguments = std::vector<Vector>;  // of each site

  explicit Sites(Estimation& estimation);
  ~Sites();

  // After the model has been bound.
  void bind();
  std::size_t size() const { return cells_.size(); }
  std::size_t cell(std::size_t site) const { return cells_[site]; }

  Arguments arguments_at(const Vector& theta);
  // Over the units of one cell, or of all.
  Vector mean_of(const Arguments& arguments, std::optional<std::size_t> cell = {}) const;
  // The coefficients that come nearest, by least squares. Fixed ones stay as in `theta`.
  Vector coefficients_for(const Arguments& arguments, Vector theta);
  // Fits the curve of one argument to a target and a weight for each row.
  void fit_curve(std::size_t argument, std::span<const double> targets,
                 std::span<const double> weights, Vector& theta);

 private:
  Model& model_;
  std::vector<std::unique_ptr<CurveSquares>> curves_;  // by argument; null where there is none
  std::vector<std::size_t> cells_;
  std::vector<double> units_;
};

}  // namespace nestim
