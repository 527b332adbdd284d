#include <nestim/solve/coordinates.hpp>
#include <nestim/solve/curve/levels.hpp>
#include <nestim/solve/curve/limit.hpp>
#include <nestim/solve/curve/search.hpp>

namespace nestim {
namespace {

// The sizes of subsample on which a search can afford to wander.
constexpr std::size_t few_rows = 1024, more_rows = 8192;

// With no coefficient held. The amplitude of exp(b*year) may have moved by hundreds of decades.
Start released(const Model& model, const Space& space, const Vector& theta) {
  constexpr double far_from_scale = 1e30;
  Vector scales(theta.size());
  for (std::size_t i = 0; i < theta.size(); ++i) {
    const double size = std::abs(theta[i]);
    scales[i] = space[i].scale;
    if (std::isnormal(size) &&
        (size > far_from_scale * scales[i] || size < scales[i] / far_from_scale))
      scales[i] = size;
  }
  return start_at(model, theta, scales);
}

}  // namespace

CurveSearch::CurveSearch(Estimation& estimation)
    : estimation_(estimation),
      structure_(estimation.model().problem()),
      symmetry_(estimation, structure_) {}

void CurveSearch::expect(std::span<const double> near) {
  near_.clear();
  if (near.size() != estimation_.model().size()) return;
  for (const double estimate : near)
    near_.push_back(estimate - estimation_.model().origin(near_.size()));
}

std::optional<Conclusion> CurveSearch::feed(const Guess& guess, Multistart& multistart) {
  if (has_levels_to_search(estimation_.model())) return feed_levels(guess, multistart);
  const ParameterSet missing = unstarted() & structure_.nonlinear;
  SourceTeller tell_of(estimation_, multistart);
  std::optional<Start> near;
  if (!near_.empty()) near = start_anew(estimation_, near_, guess.space);
  near_.clear();
  if (missing == 0 || (near && missing != structure_.nonlinear)) {
    const Start& start = near ? *near : static_cast<const Start&>(guess);
    multistart.offer(start.space, estimation_.local().descend(start.space, start.theta));
  } else if (missing != structure_.nonlinear) {
    explore(guess, missing, multistart);
  }
  tell_of(missing == 0 ? "the starts" : "the best draws of the starts that are missing");
  if (structure_.nonlinear != 0 && !multistart.is_best_certified())
    explore(guess, structure_.nonlinear, multistart, near ? &*near : nullptr);
  tell_of("the best draws of all nonlinear parameters");
  return std::nullopt;
}

// Until each level has been searched alone, no descent of them all is taken far.
std::optional<Conclusion> CurveSearch::feed_levels(const Guess& guess, Multistart& multistart) {
  const ParameterSet missing = unstarted() & structure_.nonlinear;
  SourceTeller tell_of(estimation_, multistart);
  if (missing == 0) {
    const Solution end =
        estimation_.local().minimize(guess.space, guess.theta, effort_before_levels);
    multistart.offer(guess.space, {end});
    const bool is_certified = end.has_converged() && multistart.is_best_certified();
    tell_of("the starts");
    if (is_certified) return std::nullopt;
  }
  explore(guess, missing == 0 ? structure_.nonlinear : missing, multistart);
  tell_of("the best draws for all levels at once");
  std::optional<Conclusion> limit = restart_each_level(estimation_, multistart);
  tell_of("the rows of each level alone");
  return limit;
}

void CurveSearch::finish(Conclusion& best) {
  const Status status = best.diagnosis.status;
  if (structure_.nonlinear == 0) return;
  // A knot's ridge across its gap is a true one, although other coefficients diverge at its end.
  if (status == Status::not_converged ||
      (status == Status::not_identified && !estimation_.criterion().has_knots())) {
    design_.bind(estimation_.model());
    recognise_limit(estimation_, structure_, design_, best);
  }
  if (!is_optimum(status)) return;
  if (const Vector aligned = symmetry_.align(best.space, best.at); aligned != best.at.theta)
    best = conclude(estimation_, best.space, aligned);
}

void CurveSearch::complete(Guess& guess) {
  if (unstarted() == 0) return;
  const Model& model = estimation_.model();
  const Start draw =
      exploration(subsample_.of(estimation_, few_rows), guess, unstarted() & structure_.nonlinear)
          .best_draw();
  Vector scales(model.size());
  for (const std::size_t i : model.free()) {
    if (!model.parameter(i).start) guess.theta[i] = draw.theta[i];
    scales[i] = guess.theta[i] == 0 ? draw.space[i].scale : std::abs(guess.theta[i]);
  }
  lay_space(model, scales, guess);
}

std::vector<Vector> CurveSearch::survey(const Start& start, ParameterSet held, bool keeps_starts) {
  constexpr std::size_t most_minima = 3;
  constexpr Effort roughly{same_minimum, 50};
  const ParameterSet drawn = (keeps_starts ? unstarted() : ~held) & structure_.nonlinear & ~held;
  std::vector<Minimum> minima{{start.space, {{.theta = start.theta}}}};
  if (drawn != 0) {
    Estimation& on = subsample_.of(estimation_, few_rows);
    minima = exploration(on, start, drawn).run(nullptr);
    prefer_slow_waves(on, start, drawn, minima);
  }

  std::vector<Vector> points;
  for (const Minimum& minimum : minima) {
    const Solution end = estimation_.local().minimize(minimum.space, minimum.at.theta, roughly);
    if (end.exists()) points.push_back(symmetry_.align(minimum.space, end));
    if (points.size() == most_minima) break;
  }
  return points;
}

// A compiled curve may bring starts of its own.
ParameterSet CurveSearch::unstarted() const {
  if (estimation_.model().problem().arguments[0].curve->plugin->start) return 0;
  return (structure_.linear | structure_.nonlinear) & ~structure_.started;
}

// Only all rows can tell how fast a wave may be.
Exploration CurveSearch::exploration(Estimation& on, const Start& start, ParameterSet drawn) {
  design_.bind(structure_.periodic ? estimation_.model() : on.model());
  return {on, structure_, design_, start, drawn};
}

// Among ever faster waves, some one fits any few rows. So a fast wave must beat the slow ones by
// far.
void CurveSearch::prefer_slow_waves(Estimation& on, const Start& start, ParameterSet drawn,
                                    std::vector<Minimum>& minima) {
  constexpr double log_odds = 3;  // twenty to one
  if ((drawn & structure_.periodic) == 0 || minima.empty()) return;
  Exploration search = exploration(on, start, drawn);
  if (!search.has_fast_wave(minima.front().at.theta)) return;
  search.keep_waves_slow();
  std::vector<Minimum> slow = search.run(nullptr);
  const auto known = std::ranges::find_if(
      minima, [&](const Minimum& minimum) { return !search.has_fast_wave(minimum.at.theta); });
  if (known != minima.end() && (slow.empty() || known->at.value < slow.front().at.value))
    slow.insert(slow.begin(), *known);
  if (slow.empty()) return;
  // An estimated variance rests only on the rows that the curve leaves spare.
  const double fitted =
      on.model().concentrated() ? static_cast<double>(on.model().free().size()) : 0;
  const double spare_share = 1 - fitted / on.criterion().terms();
  const Optimality& fast = minima.front().at;
  if ((slow.front().at.value - fast.value - 2 * fast.rounding) * spare_share < log_odds ||
      on.model().likelihood().least_squares()->is_exact(slow.front().at.theta.data()))
    minima = slow;
}

// What a few rows leave in doubt, more may settle.
void CurveSearch::explore(const Start& start, ParameterSet drawn, Multistart& multistart,
                          const Start* hint) {
  std::vector<Minimum> minima;
  bool is_whole = false;
  for (const std::size_t rows : {few_rows, more_rows}) {
    Estimation& on = subsample_.of(estimation_, rows);
    Exploration search = exploration(on, start, drawn);
    search.want_only_best();
    std::optional<Start> best;
    if (!minima.empty()) best = {minima.front().space, minima.front().at.theta};
    minima = search.run(best ? &*best : hint);
    prefer_slow_waves(on, start, drawn, minima);
    is_whole = &on == &estimation_;
    if (is_whole || !search.has_doubt()) break;
  }
  for (const Minimum& minimum : minima) {
    Start found = released(estimation_.model(), minimum.space, minimum.at.theta);
    if (has_levels_to_search(estimation_.model())) {
      multistart.offer(found.space, {estimation_.local().minimize(found.space, found.theta,
                                                                  effort_before_levels)});
      break;
    }
    const bool is_first = &minimum == minima.data();
    const Optimality end =
        is_first ? estimation_.local().descend(found.space, found.theta) : minimum.at;
    // Where the Hessian overflows, the point itself still shows what went wrong.
    multistart.offer(found.space, end.exists() ? end : minimum.at);
    // The values of the others count only if they are of the same function.
    if (!is_whole || drawn != structure_.nonlinear || multistart.is_best_certified()) break;
  }
}

}  // namespace nestim
