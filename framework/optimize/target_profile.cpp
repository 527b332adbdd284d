#include <algorithm>
#include <vector>

#include <nestim/optimize/target_profile.hpp>

namespace nestim {

Space with_target(Space space, const Target& target) {
  Transform axis;
  axis.set_range(-1, target.range().lower);
  axis.set_range(1, target.range().upper);
  space.transforms.push_back(axis);
  return space;
}

// That only steers a search, so a difference of gradients serves. It is taken along the move
// itself, since on a narrow ridge the entries cancel.
Vector bend_along(Target& target, const Space& space, const Vector& theta, const Vector& move) {
  constexpr double longest = 1e-5;  // in u: about the cube root of the gradient's error
  const Indices& inputs = target.inputs();
  double step = infinity;
  for (std::size_t k = 0; k < inputs.size(); ++k)
    step =
        std::fmin(step, longest * std::abs(space[inputs[k]].slope_at(theta[inputs[k]]) / move[k]));
  Vector bend(inputs.size());
  Vector beside = theta;
  Vector slopes;
  for (const double side : {-1.0, 1.0}) {
    for (std::size_t k = 0; k < inputs.size(); ++k)
      beside[inputs[k]] = theta[inputs[k]] + side * step * move[k];
    target.evaluate(beside, slopes);
    for (std::size_t k = 0; k < inputs.size(); ++k) bend[k] += side * slopes[k] / (2 * step);
  }
  return std::isfinite(dot(bend.data(), bend.data(), bend.size())) ? bend : Vector(inputs.size());
}

namespace {

// The target itself times a sign, whose minimum is as far as it can go. Its inputs must be in the
// border of the pattern.
class SignedTarget final : public ObjectiveFunction {
 public:
  SignedTarget(Target& target, const Space& space, double sign, const nestim_pattern& pattern)
      : ObjectiveFunction(space.size(), false, pattern),
        target_(target),
        space_(space),
        sign_(sign) {}

  bool add(const double* theta, nestim_evaluation& total) override {
    const Vector point(theta, theta + size());
    Vector slopes;
    total.value += sign_ * target_.evaluate(point, slopes);
    for (std::size_t k = 0; total.wanted && k < slopes.size(); ++k)
      total.gradient[target_.inputs()[k]] += sign_ * slopes[k];
    for (std::size_t k = 0; (total.wanted & NESTIM_HESSIAN) && k < slopes.size(); ++k) {
      if (space_[target_.inputs()[k]].is_held) continue;
      Vector move(slopes.size());
      move[k] = 1;
      const Vector bend = bend_along(target_, space_, point, move);
      for (std::size_t j = 0; j < bend.size(); ++j)
        ArrowView(total.hessian, pattern())(place_in(pattern(), target_.inputs()[k]),
                                            place_in(pattern(), target_.inputs()[j])) +=
            sign_ * bend[j];
    }
    const bool is_finite =
        std::isfinite(total.value + dot(slopes.data(), slopes.data(), slopes.size()));
    has_failed |= !is_finite;
    return is_finite;
  }

