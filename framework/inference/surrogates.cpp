#include <utility>

#include <nestim/inference/surrogates.hpp>
#include <nestim/model/blocks.hpp>
#include <nestim/optimize/secant.hpp>
#include <nestim/support/lists.hpp>

namespace nestim {
namespace {

// A target as a function of some of the coefficients, with the others at the optimum.
class NarrowedTarget final : public Target {
 public:
  // It leaves `optimum` as it was.
  NarrowedTarget(Target& target, const Indices& coefficients, Vector& optimum)
      : target_(target), theta_(optimum) {
    for (const std::size_t i : target.inputs()) inputs_.push_back(index_in(coefficients, i));
  }

  const Indices& inputs() const override { return inputs_; }
  bool is_logarithm() const override { return target_.is_logarithm(); }
  Interval range() const override { return target_.range(); }
  double evaluate(const Vector& theta, Vector& gradient) override {
    Vector before;
    for (std::size_t k = 0; k < inputs_.size(); ++k)
      before.push_back(std::exchange(theta_[target_.inputs()[k]], theta[inputs_[k]]));
    const double value = target_.evaluate(theta_, gradient);
    for (std::size_t k = 0; k < inputs_.size(); ++k) theta_[target_.inputs()[k]] = before[k];
    return value;
  }

