#include <algorithm>
#include <cmath>

#include <nestim/model/problem/random_ends.hpp>
#include <nestim/model/random/centred_spreads.hpp>
#include <nestim/model/random/conditional.hpp>
#include <nestim/model/random/working_point.hpp>
#include <nestim/solve/components/search.hpp>
#include <nestim/solve/curve/symmetry.hpp>
#include <nestim/solve/random/start.hpp>
#include <nestim/support/lists.hpp>

namespace nestim {
namespace {

// Of the log-likelihood of each level's rows, in its deviation from 0.
struct LevelScores {
  std::vector<double> slopes, curvatures;
};

LevelScores scores_of(ConditionalDensity& density, const ConditionalRows& rows,
                      const TermLevels& levels, std::size_t parameter, std::size_t effects) {
  const std::vector<double> zeros(block_rows);
  const std::vector<const double*> deviations(effects, zeros.data());
  LevelScores scores{std::vector<double>(levels.codes.size()),
                     std::vector<double>(levels.codes.size())};
  for (const ConditionalRows::Run& run : rows.runs) {
    const double* const* columns = density.evaluate(run, deviations.data(), {&parameter, 1}, 2);
    for (std::size_t i = 0; i < run.count; ++i) {
      const std::uint32_t level = levels.level_of_row[rows.row[run.first + i]];
      scores.slopes[level] += columns[1][i];
      scores.curvatures[level] -= columns[2][i];
    }
  }
  return scores;
}

}  // namespace

RandomStart::RandomStart(Estimation& estimation)
    : model_(estimation.model()),
      random_(*model_.problem().random),
      strategy_(plain_strategy(random_.pooled, estimation.strategy())),
      pooled_(random_.pooled, strategy_, nullptr, estimation.audience().of(Phase::pilot)),
      apart_(random_.pooled, strategy_) {}

Vector RandomStart::whole_of(const Vector& pooled) {
  Vector theta(model_.size());
  const Model& from = pooled_.estimation().model();
  const auto& cells = from.layout().cells;
  for (std::size_t cell = 0; cell < cells.size(); ++cell)
    for (std::size_t index = 0; index < cells[cell].size(); ++index) {
      const std::size_t at = model_.layout().cells[cell][index];
      theta[at] =
          pooled[cells[cell][index]] + (from.origin(cells[cell][index]) - model_.origin(at));
    }
  return theta;
}

Vector RandomStart::first() {
  units_.clear();
  const Status status = pooled_.solve(model_.sample()).status;
  if (status == Status::refused) {
    units_ = Vector(model_.size(), 1);
    return first_ = units_;
  }
  // A fit that has run off is no place to start, but least squares has guessed nothing else.
  Model& pooled = pooled_.estimation().model();
  const bool has_run_off = status == Status::unbounded && !random_.pooled.is_least_squares;
  Vector theta = has_run_off ? pooled_.guess().theta : pooled_.conclusion().at.theta;
  pooled.likelihood().complete(theta);
  return first_ = with_spreads(whole_of(theta));
}

// One Newton step for each level gives its deviation, and what those scatter beyond their errors is
// the sd (DerSimonian and Laird, 1986). No sd starts at 0, where the likelihood is always level.
Vector RandomStart::with_spreads(Vector theta) {
  constexpr double least_share = 0.5;  // of a level's standard error
  constexpr double most_on_logarithm = 1;
  const Problem& problem = model_.problem();
  ConditionalRows rows;
  rows.arrange(problem, model_.observations());
  ConditionalDensity density(problem, model_.observations(), rows);
  const WorkingPoint point(problem, model_.observations(), theta.data());
  density.set(point.phi());

  Vector units(theta.size(), 1);
  for (std::size_t index = 0; index < random_.terms.size(); ++index) {
    const RandomTerm& term = random_.terms[index];
    for (std::size_t i = 0; i < term.size(); ++i) {
      const auto [slopes, curvatures] = scores_of(density, rows, model_.marginal()->levels(index),
                                                  term.parameters[i], random_.parameters.size());
      double information = 0;
      for (const double curvature : curvatures) information += std::abs(curvature);
      const double excess = dot(slopes.data(), slopes.data(), slopes.size()) - information;
      const double variance = excess / dot(curvatures.data(), curvatures.data(), slopes.size()) /
                              static_cast<double>(term.size());
      const std::size_t at = model_.layout().cells[0][term.sd(i)];
      if (const double unit = std::sqrt(static_cast<double>(slopes.size()) / information);
          std::isnormal(unit))
        units[at] = unit;
      theta[at] = std::fmax(std::sqrt(variance), least_share * units[at]);
      if (!std::isfinite(theta[at])) theta[at] = units[at];
      if (!problem.parameters[term.parameters[i]].domain.is_everything())
        theta[at] = std::min(theta[at], most_on_logarithm);
    }
  }
  if (units_.empty()) units_ = units;
  return theta;
}

std::vector<Vector> RandomStart::from_pooled_rivals() {
  std::vector<Vector> starts;
  if (!is_optimum(pooled_.diagnosis().status)) return starts;
  const auto add = [&](Vector theta) {
    pooled_.estimation().model().likelihood().complete(theta);
    starts.push_back(with_spreads(whole_of(theta)));
  };
  // Of a distribution, the other points are only far guesses.
  if (random_.pooled.has_curves())
    for (const Vector& other : pooled_.other_points()) add(other);
  if (ComponentSearch* const components = pooled_.components()) {
    const Conclusion& best = pooled_.conclusion();
    for (std::size_t k = 0; k < random_.pooled.distribution.exchange_count(); ++k)
      add(components->numbering().exchanged(best.space, best.at.theta, k));
    return starts;
  }

  const std::vector<double> own(pooled_.estimates().begin(), pooled_.estimates().end());
  // A sign is no concern of deviations, which are symmetric.
  for (const Order& order : pooled_.labelling(Vector(own.size(), infinity)).orders) {
    std::vector<double> like = own;
    std::swap(like[order.low], like[order.high]);
    pooled_.align_with(like);
    add(pooled_.conclusion().at.theta);
    pooled_.align_with(own);
  }
  return starts;
}

// Their estimates, for groups that are spread over the column's levels.
std::vector<Vector> RandomStart::fit_some_groups() {
  constexpr std::size_t most_groups = 15;
  const TermLevels& levels = model_.marginal()->levels(0);
  const std::size_t stride = 1 + (levels.codes.size() - 1) / most_groups;
  std::vector<std::vector<std::uint32_t>> groups(most_groups);
  for (std::size_t row = 0; row < levels.level_of_row.size(); ++row)
    if (const std::uint32_t level = levels.level_of_row[row]; level % stride == 0)
      groups[level / stride].push_back(
          static_cast<std::uint32_t>(model_.observations().source_row(row)));

  std::vector<Vector> fits;
  SampleStorage storage;
  const bool has_example = is_optimum(pooled_.diagnosis().status);
  for (const std::vector<std::uint32_t>& rows : groups) {
    if (rows.size() <= random_.pooled.parameters.size()) continue;
    // At an end of the support the scores say nothing of an sd, so boundary estimates must.
    const Diagnosis& found = apart_.solve(gather_rows(model_.sample(), rows, storage));
    if (!is_optimum(found.status) && !(found.has_estimates && found.has(Finding::Kind::pole)))
      continue;
    if (has_example) apart_.align_with(pooled_.estimates());
    fits.emplace_back(apart_.estimates().begin(), apart_.estimates().end());
  }
  return fits;
}

std::optional<Vector> RandomStart::from_groups() {
  constexpr std::size_t least_groups = 3;
  constexpr double sds_in_median_deviation = 1.4826;
  const Problem& problem = model_.problem();
  const auto bends = [&](std::size_t index) {
    return (!problem.parameters[index].linear && !problem.parameters[index].argument) ||
           moves_declared_end(problem, index);
  };
  if (problem.has_factors() || std::ranges::none_of(random_.parameters, bends)) return std::nullopt;
  const std::vector<Vector> fits = fit_some_groups();
  if (fits.size() < least_groups) return std::nullopt;

  // Without factors, the coefficients are the parameters.
  Vector theta = first_;
  const RandomTerm& term = random_.terms.front();
  for (std::size_t index = 0; index < random_.pooled.parameters.size(); ++index) {
    std::vector<double> values;
    values.reserve(fits.size());
    for (const Vector& fit : fits) values.push_back(fit[index]);
    const double middle = upper_median(values);
    theta[index] = middle - model_.origin(index);
    const auto effect = std::ranges::find(term.parameters, index);
    const std::size_t spread = term.sd(static_cast<std::size_t>(effect - term.parameters.begin()));
    if (effect == term.parameters.end() || is_centred_spread(model_, spread)) continue;
    const WorkingScale scale{problem.parameters[index].domain};
    for (double& value : values)
      value = std::abs(scale.to_working(value).value - scale.to_working(middle).value);
    if (const double sd = sds_in_median_deviation * upper_median(values); std::isnormal(sd))
      theta[spread] = sd;
  }
  return theta;
}

}  // namespace nestim
