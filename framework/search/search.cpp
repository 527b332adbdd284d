#include <algorithm>
#include <cmath>

#include <nestim/search/search.hpp>
#include <nestim/support/random.hpp>

namespace nestim {

// Optima whose values differ by less are taken to be one.
constexpr double distinct = 1e-4;

// Rows that are censored on one side do little to smooth the criterion.
static std::size_t telling_rows(const Model& model) {
  const Units& units = model.observations().units();
  const auto rows = static_cast<double>(model.observations().rows());
  return static_cast<std::size_t>(std::min(rows, units.exact + units.interval_censored));
}

Search::Search(Landscape& landscape, Start& start, Judge& judge)
    : landscape_(landscape),
      start_(start),
      descent_(landscape, judge),
      subset_search_(landscape, start, descent_),
      shift_search_(landscape, start, judge, descent_) {
  if (landscape.is_least_squares()) curve_search_.emplace(landscape, descent_, judge);
}

void Search::run(Verdict& verdict) {
  if (curve_search_) return curve_search_->run(verdict);
  if (subset_search_.applies()) return subset_search_.run(verdict);
  if (shift_search_.applies()) return shift_search_.run(verdict);
  run_with_restarts(verdict);
  if (start_.pilot()) try_given_starts(verdict);
}

// Least squares may have led away from an optimum that the plan's starts are beside. Starts that
// fit far worse are beside none, and are tried only for want of an optimum.
void Search::try_given_starts(Verdict& verdict) {
  Point& point = landscape_.point();
  Squares& squares = landscape_.model().squares();
  const double rss = squares.rss(point.theta().data());
  Best best(point, false);
  best.offer(verdict);
  if (!start_.place_at_plan()) return;
  if (!is_optimum(verdict.status) || squares.rss(point.theta().data()) < 4 * rss)
    descend(best, verdict);
  best.take(verdict);
}

void Search::run_with_restarts(Verdict& verdict) {
  Point& point = landscape_.point();
  found_.clear();
  descent_.run(verdict);
  const Model& model = landscape_.model();
  const auto is_plain = [&] {
    return is_optimum(verdict.status) && !verdict.has(Finding::Kind::at_edge);
  };
  if (is_plain() && model.size() <= 2) return;

  Best best(point, false);
  best.offer(verdict);
  if (is_optimum(verdict.status)) note(verdict.value);
  try_sharp_edges(best, verdict);
  restart_from_levels(best, verdict);
  best.take(verdict);
  if (!is_plain() || is_sparse()) {
    restart_at_random(best, verdict);
    start_.return_to_guess();
    point.save(other_starts_.emplace_back());
    best.take(verdict);
  }
  for (const Found& found : found_)
    if (found.value > verdict.value + distinct) other_starts_.push_back(found.point);
}

void Search::descend(Best& best, Verdict& verdict) {
  descent_.run(verdict);
  best.offer(verdict);
  if (is_optimum(verdict.status)) note(verdict.value);
}

void Search::note(double value) {
  const auto is_same = [&](const Found& found) { return std::abs(found.value - value) < distinct; };
  if (std::ranges::none_of(found_, is_same))
    landscape_.point().save(found_.emplace_back(Found{value}).point);
}

// With a shape as well as a location and a scale, few values can leave several optima.
bool Search::is_sparse() const {
  const Model& model = landscape_.model();
  const std::size_t unknowns = model.free().size();
  // A guess knows nothing of truncation, which also flattens the likelihood.
  const std::size_t plenty = model.problem().window.is_everything() ? 15 : 500;
  return unknowns > 1 && unknowns < 10 && telling_rows(model) < plenty * unknowns;
}

void Search::restart_at_random(Best& best, Verdict& verdict) {
  constexpr std::uint64_t restarts = 8;
  const Model& model = landscape_.model();
  Point& point = landscape_.point();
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
    descend(best, verdict);
  }
}

// A family with two scales can shrink one of them to a cliff at the least value, as the
// ex-Gaussian does. In a small sample that may beat the optimum inside, and no descent leads there.
void Search::try_sharp_edges(Best& best, Verdict& verdict) {
  constexpr std::size_t most_rows = 500;
  const Model& model = landscape_.model();
  const nestim_sample& values = model.observations().summary();
  const std::optional<std::size_t> location = model.observations().anchor();
  const auto is_scale = [&](std::size_t each) {
    return model.parameter(each).role == NESTIM_SCALE;
  };
  if (!model.problem().is_identical() || !location || model.parameter(*location).fixed ||
      model.free().size() < 3 || telling_rows(model) > most_rows ||
      std::ranges::count_if(model.free(), is_scale) < 2)
    return;

  Point& point = landscape_.point();
  const double first_value = verdict.value;
  const std::size_t widest = std::ranges::max(
      model.free(), {}, [&](std::size_t each) { return is_scale(each) ? point.theta()[each] : 0; });
  for (const std::size_t scale : model.free()) {
    if (!is_scale(scale)) continue;
    start_.return_to_guess();
    point.move_to_theta(scale, 0.01 * values.sd / values.units);
    point.move_to_theta(*location, values.min - 3 * point.theta()[scale]);
    const auto rest = landscape_.holding({}, std::array{*location, scale});
    const Local* reached = rest->minimize(0.01) ? rest->evaluate(0) : nullptr;
    const double loss = reached ? reached->value - first_value : +infinity;
    if (loss < 1) {
      descend(best, verdict);
    } else if (loss < 10) {
      note(first_value + loss);
    }
    // Where the opposite of the first fit is not hopeless, an optimum may lie short of the cliff.
    if (scale != widest || !(loss < 0.25 * values.units)) continue;
    point.move_to_theta(scale, 0.15 * values.sd);
    point.move_to_theta(*location, values.min + 0.3 * values.sd);
    descend(best, verdict);
  }
}

// Levels that share their centre but differ in spread have an optimum at the centre of each.
void Search::restart_from_levels(Best& best, Verdict& verdict) {
  constexpr std::size_t most_cells = 8;
  const Model& model = landscape_.model();
  const Problem& problem = model.problem();
  const std::size_t cells = model.layout().cells.size();
  if (cells == 1 || cells > most_cells || problem.has_curves() ||
      problem.parameters[problem.arguments[0].parameter].factor)
    return;
  for (std::size_t cell = 0; cell < cells; ++cell) {
    start_.guess_from_cell(cell);
    descend(best, verdict);
  }
}

}  // namespace nestim
