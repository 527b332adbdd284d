#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numbers>

#include <nestim/model/random/centring.hpp>
#include <nestim/model/random/linear.hpp>
#include <nestim/sdk/dense.hpp>

namespace nestim {
namespace {

std::vector<std::size_t> parameters_of_mean(const Problem& problem) {
  const Argument& mean = problem.arguments[0];
  return mean.curve ? mean.curve->parameters : std::vector{mean.parameter};
}

}  // namespace

bool LinearMarginal::suits(const Problem& problem) {
  if (!problem.distribution.is_gaussian() || problem.censored || problem.resolution > 0 ||
      problem.is_truncated())
    return false;
  const std::vector<std::size_t> of_mean = parameters_of_mean(problem);
  const Argument& mean = problem.arguments[0];
  const Argument& sd = problem.arguments[1];
  if (mean.link != LinkFunction::identity || sd.curve) return false;
  if (sd.is_plain() &&
      (problem.parameters[sd.parameter].factor || std::ranges::count(of_mean, sd.parameter) > 0))
    return false;
  const auto is_linear = [&](std::size_t i) { return !mean.curve || problem.parameters[i].linear; };
  const auto is_effect_of_mean = [&](std::size_t i) {
    return std::ranges::count(of_mean, i) > 0 && is_linear(i) &&
           problem.parameters[i].domain.is_everything();
  };
  return std::ranges::all_of(problem.random->parameters, is_effect_of_mean) &&
         std::ranges::all_of(of_mean, [&](std::size_t i) {
           const Parameter& parameter = problem.parameters[i];
           return is_linear(i) || (parameter.fixed && parameter.levels.empty());
         });
}

LinearMarginal::LinearMarginal(const Problem& problem, const Observations& observations)
    : AllLevelsMarginal(problem, observations), parameters_(parameters_of_mean(problem)) {
  if (problem.arguments[0].curve)
    std::erase_if(parameters_, [&](std::size_t i) { return !problem.parameters[i].linear; });
  for (const JointPrecision::Effect& effect : precision_.effects())
    column_of_effect_.push_back(std::ranges::find(parameters_, effect.parameter) -
                                parameters_.begin());
  if (problem.arguments[1].is_plain())
    sd_ = observations.layout().cells[0][problem.arguments[1].parameter];
}

void LinearMarginal::bind_rows() {
  const std::size_t rows = observations_.rows();
  // The mean where every linear coefficient is 0 is an offset.
  std::vector<double> reference(size());
  for (std::size_t i = 0; i < size(); ++i) {
    const std::size_t parameter = observations_.layout().coefficients[i].parameter;
    if (std::ranges::count(parameters_, parameter) == 0)
      reference[i] = problem_.parameters[parameter].fixed.value_or(0);
  }
  response_.assign(rows, std::numeric_limits<double>::quiet_NaN());
  columns_.assign(parameters_.size(), std::vector<double>(rows));
  constant_ = observations_.summary().units * std::log(2 * std::numbers::pi) / 2;
  for (const Segment& segment : observations_.segments()) read_segment(segment, reference.data());

  for (std::size_t k = 0; k < column_of_effect_.size(); ++k) {
    for (std::size_t l = 0; l <= k; ++l) {
      double* const sums = &precision_.curvature()[precision_.run_of(k, l)];
      const std::vector<std::uint32_t>& meeting = precision_.meeting_of_row(k, l);
      for (std::size_t row = 0; row < rows; ++row)
        sums[meeting[row]] +=
            columns_[column_of_effect_[k]][row] * columns_[column_of_effect_[l]][row];
    }
  }
  for (Penalized* fit : {&fit_, &change_}) {
    fit->residuals.resize(rows);
    fit->u.resize(precision_.size());
    fit->by_level.resize(precision_.size());
  }
  deviations_.resize(precision_.size());
}

void LinearMarginal::read_segment(const Segment& segment, const double* reference) {
  if (!enter(reference, segment)) return;
  const std::vector<std::size_t> variables = parameters_of_mean(problem_);
  const Centring* const centring = observations_.centring();
  std::vector<double> scales(block_rows);
  each_block(segment, 1, [&](std::size_t offset, std::size_t count) {
    const std::size_t first = segment.first + offset;
    for (std::size_t i = 0; i < count; ++i) {
      const double weight = segment.weight(offset + i);
      scales[i] = std::sqrt(weight);
      if (!sd_) {
        scales[i] /= arguments_.value(1, i);
        constant_ += weight * std::log(arguments_.value(1, i));
      }
      response_[first + i] = scales[i] * (segment.x[offset + i] - arguments_.value(0, i));
    }
    for (std::size_t column = 0; column < parameters_.size(); ++column) {
      double* const values = &columns_[column][first];
      const auto variable = std::ranges::find(variables, parameters_[column]) - variables.begin();
      const Centring::Column* const centred =
          centring ? centring->column_of(parameters_[column]) : nullptr;
      if (!problem_.arguments[0].curve)
        std::copy_n(scales.data(), count, values);
      else if (const double* const slopes =
                   centred ? &centred->values[first] : arguments_.curve_columns(0)[1 + variable])
        std::transform(slopes, slopes + count, scales.data(), values, std::multiplies());
    }
    return true;
  });
}

void LinearMarginal::sum_by_level(Penalized& fit) const {
  std::ranges::fill(fit.by_level, 0);
  for (std::size_t k = 0; k < column_of_effect_.size(); ++k) {
    const std::vector<double>& column = columns_[column_of_effect_[k]];
    const std::vector<std::uint32_t>& level = precision_.meeting_of_row(k, k);
    double* const sums = &fit.by_level[precision_.effects()[k].first];
    for (std::size_t row = 0; row < level.size(); ++row)
      sums[level[row]] += column[row] * fit.residuals[row];
  }
}

// Takes what the deviations are to explain as the residuals, and in u any more of the right side.
void LinearMarginal::solve(Penalized& fit) {
  constexpr double stiff = 1e6;
  std::vector<double> correction;
  if (precision_.stiffness() > stiff) correction = fit.u;
  sum_by_level(fit);
  precision_.add_transposed_root_times(fit.by_level, fit.u);
  precision_.solve(fit.u);
  subtract_deviations(fit.u, fit);
  if (correction.empty()) return;

  // A level's residuals then sum to less than their rounding, and the slopes are in those sums. One
  // step of iterative refinement restores them.
  precision_.add_transposed_root_times(fit.by_level, correction);
  std::ranges::transform(correction, fit.u, correction.begin(), std::minus());
  precision_.solve(correction);
  std::ranges::transform(fit.u, correction, fit.u.begin(), std::plus());
  subtract_deviations(correction, fit);
}

void LinearMarginal::subtract_deviations(const std::vector<double>& u, Penalized& fit) {
  precision_.times_root(u, deviations_);
  for (std::size_t k = 0; k < column_of_effect_.size(); ++k) {
    const std::vector<double>& column = columns_[column_of_effect_[k]];
    const std::vector<std::uint32_t>& level = precision_.meeting_of_row(k, k);
    const double* const own = &deviations_[precision_.effects()[k].first];
    for (std::size_t row = 0; row < level.size(); ++row)
      fit.residuals[row] -= column[row] * own[level[row]];
  }
  sum_by_level(fit);
}

bool LinearMarginal::solve_at(const double* phi) {
  if (!(sd_at(phi) > 0)) return false;
  set_root(phi, sd_at(phi));
  if (!precision_.factor()) return false;
  fit_.residuals = response_;
  for (const Segment& segment : observations_.segments()) {
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      const double coefficient = phi[coefficient_of(segment, column)];
      for (std::size_t row = segment.first; row < segment.first + segment.count; ++row)
        fit_.residuals[row] -= coefficient * columns_[column][row];
    }
  }
  std::ranges::fill(fit_.u, 0);
  solve(fit_);
  return true;
}

