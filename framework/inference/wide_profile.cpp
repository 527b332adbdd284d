#include <algorithm>
#include <cmath>

#include <nestim/inference/wide_profile.hpp>

namespace nestim {
namespace {

constexpr std::size_t most_steps = 20;
constexpr double final_gain = 1e-6;

double dot(const std::vector<double>& a, const std::vector<double>& b) {
  return nestim::dot(a.data(), b.data(), a.size());
}

void add(std::vector<double>& to, double factor, const std::vector<double>& values) {
  for (std::size_t i = 0; i < to.size(); ++i) to[i] += factor * values[i];
}

}  // namespace

WideProfile::WideProfile(Region& region, const SparseFactor& factor)
    : region_(region),
      point_(region.landscape().point()),
      coefficients_(region.landscape().stages().coefficients()),
      factor_(factor),
      gradient_(coefficients_.size()),
      secants_(most_steps) {}

// Nocedal's two loops, about the optimum's Hessian without the held variable.
void WideProfile::propose(std::size_t secants) {
  step_.assign(gradient_.size(), 0);
  add(step_, -1, gradient_);
  for (std::size_t k = secants; k-- > 0;) {
    Secant& secant = secants_[k];
    secant.weight = dot(secant.step, step_) / secant.product;
    add(step_, -secant.weight, secant.change);
  }
  step_[held_] = 0;
  factor_.solve(step_);
  add(step_, -step_[held_], tangent_);
  for (const Secant& secant : std::span(secants_).first(secants))
    add(step_, secant.weight - dot(secant.change, step_) / secant.product, secant.step);
}

bool WideProfile::move(const Vector& step, double factor) {
  for (std::size_t i = 0; i < step.size(); ++i) {
    const double u = point_.u(coefficients_[i]) + factor * step[i];
    if (point_.axis(coefficients_[i]).clamp(u) != u) return false;
    point_.move(coefficients_[i], u);
  }
  return true;
}

const Local* WideProfile::evaluate() {
  const Local* local = region_.landscape().stages().evaluate(NESTIM_GRADIENT);
  if (local) gradient_ = local->gradient;
  return local;
}

Station WideProfile::visit(double position) {
  const bool has_moved = !has_failed_ && move(tangent_, position - point_.u(coefficients_[held_]));
  const Local* here = has_moved ? evaluate() : nullptr;
  for (std::size_t steps = 0; here && steps < most_steps; ++steps) {
    propose(steps);
    const double value = here->value;
    const double gain = -dot(gradient_, step_) / 2;
    if (gain < final_gain) return region_.station(position, value - gain, dot(gradient_, tangent_));
    Secant& secant = secants_[steps];
    secant.step = step_;
    secant.change.assign(step_.size(), 0);
    add(secant.change, -1, gradient_);
    here = move(step_, 1) ? evaluate() : nullptr;
    add(secant.change, 1, gradient_);
    secant.product = dot(secant.step, secant.change);
    if (!(secant.product > 0)) break;
  }
  has_failed_ = true;
  return {position};
}

std::optional<Interval> WideProfile::interval(std::size_t coefficient, const Rule& rule) {
  held_ = static_cast<std::size_t>(std::ranges::find(coefficients_, coefficient) -
                                   coefficients_.begin());
  factor_.column_of_inverse(held_, tangent_);
  const double variance = tangent_[held_];
  for (double& share : tangent_) share /= variance;
  has_failed_ = false;
  return find_interval(region_, coefficient, variance, rule);
}

}  // namespace nestim
