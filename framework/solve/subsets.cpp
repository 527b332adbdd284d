#include <numeric>

#include <nestim/solve/coordinates.hpp>
#include <nestim/solve/curve/search.hpp>
#include <nestim/solve/scatter.hpp>
#include <nestim/solve/solver.hpp>
#include <nestim/solve/subsample.hpp>
#include <nestim/solve/subsets.hpp>
#include <nestim/support/random.hpp>

namespace nestim {
namespace {

using Subset = std::vector<std::size_t>;

// With half of the rows wild, so many subsets of five hold a clean one 9996 times in 10,000.
constexpr std::size_t most_subsets = 250;
constexpr std::size_t subsample_rows = 1000;

// Least squares on some rows alone.
class SubsetSquares final : public ModelFunction {
 public:
  explicit SubsetSquares(Model& model) : ModelFunction(model, model.likelihood().size(), true) {}

  void choose(const Subset& rows) {
    segments_.clear();
    for (const std::size_t row : rows) segments_.push_back(model_.observations().segment_of(row));
    forget();
  }
  bool add(const double* theta, nestim_evaluation& total) override {
    return model_.likelihood().add(theta, segments_, total);
  }

 private:
  std::vector<Segment> segments_;
};

// In the order of their values, so that the order in the file does not matter.
Subset distinct_rows(const Model& model) {
  const Observations& observations = model.observations();
  const std::span predictors(observations.predictors(), model.sample().predictors.size());
  const auto compare = [&](std::size_t a, std::size_t b) {
    for (const double* x : predictors)
      if (x[a] != x[b]) return x[a] <=> x[b];
    return observations.summary().x[a] <=> observations.summary().x[b];
  };
  Subset rows(observations.rows());
  std::iota(rows.begin(), rows.end(), 0);
  std::ranges::sort(rows, [&](auto a, auto b) { return std::is_lt(compare(a, b)); });
  const auto repeats =
      std::ranges::unique(rows, [&](auto a, auto b) { return std::is_eq(compare(a, b)); });
  rows.erase(repeats.begin(), repeats.end());
  return rows;
}

// Every subset of this size or, if there are more than `most`, so many at random.
std::vector<Subset> subsets_of(const Subset& rows, std::size_t size, std::size_t most,
                               std::uint64_t seed) {
  if (rows.size() < size) return {};
  double count = 1;
  for (std::size_t i = 0; i < size; ++i)
    count = count * static_cast<double>(rows.size() - i) / static_cast<double>(i + 1);

  std::vector<Subset> subsets;
  if (count <= static_cast<double>(most)) {
    std::vector<char> is_chosen(rows.size());
    std::fill_n(is_chosen.begin(), size, 1);
    do {
      Subset& subset = subsets.emplace_back();
      for (std::size_t i = 0; i < rows.size(); ++i)
        if (is_chosen[i]) subset.push_back(rows[i]);
    } while (std::ranges::prev_permutation(is_chosen).found);
    return subsets;
  }
  for (std::size_t number = 0; number < most; ++number) {
    RandomStream random(seed, number);
    for (Subset& subset = subsets.emplace_back(); subset.size() < size;)
      if (const std::size_t row = rows[random.below(rows.size())];
          std::ranges::count(subset, row) == 0)
        subset.push_back(row);
  }
  return subsets;
}

// A subset that no curve within the bounds goes through still gives one.
std::vector<Vector> exact_fits(Estimation& estimation, const Start& from, const Subset& rows,
                               std::size_t count) {
  constexpr Effort roughly{1e-3, 30};
  const Strategy& strategy = estimation.strategy();
  std::vector<Vector> starts;
  SubsetSquares squares(estimation.model());
  LocalSearch search({{estimation.model().free(), &squares}}, strategy.toolkit, strategy.seed);
  for (const Subset& subset :
       subsets_of(rows, estimation.model().free().size(), count, strategy.seed)) {
    squares.choose(subset);
    if (Solution fit = search.minimize(from.space, from.theta, roughly); fit.exists())
      starts.push_back(std::move(fit.theta));
  }
  return starts;
}

// Enough to hold several that avoid a third of the rows. None where most would miss a level.
std::vector<Vector> few_exact_fits(Estimation& squares, const Start& from) {
  constexpr std::size_t largest_subset = 8;
  constexpr double clean_subsets = 12;
  constexpr double draws_for_clean_row = 1.5;
  const std::size_t size = squares.model().free().size();
  if (size == 0 || size > largest_subset) return {};
  const auto count = static_cast<std::size_t>(clean_subsets * std::pow(draws_for_clean_row, size));
  return exact_fits(squares, from, distinct_rows(squares.model()), count);
}

double median_residual(Model& model, const Vector& theta) {
  std::vector<double> sizes;
  const auto take = [&](const Segment&, std::size_t first, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i)
      sizes.push_back(std::abs(model.observations().summary().x[first + i] -
                               model.likelihood().arguments().value(0, i)));
  };
  if (!model.likelihood().each_block(theta.data(), 0, take) ||
      !std::isfinite(std::reduce(sizes.begin(), sizes.end())))
    return infinity;
  // The rows that it goes through do not count.
  const auto middle =
      sizes.begin() + static_cast<std::ptrdiff_t>(
                          std::min((sizes.size() + model.free().size()) / 2, sizes.size() - 1));
  std::ranges::nth_element(sizes, middle);
  return *middle;
}

// The `count` starts of the lowest finite merit, in the order in which they were made.
template <class Merit>
std::vector<Vector> best_of(const std::vector<Vector>& starts, std::size_t count, Merit merit) {
  std::vector<std::pair<double, std::size_t>> ranking;
  for (std::size_t i = 0; i < starts.size(); ++i)
    if (const double value = merit(starts[i]); std::isfinite(value)) ranking.emplace_back(value, i);
  std::ranges::sort(ranking);
  ranking.resize(std::min(ranking.size(), count));
  std::ranges::sort(ranking, {}, [](const auto& entry) { return entry.second; });
  std::vector<Vector> chosen;
  chosen.reserve(ranking.size());
  for (const auto& [value, i] : ranking) chosen.push_back(starts[i]);
  return chosen;
}

// An outlier can drive least squares onto a plateau, from which no descent returns. Some larger
// subsets then get the whole search for starts.
void add_searched_fits(Solver& pilot, const Subset& rows, std::vector<Vector>& starts) {
  constexpr std::size_t searched_subsets = 20;  // each costs as much as the pilot
  const Model& model = pilot.estimation().model();
  const Strategy& strategy = pilot.estimation().strategy();
  if (pilot.diagnosis().status != Status::unbounded || model.problem().has_factors()) return;
  Solver solver(model.problem(), strategy, nullptr,
                pilot.estimation().audience().of(Phase::some_rows));
  SampleStorage storage;
  for (const Subset& subset :
       subsets_of(rows, 2 * model.free().size() + 1, searched_subsets, strategy.seed)) {
    std::vector<std::uint32_t> sources;
    for (const std::size_t row : subset)
      sources.push_back(static_cast<std::uint32_t>(model.observations().source_row(row)));
    if (is_optimum(solver.solve(gather_rows(model.sample(), sources, storage)).status))
      starts.push_back(solver.conclusion().at.theta);
  }
}

// A criterion that needs bounds may be best far from the data, on a face or corner of its box, so
// half of each coordinate's draws are beyond an end.
void add_draws_from_box(const Estimation& estimation, const Guess& guess,
                        std::vector<Vector>& starts) {
  constexpr std::size_t draws = 50;
  const Model& model = estimation.model();
  const auto width = [&](auto i) {
    return model.parameter(i).bounds.upper - model.parameter(i).bounds.lower;
  };
  if (!std::ranges::all_of(model.free(), [&](auto i) { return std::isfinite(width(i)); })) return;
  RandomStream random(estimation.strategy().seed, 0, substream_of_box);
  for (std::size_t draw = 0; draw < draws; ++draw) {
    Vector& theta = starts.emplace_back(guess.theta);
    for (const std::size_t i : model.free())
      theta[i] = guess.space[i].nearest(model.parameter(i).bounds.lower +
                                        width(i) * (2 * random.uniform() - 0.5));
  }
}

// The best starts are followed down until they have passed over so many rows between them.
void descend_from_best(Estimation& estimation, const Space& space,
                       const std::vector<Vector>& starts, std::size_t rows_descended,
                       Multistart& multistart) {
  // Beyond the first number of rows, starts are ranked on the second.
  constexpr std::size_t most_rows_screened = 8000;
  constexpr std::size_t least_descents = 4;

  const std::size_t rows = estimation.model().observations().rows();
  Subsample subsample;
  LocalSearch& local =
      (rows > most_rows_screened ? subsample.of(estimation, subsample_rows) : estimation).local();
  // Rounded, so that the order of a sum does not decide between equals.
  const auto value_at = [&](const Vector& theta) {
    return std::round(local.value(space, theta) / equal_values);
  };
  for (const Vector& theta :
       best_of(starts, std::max(least_descents, rows_descended / rows), value_at)) {
    // Outliers may have left the pilot, and so the coordinates, orders of magnitude away.
    const Start start = start_anew(estimation, theta, space);
    multistart.descend_from(start.space, start.theta);
  }
}

Start optimum_of(const Solver& pilot) {
  return {pilot.conclusion().space, pilot.conclusion().at.theta};
}

}  // namespace

