#include <algorithm>
#include <cmath>
#include <compare>
#include <numeric>

#include <nestim/model/problem/dataset.hpp>
#include <nestim/search/subset_search.hpp>
#include <nestim/support/random.hpp>

namespace nestim {
namespace {

constexpr std::size_t most_subsets = 250, searched_subsets = 20;
constexpr std::size_t draws_from_box = 50;
// Beyond the first number of rows, starts are ranked on the second.
constexpr std::size_t most_rows_screened = 8000, jury_size = 1000;
// The best starts are followed down until they have passed over so many rows between them.
constexpr std::size_t rows_descended = 12'000, least_descents = 4;
// Optima that differ by less are equally good, and the first is kept.
constexpr double tie = 10 * negligible_gain;

double combinations(std::size_t from, std::size_t chosen) {
  double count = 1;
  for (std::size_t i = 0; i < chosen; ++i)
    count = count * static_cast<double>(from - i) / static_cast<double>(i + 1);
  return count;
}

}  // namespace

bool SubsetSearch::applies() const {
  return start_.pilot() && landscape_.strategy().estimators.front().is(NESTIM_MANY_OPTIMA);
}

void SubsetSearch::run(Verdict& verdict) {
  const auto theta = [&] { return landscape_.point().theta(); };
  starts_.clear();
  order_rows();
  fit_subsets();
  if (start_.pilot()->verdict().status == Status::unbounded) search_subsets();
  draw_from_box();

  descent_.minimize();
  double least = value_here();
  best_.assign(theta().begin(), theta().end());
  screen();
  for (const Candidate& candidate : candidates_) {
    stand_at(start_of(candidate));
    rescale();
    if (!descent_.minimize()) continue;
    if (const double value = value_here(); value < least - tie) {
      least = value;
      best_.assign(theta().begin(), theta().end());
    }
  }
  stand_at(best_);
  rescale();
  descent_.run(verdict);
}

void SubsetSearch::order_rows() {
  const Observations& observations = landscape_.model().observations();
  const std::span predictors(observations.predictors(),
                             landscape_.model().sample().predictors.size());
  const auto compare = [&](std::size_t a, std::size_t b) {
    for (const double* x : predictors)
      if (x[a] != x[b]) return x[a] <=> x[b];
    return observations.summary().x[a] <=> observations.summary().x[b];
  };
  const std::size_t rows = observations.rows();
  points_.resize(rows);
  std::iota(points_.begin(), points_.end(), 0);
  std::ranges::sort(points_, [&](auto a, auto b) { return std::is_lt(compare(a, b)); });
  jury_.resize(rows > most_rows_screened ? jury_size : 0);
  for (std::size_t i = 0; i < jury_.size(); ++i) {
    // One row from each stretch, at random lest a regular design alias with the choice.
    RandomStream random(landscape_.strategy().seed, i, 1);
    jury_[i] = points_[i * rows / jury_size + random.below(rows / jury_size)];
  }
  const auto repeats =
      std::ranges::unique(points_, [&](auto a, auto b) { return std::is_eq(compare(a, b)); });
  points_.erase(repeats.begin(), repeats.end());
}

// Least squares on the subset alone, from the fit to all rows. A subset that no curve within the
// bounds goes through still gives a start.
void SubsetSearch::fit_subsets() {
  Landscape& squares = start_.pilot()->landscape();
  Point& point = squares.point();
  subset_.resize(squares.model().free().size());
  if (points_.size() < subset_.size()) return;
  const bool takes_all = combinations(points_.size(), subset_.size()) <= most_subsets;
  point.save(at_pilot_);
  for (std::size_t number = 0; choose_subset(number, takes_all); ++number) {
    focused_.clear();
    for (const std::size_t position : subset_) focused_.push_back(points_[position]);
    squares.model().focus(focused_);
    point.restore(at_pilot_);
    point.note_new_data();
    if (squares.best().minimize(1e-3, 30))
      starts_.insert(starts_.end(), point.theta().begin(), point.theta().end());
  }
  squares.model().focus({});
  point.restore(at_pilot_);
  point.note_new_data();
}

// An outlier can drive least squares onto a plateau, from which no descent returns. Some larger
// subsets then get the whole search for starts.
void SubsetSearch::search_subsets() {
  const Model& model = landscape_.model();
  subset_.resize(2 * model.free().size() + 1);
  if (model.problem().has_factors() || points_.size() <= subset_.size()) return;
  if (!solver_)
    solver_ = std::make_unique<Solver>(model.problem(), start_.pilot()->landscape().strategy());
  std::vector<std::uint32_t> rows(subset_.size());
  SampleStorage storage;
  for (std::size_t number = 0; number < searched_subsets; ++number) {
    choose_subset(number, false);
    for (std::size_t i = 0; i < rows.size(); ++i)
      rows[i] = static_cast<std::uint32_t>(model.observations().source_row(points_[subset_[i]]));
    if (is_optimum(solver_->solve(gather_rows(model.sample(), rows, storage)).status))
      starts_.insert(starts_.end(), solver_->estimates().begin(), solver_->estimates().end());
  }
}

// Moves to the next subset; false after the last.
bool SubsetSearch::choose_subset(std::size_t number, bool takes_all) {
  if (!takes_all) {
    RandomStream random(landscape_.strategy().seed, number);
    for (auto next = subset_.begin(); next != subset_.end();) {
      *next = random.below(points_.size());
      if (std::find(subset_.begin(), next, *next) == next) ++next;
    }
    return number < most_subsets;
  }
  auto moved = subset_.begin();
  std::size_t position = 0;
  if (number > 0) {
    // The last position that can still rise does, and those after it close up behind.
    moved = subset_.end();
    for (std::size_t limit = points_.size(); moved != subset_.begin() && moved[-1] == --limit;)
      --moved;
    if (moved == subset_.begin()) return false;
    position = *--moved + 1;
  }
  std::iota(moved, subset_.end(), position);
  return true;
}

// A criterion that needs bounds may be best far from the data, on a face or corner of its box.
void SubsetSearch::draw_from_box() {
  const Model& model = landscape_.model();
  const auto width = [&](std::size_t coefficient) {
    return model.parameter(coefficient).bounds.upper - model.parameter(coefficient).bounds.lower;
  };
  if (!std::ranges::all_of(model.free(), [&](auto i) { return std::isfinite(width(i)); })) return;
  RandomStream random(landscape_.strategy().seed, 0, 2);
  for (std::size_t draw = 0; draw < draws_from_box; ++draw)
    for (std::size_t i = 0; i < model.size(); ++i)
      starts_.push_back(model.parameter(i).bounds.lower + width(i) * (2 * random.uniform() - 0.5));
}

// Leaves the candidates that are worth a descent, in the order in which they were made.
void SubsetSearch::screen() {
  Model& model = landscape_.model();
  candidates_.clear();
  model.focus(jury_);
  for (std::size_t index = 0; index * model.size() < starts_.size(); ++index) {
    Candidate candidate{index, 0};
    stand_at(start_of(candidate));
    // Rounded, so that the order of a sum does not decide between equals.
    candidate.value = std::round(value_here() / tie);
    if (std::isfinite(candidate.value)) candidates_.push_back(candidate);
  }
  model.focus({});
  std::ranges::sort(candidates_, {},
                    [](const Candidate& one) { return std::pair(one.value, one.index); });
  const std::size_t affordable =
      std::max(least_descents, rows_descended / model.observations().rows());
  candidates_.resize(std::min(candidates_.size(), affordable));
  std::ranges::sort(candidates_, {}, &Candidate::index);
}

double SubsetSearch::value_here() {
  landscape_.stages().forget();
  landscape_.stages().set_tolerance(1e-9);
  const Local* local = landscape_.stages().evaluate(0);
  if (!local) return infinity;
  return local->value;
}

std::span<const double> SubsetSearch::start_of(const Candidate& candidate) const {
  const std::size_t size = landscape_.model().size();
  return std::span(starts_).subspan(candidate.index * size, size);
}

void SubsetSearch::stand_at(std::span<const double> theta) {
  for (const std::size_t coefficient : landscape_.model().free())
    landscape_.point().move_to_theta(coefficient, theta[coefficient]);
  landscape_.point().note_new_data();
}

// Outliers may have left the least-squares fit, and so the axes, orders of magnitude away. But the
// result of a minimizer that the plan names is kept on the old axes while this search checks it.
void SubsetSearch::rescale() {
  if (!landscape_.strategy().names_a_minimizer()) start_.place_at(landscape_.point().theta());
}

}  // namespace nestim
