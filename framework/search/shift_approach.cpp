#include <algorithm>
#include <cmath>

#include <nestim/model/scales.hpp>
#include <nestim/search/shift_approach.hpp>

namespace nestim {

std::span<const ShiftApproach::Outcome> ShiftApproach::run(std::span<const std::size_t> shifts) {
  constexpr int most_stages = 60;
  Model& model = landscape_.model();
  const nestim_sample& values = model.observations().summary();
  shifts_ = shifts;
  measure_gaps();
  outcomes_.assign(gaps_.size(), Outcome::optimum);
  spread_ = spread_of(values);
  // As in the scan, no optimum lies nearer than this. An edge must be followed much further.
  const double past_optima = 1e-3 * spread_ / (values.units * values.units);
  const double rounding = shifts.empty() ? 256 * epsilon * std::abs(values.mean) : 0;
  const double nearest = std::max(1e-8 * spread_ / values.units, rounding);

  // Pushed far out, a formula comes back only slowly, as its axes are not logarithmic.
  double margin = (shifts.empty() ? 0.3 : 1) * std::ranges::max(gaps_);
  double factor = 1;
  for (int stage = 0; stage < most_stages; ++stage) {
    landscape_.keep_shift_clear(margin);
    if (!landscape_.best().minimize(1e-9, 500)) break;
    gaps_before_ = gaps_;
    measure_gaps();
    const double gap = std::ranges::min(gaps_);
    if (stage > 0) {
      const bool is_plain = classify(factor);
      if (gap < nearest || (is_plain && (gap > 30 * margin || gap < past_optima))) break;
    }
    factor = gap < 1e-2 * spread_ / values.units ? 8 : 2.5;
    margin /= factor;
  }
  landscape_.keep_shift_clear(0);
  return outcomes_;
}

// Against a barrier of (margin / gap)^2, a gap shrinks with the margin if the criterion falls as
// its logarithm, and with the power 2/3 if the criterion has a slope. True if each gap has
// either stopped or is plainly in a pole.
bool ShiftApproach::classify(double factor) {
  bool is_plain = true;
  for (std::size_t i = 0; i < gaps_.size(); ++i) {
    const double power = std::log(gaps_before_[i] / gaps_[i]) / std::log(factor);
    outcomes_[i] = power > 0.85 ? Outcome::pole : (power > 0.3 ? Outcome::edge : Outcome::optimum);
    is_plain = is_plain && (power < 0.05 || (power > 0.95 && gaps_[i] < 0.01 * spread_));
  }
  return is_plain;
}

void ShiftApproach::measure_gaps() {
  const auto theta = landscape_.point().theta();
  gaps_.clear();
  for (const std::size_t shift : shifts_) gaps_.push_back(-theta[shift]);
  if (shifts_.empty()) gaps_.push_back(least_gap(landscape_.model(), theta));
}

bool ShiftApproach::is_far_out() {
  measure_gaps();
  return std::ranges::max(gaps_) > 50 * spread_;
}

}  // namespace nestim
