#include <algorithm>
#include <cmath>

#include <nestim/search/shift_search.hpp>

namespace nestim {

using Kind = Finding::Kind;

ShiftSearch::ShiftSearch(Landscape& landscape, Start& start, Judge& judge, Descent& descent)
    : landscape_(landscape),
      start_(start),
      judge_(judge),
      descent_(descent),
      scan_(landscape, start),
      approach_(landscape) {
  const Model& model = landscape.model();
  if (model.free().empty()) return;
  for (const std::size_t coefficient : landscape.stages().coefficients()) {
    if (model.parameter(coefficient).role == NESTIM_SHIFT) shifts_.push_back(coefficient);
    has_formula_ |= model.is_in_shift_formula(coefficient);
  }
}

void ShiftSearch::run(Verdict& verdict) {
  findings_.clear();
  if (!has_formula_ && shifts_end_at_edge()) {
    for (const std::size_t shift : shifts_) {
      landscape_.point().move(shift, landscape_.point().axis(shift).lower.u);
      note(shift, Outcome::edge);
    }
    start_.follow_shift();
    return settle(verdict);
  }
  if (finds_the_only_optimum(verdict)) return;
  Best best(landscape_.point(), false);
  const bool has_optimum = is_optimum(verdict.status);
  if (has_optimum) best.offer(verdict);
  start_.return_to_guess();
  if (has_formula_) {
    approach_formula(verdict);
  } else if (shifts_.size() > 1) {
    approach_levels(verdict);
  } else {
    scan(verdict);
  }
  if (!has_optimum) return;
  if (verdict.status != Status::unbounded) best.offer(verdict);
  best.take(verdict);
}

// Under a density that only falls, every exact or right-censored value gains as the shift rises.
bool ShiftSearch::shifts_end_at_edge() const {
  const Model& model = landscape_.model();
  const Units& units = model.observations().units();
  const Strategy& strategy = landscape_.strategy();
  return model.problem().distribution.end(Side::lower).is_mode && !strategy.is_mixed() &&
         strategy.estimators[0].is(NESTIM_IS_LIKELIHOOD) &&
         model.problem().window.is_everything() &&
         units.left_censored + units.interval_censored == 0 &&
         model.parameter(shifts_[0]).bounds.upper == infinity;
}

// Most samples have one optimum, which Newton's method finds in a few steps.
bool ShiftSearch::finds_the_only_optimum(Verdict& verdict) {
  constexpr Interval usual_range{-4.5, 5};
  Chain& chain = landscape_.best();
  if (shifts_.size() == 1) chain.fence(shifts_[0], usual_range);
  const bool arrived =
      (has_formula_ ? chain.minimize(1e-9, 60) : descent_.minimize()) && chain.claim().success;
  chain.remove_fence();
  verdict.reset();
  return arrived && judge_.certify(verdict) && !may_have_rivals();
}

// The profile of a shift gets further dips from constraints, from truncation, from heavy rows, and
// from the ends of intervals that the shift passes.
bool ShiftSearch::may_have_rivals() const {
  constexpr std::size_t most_rows = 2000;
  constexpr std::size_t most_intervals = 50;
  const Model& model = landscape_.model();
  const Observations& observations = model.observations();
  if (shifts_.size() != 1 || observations.rows() > most_rows) return false;
  return scan_.is_strained() || model.parameter(shifts_[0]).bounds.upper < observations.least() ||
         !model.problem().window.is_everything() || observations.summary().weights ||
         (observations.units().interval_censored > 0 && observations.rows() <= most_intervals);
}

void ShiftSearch::scan(Verdict& verdict) {
  const Outcome outcome = scan_.run(shifts_[0]);
  if (outcome == Outcome::pole || outcome == Outcome::far_limit || outcome == Outcome::failed)
    start_.return_to_guess();
  note(shifts_[0], outcome);
  if (findings_.empty()) descend(verdict);
  if (!findings_.empty()) settle(verdict);
}

void ShiftSearch::approach_levels(Verdict& verdict) {
  const auto outcomes = approach_.run(shifts_);
  for (std::size_t i = 0; i < shifts_.size(); ++i) note(shifts_[i], outcomes[i]);
  if (findings_.empty()) {
    descend(verdict);
    if (!is_optimum(verdict.status) && approach_.is_far_out())
      for (const std::size_t shift : shifts_)
        if (landscape_.point().u(shift) > 3) note(shift, Outcome::far_limit);
  }
  if (!findings_.empty()) settle(verdict);
}

void ShiftSearch::approach_formula(Verdict& verdict) {
  const Outcome outcome = approach_.run({}).front();
  const Model& model = landscape_.model();
  if (outcome == Outcome::optimum) {
    // The approach has shown that a dip holds, however shallow. The judge's walks could leave it.
    Stationarity& here = judge_.stationarity();
    if (descent_.minimize() && !judge_.certify(verdict) && !approach_.is_far_out() && here.test() &&
        here.is_definite() && here.is_stationary() && !here.is_level())
      return judge_.note_bounds(verdict);
    descent_.run(verdict);
    if (is_optimum(verdict.status) || !approach_.is_far_out()) return;
  }
  for (const std::size_t coefficient : model.free())
    if (model.is_in_shift_formula(coefficient)) findings_.push_back({Kind::touches, coefficient});
  if (outcome == Outcome::edge) return settle(verdict);
  verdict.reset(Status::unbounded);
  verdict.has_estimates = false;
  verdict.value = not_a_number;
  verdict.findings = findings_;
  if (outcome == Outcome::optimum)
    for (Finding& finding : verdict.findings) finding = {Kind::sinks, finding.coefficient};
}

void ShiftSearch::note(std::size_t shift, Outcome outcome) {
  const double least = landscape_.model().origin(shift);
  if (outcome == Outcome::plateau) findings_.push_back({Kind::trades_off, shift});
  if (outcome == Outcome::corner) findings_.push_back({Kind::at_corner, shift});
  if (outcome == Outcome::edge) findings_.push_back({Kind::at_edge, shift, least});
  if (outcome == Outcome::pole) {
    // Only a density can be infinite. Probabilities creep up to a limit that no shift attains.
    const auto edges = landscape_.model().observations().edges();
    const bool is_exact =
        std::ranges::find(edges, shift, &nestim_edge::coefficient)->units_at_min > 0;
    findings_.push_back({is_exact ? Kind::pole : Kind::runs_away, shift, least});
  }
  if (outcome == Outcome::far_limit) findings_.push_back({Kind::runs_away, shift, -infinity});
}

void ShiftSearch::descend(Verdict& verdict) {
  descent_.run(verdict);
  if (verdict.status != Status::not_converged) return;
  for (const std::size_t shift : shifts_)
    if (landscape_.model().observations().corner_near(landscape_.point().theta()[shift], 1e-6))
      note(shift, Outcome::corner);
}

void ShiftSearch::settle(Verdict& verdict) {
  verdict.reset(Status::unbounded);
  verdict.findings = findings_;
  stuck_.clear();
  for (const Finding& finding : findings_) stuck_.push_back(finding.coefficient);
  if (verdict.has(Kind::runs_away)) {
    verdict.has_estimates = false;
    return;
  }
  if (verdict.has(Kind::pole)) return estimate_at_boundary(verdict);
  if (solve_others(verdict)) {
    judge_.note_bounds(verdict);
  } else {
    judge_others(verdict);
  }
  if (is_optimum(verdict.status))
    verdict.status = verdict.has(Kind::trades_off) ? Status::not_identified : Status::at_bound;
}

// The shift is the least value, and the rest are fitted to the values above it.
void ShiftSearch::estimate_at_boundary(Verdict& verdict) {
  Model& model = landscape_.model();
  std::vector<std::size_t> poles;
  for (const Finding& finding : verdict.findings)
    if (finding.kind == Kind::pole) poles.push_back(finding.coefficient);
  verdict.has_estimates = !model.trim(poles);
  if (verdict.has_estimates) {
    landscape_.bind_criteria();
    for (const std::size_t shift : poles) landscape_.point().pin_to_edge(shift);
    start_.follow_shift();
    verdict.has_estimates = solve_others(verdict);
  }
  verdict.value = not_a_number;
  model.trim({});
  landscape_.bind_criteria();
}

bool ShiftSearch::solve_others(Verdict& verdict) {
  const auto several = stuck_.size() > 1 ? landscape_.holding(stuck_) : nullptr;
  Chain& chain = several ? *several : landscape_.profile(stuck_[0]);
  Stationarity& here = judge_.stationarity();
  if (!chain.minimize(1e-11) || !here.test(stuck_)) return false;
  verdict.value = here.value();
  return here.is_certain();
}

// The others may have an edge, a ridge or no optimum of their own.
void ShiftSearch::judge_others(Verdict& verdict) {
  {
    const Pin pin(landscape_.point(), stuck_);
    descent_.run(verdict);
  }
  std::erase_if(verdict.findings, [&](const Finding& finding) {
    return std::ranges::count(stuck_, finding.coefficient) > 0;
  });
  if (is_optimum(verdict.status))
    verdict.findings.insert(verdict.findings.begin(), findings_.begin(), findings_.end());
}

}  // namespace nestim
