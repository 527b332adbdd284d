// Starts for curves inside any distribution. Each row suggests a value of the argument that the
// curve describes, and the curve is fitted to those by least squares.
#pragma once

#include <deque>
#include <vector>

#include <nestim/model/guess.hpp>
#include <nestim/solve/curve_squares.hpp>

namespace nestim {

class CurveStart {
 public:
  CurveStart(Model& model, const Strategy& strategy);

  // From a guess of the arguments for all rows together, gives every coefficient. The arguments
  // that are no curves are guessed again, from what the curves leave unexplained.
  Vector first(const Vector& guess);

  // The rest serves further starts for the same sample.
  // The curve that follows the response; null if none does.
  CurveSquares* leader() { return follows_ ? &curves_.front() : nullptr; }
  bool has_other_curves() const { return curves_.size() > 1; }
  // What each row suggests for the leader.
  std::vector<double> suggestions(double offset) const;
  std::vector<double> suggestions() const { return suggestions(role_ == NESTIM_SCALE ? 1 : 0); }
  // A start with the leader's coefficients as in `theta`, at which its values are `fitted`. The
  // rest suits the rows, with these weights; and a curve for the spread follows their residuals.
  Vector beside_leader(Vector theta, std::span<const double> fitted,
                       std::span<const double> weights);

 private:
  bool fit(CurveSquares& curve, std::span<const double> targets, Vector& theta,
           std::span<const double> weights = {});
  bool follow_response(Vector& theta);
  bool follow_family(Vector& theta);
  // The residuals' summary, in the response's units. They are kept in `residuals_`.
  nestim_sample residuals_of(std::span<const double> fitted, const double* weights);
  void set_arguments(const Vector& guess, Vector& theta) const;

  Model& model_;
  std::deque<CurveSquares> curves_;  // the described one first
  std::uint32_t role_;               // of the described argument
  bool follows_ = false;
  double shift_ = 0;
  Vector guess_;
  std::vector<double> suggested_, suggested_weights_;  // by the family itself; empty if it does not
  std::vector<double> fitted_, residuals_;
};

}  // namespace nestim
