#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include <nestim/search/search.hpp>
#include <nestim/search/solver.hpp>
#include <nestim/verdict/redundancy.hpp>

namespace nestim {

namespace {

bool fails_only_at_the_end(const Model& model) {
  const auto segments = model.observations().observed_segments();
  if (!model.problem().is_identical() || model.free().size() < 2 || segments.size() != 2 ||
      segments[0].known != Known::exactly || segments[1].known != Known::above)
    return false;
  const auto [first, last] = std::ranges::minmax(std::span(segments[0].x, segments[0].count));
  return first == last && std::ranges::max(std::span(segments[1].x, segments[1].count)) <= last;
}

// A cheap sign that the curves may be nearly collinear.
bool has_distant_predictor(const Model& model) {
  const Observations& observations = model.observations();
  const std::size_t stride = 1 + observations.rows() / 64;
  for (const double* x : std::span(observations.predictors(), model.sample().predictors.size())) {
    Interval range{x[0], x[0]};
    for (std::size_t row = 0; row < observations.rows(); row += stride)
      range = {std::min(range.lower, x[row]), std::max(range.upper, x[row])};
    if (std::abs(x[0]) > 3 * (range.upper - range.lower)) return true;
  }
  return false;
}

// A minimizer that the plan names gets the problem as the plan states it.
void choose_curvature(Landscape& landscape) {
  Model& model = landscape.model();
  const Strategy& strategy = landscape.strategy();
  if (!model.problem().has_curves() || landscape.is_least_squares() || strategy.levels.size() > 1 ||
      strategy.names_a_minimizer())
    return;
  Redundancy redundancy;
  if (has_distant_predictor(model))
    redundancy = redundancy_of_curves(model, landscape.point().theta(), false);
  landscape.factor_hessians(redundancy.is_near && redundancy.surplus.empty());
}

}  // namespace

struct Solver::Parts {
  Parts(const Problem& problem, const Strategy& strategy, Layout layout)
      : landscape(problem, strategy, std::move(layout)),
        objection(landscape.objection()),
        start(landscape),
        judge(landscape),
        search(landscape, start, judge) {}