  bool has_failed = false;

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
      places_(lay_out_pattern()),
      search_(*this, toolkit, 0) {}

// The target ties its inputs to each other and to t, so their blocks join the border.
std::vector<std::uint32_t> ReducedFunction::lay_out_pattern() {
  const nestim_pattern& own = base().pattern();
  if (own.banded == 0) return {};
  std::vector<bool> is_tied(own.banded / own.width);
  for (const std::size_t i : target_.inputs())
    if (i < base().size() && place_in(own, i) < own.banded)
      is_tied[place_in(own, i) / own.width] = true;
  std::vector<std::size_t> order(size());
  for (std::size_t i = 0; i < size(); ++i) order[i < base().size() ? place_in(own, i) : i] = i;
  const auto border = std::ranges::stable_partition(order, [&](std::size_t i) {
    return i < base().size() && place_in(own, i) < own.banded &&
           !is_tied[place_in(own, i) / own.width];
  });
  if (border.size() == size()) return {};
  std::vector<std::uint32_t> places(size());
  for (std::uint32_t place = 0; place < size(); ++place) places[order[place]] = place;
  nestim_pattern pattern = dense_pattern(border.size());
  pattern.banded = static_cast<std::uint32_t>(size() - border.size());
  pattern.width = own.width;
  pattern.places = places.data();
  set_pattern(pattern);
  return places;
}

// Newton's method in u, halving any step that does not come nearer.
std::optional<double> ReducedFunction::solve_basic(Vector& theta, double t, Vector& slopes) {
  constexpr int most_steps = 40;
  constexpr double last_share = 1e-8;   // of a large change: such a step leaves only its square
  constexpr double noisy_share = 1e-6;  // one this short fails only by the rounding of z,
  constexpr double most_noise = 1e-3;   // unless z is that far off: it is steep next to an edge

  const std::size_t basic = target_.inputs()[basic_];
  const Transform& transform = extended_[basic];
  double u = transform.u_at(theta[basic]);
  double miss = t - target_.evaluate(theta, slopes);
  double longest = transform.is_logarithmic ? longest_logarithmic_step : +infinity;
  Vector there = theta;
  Vector slopes_there;
  int round = 0;
  for (; round < most_steps; ++round) {
    const double newton = miss / (slopes[basic_] * transform.slope_at(theta[basic]));
    if (!std::isfinite(newton)) break;
    const double share = std::abs(newton) / transform.size_at(u);
    if (share < last_share && std::abs(miss) < last_share * std::max(1.0, std::abs(t))) {
      theta[basic] = transform.nearest(theta[basic] + miss / slopes[basic_]);
      double size = 0;
      for (std::size_t k = 0; k < slopes.size(); ++k)
        size += std::abs(slopes[k] * theta[target_.inputs()[k]]);
      return 2 * epsilon * size;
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
    } else if (share < noisy_share && std::abs(miss) < most_noise * std::max(1.0, std::abs(t))) {
      return std::abs(miss);
    } else if (next == u) {
      break;
    } else {
      longest = std::abs(next - u) / 4;
    }
  }
  wasted_steps_ += round;
  return std::nullopt;
}

// With the multiplier m = f_b / z_b of the basic variable b, and P the derivative of theta in the
// other variables and t, the gradient is P' f and the Hessian P' (f'' - m z'') P.
bool ReducedFunction::add(const double* theta, nestim_evaluation& total) {
  // A basic variable that keeps failing to reach t is the wrong one, and its search is cut short.
  constexpr int most_wasted_steps = 400;
  if (wasted_steps_ > most_wasted_steps) return false;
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

  add_hessian(*own, follows, total);
  // Among collinear variables differences would be noise, and the search does without.
  if (!extended_.is_collinear) add_bend(point, follows, -multiplier, {total, size()});
  return true;
}

// Adds P' f'' P.
void ReducedFunction::add_hessian(const Quadratic& own, const Vector& follows,
                                  nestim_evaluation& total) const {
  const std::size_t basic = target_.inputs()[basic_];
  const HessianView own_hessian = own.hessian_matrix();
  const auto curvature = [&](std::size_t i, std::size_t j) {
    return std::max(i, j) < own.size ? own_hessian(i, j) : 0;
  };
  const nestim_pattern packing = pattern_of(total, size());
  Indices variable_at(size());
  for (std::size_t i = 0; i < size(); ++i) variable_at[place_in(packing, i)] = i;
  const ArrowView hessian(total.hessian, packing);
  for (std::size_t row = 0; row < size(); ++row) {
    const std::size_t i = variable_at[row];
    each_column(hessian, row, std::min(row, hessian.banded), size(), [&](std::size_t column) {
      if (const std::size_t j = variable_at[column]; i != basic && j != basic)
        hessian(row, column) +=
            curvature(i, j) + follows[i] * curvature(basic, j) +
            follows[j] * (curvature(i, basic) + follows[i] * curvature(basic, basic));
    });
  }
}

// Adds a multiple of P' z'' P.
void ReducedFunction::add_bend(const Vector& theta, const Vector& follows, double factor,
                               const HessianView& hessian) {
  const Indices& inputs = target_.inputs();
  // The basic variable's place stands for t.
  const auto variable = [&](std::size_t k) { return k == basic_ ? size() - 1 : inputs[k]; };
  for (std::size_t k = 0; k < inputs.size(); ++k) {
    if (extended_[variable(k)].is_held) continue;
    Vector move(inputs.size());
    move[k] = 1;
    move[basic_] = follows[variable(k)];
    const Vector bend = bend_along(target_, extended_, theta, move);
    for (std::size_t j = 0; j < inputs.size(); ++j) {
      const double half =
          factor * ((j == basic_ ? 0 : bend[j]) + follows[variable(j)] * bend[basic_]) / 2;
      hessian.add(variable(k), variable(j), j == k ? 2 * half : half);
    }
  }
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
    if (search.has_ended(point) || (point && !best && is_hopeless(*point))) return point;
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
  SignedTarget function(target_, space, -direction, pattern());
  const Solution least =
      LocalSearch(function, search_.toolkit(), 0).minimize(space, point.theta, effort);
  // A search may stall at a corner of the target, but it proves nothing where the values cease.
  const bool is_at_corner = least.stop == Solution::Stop::stalled && !function.has_failed;
  if (!least.exists() || !(least.has_converged() || is_at_corner)) return std::nullopt;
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
