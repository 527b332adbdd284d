#include <algorithm>
#include <cmath>
#include <numbers>

#include <nestim/model/random/lattice.hpp>
#include <nestim/sdk/dense.hpp>

namespace nestim {
namespace {

// With more axes, each digit costs more points.
struct LatticeEffort {
  double step;       // in sds of the narrowest mode. For a normal density the error is below 1e-10
  double depth;      // below the peak, where points no longer count
  double tolerance;  // of the error
  double usual_points;
};
constexpr std::array<LatticeEffort, Lattice::most_axes> lattice_efforts{
    {{0.6, 25, 1e-9, 300}, {0.7, 21, 1e-7, 2000}, {0.8, 17, 1e-5, 8000}}};

}  // namespace

std::size_t Lattice::most_points() const {
  constexpr double times_usual = 20;
  return static_cast<std::size_t>(times_usual * lattice_efforts[axes_ - 1].usual_points);
}

void Lattice::stretch(std::size_t axis, double factor) {
  for (std::size_t i = 0; i < axes_; ++i) steps_[i * axes_ + axis] *= factor;
  stretches_[axis] *= factor;
}

void Lattice::lay(const std::vector<GroupMode>& modes) {
  modes_ = &modes;
  axes_ = modes.front().z.size();
  const LatticeEffort& effort = lattice_efforts[axes_ - 1];
  peak_ = std::ranges::max_element(modes, {}, &GroupMode::value)->value;
  steps_ = modes.front().spread;
  std::vector<double> step(axes_);
  for (std::size_t axis = 0; axis < axes_; ++axis) {
    double squares = 0;  // in sds of the deviations, and then of any mode that is narrower
    for (std::size_t i = 0; i < axes_; ++i) {
      step[i] = steps_[i * axes_ + axis];
      squares += step[i] * step[i];
    }
    for (const GroupMode& mode : modes)
      if (mode.log_mass > modes.front().log_mass + std::log(effort.tolerance))
        squares = std::max(squares, mode.squared_length(step));
    stretch(axis, effort.step / std::sqrt(squares));
  }
  stretches_.fill(1);
  was_coarsened_ = false;
  begin();
}

void Lattice::begin() {
  cells_.clear();
  known_.clear();
  visited_ = 0;
  mass_ = 0;
  slopes_ = bends_ = {};
  std::vector<double> place(axes_);
  for (const GroupMode& mode : *modes_) {
    if (mode.value < peak_ - lattice_efforts[axes_ - 1].depth) continue;
    for (std::size_t i = 0; i < axes_; ++i) place[i] = mode.z[i] - modes_->front().z[i];
    solve_upper(MatrixView{steps_.data(), axes_}, axes_, place.data());
    constexpr double farthest = 1e9;
    Cell cell{};
    for (std::size_t i = 0; i < axes_; ++i)
      cell[i] = static_cast<int>(std::lround(std::clamp(place[i], -farthest, farthest)));
    reach(cell);
  }
}

void Lattice::reach(const Cell& cell) {
  constexpr std::uint64_t odd = 0x9e3779b97f4a7c15;  // so that no two cells of one flood collide
  std::uint64_t key = 0;
  for (const int index : cell) key = key * odd + static_cast<std::uint64_t>(index);
  if (known_.insert(key).second) cells_.push_back(cell);
}

bool Lattice::next(std::vector<double>& z) {
  z = modes_->front().z;
  if (visited_ == cells_.size() || visited_ > most_points()) return false;
  const Cell& cell = cells_[visited_++];
  for (std::size_t i = 0; i < axes_; ++i)
    for (std::size_t axis = i; axis < axes_; ++axis) z[i] += steps_[i * axes_ + axis] * cell[axis];
  return true;
}

double Lattice::take(const JointDensity& group) {
  if (!(group.value > peak_ - lattice_efforts[axes_ - 1].depth && group.value < infinity)) return 0;
  const double weight = std::exp(group.value - peak_);
  const std::size_t first = group.first_z();
  mass_ += weight;
  for (std::size_t axis = 0; axis < axes_; ++axis) {
    double slope = 0;
    double bend = 0;
    for (std::size_t i = 0; i <= axis; ++i) {
      const double step = steps_[i * axes_ + axis];
      slope += step * group.gradient[first + i];
      for (std::size_t j = 0; j <= axis; ++j)
        bend += step * steps_[j * axes_ + axis] * group.hessian[packed_at(first + i, first + j)];
    }
    slopes_[axis] += weight * slope;
    bends_[axis] += weight * (bend + slope * slope);
    for (const int side : {-1, 1}) {
      Cell neighbour = cells_[visited_ - 1];
      neighbour[axis] += side;
      reach(neighbour);
    }
  }
  return weight;
}

double Lattice::error_along(std::size_t axis) const {
  constexpr double frequency = 2 * std::numbers::pi;
  return std::hypot(slopes_[axis], bends_[axis] / frequency) / (frequency * mass_);
}

bool Lattice::revise() {
  const LatticeEffort& effort = lattice_efforts[axes_ - 1];
  if (visited_ < cells_.size()) {
    constexpr double most_stretch = 8;  // beyond it the modes are stepped over
    if (stretches_[0] >= most_stretch) return false;
    for (std::size_t axis = 0; axis < axes_; ++axis) stretch(axis, 2);
    was_coarsened_ = true;
    begin();
    return true;
  }
  // At a corner the error falls only as a power of the step, and its last digits are too dear.
  const double dearness = std::max(1.0, static_cast<double>(visited_) / effort.usual_points);
  const double tolerance = effort.tolerance * std::pow(dearness, 4.0 / static_cast<double>(axes_));
  std::array<bool, most_axes> is_coarse{};
  for (std::size_t axis = 0; axis < axes_; ++axis) is_coarse[axis] = error_along(axis) > tolerance;
  const auto count = std::ranges::count(is_coarse, true);
  if (count == 0 || was_coarsened_ || visited_ << count > most_points()) return false;
  for (std::size_t axis = 0; axis < axes_; ++axis)
    if (is_coarse[axis]) stretch(axis, 0.5);
  begin();
  return true;
}

double Lattice::cell_volume() const {
  double volume = 1;
  for (std::size_t axis = 0; axis < axes_; ++axis)
    volume *= steps_[axis * (axes_ + 1)] / std::sqrt(2 * std::numbers::pi);
  return volume;
}

// The points that were left out count too.
double Lattice::error() const {
  double sum = static_cast<double>(visited_) * std::exp(-lattice_efforts[axes_ - 1].depth) / mass_;
  for (std::size_t axis = 0; axis < axes_; ++axis) sum += error_along(axis);
  return visited_ < cells_.size() ? 1 : std::fmin(sum, 1);
}

double Lattice::defect() const {
  double sum = 0;
  for (std::size_t axis = 0; axis < axes_; ++axis)
    sum += std::abs(bends_[axis]) / (mass_ * stretches_[axis] * stretches_[axis]);
  return sum;
}

}  // namespace nestim
