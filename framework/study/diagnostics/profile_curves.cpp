#include <nestim/inference/inference.hpp>
#include <nestim/inference/region.hpp>
#include <nestim/model/guess.hpp>
#include <nestim/solve/boundary/search.hpp>
#include <nestim/study/diagnostics/profile_curves.hpp>
#include <nestim/study/diagnostics/surface.hpp>

namespace nestim {
namespace {

using Kind = Finding::Kind;

constexpr std::size_t most_profiles = 9;
// In rows for each evaluation: beyond the first, profiles are traced coarsely, and all together may
// spend the second on matrices.
constexpr double cost_of_coarse_traces = 50'000;
constexpr double algebra_for_profiles = 3e7;

// Traces the profile of one coefficient both ways, until it has risen out of the picture.
class CurveTrace {
 public:
  // `estimation` is the solver's, or that of the rows that are left beside a pole.
  CurveTrace(const Diagnosis& diagnosis, Estimation& estimation, const Space& space,
             std::size_t coefficient, double top, bool is_coarse)
      : diagnosis_(diagnosis),
        model_(estimation.model()),
        profile_(estimation.local().best(), space, coefficient),
        axis_(space[coefficient]),
        coefficient_(coefficient),
        is_pivot_(model_.parameter(coefficient).pivot.has_value()),
        top_(top),
        stride_(is_coarse ? 1.5 : 0.2),
        tolerance_(is_coarse ? 1e-4 : 1e-8) {}

  void run(const Vector& theta) {
    double t = profile_.target_at(theta);
    if (axis_.is_logarithmic && finding(Kind::at_edge))
      t = axis_.clamp(is_pivot_ ? t_of_gap(0.01) : 0);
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
    if (is_pivot_)
      return direction > 0 ? std::max(t_of_gap(100) - start.t, 1.0)
                           : std::max(start.t - t_of_gap(1e-6), 4.0);
    if (const Finding* runaway = finding(Kind::runs_away)) {
      const double here = axis_.theta_at(start.t) + model_.origin(coefficient_);
      if ((runaway->value - here) * direction * axis_.scale < 0) return infinity;
      return axis_.is_logarithmic ? 1 : std::abs(start.t) / 2;
    }
    if (axis_.is_logarithmic) return finding(Kind::at_edge) ? 7 : 4;
    const bool is_curved = is_optimum(diagnosis_.status) && start.curvature > 0;
    return is_curved ? 12 / std::sqrt(start.curvature) : 0.9 * axis_.size_at(start.t);
  }

  Step pace(const Path& path, double direction) {
    const ProfilePoint& start = path.front();
    const ProfilePoint& here = path.back();
    lowest_ = std::min(lowest_, here.value);
    const bool has_left_picture =
        (here.value > lowest_ + top_ && here.value > start.value + top_ / 4) ||
        (is_optimum(diagnosis_.status) && here.value < diagnosis_.value - top_ / 2);
    if (has_left_picture || static_cast<double>(path.size()) > 10 + 14 / stride_) return {};

    // Even steps in the root of the rise are even steps along a parabola.
    const double room = reach(start, direction);
    const double root = std::sqrt(2 * (here.value - lowest_));
    double longest = std::isinf(room) ? 0.4 * std::abs(here.t) : room * stride_ / 4;
    if (axis_.is_logarithmic) longest = 0.2 + stride_;
    double step = std::fmin(longest, stride_ / std::sqrt(std::abs(here.curvature)));
    if (direction * here.slope > 0)
      step = std::min(step, stride_ * (1 + root) / std::abs(here.slope));
    if (direction * here.slope < 0 && here.curvature != 0)
      step = std::max(step, std::min(longest, 0.3 * std::abs(here.slope / here.curvature)));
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
  const auto pieces = static_cast<int>(std::ceil(4.5 * stride_));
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
                                           most.x > 12 * least.x));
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
    const Vector theta = rest.from_whole(fit.at.theta);
    ProfileCurve curve =
        draw(*rest.estimation, rest.space_about(theta, fit.space).holding(poles), theta);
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
  constexpr double operations_in_a_row = 25;
  const auto size = static_cast<double>(model.size());
  const auto cells = static_cast<double>(model.layout().cells.size());
  return size * size * std::max(size, cells) / operations_in_a_row;
}

}  // namespace

ProfileCurves profile_curves_of(Solver& solver, const std::optional<Cutoff>& cutoff, double cost) {
  constexpr double least_top = 7;  // of the picture, in log-likelihood
  const Model& model = solver.estimation().model();
  const Strategy& strategy = solver.estimation().strategy();
  const Diagnosis& diagnosis = solver.diagnosis();
  ProfileCurves curves{.estimator = strategy.estimators[0].plugin.name,
                       .free_parameters = model.free().size()};
  if (cutoff && is_optimum(diagnosis.status) && has_profile(strategy)) curves.cut = cutoff->rise();

  std::vector<std::size_t> chosen = model.free();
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
  if (model.free().size() == 2 && curves.profiles.size() == 2 && poles_of(diagnosis).empty())
    curves.surface = surface_of(solver, curves.profiles, cost);
  return curves;
}

}  // namespace nestim
