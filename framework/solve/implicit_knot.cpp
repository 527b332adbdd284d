#include <numeric>

#include <nestim/solve/implicit_knot.hpp>

namespace nestim {

ImplicitKnot::ImplicitKnot(Estimation& estimation, const Switch& its_switch, const Space& space,
                           const Vector& theta)
    : AugmentedFunction(estimation.criterion(), estimation.criterion().size()),
      model_(estimation.model()),
      switch_(its_switch),
      knot_(model_.layout().cells[0][its_switch.parameter()]),
      start_{space, theta},
      plain_(size(), false) {
  if (space[knot_].is_held) return;
  for (const std::size_t i : model_.free())
    if (switch_.holds(model_.layout().coefficients[i].parameter)) inputs_.push_back(i);
  std::vector<std::pair<double, std::size_t>> found;
  for (std::size_t row = 0; row < model_.observations().rows(); ++row)
    if (const double value = switch_.breakpoint(model_, row, theta.data()); std::isfinite(value))
      found.emplace_back(value, row);
  std::ranges::sort(found);
  std::vector<double> values;
  for (const auto& [value, row] : found) {
    if (!values.empty() && value == values.back()) continue;
    values.push_back(value);
    rows_.push_back(row);
  }
  if (!exists()) return;
  ranks_.resize(rows_.size());
  std::iota(ranks_.begin(), ranks_.end(), 0.0);

  const std::size_t gap = gap_at(
      static_cast<double>(std::ranges::upper_bound(values, theta[knot_]) - values.begin()) - 1);
  start_.theta[knot_] =
      ranks_[gap] + (theta[knot_] - values[gap]) / (values[gap + 1] - values[gap]);
  start_.space[knot_] = {};
}

// Beyond the ends, the ranks go on as they are in the last gap.
std::size_t ImplicitKnot::gap_at(double rank) const {
  return static_cast<std::size_t>(std::clamp(rank, 0.0, ranks_.back() - 1));
}

double ImplicitKnot::coefficient_at(const Vector& ranked, std::size_t gap) const {
  return std::lerp(switch_.breakpoint(model_, rows_[gap], ranked.data()),
                   switch_.breakpoint(model_, rows_[gap + 1], ranked.data()),
                   ranked[knot_] - ranks_[gap]);
}

Vector ImplicitKnot::unranked(Vector ranked) const {
  ranked[knot_] = coefficient_at(ranked, gap_at(ranked[knot_]));
  return ranked;
}

bool ImplicitKnot::add(const double* ranked, nestim_evaluation& total) {
  // Of a large change. Most switches are linear in each coefficient, and differences then exact.
  constexpr double difference = 1e-4;
  // So far into its gap, rounding leaves each row on its own side of the switch.
  constexpr double clearance = 1e-9;

  Vector point(ranked, ranked + size());
  const double rank = std::round(point[knot_]);
  if (std::abs(point[knot_] - rank) < clearance)
    point[knot_] = rank + std::copysign(clearance, point[knot_] - rank);
  const Vector theta = unranked(point);
  const Interval bounds = model_.parameter(knot_).bounds;
  nestim_evaluation plain = plain_.start(total.wanted);
  if (!(theta[knot_] >= bounds.lower && theta[knot_] <= bounds.upper) ||
      !base().add(theta.data(), plain))
    return false;
  total.value += plain.value;
  total.rounding += plain.rounding;
  if (!total.wanted) return true;

  Vector steps(size());
  for (const std::size_t i : inputs_)
    steps[i] = difference * std::max(std::abs(start_.space[i].scale), std::abs(point[i]));
  const auto beside = [&](std::size_t i, double along_i, std::size_t j, double along_j) {
    Vector moved = point;
    moved[i] += along_i * steps[i];
    moved[j] += along_j * steps[j];
    return coefficient_at(moved, gap_at(point[knot_]));
  };
  // The chain rule, with the slope of the coefficient in each variable.
  Vector slopes(size());
  for (const std::size_t i : inputs_)
    slopes[i] = (beside(i, 1, i, 0) - beside(i, -1, i, 0)) / (2 * steps[i]);
  const double push = plain_.gradient[knot_];
  for (std::size_t i = 0; i < size(); ++i)
    total.gradient[i] += (i == knot_ ? 0 : plain_.gradient[i]) + push * slopes[i];
  if (!(total.wanted & NESTIM_HESSIAN)) return true;

  const MatrixView hessian{plain_.hessian.data(), size()};
  for (std::size_t i = 0; i < size(); ++i) {
    for (std::size_t j = 0; j < size(); ++j) {
      double entry = hessian(knot_, knot_) * slopes[i] * slopes[j];
      if (i != knot_) entry += hessian(i, knot_) * slopes[j];
      if (j != knot_) entry += hessian(j, knot_) * slopes[i];
      if (i != knot_ && j != knot_) entry += hessian(i, j);
      if (steps[i] > 0 && steps[j] > 0)
        entry +=
            push / (4 * steps[i] * steps[j]) *
            (beside(i, 1, j, 1) - beside(i, 1, j, -1) - beside(i, -1, j, 1) + beside(i, -1, j, -1));
      total.hessian[i * size() + j] += entry;
    }
  }
  return true;
}

}  // namespace nestim
