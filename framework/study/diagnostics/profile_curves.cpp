#include <nestim/inference/inference.hpp>
#include <nestim/inference/region.hpp>
#include <nestim/model/guess.hpp>
#include <nestim/model/random/centred_spreads.hpp>
#include <nestim/solve/boundary/search.hpp>
#include <nestim/solve/coordinates.hpp>
#include <nestim/study/diagnostics/profile_curves.hpp>
#include <nestim/study/diagnostics/surface.hpp>

namespace nestim {
namespace {

using Kind = Finding::Kind;

constexpr std::size_t most_profiles = 9;  // three rows of plots
// In rows for each evaluation: beyond the first, profiles are traced coarsely, and all together may
// spend the second on matrices.
constexpr double cost_of_coarse_traces = 50'000;
constexpr double algebra_for_profiles = 3e7;

// The stride is a step in the root of twice the rise, in which a 95% interval ends at 2.
struct Resolution {
  double stride, tolerance;
};
constexpr Resolution fine{0.2, 1e-8};    // smooth as it stands
constexpr Resolution coarse{1.5, 1e-4};  // a few points a side, for cubics to join

// Traces the profile of one coefficient both ways, until it has risen out of the picture.
class CurveTrace {
 public:
  // `estimation` is the solver's, or that of the rows that are left beside a pole.
  CurveTrace(const Diagnosis& diagnosis, Estimation& estimation, const Space& space,
             std::size_t coefficient, double top, bool is_coarse)
      : diagnosis_(diagnosis),
        model_(estimation.model()),
        profile_(estimation.local().nesting(), space, coefficient),
        axis_(space[coefficient]),
        coefficient_(coefficient),
        is_pivot_(model_.parameter(coefficient).pivot.has_value()),
        top_(top),
        stride_((is_coarse ? coarse : fine).stride),
        tolerance_((is_coarse ? coarse : fine).tolerance) {}

  void run(const Vector& theta) {
    // In spreads. At an edge itself the profile is flat, and says nothing of the way to go.
    constexpr double gap_off_edge = 0.01;
    double t = profile_.target_at(theta);
    if (axis_.is_logarithmic && finding(Kind::at_edge))
      t = axis_.clamp(is_pivot_ ? t_of_gap(gap_off_edge) : 0);
    const auto start = profile_.solve(theta, t, tolerance_);
    if (!start) return;
    points_ = {*start};
    lowest_ = start->value;
    const double downhill = start->slope > 0 ? -1 : 1;
    for (const double direction : {downhill, -downhill}) {
      Path path{*start};
      trace(profile_, path, direction, [&](const Path&) { return pace(path, direction); });
      points_.insert(points_.end(), path.begin() + 1, path.end());
    }
    std::ranges::sort(points_, {}, &ProfilePoint::t);
  }

  // There may be a second, lower branch.
  void try_from(const Vector& theta) {
    for (ProfilePoint& point : points_)
      if (auto other = profile_.solve(theta, point.t, tolerance_);
          other && other->value < point.value)
        point = std::move(*other);
  }

  ProfileCurve curve(double estimate) const;

 private:
  const Finding* finding(Kind kind) const {
    const auto found = std::ranges::find(diagnosis_.findings, coefficient_, &Finding::coefficient);
    return found == diagnosis_.findings.end() || found->kind != kind ? nullptr : &*found;
  }

  double t_of_gap(double spreads) const {
    return std::log(spreads * spread_of(model_.observations().summary()) / std::abs(axis_.scale));
  }

  // How far from the start it may go, in t.
  double reach(const ProfilePoint& start, double direction) const {
    // In spreads: from where a pole is plain to where the family is nearly its limit.
    constexpr Interval gaps{1e-6, 100};
    // In a logarithm: a factor of 50 holds most intervals, and one of 1000 shows an edge level off.
    constexpr double usual_reach = 4;
    constexpr double reach_to_edge = 7;
    constexpr double standard_errors = 12;  // three times the picture's: room for a skewed profile
    constexpr double short_of_zero = 0.9;   // of its size, for a coefficient without a curvature

    if (is_pivot_)
      return direction > 0 ? std::max(t_of_gap(gaps.upper) - start.t, 1.0)
                           : std::max(start.t - t_of_gap(gaps.lower), usual_reach);
    if (const Finding* runaway = finding(Kind::runs_away)) {
      const double here = axis_.theta_at(start.t) + model_.origin(coefficient_);
      if ((runaway->value - here) * direction * axis_.scale < 0) return infinity;
      return axis_.is_logarithmic ? 1 : std::abs(start.t) / 2;
    }
    if (axis_.is_logarithmic) return finding(Kind::at_edge) ? reach_to_edge : usual_reach;
    const bool is_curved = is_optimum(diagnosis_.status) && start.curvature > 0;
    return is_curved ? standard_errors / std::sqrt(start.curvature)
                     : short_of_zero * axis_.size_at(start.t);
  }

