#include <numeric>

#include <nestim/solve/coordinates.hpp>
#include <nestim/solve/solver.hpp>
#include <nestim/solve/subsample.hpp>
#include <nestim/solve/subsets.hpp>
#include <nestim/support/random.hpp>

namespace nestim {
namespace {

using Subset = std::vector<std::size_t>;

// With half of the rows wild, so many subsets of five hold a clean one 9996 times in 10,000.
constexpr std::size_t most_subsets = 250;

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

// From the fit to all rows. A subset that no curve within the bounds goes through still gives one.
void add_exact_fits(Solver& pilot, const Subset& rows, std::vector<Vector>& starts) {
  constexpr Effort roughly{1e-3, 30};
  Estimation& estimation = pilot.estimation();
  const Strategy& strategy = estimation.strategy();
  const Conclusion& whole = pilot.conclusion();
  SubsetSquares squares(estimation.model());
  LocalSearch search({{estimation.model().free(), &squares}}, strategy.toolkit, strategy.seed);
  for (const Subset& subset :
       subsets_of(rows, estimation.model().free().size(), most_subsets, strategy.seed)) {
    squares.choose(subset);
    if (Solution fit = search.minimize(whole.space, whole.at.theta, roughly); fit.exists())
      starts.push_back(std::move(fit.theta));
  }
}

// An outlier can drive least squares onto a plateau, from which no descent returns. Some larger
// subsets then get the whole search for starts.
void add_searched_fits(Solver& pilot, const Subset& rows, std::vector<Vector>& starts) {
  constexpr std::size_t searched_subsets = 20;  // each costs as much as the pilot
  const Model& model = pilot.estimation().model();
  const Strategy& strategy = pilot.estimation().strategy();
  if (pilot.diagnosis().status != Status::unbounded || model.problem().has_factors()) return;
  Solver solver(model.problem(), strategy);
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
  RandomStream random(estimation.strategy().seed, 0, 2);
  for (std::size_t draw = 0; draw < draws; ++draw) {
    Vector& theta = starts.emplace_back(guess.theta);
    for (const std::size_t i : model.free())
      theta[i] = guess.space[i].nearest(model.parameter(i).bounds.lower +
                                        width(i) * (2 * random.uniform() - 0.5));
  }
}

// The starts that are worth a descent, in the order in which they were made.
Subset screen(Estimation& estimation, const Space& space, const std::vector<Vector>& starts) {
  // Beyond the first number of rows, starts are ranked on the second.
  constexpr std::size_t most_rows_screened = 8000;
  constexpr std::size_t subsample_rows = 1000;
  // The best are followed down until they have passed over so many rows between them.
  constexpr std::size_t rows_descended = 12'000;
  constexpr std::size_t least_descents = 4;

  const std::size_t rows = estimation.model().observations().rows();
  Subsample subsample;
  LocalSearch& local =
      (rows > most_rows_screened ? subsample.of(estimation, subsample_rows) : estimation).local();
  std::vector<std::pair<double, std::size_t>> ranking;
  for (std::size_t i = 0; i < starts.size(); ++i)
    // Rounded, so that the order of a sum does not decide between equals.
    if (const double value = local.value(space, starts[i]); std::isfinite(value))
      ranking.emplace_back(std::round(value / equal_values), i);
  std::ranges::sort(ranking);
  Subset chosen(std::min(ranking.size(), std::max(least_descents, rows_descended / rows)));
  for (std::size_t i = 0; i < chosen.size(); ++i) chosen[i] = ranking[i].second;
  std::ranges::sort(chosen);
  return chosen;
}

}  // namespace

void restart_from_subsets(Estimation& estimation, Solver& pilot, const Guess& guess,
                          Multistart& multistart) {
  const Subset rows = distinct_rows(estimation.model());
  std::vector<Vector> starts;
  add_exact_fits(pilot, rows, starts);
  add_searched_fits(pilot, rows, starts);
  add_draws_from_box(estimation, guess, starts);
  for (const std::size_t i : screen(estimation, guess.space, starts)) {
    // Outliers may have left the pilot, and so the coordinates, orders of magnitude away.
    const Start start = start_anew(estimation, starts[i], guess.space);
    multistart.descend_from(start.space, start.theta);
  }
}

}  // namespace nestim
