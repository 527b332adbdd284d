#include <algorithm>
#include <cmath>

#include <nestim/model/problem/compile.hpp>
#include <nestim/solve/curve_start.hpp>

namespace nestim {

CurveStart::Part::Part(const Problem& whole, const Strategy& other, std::size_t of_argument)
    : argument(of_argument),
      problem(least_squares_of(whole, argument)),
      strategy(plain_strategy(problem, other)),
      solver(problem, strategy) {}

CurveStart::CurveStart(Model& model, const Strategy& strategy) : model_(model) {
  const Problem& problem = model.problem();
  for (std::size_t k = 0; k < problem.arguments.size(); ++k)
    if (problem.arguments[k].curve && !problem.arguments[k].curve->parameters.empty())
      parts_.emplace_back(problem, strategy, k);
}

void CurveStart::fit_curves(Vector& guess, Vector& theta) {
  const auto described =
      std::ranges::find(parts_, model_.problem().described_argument(), &Part::argument);
  const bool follows = described != parts_.end() && follow_response(*described, guess, theta);
  for (Part& part : parts_) {
    if (follows && &part == &*described) continue;
    targets_.assign(model_.observations().rows(), guess[part.argument]);
    fit(part, theta);
  }
}

bool CurveStart::follow_response(Part& part, Vector& guess, Vector& theta) {
  const Problem& problem = model_.problem();
  const std::uint32_t role = problem.distribution.parameters()[part.argument].role;
  const bool positive = problem.is_positive() || problem.has_shift();
  if (role != NESTIM_LOCATION && !(positive && (role == NESTIM_SCALE || role == NESTIM_LOG_SCALE)))
    return false;

  const nestim_sample& values = model_.observations().summary();
  const double shift = problem.has_shift() ? guess[0] : 0;
  // The argument's guess from the residuals says how far it lies from the response's own mean.
  const auto fit_with = [&](double offset) {
    targets_.resize(values.rows);
    for (std::size_t i = 0; i < values.rows; ++i) {
      const double x = values.x[i] - shift;
      targets_[i] =
          role == NESTIM_SCALE ? x * offset : (role == NESTIM_LOCATION ? x : std::log(x)) + offset;
    }
    return fit(part, theta);
  };
  if (!fit_with(role == NESTIM_SCALE ? 1 : 0)) return false;

  for (std::size_t i = 0; i < values.rows; ++i) {
    const double x = values.x[i] - shift;
    if (role == NESTIM_LOCATION) targets_[i] = x - fitted_[i];
    if (role == NESTIM_SCALE) targets_[i] = x / fitted_[i];
    if (role == NESTIM_LOG_SCALE) targets_[i] = x * std::exp(-fitted_[i]);
  }
  // Back in the response's units, for the parameters that have units.
  const double unit = role == NESTIM_LOCATION ? 1 : values.mean - shift;
  for (double& residual : targets_) residual = shift + unit * residual;
  const nestim_sample residuals = summary_of_targets();
  if (!std::isfinite(residuals.sd)) return true;
  guess = guess_parameters(problem.distribution, residuals, shift);
  // An offset below these, in the logarithm and in standard deviations, is left to the search.
  constexpr double slight_ratio = 0.3;
  constexpr double slight_offset = 0.5;
  const double found = guess[part.argument];
  if (role == NESTIM_SCALE)
    return std::abs(std::log(found / unit)) < slight_ratio || fit_with(found / unit);
  return role == NESTIM_LOG_SCALE || std::abs(found) < slight_offset * residuals.sd ||
         fit_with(found);
}

nestim_sample CurveStart::summary_of_targets() const {
  nestim_sample residuals{.rows = targets_.size(),
                          .x = targets_.data(),
                          .weights = model_.observations().summary().weights};
  model_.problem().kernels->describe(&residuals);
  return residuals;
}

bool CurveStart::fit(Part& part, Vector& theta) {
  const Observations& observations = model_.observations();
  response_.assign(model_.sample().size(), targets_.front());
  for (std::size_t i = 0; i < targets_.size(); ++i)
    response_[observations.source_row(i)] = targets_[i];
  sample_ = model_.sample();
  sample_.response = response_;
  sample_.upper = sample_.sigma = {};
  const bool refused = part.solver.solve(sample_).status == Status::refused;

  Model& squares = part.solver.estimation().model();
  const Vector& found = part.solver.conclusion().at.theta;
  const auto& coefficients = model_.layout().coefficients;
  for (std::size_t i = 0; i < squares.likelihood().size(); ++i)
    theta[std::ranges::find(coefficients, squares.name(i), &Coefficient::name) -
          coefficients.begin()] = refused ? 1 : found[i];
  if (refused) return false;

  // The two models arrange their rows differently.
  const bool finite = squares.likelihood().each_block(
      found.data(), 0, [&](const Segment&, std::size_t first, std::size_t count) {
        for (std::size_t i = 0; i < count; ++i)
          response_[squares.observations().source_row(first + i)] =
              squares.likelihood().arguments().value(0, i);
      });
  fitted_.resize(targets_.size());
  for (std::size_t i = 0; i < fitted_.size(); ++i)
    fitted_[i] = response_[observations.source_row(i)];
  const nestim_parameter& domain = model_.problem().distribution.parameters()[part.argument];
  return finite && model_.problem().kernels->all_between(fitted_.data(), fitted_.size(),
                                                         domain.lower, domain.upper);
}

}  // namespace nestim
