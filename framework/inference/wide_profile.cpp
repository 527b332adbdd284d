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

WideProfile::WideProfile(Region& region)
    : region_(region),
      point_(region.landscape().point()),
      coefficients_(region.landscape().stages().coefficients()),
      gradient_(coefficients_.size()),
      secants_(most_steps) {
  const Local* local = region.landscape().stages().evaluate(with_hessian);
  if (!local) return;
  const std::size_t size = coefficients_.size();
  Vector entries = local->hessian;
  const MatrixView matrix{entries.data(), size};
  if (!cholesky(matrix, size, size)) return;
  // Where the factor has lost most of its digits, the gains that it predicts would mislead.
  for (std::size_t i = 0; i < size; ++i)
    if (matrix(i, i) * matrix(i, i) < 1e-10 * local->hessian[i * (size + 1)]) return;
  factor_.resize(size);
  for (std::size_t i = 0; i < size; ++i)
    for (std::size_t j = i; j < size; ++j)
      if (matrix(i, j) != 0) factor_[i].push_back({j, matrix(i, j)});
}

void WideProfile::solve(Vector& x) const {
  for (std::size_t i = 0; i < x.size(); ++i) {
    x[i] /= factor_[i].front().value;
    for (const Entry& entry : std::span(factor_[i]).subspan(1))
      x[entry.column] -= entry.value * x[i];
  }
  for (std::size_t i = x.size(); i-- > 0;) {
    for (const Entry& entry : std::span(factor_[i]).subspan(1))
      x[i] -= entry.value * x[entry.column];
    x[i] /= factor_[i].front().value;
  }
}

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
  solve(step_);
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
  if (factor_.empty()) return std::nullopt;
  held_ = static_cast<std::size_t>(std::ranges::find(coefficients_, coefficient) -
                                   coefficients_.begin());
  tangent_.assign(coefficients_.size(), 0);
  tangent_[held_] = 1;
  solve(tangent_);
  const double variance = tangent_[held_];
  for (double& share : tangent_) share /= variance;
  const double first_step = rule.critical() * std::sqrt(variance / rule.root_growth(0));

  const Axis& axis = point_.axis(coefficient);
  Interval ends;
  has_failed_ = false;
  for (const double direction : {-1.0, 1.0}) {
    region_.go_to_optimum();
    const Course course{direction, axis.end(direction).u, first_step, first_step};
    const auto [kind, position] = find_crossing(*this, {point_.u(coefficient), 0}, course, rule);
    if (has_failed_ || kind != Crossing::Kind::found) return std::nullopt;
    (direction * axis.scale < 0 ? ends.lower : ends.upper) =
        axis.theta_at(position) + region_.landscape().model().origin(coefficient);
  }
  return ends;
}

}  // namespace nestim