  Step pace(const Path& path, double direction) {
    // As shares of the picture's height: the rise to show beyond a start that is high up already,
    // and the fall below an optimum that is enough to show a pole.
    constexpr double least_rise = 0.25;
    constexpr double deepest_fall = 0.5;
    // A trace may take the strides of some four parabolas to the top, and a few steps to get going.
    constexpr double most_root = 14;
    constexpr double spare_points = 10;
    // As shares of the room for a unit stride or, where the room has no end, of the way so far: a
    // flat profile still gets several points.
    constexpr double share_of_room = 0.25;
    constexpr double share_of_way = 0.4;
    constexpr double beyond_stride = 0.2;  // in a logarithm, so that fine steps too cross its reach
    // Of Newton's step, lest a long slope use up the points.
    constexpr double share_of_descent = 0.3;

    const ProfilePoint& start = path.front();
    const ProfilePoint& here = path.back();
    lowest_ = std::min(lowest_, here.value);
    const bool has_left_picture =
        (here.value > lowest_ + top_ && here.value > start.value + least_rise * top_) ||
        (is_optimum(diagnosis_.status) && here.value < diagnosis_.value - deepest_fall * top_);
    if (has_left_picture || static_cast<double>(path.size()) > spare_points + most_root / stride_)
      return {};

    // Even steps in the root of the rise are even steps along a parabola.
    const double room = reach(start, direction);
    const double root = std::sqrt(2 * (here.value - lowest_));
    double longest =
        std::isinf(room) ? share_of_way * std::abs(here.t) : share_of_room * room * stride_;
    if (axis_.is_logarithmic) longest = beyond_stride + stride_;
    double step = std::fmin(longest, stride_ / std::sqrt(std::abs(here.curvature)));
    if (direction * here.slope > 0)
      step = std::min(step, stride_ * (1 + root) / std::abs(here.slope));
    if (direction * here.slope < 0 && here.curvature != 0)
      step = std::max(step,
                      std::min(longest, share_of_descent * std::abs(here.slope / here.curvature)));
    return {std::min(step, room - std::abs(here.t - start.t)), tolerance_};
  }

