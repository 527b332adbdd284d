#include "curve_search.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace nestim::reliability {
namespace {

using Numbers = CurveMultistart::Vector;

constexpr double no_value = std::numeric_limits<double>::infinity();

double inner(const Numbers& a, const Numbers& b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0);
}

// Leaves in `target` what the columns do not explain, and returns their coefficients: none if a
// column is all but explained by the others.
Numbers regress(std::vector<Numbers> columns, Numbers& target) {
  const std::size_t count = columns.size();
  std::vector<Numbers> shares(count + 1);
  for (std::size_t k = 0; k <= count; ++k) {
    Numbers& column = k < count ? columns[k] : target;
    const double before = inner(column, column);
    for (std::size_t j = 0; j < k; ++j) {
      const double share = inner(columns[j], column) / shares[j].back();
      for (std::size_t row = 0; row < column.size(); ++row) column[row] -= share * columns[j][row];
      shares[k].push_back(share);
    }
    shares[k].push_back(inner(column, column));
    if (k < count && !(shares[k].back() > 1e-18 * before + 1e-280)) return {};
  }
  Numbers result(shares[count].begin(), shares[count].end() - 1);
  for (std::size_t j = count; j-- > 0;)
    for (std::size_t k = j + 1; k < count; ++k) result[j] -= shares[k][j] * result[k];
  return result;
}

// Minus Marquardt's step, in units of each coefficient's size.
Numbers damped_step(std::vector<Numbers> jacobian, Numbers residuals, double damping) {
  const std::size_t rows = residuals.size();
  const double floor = 1e-10 * inner(residuals, residuals);
  residuals.resize(rows + jacobian.size());
  for (std::size_t i = 0; i < jacobian.size(); ++i) {
    jacobian[i].resize(residuals.size());
    jacobian[i][rows + i] = std::sqrt(damping * (inner(jacobian[i], jacobian[i]) + floor));
  }
  return regress(std::move(jacobian), residuals);
}

}  // namespace

bool CurveMultistart::find_residuals(const Vector& p, Vector& residuals) {
  const std::size_t rows = case_.y.size();
  columns_.resize(case_.terms.size());
  for (std::size_t k = 0; k < columns_.size(); ++k) {
    const auto first = static_cast<std::ptrdiff_t>(case_.terms[k].parts.front().first);
    const CurveTerm::Part& last = case_.terms[k].parts.back();
    const auto end = static_cast<std::ptrdiff_t>(last.first + last.shape->meanings.size());
    if (!columns_at_.empty() &&
        std::equal(p.begin() + first, p.begin() + end, columns_at_.begin() + first))
      continue;
    columns_[k].resize(rows);
    for (std::size_t row = 0; row < rows; ++row)
      columns_[k][row] = case_.term_at(case_.terms[k], row, p) / case_.sigma[row];
  }
  columns_at_ = p;
  residuals.resize(rows);
  for (std::size_t row = 0; row < rows; ++row) residuals[row] = case_.y[row] / case_.sigma[row];
  const Vector sizes = regress(columns_, residuals);
  return !sizes.empty() && std::isfinite(sizes[0]) && (sizes[0] > 0 || !case_.terms[0].is_positive);
}

double CurveMultistart::value_of(double sum_of_squares) const {
  // Rounded data can lie on the curve exactly.
  const double floor = std::pow(1e-12 * case_.y[0] / case_.sigma[0], 2) + 1e-60;
  return static_cast<double>(case_.y.size()) / 2 * std::log(sum_of_squares + floor);
}

double CurveMultistart::value_at(const Vector& p) {
  Vector residuals;
  return find_residuals(p, residuals) ? value_of(inner(residuals, residuals)) : +no_value;
}

// A large change. A place is always followed by its width or steepness.
double CurveMultistart::size_of(const Vector& p, std::size_t i) const {
  const double span = case_.predictors[case_.nonlinear[i].predictor].span;
  switch (case_.nonlinear[i].meaning) {
    case Meaning::place:
      return std::abs(case_.nonlinear[i + 1].meaning == Meaning::width ? p[i + 1] : 1 / p[i + 1]);
    case Meaning::phase:
      return 1;
    case Meaning::frequency:
      return std::min(std::abs(p[i]), 1 / span);
    default:
      return std::abs(p[i]);
  }
}

