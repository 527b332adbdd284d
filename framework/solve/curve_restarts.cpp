#include <numeric>

#include <nestim/solve/coordinates.hpp>
#include <nestim/solve/curve_restarts.hpp>

namespace nestim {
namespace {

// A curve whose median residual is so many times another's is no rival of it.
constexpr double far_greater_median = 2.5;

double median_of(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

// Whether a row pulls at the location ever less as it lies further out. Only then can the rows
// disagree on which of them are the outliers.
bool discounts_far_rows(const Problem& problem) {
  constexpr std::array values{-2.0, -1.0, 0.0, 1.0, 2.0};
  constexpr double far = 20;
  const Distribution& distribution = problem.distribution;
  if (distribution.parameters()[0].role != NESTIM_LOCATION || !problem.inputs.empty()) return false;
  nestim_sample sample{.rows = values.size(), .x = values.data()};
  problem.kernels->describe(&sample);
  const Vector guess = guess_parameters(distribution, sample);
  const auto parameters = as_one_row(guess);
  std::vector<double> columns(column_count(guess.size(), 2) * block_rows);
  const nestim_block block{.rows = 1, .x = &far, .parameters = parameters.data()};
  return distribution.rows(NESTIM_LOG_PDF, block, 2, columns.data()) &&
         columns[second_column(guess.size(), 0, 0) * block_rows] > negligible_gain;
}

// For each row, the median of its four neighbours along the one predictor. Unlike a fitted curve,
// that cannot bend to meet an outlier (Tukey, 1977). Empty for several predictors.
std::vector<double> medians_of_neighbours(const Model& model, std::span<const double> values) {
  constexpr std::size_t width = 5;
  const Observations& observations = model.observations();
  if (model.sample().predictors.size() != 1 || values.size() < width) return {};
  std::vector<std::size_t> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t i) {
    return std::tuple(model.layout().cell_of(observations.source_row(i)),
                      observations.predictors()[0][i], values[i]);
  });
  std::vector<double> medians(values.size());
  for (std::size_t place = 0; place < order.size(); ++place) {
    const std::size_t first = std::min(place - std::min(place, width / 2), order.size() - width);
    std::array<double, width - 1> near{};
    for (std::size_t k = 0; k < near.size(); ++k)
      near[k] = values[order[first + k + (first + k >= place ? 1 : 0)]];
    std::ranges::sort(near);
    medians[order[place]] = std::midpoint(near[1], near[2]);
  }
  return medians;
}

// The lowest point is an optimum, or is on its way to a limit of the family's shape alone.
bool has_settled_curves(const Model& model, Multistart& multistart) {
  if (multistart.is_best_certified()) return true;
  if (multistart.minima().empty()) return false;
  const Optimality& at = multistart.minima().front().at;
  const Parameter& loosest = model.parameter(at.loosest);
  return at.is_stationary() && loosest.argument && loosest.role == NESTIM_SHAPE;
}

// A curve, by how far it is from what the rows suggest.
struct Misfit {
  Misfit(std::vector<double> values, std::span<const double> suggestions)
      : fitted(std::move(values)), sizes(fitted.size()) {
    for (std::size_t i = 0; i < sizes.size(); ++i) sizes[i] = std::abs(suggestions[i] - fitted[i]);
    median = median_of(sizes);
    if (median == 0) median = std::ranges::max(sizes) / static_cast<double>(sizes.size());
  }

  // Cauchy's, which leave an outlier no more say than a row at this reach has.
  std::vector<double> weights(const nestim_sample& values) const {
    constexpr double reach = 3;  // in medians: two standard deviations of normal noise
    std::vector<double> result(sizes.size());
    double total = 0;
    for (std::size_t i = 0; i < result.size(); ++i) {
      const double size = sizes[i] > 0 ? sizes[i] / (reach * median) : 0;
      total += result[i] = (values.weights ? values.weights[i] : 1) / (1 + size * size);
    }
    for (double& weight : result) weight *= values.units / total;
    return result;
  }

  // Whether outliers make up most of the sum of squares.
  bool has_outliers() const {
    constexpr double wild = 4;  // in medians; normal noise has a root mean square of 1.5
    return dot(sizes.data(), sizes.data(), sizes.size()) >
           std::pow(wild * median, 2) * static_cast<double>(sizes.size());
  }

