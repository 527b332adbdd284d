#include <algorithm>
#include <cmath>

#include <nestim/search/search.hpp>
#include <nestim/support/random.hpp>

namespace nestim {

namespace {

using Kind = Finding::Kind;
using Outcome = ShiftScan::Outcome;

}  // namespace

Search::Search(Landscape& landscape, Start& start, Judge& judge)
    : landscape_(landscape),
      start_(start),
      judge_(judge),
      descent_(landscape, judge),
      scan_(landscape, start),
      subset_search_(landscape, start, descent_) {
  if (landscape.is_least_squares()) curve_search_.emplace(landscape, descent_, judge);
  if (landscape.model().free().empty()) return;
  for (const std::size_t coefficient : landscape.stages().coefficients())
    if (landscape.model().parameter(coefficient).role == NESTIM_SHIFT)
      shifts_.push_back(coefficient);
}

void Search::run(Verdict& verdict) {
  if (curve_search_) return curve_search_->run(verdict);
  if (subset_search_.applies()) return subset_search_.run(verdict);
  if (shifts_.empty()) return run_with_restarts(verdict);
  if (!shifts_end_at_edge()) return run_with_shifts(verdict);
  findings_.clear();
  for (const std::size_t shift : shifts_) {
    landscape_.point().move(shift, landscape_.point().axis(shift).lower.u);
    findings_.push_back({Kind::at_edge, shift, landscape_.model().origin(shift)});
  }
  start_.follow_shift();
  settle(findings_, verdict);
  if (verdict.status != Status::at_bound) run_with_shifts(verdict);
}

// Under a density that only falls, every exact or right-censored value gains as the shift rises.
bool Search::shifts_end_at_edge() const {
  const Model& model = landscape_.model();
  const Units& units = model.observations().units();
  const Strategy& strategy = landscape_.strategy();
  return (model.problem().distribution->flags & NESTIM_FALLING) && !strategy.is_mixed() &&
         strategy.estimators[0].is(NESTIM_IS_LIKELIHOOD) &&
         model.problem().window.is_everything() &&
         units.left_censored + units.interval_censored == 0 &&
         model.parameter(shifts_[0]).bounds.upper == infinity;
}

// With a shape as well as a location and a scale, few values can leave several optima.
void Search::run_with_restarts(Verdict& verdict) {
  constexpr std::uint64_t restarts = 8;
  const Model& model = landscape_.model();
  const auto unknowns = static_cast<double>(model.free().size());
  // A guess knows nothing of truncation, which also flattens the likelihood.
  const double plenty = model.problem().window.is_everything() ? 15 : 500;
  const bool is_sparse =
      unknowns > 2 && unknowns < 10 && model.observations().units().total() < plenty * unknowns;
  descent_.run(verdict);
  if (unknowns > 2) try_sharp_edges(verdict);
  if (is_optimum(verdict.status) && !verdict.has(Kind::at_edge) && !is_sparse) return;

  Point& point = landscape_.point();
  Best best(point, false);
  best.offer(verdict);
  for (std::uint64_t restart = 0; restart <= restarts; ++restart) {
    RandomStream random(landscape_.strategy().seed, restart);
    start_.return_to_guess();
    for (const std::size_t coefficient : model.free()) {
      if (restart == 0) break;
      const Axis& axis = point.axis(coefficient);
      // Each coefficient visits each eighth of its range once, in an order of its own.
      const std::uint64_t eighth = restart * (2 * coefficient + 1) % restarts;
      const double draw = (static_cast<double>(eighth) + random.uniform()) / restarts;
      double move = (model.parameter(coefficient).argument ? 2 : 0.1) * (draw - 0.5);
      // Sharp optima, which lie at small values, are the easier to miss.
      if (axis.logarithmic) move = 1 - 3.5 * draw;
      point.move(coefficient, axis.clamp(point.u(coefficient) + move));
    }
    descent_.run(verdict);
    best.offer(verdict);
  }
  best.take(verdict);
}

// A family with two scales can shrink one of them to a cliff at the least value, as the
// ex-Gaussian does. In a small sample that may beat the optimum inside, and no descent leads there.
void Search::try_sharp_edges(Verdict& verdict) {
  constexpr double most_units = 500;
  const Model& model = landscape_.model();
  const nestim_sample& values = model.observations().summary();
  const std::optional<std::size_t> location = model.observations().anchor();
  const auto is_scale = [&](std::size_t each) {
    return model.parameter(each).role == NESTIM_SCALE;
  };
  if (!model.problem().is_identical() || !location || model.parameter(*location).fixed ||
      values.units > most_units || std::ranges::count_if(model.free(), is_scale) < 2)
    return;

  Point& point = landscape_.point();
  Best best(point, false);
  best.offer(verdict);
  const double to_beat = verdict.value + 1;
  for (const std::size_t scale : model.free()) {
    if (!is_scale(scale)) continue;
    start_.return_to_guess();
    point.move_to_theta(scale, 0.01 * values.sd / values.units);
    point.move_to_theta(*location, values.min - 3 * point.theta()[scale]);
    const auto rest = landscape_.holding({}, std::array{*location, scale});
    const Local* reached = rest->minimize(0.01) ? rest->evaluate(0) : nullptr;
    if (!reached || reached->value > to_beat) continue;
    descent_.run(verdict);
    best.offer(verdict);
  }
  best.take(verdict);
}

// Most samples have one optimum, which Newton's method finds in a few steps. Only if it heads for
// either end is the profile scanned.
void Search::run_with_shifts(Verdict& verdict) {
  constexpr Interval usual_range{-4.5, 5};
  Chain& chain = landscape_.best();
  if (shifts_.size() == 1) chain.fence(shifts_[0], usual_range);
  const bool arrived = descent_.minimize() && chain.claim().success;
  chain.remove_fence();
  if (arrived && judge_.certify(verdict)) return;

  start_.return_to_guess();
  scan_shifts();
  // Each shift was scanned with the others at their guesses, and is now with them at their best.
  if (shifts_.size() > 1 && !findings_.empty()) scan_shifts();
  if (findings_.empty()) {
    descent_.run(verdict);
    for (const std::size_t shift : shifts_)
      if (verdict.status == Status::not_converged && is_on_corner(shift))
        findings_.push_back({Kind::at_corner, shift});
  }
  if (!findings_.empty()) settle(findings_, verdict);
}

void Search::scan_shifts() {
  Point& point = landscape_.point();
  point.save(before_scan_);
  findings_.clear();
  for (const std::size_t shift : shifts_) {
    std::vector<std::size_t> others = shifts_.size() > 1 ? shifts_ : std::vector<std::size_t>();
    std::erase(others, shift);
    const auto among_others = others.empty() ? nullptr : landscape_.holding({&shift, 1}, others);
    const Outcome outcome =
        scan_.run(shift, among_others ? *among_others : landscape_.profile(shift));
    const double least = landscape_.model().origin(shift);
    if (outcome == Outcome::plateau) findings_.push_back({Kind::trades_off, shift});
    if (outcome == Outcome::corner) findings_.push_back({Kind::at_corner, shift});
    if (outcome == Outcome::edge) findings_.push_back({Kind::at_edge, shift, least});
    if (outcome == Outcome::pole) findings_.push_back({Kind::pole, shift, least});
    if (outcome == Outcome::far_limit) findings_.push_back({Kind::runs_away, shift, -infinity});
    if (outcome == Outcome::pole || outcome == Outcome::far_limit || outcome == Outcome::failed)
      point.restore(before_scan_);
    point.save(before_scan_);
  }
}

// Where a shift passes the end of an interval, the curvature can be infinite.
bool Search::is_on_corner(std::size_t shift) const {
  const Observations& observations = landscape_.model().observations();
  const double theta = landscape_.point().theta()[shift];
  const auto is_here = [&](double end) { return std::abs(end - theta) < 1e-6 * std::abs(theta); };
  return std::ranges::any_of(observations.segments(), [&](const Segment& segment) {
    return segment.known != Known::exactly &&
           std::any_of(segment.x, segment.x + segment.count, is_here);
  });
}

void Search::settle(std::span<const Finding> findings, Verdict& verdict) {
  verdict.reset(Status::unbounded);
  verdict.findings.assign(findings.begin(), findings.end());
  stuck_.clear();
  for (const Finding& finding : findings) stuck_.push_back(finding.coefficient);
  if (verdict.has(Kind::runs_away)) {
    verdict.has_estimates = false;
  } else if (verdict.has(Kind::pole)) {
    estimate_at_boundary(verdict);
  } else if (verdict.has(Kind::trades_off)) {
    verdict.status = solve_others(stuck_, verdict) ? Status::not_identified : Status::not_converged;
  } else {
    verdict.status = solve_others(stuck_, verdict) ? Status::at_bound : Status::not_converged;
    if (verdict.status == Status::at_bound) judge_.note_bounds(verdict);
  }
}

// The shift is the least value, and the rest are fitted to the values above it.
void Search::estimate_at_boundary(Verdict& verdict) {
  Model& model = landscape_.model();
  std::vector<std::size_t> poles;
  for (const Finding& finding : verdict.findings)
    if (finding.kind == Kind::pole) poles.push_back(finding.coefficient);
  verdict.has_estimates = !model.trim(poles);
  if (verdict.has_estimates) {
    landscape_.bind_criteria();
    for (const std::size_t shift : poles) landscape_.point().pin_to_edge(shift);
    start_.follow_shift();
    verdict.has_estimates = solve_others(stuck_, verdict);
  }
  verdict.value = not_a_number;
  model.trim({});
  landscape_.bind_criteria();
}

bool Search::solve_others(std::span<const std::size_t> shifts, Verdict& verdict) {
  const auto several = shifts.size() > 1 ? landscape_.holding(shifts) : nullptr;
  Chain& chain = several ? *several : landscape_.profile(shifts[0]);
  Stationarity& here = judge_.stationarity();
  if (!chain.minimize(1e-11) || !here.test(shifts)) return false;
  verdict.value = here.value();
  return here.is_certain();
}

}  // namespace nestim