// The slopes of half the penalized squares, as far as they are linear in these residuals.
void LinearMarginal::add_slopes(const Penalized& fit, double factor, double* slopes) const {
  for (const Segment& segment : observations_.segments())
    for (std::size_t column = 0; column < columns_.size(); ++column)
      slopes[coefficient_of(segment, column)] -=
          factor * problem_.kernels->sum_product(&columns_[column][segment.first],
                                                 &fit.residuals[segment.first], nullptr,
                                                 segment.count);
  for (const RootEntry& entry : entries_)
    slopes[entry.place] -=
        factor * precision_.over_levels(fit.by_level, entry.row, fit_.u, entry.column);
}

// It is one more solution, for the change that the coefficient makes in the right side.
void LinearMarginal::add_hessian_row(std::size_t place, double factor, double* row) {
  const std::size_t column =
      std::ranges::find(parameters_, observations_.layout().coefficients[place].parameter) -
      parameters_.begin();
  const auto entry = std::ranges::find(entries_, place, &RootEntry::place);
  if (column == parameters_.size() && entry == entries_.end()) return;
  std::ranges::fill(change_.u, 0);
  if (entry == entries_.end())
    move_coefficient(place, column);
  else
    move_root(*entry);
  solve(change_);
  add_slopes(change_, factor, row);
  for (const RootEntry& other : entries_)
    row[other.place] -=
        factor * precision_.over_levels(fit_.by_level, other.row, change_.u, other.column);
}

