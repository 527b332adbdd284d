#include <algorithm>
#include <cmath>

#include <nestim/inference/inference.hpp>
#include <nestim/inference/region.hpp>
#include <nestim/search/start.hpp>
#include <nestim/study/diagnostics/surface.hpp>
#include <nestim/study/diagnostics/terrain.hpp>

namespace nestim {
namespace {

using Kind = Finding::Kind;

constexpr std::size_t most_profiles = 9;
constexpr double cost_of_coarse_walks = 50'000;
constexpr double algebra_for_profiles = 3e7;

struct Stop {
  double u, value, slope, curvature;
};

const Finding* finding_on(const Verdict& verdict, std::size_t coefficient) {
  const auto found = std::ranges::find(verdict.findings, coefficient, &Finding::coefficient);
  return found == verdict.findings.end() ? nullptr : &*found;
}

// Follows the profile of one coefficient both ways, until it has risen out of the picture.
class Walk {
 public:
  Walk(Solver& solver, Chain& chain, std::size_t coefficient, double top, bool is_coarse)
      : landscape_(solver.landscape()),
        point_(landscape_.point()),
        axis_(point_.axis(coefficient)),
        verdict_(solver.verdict()),
        finding_(finding_on(verdict_, coefficient)),
        chain_(chain),
        coefficient_(coefficient),
        is_shift_(landscape_.model().parameter(coefficient).role == NESTIM_SHIFT),
        top_(top),
        stride_(is_coarse ? 1.5 : 0.2) {
    chain_.set_tolerance(is_coarse ? 1e-4 : 1e-8);
    chain_.forget();
  }

  // From where the point stands.
  void run() {
    if (axis_.logarithmic && is(Kind::at_edge))
      point_.move(coefficient_, axis_.clamp(is_shift_ ? u_of_gap(0.01) : 0));
    const std::optional<Stop> start = visit(point_.u(coefficient_));
    if (!start) return;
    Point::Saved saved;
    point_.save(saved);
    stops_.push_back(*start);
    lowest_ = start->value;
    const double downhill = start->slope > 0 ? -1 : 1;
    for (const double direction : {downhill, -downhill}) {
      go(*start, direction);
      point_.restore(saved);
      chain_.forget();
    }
    std::ranges::sort(stops_, {}, &Stop::u);
  }

  // Where a shift meets the least value there may be a second, lower branch.
  void try_corner(Region& region) {
    for (Stop& stop : stops_) {
      region.go_to_corner();
      chain_.forget();
      if (const auto other = visit(stop.u); other && other->value < stop.value) stop = *other;
    }
  }

  ProfileCurve curve(double estimate) const;

 private:
  bool is(Kind kind) const { return finding_ && finding_->kind == kind; }
  double u_of_gap(double spreads) const {
    return axis_.u_at(-spreads * spread_of(landscape_.model().observations().summary()));
  }

  std::optional<Stop> visit(double u) {
    point_.move(coefficient_, u);
    const Local* local = chain_.evaluate(landscape_.curvature());
    if (!local || !std::isfinite(local->value)) return std::nullopt;
    return Stop{u, local->value, local->gradient[0], local->curvature(0)};
  }

  // How far from the start it may go, in u.
  double reach(const Stop& start, double direction) const {
    if (is_shift_)
      return direction > 0 ? std::max(u_of_gap(100) - start.u, 1.0)
                           : std::max(start.u - u_of_gap(1e-6), 4.0);
    const double size = std::max(1.0, std::abs(start.u));
    if (is(Kind::runs_away)) {
      const double here = axis_.theta_at(start.u) + landscape_.model().origin(coefficient_);
      if ((finding_->value - here) * direction * axis_.scale < 0) return infinity;
      return axis_.logarithmic ? 1 : std::abs(start.u) / 2;
    }
    if (axis_.logarithmic) return is(Kind::at_edge) ? 7 : 4;
    const bool is_curved = is_optimum(verdict_.status) && start.curvature > 0;
    return is_curved ? 12 / std::sqrt(start.curvature) : 0.9 * size;
  }

