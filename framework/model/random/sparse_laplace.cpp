// The gradient has three parts (Kristensen et al., 2016): that of h at the mode; that of the
// determinant at the same u, from the inverse on the factor's pattern; and that of the determinant
// through the mode, from one more solution, the adjoint.
#include <algorithm>
#include <array>
#include <cmath>

#include <nestim/model/random/sparse_laplace.hpp>
#include <nestim/support/lists.hpp>

namespace nestim {

SparseLaplace::SparseLaplace(const Problem& problem, const Observations& observations)
    : AllLevelsMarginal(problem, observations),
      variables_(problem.random->parameters),
      random_(variables_.size()),
      row_deviations_(random_ * block_rows),
      row_adjoints_(random_ * block_rows),
      row_covariances_(random_ * random_ * block_rows) {
  for (const JointPrecision::Effect& effect : precision_.effects())
    variable_of_effect_.push_back(std::ranges::find(variables_, effect.parameter) -
                                  variables_.begin());
  for (std::size_t p = 0; p < random_; ++p)
    deviation_columns_.push_back(&row_deviations_[p * block_rows]);
  for (std::size_t i = 0; i < problem.random->pooled.parameters.size(); ++i)
    add_once(variables_, i);
  row_sums_.resize(variables_.size() * block_rows);
}

void SparseLaplace::bind_rows() {
  rows_.arrange(problem_, observations_);
  density_.emplace(problem_, observations_, rows_);
  for (auto* each :
       {&u_, &trial_, &step_, &deviations_, &slopes_, &pull_, &adjoint_, &adjoint_deviations_})
    each->assign(precision_.size(), 0);
  has_factor_ = false;
}

void SparseLaplace::subtract_by_coefficient(const Run& run, std::size_t variable,
                                            const double* column, double* gradient) const {
  const auto& cells = observations_.layout().cells;
  const std::size_t parameter = variables_[variable];
  if (!problem_.parameters[parameter].factor) {
    gradient[cells[0][parameter]] -=
        problem_.kernels->sum_product(column, nullptr, nullptr, run.count);
    return;
  }
  for (std::size_t i = 0; i < run.count; ++i)
    gradient[cells[rows_.cell[run.first + i]][parameter]] -= column[i];
}

// The covariance of each row's own deviations, given the data.
void SparseLaplace::covariances_of_rows(const Run& run) {
  std::ranges::fill(row_covariances_, 0);
  for (std::size_t k = 0; k < variable_of_effect_.size(); ++k) {
    for (std::size_t l = 0; l < variable_of_effect_.size(); ++l) {
      const std::vector<std::uint32_t>& meeting = precision_.meeting_of_row(k, l);
      const double* const own = &covariances_[precision_.run_of(k, l)];
      double* const column =
          &row_covariances_[(variable_of_effect_[k] * random_ + variable_of_effect_[l]) *
                            block_rows];
      for (std::size_t i = 0; i < run.count; ++i)
        column[i] += own[meeting[rows_.row[run.first + i]]];
    }
  }
}

// A row moves the determinant by half the trace of that covariance times the change in its
// curvature. Families give two derivatives, so the third is a difference along each deviation.
void SparseLaplace::add_third_derivatives(const Run& run, double* gradient) {
  const std::size_t variables = variables_.size();
  const auto covariance = [&](std::size_t p, std::size_t q) {
    return &row_covariances_[(p * random_ + q) * block_rows];
  };
  covariances_of_rows(run);
  std::ranges::fill(row_sums_, 0);
  std::array<double, block_rows> factors{};
  const auto add_side = [&](std::size_t p, double side) {
    spread(run, deviations_, row_deviations_);
    for (std::size_t i = 0; i < run.count; ++i) {
      const double step = side * difference_step * std::sqrt(std::abs(covariance(p, p)[i]));
      row_deviations_[p * block_rows + i] += step;
      factors[i] = step == 0 ? 0 : 1 / (4 * step);
    }
    const Derivatives columns = evaluate(run, variables, 2);
    for (std::size_t v = 0; v < variables; ++v) {
      for (std::size_t q = 0; q < random_; ++q) {
        const double* const second = columns[second_of(variables, v, q)];
        for (std::size_t i = 0; second && i < run.count; ++i)
          row_sums_[v * block_rows + i] += factors[i] * covariance(p, q)[i] * second[i];
      }
    }
  };
  for (std::size_t p = 0; p < random_; ++p) {
    add_side(p, 1);
    add_side(p, -1);
  }
  for (std::size_t v = 0; v < variables; ++v) {
    subtract_by_coefficient(run, v, &row_sums_[v * block_rows], gradient);
    collect(run, v, &row_sums_[v * block_rows], -1, pull_);
  }
}

// The slopes of h, less their change along the adjoint.
void SparseLaplace::add_first_derivatives(const Run& run, double* gradient) {
  const std::size_t variables = variables_.size();
  spread(run, deviations_, row_deviations_);
  spread(run, adjoint_deviations_, row_adjoints_);
  const Derivatives columns = evaluate(run, variables, 2);
  const auto size_of = [&](const double* column) {
    double sum = 0;
    for (std::size_t i = 0; column && i < run.count; ++i) sum += std::abs(column[i]);
    return sum;
  };
  double* const sums = row_sums_.data();
  for (std::size_t v = 0; v < variables; ++v) {
    std::fill_n(sums, run.count, 0);
    if (columns[1 + v]) std::copy_n(columns[1 + v], run.count, sums);
    for (std::size_t q = 0; q < random_; ++q) {
      const double* const second = columns[second_of(variables, v, q)];
      for (std::size_t i = 0; second && i < run.count; ++i)
        sums[i] -= second[i] * row_adjoints_[q * block_rows + i];
    }
    subtract_by_coefficient(run, v, sums, gradient);
    collect(run, v, sums, -1, pull_);
    slope_sizes_[v] += size_of(columns[1 + v]);
    curvature_sizes_[v] += size_of(columns[second_of(variables, v, v)]);
  }
}

bool SparseLaplace::add_gradient(double* gradient) {
  precision_.invert();
  precision_.covariances(covariances_);
  std::ranges::fill(pull_, 0);
  for (const Run& run : rows_.runs) add_third_derivatives(run, gradient);

  std::ranges::fill(adjoint_, 0);
  precision_.add_transposed_root_times(pull_, adjoint_);
  precision_.solve(adjoint_);
  precision_.times_root(adjoint_, adjoint_deviations_);
  slope_sizes_.assign(variables_.size(), 0);
  curvature_sizes_.assign(variables_.size(), 0);
  for (const Run& run : rows_.runs) add_first_derivatives(run, gradient);

  for (const auto [k, i, place] : entries_)
    gradient[place] += precision_.over_levels(pull_, k, u_, i) -
                       precision_.over_levels(slopes_, k, adjoint_, i) +
                       precision_.slope_in_root(k, i);
  for (std::size_t place = 0; place < size(); ++place)
    if (is_constant(place)) gradient[place] = 0;
  return problem_.kernels->all_between(gradient, size(), -infinity, infinity);
}

// A parameter's scale is the change over which its rows' slopes would change by their own size.
std::vector<double> SparseLaplace::steps_at(const double* phi) const {
  constexpr double least_scale = 1e-8;  // of the value itself, which must feel the step
  std::vector<double> steps(size());
  for (std::size_t v = 0; v < variables_.size(); ++v) {
    const Interval domain = v < random_ ? Interval{} : problem_.parameters[variables_[v]].domain;
    for (const auto& cell : observations_.layout().cells) {
      const std::size_t place = cell[variables_[v]];
      double scale = slope_sizes_[v] / curvature_sizes_[v];
      if (!std::isnormal(scale)) scale = 1 + std::abs(phi[place]);
      scale = std::max(scale, least_scale * std::abs(phi[place]));
      steps[place] =
          difference_step * std::min({scale, phi[place] - domain.lower, domain.upper - phi[place]});
    }
  }
  for (const RootEntry& entry : entries_)
    steps[entry.place] = difference_step * precision_.scale_of(entry.row);
  return steps;
}

// One row of the Hessian. It starts from the mode at phi, and the factor there.
bool SparseLaplace::difference_along(const double* phi, std::size_t place, double step,
                                     double* row) {
  const std::vector<double> mode = u_;
  std::vector<double> moved(phi, phi + size());
  std::vector<double> above(size());
  std::vector<double> below(size());
  const auto gradient_at = [&](double value, std::vector<double>& gradient) {
    moved[place] = value;
    return find_mode(moved.data(), true) && add_gradient(gradient.data());
  };
  const Interval span{phi[place] - step, phi[place] + step};
  if (!gradient_at(span.upper, above)) return false;
  for (std::size_t i = 0; i < u_.size(); ++i) u_[i] = 2 * mode[i] - u_[i];
  if (!gradient_at(span.lower, below)) return false;
  for (std::size_t i = 0; i < size(); ++i)
    row[i] = (above[i] - below[i]) / (span.upper - span.lower);
  return true;
}

bool SparseLaplace::difference_gradient(const double* phi, std::vector<double>& hessian) {
  constexpr double work_of_row = 1000;  // in a dozen passes over its density
  const std::vector<double> steps = steps_at(phi);
  const std::vector<double> mode = u_;
  const std::vector<double> factor = precision_.factor_values();
  const auto return_to_mode = [&](SparseLaplace& own) {
    own.u_ = mode;
    own.precision_.factor_values() = factor;
    own.has_factor_ = true;
  };
  const bool exists = share_out<SparseLaplace>(
      size(), work_of_row * static_cast<double>(observations_.rows()) + precision_.cost(),
      [&](std::size_t place, SparseLaplace& own) {
        if (is_constant(place)) return true;
        return_to_mode(own);
        return own.difference_along(phi, place, steps[place], &hessian[place * size()]);
      });
  return_to_mode(*this);
  symmetrize(hessian, size());
  return exists;
}

bool SparseLaplace::integrate(const double* phi, unsigned order, MarginalSum& sum) {
  if (!find_mode(phi, false)) return false;
  const double determinant = precision_.half_log_determinant();
  sum.value = value_ + determinant;
  sum.rounding = rounding_ + 32 * epsilon * std::abs(determinant) + std::sqrt(std::abs(decrement_));
  return (order < 1 || add_gradient(sum.gradient.data())) &&
         (order < 2 || difference_gradient(phi, sum.hessian));
}

std::vector<TermModes> SparseLaplace::modes_at(const double* phi) {
  if (!find_mode(phi, false)) return {};
  return modes_from(u_);
}

}  // namespace nestim
