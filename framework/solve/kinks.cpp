#include <nestim/solve/kinks.hpp>

namespace nestim {
namespace {

class GradientSampling {
 public:
  GradientSampling(LocalSearch& local, const Space& space, const Solution& from)
      : stages_(local.stages()),
        space_(space),
        moving_(space.moving()),
        size_(moving_.size()),
        here_{from.theta, from.value, from.rounding},
        root_(size_ * (size_ + 1)),
        lower_(size_),
        upper_(size_),
        direction_(size_) {
    for (std::size_t k = 0; k < size_; ++k) root_[k * (size_ + 2)] = 1;
  }

  Solution run() {
    // In large changes. Within the second, a point counts as stationary.
    constexpr double first_radius = 1e-2;
    constexpr double close_radius = 1e-6;
    constexpr double least_radius = 1e-14;
    constexpr std::size_t most_evaluations = 5000;
    double radius = first_radius;
    bool is_stationary = false;
    while (radius > least_radius) {
      if (evaluations_ > most_evaluations) {
        here_.stop = Solution::Stop::out_of_budget;
        return here_;
      }
      const Outcome outcome = search_within(radius);
      if (outcome == Outcome::moved) {
        is_stationary &= radius < close_radius;
        radius = std::min(2 * radius, first_radius);
      } else {
        is_stationary |= outcome == Outcome::stationary && radius < close_radius;
        radius /= 8;
      }
    }
    if (is_stationary) here_.stop = Solution::Stop::converged;
    return here_;
  }

 private:
  enum class Outcome { moved, stationary, unknown };

  double u(std::size_t k) const { return space_[moving_[k]].u_at(here_.theta[moving_[k]]); }
  double size(std::size_t k) const { return space_[moving_[k]].size_at(u(k)); }

  // Exactly, or the search would slide along their tolerance.
  bool is_within_constraints() {
    if (!stages_.is_feasible(0)) return false;
    const Linearization& constraints = stages_.constraints(0);
    for (std::size_t j = 0; j < constraints.count(); ++j)
      if (j < constraints.equalities() || constraints.value(j) > 0) return false;
    return true;
  }

  // Also adds the gradient there to the bundle.
  Solution sample(double length) {
    Solution there{here_.theta};
    for (std::size_t k = 0; length > 0 && k < size_; ++k)
      there.theta[moving_[k]] =
          space_[moving_[k]].nearest_at(u(k) + length * direction_[k] * size(k));
    ++evaluations_;
    const Quadratic* model = stages_.expand(space_, there.theta, NESTIM_GRADIENT);
    if (!model || !is_within_constraints()) return there;
    there.value = model->value;
    there.rounding = model->rounding;
    const std::span<const std::size_t> order = stages_.variables();
    for (std::size_t k = 0; k < size_; ++k)
      bundle_.push_back(model->gradient[std::ranges::find(order, moving_[k]) - order.begin()] *
                        size(k));
    return there;
  }

  // Sets the direction that descends fastest for the whole bundle, and returns that slope.
  double steepest_descent(double radius) {
    constexpr double lost_slope = 1e-10;  // as a share of the steepest, which cancel
    double steepest = 0;
    for (const double slope : bundle_) steepest = std::max(steepest, std::abs(slope));
    if (steepest == 0) return 0;
    for (std::size_t k = 0; k < size_; ++k) {
      lower_[k] = u(k) - space_[moving_[k]].lower.u < radius * size(k) ? 0 : -infinity;
      upper_[k] = space_[moving_[k]].upper.u - u(k) < radius * size(k) ? 0 : +infinity;
    }
    falls_.assign(bundle_.size() / size_, steepest);
    if (!program_.solve({root_.data(), size_ + 1},
                        {{bundle_.data(), size_}, falls_, 0, lower_, upper_}))
      return 0;
    const double length = std::sqrt(dot(program_.x().data(), program_.x().data(), size_));
    for (std::size_t k = 0; k < size_; ++k) direction_[k] = program_.x()[k] / length;
    return length * lost_slope < 1 ? steepest / length : 0;
  }

  Outcome search_within(double radius) {
    constexpr double sufficient_share = 0.1;  // of the fall that the slope promises
    bundle_.clear();
    if (!sample(0).exists()) return Outcome::unknown;
    for (std::size_t samples = 0; samples < 4 * size_ + 4; ++samples) {
      const double fall = sufficient_share * radius * steepest_descent(radius);
      if (fall <= here_.rounding) return Outcome::stationary;
      Solution there = sample(radius);
      if (!there.exists()) break;
      if (!(there.value < here_.value - fall)) continue;
      for (double length = 4 * radius; length < 4; length *= 4) {
        Solution farther = sample(length);
        if (!(farther.value < there.value)) break;
        there = std::move(farther);
      }
      here_ = std::move(there);
      return Outcome::moved;
    }
    return Outcome::unknown;
  }

  Nesting& stages_;
  const Space& space_;
  Indices moving_;
  std::size_t size_, evaluations_ = 0;
  Solution here_;
  QuadraticProgram program_;
  std::vector<double> bundle_;  // gradients, by rows
  std::vector<double> root_, falls_, lower_, upper_, direction_;
};

}  // namespace

Solution descend_along_kinks(LocalSearch& local, const Space& space, const Solution& from) {
  return GradientSampling(local, space, from).run();
}

}  // namespace nestim
