#include <algorithm>
#include <array>
#include <cmath>

#include <nestim/search/curve/scrutiny.hpp>

namespace nestim {
namespace {

struct Residual {
  std::size_t cell;
  double x, value;

  auto place() const { return std::pair(cell, x); }
};

// The mean product of residuals at the same or the next value of x, in its standard errors.
double agreement(std::vector<Residual>& residuals) {
  std::ranges::sort(residuals, {}, &Residual::place);
  double products = 0;
  double pairs = 0;
  double squares = 0;
  // Of the rows at the last value of x, and at this one so far.
  std::array<double, 2> sums{};
  std::array<double, 2> counts{};
  for (std::size_t i = 0; i < residuals.size(); ++i) {
    if (i > 0 && residuals[i].place() != residuals[i - 1].place()) {
      sums = {sums[1], 0};
      counts = {counts[1], 0};
    }
    products += residuals[i].value * (sums[0] + sums[1]);
    pairs += counts[0] + counts[1];
    squares += residuals[i].value * residuals[i].value;
    sums[1] += residuals[i].value;
    counts[1] += 1;
  }
  return products / std::sqrt(pairs) / (squares / static_cast<double>(residuals.size()));
}

}  // namespace

double Scrutiny::unit_at(std::span<const double> theta) {
  Model& model = landscape_.model();
  const Noise& noise = *model.problem().squares;
  if (noise.is_estimated()) return 1;
  return model.squares().rss(theta.data()) / std::pow(noise.fixed.value_or(1), 2) /
         model.observations().summary().units;
}

bool Scrutiny::is_firm(Chain& chain, double unit) {
  constexpr double reach = 5;  // in standard errors
  constexpr double leeway = 1.75;
  const Local* here = chain.evaluate(with_root);
  if (!here) return false;
  const Local bottom = *here;
  const Model& model = landscape_.model();
  const double units = model.observations().summary().units;
  const double expected = model.problem().squares->is_estimated()
                              ? units / 2 * std::log1p(reach * reach / units)
                              : unit * reach * reach / 2;
  Point& point = landscape_.point();
  Point::Saved centre;
  point.save(centre);
  const std::span coefficients = chain.coefficients();
  std::vector<double> step(coefficients.size());
  for (std::size_t probe = 0; probe < 2 * step.size(); ++probe) {
    if (is_dependent(bottom.root_matrix(), probe / 2)) return false;
    std::ranges::fill(step, 0);
    step[probe / 2] = (probe % 2 == 0 ? reach : -reach) * std::sqrt(unit);
    solve_upper(bottom.root_matrix(), probe / 2 + 1, step.data());
    bool meets_bound = false;
    for (std::size_t i = 0; i < step.size(); ++i) {
      const double u = centre.u[coefficients[i]] + step[i];
      point.move(coefficients[i], point.axis(coefficients[i]).clamp(u));
      meets_bound |= point.u(coefficients[i]) != u;
    }
    if (meets_bound) continue;
    const double rise = projection_.estimate() - bottom.value;
    if (!(rise > expected / leeway && rise < leeway * expected)) return false;
  }
  return true;
}

bool Scrutiny::leaves_only_noise(std::span<const double> theta) {
  Model& model = landscape_.model();
  const Observations& observations = model.observations();
  std::vector<Residual> by_row(observations.rows());
  model.each_block(theta.data(), 0,
                   [&](const Segment& segment, std::size_t first, std::size_t count) {
                     const double* const fitted = model.arguments().curve_columns(0)[0];
                     for (std::size_t row = first; row < first + count; ++row) {
                       const double sigma = observations.sigma() ? observations.sigma()[row] : 1;
                       const double residual = observations.summary().x[row] - fitted[row - first];
                       by_row[row] = {segment.cell, 0, residual / sigma};
                     }
                   });
  return std::ranges::all_of(model.problem().arguments[0].curve->predictors, [&](std::size_t k) {
    std::vector<Residual> residuals = by_row;
    for (std::size_t row = 0; row < residuals.size(); ++row)
      residuals[row].x = observations.predictors()[k][row];
    return agreement(residuals) < 1;
  });
}

}  // namespace nestim