  void go(const Stop& start, double direction) {
    const double room = reach(start, direction);
    const double end = axis_.clamp(start.u + direction * room);
    const auto most_stops = static_cast<int>(10 + 14 / stride_);
    Stop here = start;
    for (int count = 0; count < most_stops && direction * (end - here.u) > 0; ++count) {
      // Even steps in the root of the rise are even steps along a parabola.
      const double root = std::sqrt(2 * (here.value - lowest_));
      double longest = std::isinf(room) ? 0.4 * std::abs(here.u) : room * stride_ / 4;
      if (axis_.logarithmic) longest = 0.2 + stride_;
      double step = longest;
      step = std::fmin(step, stride_ / std::sqrt(std::abs(here.curvature)));
      if (direction * here.slope > 0)
        step = std::min(step, stride_ * (1 + root) / std::abs(here.slope));
      if (direction * here.slope < 0 && here.curvature != 0)
        step = std::max(step, std::min(longest, 0.3 * std::abs(here.slope / here.curvature)));
      const double u = here.u + direction * step;
      const std::optional<Stop> next = visit(direction * (u - end) > 0 ? end : u);
      if (!next || next->u == here.u) return;
      stops_.push_back(here = *next);
      lowest_ = std::min(lowest_, here.value);
      if (here.value > lowest_ + top_ && here.value > start.value + top_ / 4) return;
      if (is_optimum(verdict_.status) && here.value < verdict_.value - top_ / 2) return;
    }
  }

  Landscape& landscape_;
  Point& point_;
  const Axis& axis_;
  const Verdict& verdict_;
  const Finding* finding_;
  Chain& chain_;
  std::size_t coefficient_;
  bool is_shift_;
  double top_, stride_;
  std::vector<Stop> stops_;
  double lowest_ = infinity;
};

// Between stops that are far apart, the cubic with their values and slopes.
ProfileCurve Walk::curve(double estimate) const {
  const Model& model = landscape_.model();
  ProfileCurve curve{{model.name(coefficient_), is_shift_}};
  Dimension& dimension = curve.dimension;
  dimension.estimate = is_shift_ ? model.origin(coefficient_) - estimate : estimate;
  if (stops_.size() < 2) return curve;
  const double base = is_optimum(verdict_.status) ? verdict_.value : lowest_;
  const auto add = [&](double u, double value) {
    curve.points.push_back(
        {shown(dimension, model, coefficient_, axis_.theta_at(u)), value - base});
  };
  const auto pieces = static_cast<int>(std::ceil(4.5 * stride_));
  for (std::size_t i = 0; i + 1 < stops_.size(); ++i) {
    const Stop& left = stops_[i];
    const Stop& right = stops_[i + 1];
    const double width = right.u - left.u;
    for (int piece = 0; piece < pieces; ++piece) {
      const double t = static_cast<double>(piece) / pieces;
      add(left.u + t * width,
          (1 - t) * (1 - t) * ((1 + 2 * t) * left.value + t * width * left.slope) +
              t * t * ((3 - 2 * t) * right.value - (1 - t) * width * right.slope));
    }
  }
  add(stops_.back().u, stops_.back().value);
  const auto [least, most] = std::ranges::minmax(curve.points, {}, &Xy::x);
  dimension.is_logarithmic =
      least.x > 0 &&
      (is_shift_ || ((axis_.logarithmic || is(Kind::runs_away)) && most.x > 12 * least.x));
  return curve;
}

class Surveyor {
 public:
  Surveyor(Solver& solver, double top, double cost)
      : solver_(solver), landscape_(solver.landscape()), top_(top), cost_(cost) {
    landscape_.point().save(at_estimates_);
    for (const Finding& finding : solver.verdict().findings)
      if (finding.kind == Kind::pole && solver.verdict().status == Status::unbounded)
        poles_.push_back(finding.coefficient);
  }

  void go_to_estimates() { landscape_.point().restore(at_estimates_); }
  bool has_poles() const { return !poles_.empty(); }

