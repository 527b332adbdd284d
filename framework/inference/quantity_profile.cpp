#include <algorithm>
#include <cmath>

#include <nestim/inference/quantity_profile.hpp>

namespace nestim {
namespace {

// Against a profile whose own curvature is about 1.
constexpr double stiffness = 10;
// Beyond so many standard errors z grows as a logarithm, so that the spring stays as soft as the
// profile.
constexpr double straight_reach = 5;
// A quantity that has come this far, some million standard errors, has no end.
constexpr double farthest_z = 65;
constexpr double farthest_position = 1e6;
constexpr std::uint64_t constrained_budget = 500;

}  // namespace

QuantityProfile::QuantityProfile(Region& region, Quantity& quantity, Marginal& marginal,
                                 std::span<const double> estimates, const Estimate& estimate)
    : region_(region),
      landscape_(region.landscape()),
      point_(landscape_.point()),
      quantity_(quantity),
      marginal_(marginal),
      link_(quantity.derived().link),
      fitted_sd_(estimates.back()),
      coefficients_(landscape_.stages().coefficients()),
      moves_sd_(quantity.derived().reads_sd &&
                landscape_.model().problem().squares->is_estimated()),
      size_(coefficients_.size() + (moves_sd_ ? 1 : 0)),
      local_(size_ + 1, false),
      estimates_(estimates.begin(), estimates.end()),
      lower_(size_, -30),
      upper_(size_, 30) {
  // On the edge of its range, as a survival of 1 is, the link has no value.
  if (!std::isfinite(link_(estimate.estimate))) link_ = {};
  centre_ = link_(estimate.estimate);
  unit_ = estimate.std_error * link_.slope(estimate.estimate);
  if (!(unit_ > 0)) unit_ = 0.01 * (centre_ == 0 ? 1 : std::abs(centre_));
  for (std::size_t i = 0; i < quantity.inputs().size(); ++i) {
    const std::size_t place = quantity.inputs()[i];
    const auto variable =
        static_cast<std::size_t>(std::ranges::find(coefficients_, place) - coefficients_.begin());
    if (variable < coefficients_.size() || (moves_sd_ && place == landscape_.model().size()))
      inputs_.push_back({i, variable});
  }
  region.go_to_optimum();
  if (const Local* local =
          region.is_collinear() ? landscape_.stages().evaluate(landscape_.curvature()) : nullptr;
      local && (local->held & NESTIM_ROOT))
    frame_.emplace().lay(*local, coefficients_, point_,
                         landscape_.model().observations().summary().units);
  newton_ = instantiate(landscape_.strategy().toolkit.newton, size_);
}

void QuantityProfile::move(const double* x) {
  if (frame_) return frame_->move(x, point_);
  for (std::size_t i = 0; i < coefficients_.size(); ++i) point_.move(coefficients_[i], x[i]);
}

bool QuantityProfile::take_criterion(const double* x) {
  const std::size_t count = coefficients_.size();
  move(x);
  for (const std::size_t coefficient : coefficients_)
    estimates_[coefficient] = point_.theta()[coefficient] + landscape_.model().origin(coefficient);
  const Local* flat = landscape_.stages().evaluate(frame_ ? with_root : with_hessian);
  if (!flat) return false;
  std::ranges::fill(local_.gradient, 0);
  std::ranges::fill(local_.hessian, 0);
  if (frame_) {
    frame_->present(*flat, local_.gradient.data(), {local_.hessian.data(), local_.size});
  } else {
    std::ranges::copy(flat->gradient, local_.gradient.begin());
    for (std::size_t i = 0; i < count; ++i)
      std::copy_n(&flat->hessian[i * count], count, &local_.hessian[i * local_.size]);
  }
  local_.held = with_hessian;
  local_.value = flat->value;
  local_.rounding = flat->rounding;
  if (moves_sd_) add_sd(x[count]);
  return true;
}

// With the sd at its best the criterion is F = (n / 2) log rss + constant. At exp(v) times the
// fitted sd it rises by n v + (n / 2) (ratio - 1), where ratio = exp(2 rise / n - 2 v).
void QuantityProfile::add_sd(double logarithm) {
  const std::size_t last = coefficients_.size();
  const double units = landscape_.model().observations().summary().units;
  const double rise = region_.rise(local_.value);
  const double excess = std::expm1(2 * (rise / units - logarithm));
  const double ratio = 1 + excess;
  const MatrixView hessian{local_.hessian.data(), local_.size};
  std::vector<double>& gradient = local_.gradient;
  for (std::size_t i = 0; i < last; ++i) {
    for (std::size_t j = 0; j < last; ++j)
      hessian(i, j) = ratio * (hessian(i, j) + 2 / units * gradient[i] * gradient[j]);
    hessian(i, last) = hessian(last, i) = -2 * ratio * gradient[i];
  }
  hessian(last, last) = 2 * units * ratio;
  for (double& slope : gradient) slope *= ratio;
  gradient[last] = -units * excess;
  local_.value += units * (logarithm + excess / 2) - rise;
  estimates_.back() = fitted_sd_ * std::exp(logarithm);
}

// The derivative of an input in its coordinate.
double QuantityProfile::slope_of(const Input& input) const {
  return input.variable < coefficients_.size() ? point_.slope(coefficients_[input.variable])
                                               : estimates_.back();
}

// z at estimates_, and its gradient in the inputs.
double QuantityProfile::measure(std::vector<double>& gradient) {
  const double value = quantity_.evaluate(estimates_, marginal_);
  const double reach = (link_(value) - centre_) / (unit_ * straight_reach);
  const double slope = link_.slope(value) / (unit_ * std::hypot(1.0, reach));
  gradient.clear();
  for (const Input& input : inputs_) gradient.push_back(slope * quantity_.gradient()[input.index]);
  return straight_reach * std::asinh(reach);
}

double QuantityProfile::value_at(const Point::Saved& point) {
  for (const std::size_t i : coefficients_)
    estimates_[i] = point.theta[i] + landscape_.model().origin(i);
  if (moves_sd_) estimates_.back() = fitted_sd_;
  return quantity_.evaluate(estimates_, marginal_);
}

double QuantityProfile::value_at(double z) const {
  return link_.inverse(centre_ + unit_ * straight_reach * std::sinh(z / straight_reach));
}

void QuantityProfile::add_spring(double z) {
  const MatrixView hessian{local_.hessian.data(), local_.size};
  const double force = stiffness * (z - position_);
  // Less its value at the start, which can be large enough to round the criterion away.
  local_.value += stiffness * (z - z_at_start_) * ((z + z_at_start_) / 2 - position_);
  local_.rounding += 1e-12 * std::abs(force);
  // Of z - position.
  slopes_.assign(local_.size, 0);
  for (std::size_t i = 0; i < inputs_.size(); ++i)
    slopes_[inputs_[i].variable] = gradient_[i] * slope_of(inputs_[i]);
  slopes_.back() = -1;
  if (frame_) {
    frame_->pull_back(slopes_.data());
  } else {
    add_bend(force);
  }
  for (std::size_t i = 0; i < local_.size; ++i) {
    local_.gradient[i] += force * slopes_[i];
    for (std::size_t j = 0; slopes_[i] != 0 && j < local_.size; ++j)
      hessian(i, j) += stiffness * slopes_[i] * slopes_[j];
  }
}

// The curvature of z only steers the search, so differences of its gradient serve. In a frame they
// would be noise, and the search does without.
void QuantityProfile::add_bend(double force) {
  constexpr double step = 1e-6;
  const MatrixView hessian{local_.hessian.data(), local_.size};
  for (const Input& input : inputs_) {
    const std::size_t row = input.variable;
    const double scale = slope_of(input);
    double& estimate = estimates_[quantity_.inputs()[input.index]];
    const double middle = estimate;
    const double above = estimate = middle + step * scale;
    measure(above_);
    const double below = estimate = middle - step * scale;
    measure(below_);
    estimate = middle;

    if (row == coefficients_.size() || point_.axis(coefficients_[row]).logarithmic)
      hessian(row, row) += force * slopes_[row];
    for (std::size_t j = 0; j < inputs_.size(); ++j) {
      const double bend = (above_[j] - below_[j]) / (above - below);
      const double half = std::isfinite(bend) ? force * bend * scale * slope_of(inputs_[j]) / 2 : 0;
      hessian(row, inputs_[j].variable) += half;
      hessian(inputs_[j].variable, row) += half;
    }
  }
}

bool QuantityProfile::evaluate(const double* x) {
  if (!take_criterion(x)) return false;
  criterion_ = local_.value;
  z_ = measure(gradient_);
  add_spring(z_);
  const auto is_finite = [](double value) { return std::isfinite(value); };
  return is_finite(local_.value) && std::ranges::all_of(local_.hessian, is_finite);
}

void QuantityProfile::take_point() {
  if (frame_) return frame_->locate(point_, now_.x.data());
  for (std::size_t i = 0; i < coefficients_.size(); ++i)
    now_.x[i] = point_.axis(coefficients_[i]).clamp(point_.u(coefficients_[i]));
}

// From where the last search ended, and if that is on an edge, also from away from it.
bool QuantityProfile::search(double position) {
  position_ = position;
  z_at_start_ = now_.z;
  const bool is_solved = descend();
  move(now_.x.data());
  if (!region_.leave_edges()) return is_solved;
  const double on_edge = is_solved ? local_.value : +infinity;
  const std::vector<double> x = now_.x;
  take_point();
  if (descend() && local_.value < on_edge) return true;
  now_.x = x;
  return is_solved && evaluate(x.data());
}

bool QuantityProfile::descend() {
  const bool is_solved = run_newton();
  const std::vector<std::size_t> stuck = region_.snap_to_interval_ends();
  if (stuck.empty()) return is_solved;
  take_point();
  const Pin pin(point_, stuck);
  return run_newton();
}

bool QuantityProfile::run_newton() {
  for (std::size_t i = 0; i < coefficients_.size(); ++i) {
    const Axis& axis = point_.axis(coefficients_[i]);
    lower_[i] = frame_ ? frame_->x_of_end(i, axis.lower.u) : axis.lower.u;
    upper_[i] = frame_ ? frame_->x_of_end(i, axis.upper.u) : axis.upper.u;
  }
  evaluations_ = 0;
  nestim_objective objective{.size = sizeof objective,
                             .dimension = static_cast<std::uint32_t>(size_),
                             .context = this,
                             .lower = lower_.data(),
                             .upper = upper_.data(),
                             .tolerance = 1e-10,
                             .max_evaluations = constrained_budget};
  objective.evaluate = [](void* context, const double* x, nestim_evaluation* evaluation) {
    auto& self = *static_cast<QuantityProfile*>(context);
    return self.relay_.run([&] { return self.serve(x, *evaluation); });
  };
  const MinimizerPlugin& plugin = landscape_.strategy().toolkit.newton.plugin;
  nestim_claim claim{.size = sizeof claim, .reason = ""};
  const nestim_status status = plugin->minimize(newton_.get(), &objective, now_.x.data(), &claim);
  relay_.rethrow();
  return plugin.library->checked(status) == NESTIM_OK && evaluations_ <= constrained_budget &&
         evaluate(now_.x.data());
}

nestim_status QuantityProfile::serve(const double* x, nestim_evaluation& evaluation) {
  if (evaluations_++ >= constrained_budget) return NESTIM_STOP;
  if (!evaluate(x)) return NESTIM_INFEASIBLE;
  evaluation.value = local_.value;
  evaluation.rounding = local_.rounding;
  std::copy_n(local_.gradient.begin(), size_, evaluation.gradient);
  for (std::size_t i = 0; i < size_; ++i)
    std::copy_n(&local_.hessian[i * local_.size], size_, evaluation.hessian + i * size_);
  return NESTIM_OK;
}

Station QuantityProfile::visit(double position) {
  if (std::abs(now_.z) > farthest_z || !search(position)) return {position};
  std::vector<std::size_t> free;
  for (std::size_t i = 0; i < size_; ++i)
    if (now_.x[i] > lower_[i] && now_.x[i] < upper_[i]) free.push_back(i);
  Elimination elimination(local_.size);
  elimination.run(local_, free, {&size_, 1});
  Local reduced(1, false);
  elimination.reduce(reduced);
  now_.position = position;
  now_.z = z_;
  now_.yield = 1 - reduced.hessian[0] / stiffness;
  return region_.station(position, criterion_, stiffness * (position - z_) * now_.yield);
}

// Whether the quantity was still moving where the arithmetic, or an axis, came to an end.
bool QuantityProfile::has_run_away() {
  if (std::abs(now_.z) > farthest_z) return true;
  measure(gradient_);
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    const std::size_t variable = inputs_[i].variable;
    if (variable == coefficients_.size()) continue;
    const Axis& axis = point_.axis(coefficients_[variable]);
    for (const Axis::End& end : {axis.lower, axis.upper})
      if (point_.u(coefficients_[variable]) == end.u && !end.is_bound &&
          std::abs(gradient_[i] * slope_of(inputs_[i])) > 1e-3)
        return true;
  }
  return false;
}

std::optional<End> QuantityProfile::end(double side, const Rule& rule) {
  now_ = {std::vector<double>(size_)};
  take_point();
  if (!evaluate(now_.x.data())) return std::nullopt;
  now_.z = z_;
  const Station start = visit(z_);
  if (!(start.rise < rule.rise())) return std::nullopt;

  const Course course{side, side * farthest_position,
                      (rule.critical() - rule.root(start.rise)) * (1 + 1 / stiffness)};
  const auto [kind, position] = find_crossing(*this, start, course, rule);
  take_criterion(now_.x.data());
  if (region_.ran_out_of_axis(kind, false) || (kind != Crossing::Kind::found && has_run_away()))
    return End{Crossing::Kind::open, edge(side)};
  if (kind == Crossing::Kind::found)
    return End{kind, value_at(now_.z + now_.yield * (position - now_.position))};
  return End{kind, value_at(now_.z)};
}

}  // namespace nestim
