#include <array>

#include <nestim/solve/degenerate.hpp>

namespace nestim {
namespace {

using Shape = Neighbourhood::Kind;

// The least value with one variable moved by a share of a large change. The others start a little
// aside, or one on a saddle of its own would stay there.
std::optional<Solution> least_beside(LocalSearch& local, const Space& space, const Optimality& at,
                                     std::size_t variable, double share) {
  constexpr double aside = 0.137;  // of that share: no simple ratio, lest it follow a symmetry
  Vector theta = at.theta;
  for (const std::size_t i : space.moving()) {
    const double u = space[i].u_at(theta[i]);
    const double factor = i == variable ? 1 : aside / static_cast<double>(i + 1);
    theta[i] = space[i].nearest_at(u + factor * share * space[i].size_at(u));
  }
  if (theta[variable] == at.theta[variable]) return std::nullopt;
  constexpr Effort closely{1e-3 * negligible_gain, 500};
  Solution least = local.stages().minimize(space.holding({variable}), theta, closely);
  if (!least.exists()) return std::nullopt;
  return least;
}

}  // namespace

Neighbourhood probe_neighbourhood(LocalSearch& local, const Space& space, const Optimality& at,
                                  double flat) {
  // The first must show a rise. The others only look for a fall that it has stepped over.
  constexpr std::array shares{0.05, 1e-3, 1e-5};
  Indices doubtful = at.dependent;
  if (std::isfinite(at.least_bend)) doubtful.push_back(at.flattest);
  if (doubtful.empty()) return {.kind = Shape::unknown};

  Neighbourhood result;
  for (const double share : shares) {
    for (const std::size_t i : doubtful) {
      for (const double side : {-1.0, 1.0}) {
        std::optional<Solution> there = least_beside(local, space, at, i, side * share);
        if (!there) continue;
        const double rise = there->value - at.value;
        const double noise = flat + 4 * there->rounding;
        if (rise < -noise - negligible_gain) return {Shape::lower, i, std::move(*there)};
        if (share != shares[0] || result.kind == Shape::level) continue;
        if (rise < noise) result = {Shape::level, i};
        if (rise >= noise && !there->has_converged() &&
            !local.test(space.holding({i}), there->theta).is_level())
          result.kind = Shape::unknown;
      }
    }
  }
  return result;
}

}  // namespace nestim
