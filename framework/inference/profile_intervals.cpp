#include <deque>

#include <fmt/core.h>

#include <nestim/inference/profile_intervals.hpp>
#include <nestim/optimize/target_profile.hpp>
#include <nestim/support/names.hpp>

namespace nestim {
namespace {

constexpr std::array both_directions{-1.0, 1.0};

// A derived quantity on the scale of its link, in standard errors from its estimate.
class QuantityTarget final : public Target {
 public:
  QuantityTarget(Quantity& quantity, Conditional& conditional, const Model& model,
                 const Estimate& estimate)
      : quantity_(quantity),
        conditional_(conditional),
        model_(model),
        inputs_(quantity.inputs().begin(), quantity.inputs().end()),
        link_(quantity.derived().link),
        coefficients_(model.size()) {
    constexpr double usual_relative_error = 0.01;  // for want of a standard error
    // On the edge of its range, as a survival of 1 is, the link has no value.
    if (!std::isfinite(link_(estimate.estimate))) link_ = {};
    centre_ = link_(estimate.estimate);
    unit_ = estimate.std_error * link_.slope(estimate.estimate);
    if (!(unit_ > 0)) unit_ = usual_relative_error * (centre_ == 0 ? 1 : std::abs(centre_));
  }

  const Indices& inputs() const override { return inputs_; }

  double evaluate(const Vector& theta, Vector& gradient) override {
    for (std::size_t i = 0; i < coefficients_.size(); ++i)
      coefficients_[i] = theta[i] + model_.origin(i);
    const double value = quantity_.evaluate(coefficients_, conditional_);
    gradient.assign(quantity_.gradient().begin(), quantity_.gradient().end());
    for (double& slope : gradient) slope *= link_.slope(value) / unit_;
    return (link_(value) - centre_) / unit_;
  }

  double quantity_at(double value) const { return link_.inverse(centre_ + unit_ * value); }

