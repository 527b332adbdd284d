#include <numeric>

#include <fmt/format.h>

#include <nestim/model/problem/refusal.hpp>
#include <nestim/model/random/centring.hpp>
#include <nestim/model/random/marginal.hpp>
#include <nestim/optimize/crossing.hpp>
#include <nestim/solve/components/search.hpp>
#include <nestim/solve/constrained_search.hpp>
#include <nestim/solve/coordinates.hpp>
#include <nestim/solve/observer.hpp>
#include <nestim/solve/random/search.hpp>
#include <nestim/solve/redundancy.hpp>
#include <nestim/solve/separation.hpp>
#include <nestim/solve/size_limits.hpp>
#include <nestim/solve/solver_parts.hpp>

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

// The gradient of Laplace's method is partly differences, and loses its digits beside an offset
// that could not be centred.
bool is_too_collinear_for_laplace(const Model& model, const Strategy& strategy) {
  constexpr double least_share = 6e-7;  // a week of Julian days passes
  const MarginalLikelihood* const marginal = model.marginal();
  return marginal && marginal->method() != MarginalLikelihood::Method::closed_form &&
         (model.problem().random->terms.size() > 1 || strategy.nodes == 1) &&
         least_share_of_slopes(model.problem(), model.observations()) < least_share;
}

// Least squares has a root of its own, and levels or a minimizer that the plan names get the
// problem as the plan states it.
bool needs_preconditioner(Estimation& estimation, const Vector& theta) {
  const Strategy& strategy = estimation.strategy();
  return estimation.model().problem().has_curves() && !estimation.is_least_squares() &&
         strategy.levels.size() == 1 && !strategy.names_a_minimizer() &&
         has_collinear_curves(estimation.model(), theta);
}

}  // namespace

Solver::Solver(const Problem& problem, const Strategy& strategy, Observer* observer,
               const Audience& audience)
    : problem_(problem), strategy_(strategy), observer_(observer), audience_(audience) {}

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
    if (auto refusal = objection_to_size(problem_, strategy_, layout)) {
      parts_.reset();
      return refusal;
    }
    if (!parts_ || layout != estimation().model().layout())
      parts_ = std::make_unique<Parts>(problem_, strategy_, std::move(layout), audience_);
  }
  if (auto refusal = estimation().model().bind(sample)) return refusal;
  if (MarginalLikelihood* const marginal = estimation().model().marginal())
    marginal->set_threads(threads_);
  return parts_->objection;
}

