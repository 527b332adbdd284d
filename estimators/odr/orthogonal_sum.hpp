// The summed squared distance from each point to the nearest point of the curve. Those are found
// afresh each time, so the sum depends on the coefficients alone and not on the path of the search.
#pragma once

#include "distances.hpp"
#include "newton.hpp"
#include "outline.hpp"
#include "scan.hpp"

namespace nestim::odr {

template <std::size_t extent>
class OrthogonalSum {
 public:
  void bind(const BoundModel& model) {
    rows_ = model->rows;
    probe_.bind(model);
    outline_.bind(model);
    scan_.bind(model);
    newton_.resize(model->predictor_count);
    distances_.bind(model);
    for (Feet* feet : {&nearest_, &trial_}) feet->x.resize(model->predictor_count);
  }

  // Adds `factor` times the sum. False where it is not finite.
  bool add(const double* theta, double factor, Total& total) {
    outline_.trace(theta);
    for (std::size_t first = 0; first < rows_; first += block_rows) {
      probe_.start_block(theta, first);
      find_feet(first);
      if (std::ranges::count(std::span(nearest_.distance).first(probe_.rows()), infinity) > 0)
        return false;
      distances_.add(probe_, nearest_, first, factor, total);
    }
    return std::isfinite(total.value);
  }

  double squared_blur() const { return distances_.squared_blur(); }

 private:
  // With one predictor a single scan covers the curve. With more, each axis through the row's point
  // leads into a valley, and each axis through the best of those may lead out of it.
  void find_feet(std::size_t first) {
    const std::size_t axes = probe_.axes();
    stand_at_rows(nearest_);
    newton_.run(probe_, nearest_);
    for (std::size_t row = 0; axes == 1 && row < probe_.rows(); ++row)
      nearest_.is_settled[row] =
          outline_.shows_nearest(first + row, nearest_.distance[row], nearest_.slope[row]);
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

  void stand_at_rows(Feet& feet) const {
    feet.distance.fill(infinity);
    feet.is_settled.fill(false);
    for (std::size_t axis = 0; axis < probe_.axes(); ++axis)
      for (std::size_t row = 0; row < probe_.rows(); ++row)
        feet.x[axis][row] = probe_.observed(row, axis);
  }

  std::size_t rows_ = 0;
  Probe<extent> probe_;
  Outline outline_;
  Scan<extent> scan_;
  Newton<extent> newton_;
  Distances<extent> distances_;
  Feet nearest_, trial_;
};

}  // namespace nestim::odr