  // Those of shifts must come last: they may lay the axes anew.
  ProfileCurve profile(std::size_t coefficient) {
    const bool is_shift = landscape_.model().parameter(coefficient).role == NESTIM_SHIFT;
    if (is_shift && solver_.verdict().status == Status::unbounded) {
      Start(landscape_).place();
      landscape_.bind_criteria();
      return walk(landscape_.profile(coefficient), coefficient);
    }
    go_to_estimates();
    if (has_poles()) return at_boundary(coefficient);
    if (is_shift || !is_optimum(solver_.verdict().status))
      return walk(landscape_.profile(coefficient), coefficient);
    Region region(solver_);
    region.leave_edges(coefficient);
    return walk(landscape_.profile(coefficient), coefficient, &region);
  }

 private:
  ProfileCurve walk(Chain& chain, std::size_t coefficient, Region* region = nullptr) {
    const bool is_coarse = cost_ > cost_of_coarse_walks;
    Walk walk(solver_, chain, coefficient, top_, is_coarse);
    walk.run();
    if (region && region->has_corner() && !is_coarse) walk.try_corner(*region);
    return walk.curve(solver_.estimates()[coefficient]);
  }

  // With a shift free to fall into its pole, every other profile would be minus infinity.
  ProfileCurve at_boundary(std::size_t coefficient) {
    Model& model = landscape_.model();
    ProfileCurve curve;
    if (solver_.verdict().has_estimates && !model.trim(poles_)) {
      landscape_.bind_criteria();

      curve = walk(*landscape_.holding({&coefficient, 1}, poles_), coefficient);
      curve.is_conditional = true;
    }
    model.trim({});
    landscape_.bind_criteria();
    return curve;
  }

  Solver& solver_;
  Landscape& landscape_;
  double top_, cost_;
  Point::Saved at_estimates_;
  std::vector<std::size_t> poles_;
};

// What one evaluation spends on matrices, in rows. It counts only with very many levels.
double algebra_of(const Model& model) {
  constexpr double operations_in_a_row = 25;
  const auto size = static_cast<double>(model.size());
  const auto cells = static_cast<double>(model.layout().cells.size());
  return size * size * std::max(size, cells) / operations_in_a_row;
}

}  // namespace

Terrain survey(Solver& solver, const std::optional<Rule>& rule, double cost) {
  const Model& model = solver.landscape().model();
  const Strategy& strategy = solver.landscape().strategy();
  const Verdict& verdict = solver.verdict();
  Terrain terrain{.estimator = strategy.estimators[0].plugin.name,
                  .free_parameters = model.free().size()};
  if (rule && is_optimum(verdict.status) && has_profile(strategy)) terrain.cut = rule->rise();

  std::vector<std::size_t> chosen = model.free();
  std::ranges::sort(chosen, {}, [&](std::size_t i) { return std::pair(!verdict.concerns(i), i); });
  const double algebra = algebra_of(model);
  const double affordable = std::clamp<double>(algebra_for_profiles / algebra, 1, most_profiles);
  chosen.resize(std::min(chosen.size(), static_cast<std::size_t>(affordable)));
  std::ranges::sort(chosen);

  Surveyor surveyor(solver, std::fmax(7, 2 * terrain.cut), cost + algebra);
  terrain.profiles.resize(chosen.size());
  for (const bool of_shifts : {false, true})
    for (std::size_t i = 0; i < chosen.size(); ++i)
      if ((model.parameter(chosen[i]).role == NESTIM_SHIFT) == of_shifts)
        terrain.profiles[i] = surveyor.profile(chosen[i]);
  std::erase_if(terrain.profiles, [](const ProfileCurve& curve) { return curve.points.empty(); });

  if (model.free().size() == 2 && terrain.profiles.size() == 2 && !surveyor.has_poles()) {
    surveyor.go_to_estimates();
    terrain.surface = survey_surface(solver, terrain.profiles, cost);
  }
  return terrain;
}

}  // namespace nestim
