#include <nestim/optimize/target_profile.hpp>

namespace nestim {
namespace {

Space with_target(Space space, const Target& target) {
  Transform axis;
  axis.set_range(-1, target.range().lower);
  axis.set_range(1, target.range().upper);
  space.transforms.push_back(axis);
  return space;
}

// Adds a multiple of the target's Hessian. That only steers a search, so differences serve.
void add_bend(Target& target, const Space& space, const Vector& theta, double factor,
              MatrixView hessian) {
  constexpr double step = 1e-6;  // in u: about the cube root of the gradient's error
  const Indices& inputs = target.inputs();
  Vector beside = theta;
  Vector above;
  Vector below;
  for (const std::size_t i : inputs) {
    if (space[i].is_held) continue;
    const double high = beside[i] = theta[i] + step * space[i].slope_at(theta[i]);
    target.evaluate(beside, above);
    const double low = beside[i] = theta[i] - step * space[i].slope_at(theta[i]);
    target.evaluate(beside, below);
    beside[i] = theta[i];
    for (std::size_t j = 0; j < inputs.size(); ++j) {
      const double half = factor * (above[j] - below[j]) / (high - low) / 2;
      if (!std::isfinite(half)) continue;
      hessian(i, inputs[j]) += half;
      hessian(inputs[j], i) += half;
    }
  }
}

// The target itself times a sign, whose minimum is as far as it can go.
class SignedTarget final : public ObjectiveFunction {
 public:
  SignedTarget(Target& target, const Space& space, double sign)
      : ObjectiveFunction(space.size(), false), target_(target), space_(space), sign_(sign) {}

  bool add(const double* theta, nestim_evaluation& total) override {
    const Vector point(theta, theta + size());
    Vector slopes;
    total.value += sign_ * target_.evaluate(point, slopes);
    for (std::size_t k = 0; total.wanted && k < slopes.size(); ++k)
      total.gradient[target_.inputs()[k]] += sign_ * slopes[k];
    if (total.wanted & NESTIM_HESSIAN)
      add_bend(target_, space_, point, sign_, {total.hessian, size()});
    return std::isfinite(total.value);
  }