const Diagnosis& Solver::solve(const Sample& sample, std::span<const double> near) {
  evaluations_ = 0;
  claimed_success_ = false;
  others_.clear();
  optima_.clear();
  if (audience_.account) *audience_.account = {};
  Diagnosis& diagnosis = conclusion_.diagnosis;
  const auto refuse = [&](std::string cause) -> const Diagnosis& {
    diagnosis = {.status = Status::refused, .has_estimates = false, .cause = std::move(cause)};
    estimates_.assign(parts_ ? estimation().model().size() : 0, not_a_number);
    return diagnosis;
  };
  if (std::optional<std::string> refusal = bind(sample)) return refuse(std::move(*refusal));

  parts_->reference.reset();
  audience_.listen(true);
  parts_->guesser.guess(guess_);
  audience_.listen(false);
  guess_.space.is_collinear = needs_preconditioner(estimation(), guess_.theta);
  if (const Layout& layout = estimation().model().layout();
      guess_.space.is_collinear && is_past_dense_limit(problem_, layout))
    return refuse(past_dense_limit(problem_, layout, "where predictors are all but collinear",
                                   "Subtract a typical value from each, as in b*(year - 2000)."));
  if (guess_.space.is_collinear && is_too_collinear_for_laplace(estimation().model(), strategy_))
    return refuse(
        "A predictor lies so far from 0 that Laplace's method cannot tell its slope from the "
        "intercept, and in this model it cannot be centred. Subtract a typical value, as in "
        "b*(day - 20240101).");
  estimation().bind_criteria(guess_.pilot);
  if (components()) components()->bind();
  if (strategy_.levels.empty()) {
    if (RandomSearch* const random = parts_->search.random()) random->choose_nodes_at(guess_);
    uncounted_ = estimation().evaluations();
    audience_.listen(true);
    conclusion_ = conclude(estimation(),
                           {guess_.space, estimation().local().test(guess_.space, guess_.theta)});
  } else if (strategy_.names_a_minimizer() ||
             strategy_.levels.size() > estimation().stages().size()) {
    run_planned();
  } else {
    if (CurveSearch* const curves = parts_->search.curves()) curves->expect(near);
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
  name_cause();
  if (strategy_.starts > 1 && !strategy_.levels.empty()) try_further_starts();
  if (!strategy_.names_a_minimizer()) end_count();
  write_estimates();
  return diagnosis;
}

// Where there is no optimum, the data or the constraints may show why.
void Solver::name_cause() {
  Diagnosis& diagnosis = conclusion_.diagnosis;
  if (diagnosis.value == infinity && estimation().criterion().constraints())
    name_missed_constraints();
  if (!is_optimum(diagnosis.status) && !strategy_.names_a_minimizer())
    recognise_separation(estimation(), guess_.from_data, conclusion_);
  if (!is_optimum(diagnosis.status) && problem_.constraints.empty() &&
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
}

bool Solver::adopt(const Vector& theta) {
  if (strategy_.names_a_minimizer()) return false;
  const std::uint64_t before = estimation().evaluations();
  audience_.listen(true);
  const bool has_moved = move_to_better(theta);
  if (has_moved) {
    align({});
    if (!optima_.empty()) optima_.add_first(estimation(), conclusion_, shown_end(), 0);
    evaluations_ += estimation().evaluations() - before;
    tell_outcome(estimation(), "A profile met a lower point, and the descent from there",
                 diagnosis());
  }
  audience_.listen(false);
  if (has_moved) write_estimates();
  return has_moved;
}

// Whether a descent has gone into a pole or a spike, as seen from a point that is clear of them.
bool Solver::is_degenerate(const Conclusion& end, const Space& space, const Vector& clear) {
  const Indices on_edges = coefficients_in(end.diagnosis.findings);
  return has_collapsed(estimation(), space.holding(on_edges), clear, end.at.theta) ||
         (components() && components()->is_spike(end.at.theta));
}

bool Solver::move_to_better(const Vector& theta) {
  const Start start = start_anew(estimation(), theta, conclusion_.space);
  RandomSearch* const random = parts_->search.random();
  Conclusion next =
      random ? random->finish({start.space, estimation().local().descend(start.space, start.theta)})
             : conclude(estimation(), start.space, start.theta);
  if (!(estimation().is_least_squares() || is_optimum(next.diagnosis.status)) ||
      is_degenerate(next, conclusion_.space, conclusion_.at.theta) ||
      !is_better(next.diagnosis, diagnosis()) || !(next.diagnosis.value < diagnosis().value))
    return false;
  if (is_optimum(diagnosis().status)) others_.push_back(conclusion_.at.theta);
  conclusion_ = std::move(next);
  return true;
}

void Solver::move_to(const Vector& theta) {
  const Start start = start_anew(estimation(), theta, conclusion_.space);
  conclusion_ = conclude(estimation(), start.space, start.theta);
  write_estimates();
}

Vector Solver::labelled_alike(const Vector& theta) {
  return equivalent_of({theta, estimation().local().value(conclusion_.space, theta)}, estimates_);
}

Vector Solver::equivalent_of(const Solution& point, std::span<const double> like) {
  if (components()) {
    // Curves may cross, and then their order says less than their likeness.
    const bool is_matched = !like.empty() && problem_.has_curves();
    const Vector example =
        is_matched ? from_origins(estimation().model(), like) : components()->example_in(guess_);
    return components()->numbering().ordered(conclusion_.space, point.theta, example);
  }
  if (CurveSearch* const curves = parts_->search.curves())
    return curves->symmetry().align(conclusion_.space, point, like);
  if (CurveSquares* const leader = parts_->leader())
    return leader->align(point.theta, parts_->guesser.curve_start()->suggestions(), like);
  return point.theta;
}

void Solver::align(std::span<const double> like) {
  if (!is_optimum(diagnosis().status)) return;
  if (components() && diagnosis().has(Finding::Kind::meets_rows)) return;
  const Vector aligned = equivalent_of(conclusion_.at, like);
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
  const Conclusion far = conclusion_;
  Path path;
  for (const Finding& finding : far.diagnosis.findings) {
    if (estimation().model().parameter(finding.coefficient).linear) continue;
    const Start start = start_anew(estimation(), far.at.theta, far.space);
    Profile profile(estimation().local().nesting(), start.space, finding.coefficient);
    const Contour contour{far.at.value, slight_rise};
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
  audience_.listen(true);
  if (observer_) observer_->begin(estimation(), guess_);
}

// An observer may move only the first start.
void Solver::resume_count() {
  const Vector first = guess_.theta;
  begin_count();
  guess_.theta = first;
}

void Solver::end_count() {
  evaluations_ += estimation().evaluations() - uncounted_;
  audience_.listen(false);
  if (observer_) observer_->end();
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

}  // namespace nestim