void restart_from_subsets(Estimation& estimation, Solver& pilot, const Guess& guess,
                          Multistart& multistart) {
  constexpr std::size_t rows_descended = 12'000;
  const Subset rows = distinct_rows(estimation.model());
  std::vector<Vector> starts =
      exact_fits(pilot.estimation(), optimum_of(pilot), rows, most_subsets);
  add_searched_fits(pilot, rows, starts);
  add_draws_from_box(estimation, guess, starts);
  descend_from_best(estimation, guess.space, starts, rows_descended, multistart);
}

void restart_from_pilot(Estimation& estimation, Solver& pilot, const Guess& guess,
                        Multistart& multistart) {
  constexpr std::size_t rows_descended = 200;
  const FormulaStructure structure(estimation.model().problem());
  if (structure.has_starts() && multistart.is_best_certified()) return;
  // By a mere distance, the best wave is one so fast that it passes by every point.
  if (structure.periodic != 0 && !estimation.criterion().estimator().is(NESTIM_HAS_PROFILE)) return;

  Subsample subsample;
  std::vector<Vector> starts =
      few_exact_fits(subsample.of(pilot.estimation(), subsample_rows), optimum_of(pilot));
  if (structure.nonlinear != 0)
    for (Vector& theta : CurveSearch(pilot.estimation()).survey(pilot.guess(), 0, false))
      starts.push_back(std::move(theta));
  descend_from_best(estimation, guess.space, starts, rows_descended, multistart);
}

std::vector<Vector> least_medians_of_squares(Estimation& squares, const Start& from) {
  constexpr std::size_t count = 3;
  Subsample subsample;
  Estimation& few = subsample.of(squares, subsample_rows);
  return best_of(few_exact_fits(few, from), count,
                 [&](const Vector& theta) { return median_residual(few.model(), theta); });
}

}  // namespace nestim
