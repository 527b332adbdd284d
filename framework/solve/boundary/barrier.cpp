#include <nestim/model/guess.hpp>
#include <nestim/solve/boundary/barrier.hpp>
#include <nestim/solve/coordinates.hpp>

namespace nestim {
namespace {

// In the values' standard deviations: so far from them, the family is its limit.
constexpr double receded_gap = 50;

class Barrier final : public AugmentedFunction {
 public:
  explicit Barrier(Estimation& estimation)
      : AugmentedFunction(estimation.criterion(), estimation.criterion().size()),
        model_(estimation.model()) {}

  void set_margin(double margin) {
    margin_ = margin;
    forget();
  }
  bool add(const double* theta, nestim_evaluation& total) override {
    return base().add(theta, total) &&
           model_.boundary().add_barrier(model_.density(), theta, margin_, total);
  }

 private:
  Model& model_;
  double margin_ = 0;
};

// Coefficients that are no pivots share the least gap of all rows.
Vector gaps_at(Model& model, const Indices& coefficients, const Vector& theta) {
  Vector gaps;
  double least = not_a_number;
  for (const std::size_t i : coefficients) {
    if (!model.parameter(i).pivot && std::isnan(least))
      least = model.boundary().least_gap(model.density(), theta.data());
    gaps.push_back(model.parameter(i).pivot ? model.boundary().gap(i, theta[i]) : least);
  }
  return gaps;
}

// Against a barrier of (margin / gap)^2, a gap shrinks with the margin if the criterion falls as
// its logarithm, and with the power 2/3 if the criterion has a slope. These lie between.
Approach approach_with(double power) {
  constexpr double of_pole = 0.85;
  constexpr double of_edge = 0.3;
  if (power > of_pole) return Approach::pole;
  return power > of_edge ? Approach::edge : Approach::minimum;
}

// The values' summary, but of their bulk where a heavy tail makes the mean and sd meaningless.
nestim_sample bulk_of(nestim_sample values) {
  // In interquartile ranges: a lognormal has it at an sdlog of 2.2.
  constexpr double most_sd = 10;
  std::vector<double> sorted(values.x, values.x + values.rows);
  std::ranges::sort(sorted);
  const double range = sorted[3 * values.rows / 4] - sorted[values.rows / 4];
  if (range > 0 && values.sd > most_sd * range) {
    values.sd = most_sd * range;
    values.mean = sorted[values.rows / 2];
  }
  return values;
}

std::vector<Approach> draw_back(Estimation& estimation, const Space& space,
                                const Indices& coefficients, Vector& theta) {
  constexpr int most_stages = 60;
  constexpr Effort effort{1e-9, 500};
  constexpr double plain_power = 0.05;  // off that of a gap that has stopped, or is in a pole
  constexpr double close_gap = 0.01;    // in spreads for a pole, and in spacings for longer stages
  constexpr double clear_of_barrier = 30;  // in margins: it then adds a thousandth
  constexpr Interval factors{2.5, 8};

  Model& model = estimation.model();
  const nestim_sample values = bulk_of(model.observations().summary());
  const double spread = spread_of(values);
  const bool has_pivots = are_pivots(model, coefficients);
  // As in the scan, no optimum lies nearer than the first. An edge must be followed much further,
  // but a formula's gap is a difference, with the digits of the values.
  constexpr double share_for_optima = 1e-3;  // of spread / n^2
  constexpr double share_for_edges = 1e-8;   // of spread / n
  const double past_optima = share_for_optima * spread / (values.units * values.units);
  const double nearest = std::max(share_for_edges * spread / values.units,
                                  has_pivots ? 0 : 256 * epsilon * std::abs(values.mean));

  Barrier barrier(estimation);
  std::vector<Level> stages = estimation.stages();
  stages.front().objective = &barrier;
  LocalSearch search(std::move(stages), estimation.strategy().toolkit, estimation.strategy().seed);

  std::vector<Approach> approaches(coefficients.size(), Approach::minimum);
  Vector gaps = gaps_at(model, coefficients, theta);
  // Pushed far out, a formula comes back only slowly, as its coordinates are no logarithms.
  constexpr double share_for_formula = 0.3;
  double margin =
      (has_pivots ? 1 : share_for_formula) * std::min(std::ranges::max(gaps), receded_gap * spread);
  double factor = 1;
  for (int stage = 0; stage < most_stages; ++stage, margin /= factor) {
    barrier.set_margin(margin);
    const Solution end = search.minimize(space, theta, effort);
    if (!end.exists()) break;
    theta = end.theta;
    const Vector before = std::exchange(gaps, gaps_at(model, coefficients, theta));
    const double gap = std::ranges::min(gaps);
    bool is_plain = stage > 0;
    for (std::size_t i = 0; stage > 0 && i < gaps.size(); ++i) {
      const double power = std::log(before[i] / gaps[i]) / std::log(factor);
      approaches[i] = approach_with(power);
      is_plain &=
          !(power >= plain_power) || (power > 1 - plain_power && gaps[i] < close_gap * spread);
    }
    if ((stage > 0 && gap < nearest) ||
        (is_plain && (gap > clear_of_barrier * margin || gap < past_optima)))
      break;
    factor = gap < close_gap * spread / values.units ? factors.upper : factors.lower;
  }
  return approaches;
}

}  // namespace

std::vector<Approach> follow_barrier(Estimation& estimation, const Space& space,
                                     const Indices& coefficients, Vector& theta,
                                     Multistart& multistart) {
  constexpr double far_from_start = 3;  // in the logarithm of a pivot's gap
  std::vector<Approach> approaches = draw_back(estimation, space, coefficients, theta);
  if (std::ranges::count(approaches, Approach::minimum) < std::ssize(approaches)) return approaches;

  Model& model = estimation.model();
  Optimality at = estimation.local().descend(space, theta);
  const double widest = std::ranges::max(gaps_at(model, coefficients, at.theta)) /
                        spread_of(model.observations().summary());
  // So far out the valley is narrow. A descent that recedes along it stalls, and one that has
  // arrived needs its curvature measured.
  Space narrow = space;
  narrow.is_collinear = true;
  if (widest > receded_gap && widest < farthest_gap && !at.is_certified && at.is_minimum() &&
      at.gain < close_effort.tolerance)
    at.is_certified = estimation.local().test(narrow, at.theta).is_certified;
  if (std::isfinite(widest) && widest > (at.is_certified ? farthest_gap : receded_gap)) {
    for (std::size_t k = 0; k < coefficients.size(); ++k)
      if (const std::size_t i = coefficients[k];
          !model.parameter(i).pivot || space[i].u_at(at.theta[i]) > far_from_start)
        approaches[k] = Approach::recedes;
    return approaches;
  }
  // The barrier has shown that the minimum holds, however shallow. A diagnosis could leave it.
  at.is_certified |= at.is_minimum() && !at.is_flat() && at.active.empty();
  multistart.offer(space, at);
  return approaches;
}

}  // namespace nestim