  const Diagnosis& diagnosis_;
  const Model& model_;
  Profile profile_;
  const Transform& axis_;
  std::size_t coefficient_;
  bool is_pivot_;
  double top_, stride_, tolerance_;
  Path points_;
  double lowest_ = infinity;
};

// Between points that are far apart, the cubic with their values and slopes.
ProfileCurve CurveTrace::curve(double estimate) const {
  constexpr double pieces_per_stride = 4.5;   // so that a fine stride is one piece
  constexpr double widest_linear_ratio = 12;  // over a decade, a linear axis hides the low end

  ProfileCurve curve{
      {model_.name(coefficient_), model_.parameter(coefficient_).pivot == Side::lower}};
  Dimension& dimension = curve.dimension;
  dimension.estimate =
      shown(dimension, model_, coefficient_, estimate - model_.origin(coefficient_));
  if (points_.size() < 2) return curve;

  const double base = is_optimum(diagnosis_.status) ? diagnosis_.value : lowest_;
  const auto add = [&](double t, double value) {
    curve.points.push_back(
        {shown(dimension, model_, coefficient_, axis_.theta_at(t)), value - base});
  };
  const auto pieces = static_cast<int>(std::ceil(pieces_per_stride * stride_));
  for (std::size_t i = 0; i + 1 < points_.size(); ++i) {
    const ProfilePoint& left = points_[i];
    const ProfilePoint& right = points_[i + 1];
    const double width = right.t - left.t;
    for (int piece = 0; piece < pieces; ++piece) {
      const double s = static_cast<double>(piece) / pieces;
      add(left.t + s * width,
          (1 - s) * (1 - s) * ((1 + 2 * s) * left.value + s * width * left.slope) +
              s * s * ((3 - 2 * s) * right.value - (1 - s) * width * right.slope));
    }
  }
  add(points_.back().t, points_.back().value);

  const auto [least, most] = std::ranges::minmax(curve.points, {}, &Xy::x);
  dimension.is_logarithmic =
      least.x > 0 && (dimension.is_gap || ((axis_.is_logarithmic || finding(Kind::runs_away)) &&
                                           most.x > widest_linear_ratio * least.x));
  return curve;
}

Indices poles_of(const Diagnosis& diagnosis) {
  Indices poles;
  for (const Finding& finding : diagnosis.findings)
    if (finding.kind == Kind::pole && diagnosis.status == Status::unbounded)
      poles.push_back(finding.coefficient);
  return poles;
}

ProfileCurve profile_curve(Solver& solver, std::size_t coefficient, double top, bool is_coarse) {
  const Conclusion& fit = solver.conclusion();
  const auto draw = [&](Estimation& on, const Space& space, const Vector& theta,
                        const std::optional<Vector>& other = {}) {
    CurveTrace trace(fit.diagnosis, on, space, coefficient, top, is_coarse);
    trace.run(theta);
    if (other && !is_coarse) trace.try_from(*other);
    return trace.curve(solver.estimates()[coefficient]);
  };

  Estimation& estimation = solver.estimation();
  const bool is_pivot = estimation.model().parameter(coefficient).pivot.has_value();
  if (is_pivot && fit.diagnosis.status == Status::unbounded)
    return draw(estimation, solver.guess().space, solver.guess().theta);
  // With a pivot free to fall into its pole, every other profile would be minus infinity.
  if (const Indices poles = poles_of(fit.diagnosis); !poles.empty()) {
    const TrimmedSample rest(estimation, poles);
    if (!fit.diagnosis.has_estimates || !rest.estimation) return {};
    const Vector theta = carried(fit.at.theta, estimation.model(), rest.estimation->model());
    ProfileCurve curve =
        draw(*rest.estimation, start_anew(*rest.estimation, theta, fit.space).space.holding(poles),
             theta);
    curve.is_conditional = true;
    return curve;
  }
  if (is_pivot || !is_optimum(fit.diagnosis.status))
    return draw(estimation, fit.space, fit.at.theta);
  const Region region(solver);
  return draw(estimation, region.space, region.space.off_edges(fit.at.theta, coefficient),
              region.corner);
}

// What one evaluation spends on matrices, in rows. It counts only with very many factor levels.
double algebra_of(const Model& model) {
  constexpr double operations_in_a_row = 25;  // about those of a plain density
  const auto size = static_cast<double>(model.size());
  const auto cells = static_cast<double>(model.layout().cells.size());
  return size * size * std::max(size, cells) / operations_in_a_row;
}

}  // namespace

ProfileCurves profile_curves_of(Solver& solver, const std::optional<Cutoff>& cutoff, double cost) {
  constexpr double least_top = 7;  // of the picture, in log-likelihood: over thrice a 95% cutoff
  const Model& model = solver.estimation().model();
  const Strategy& strategy = solver.estimation().strategy();
  const Diagnosis& diagnosis = solver.diagnosis();
  ProfileCurves curves{.estimator = strategy.estimators[0].plugin.name,
                       .free_parameters = model.free().size()};
  if (cutoff && is_optimum(diagnosis.status) && has_profile(strategy)) curves.cut = cutoff->rise();

  std::vector<std::size_t> chosen = model.free();
  std::erase_if(chosen, [&](std::size_t i) { return is_centred_spread(model, i); });
  std::ranges::sort(chosen, {},
                    [&](std::size_t i) { return std::pair(!diagnosis.concerns(i), i); });
  const double algebra = algebra_of(model);
  const double affordable = std::clamp<double>(algebra_for_profiles / algebra, 1, most_profiles);
  chosen.resize(std::min(chosen.size(), static_cast<std::size_t>(affordable)));
  std::ranges::sort(chosen);

  for (const std::size_t coefficient : chosen) {
    ProfileCurve curve = profile_curve(solver, coefficient, std::fmax(least_top, 2 * curves.cut),
                                       cost + algebra > cost_of_coarse_traces);
    if (!curve.points.empty()) curves.profiles.push_back(std::move(curve));
  }
  if (has_surface(model) && curves.profiles.size() == 2 && poles_of(diagnosis).empty())
    curves.surface = surface_of(solver, curves.profiles, cost);
  return curves;
}

}  // namespace nestim