void LinearMarginal::move_coefficient(std::size_t place, std::size_t column) {
  std::ranges::fill(change_.residuals, 0);
  for (const Segment& segment : observations_.segments())
    if (coefficient_of(segment, column) == place)
      for (std::size_t row = segment.first; row < segment.first + segment.count; ++row)
        change_.residuals[row] = -columns_[column][row];
}

void LinearMarginal::move_root(const RootEntry& entry) {
  const JointPrecision::Effect& moved = precision_.effects()[entry.row];
  const std::size_t mover = precision_.effects()[entry.column].first;
  const std::vector<double>& column = columns_[column_of_effect_[entry.row]];
  const std::vector<std::uint32_t>& level = precision_.meeting_of_row(entry.row, entry.row);
  for (std::size_t row = 0; row < level.size(); ++row)
    change_.residuals[row] = -column[row] * fit_.u[mover + level[row]];
  std::copy_n(&fit_.by_level[moved.first], moved.levels, &change_.u[mover]);
}

void LinearMarginal::add_squares_hessian(const double* phi, double factor,
                                         std::vector<double>& hessian) {
  constexpr double passes = 10;  // over the rows, for each effect
  share_out<LinearMarginal>(
      size(), passes * static_cast<double>(observations_.rows() * column_of_effect_.size()),
      [&](std::size_t place, LinearMarginal& own) {
        if (&own != this) {
          own.set_root(phi, sd_at(phi));
          own.precision_.factor_values() = precision_.factor_values();
          own.fit_.u = fit_.u;
          own.fit_.by_level = fit_.by_level;
        }
        own.add_hessian_row(place, factor, &hessian[place * size()]);
        return true;
      });
}

// In each entry of L, at the last factor.
std::vector<double> LinearMarginal::determinant_slopes() {
  precision_.invert();
  std::vector<double> slopes(entries_.size());
  for (std::size_t i = 0; i < slopes.size(); ++i)
    slopes[i] = precision_.slope_in_root(entries_[i].row, entries_[i].column);
  return slopes;
}

// By differences of the exact slopes: the exact form needs the whole inverse, which is dense.
// Where the factor is most of the work they are one-sided, and keep six digits instead of eight.
bool LinearMarginal::add_determinant_row(const RootEntry& moved, const std::vector<double>& slopes,
                                         double* row) {
  constexpr double costly = 1e6;  // about a millisecond
  constexpr double one_sided_step = 2e-7;
  // Columns whose effects can stand in for each other cancel in the factor.
  const double noise = terms().size() > 1 ? epsilon * precision_.stiffness() : 0;
  const bool is_central = precision_.cost() < costly || std::sqrt(noise) > 100 * one_sided_step;
  double& root = precision_.root(moved.row, moved.column);
  const double step = (is_central ? std::max(difference_step, std::cbrt(noise)) : one_sided_step) *
                      precision_.scale_of(moved.row);
  const Interval span{is_central ? root - step : root, root + step};
  const auto slopes_at = [&](double value) {
    root = value;
    return precision_.factor() ? determinant_slopes() : std::vector<double>();
  };
  const std::vector<double> below = is_central ? slopes_at(span.lower) : slopes;
  const std::vector<double> above = slopes_at(span.upper);
  if (below.empty() || above.empty()) return false;
  for (std::size_t i = 0; i < entries_.size(); ++i)
    row[entries_[i].place] += (above[i] - below[i]) / (span.upper - span.lower);
  return true;
}

