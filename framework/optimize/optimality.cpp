#include <nestim/optimize/optimality.hpp>

namespace nestim {

// Above this rounding error the residuals of least squares are noise, and with them the Hessian's
// remainder. At the second, even the unit of their root is: it is then some 1 / epsilon too small.
constexpr double noisy_remainder = 0.01;
constexpr double noisy_root = 1;
constexpr double excess_of_noisy_root = 1e15;

// A large change. Hard by an edge of the domain, terms that cancel can leave a curvature of pure
// noise, so there only that over the way to the edge counts.
static double room_at(const Transform& transform, double u) {
  constexpr double hard_by = 1e-6;
  const double size = transform.size_at(u);
  const double way = std::min(u - transform.lower.u + transform.lower.margin,
                              transform.upper.u - u + transform.upper.margin);
  return way < hard_by * size ? way : size;
}

Optimality OptimalityTest::operator()(const Space& space, const Vector& theta) {
  Optimality result;
  result.theta = theta;
  theta_.clear();
  result.step.resize(theta.size());
  result.gain = 0;
  result.is_definite = true;
  may_be_ridge_ = false;
  u_.resize(theta.size());
  // The outermost comes last, so that its factor is the one that stays.
  for (std::size_t index = stages_.depth(space); index-- > 0;) {
    if (test_level(space, index, result)) continue;
    result = {{.theta = theta}};
    return result;  // the same object as below, so that neither is copied
  }
  theta_ = theta;
  conclude(space, result);
  return result;
}

bool OptimalityTest::was_of(const Space& space, const Vector& theta) const {
  const auto is_held = [&](std::size_t i) { return space[i].is_held; };
  return theta == theta_ && std::ranges::none_of(variables_, is_held) &&
         std::ranges::count(space.transforms, false, &Transform::is_held) == std::ssize(variables_);
}

bool OptimalityTest::test_level(const Space& space, std::size_t index, Optimality& result) {
  model_ = stages_.expand(space, result.theta, stages_.curvature(space) | with_hessian, index);
  if (!model_) return false;
  variables_.assign(stages_.variables(index).begin(), stages_.variables(index).end());
  slopes_.resize(variables_.size());
  for (std::size_t i = 0; i < variables_.size(); ++i) {
    u_[variables_[i]] = stages_.coordinates(index)[i];
    slopes_[i] = space[variables_[i]].slope_at(result.theta[variables_[i]]);
  }
  active_set_ = nullptr;
  if (stages_.constraints(index).empty()) {
    find_active(space, result);
  } else if (!find_constraints(space, index, result)) {
    return false;
  }
  result.value = model_->value;
  result.rounding = std::max(result.rounding, model_->rounding);

  schur_.run(*model_, free_, {});
  weigh_pivots(space, result);

  double gain = schur_.gain();
  solution_.resize(free_.size());
  schur_.step(solution_.data());
  if (model_->has_root() && model_->rounding < noisy_remainder) {
    const double exact = schur_.exact_step(*model_, solution_.data());
    result.is_definite = result.is_definite && !std::isnan(exact);
    gain = std::fmax(gain, exact);
  }
  result.gain += gain;
  for (std::size_t i = 0; i < schur_.kept().size(); ++i)
    result.step[variables_[schur_.kept()[i]]] = solution_[i];
  if (active_set_) {
    solution_.resize(variables_.size());
    for (std::size_t i = 0; i < variables_.size(); ++i) solution_[i] = result.step[variables_[i]];
    active_set_->complete_step(solution_.data());
    for (const std::size_t i : active_set_->basic()) result.step[variables_[i]] = solution_[i];
  }
  for (const std::size_t i : schur_.dependent()) {
    result.free_slope =
        std::max(result.free_slope,
                 std::abs(model_->gradient[i]) * space[variables_[i]].size_at(u_[variables_[i]]));
    result.is_definite = false;
    result.dependent.push_back(variables_[i]);
    result.step[variables_[i]] = model_->gradient[i] > 0 ? -1 : 1;
  }
  return true;
}

// A limit is active if the slope presses the variable there and the way is all but gone.
void OptimalityTest::find_active(const Space& space, Optimality& result) {
  constexpr double short_way = 1e-3;   // in u, as minimizers that keep inside their box leave it
  constexpr double no_effect = 1e-10;  // of a variable that has drifted onto a bound, unpressed
  free_.clear();
  for (std::size_t i = 0; i < variables_.size(); ++i) {
    const Transform& transform = space[variables_[i]];
    const double u = u_[variables_[i]];
    const double push = std::abs(model_->gradient[i]);
    const double direction = model_->gradient[i] > 0 ? -1 : 1;
    const double way = std::abs(transform.limit(direction).u - u);
    const bool is_there = way == 0 || (way < short_way && way * push < negligible_gain &&
                                       way * model_->curvature(i) < push);
    const bool is_idle = is_there && transform.limit(direction).is_bound && push < no_effect &&
                         std::abs(model_->curvature(i)) < no_effect;
    if (transform.lower.u == transform.upper.u || (is_there && !is_idle)) {
      result.active.push_back({variables_[i], direction});
      result.gain += way * push;
    } else {
      free_.push_back(i);
    }
  }
}

// From here on the model is the Lagrangian's, along the constraints.
bool OptimalityTest::find_constraints(const Space& space, std::size_t index, Optimality& result) {
  active_set_ = stages_.active_set(index);
  if (!active_set_) return false;
  model_ = &active_set_->reduced();
  free_ = active_set_->free();
  for (std::size_t i = 0; i < variables_.size(); ++i) {
    const double direction = active_set_->limit_holding(i);
    if (direction == 0) continue;
    result.active.push_back({variables_[i], direction});

    result.step[variables_[i]] = space[variables_[i]].limit(direction).u - u_[variables_[i]];
  }
  result.multipliers.resize(stages_.objective().constraints()->count());
  for (std::size_t j = 0; j < active_set_->multipliers().size(); ++j)
    result.multipliers[stages_.constraints(index).index(j)] = active_set_->multipliers()[j];
  return true;
}

void OptimalityTest::weigh_pivots(const Space& space, Optimality& result) {
  // Beside a curved ridge, what is left of the gradient passes for curvature along it: for a pivot
  // that is a small share of its diagonal, and at most some multiple of that gradient.
  constexpr double small_share = 1e-3;
  constexpr double multiple_of_gradient = 100;

  double steepest = 0;
  for (const std::size_t i : free_) steepest = std::max(steepest, std::abs(model_->gradient[i]));
  const bool is_squares = stages_.is_least_squares();
  const double unit = is_squares && model_->rounding >= noisy_root ? excess_of_noisy_root : 1;
  for (std::size_t i = 0; i < schur_.kept().size(); ++i) {
    const std::size_t variable = variables_[schur_.kept()[i]];
    const double pivot = schur_.pivot(i);
    if (!model_->has_root()) {
      const double share = pivot / model_->curvature(schur_.kept()[i]);
      may_be_ridge_ |=
          share < lost_pivot || (share < small_share && pivot < multiple_of_gradient * steepest);
    }
    if (is_squares && stages_.objective().is_linear(variable)) continue;
    // On an exponential tail the step is short, but the curvature is next to nothing.
    const double size = room_at(space[variable], u_[variable]);
    if (const double bend = pivot * size * size / unit; bend < result.least_bend) {
      result.least_bend = bend;
      result.flattest = variable;
    }
  }
}

void OptimalityTest::conclude(const Space& space, Optimality& result) const {
  constexpr double plain_bend = 1e-4;     // a hundred times what counts as flat
  constexpr double short_step = 0.01;     // of a large change; towards infinity a step stays near 1
  constexpr double follower_share = 0.1;  // a linear variable only follows the others
  constexpr double dependent_step = 1e100;

  const auto relative_step = [&](std::size_t i) {
    return std::abs(result.step[i]) / space[i].size_at(u_[i]);
  };
  enum class Role : char { free, dependent, active };
  SmallVector<Role, 8> roles(space.size());
  for (const std::size_t i : result.dependent) roles[i] = Role::dependent;
  for (const Optimality::Active& active : result.active) roles[active.variable] = Role::active;
  double most = -infinity;
  for (std::size_t i = 0; i < space.size(); ++i) {
    if (space[i].is_held) continue;
    double looseness = roles[i] == Role::dependent ? dependent_step : relative_step(i);
    if (stages_.objective().is_linear(i)) looseness *= follower_share;
    if (roles[i] == Role::active) looseness = -1;
    if (!(looseness > most)) continue;
    most = looseness;
    result.loosest = i;
  }

  // The gain that Gauss-Newton predicts does not vanish on the way to infinity.
  const bool has_arrived = (stages_.is_least_squares() && result.rounding < noisy_root &&
                            result.gain < negligible_gain) ||
                           most < 0 || relative_step(result.loosest) < short_step;
  const auto is_bound = [&](const Optimality::Active& active) {
    return space[active.variable].limit(active.direction).is_bound;
  };
  result.is_certified = result.is_minimum() && !may_be_ridge_ && result.least_bend > plain_bend &&
                        has_arrived && std::ranges::all_of(result.active, is_bound);
  if (result.is_certified) result.stop = Solution::Stop::converged;
}

Vector OptimalityTest::variances() const {
  const Vector own = schur_.variances();
  const std::span<const std::size_t> kept = schur_.kept();
  Vector result(theta_.size());
  for (std::size_t i = 0; i < kept.size(); ++i) result[variables_[kept[i]]] = own[i];
  return result;
}

std::vector<std::size_t> OptimalityTest::moving_with(std::size_t variable) const {
  const auto position =
      static_cast<std::size_t>(std::ranges::find(variables_, variable) - variables_.begin());
  if (position == variables_.size()) return {variable};
  std::vector<std::size_t> others(schur_.kept().begin(), schur_.kept().end());
  std::erase(others, position);
  std::vector<std::size_t> moving = SchurComplement().moving_with(*model_, position, others);
  for (std::size_t k = 0, own = moving.size(); active_set_ && k < active_set_->basic().size(); ++k)
    if (std::ranges::any_of(std::span(moving).first(own),
                            [&](auto i) { return active_set_->follows(k)[i] != 0; }))
      moving.push_back(active_set_->basic()[k]);
  for (std::size_t& each : moving) each = variables_[each];
  return moving;
}

}  // namespace nestim
