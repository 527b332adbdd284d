// The function that each level of a chain presents, with its derivatives.
#include <algorithm>
#include <cmath>

#include <nestim/strategy/chain.hpp>

namespace nestim {
namespace {

// Below this gain the quadratic model stands in for the last steps of an inner search.
constexpr double trusted_gain = 1;

}  // namespace

const Local* Chain::evaluate(unsigned wanted, std::size_t index) {
  Level& level = levels_[index];
  const bool is_solved = level.version == point_.version();
  if (is_solved && level.local.covers(wanted)) return &level.local;

  level.version = 0;
  bool finite = false;
  if (index + 1 == depth()) {
    finite = gather(level, wanted);
  } else if (Level& inner = levels_[index + 1]; is_solved || solve_inner(inner)) {
    finite = inner.setup.criterion == level.setup.criterion ? reduce(level, wanted)
                                                            : follow_inner(level, wanted);
  }
  if (!finite) return nullptr;
  level.version = point_.version();
  if ((wanted & NESTIM_HESSIAN) && !level.local.has_curvature() && !difference_gradient(level))
    return nullptr;
  return &level.local;
}

// The criterion itself, in the chain's variables and their coordinates.
bool Chain::gather(Level& level, unsigned wanted) {
  const Local* raw = level.setup.criterion->evaluate(point_, wanted);
  if (!raw) return false;
  Local& local = level.local;
  const std::size_t size = local.size;
  local.held = wanted;
  local.value = raw->value;
  local.rounding = raw->rounding;
  for (std::size_t i = 0; wanted && i < size; ++i) {
    slopes_[i] = point_.slope(order_[i]);
    local.gradient[i] = raw->gradient[order_[i]] * slopes_[i];
  }
  for (std::size_t i = 0; (wanted & NESTIM_HESSIAN) && i < size; ++i) {
    const double* const from = &raw->hessian[order_[i] * raw->size];
    double* const to = &local.hessian[i * size];
    for (std::size_t j = 0; j < size; ++j) to[j] = from[order_[j]] * slopes_[i] * slopes_[j];
    if (point_.axis(order_[i]).logarithmic) to[i] += local.gradient[i];
  }
  if (!(wanted & NESTIM_ROOT)) return true;
  const MatrixView root = local.root_matrix();
  select_root(raw->root_matrix(), raw->size, order_, root, scratch_.data());
  for (std::size_t i = 0; i < size; ++i)
    for (std::size_t j = i; j < size; ++j) root(i, j) *= slopes_[j];
  return std::isfinite(dot(local.root.data(), local.root.data(), local.root.size()));
}

// Variables that a bound holds do not follow the outer ones.
void Chain::eliminate(Level& level) {
  level.free.clear();
  for (std::size_t i = 0; i < level.count; ++i) {
    const std::size_t coefficient = order_[level.first + i];
    const double slope = level.local.gradient[i];
    if (!(std::abs(point_.u(coefficient) - point_.axis(coefficient).end(-slope).u) < 1e-9))
      level.free.push_back(i);
  }
  Elimination& elimination = level.elimination;
  elimination.run(level.local, level.free, level.outer);
  const auto spread = [&](double* result) {
    std::fill_n(result, level.count, 0.0);
    for (std::size_t i = 0; i < elimination.kept().size(); ++i)
      result[elimination.kept()[i]] = scratch_[i];
  };
  elimination.step(scratch_.data());
  spread(level.step.data());
  for (std::size_t j = 0; j < level.outer.size(); ++j) {
    elimination.sensitivity(j, scratch_.data());
    spread(&level.sensitivity[j * level.count]);
  }
}

bool Chain::reduce(Level& level, unsigned wanted) {
  Level& inner = levels_[level.index + 1];
  const unsigned curvature = wanted & NESTIM_ROOT ? with_root : with_hessian;
  if (!evaluate(wanted ? curvature : 0, inner.index)) return false;
  Local& local = level.local;
  local.held = 0;
  local.value = inner.local.value;
  local.rounding = inner.local.rounding;
  const bool eliminated = inner.local.has_curvature();
  if (eliminated) {
    eliminate(inner);
    inner.elimination.reduce(local);
    const double gain = inner.elimination.gain();
    // Where the framework's own search has stalled, as at a corner, the model is false.
    const bool has_stalled = !inner.setup.named && !inner.claim.success;
    if ((gain < trusted_gain && !has_stalled) ||
        (local.held & NESTIM_ROOT && !inner.setup.named && !inner.frame))
      local.value -= gain;
  }
  if (!level.setup.minimizer || local.value <= level.least_value) {
    level.least_value = local.value;
    remember(inner, eliminated);
  }
  return true;
}

// The outer criterion is not stationary in the inner variables, so it feels their error in first
// order, and its gradient must follow how their optimum moves.
bool Chain::follow_inner(Level& level, unsigned wanted) {
  for (std::size_t index = level.index + 1; index < depth(); ++index) {
    if (!evaluate(with_hessian, index)) return false;
    eliminate(levels_[index]);
  }
  std::vector<double>& moves = level.spare_gradient;
  moves.assign(order_.size(), 0);
  for (std::size_t index = level.index + 1; index < depth(); ++index) {
    const Level& inner = levels_[index];
    const bool is_rounding_off = inner.elimination.gain() < 1e-8;
    for (std::size_t i = 0; i < inner.count; ++i) {
      double& moved = moves[inner.first + i] = is_rounding_off ? inner.step[i] : 0;
      for (std::size_t j = 0; j < inner.outer.size(); ++j)
        moved += inner.sensitivity[j * inner.count + i] * moves[inner.first + inner.count + j];
      const std::size_t coefficient = order_[inner.first + i];
      point_.move(coefficient, point_.axis(coefficient).clamp(point_.u(coefficient) + moved));
    }
  }

  const Local* raw = level.setup.criterion->evaluate(point_, wanted & NESTIM_GRADIENT);
  if (!raw) return false;
  Local& local = level.local;
  local.held = wanted & NESTIM_GRADIENT;
  local.value = raw->value;
  local.rounding = 10 * raw->rounding;
  if (!level.setup.minimizer || local.value <= level.least_value) {
    level.least_value = local.value;
    remember(levels_[level.index + 1], true);
  }
  if (!wanted) return true;
  std::vector<double>& gradient = level.spare_gradient;
  for (std::size_t i = 0; i < order_.size(); ++i)
    gradient[i] = raw->gradient[order_[i]] * point_.slope(order_[i]);
  for (std::size_t index = depth() - 1; index > level.index; --index) {
    const Level& inner = levels_[index];
    for (std::size_t j = 0; j < inner.outer.size(); ++j)
      gradient[inner.first + inner.count + j] +=
          dot(&inner.sensitivity[j * inner.count], &gradient[inner.first], inner.count);
  }
  std::copy_n(&gradient[level.first], local.size, local.gradient.begin());
  return true;
}

// The exact Hessian through a different criterion would need third derivatives.
bool Chain::difference_gradient(Level& level) {
  constexpr double step = 1e-4;
  const std::size_t size = level.local.size;
  std::vector<double>& columns = level.spare_hessian;
  columns.assign(size * size, 0);
  point_.save(level.saved);
  const double value = level.local.value;
  columns.insert(columns.end(), level.local.gradient.begin(), level.local.gradient.end());
  bool finite = true;
  for (std::size_t i = 0; finite && i < size; ++i) {
    const std::size_t coefficient = order_[level.first + i];
    for (const double side : {-1.0, 1.0}) {
      point_.move(coefficient, point_.u(coefficient) + side * step);
      const Local* beside = evaluate(NESTIM_GRADIENT, level.index);
      finite = finite && beside;
      for (std::size_t j = 0; finite && j < size; ++j)
        columns[i * size + j] += side * beside->gradient[j] / (2 * step);
      point_.restore(level.saved);
    }
  }
  level.version = finite ? point_.version() : 0;
  level.local.held = with_hessian;
  level.local.value = value;
  for (std::size_t i = 0; i < size; ++i) {
    level.local.gradient[i] = columns[size * size + i];
    for (std::size_t j = 0; j < size; ++j)
      level.local.hessian[i * size + j] = (columns[i * size + j] + columns[j * size + i]) / 2;
  }
  return finite;
}

}  // namespace nestim