 private:
  Target& target_;
  const Space& space_;
  double sign_;
};

}  // namespace

ReducedFunction::ReducedFunction(ObjectiveFunction& function, Space space, Target& target,
                                 const Toolkit& toolkit)
    : AugmentedFunction(function, space.size() + 1),
      extended_(with_target(std::move(space), target)),
      target_(target),
      search_(*this, toolkit, 0) {}

// Newton's method in u, halving any step that does not come nearer.
std::optional<double> ReducedFunction::solve_basic(Vector& theta, double t, Vector& slopes) {
  constexpr int most_steps = 40;
  constexpr double last_share = 1e-8;   // of a large change: such a step leaves only its square
  constexpr double noisy_share = 1e-6;  // one this short fails only by the rounding of z

  const std::size_t basic = target_.inputs()[basic_];
  const Transform& transform = extended_[basic];
  double u = transform.u_at(theta[basic]);
  double miss = t - target_.evaluate(theta, slopes);
  double longest = transform.is_logarithmic ? longest_logarithmic_step : +infinity;
  Vector there = theta;
  Vector slopes_there;
  for (int round = 0; round < most_steps; ++round) {
    const double newton = miss / (slopes[basic_] * transform.slope_at(theta[basic]));
    if (!std::isfinite(newton)) break;
    const double share = std::abs(newton) / transform.size_at(u);
    if (share < last_share && std::abs(miss) < last_share * std::max(1.0, std::abs(t))) {
      theta[basic] = transform.nearest(theta[basic] + miss / slopes[basic_]);
      return 4 * epsilon * std::abs(slopes[basic_] * theta[basic]);
    }
    const double next = transform.clamp(u + std::clamp(newton, -longest, longest));
    there[basic] = transform.theta_at(next);
    const double miss_there = t - target_.evaluate(there, slopes_there);
    if (std::abs(miss_there) < std::abs(miss)) {
      longest *= 2;
      u = next;
      miss = miss_there;
      theta[basic] = there[basic];
      std::swap(slopes, slopes_there);
    } else if (share < noisy_share) {
      return std::abs(miss);
    } else if (next == u) {
      break;
    } else {
      longest = std::abs(next - u) / 4;
    }
  }
  return std::nullopt;
}

// With the multiplier m = f_b / z_b of the basic variable b, and P the derivative of theta in the
// other variables and t, the gradient is P' f and the Hessian P' (f'' - m z'') P.
bool ReducedFunction::add(const double* theta, nestim_evaluation& total) {
  const std::size_t last = size() - 1;
  const std::size_t basic = target_.inputs()[basic_];
  Vector point(theta, theta + last);
  Vector slopes;
  const std::optional<double> noise = solve_basic(point, theta[last], slopes);
  const Quadratic* own = noise ? base().evaluate(point, total.wanted | NESTIM_GRADIENT) : nullptr;
  if (!own) return false;
  const double multiplier = own->gradient[basic] / slopes[basic_];
  total.value += own->value;
  total.rounding += own->rounding + std::abs(multiplier) * *noise;
  if (!total.wanted) return true;

  Vector follows(size());  // the basic variable's row of P
  for (std::size_t k = 0; k < slopes.size(); ++k)
    if (k != basic_) follows[target_.inputs()[k]] = -slopes[k] / slopes[basic_];
  follows[last] = 1 / slopes[basic_];
  for (std::size_t i = 0; i < size(); ++i)
    if (i != basic)
      total.gradient[i] +=
          (i < own->size ? own->gradient[i] : 0) + own->gradient[basic] * follows[i];
  if (!(total.wanted & NESTIM_HESSIAN)) return true;

  Vector entries(size() * size());
  const MatrixView lagrangian{entries.data(), size()};
  const HessianView own_hessian = own->hessian_matrix();
  for (std::size_t i = 0; i < own->size; ++i)
    for (std::size_t j = 0; j < own->size; ++j) lagrangian(i, j) = own_hessian(i, j);
  // Among collinear variables those differences would be noise, and the search does without.
  if (!extended_.is_collinear) add_bend(target_, extended_, point, -multiplier, lagrangian);
  const MatrixView hessian{total.hessian, size()};
  for (std::size_t i = 0; i < size(); ++i)
    for (std::size_t j = 0; i != basic && j < size(); ++j)
      if (j != basic)
        hessian(i, j) +=
            lagrangian(i, j) + follows[i] * lagrangian(basic, j) +
            follows[j] * (lagrangian(i, basic) + follows[i] * lagrangian(basic, basic));
  return true;
}

// The inputs on which the target depends most come first, unless a bound may stop them.
Indices TargetProfile::candidates_for_basic(const Space& space, const Vector& theta) {
  constexpr std::size_t most_candidates = 3;
  constexpr double share_if_bounded = 1e-3;
  Vector weights;
  target_.evaluate(theta, weights);
  Indices candidates;
  for (std::size_t k = 0; k < weights.size(); ++k) {
    const std::size_t i = target_.inputs()[k];
    const Transform& transform = space[i];
    weights[k] = std::abs(weights[k] * transform.slope_at(theta[i])) *
                 transform.size_at(transform.u_at(theta[i]));
    if (transform.lower.is_bound || transform.upper.is_bound) weights[k] *= share_if_bounded;
    if (!transform.is_held && weights[k] > 0) candidates.push_back(k);
  }
  std::ranges::stable_sort(candidates, std::greater(), [&](std::size_t k) { return weights[k]; });
  candidates.resize(std::min(candidates.size(), most_candidates));
  return candidates;
}

// Gives the basic variable its value and its tangent.
void TargetProfile::complete(std::optional<ProfilePoint>& point, std::size_t basic) {
  Vector slopes;
  if (point && !solve_basic(point->theta, point->t, slopes)) point.reset();
  if (!point) return;
  double left = 1;
  for (std::size_t k = 0; k < slopes.size(); ++k) {
    const std::size_t i = target_.inputs()[k];
    slopes[k] *= extended_[i].slope_at(point->theta[i]);
    if (point->tangent[i] != 0) left -= slopes[k] * point->tangent[i];
  }
  point->tangent[target_.inputs()[basic]] = left / slopes[basic];
  point->is_curvature_exact &= !extended_.is_collinear;
}

// A search stalls where its basic variable meets a bound or loses its effect, so another takes
// over.
std::optional<ProfilePoint> TargetProfile::correct(const Space& space, const Vector& start,
                                                   double t, double tolerance) {
  const HeldSearch search = search_at(t, tolerance);
  std::optional<ProfilePoint> best;
  std::size_t its_basic = 0;
  for (const std::size_t basic : candidates_for_basic(space, start)) {
    choose_basic(basic);
    const bool goes_on = best && best->rounding < search.most_rounding;
    auto point =
        search.from(space.holding({target_.inputs()[basic]}), goes_on ? best->theta : start);
    complete(point, basic);
    if (search.has_ended(point)) return point;
    if (!point) continue;
    if (!best) its_basic = basic;
    if (!best || point->value + point->rounding < best->value + best->rounding)
      best = std::move(point);
  }
  if (!best) return best;
  choose_basic(its_basic);
  auto point = finish(space.holding({target_.inputs()[its_basic]}), start, *best, tolerance);
  if (point) point->tangent[target_.inputs()[its_basic]] = 0;
  complete(point, its_basic);
  return point;
}

std::optional<ProfilePoint> TargetProfile::solve(const Vector& start, double t, double tolerance) {
  Vector theta = start;
  theta.resize(extended_.size());
  return Profile::solve(theta, t, tolerance);
}

double TargetProfile::target_at(const Vector& theta) {
  Vector slopes;
  return target_.evaluate(theta, slopes);
}

std::optional<ProfilePoint> TargetProfile::extreme_near(const ProfilePoint& point,
                                                        double direction) {
  constexpr Effort effort{1e-12};
  constexpr double no_effect = 1e-6;
  Space space = extended_;
  for (std::size_t i = 0; i < space.size(); ++i) space[i].is_held |= !depends_on(i);
  SignedTarget function(target_, space, -direction);
  const Solution least =
      LocalSearch(function, search_.toolkit(), 0).minimize(space, point.theta, effort);
  if (!least.exists() || least.stop == Solution::Stop::out_of_budget) return std::nullopt;
  // A range limit may not be what stops it.
  Vector slopes;
  target_.evaluate(least.theta, slopes);
  for (std::size_t k = 0; k < slopes.size(); ++k) {
    const std::size_t i = target_.inputs()[k];
    const double slope = direction * slopes[k] * space[i].slope_at(least.theta[i]);
    const Transform::Limit& limit = space[i].limit(slope);
    if (!space[i].is_held && !limit.is_bound && least.theta[i] == limit.theta &&
        std::abs(slope) > no_effect && (slope > 0 || !space[i].is_logarithmic))
      return std::nullopt;
  }
  ProfilePoint extreme = point;
  extreme.t = -direction * least.value;
  return extreme;
}

}  // namespace nestim