 private:
  Target& target_;
  Vector& theta_;
  Indices inputs_;
};

// A Hessian costs each row the square of its parameters, and a dense factor the cube of all.
bool has_dear_hessian(const Model& model) {
  constexpr std::size_t many_parameters = 10;  // a Hessian then costs several gradients
  const std::size_t parameters = model.problem().parameters.size();
  const std::size_t size = model.size();
  return parameters >= many_parameters &&
         model.observations().rows() * parameters * parameters > size * size * size;
}

}  // namespace

bool Surrogates::suit(Solver& solver) {
  // Fewer take little time, and are the ones whose profiles lead each other to second branches.
  constexpr std::size_t many_coefficients = 40;
  const Model& model = solver.estimation().model();
  const auto is_plain = [&](const Finding& finding) {
    return finding.kind == Finding::Kind::on_bound ||
           (finding.kind == Finding::Kind::at_edge && !model.parameter(finding.coefficient).pivot);
  };
  const bool is_regular =
      (solver.diagnosis().status == Status::converged && solver.other_points().empty()) ||
      (has_many_levels(model.layout()) &&
       std::ranges::all_of(solver.diagnosis().findings, is_plain));
  return model.free().size() >= many_coefficients && is_regular &&
         !solver.conclusion().space.is_collinear && !solver.estimation().criterion().constraints();
}

Surrogates::Surrogates(Solver& solver, const Space& space, const Cutoff& cutoff)
    : estimation_(solver.estimation()),
      space_(space),
      cutoff_(cutoff),
      optimum_(solver.conclusion().at.theta),
      contour_(cutoff.above(solver.diagnosis().value)),
      contour_of_levels_{0, cutoff.rise()},
      counts_priors_(estimation_.criterion().estimator().is(NESTIM_COUNTS_PRIORS)),
      guess_(solver.guess().theta),
      theta_(optimum_),
      lower_(optimum_) {
  Model& model = estimation_.model();
  Criterion& criterion = estimation_.criterion();
  is_parabola_ = criterion.is_least_squares() && std::ranges::all_of(model.free(), [&](auto i) {
                   return criterion.is_linear(i) && !criterion.is_bounded(i);
                 });
  // Under a wide border, as of two crossed factors, one level moves the others too far.
  if (model.layout().banded > 2 * model.layout().pattern().border &&
      (counts_priors_ || criterion.estimator().is(NESTIM_IS_LIKELIHOOD)))
    levels_.emplace(model, space_, optimum_, counts_priors_);
  // An estimator may count the priors in a way of its own.
  if (levels_ && counts_priors_ && !(std::abs(levels_->value() - contour_.base) < same_minimum))
    levels_.reset();
  // The levels hold a concentrated variance at its estimate, so their rise is no logarithm.
  if (model.concentrated()) contour_of_levels_.rise = contour_.quadratic_rise(contour_.rise);

  if (is_parabola_ || !has_dear_hessian(model)) return;
  const Quadratic* there = criterion.evaluate(optimum_, with_hessian);
  if (!there) return;
  secant_ = std::make_unique<SecantFunction>(criterion, optimum_, *there);
  secant_search_.emplace(*secant_, estimation_.strategy().toolkit, 0);
  // Least squares leaves the scales to Levenberg-Marquardt, but Newton's trust region is a ball.
  for (const std::size_t i : model.free())
    if (criterion.is_least_squares() &&
        Interval{space[i].lower.u, space[i].upper.u}.is_everything())
      space_[i].scale = std::sqrt(criterion.terms() / there->curvature(i));
}

// The ends' targets, towards lower and higher t.
std::optional<Interval> Surrogates::trace(Profile& profile, const Vector& optimum,
                                          const Contour& contour, const LevelFunction* function) {
  const auto is_lower = [&](const ProfilePoint& point) {
    return point.value < contour.base - same_minimum;
  };
  profile.demand_evidence(contour);
  const auto first = profile.solve(optimum, profile.target_at(optimum), crossing_tolerance);
  if (!first) return std::nullopt;
  Interval ends;
  for (const double direction : {-1.0, 1.0}) {
    const End end = find_end(profile, *first, direction, contour, path_);
    if (function && std::ranges::any_of(path_, is_lower))
      function->put_levels(std::ranges::min_element(path_, {}, &ProfilePoint::value)->theta,
                           lower_);
    // Where a formula itself ceases, the trace has come to no infinity.
    constexpr double far = 10;  // times the estimate's size
    const bool is_open =
        end.kind == End::Kind::open &&
        (profile.is_logarithmic() || std::isfinite(profile.axis().limit(direction).margin) ||
         std::abs(end.t) > far * profile.axis().size_at(first->t));
    const bool is_served = end.kind == End::Kind::crossing ||
                           (function && has_many_levels(estimation_.model().layout()) &&
                            (is_open || end.kind == End::Kind::bound));
    if (!is_served || std::ranges::any_of(path_, is_lower) ||
        (function && !(function->error_at(end.last.theta) < most_error_ * contour.rise)))
      return std::nullopt;
    (direction < 0 ? ends.lower : ends.upper) = is_open ? direction * infinity : end.t;
  }
  return ends;
}

std::pair<Levels&, Contour> Surrogates::levels_for(const Indices& inputs) {
  Model& model = estimation_.model();
  const std::optional<std::size_t> sd = model.concentrated();
  if (!sd || (!counts_priors_ && std::ranges::count(inputs, *sd) == 0))
    return {*levels_, contour_of_levels_};
  if (!levels_with_sd_) {
    space_with_sd_ = space_;
    space_with_sd_[*sd] = Transform::over(model.parameter(*sd).domain, optimum_[*sd], 1);
    levels_with_sd_.emplace(model, space_with_sd_, optimum_, counts_priors_);
  }
  return {*levels_with_sd_, {0, contour_.rise}};
}

std::optional<Interval> Surrogates::on_levels(std::size_t coefficient) {
  if (!levels_) return std::nullopt;
  const auto [levels, contour] = levels_for({coefficient});
  const Indices near = levels.around({coefficient});
  if (near.empty()) return std::nullopt;
  LevelFunction function(levels, near);
  LocalSearch search(function, estimation_.strategy().toolkit, 0);
  Profile profile(search.stages(), function.space(), index_in(near, coefficient));
  if (profile.is_logarithmic()) profile.typical = profile.axis().u_at(guess_[coefficient]);
  return trace(profile, function.optimum(), contour, &function);
}

std::optional<Interval> Surrogates::on_secant(std::size_t coefficient) {
  if (!secant_search_) return std::nullopt;
  Profile profile(secant_search_->stages(), space_, coefficient);
  return trace(profile, optimum_, contour_, nullptr);
}

bool Surrogates::write(std::size_t coefficient, Estimate& estimate) {
  if (is_parabola_) {
    estimate.lower = estimate.estimate - cutoff_.critical() * estimate.std_error;
    estimate.upper = estimate.estimate + cutoff_.critical() * estimate.std_error;
    return true;
  }
  std::optional<Interval> ends = on_levels(coefficient);
  if (!ends) ends = on_secant(coefficient);
  if (!ends) return false;
  const double origin = estimation_.model().origin(coefficient);
  estimate.lower = space_[coefficient].theta_at(ends->lower) + origin;
  estimate.upper = space_[coefficient].theta_at(ends->upper) + origin;
  if (estimate.upper < estimate.lower) std::swap(estimate.lower, estimate.upper);
  const Parameter& parameter = estimation_.model().parameter(coefficient);
  estimate.lower = std::max({estimate.lower, parameter.domain.lower, parameter.bounds.lower});
  estimate.upper = std::min({estimate.upper, parameter.domain.upper, parameter.bounds.upper});
  return true;
}

std::optional<Solution> Surrogates::lower_point() {
  if (lower_ == optimum_ || !has_many_levels(estimation_.model().layout())) return std::nullopt;
  const double value = estimation_.local().value(space_, lower_);
  if (!(value < contour_.base - same_minimum)) return std::nullopt;
  return Solution{lower_, value};
}

std::optional<Interval> Surrogates::ends_of(Target& target) {
  if (!levels_) return std::nullopt;
  const auto [levels, contour] = levels_for(target.inputs());
  const Indices near = levels.around(target.inputs());
  if (near.empty()) return std::nullopt;
  LevelFunction function(levels, near);
  NarrowedTarget narrowed(target, near, theta_);
  TargetProfile profile(function, function.space(), narrowed, estimation_.strategy().toolkit);
  return trace(profile, function.optimum(), contour, &function);
}

}  // namespace nestim
