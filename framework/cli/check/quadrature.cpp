// Adaptive Clenshaw-Curtis quadrature. It shares nothing with the SDK's numerical cdf, and a rule
// with a node on each edge of its cell cannot overlook a jump.
#include <algorithm>
#include <cmath>
#include <numbers>

#include <nestim/cli/check/integral.hpp>

namespace nestim::check {
namespace {

constexpr std::size_t cell_intervals = 16;

double node_angle(std::size_t node, std::size_t intervals) {
  return std::numbers::pi * static_cast<double>(node) / static_cast<double>(intervals);
}

// For the interval from 0 to 1.
Values clenshaw_curtis_weights(std::size_t intervals) {
  Values weights(intervals + 1);
  for (std::size_t node = 0; node <= intervals; ++node) {
    double sum = 1;
    for (std::size_t k = 2; k <= intervals; k += 2)
      sum -= (k == intervals ? 1 : 2) * std::cos(node_angle(k * node, intervals)) /
             static_cast<double>(k * k - 1);
    weights[node] = sum / static_cast<double>(node % intervals == 0 ? 2 * intervals : intervals);
  }
  return weights;
}

// The variable t is the log of the distance from an end, the log-odds between two, or else asinh x.
// In it long tails and poles alike fall off exponentially.
struct Axis {
  double lower, upper;

  bool has_both_ends() const { return std::isfinite(upper - lower); }
  double x_at(double t) const {
    if (has_both_ends()) {
      const double gap = (upper - lower) / (1 + std::exp(std::abs(t)));
      return t < 0 ? lower + gap : upper - gap;
    }
    if (lower > -infinity) return lower + std::exp(t);
    return upper < infinity ? upper - std::exp(-t) : std::sinh(t);
  }
  double slope_at(double t) const {
    if (has_both_ends()) return (upper - lower) / (2 + 2 * std::cosh(t));
    if (lower > -infinity) return std::exp(t);
    return upper < infinity ? std::exp(-t) : std::cosh(t);
  }
  // How far x is blurred by rounding, its own and that of the parameters that are taken from it.
  double grain_at(double t) const {
    constexpr double roundings = 64;
    constexpr double usual_parameter = 4;
    return roundings * epsilon *
           (std::abs(x_at(t)) + (lower == 0 || upper == 0 ? 0 : usual_parameter));
  }
};

struct Cell {
  double from, to;  // in t
  Mass mass;
  bool is_settled = false;
};

class Quadrature {
 public:
  Quadrature(const Family& family, const Values& parameters)
      : family_(family),
        parameters_(parameters),
        axis_{family.end(Side::lower, parameters)[0], family.end(Side::upper, parameters)[0]} {
    expect(!std::isnan(axis_.lower) && !std::isnan(axis_.upper), "an end of the support is NaN");
    if (!(axis_.lower < axis_.upper)) throw Infeasible("the support is empty");
  }

  Partition run() {
    spread(-1);
    std::ranges::reverse(cells_);
    spread(1);
    if (cells_.empty()) throw Infeasible("the support is too narrow to resolve");
    refine();

    Partition result{.rest = rest_beyond(cells_.back().to, 1)};
    if (family_.has(Side::lower, NESTIM_END_IS_ATOM)) result.parts.push_back(atom_at(axis_.lower));
    result.parts.push_back({axis_.x_at(cells_[0].from), rest_beyond(cells_[0].from, -1)});
    for (const Cell& cell : cells_) result.parts.push_back({axis_.x_at(cell.to), cell.mass});
    if (family_.has(Side::upper, NESTIM_END_IS_ATOM)) result.parts.push_back(atom_at(axis_.upper));
    result.nan_at = nan_at_;
    return result;
  }

 private:
  // The density in t. One that is not finite counts as nothing: it has overflowed, or is at a pole.
  Values heights(const Values& t) {
    Values x(t.size());
    std::ranges::transform(t, x.begin(), [&](double each) { return axis_.x_at(each); });
    Values result = family_.logs(NESTIM_LOG_PDF, x, parameters_);
    for (std::size_t i = 0; i < t.size(); ++i) {
      if (std::isnan(result[i]) && !(std::abs(nan_at_) < std::abs(x[i]))) nan_at_ = x[i];
      result[i] = std::isfinite(result[i]) ? std::exp(result[i]) * axis_.slope_at(t[i]) : 0;
    }
    return result;
  }

