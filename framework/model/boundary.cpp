#include <bit>
#include <numeric>

#include <fmt/format.h>

#include <nestim/model/boundary.hpp>
#include <nestim/model/problem/refusal.hpp>

namespace nestim {
namespace {

using EndKind = SupportEnd::Kind;

// Doubles are in the order of these, so halving them finds a threshold exactly.
std::int64_t rank_of(double x) {
  const auto bits = std::bit_cast<std::int64_t>(std::abs(x));
  return x < 0 ? -bits : bits;
}
double of_rank(std::int64_t rank) {
  return std::copysign(std::bit_cast<double>(std::abs(rank)), static_cast<double>(rank));
}

// The value of argument k below which there is a pole however large the others are.
double threshold_of(const Distribution& distribution, Side side, std::size_t k) {
  Vector values;
  for (const nestim_parameter& each : distribution.parameters())
    values.push_back(std::nextafter(each.upper, each.lower));
  const auto has_pole_at = [&](std::int64_t rank) {
    values[k] = of_rank(rank);
    return distribution.contact(side, values.data()) == Contact::pole;
  };
  auto low = rank_of(distribution.parameters()[k].lower) + 1;
  auto high = rank_of(values[k]);
  if (high <= low || !has_pole_at(low) || has_pole_at(high)) return -infinity;
  while (low + 1 < high) {
    const std::int64_t middle = std::midpoint(low, high);
    (has_pole_at(middle) ? low : high) = middle;
  }
  return of_rank(high);
}

const char* beyond(Side side, bool is_closed) {
  if (is_closed) return side == Side::lower ? "below" : "above";
  return side == Side::lower ? "not above" : "not below";
}

std::string outside_constant_end(const Problem& problem, const Sample& sample, Side side) {
  const std::string& family = problem.distribution.name;
  const double end = problem.distribution.end(side).value;
  const bool is_closed = problem.distribution.end(side).is_closed;
  const std::string rows = rows_outside(sample, side, end, is_closed);
  if (side == Side::lower && end == 0 && is_closed)
    return fmt::format("A value is negative {}, outside the support of {}.", rows, family);
  if (side == Side::lower && end == 0 && problem.distribution.shifted())
    return fmt::format(
        "A value is zero or negative {}, outside the support of {}, which is positive. Try "
        "shifted-{}, or give `resolution` if zeros come from rounding.",
        rows, family, family);
  return fmt::format(
      "A value is {} {} {}, and so is outside the support of {}. Give `resolution` if that comes "
      "from rounding.",
      beyond(side, is_closed), end, rows, family);
}

}  // namespace

Boundary::Boundary(const Problem& problem, const Observations& observations)
    : problem_(problem),
      observations_(observations),
      limits_(observations.layout().coefficients.size()) {}

std::optional<std::string> Boundary::bind(const Sample& sample) {
  for (const Side side : both_sides)
    if (auto fault = bind_end(sample, side)) return fault;
  return std::nullopt;
}

bool Boundary::has_pivots(Side side) const {
  const SupportEnd& end = problem_.distribution.end(side);
  return end.kind == EndKind::parameter && problem_.arguments[end.parameter].is_plain() &&
         problem_.parameters[problem_.arguments[end.parameter].parameter].pivot.has_value();
}

// `nearest` is the value next to it, with the sign of the way inward.
static std::optional<std::string> fault_of_pivot(const SupportEnd& end, Side side,
                                                 const Sample& sample, const Parameter& pivot,
                                                 double nearest, const std::string* level) {
  const double sign = inward(side);
  const double farthest =
      pivot.fixed.value_or(side == Side::lower ? pivot.bounds.lower : pivot.bounds.upper);
  // A free end is searched in the logarithm of its gap, and so needs one.
  const bool may_touch = end.is_closed && pivot.fixed;
  if (nearest > sign * farthest || (may_touch && nearest == sign * farthest)) return std::nullopt;
  const char* const bound = side == Side::lower ? "lower bound" : "upper bound";
  return fmt::format(
      "A value is {} {}, the {} of {}, {}and so is outside the support. Move that limit, or "
      "leave such rows out with `where`.",
      beyond(side, may_touch), farthest, pivot.fixed ? "fixed value" : bound,
      level ? *level : pivot.name,
      level ? "" : rows_outside(sample, side, farthest, may_touch) + ", ");
}

std::optional<std::string> Boundary::bind_end(const Sample& sample, Side side) {
  const SupportEnd& end = problem_.distribution.end(side);
  const bool is_pivot = has_pivots(side);
  if (end.kind != EndKind::constant && !is_pivot) return std::nullopt;
  const std::size_t index = is_pivot ? problem_.arguments[end.parameter].parameter : 0;
  const double sign = inward(side);

  // Values are measured from the least of them wherever they can be, and it is then known.
  double nearest = sign * observations_.least();
  if (side == Side::upper || (is_pivot && observations_.anchor() != index)) {
    nearest = infinity;
    for (const auto& cell : observations_.layout().cells)
      if (is_pivot) limits_[cell[index]] = sign * infinity;
    for (const Segment& segment : observations_.observed_segments()) {
      double own = infinity;
      for (const double x : segment.limits_for(side)) own = std::min(own, sign * x);
      nearest = std::min(nearest, own + sign * observations_.origin_of_cell(segment.cell));
      double& limit = limits_[observations_.layout().cells[segment.cell][index]];
      if (is_pivot) limit = sign * std::min(sign * limit, own);
    }
  }

  if (!is_pivot) {
    if (nearest > sign * end.value || (end.is_closed && nearest == sign * end.value))
      return std::nullopt;
    return outside_constant_end(problem_, sample, side);
  }
  if (problem_.parameters[index].levels.empty())
    return fault_of_pivot(end, side, sample, problem_.parameters[index], nearest, nullptr);
  for (const auto& cell : observations_.layout().cells) {
    const std::size_t i = cell[index];
    const Coefficient& level = observations_.layout().coefficients[i];
    if (auto fault = fault_of_pivot(end, side, sample, settled_parameter(problem_, level),
                                    sign * (limits_[i] + observations_.origin(i)), &level.name))
      return fault;
  }
  return std::nullopt;
}

bool Boundary::is_pivot_of(const Segment& segment, std::size_t pivot) const {
  const Layout& layout = observations_.layout();
  return layout.cells[segment.cell][layout.coefficients[pivot].parameter] == pivot;
}

double Boundary::units_at_limit(std::size_t pivot) const {
  double units = 0;
  for (const Segment& segment : observations_.observed_segments()) {
    if (segment.known != Known::exactly || !is_pivot_of(segment, pivot)) continue;
    for (std::size_t i = 0; i < segment.count; ++i)
      if (segment.x[i] == limit(pivot)) units += segment.weight(i);
  }
  return units;
}

double Boundary::gap_to_next(std::size_t pivot) const {
  const nestim_sample& values = observations_.summary();
  const double sign = inward(side_of(pivot));
  double least = infinity;
  for (const double x : std::span(values.x, values.rows))
    if (const double gap = sign * (x - limit(pivot)); gap > 0) least = std::min(least, gap);
  return least;
}

std::vector<double> Boundary::breakpoints(std::size_t pivot) const {
  std::vector<double> ends;
  for (const Segment& segment : observations_.segments()) {
    if (segment.known == Known::exactly || !is_pivot_of(segment, pivot)) continue;
    const Side far = side_of(pivot) == Side::lower ? Side::upper : Side::lower;
    std::ranges::copy_if(segment.limits_for(far), std::back_inserter(ends),
                         [&](double end) { return gap(pivot, end) > 0; });
  }
  std::ranges::sort(ends, {}, [&](double end) { return gap(pivot, end); });
  ends.erase(std::unique(ends.begin(), ends.end()), ends.end());
  return ends;
}

// Where the end differs between rows, any row may be the nearest.
bool Boundary::can_meet_exact_value(Side side) const {
  std::array nearest{infinity, infinity};  // of the other rows, and of the exact ones
  for (const Segment& segment : observations_.observed_segments()) {
    double& least = nearest[segment.known == Known::exactly ? 1 : 0];
    for (const double x : segment.limits_for(side)) least = std::min(least, inward(side) * x);
  }
  return nearest[1] < infinity &&
         (nearest[1] <= nearest[0] || problem_.has_curves() || problem_.has_factors());
}

double Boundary::wall_threshold(std::size_t coefficient) const {
  const std::optional<std::size_t> argument = parameter(coefficient).argument;
  double threshold = -infinity;
  for (const Side side : both_sides)
    if (argument && problem_.distribution.end(side).kind == EndKind::function)
      if (const double own = threshold_of(problem_.distribution, side, *argument);
          own > threshold && can_meet_exact_value(side))
        threshold = own;
  return threshold;
}

double Boundary::pole_threshold(std::size_t coefficient) const {
  const Distribution& distribution = problem_.distribution;
  for (std::size_t k = thresholds_.size(); k < problem_.arguments.size(); ++k) {
    double& threshold = thresholds_.emplace_back(-infinity);
    for (const Side side : both_sides)
      if (distribution.end(side).kind == EndKind::parameter)
        threshold = std::max(threshold, threshold_of(distribution, side, k));
  }
  const std::optional<std::size_t> argument = parameter(coefficient).argument;
  return argument ? thresholds_[*argument] : -infinity;
}

// Calls body(limits of the rows, side, columns) for each block of rows at each end that moves. The
// columns hold the end, with its derivatives in the arguments.
template <class Body>
bool Boundary::each_end(Density& density, const double* theta, unsigned order, Body body) const {
  std::vector<double> columns(column_count(problem_.arguments.size(), 2) * block_rows);
  bool is_finite = true;
  const auto take = [&](const Segment& segment, std::size_t first, std::size_t count) {
    for (const Side side : both_sides) {
      const SupportEnd& end = problem_.distribution.end(side);
      if (end.kind == EndKind::none || end.kind == EndKind::constant ||
          segment.limits_for(side).empty())
        continue;
      const auto limits = segment.limits_for(side).subspan(first - segment.first, count);
      if (end.kind == EndKind::function) {
        is_finite &= problem_.distribution.end_rows(
            side, density.arguments().block(limits.data(), count), order, columns.data());
      } else {
        for (std::size_t at = 0; at < columns.size(); at += block_rows)
          std::fill_n(&columns[at], count, at == (1 + end.parameter) * block_rows ? 1 : 0);
        for (std::size_t row = 0; row < count; ++row)
          columns[row] = density.arguments().value(end.parameter, row);
      }
      body(limits, side, columns.data());
    }
  };
  return density.each_block(theta, order, take) && is_finite;
}

double Boundary::least_gap(Density& density, const double* theta) const {
  double least = infinity;
  each_end(density, theta, 0, [&](std::span<const double> limits, Side side, const double* end) {
    if (has_pivots(side)) return;
    for (std::size_t row = 0; row < limits.size(); ++row)
      least = std::min(least, inward(side) * (limits[row] - end[row]));
  });
  return least;
}

bool Boundary::add_barrier(Density& density, const double* theta, double margin,
                           nestim_evaluation& total) const {
  const unsigned order = order_of(total);
  const std::size_t count = problem_.arguments.size();
  const auto add = [&](std::span<const double> limits, Side side, double* columns) {
    const double sign = inward(side);
    for (std::size_t row = 0; row < limits.size(); ++row) {
      const auto at = [&](std::size_t column) -> double& {
        return columns[column * block_rows + row];
      };
      const double nearness = 1 / (sign * (limits[row] - at(0)));
      at(0) = margin * nearness * margin * nearness;
      const double slope = 2 * sign * at(0) * nearness;
      const double bend = 3 * sign * slope * nearness;
      for (std::size_t i = 0; order > 1 && i < count; ++i)
        for (std::size_t j = 0; j <= i; ++j)
          at(second_column(count, i, j)) =
              nearness == 0 ? 0
                            : slope * at(second_column(count, i, j)) + bend * at(1 + i) * at(1 + j);
      for (std::size_t i = 0; order > 0 && i < count; ++i)
        at(1 + i) = nearness == 0 ? 0 : slope * at(1 + i);
    }
    density.arguments().clear_totals();
    density.arguments().accumulate(columns, limits.size(), order);
    density.arguments().add_to(total, density.size(), 1);
  };
  return each_end(density, theta, order, add);
}

}  // namespace nestim
