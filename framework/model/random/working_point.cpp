#include <algorithm>
#include <cmath>
#include <utility>

#include <nestim/model/random/centring.hpp>
#include <nestim/model/random/hyper_dual.hpp>
#include <nestim/model/random/working_point.hpp>

namespace nestim {
namespace {

// Both are too little to show in a value.
constexpr double least_shrinkage = 1e-12;
constexpr double floor_of_pivot = 1e-13;

std::size_t in_triangle(std::size_t i, std::size_t j) { return i * (i + 1) / 2 + j; }

// In place, from a packed triangle with the sds on its diagonal and the correlations below.
// Returns the least pivot.
double make_root(std::vector<HyperDual>& entries, std::size_t size, WorkingPoint::Take take) {
  const double margin = std::max(take.margin, least_shrinkage);
  std::vector<HyperDual> sds;
  double least = 1;
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      HyperDual& entry = entries[in_triangle(i, j)];
      if (j == i) sds.push_back(entry);
      HyperDual rest = j == i ? HyperDual{1} : entry * HyperDual{1 - margin};
      for (std::size_t k = 0; k < j; ++k)
        rest = rest - entries[in_triangle(i, k)] * entries[in_triangle(j, k)];
      if (j < i) {
        entry = rest * entries[in_triangle(j, j)].power(-1);
        continue;
      }
      least = std::min(least, rest.value);
      if (rest.value < 0 && i + 1 == size) rest = rest * HyperDual{take.on_edge ? 0.0 : -1.0};
      rest.value += floor_of_pivot;
      entry = rest.power(0.5);
    }
  }
  for (std::size_t i = 0; i < size; ++i)
    for (std::size_t j = 0; j <= i; ++j)
      entries[in_triangle(i, j)] = entries[in_triangle(i, j)] * sds[i];
  return least;
}

}  // namespace

WorkingPoint::WorkingPoint(const Problem& problem, const Observations& observations,
                           const double* theta, Take take)
    : phi_(theta, theta + observations.layout().coefficients.size()) {
  const Layout& layout = observations.layout();
  for (std::size_t i = 0; i < phi_.size(); ++i) {
    const std::size_t parameter = layout.coefficients[i].parameter;
    const WorkingScale scale{problem.parameters[parameter].domain};
    if (scale.is_identity() || !is_random(problem, parameter)) continue;
    const auto [value, slope, curvature] = scale.to_working(theta[i] + observations.origin(i));
    phi_[i] = value;
    blocks_.push_back({{i}, {slope}, {curvature}});
  }
  for (const RandomTerm& term : problem.random->terms)
    if (term.correlated > 0) add_correlated(term, layout.cells[0], take);
  if (const Centring* const centring = observations.centring()) add_shears(*centring, layout);
}

// Derivatives are carried back through them in the opposite order.
void WorkingPoint::add_shears(const Centring& centring, const Layout& layout) {
  const std::ptrdiff_t first = std::ssize(blocks_);
  for (const auto& [taker, giver, factor] : centring.shears()) {
    std::vector<bool> has_taken(phi_.size());
    for (const std::vector<std::size_t>& cell : layout.cells) {
      if (has_taken[cell[taker]]) continue;
      has_taken[cell[taker]] = true;
      phi_[cell[taker]] = std::fma(factor, phi_[cell[giver]], phi_[cell[taker]]);
      blocks_.push_back({{cell[taker], cell[giver]}, {1, factor, 0, 1}, {}});
    }
  }
  std::reverse(blocks_.begin() + first, blocks_.end());
}

void WorkingPoint::add_correlated(const RandomTerm& term, const std::vector<std::size_t>& cell,
                                  Take take) {
  Block& block = blocks_.emplace_back();
  for (std::size_t i = 0; i < term.correlated; ++i)
    for (std::size_t j = 0; j <= i; ++j) block.places.push_back(cell[term.spread(i, j)]);
  const std::size_t size = block.places.size();
  block.slopes.resize(size * size);
  block.curvatures.resize(size * size * size);
  std::vector<HyperDual> entries(size);
  for (std::size_t a = 0; a < size; ++a) {
    for (std::size_t b = 0; b <= a; ++b) {
      for (std::size_t k = 0; k < size; ++k) entries[k] = {phi_[block.places[k]]};
      entries[a].first = entries[b].second = 1;
      least_pivot_ = std::min(least_pivot_, make_root(entries, term.correlated, take));
      for (std::size_t k = 0; k < size; ++k) {
        block.slopes[k * size + a] = entries[k].first;
        block.curvatures[(k * size + a) * size + b] = entries[k].mixed;
        block.curvatures[(k * size + b) * size + a] = entries[k].mixed;
      }
    }
  }
  for (std::size_t k = 0; k < size; ++k) phi_[block.places[k]] = entries[k].value;
}

bool WorkingPoint::exists() const {
  return std::ranges::all_of(phi_, [](double x) { return std::isfinite(x); });
}

void WorkingPoint::carry_back(MarginalSum& sum, const std::vector<bool>& is_constant) const {
  const std::size_t size = sum.gradient.size();
  const std::size_t lines = sum.hessian.empty() ? 0 : size;
  for (std::size_t i = 0; i < size; ++i) {
    if (!is_constant[i]) continue;
    sum.gradient[i] = 0;
    for (std::size_t j = 0; j < lines; ++j)
      sum.hessian[i * size + j] = sum.hessian[j * size + i] = 0;
  }
  if (size == 0) return;

  std::vector<double> before;
  for (const auto& block : blocks_) {
    const std::size_t count = block.places.size();
    const auto carry = [&](double* line, std::size_t stride) {
      before.clear();
      for (const std::size_t place : block.places)
        before.push_back(std::exchange(line[place * stride], 0));
      for (std::size_t k = 0; k < count * count; ++k)
        line[block.places[k % count] * stride] += before[k / count] * block.slopes[k];
    };
    for (std::size_t i = 0; i < lines; ++i) carry(&sum.hessian[i * size], 1);
    for (std::size_t i = 0; i < lines; ++i) carry(&sum.hessian[i], size);
    carry(sum.gradient.data(), 1);
    for (std::size_t k = 0; lines > 0 && k < block.curvatures.size(); ++k)
      sum.hessian[block.places[k / count % count] * size + block.places[k % count]] +=
          before[k / (count * count)] * block.curvatures[k];
  }
}

}  // namespace nestim
