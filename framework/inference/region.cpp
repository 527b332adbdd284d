#include <nestim/inference/region.hpp>

namespace nestim {

Region::Region(Solver& solver) : space(solver.conclusion().space) {
  // In the logarithm of a pivot's first gap: a pole's slope is plain there, and still finite.
  constexpr double next_to_limit = -40;
  constexpr double past_threshold = 0.1;  // in u: the slope towards a pole is then about as large
  constexpr double plain_slope = 1e-4;

  const Model& model = solver.estimation().model();
  const Vector& optimum = solver.conclusion().at.theta;
  Vector in_pole = optimum;
  for (const std::size_t i : model.free()) {
    if (!model.parameter(i).pivot) {
      space[i].widen();
    } else if (!space[i].lower.is_bound) {
      pivots.push_back(i);
      in_pole[i] = space[i].nearest_at(next_to_limit);
    }
  }
  if (pivots.empty()) return;

  // The plugin says where its density has a pole. Whether the criterion has one too, which also
  // depends on the estimator and on how the nearest value was recorded, is simply tried.
  Indices with_pole;
  for (const std::size_t i : model.free()) {
    const double threshold = model.boundary().pole_threshold(i);
    if (!(threshold > space[i].lower.theta && threshold <= optimum[i]) || model.parameter(i).pivot)
      continue;
    with_pole.push_back(i);
    in_pole[i] = space[i].nearest_at(space[i].u_at(threshold) - past_threshold);
  }
  const Quadratic* there = with_pole.empty()
                               ? nullptr
                               : solver.estimation().criterion().evaluate(in_pole, NESTIM_GRADIENT);
  const auto falls = [&](std::size_t i) {
    return there->gradient[i] * space[i].slope_at(in_pole[i]) > plain_slope;
  };
  if (!there || std::ranges::none_of(pivots, falls)) return;

  guarded = with_pole;
  for (const std::size_t i : guarded)
    space[i].set_bound(-1, in_pole[i] = model.boundary().pole_threshold(i));
  corner = in_pole;
}

}  // namespace nestim