bool LinearMarginal::add_determinant_hessian(const double* phi, const std::vector<double>& slopes,
                                             std::vector<double>& hessian) {
  constexpr double work_of_entry = 50;  // of G, in two factors and their inverses
  return share_out<LinearMarginal>(
      entries_.size(),
      precision_.cost() + work_of_entry * static_cast<double>(precision_.curvature().size()),
      [&](std::size_t i, LinearMarginal& own) {
        own.set_root(phi, sd_at(phi));
        return own.add_determinant_row(entries_[i], slopes, &hessian[entries_[i].place * size()]);
      });
}

// The chain rule from L / sd and sd to L and sd.
void LinearMarginal::leave_units_of_sd(const double* phi, unsigned order, MarginalSum& sum) const {
  const std::size_t last = *sd_;
  const double sd = phi[last];
  const auto chain = [&](double* slopes, std::size_t stride) {
    for (const RootEntry& entry : entries_) {
      slopes[entry.place * stride] /= sd;
      slopes[last * stride] -= slopes[entry.place * stride] * phi[entry.place] / sd;
    }
  };
  chain(sum.gradient.data(), 1);
  if (order < 2) return;
  const MatrixView hessian{sum.hessian.data(), size()};
  for (std::size_t i = 0; i < size(); ++i) chain(hessian.row(i), 1);
  for (std::size_t i = 0; i < size(); ++i) chain(&hessian(0, i), size());
  for (const RootEntry& entry : entries_) {
    const double bend = sum.gradient[entry.place] / sd;
    hessian(entry.place, last) -= bend;
    hessian(last, entry.place) -= bend;
    hessian(last, last) += 2 * bend * phi[entry.place] / sd;
  }
}

bool LinearMarginal::integrate(const double* phi, unsigned order, MarginalSum& sum) {
  if (!solve_at(phi)) return false;
  const auto squares_of = [&](const std::vector<double>& values) {
    return problem_.kernels->sum_product(values.data(), values.data(), nullptr, values.size());
  };
  const double sd = sd_at(phi);
  const double weight = 1 / (sd * sd);
  const double units = observations_.summary().units;
  const double squares = weight * (squares_of(fit_.residuals) + squares_of(fit_.u));
  const double determinant = precision_.half_log_determinant();
  sum.value = determinant + squares / 2 + units * std::log(sd) + constant_;
  // A residual has the rounding of the response that it is taken from.
  sum.rounding = 32 * epsilon * (determinant + squares + units * (1 + std::abs(std::log(sd)))) +
                 epsilon * std::sqrt(squares * weight * squares_of(response_));
  if (!std::isfinite(sum.value)) return false;
  if (order == 0) return true;

  add_slopes(fit_, weight, sum.gradient.data());
  if (order == 2) add_squares_hessian(phi, weight, sum.hessian);
  if (order == 2 && sd_) {
    const MatrixView hessian{sum.hessian.data(), size()};
    for (std::size_t i = 0; i < size(); ++i)
      hessian(i, *sd_) = hessian(*sd_, i) = -2 * sum.gradient[i] / sd;
    hessian(*sd_, *sd_) = weight * (3 * squares - units);
  }
  if (sd_) sum.gradient[*sd_] = (units - squares) / sd;
  const std::vector<double> slopes = determinant_slopes();
  for (std::size_t i = 0; i < slopes.size(); ++i) sum.gradient[entries_[i].place] += slopes[i];
  if (order == 2 && !add_determinant_hessian(phi, slopes, sum.hessian)) return false;
  if (sd_) leave_units_of_sd(phi, order, sum);
  if (order == 2) symmetrize(sum.hessian, size());
  return true;
}

std::vector<TermModes> LinearMarginal::modes_at(const double* phi) {
  if (!solve_at(phi)) return {};
  return modes_from(fit_.u, sd_at(phi));
}

}  // namespace nestim
