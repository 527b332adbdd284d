#include <algorithm>
#include <cmath>

#include <nestim/verdict/redundancy.hpp>
#include <nestim/verdict/stationarity.hpp>

namespace nestim {

namespace {

// A large change of a coefficient, in u.
double size_of(const Point& point, std::size_t coefficient) {
  return point.axis(coefficient).logarithmic ? 1 : std::max(1.0, std::abs(point.u(coefficient)));
}

}  // namespace

Stationarity::Stationarity(Landscape& landscape)
    : landscape_(landscape),
      elimination_(landscape.model().free().size()),
      step_(landscape.model().size()),
      solution_(step_.size()) {}

bool Stationarity::test(std::span<const std::size_t> ignored) {
  Point& point = landscape_.point();
  if (version_ == point.version() && ignored.empty()) return true;
  version_ = 0;
  wanted_ = landscape_.curvature() | with_hessian;
  held_.clear();
  dependent_.clear();
  std::ranges::fill(step_, 0);
  gain_ = rounding_ = 0;
  may_be_ridge_ = false;
  least_bend_ = infinity;
  definite_ = true;
  // Testing an outer stage solves the inner ones afresh, so they are tested first.
  const std::size_t stages = landscape_.stages().depth();
  if (stages > 1) point.save(saved_);
  bool finite = true;
  for (std::size_t stage = stages; finite && stage-- > 0;) {
    if (stages > 1) landscape_.stages().forget();
    landscape_.stages().set_tolerance(1e-11);
    finite = test_stage(stage, ignored);
  }
  if (stages > 1) point.restore(saved_);
  if (finite && ignored.empty()) version_ = point.version();
  return finite;
}

bool Stationarity::test_stage(std::size_t stage, std::span<const std::size_t> ignored) {
  const Point& point = landscape_.point();
  const Local* local = landscape_.stages().evaluate(wanted_, stage);
  if (!local) return false;
  value_ = local->value;
  rounding_ = std::max(rounding_, local->rounding);
  const std::span coefficients = landscape_.stages().coefficients(stage);

  // A coefficient is on a bound if the slope presses it there and the way is all but gone.
  free_.clear();
  for (std::size_t i = 0; i < coefficients.size(); ++i) {
    if (std::ranges::count(ignored, coefficients[i]) > 0) continue;
    const double push = std::abs(local->gradient[i]);
    const double direction = local->gradient[i] > 0 ? -1 : 1;
    const double way =
        std::abs(point.axis(coefficients[i]).end(direction).u - point.u(coefficients[i]));
    const bool is_there = way == 0 || (way < 1e-3 && way * push < negligible_gain &&
                                       way * local->curvature(i) < push);
    const bool has_no_effect = push < 1e-10 && std::abs(local->curvature(i)) < 1e-10;
    const Axis& axis = point.axis(coefficients[i]);
    if (axis.lower.u == axis.upper.u ||
        (is_there && !(has_no_effect && axis.end(direction).is_bound))) {
      held_.push_back({coefficients[i], direction});
      gain_ += way * push;
    } else {
      free_.push_back(i);
    }
  }

  elimination_.run(*local, free_, {});
  weigh_pivots(*local, coefficients);
  double gain = elimination_.gain();
  elimination_.step(solution_.data());
  // Where the residuals are rounding error, so is the Hessian's remainder.
  if ((wanted_ & NESTIM_ROOT) && local->rounding < 0.01) {
    const double exact = elimination_.exact_step(*local, solution_.data());
    definite_ = definite_ && !std::isnan(exact);
    gain = std::fmax(gain, exact);
  }
  gain_ += gain;
  for (std::size_t i = 0; i < elimination_.kept().size(); ++i)
    step_[coefficients[elimination_.kept()[i]]] = solution_[i];
  for (const std::size_t i : elimination_.dependent()) {
    definite_ = false;
    dependent_.push_back(coefficients[i]);
    step_[coefficients[i]] = local->gradient[i] > 0 ? -1 : 1;
  }
  return true;
}

void Stationarity::weigh_pivots(const Local& local, std::span<const std::size_t> coefficients) {
  // Beside a curved ridge, what is left of the gradient passes for curvature along it.
  double steepest = 0;
  for (const std::size_t i : free_) steepest = std::max(steepest, std::abs(local.gradient[i]));
  const bool is_squares = landscape_.is_least_squares();
  // Where the residuals are rounding error, so is the unit of their root.
  const double unit = is_squares && local.rounding >= 1 ? 1e15 : 1;
  for (std::size_t i = 0; i < elimination_.kept().size(); ++i) {
    const std::size_t coefficient = coefficients[elimination_.kept()[i]];
    if (!(wanted_ & NESTIM_ROOT)) {
      const double share = elimination_.pivot(i) / local.curvature(elimination_.kept()[i]);
      may_be_ridge_ |=
          share < lost_pivot || (share < 1e-3 && elimination_.pivot(i) < 100 * steepest);
    }
    if (is_squares && landscape_.model().parameter(coefficient).linear) continue;
    // On an exponential tail the step is short, but the curvature is next to nothing.
    const double size = size_of(landscape_.point(), coefficient);
    least_bend_ = std::min(least_bend_, elimination_.pivot(i) * size * size / unit);
  }
}

double Stationarity::relative_step(std::size_t coefficient) const {
  return std::abs(step_[coefficient]) / size_of(landscape_.point(), coefficient);
}

bool Stationarity::is_certain() const {
  if (!definite_ || !is_stationary()) return false;
  if (may_be_ridge_ || !(least_bend_ > 1e-4)) return false;
  // The gain that Gauss-Newton predicts does not vanish on the way to infinity.
  if (landscape_.is_least_squares() && rounding_ < 1 && gain_ < negligible_gain) return true;
  return relative_step(loosest()) < 0.01;
}

std::size_t Stationarity::loosest() const {
  const Model& model = landscape_.model();
  const auto looseness = [&](std::size_t coefficient) {
    if (std::ranges::count(held_, coefficient, &Held::coefficient) > 0) return -1.0;
    const bool is_dependent = std::ranges::count(dependent_, coefficient) > 0;
    // A linear coefficient only follows the others.
    return (is_dependent ? 1e100 : relative_step(coefficient)) *
           (model.parameter(coefficient).linear ? 0.1 : 1);
  };
  return *std::ranges::max_element(model.free(), {}, looseness);
}

std::vector<std::size_t> Stationarity::moving_with(std::size_t coefficient) {
  const std::span coefficients = landscape_.stages().coefficients();
  const Local* local = landscape_.stages().evaluate(wanted_);
  const auto variable =
      static_cast<std::size_t>(std::ranges::find(coefficients, coefficient) - coefficients.begin());
  if (!local || variable == coefficients.size()) return {coefficient};
  std::vector<std::size_t> others(elimination_.kept().begin(), elimination_.kept().end());
  std::erase(others, variable);
  std::vector<std::size_t> moving = nestim::moving_with(*local, variable, others);
  for (std::size_t& each : moving) each = coefficients[each];
  return moving;
}

}  // namespace nestim
