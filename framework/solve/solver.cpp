#include <numeric>

#include <fmt/core.h>

#include <nestim/model/problem/refusal.hpp>
#include <nestim/optimize/crossing.hpp>
#include <nestim/solve/components/search.hpp>
#include <nestim/solve/constrained_search.hpp>
#include <nestim/solve/coordinates.hpp>
#include <nestim/solve/curve_start.hpp>
#include <nestim/solve/objective_search.hpp>
#include <nestim/solve/observer.hpp>
#include <nestim/solve/raw.hpp>
#include <nestim/solve/redundancy.hpp>
#include <nestim/solve/search.hpp>
#include <nestim/solve/separation.hpp>
#include <nestim/solve/solver.hpp>

namespace nestim {
namespace {

bool fails_only_at_the_end(const Model& model) {
  const auto segments = model.observations().observed_segments();
  if (!model.problem().is_iid() || model.free().size() < 2 || segments.size() != 2 ||
      segments[0].known != Known::exactly || segments[1].known != Known::above)
    return false;
  const auto [first, last] = std::ranges::minmax(std::span(segments[0].x, segments[0].count));
  return first == last && std::ranges::max(std::span(segments[1].x, segments[1].count)) <= last;
}

std::string impossible_rows(Model& model, const Vector& theta) {
  std::vector<bool> is_impossible(model.sample().size());
  Density& density = model.density();
  density.each_block(
      theta.data(), 0, [&](const Segment& segment, std::size_t first, std::size_t count) {
        const double* const terms = density.log_terms(segment, first - segment.first, count);
        for (std::size_t i = 0; terms && i < count; ++i)
          is_impossible[model.observations().source_row(first + i)] = !std::isfinite(terms[i]);
      });
  const std::string rows = marked_rows(model.sample(), is_impossible);
  return rows.empty() ? rows : fmt::format("At its start the model cannot give what is {}.", rows);
}

// Least squares has a root of its own, and levels or a minimizer that the plan names get the
// problem as the plan states it.
bool needs_preconditioner(Estimation& estimation, const Vector& theta) {
  const Strategy& strategy = estimation.strategy();
  return estimation.model().problem().has_curves() && !estimation.is_least_squares() &&
         strategy.levels.size() == 1 && !strategy.names_a_minimizer() &&
         has_collinear_curves(estimation.model(), theta);
}

// An objective is left in the unit that it has.
bool is_close_to_minimum(Estimation& estimation, const Start& point) {
  if (!estimation.model().problem().objective)
    return estimation.local().test(point.space, point.theta).is_certified;
  const double unit = estimation.model().likelihood().unit();
  const Status status = judge_objective(estimation, point).diagnosis.status;
  estimation.criterion().set_unit(unit);
  return status != Status::not_converged;
}

}  // namespace

struct Solver::Parts {
  Parts(const Problem& problem, const Strategy& strategy, Layout layout)
      : estimation(problem, strategy, std::move(layout)),
        objection(estimation.objection()),
        guesser(estimation),
        search(estimation, guesser) {}

  // The curve that describes the response, if it is not fitted by least squares and can be
  // symmetric.
  CurveSquares* leader() {
    CurveStart* const curves = search.constrained() ? nullptr : guesser.curve_start();
    CurveSquares* const curve = curves ? curves->leader() : nullptr;
    return curve && !curve->structure().is_log_linear ? curve : nullptr;
  }

  Solution run_levels(const Space& space, const Vector& start, const Effort& effort) {
    if (!estimation.strategy().is_raw) return estimation.planned().minimize(space, start, effort);
    if (!raw) raw.emplace(estimation);
    return raw->minimize(space, start, effort);
  }

