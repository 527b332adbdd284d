// One curve of any model as a least-squares problem of its own, so that starts can come from that
// search's skill at doing without them. Points and rows are those of the whole model.
#pragma once

#include <nestim/solve/search.hpp>

namespace nestim {

class CurveSquares {
 public:
  // The coefficients of the `settled` parameters, which another curve shares, are never moved.
  CurveSquares(Model& whole, const Strategy& strategy, std::size_t argument,
               const Indices& settled);
  ~CurveSquares();

  std::size_t argument() const { return argument_; }
  const FormulaStructure& structure() const { return structure_; }

  // What the argument should be on each row, and how much that row counts. False if it cannot be
  // fitted.
  bool bind(std::span<const double> targets, std::span<const double> weights = {});
  // Moves the curve's coefficients to the best fit.
  void fit(Vector& theta);
  // `theta` with those of each of the lowest minima. Starts are kept to, or ignored.
  std::vector<Vector> minima(const Vector& theta, bool keeps_starts);
  // The same for the curves through a few rows that leave the least median residual.
  std::vector<Vector> medians_of_squares(const Vector& theta);
  // As CurveSymmetry's. These bind it to the curve at `theta`, with a little of the `targets`'
  // scatter.
  Vector align(const Vector& theta, std::span<const double> targets, std::span<const double> like);
  Labelling labelling(const Vector& theta, std::span<const double> targets, const Vector& errors);
  // The argument on each row. False if it leaves its domain.
  bool values_at(const Vector& theta, std::vector<double>& values);

 private:
  struct Bound;

  void leave_out_infinite_predictors();
  Vector own(const Vector& theta) const;
  std::optional<Minimum> bind_beside(const Vector& theta, std::span<const double> targets);
  Vector merged(Vector theta, const Vector& own) const;

  Model& whole_;
  std::size_t argument_;
  ParameterSet settled_ = 0;
  Problem problem_;
  FormulaStructure structure_;
  Strategy strategy_;
  std::unique_ptr<Bound> bound_;
  Indices places_;                         // of its coefficients among the whole model's
  std::vector<double> response_, counts_;  // in the sample's order
  Sample sample_;
};

}  // namespace nestim
