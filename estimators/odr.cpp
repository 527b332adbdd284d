// Minimizes the summed squared distance from each point to the nearest point of the curve, each
// axis divided by its sigma. Every evaluation finds those points afresh, so the criterion depends
// on the coefficients alone and not on the path of the search.
#include <nestim/sdk/estimator.hpp>

#include "odr/distances.hpp"
#include "odr/scan.hpp"

namespace nestim {

class OrthogonalDistance {
 public:
  static constexpr auto name = "odr";
  static constexpr auto summary =
      "orthogonal distance regression, for errors in the predictors too";
  static constexpr unsigned flags = NESTIM_NEEDS_PILOT;

  static const char* objection(const BoundModel& model) {
    if (const char* objection = objection_to_regression(model)) return objection;
    return model.is(NESTIM_MODEL_ONE_CELL) ? nullptr
                                           : "it needs one curve for all rows, without 'per'";
  }

  // The scale is twice the variance of the distances at the least-squares fit. Where the curve goes
  // through every point they are rounding error, and no yardstick.
  void bind(const BoundModel& model) {
    probe_.bind(model);
    scan_.bind(model);
    newton_.resize(model->predictor_count);
    distances_.bind(model);
    for (odr::Feet* feet : {&nearest_, &trial_}) feet->x.resize(model->predictor_count);
    scale_ = 1;
    if (Total total{.size = sizeof total}; model->pilot && evaluate(model, model->pilot, total)) {
      const double scale = 2 * (total.value + 1e6 * distances_.squared_blur()) / model.units();
      if (std::isnormal(scale)) scale_ = scale;
    }
  }

  double scale() const { return scale_; }

  bool evaluate(const BoundModel& model, const double* theta, Total& total) {
    for (std::size_t first = 0; first < model->rows; first += block_rows) {
      probe_.start_block(theta, first);
      find_feet();
      if (std::ranges::count(std::span(nearest_.distance).first(probe_.rows()), infinity) > 0)
        return false;
      distances_.add(probe_, nearest_, first, 1 / scale_, total);
    }
    return std::isfinite(total.value);
  }

 private:
  // With one predictor a single scan covers the curve. With more, each axis through the row's point
  // leads into a valley, and each axis through the best of those may lead out of it.
  void find_feet() {
    const std::size_t axes = probe_.axes();
    stand_at_rows(nearest_);
    newton_.run(probe_, nearest_);
    for (std::size_t axis = 0; axes > 1 && axis < axes; ++axis) {
      stand_at_rows(trial_);
      scan_.run(probe_, axis, trial_);
      newton_.run(probe_, trial_);
      for (std::size_t row = 0; row < probe_.rows(); ++row) {
        if (!(trial_.distance[row] < nearest_.distance[row])) continue;
        probe_.place(0, row, trial_);
        probe_.keep(0, trial_.distance[row], nearest_);
      }
    }
    for (std::size_t axis = 0; axis < axes; ++axis) {
      scan_.run(probe_, axis, nearest_);
      newton_.run(probe_, nearest_);
    }
  }

  void stand_at_rows(odr::Feet& feet) const {
    feet.distance.fill(infinity);
    for (std::size_t axis = 0; axis < probe_.axes(); ++axis)
      for (std::size_t row = 0; row < probe_.rows(); ++row)
        feet.x[axis][row] = probe_.observed(row, axis);
  }

  odr::Probe probe_;
  odr::Scan scan_;
  odr::Newton newton_;
  odr::Distances distances_;
  odr::Feet nearest_, trial_;
  double scale_ = 1;
};

}  // namespace nestim

NESTIM_ESTIMATOR(nestim::OrthogonalDistance)