 private:
  Quantity& quantity_;
  Conditional& conditional_;
  const Model& model_;
  Indices inputs_;
  Link link_;
  double centre_, unit_;
  std::vector<double> coefficients_;
};

// The plan's bound on that side, or else the edge of the domain.
double edge_of(const Model& model, std::size_t i, double side) {
  const Parameter& parameter = model.parameter(i);
  Interval range = parameter.domain;
  if (parameter.pivot)
    (parameter.pivot == Side::lower ? range.upper : range.lower) =
        model.boundary().limit(i) + model.origin(i);
  return side < 0 ? std::max(parameter.bounds.lower, range.lower)
                  : std::min(parameter.bounds.upper, range.upper);
}

}  // namespace

ProfileIntervals::ProfileIntervals(Solver& solver, const Cutoff& cutoff)
    : solver_(solver),
      model_(solver.estimation().model()),
      optimum_(solver.conclusion()),
      cutoff_(cutoff),
      region_(solver) {
  LocalSearch& local = solver.estimation().local();
  const Contour contour = cutoff.above(optimum_.diagnosis.value);
  if (region_.corner) {
    // Left free, the pivots would mostly climb back to the optimum.
    const Solution corner =
        local.minimize(region_.space.holding(region_.pivots), *region_.corner, {same_minimum});
    if (contour.encloses(corner)) rivals_.push_back(corner.theta);
  }
  for (const Vector& other : solver.other_points())
    if (contour.encloses({.value = local.value(region_.space, other)})) rivals_.push_back(other);
  if (rivals_.empty() && Surrogates::suit(solver))
    surrogates_.emplace(solver, region_.space, cutoff);
}

bool ProfileIntervals::is_at_edge(std::size_t coefficient) const {
  return region_.space[coefficient].is_logarithmic &&
         std::ranges::any_of(optimum_.diagnosis.findings, [&](const Finding& finding) {
           return finding.coefficient == coefficient && finding.kind == Finding::Kind::at_edge;
         });
}

Contour ProfileIntervals::contour_for(std::size_t i) const {
  if (!model_.parameter(i).pivot || !model_.boundary().is_mode(i) || !is_at_edge(i))
    return cutoff_.above(optimum_.diagnosis.value);
  const bool has_free_scale = std::ranges::any_of(model_.free(), [&](std::size_t other) {
    return &model_.parameter(other) != &model_.parameter(i);
  });
  return cutoff_.above_sharp_edge(optimum_.diagnosis.value,
                                  has_free_scale ? model_.observations().units().exact : 0);
}

std::optional<ProfilePoint> ProfileIntervals::first_point(Ends& ends) const {
  // Where a coefficient at its edge has still made no difference, in the logarithm of its guess.
  constexpr double still_flat = -12;
  ends.profile.demand_evidence(ends.contour);
  double t = ends.profile.target_at(optimum_.at.theta);
  if (ends.coefficient && is_at_edge(*ends.coefficient))
    t = ends.profile.axis().clamp(std::max(t, still_flat));
  return ends.profile.solve(optimum_.at.theta, t, crossing_tolerance);
}

// From a point with the target held at t. True if that is inside, and leads beyond the end so far.
bool ProfileIntervals::extend(Ends& ends, double direction, const Vector& seed, double t) {
  const std::optional<End>& end = ends.towards(direction);
  if ((end && (end->kind == End::Kind::open || end->kind == End::Kind::pole)) || std::isnan(t))
    return false;
  const auto from = ends.profile.solve(seed, ends.profile.axis().clamp(t), crossing_tolerance);
  return from && extend(ends, direction, *from);
}

bool ProfileIntervals::extend(Ends& ends, double direction, const ProfilePoint& from) {
  if (!ends.contour.encloses(from)) return false;
  End next = find_end(ends.profile, from, direction, ends.contour, path_);
  note_lower_points();
  std::optional<End>& end = ends.towards(direction);
  if (end && !(direction * next.target > direction * end->target)) return false;
  if (next.kind != End::Kind::unknown) reached_.push_back(next.last.theta);
  end = std::move(next);
  return true;
}

void ProfileIntervals::trace_from_optimum(Ends& ends, const std::optional<ProfilePoint>& first) {
  constexpr double just_beyond = 0.003;  // of the way to the end, or of one unit of t

  const double at_optimum = ends.profile.target_at(optimum_.at.theta);
  for (const double direction : both_directions) {
    std::optional<End>& end = ends.towards(direction);
    if (direction < 0 && ends.coefficient && is_at_edge(*ends.coefficient)) {
      end = End{End::Kind::open, at_optimum, at_optimum, {}};
      continue;
    }
    if (first) extend(ends, direction, *first);
    for (const Vector& rival : rivals_)
      extend(ends, direction, rival, ends.profile.target_at(rival));

    // Just past a crossing the search is begun again from other starts.
    for (const Vector& other : solver_.other_points())
      if (end && end->kind == End::Kind::crossing)
        extend(ends, direction, other,
               end->t + just_beyond * std::clamp(end->t - at_optimum, -1.0, 1.0));
  }
}

// Another trace that has ended beyond this one's end shows a second branch.
void ProfileIntervals::trace_from_other_ends(Ends& ends) {
  // Of the way: a trace's last point may lie so far past its end.
  constexpr double overshoot = 0.03;
  const double at_optimum = ends.profile.target_at(optimum_.at.theta);
  const std::size_t known = reached_.size();  // extending adds more
  for (std::size_t i = 0; i < known; ++i) {
    const double t = ends.profile.target_at(reached_[i]);
    for (const double direction : both_directions) {
      const std::optional<End>& end = ends.towards(direction);
      const double so_far = end ? end->target : at_optimum;
      if (direction * (t - so_far) > overshoot * std::min(1.0, std::abs(so_far - at_optimum)))
        extend(ends, direction, Vector(reached_[i]), t);
    }
  }
}

// A point that has come nearer to a pole does not count.
void ProfileIntervals::note_lower_points() {
  const ProfilePoint& lowest = *std::ranges::min_element(path_, {}, &ProfilePoint::value);
  const auto has_come_nearer = [&](std::size_t i) {
    return model_.boundary().gap(i, lowest.theta[i]) <
           model_.boundary().gap(i, optimum_.at.theta[i]);
  };
  const double margin = std::max(same_minimum, 10 * (optimum_.at.rounding + lowest.rounding));
  const double to_beat = lower_ ? lower_->value : optimum_.diagnosis.value - margin;
  if (!(lowest.value < to_beat) || std::ranges::any_of(region_.pivots, has_come_nearer)) return;
  // A profile's value counts a predicted gain, which is no evidence.
  Vector theta(lowest.theta.begin(), lowest.theta.begin() + std::ssize(optimum_.at.theta));
  const double value = solver_.estimation().local().value(region_.space, theta);
  if (value < to_beat) lower_ = {std::move(theta), value};
}

// The end as users see it, given the value that the trace has `reached` and the domain's `edge`.
double ProfileIntervals::end_value(Ends& ends, double direction, double side,
                                   const Estimate& estimate, double reached, double edge) {
  const std::optional<End>& end = ends.towards(direction);
  const End::Kind kind = end ? end->kind : End::Kind::unknown;
  if (kind == End::Kind::crossing) return reached;
  const std::string name =
      fmt::format("the {} end of {}", side < 0 ? "lower" : "upper", estimate.name);

  const bool is_guard = kind == End::Kind::bound && direction < 0 && ends.coefficient &&
                        std::ranges::count(region_.guarded, *ends.coefficient) > 0;
  if (is_guard || (kind == End::Kind::pole && !region_.pivots.empty())) into_pole_.push_back(name);
  if (kind == End::Kind::unknown) {
    lost_.push_back(fmt::format("{} (beyond {:.6g})", name, end ? reached : estimate.estimate));
    return not_a_number;
  }
  return kind == End::Kind::bound && !ends.coefficient ? reached : edge;
}

void ProfileIntervals::write(const Indices& coefficients, std::span<Estimate> parameters) {
  std::deque<Profile> profiles;
  std::vector<Ends> all;
  std::vector<std::optional<ProfilePoint>> firsts;
  all.reserve(coefficients.size());
  firsts.reserve(coefficients.size());
  // The first points come first, since they share one evaluation.
  for (const std::size_t i : coefficients) {
    if (surrogates_ && surrogates_->write(i, parameters[i])) continue;
    all.push_back({profiles.emplace_back(solver_.estimation().local().nesting(), region_.space, i),
                   contour_for(i), i});
    firsts.push_back(first_point(all.back()));
  }
  for (std::size_t k = 0; k < all.size(); ++k) trace_from_optimum(all[k], firsts[k]);

  for (Ends& ends : all) {
    trace_from_other_ends(ends);
    const std::size_t i = *ends.coefficient;
    const Transform& axis = region_.space[i];
    for (const double side : both_directions) {
      const double direction = axis.direction_of(side);
      const double reached =
          ends.towards(direction) ? axis.theta_at(ends.towards(direction)->t) : 0;
      (side < 0 ? parameters[i].lower : parameters[i].upper) =
          end_value(ends, direction, side, parameters[i], reached + model_.origin(i),
                    edge_of(model_, i, side));
    }
  }
}

void ProfileIntervals::write(Quantity& quantity, Conditional& conditional, const Fit& fit,
                             Estimate& estimate) {
  Estimation& estimation = solver_.estimation();
  Space space = region_.space;
  space.is_collinear |= !fit.covariance_root.empty();
  // A coefficient that the quantity depends on cannot stay concentrated out.
  std::optional<Criterion> whole;
  if (const auto sd = model_.concentrated(); sd && std::ranges::count(quantity.inputs(), *sd) > 0) {
    const Estimator& estimator = estimation.criterion().estimator();
    if (objection_of(estimator, model_.problem(), false)) {
      lost_.push_back("the ends of " + estimate.name + ", which only the bootstrap gives");
      return;
    }
    whole.emplace(estimator, estimation.model(), estimation.model().density()).bind();
    space[*sd] = Transform::over(model_.parameter(*sd).domain, optimum_.at.theta[*sd], 1);
  }

  QuantityTarget target(quantity, conditional, model_, estimate);
  if (const auto values = surrogates_ ? surrogates_->ends_of(target) : std::nullopt) {
    estimate.lower = target.quantity_at(values->lower);
    estimate.upper = target.quantity_at(values->upper);
    return;
  }
  TargetProfile profile(whole ? *whole : estimation.criterion(), space, target,
                        estimation.strategy().toolkit);
  Ends ends{profile, cutoff_.above(optimum_.diagnosis.value)};
  // Quantities are kept apart, so that none changes another's interval.
  const std::size_t shared = reached_.size();
  trace_from_optimum(ends, first_point(ends));
  trace_from_other_ends(ends);
  reached_.resize(shared);

  const Interval range = quantity.derived().link.range;
  for (const double side : both_directions) {
    const double reached =
        ends.towards(side) ? TargetProfile::value_of(ends.towards(side)->target) : 0;
    (side < 0 ? estimate.lower : estimate.upper) =
        end_value(ends, side, side, estimate, target.quantity_at(reached),
                  side < 0 ? range.lower : range.upper);
  }
}

std::string ProfileIntervals::remarks() const {
  std::string text;
  if (!into_pole_.empty())
    text += fmt::format(" The profile meets the pole at the least value before {}, left open.",
                        list_in_words(into_pole_));
  if (!lost_.empty())
    text += fmt::format(" The profile could not be followed to {}.", list_in_words(lost_));
  if (lower_) {
    std::vector<std::string> values;
    for (const std::size_t i : model_.free())
      values.push_back(
          fmt::format("{} = {:.6g}", model_.name(i), lower_->theta[i] + model_.origin(i)));
    text += fmt::format(
        " This optimum is only local, and so are the intervals: a profile found the criterion "
        "better by {:.3g} at {}. Try those values as `start`.",
        optimum_.diagnosis.value - lower_->value, list_in_words(values));
  }
  return text;
}

}  // namespace nestim