  Landscape landscape;
  std::optional<std::string> objection;
  Start start;
  Judge judge;
  Search search;
};

Solver::Solver(const Problem& problem, const Strategy& strategy, Referee* referee)
    : problem_(problem), strategy_(strategy), referee_(referee) {}

Solver::~Solver() = default;

Landscape& Solver::landscape() { return parts_->landscape; }

std::span<const Point::Saved> Solver::other_starts() const { return parts_->search.other_starts(); }

std::optional<std::string> Solver::bind(const Sample& sample) {
  if (sample.size() == 0) {
    parts_.reset();
    return "Too few values: none is left.";
  }
  if (!parts_ || problem_.has_factors()) {
    Layout layout = lay_out(problem_, sample);
    if (const std::size_t count = layout.coefficients.size(); count > most_coefficients) {
      parts_.reset();
      return fmt::format(
          "The model has {} parameters, and the limit is {}. Fit the levels apart with `by`.",
          count, most_coefficients);
    }
    if (!parts_ || layout != landscape().model().layout())
      parts_ = std::make_unique<Parts>(problem_, strategy_, std::move(layout));
  }
  if (auto refusal = landscape().model().bind(sample)) return refusal;
  return parts_->objection;
}

const Verdict& Solver::solve(const Sample& sample) {
  evaluations_ = 0;
  claimed_success_ = false;
  if (std::optional<std::string> refusal = bind(sample)) {
    verdict_.reset(Status::refused);
    verdict_.has_estimates = false;
    verdict_.cause = std::move(*refusal);
    estimates_.assign(parts_ ? landscape().model().size() : 0, not_a_number);
    return verdict_;
  }
  Landscape& ground = landscape();
  ground.restart_count();
  parts_->search.forget();
  parts_->start.place();
  ground.bind_criteria();
  choose_curvature(ground);

  if (ground.model().free().empty()) {
    const Local* local = ground.criteria().front().evaluate(ground.point(), 0);
    verdict_.reset(local ? Status::converged : Status::not_converged);
    if (local) verdict_.value = local->value;
  } else if (strategy_.names_a_minimizer() || strategy_.levels.size() > ground.stages().depth()) {
    run_planned();
  } else {
    if (referee_) referee_->begin(ground);
    parts_->search.run(verdict_);
  }
  if (!is_optimum(verdict_.status) && fails_only_at_the_end(ground.model())) {
    verdict_.reset(Status::unbounded);
    verdict_.has_estimates = false;
    verdict_.cause =
        "No finite optimum exists: the only failures come at one time, after all the survivors, so "
        "the fit keeps improving as the spread shrinks to nothing. Fix the shape or the spread in "
        "[parameters].";
  }
  if (!strategy_.names_a_minimizer()) end_count();
  write_estimates(!strategy_.names_a_minimizer() && !strategy_.is_mixed());
  return verdict_;
}

void Solver::run_planned() {
  Landscape& ground = landscape();
  Chain& chain = ground.planned();
  parts_->search.complete_start();
  ground.restart_count();
  if (referee_) referee_->begin(ground);
  ground.point().save(at_start_);
  chain.minimize(ground.is_least_squares() ? 1e-14 : 1e-10);
  const nestim_claim claim = chain.claim();
  if (!strategy_.names_a_minimizer()) {
    // The plan chose only the levels, so the framework may finish the search or begin it anew.
    if (!parts_->judge.certify(verdict_)) ground.point().restore(at_start_);
    parts_->search.run(verdict_);
    return;
  }
  claimed_success_ = claim.success;
  end_count();
  if (parts_->judge.certify(verdict_)) return;
  diagnose();
  const std::optional<Minimizer>& outermost = strategy_.levels.front().minimizer;
  if (verdict_.status == Status::not_converged && outermost && claim.reason && *claim.reason)
    verdict_.cause = fmt::format("{} stopped because {}.", outermost->plugin.name, claim.reason);
}

void Solver::end_count() {
  evaluations_ = landscape().evaluations();
  if (referee_) referee_->end();
}

// Nothing rescues the result of a minimizer that the plan names. But only the default search can
// tell whether it missed an optimum or there is none.
void Solver::diagnose() {
  Point& point = landscape().point();
  point.save(at_result_);
  if (referee_) {
    diagnosis_ = referee_->diagnosis();
  } else {
    point.restore(at_start_);
    parts_->search.run(diagnosis_);
  }
  if (diagnosis_.status == Status::unbounded) {
    verdict_ = diagnosis_;
    return;
  }
  point.restore(at_result_);
  const bool is_as_good = std::abs(verdict_.value - diagnosis_.value) < 2 * negligible_gain;
  if (is_as_good && diagnosis_.status != Status::not_converged) {
    diagnosis_.value = verdict_.value;
    verdict_ = diagnosis_;
    return;
  }
  if (is_optimum(diagnosis_.status) && !parts_->search.shifts().empty() &&
      verdict_.value < diagnosis_.value) {
    for (const std::size_t shift : parts_->search.shifts())
      if (point.u(shift) < -5) verdict_.findings.push_back({Finding::Kind::pole, shift});
  }
}

void Solver::write_estimates(bool take_last_step) {
  const Model& model = landscape().model();
  const Point& point = landscape().point();
  estimates_.assign(model.size(), not_a_number);
  theta_.assign(point.theta().begin(), point.theta().end());
  verdict_.has_estimates &=
      verdict_.status != Status::not_converged || std::isfinite(verdict_.value);
  Stationarity& here = parts_->judge.stationarity();
  take_last_step = take_last_step && verdict_.status == Status::converged &&
                   !model.free().empty() && here.test() && here.is_certain();
  for (std::size_t coefficient = 0; coefficient < model.size(); ++coefficient) {
    if (take_last_step) theta_[coefficient] += point.slope(coefficient) * here.step(coefficient);
    const Parameter& parameter = model.parameter(coefficient);
    if (parameter.fixed) {
      estimates_[coefficient] = *parameter.fixed;
    } else if (verdict_.has_estimates) {
      estimates_[coefficient] = std::clamp(theta_[coefficient] + model.origin(coefficient),
                                           parameter.bounds.lower, parameter.bounds.upper);
    }
  }
  for (const Finding& finding : verdict_.findings)
    if (finding.kind == Finding::Kind::on_bound || finding.kind == Finding::Kind::at_edge)
      estimates_[finding.coefficient] = finding.value;
  if (take_last_step && here.gain() > here.rounding()) verdict_.value -= here.gain();
}

void Solver::covariance(std::vector<double>& result) {
  const Point& point = landscape().point();
  const std::size_t size = landscape().model().size();
  result.assign(size * size, not_a_number);
  errors_.assign(size, not_a_number);
  covariance_root_.clear();
  stuck_.clear();
  for (const Finding& finding : verdict_.findings) stuck_.push_back(finding.coefficient);
  Stationarity& here = parts_->judge.stationarity();
  if (landscape().model().free().empty() || !here.test(stuck_)) return;
  here.factor().invert(inverse_);
  const auto kept = here.factor().kept();
  bool is_collinear = false;
  for (std::size_t i = 0; i < kept.size(); ++i) {
    is_collinear |= lost_pivot * inverse_[i * kept.size() + i] * here.factor().pivot(i) > 1;
    const std::size_t row = here.coefficient_of(kept[i]);
    for (std::size_t j = 0; j < kept.size(); ++j) {
      const std::size_t column = here.coefficient_of(kept[j]);
      result[row * size + column] =
          inverse_[i * kept.size() + j] * point.slope(row) * point.slope(column);
    }
    errors_[row] = std::sqrt(inverse_[i * kept.size() + i]) * std::abs(point.slope(row));
  }
  if (!is_collinear) return;
  here.factor().invert_root(inverse_);
  covariance_root_.assign(kept.size() * size, 0);
  for (std::size_t i = 0; i < kept.size(); ++i) {
    const std::size_t coefficient = here.coefficient_of(kept[i]);
    for (std::size_t k = 0; k < kept.size(); ++k)
      covariance_root_[k * size + coefficient] =
          inverse_[i * kept.size() + k] * point.slope(coefficient);
  }
}

}  // namespace nestim