std::vector<Numbers> CurveMultistart::jacobian_at(const Vector& p, const Vector& residuals,
                                                  std::size_t held) {
  std::vector<Vector> jacobian(p.size());
  for (std::size_t i = 0; i < p.size(); ++i) {
    Vector moved = p;
    moved[i] += 1e-6 * size_of(p, i);
    const double step = (moved[i] - p[i]) / size_of(p, i);
    if (i == held || !(step > 0) || !find_residuals(moved, jacobian[i])) jacobian[i] = residuals;
    for (std::size_t row = 0; row < residuals.size(); ++row)
      jacobian[i][row] = (jacobian[i][row] - residuals[row]) / std::max(step, 1e-9);
  }
  return jacobian;
}

CurveMultistart::Spot CurveMultistart::descend(Vector p, int steps, std::size_t held) {
  Vector residuals;
  Vector tried;
  if (!find_residuals(p, residuals)) return {p};
  double value = value_of(inner(residuals, residuals));
  double damping = 1e-3;
  for (int slow_steps = 0; steps > 0 && slow_steps < 3; --steps) {
    const std::vector<Vector> jacobian = jacobian_at(p, residuals, held);
    for (;; damping *= 8) {
      if (damping > 1e6) return {p, value};
      const Vector step = damped_step(jacobian, residuals, damping);
      Vector trial = p;
      for (std::size_t i = 0; i < step.size(); ++i) trial[i] -= step[i] * size_of(p, i);
      if (!find_residuals(trial, tried)) continue;
      const double gain = value - value_of(inner(tried, tried));
      if (!(gain > 0)) continue;
      slow_steps = gain < 1e-6 ? slow_steps + 1 : 0;
      value -= gain;
      p = trial;
      residuals = tried;
      damping = std::max(damping / 8, 1e-16);
      break;
    }
  }
  return {p, value};
}

// A term that others can stand in for marks a limit, in which their coefficients are infinite.
bool CurveMultistart::has_merged_terms(const Vector& p) {
  value_at(p);
  for (auto column = columns_.begin(); column != columns_.end(); ++column) {
    Vector rest = *column;
    regress({columns_.begin(), column}, rest);
    if (inner(rest, rest) < 1e-8 * inner(*column, *column)) return true;
  }
  return false;
}

// Whether the profile of every coefficient rises on both sides. It is probed near by and further
// off, since a valley may be narrow or shallow, and must not fall first.
bool CurveMultistart::is_interior(const Spot& spot) {
  if (has_merged_terms(spot.p)) return false;
  for (std::size_t i = 0; i < spot.p.size(); ++i) {
    for (const double side : {-1.0, 1.0}) {
      Spot probe = spot;
      for (const double share : {1e-3, 0.01, 0.05, 0.15, 0.3, 0.5}) {
        probe.p[i] = spot.p[i] + side * share * size_of(spot.p, i);
        probe = descend(probe.p, 100, i);
        if (probe.value < spot.value - 1e-5 || probe.value == no_value) return false;
        if (probe.value > spot.value + curve_resolution) break;
      }
      if (probe.value < spot.value + curve_resolution) return false;
    }
  }
  return true;
}

CurveMultistart::Spot CurveMultistart::best_interior_optimum() {
  const int starts = 15 * static_cast<int>(case_.truth.size());
  Random random(1, 78);
  std::vector<Spot> spots{descend(case_.truth, 100)};
  for (int start = 0; start < starts; ++start) {
    // Every other start keeps about half of the best point so far.
    const Vector best = std::ranges::min(spots, {}, &Spot::value).p;
    Spot chosen;
    for (int draw = 0; draw < 1 << start % 5; ++draw) {
      Vector p = case_.draw(random, start % 3 > 0);
      for (std::size_t i = 0; start % 2 == 1 && p.size() > 2 && i < p.size(); ++i)
        if (random.uniform() < 0.5) p[i] = best[i];
      if (const double value = value_at(p); value <= chosen.value) chosen = {p, value};
    }
    spots.push_back(descend(chosen.p, 40));
  }
  std::ranges::sort(spots, {}, &Spot::value);
  Spot best;
  double last_tried = -no_value;
  int tries = 0;
  for (const Spot& spot : spots) {
    if (spot.value < last_tried + curve_resolution || spot.value > best.value + 1 || ++tries > 12)
      continue;
    last_tried = spot.value;
    const Spot polished = descend(spot.p, 300);
    if (polished.value < best.value - curve_resolution / 2 && is_interior(polished))
      best = polished;
  }
  return best;
}

}  // namespace nestim::reliability
