// How much longer to look for a lower minimum of a curve's criterion. Restarts go on for longer the
// more minima have been met, and stop early on signs that the best is the best there is.
#pragma once

#include <nestim/solve/curve/projection.hpp>

namespace nestim {

// Whether the formula can only rise or only fall, by two nonlinear parameters: a sigmoid, a
// stretched decay, a shifted power. A peak is not, since it can also fit as a dip beside itself.
bool is_single_slope(const FormulaStructure& structure);

class StoppingRule {
 public:
  // The multistart moves `drawn` nonlinear parameters.
  StoppingRule(Estimation& estimation, Projection& projection, const Multistart& multistart,
               std::size_t drawn)
      : estimation_(estimation),
        projection_(projection),
        minima_(multistart.minima()),
        drawn_(drawn) {}

  void note_single_slope() { is_single_slope_ = true; }
  // Call when there is a new best.
  void reconsider() { trust_ = Trust::unknown; }
  // After so many restarts without a lower minimum.
  bool says_stop(std::size_t idle);
  // Whether the lowest is a bowl over its intervals, and leaves residuals like noise. For a single
  // rise or fall, only its mirror image can then be lower.
  bool is_clear();
  // Whether the noise could have decided which minimum is the lowest.
  bool has_doubt();
  bool has_examined_best() const { return trust_ != Trust::unknown; }
  // A value below this one would rival the lowest.
  double rival_value() const;

 private:
  enum class Trust { unknown, doubtful, incomplete, convincing };

  std::size_t rivals() const;
  void measure_unit();
  // `reach` is in standard errors, and `leeway` a factor of the rise there.
  bool is_bowl(const Minimum& best, double reach, double leeway);
  bool leaves_only_noise(const Vector& theta);

  Estimation& estimation_;
  Projection& projection_;
  const std::vector<Minimum>& minima_;
  std::size_t drawn_;
  bool is_single_slope_ = false;
  Trust trust_ = Trust::unknown;  // in the lowest, rivals aside
  double unit_ = 1;  // what a unit of log-likelihood would be, had the noise been estimated
};

}  // namespace nestim