  // The rule of half the nodes gives the error.
  Cell cell_between(double from, double to) {
    constexpr double accuracy = 1e-9;
    constexpr double caution = 10;  // beside a jump or a pole, both rules miss much the same
    static const Values fine = clenshaw_curtis_weights(cell_intervals);
    static const Values coarse = clenshaw_curtis_weights(cell_intervals / 2);
    Values t(fine.size());
    for (std::size_t node = 0; node < t.size(); ++node)
      t[node] = std::lerp(from, to, (1 - std::cos(node_angle(node, cell_intervals))) / 2);
    const Values height = heights(t);
    double mass = 0;
    double rough = 0;
    for (std::size_t node = 0; node < t.size(); ++node) {
      mass += (to - from) * fine[node] * height[node];
      if (node % 2 == 0) rough += (to - from) * coarse[node / 2] * height[node];
    }
    const double middle = t[cell_intervals / 2];
    const double blur = mass * axis_.grain_at(middle) / ((to - from) * axis_.slope_at(middle));
    const double gap = std::abs(mass - rough);
    return {from,
            to,
            {mass, caution * (gap + blur) + negligible_mass},
            !(gap > accuracy * mass + blur + negligible_mass)};
  }

  // Lays cells outwards from 0: even ones where ordinary values lie, and then ever wider ones for
  // as long as they hold anything and rounding can tell them from an end.
  void spread(double direction) {
    constexpr double even_reach = 8;
    constexpr double even_width = 0.5;
    constexpr double reach = 230;  // to 1e100, whose cube is still finite
    double total = 0;
    for (double t = 0; t < reach;) {
      double width = t < even_reach ? even_width : t / 4;
      const auto is_resolved = [&] {
        return axis_.slope_at(direction * (t + width)) > axis_.grain_at(direction * (t + width));
      };
      while (width >= even_width && !is_resolved()) width /= 2;
      if (width < even_width) return;
      const auto [from, to] = std::minmax({direction * t, direction * (t + width)});
      const double mass = cells_.emplace_back(cell_between(from, to)).mass.value;
      total += mass;
      t += width;
      if (t >= even_reach && mass <= negligible_mass * total) return;
    }
  }

  // A round at a time, so that a noisy tail cannot use up the budget before the rest is served.
  void refine() {
    constexpr std::size_t most_cells = 2000;
    constexpr double largest_share = 0.04;  // so that knots lie all through the distribution
    for (std::size_t before = 0; before < cells_.size() && cells_.size() < most_cells;) {
      before = cells_.size();
      double total = 0;
      for (const Cell& cell : cells_) total += cell.mass.value;
      std::vector<Cell> finer;
      for (const Cell& cell : cells_) {
        const double middle = (cell.from + cell.to) / 2;
        const bool is_large = cell.mass.value > std::max(largest_share * total, cell.mass.error);
        if ((cell.is_settled && !is_large) || middle == cell.from || middle == cell.to) {
          finer.push_back(cell);
        } else {
          finer.push_back(cell_between(cell.from, middle));
          finer.push_back(cell_between(middle, cell.to));
        }
      }
      cells_ = std::move(finer);
    }
  }

  // If the density in t goes on falling at the same rate.
  Mass rest_beyond(double t, double direction) {
    constexpr double stride = 2;
    const Values height = heights({t - direction * stride, t});
    if (height[1] < negligible_mass) return {0, negligible_mass};
    const double rate = std::log(height[0] / height[1]) / stride;
    if (!(rate > 0)) return {0, 1};
    return {height[1] / rate, 2 * height[1] / rate};
  }

  Partition::Part atom_at(double end) const {
    return {end, {std::exp(family_.log_at(NESTIM_LOG_PDF, end, parameters_))}, true};
  }

  const Family& family_;
  const Values& parameters_;
  Axis axis_;
  std::vector<Cell> cells_;
  double nan_at_ = not_a_number;  // the nearest to 0
};

}  // namespace

Partition integrate(const Family& family, const Values& parameters) {
  return Quadrature(family, parameters).run();
}

}  // namespace nestim::check