  std::vector<double> fitted, sizes;
  double median;
};

class CurveRestarts {
 public:
  CurveRestarts(Estimation& estimation, CurveStart& starts, const Guess& guess,
                Multistart& multistart)
      : estimation_(estimation),
        starts_(starts),
        leader_(*starts.leader()),
        guess_(guess),
        multistart_(multistart),
        values_(estimation.model().observations().summary()),
        suggestions_(starts.suggestions()) {}

  void run(bool is_open, bool is_robust) {
    constexpr int most_rounds = 3;
    const std::optional<Misfit> first = misfit_at(best());
    if (!first || !(is_open || first->has_outliers())) return;
    if (has_settled_curves(estimation_.model(), multistart_)) tried_.push_back(*first);
    if (starts_.has_other_curves()) descend_from(best(), *first);

    // Beside a constant, the rows far from all others stand out.
    survey(Misfit(std::vector(suggestions_.size(), median_of(suggestions_)), suggestions_));
    if (is_robust && leader_.structure().nonlinear != 0)
      if (std::vector<double> medians = medians_of_neighbours(estimation_.model(), suggestions_);
          !medians.empty())
        survey(Misfit(std::move(medians), suggestions_));
    if (is_robust && leader_.bind(suggestions_)) try_each(leader_.medians_of_squares(best()));
    for (int round = 0; round < most_rounds; ++round)
      if (const std::optional<Misfit> misfit = misfit_at(best()); !misfit || !survey(*misfit))
        break;

    // If the best curve has led into a pole, a bad one must not take its place.
    if (const std::optional<Misfit> least = misfit_at(best()))
      multistart_.discard([&](const Minimum& minimum) {
        const std::optional<Misfit> misfit = misfit_at(minimum.at.theta);
        return misfit && misfit->median > far_greater_median * least->median;
      });
  }

 private:
  Vector best() const {
    return multistart_.minima().empty() ? guess_.theta : multistart_.minima().front().at.theta;
  }

  std::optional<Misfit> misfit_at(const Vector& theta) {
    std::vector<double> fitted;
    if (!leader_.values_at(theta, fitted)) return std::nullopt;
    return Misfit(std::move(fitted), suggestions_);
  }

  // Each of these three says whether it has found a lower minimum.
  bool survey(const Misfit& misfit) {
    const bool keeps_starts = has_settled_curves(estimation_.model(), multistart_);
    return leader_.bind(suggestions_, misfit.weights(values_)) &&
           try_each(leader_.minima(best(), keeps_starts));
  }

  bool try_each(const std::vector<Vector>& points) {
    // In median residuals: curves that are everywhere so near each other lead to one minimum.
    constexpr double alike = 0.5;
    bool leads = false;
    for (const Vector& theta : points) {
      const std::optional<Misfit> misfit = misfit_at(theta);
      const auto makes_needless = [&](const Misfit& other) {
        const auto is_near = [&](double a, double b) {
          return std::abs(a - b) < alike * other.median;
        };
        return misfit->median > far_greater_median * other.median ||
               std::ranges::equal(misfit->fitted, other.fitted, is_near);
      };
      if (!misfit || std::ranges::any_of(tried_, makes_needless)) continue;
      tried_.push_back(*misfit);
      leads |= descend_from(theta, *misfit);
    }
    return leads;
  }

  bool descend_from(const Vector& theta, const Misfit& misfit) {
    const Start start = start_anew(
        estimation_, starts_.beside_leader(theta, misfit.fitted, misfit.weights(values_)),
        guess_.space);
    return multistart_.descend_from(start.space, start.theta);
  }

  Estimation& estimation_;
  CurveStart& starts_;
  CurveSquares& leader_;
  const Guess& guess_;
  Multistart& multistart_;
  const nestim_sample& values_;
  std::vector<double> suggestions_;
  std::vector<Misfit> tried_;
};

}  // namespace

void restart_from_curves(Estimation& estimation, CurveStart& starts, const Guess& guess,
                         Multistart& multistart) {
  if (!starts.leader()) return;
  const FormulaStructure& structure = starts.leader()->structure();
  const bool is_robust = discounts_far_rows(estimation.model().problem());
  // As in least squares, starts that lead to an optimum are trusted, unless outliers were in the
  // way.
  const bool may_have_rivals = is_robust || starts.has_other_curves() || !structure.is_log_linear;
  const bool is_open = !has_settled_curves(estimation.model(), multistart) ||
                       (may_have_rivals && !structure.has_starts());
  if (is_open || is_robust)
    CurveRestarts(estimation, starts, guess, multistart).run(is_open, is_robust);
}

}  // namespace nestim