  Estimation estimation;
  std::optional<std::string> objection;
  Guesser guesser;
  Search search;
  std::optional<RawSearch> raw;
};

Solver::Solver(const Problem& problem, const Strategy& strategy, Observer* observer)
    : problem_(problem), strategy_(strategy), observer_(observer) {}

Solver::~Solver() = default;

Estimation& Solver::estimation() { return parts_->estimation; }

ComponentSearch* Solver::components() { return parts_->search.components(); }

std::optional<std::string> Solver::bind(const Sample& sample) {
  if (sample.size() == 0 && !problem_.objective) {
    parts_.reset();
    return "Too few values: none is left.";
  }
  if (!parts_ || problem_.has_factors()) {
    Layout layout = lay_out(problem_, sample);
    const std::size_t count = layout.coefficients.size() - (problem_.residual_sd ? 1 : 0);
    if (count > most_coefficients) {
      parts_.reset();
      return fmt::format(
          "The model has {} parameters, and the limit is {}. Fit the levels apart with `by`.",
          count, most_coefficients);
    }
    if (!parts_ || layout != estimation().model().layout())
      parts_ = std::make_unique<Parts>(problem_, strategy_, std::move(layout));
  }
  if (auto refusal = estimation().model().bind(sample)) return refusal;
  return parts_->objection;
}

const Diagnosis& Solver::solve(const Sample& sample) {
  evaluations_ = 0;
  claimed_success_ = false;
  others_.clear();
  Diagnosis& diagnosis = conclusion_.diagnosis;
  if (std::optional<std::string> refusal = bind(sample)) {
    diagnosis = {.status = Status::refused, .has_estimates = false, .cause = std::move(*refusal)};
    estimates_.assign(parts_ ? estimation().model().size() : 0, not_a_number);
    return diagnosis;
  }

  parts_->guesser.guess(guess_);
  guess_.space.is_collinear = needs_preconditioner(estimation(), guess_.theta);
  estimation().bind_criteria(guess_.pilot);
  if (components()) components()->bind();
  if (strategy_.levels.empty()) {
    uncounted_ = estimation().evaluations();
    conclusion_ = conclude(estimation(),
                           {guess_.space, estimation().local().test(guess_.space, guess_.theta)});
  } else if (strategy_.names_a_minimizer() ||
             strategy_.levels.size() > estimation().stages().size()) {
    run_planned();
  } else {
    begin_count();
    parts_->search.run(guess_, conclusion_, others_);
    // The search of least squares does both itself.
    if (parts_->leader() && !components()) {
      if (diagnosis.has(Finding::Kind::trades_off) || diagnosis.has(Finding::Kind::runs_away))
        look_back();
      align({});
    }
  }

  if (components()) settle_components();
  if (diagnosis.value == infinity && estimation().criterion().constraints())
    name_missed_constraints();
  const bool has_free_rows = !problem_.objective && !estimation().criterion().constraints();
  if (has_free_rows && !is_optimum(diagnosis.status) && !strategy_.names_a_minimizer())
    recognise_separation(estimation(), guess_.from_data, conclusion_);
  if (has_free_rows && !is_optimum(diagnosis.status) &&
      fails_only_at_the_end(estimation().model())) {
    diagnosis = {.status = Status::unbounded, .has_estimates = false};
    diagnosis.cause =
        "No finite optimum exists: the only failures come at one time, after all the survivors, "
        "so the fit keeps improving as the spread shrinks to nothing. Fix the shape or the spread "
        "in [parameters].";
  }
  if (diagnosis.value == infinity && diagnosis.status == Status::not_converged &&
      diagnosis.cause.empty() && !problem_.is_least_squares && !problem_.objective &&
      diagnosis.constraints.empty())
    diagnosis.cause = impossible_rows(estimation().model(), guess_.theta);
  if (!strategy_.names_a_minimizer()) end_count();
  write_estimates();
  return diagnosis;
}

bool Solver::adopt(const Vector& theta) {
  const std::uint64_t before = estimation().evaluations();
  if (strategy_.names_a_minimizer() || !move_to_better(theta)) return false;
  align({});
  evaluations_ += estimation().evaluations() - before;
  write_estimates();
  return true;
}

bool Solver::move_to_better(const Vector& theta) {
  const Start start = start_anew(estimation(), theta, conclusion_.space);
  Conclusion next = conclude(estimation(), start.space, start.theta);
  Indices on_edges;
  for (const Finding& finding : next.diagnosis.findings) on_edges.push_back(finding.coefficient);
  const bool is_proper = (estimation().is_least_squares() || is_optimum(next.diagnosis.status)) &&
                         !has_collapsed(estimation(), conclusion_.space.holding(on_edges),
                                        conclusion_.at.theta, next.at.theta);
  if (!is_proper || (components() && components()->is_spike(next.at.theta)) ||
      !is_better(next.diagnosis, diagnosis()) || !(next.diagnosis.value < diagnosis().value))
    return false;
  if (is_optimum(diagnosis().status)) others_.push_back(conclusion_.at.theta);
  conclusion_ = std::move(next);
  return true;
}

void Solver::align(std::span<const double> like) {
  if (!is_optimum(diagnosis().status)) return;
  Vector aligned = conclusion_.at.theta;
  if (components()) {
    // Curves may cross, and then their order says less than their likeness.
    const bool is_matched = !like.empty() && problem_.has_curves();
    Vector example =
        is_matched ? Vector(like.begin(), like.end()) : components()->example_in(guess_);
    for (std::size_t i = 0; is_matched && i < example.size(); ++i)
      example[i] -= estimation().model().origin(i);
    aligned = components()->numbering().ordered(conclusion_.space, aligned, example);
    if (diagnosis().has(Finding::Kind::meets_rows)) return;
  } else if (CurveSearch* const curves = parts_->search.curves()) {
    aligned = curves->symmetry().align(conclusion_.space, conclusion_.at, like);
  } else if (CurveSquares* const leader = parts_->leader()) {
    aligned = leader->align(aligned, parts_->guesser.curve_start()->suggestions(), like);
  }
  if (aligned == conclusion_.at.theta) return;
  Conclusion other = conclude(estimation(), conclusion_.space, aligned);
  if (!is_better(diagnosis(), other.diagnosis)) conclusion_ = std::move(other);
}

// A minimizer that the plan names knows nothing of spikes, or of the components' order.
void Solver::settle_components() {
  if (strategy_.names_a_minimizer() && is_optimum(diagnosis().status) &&
      components()->is_spike(conclusion_.at.theta)) {
    conclusion_.diagnosis = {.value = diagnosis().value, .gain = 0};
    conclusion_.diagnosis.cause =
        "A component has shrunk onto a few values that lie close together.";
  }
  align({});
}

void Solver::align_with(std::span<const double> estimates) {
  const Vector before = conclusion_.at.theta;
  align(estimates);
  if (conclusion_.at.theta != before) write_estimates();
}

Labelling Solver::labelling(const Vector& errors) {
  if (ConstrainedSearch* const constrained = parts_->search.constrained())
    return constrained->labelling(conclusion_.at.theta, errors);
  if (parts_->search.curves()) {
    // A loose coefficient leads to restarts, which may end at any equivalent.
    constexpr double loose = 0.2;  // as a share of its size
    const auto is_loose = [&](std::size_t i) {
      return !estimation().model().parameter(i).linear &&
             !(errors[i] < loose * std::abs(conclusion_.at.theta[i]));
    };
    const bool everywhere =
        !others_.empty() || std::ranges::any_of(estimation().model().free(), is_loose);
    return parts_->search.curves()->symmetry().labelling_of(conclusion_.space, conclusion_.at,
                                                            errors, everywhere);
  }
  CurveSquares* const leader = parts_->leader();
  if (!leader || components()) return {};
  return leader->labelling(conclusion_.at.theta, parts_->guesser.curve_start()->suggestions(),
                           errors);
}

// Far out a criterion is level, so a descent that has overshot an optimum cannot come back. One
// from where a profile begins to rise meets that optimum first.
void Solver::look_back() {
  constexpr double rise = 2;
  const Conclusion far = conclusion_;
  Path path;
  for (const Finding& finding : far.diagnosis.findings) {
    if (estimation().model().parameter(finding.coefficient).linear) continue;
    const Start start = start_anew(estimation(), far.at.theta, far.space);
    Profile profile(estimation().local().nesting(), start.space, finding.coefficient);
    const Contour contour{far.at.value, rise};
    profile.demand_evidence(contour);
    const auto first =
        profile.solve(start.theta, profile.target_at(start.theta), crossing_tolerance);
    if (!first) continue;
    for (const double direction : {-1.0, 1.0}) {
      const End end = find_end(profile, *first, direction, contour, path);
      const bool is_back =
          end.last.theta[finding.coefficient] / far.at.theta[finding.coefficient] > 0;
      if (end.kind == End::Kind::crossing && is_back && move_to_better(end.last.theta)) return;
    }
  }
}

void Solver::begin_count() {
  uncounted_ = estimation().evaluations();
  if (observer_) observer_->begin(estimation(), guess_);
}

void Solver::end_count() {
  evaluations_ = estimation().evaluations() - uncounted_;
  if (observer_) observer_->end();
}

void Solver::run_planned() {
  // A search that takes no last Newton step must go as far as its estimates' digits need. Those of
  // an objective, or of raw squares, are judged in a unit that is not known yet.
  constexpr double of_likelihood = 1e-10, of_least_squares = 1e-14, of_objective = 1e-22;
  const bool is_raw_squares = strategy_.is_raw && estimation().is_least_squares();
  Effort effort{problem_.objective || is_raw_squares ? of_objective
                : estimation().is_least_squares()    ? of_least_squares
                                                     : of_likelihood};
  parts_->search.complete(guess_);
  const std::optional<Minimizer>& outermost = strategy_.levels.front().minimizer;
  if (problem_.objective) take_unit_from_start(estimation(), guess_);
  begin_count();
  Solution reached = parts_->run_levels(guess_.space, guess_.theta, effort);
  if (!strategy_.names_a_minimizer()) {
    // The plan chose only the levels, so the framework may finish the search or begin it anew.
    if (reached.exists() &&
        (problem_.objective || estimation().local().test(guess_.space, reached.theta).is_certified))
      guess_.theta = reached.theta;
    parts_->search.run(guess_, conclusion_, others_);
    return;
  }
  // A claim of success may be false, and the fall-back is for that too.
  if (outermost && outermost->fallback && reached.has_converged() &&
      !is_close_to_minimum(estimation(), {guess_.space, reached.theta})) {
    effort.falls_back = true;
    reached = parts_->run_levels(guess_.space, reached.theta, effort);
  }
  end_count();
  claimed_success_ = reached.has_converged();
  judge_planned(reached);
  if (diagnosis().status == Status::not_converged && outermost && *reached.reason)
    conclusion_.diagnosis.cause =
        fmt::format("{} stopped because {}.", reached.minimizer, reached.reason);
}

void Solver::judge_planned(const Solution& reached) {
  if (problem_.objective) {
    conclusion_ = judge_objective(estimation(), {guess_.space, reached.theta});
    return;
  }
  conclusion_.space = guess_.space;
  conclusion_.at = estimation().local().test(guess_.space, reached.theta);
  diagnose_by_derivatives(estimation(), conclusion_);
  if (!is_optimum(diagnosis().status)) explain_by_default_search();
}

// Those that the last point misses, or stands on: these may be what keeps it from the others.
void Solver::name_missed_constraints() {
  Constraints& all = *estimation().criterion().constraints();
  Indices every(all.count());
  std::iota(every.begin(), every.end(), 0);
  const Space& space = conclusion_.space;
  const Vector& theta = conclusion_.at.theta;
  Vector u;
  for (const std::size_t i : space.moving()) u.push_back(space[i].u_at(theta[i]));
  Linearization constraints;
  constraints.arrange(&all, every, space.moving());
  const bool is_finite = constraints.evaluate(space, theta, u.data(), true);
  if (is_finite && constraints.are_met()) return;
  for (const std::size_t j : every)
    if (is_finite ? constraints.value(j) > 0 || j < all.equalities() || constraints.is_nil(j)
                  : !std::isfinite(all.evaluate(j, theta.data(), nullptr)))
      conclusion_.diagnosis.constraints.push_back(j);
}

// Nothing rescues the result of a minimizer that the plan names. But only the default search can
// tell whether it missed an optimum or there is none.
void Solver::explain_by_default_search() {
  constexpr double near_limit = -5;  // in the logarithm of a pivot's first gap
  Conclusion best;
  if (observer_) {
    best = {conclusion_, observer_->diagnosis()};
  } else {
    parts_->search.run(guess_, best, others_);
  }
  Diagnosis& own = conclusion_.diagnosis;
  if (best.diagnosis.status == Status::unbounded) {
    conclusion_ = std::move(best);
  } else if (std::abs(own.value - best.diagnosis.value) < 2 * negligible_gain &&
             best.diagnosis.status != Status::not_converged) {
    best.diagnosis.value = own.value;
    own = std::move(best.diagnosis);
  } else if (is_optimum(best.diagnosis.status) && own.value < best.diagnosis.value) {
    for (const std::size_t i : estimation().stages().front().variables)
      if (estimation().model().parameter(i).pivot &&
          guess_.space[i].u_at(conclusion_.at.theta[i]) < near_limit)
        own.findings.push_back({Finding::Kind::pole, i});
  }
}

// A search stops short of an edge once the criterion is level, but other estimates may still be
// moving in proportion to the gap, which is one unit of its logarithm along the tangent.
void Solver::follow_to_edges() {
  constexpr double small_move = 0.5;  // in u, over which a tangent holds
  const Space& space = conclusion_.space;
  const Vector& theta = conclusion_.at.theta;
  Indices stuck;
  for (const Finding& finding : diagnosis().findings) stuck.push_back(finding.coefficient);
  for (const auto& [kind, i, edge] : diagnosis().findings) {
    if (kind != Finding::Kind::at_edge || !space[i].is_logarithmic ||
        estimation().model().parameter(i).pivot)
      continue;
    const auto point = estimation().local().nesting().profile(
        space.holding(stuck), theta, i, space[i].u_at(theta[i]), close_effort);
    for (std::size_t j = 0; point && point->has_converged() && j < theta.size(); ++j)
      if (j != i && std::abs(point->tangent[j]) < small_move)
        estimates_[j] -= space[j].slope_at(theta[j]) * point->tangent[j];
  }
}

// The estimates take one more Newton step, whose gain the value counts. Standard errors and
// profiles start from the point before it, which is the one that was tested.
void Solver::write_estimates() {
  Model& model = estimation().model();
  Diagnosis& diagnosis = conclusion_.diagnosis;
  Optimality& at = conclusion_.at;
  diagnosis.has_estimates &=
      diagnosis.status != Status::not_converged || std::isfinite(diagnosis.value);

  const bool may_refine = !strategy_.names_a_minimizer() && !strategy_.is_mixed();
  estimates_.assign(at.theta.begin(), at.theta.end());
  if (may_refine && at.is_certified && is_optimum(diagnosis.status)) {
    for (const std::size_t i : model.free())
      estimates_[i] += conclusion_.space[i].slope_at(at.theta[i]) * at.step[i];
    if (at.gain > at.rounding && at.active.empty()) diagnosis.value -= at.gain;
    // Rounding may take a sum of squares a little too far.
    if (problem_.objective && problem_.objective->is_squares)
      diagnosis.value = std::max(diagnosis.value, 0.0);
  }
  // The likelihood is level along its own last step, so its figures need no new pass over the rows.
  const double* const point =
      strategy_.estimators[0].is(NESTIM_IS_LIKELIHOOD) ? at.theta.data() : estimates_.data();
  theta_.assign(point, point + at.theta.size());
  if (const auto last = model.concentrated(); last && diagnosis.has_estimates) {
    model.likelihood().complete(theta_);
    estimates_[*last] = at.theta[*last] = theta_[*last];
  }

  if (may_refine && !diagnosis.findings.empty()) follow_to_edges();

  for (std::size_t i = 0; i < model.size(); ++i) {
    const Parameter& parameter = model.parameter(i);
    const double estimate =
        std::clamp(estimates_[i] + model.origin(i), parameter.bounds.lower, parameter.bounds.upper);
    estimates_[i] = parameter.fixed.value_or(diagnosis.has_estimates ? estimate : not_a_number);
  }
  for (const Finding& finding : diagnosis.findings)
    if (finding.kind == Finding::Kind::on_bound || finding.kind == Finding::Kind::at_edge)
      estimates_[finding.coefficient] = finding.value;
}

}  // namespace nestim
