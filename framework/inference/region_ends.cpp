#include <algorithm>
#include <cmath>

#include <nestim/inference/region_ends.hpp>
#include <nestim/sdk/dense.hpp>

namespace nestim {

bool RegionEnds::suit(Solver& solver) {
  Criterion& criterion = solver.estimation().criterion();
  return solver.diagnosis().status == Status::converged && solver.diagnosis().findings.empty() &&
         !criterion.constraints() && criterion.knots().empty();
}

RegionEnds::RegionEnds(Solver& solver, const Region& region, const Contour& contour)
    : criterion_(solver.estimation().criterion()),
      region_(region),
      contour_(contour),
      height_(contour.quadratic_rise(contour.rise)),
      moving_(region.space.moving()),
      optimum_(station_at(solver.conclusion().at.theta)) {}

std::optional<RegionEnds::Station> RegionEnds::station_at(const Vector& theta) {
  const Quadratic* const there = criterion_.evaluate(theta, with_hessian);
  if (!there) return std::nullopt;
  const std::size_t size = moving_.size();
  const double rise = there->value - contour_.base;
  Station station{theta, there->value, contour_.quadratic_rise(rise),
                  std::vector<double>(size * size), Vector(size)};
  const double stretch = std::exp(2 * rise / contour_.terms);  // the slope of quadratic_rise
  const HessianView hessian = there->hessian_matrix();
  const MatrixView root{station.root.data(), size};
  const auto slope = [&](std::size_t i) { return region_.space[i].slope_at(theta[i]); };
  Vector diagonal(size);
  for (std::size_t row = 0; row < size; ++row) {
    const std::size_t i = moving_[row];
    station.slopes[row] = stretch * there->gradient[i] * slope(i);
    for (std::size_t column = row; column < size; ++column) {
      const std::size_t j = moving_[column];
      root(row, column) =
          stretch * slope(i) * slope(j) *
          (hessian(i, j) + 2 * there->gradient[i] * there->gradient[j] / contour_.terms);
    }
    if (region_.space[i].is_logarithmic) root(row, row) += station.slopes[row];
    diagonal[row] = root(row, row);
  }
  if (!cholesky(root, size, size)) return std::nullopt;
  for (std::size_t row = 0; row < size; ++row)
    if (!(root(row, row) * root(row, row) > lost_pivot * diagonal[row])) return std::nullopt;
  solve_upper_transposed(root, size, station.slopes.data());
  return station;
}

std::optional<RegionEnds::Move> RegionEnds::move_from(Station& station, Target& target,
                                                      double direction) const {
  const std::size_t size = moving_.size();
  Vector gradient;
  Move move{.step = Vector(size), .from = target.evaluate(station.theta, gradient)};
  Vector normal(size);
  for (std::size_t k = 0; k < gradient.size(); ++k) {
    const std::size_t i = target.inputs()[k];
    const auto row = static_cast<std::size_t>(std::ranges::find(moving_, i) - moving_.begin());
    if (row < size) normal[row] = gradient[k] * region_.space[i].slope_at(station.theta[i]);
  }
  solve_upper_transposed(MatrixView{station.root.data(), size}, size, normal.data());
  const double room =
      2 * (height_ - station.rise) + dot(station.slopes.data(), station.slopes.data(), size);
  move.multiplier = direction * std::sqrt(room / dot(normal.data(), normal.data(), size));
  for (std::size_t row = 0; row < size; ++row)
    move.step[row] = move.multiplier * normal[row] - station.slopes[row];
  move.length = dot(move.step.data(), move.step.data(), size);
  move.to = move.from + dot(normal.data(), move.step.data(), size);
  return std::isfinite(move.to) ? std::optional(move) : std::nullopt;
}

std::optional<RegionEnds::Station> RegionEnds::station_after(Station& station, Move move) {
  solve_upper(MatrixView{station.root.data(), moving_.size()}, moving_.size(), move.step.data());
  Vector theta = station.theta;
  for (std::size_t row = 0; row < moving_.size(); ++row) {
    const Transform& axis = region_.space[moving_[row]];
    const double u = axis.u_at(theta[moving_[row]]) + move.step[row];
    if (u != axis.clamp(u)) return std::nullopt;
    theta[moving_[row]] = axis.theta_at(u);
  }
  if (!region_.has_own_labelling(theta) ||
      (region_.stray_test && region_.stray_test(theta) != Stray::not_at_all))
    return std::nullopt;
  return station_at(theta);
}

std::optional<End> RegionEnds::find(Target& target, double direction) {
  // Squares of steps, as shares of that from the optimum. The last one is taken unchecked, and
  // leaves less than its square.
  constexpr double last_share = 4e-6;
  constexpr double near_share = 0.1;
  constexpr double slowest_shrinking = 0.5;
  std::optional<Station> station = optimum_;
  std::optional<Move> move = station ? move_from(*station, target, direction) : std::nullopt;
  if (!move) return std::nullopt;
  const double origin = move->from;
  std::optional<Station>& last = last_[direction < 0 ? 0 : 1];
  if (const auto onward = last ? move_from(*last, target, direction) : std::nullopt;
      onward && onward->length < near_share * 2 * height_) {
    station = last;
    move = onward;
  }
  while (move->length > last_share * 2 * height_) {
    const double before = move->length;
    station = station_after(*station, *move);
    move = station ? move_from(*station, target, direction) : std::nullopt;
    if (!move || !(move->length < slowest_shrinking * before)) return std::nullopt;
  }
  const Interval range = target.range();
  if (!(direction * (move->to - origin) > 0 && move->to > range.lower && move->to < range.upper))
    return std::nullopt;
  End end{End::Kind::crossing, move->to, {}};
  end.last.theta = station->theta;
  end.last.theta.push_back(end.last.t = move->from);
  end.last.value = station->value;
  end.last.slope = 1 / move->multiplier;
  last = std::move(station);
  return end;
}

}  // namespace nestim
