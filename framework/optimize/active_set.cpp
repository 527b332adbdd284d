#include <algorithm>
#include <cmath>

#include <nestim/optimize/active_set.hpp>

namespace nestim {
namespace {

// What is left of entries that cancel would give a variable that is fixed a variance. One that is
// merely small is the slope of an asymptote.
void add_or_cancel(double& entry, double term) {
  constexpr double noise = 64 * epsilon;
  entry = std::abs(entry + term) < noise * std::abs(term) ? 0 : entry + term;
}

}  // namespace

bool ActiveSet::run(const Quadratic& model, Linearization& constraints, const Space& space,
                    std::span<const std::size_t> variables, const double* u) {
  if (!constraints.are_met()) return false;
  size_ = model.size;
  own_ = variables.size();
  find_members(model, constraints, space, variables, u);
  choose_basis(constraints);
  free_.clear();
  for (std::size_t i = 0; i < own_; ++i)
    if (limits_[i] == 0 && std::ranges::count(basic_, i) == 0) free_.push_back(i);
  reduce(model, constraints);
  return true;
}

// Of the constraints and limits that the point is on, those that the projected gradient presses.
void ActiveSet::find_members(const Quadratic& model, const Linearization& constraints,
                             const Space& space, std::span<const std::size_t> variables,
                             const double* u) {
  sizes_.resize(own_);
  root_.assign(own_ * (own_ + 1), 0);
  lower_.resize(own_);
  upper_.resize(own_);
  const MatrixView root{root_.data(), own_ + 1};
  double steepest = 0;
  for (std::size_t i = 0; i < own_; ++i) {
    const Transform& transform = space[variables[i]];
    sizes_[i] = transform.size_at(u[i]);
    root(i, i) = 1 / sizes_[i];
    root(i, own_) = model.gradient[i] * sizes_[i];
    steepest = std::max(steepest, std::abs(root(i, own_)));
    lower_[i] = u[i] - transform.lower.u < feasibility_tolerance * sizes_[i] ? 0 : -infinity;
    upper_[i] = transform.upper.u - u[i] < feasibility_tolerance * sizes_[i] ? 0 : +infinity;
  }
  Indices touched;
  rows_.clear();
  for (std::size_t j = 0; j < constraints.count(); ++j) {
    if (j >= constraints.equalities() && !constraints.is_nil(j)) continue;
    touched.push_back(j);
    rows_.insert(rows_.end(), constraints.row(j), constraints.row(j) + own_);
  }
  const auto is_infinite = [](double limit) { return std::isinf(limit); };
  if (touched.size() == constraints.equalities() && std::ranges::all_of(lower_, is_infinite) &&
      std::ranges::all_of(upper_, is_infinite)) {
    members_ = std::move(touched);
    limits_.clear();
    limits_.resize(own_);
    return;
  }
  zeros_.resize(touched.size());
  // Staying put meets them all, so it has a solution.
  program_.solve(root, {{rows_.data(), own_}, zeros_, constraints.equalities(), lower_, upper_});

  const std::span<const double> forces = program_.multipliers();
  const double least = least_force(model, steepest);
  members_.clear();
  for (std::size_t k = 0; k < touched.size(); ++k)
    if (k < constraints.equalities() || forces[k] * constraints.size(touched[k]) > least)
      members_.push_back(touched[k]);
  limits_.resize(own_);
  for (std::size_t i = 0; i < own_; ++i) {
    const double force = forces[touched.size() + i];
    const bool holds = std::abs(force) * sizes_[i] > least || lower_[i] == upper_[i];
    limits_[i] = holds ? std::copysign(1.0, force) : 0;
  }
}

// Over a large change. A weaker one is rounding error, or part of what the search has left of the
// gradient: it would pass the end of a ridge off as a unique optimum.
double ActiveSet::least_force(const Quadratic& model, double steepest) const {
  constexpr double share_of_gradient = 1e-13;
  constexpr double multiple_of_rest = 10;
  constexpr double left_by_search = 1e-10;  // as a gain
  double rest = 0;
  double bend = 0;
  for (std::size_t i = 0; i < own_; ++i) {
    rest += std::abs(program_.x()[i]) / sizes_[i];
    bend += std::abs(model.curvature(i)) * sizes_[i] * sizes_[i];
  }
  const double most = std::max(negligible_gain, std::sqrt(left_by_search * bend));
  return share_of_gradient * steepest + std::min(most, multiple_of_rest * (rest + epsilon * bend));
}

// Among the rows from this one on; past the last row if none is fit for a pivot.
std::pair<std::size_t, std::size_t> ActiveSet::greatest_entry(std::size_t first) const {
  constexpr double least_pivot = 1e-9;  // of a constraint's size
  double greatest = least_pivot;
  std::pair<std::size_t, std::size_t> place{members_.size(), 0};
  for (std::size_t k = first; k < members_.size(); ++k) {
    for (std::size_t i = 0; i < own_; ++i) {
      const double entry = std::abs(follows(k)[i]) * sizes_[i];
      if (limits_[i] != 0 || !(entry > greatest)) continue;
      greatest = entry;
      place = {k, i};
    }
  }
  return place;
}

// Gauss-Jordan elimination with complete pivoting. A member that the others imply is dropped.
void ActiveSet::choose_basis(const Linearization& constraints) {
  const std::size_t count = members_.size();
  stride_ = size_ + 1 + count;
  tableau_.assign(count * stride_, 0);
  const MatrixView table{tableau_.data(), stride_};
  for (std::size_t k = 0; k < count; ++k) {
    const std::size_t j = members_[k];
    const double weight = constraints.size(j) > 0 ? 1 / constraints.size(j) : 0;
    for (std::size_t i = 0; i < size_; ++i) table(k, i) = weight * constraints.row(j)[i];
    table(k, size_) = weight * constraints.value(j);
    table(k, size_ + 1 + k) = weight;
  }

  basic_.clear();
  for (std::size_t done = 0; done < count; ++done) {
    const auto [row, column] = greatest_entry(done);
    if (row == count) break;
    if (row != done) std::swap_ranges(table.row(row), table.row(row) + stride_, table.row(done));
    const double pivot = -table(done, column);
    for (double& entry : std::span(table.row(done), stride_)) entry /= pivot;
    for (std::size_t k = 0; k < count; ++k) {
      const double factor = table(k, column);
      if (k == done || factor == 0) continue;
      for (std::size_t i = 0; i < stride_; ++i) add_or_cancel(table(k, i), factor * table(done, i));
    }
    basic_.push_back(column);
  }
  for (std::size_t k = 0; k < basic_.size(); ++k) table(k, basic_[k]) = 0;
}

// Hands the entries of the basic variables, in a row or a column, on to those that they follow.
void ActiveSet::project(double* row, std::size_t step) const {
  for (std::size_t k = 0; k < basic_.size(); ++k) {
    const double entry = std::exchange(row[basic_[k] * step], 0);
    for (std::size_t i = 0; entry != 0 && i < size_; ++i) row[i * step] += entry * follows(k)[i];
  }
}

void ActiveSet::reduce(const Quadratic& model, Linearization& constraints) {
  reduced_ = model;
  const bool has_hessian = (model.filled & NESTIM_HESSIAN) != 0;
  const MatrixView hessian{reduced_.hessian.data(), size_};
  multipliers_.clear();
  multipliers_.resize(constraints.count());
  for (std::size_t member = 0; member < members_.size(); ++member) {
    const std::size_t j = members_[member];
    double& multiplier = multipliers_[j];
    for (std::size_t k = 0; k < basic_.size(); ++k)
      multiplier += model.gradient[basic_[k]] * follows(k)[size_ + 1 + member];
    if (multiplier == 0) continue;
    reduced_.value += multiplier * constraints.value(j);
    reduced_.rounding += std::abs(multiplier) * constraints.rounding(j);
    if (has_hessian) constraints.add_hessian(j, multiplier, hessian, size_);
  }

  project(reduced_.gradient.data(), 1);
  for (std::size_t i = 0; has_hessian && i < size_; ++i) project(hessian.row(i), 1);
  for (std::size_t i = 0; has_hessian && i < size_; ++i) project(&hessian(0, i), size_);
  if (!model.has_root()) return;
  std::ranges::fill(reduced_.root, 0);
  rows_.resize(size_ + 1);
  for (std::size_t i = 0; i < size_; ++i) {
    std::fill_n(rows_.begin(), i, 0.0);
    std::copy(&model.root_matrix()(i, i), model.root_matrix().row(i + 1), &rows_[i]);
    project(rows_.data(), 1);
    fold_row(reduced_.root_matrix(), size_, rows_.data());
  }
}

void ActiveSet::complete_step(double* step) const { complete_sensitivity(size_ - own_, step); }

void ActiveSet::complete_sensitivity(std::size_t outer, double* moves) const {
  for (std::size_t k = 0; k < basic_.size(); ++k)
    moves[basic_[k]] = follows(k)[own_ + outer] + dot(follows(k), moves, own_);
}

}  // namespace nestim
