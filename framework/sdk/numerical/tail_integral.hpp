// The integral of a density from x to an end of its support, with derivatives in the parameters.
//
// The variable s is the logarithm of the distance to a finite end, or from a point just behind x.
// That makes poles and heavy tails decay exponentially, in any units. Panels in s are halved until
// Clenshaw and Curtis's rules of 17 and 33 nodes agree. Those are closed, and so see a jump, a kink
// or a narrow peak at the edge of a panel. Where the doubles run out, the density is taken to go on
// as a power. The nodes follow an end that moves, so that Leibniz's rule needs no term for it.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <optional>
#include <utility>

#include <nestim/sdk/numerical/undeclared_end.hpp>

namespace nestim::detail {

// On [0, 1].
struct ClenshawCurtis {
  static constexpr std::size_t last = 32;
  Batch nodes{}, fine{}, coarse{};

  ClenshawCurtis() noexcept {
    for (std::size_t n = 0; n <= last; ++n) {
      const double angle = std::numbers::pi * static_cast<double>(n) / last;
      const double share = n == 0 || n == last ? 0.5 : 1;
      nodes[n] = square(sin(angle / 2));
      fine[n] = share * weight(angle, last);
      coarse[n] = n % 2 == 0 ? share * weight(angle, last / 2) : 0;
    }
  }

  static double weight(double angle, int intervals) {
    double sum = 1;
    for (int k = 2; k <= intervals; k += 2)
      sum -= (k == intervals ? 1 : 2) * cos(k * angle) / (k * k - 1);
    return sum / intervals;
  }

  static const ClenshawCurtis& rule() {
    static const ClenshawCurtis one;
    return one;
  }
};

template <class Family>
class TailIntegral {
 public:
  using Density = RowDensity<Family>;
  using Number = typename Density::Number;

  // The logarithm of the integral. The density must be positive at x.
  [[gnu::noinline]] static Number from(const Density& density, double x, Side side,
                                       const Number& end) {
    TailIntegral declared(density, x, side, end, true);
    const Number total = declared.integrate();
    if (!declared.undeclared_) return total;
    const Number found = undeclared_end(density, x, side, *declared.undeclared_);
    return TailIntegral(density, x, side, found, false).integrate();
  }

 private:
  struct Panel {
    double from, to;
  };

  static constexpr std::size_t last = ClenshawCurtis::last;
  static constexpr double usual_width = 2;

  [[gnu::noinline]] TailIntegral(const Density& density, double x, Side side, const Number& end,
                                 bool seeks_end)
      : density_(density), x_(x), side_(side), end_(end), seeks_end_(seeks_end) {
    const bool is_finite = abs(value_of(end)) < infinity;
    const auto [value, slope, curvature] = density.in_x(x);
    double scale = 1 / (abs(slope) + sqrt(abs(curvature)));  // over which the density changes
    if (!(scale > 0 && scale < infinity)) scale = x == 0 ? 1 : abs(x);
    constexpr double least_scale = 1e-270;  // from which exp(s) still reaches any usual value
    scale = std::max({scale, 16 * epsilon * abs(x), least_scale});
    rate_ = is_finite ? -1 : 1;
    span_ = is_finite ? x - value_of(end) : outward(side) * scale;
    first_width_ = usual_width * min(1.0, scale / abs(span_));
    moves_ = is_finite && std::any_of(end.parts + 1, end.parts + Number::size,
                                      [](double part) { return part != 0; });

    // Far enough for any density to have become a power, but short of where its cube overflows.
    constexpr double reach = 200;
    constexpr double log_largest = 690;
    const double head_start = rate_ * log(abs(span_));
    depth_ = min(reach + max(0.0, -head_start), log_largest - max(0.0, head_start));
    // Near an end, half of a gap's digits balance its rounding against the error of the power.
    const double rounding = epsilon * max(abs(value_of(end)), moves_ ? abs(span_) : 0);
    if (is_finite) depth_ = min(depth_, 0.5 * log(abs(span_) / rounding));
    depth_ = max(depth_, 0.0);
  }

  // Ever wider stretches, until a wide one adds nothing.
  [[gnu::noinline]] Number integrate() {
    double width = first_width_;
    for (double from = 0; from < depth_ && !undeclared_;) {
      const double before = value_of(total_);
      const double to = min(from + width, depth_);
      const bool counts = add_stretch({from, to}) > before + log_negligible;
      if (!counts && width >= usual_width) return scaled_total();
      from = to;
      width = max(2 * width, counts ? 0 : usual_width);
    }
    add_power_beyond_depth();
    return scaled_total();
  }

  Number scaled_total() const {
    return moves_ ? Number(total_ + log(abs(x_ - end_))) : Number(total_ + log(abs(span_)));
  }

  // Gives the logarithm of the largest panel's integral. The higher half of a panel is taken first,
  // so that the other is judged against what that adds.
  double add_stretch(Panel whole) {
    std::array<Panel, 128> waiting{whole};
    double largest = -infinity;
    for (std::size_t count = 1; count > 0;) {
      const Panel panel = waiting[--count];
      const double width = panel.to - panel.from;
      Nodes nodes = nodes_at(panel.from, width, last + 1);
      const double top = nodes.top();
      if (top == -infinity) continue;
      const double least_term = max(value_of(total_) - log(width), top) + log_negligible;
      if (meets_end(nodes, least_term)) break;

      const bool may_hide = may_hide_peak(nodes, least_term);
      const bool is_early = std::ranges::find(nodes.terms, top) < nodes.terms.begin() + last / 2;
      nodes.scale(top);
      const bool can_halve = count + 2 <= waiting.size() && nodes.x[0] != nodes.x[1];
      if (can_halve && (may_hide || !rules_agree(nodes, top, width))) {
        const Panel early{panel.from, panel.from + width / 2};
        const Panel late{early.to, panel.to};
        waiting[count++] = is_early ? late : early;
        waiting[count++] = is_early ? early : late;
        tolerance_ *= loosening;
      } else if (largest = max(largest, top + log(width)); top > least_term) {
        for (std::size_t n = 0; n <= last; ++n) nodes.terms[n] *= rule_.fine[n];
        add_log(total_, log_sum(nodes, top + log(width)));
      }
    }
    return largest;
  }

  [[gnu::noinline]] Nodes nodes_at(double from, double width, std::size_t count) const {
    Nodes nodes{.count = count};
    Batch log_ratios;
    for (std::size_t n = 0; n < count; n += lanes) {
      const Pack power = rate_ * (from + width * load(&rule_.nodes[n]));
      const Mask is_near_end = power < -1.0;
      const Pack x =
          select(is_near_end, value_of(end_) + span_ * exp(power), x_ + span_ * expm1(power));
      // Each node counts where rounding has put it.
      const Pack ratio = (x - value_of(end_)) / span_;
      store(&nodes.x[n], x);
      store(&nodes.pull[n], 1.0 - ratio);
      store(&log_ratios[n], select(is_near_end, log(select(is_near_end, ratio, 1.0)), power));
    }
    density_.evaluate(nodes);
    for (std::size_t n = 0; n < count; ++n) nodes.terms[n] += log_ratios[n];
    return nodes;
  }

  // Whether the density stops for good after a node that counts.
  bool meets_end(const Nodes& nodes, double least_term) {
    if (!seeks_end_ || nodes.terms[last] > -infinity) return false;
    std::size_t n = last;
    while (nodes.terms[n] == -infinity) --n;
    if (nodes.terms[n] < least_term || !std::isnan(support_beyond(density_, nodes.x[last], side_)))
      return false;
    undeclared_ = Straddle{nodes.x[n], nodes.x[n + 1]};
    return true;
  }

  // A node far above both its neighbours is on the flank of a peak, which may be as much higher.
  static bool may_hide_peak(const Nodes& nodes, double least_term) {
    for (std::size_t n = 1; n < last; ++n) {
      const auto [low, high] = std::minmax(nodes.terms[n - 1], nodes.terms[n + 1]);
      const double drop = nodes.terms[n] - low;
      if (nodes.terms[n] >= high && drop > 1 && drop < infinity &&
          nodes.terms[n] + drop > least_term)
        return true;
    }
    return false;
  }

  bool rules_agree(const Nodes& nodes, double top, double width) const {
    double fine = 0;
    double coarse = 0;
    for (std::size_t n = 0; n <= last; ++n) {
      fine += rule_.fine[n] * nodes.terms[n];
      coarse += rule_.coarse[n] * nodes.terms[n];
    }
    // No rule is closer than the rounding of the log-density, and of the nodes.
    const double blur = max(abs(nodes.x[0]), abs(nodes.x[last])) / abs(nodes.x[last] - nodes.x[0]);
    const double noise = 8 * epsilon * (abs(top) + blur) * fine;
    return abs(fine - coarse) <= noise + tolerance_ * (fine + exp(value_of(total_) - top) / width);
  }

  // A power is an exponential in s, whose decay over the last unit goes on.
  void add_power_beyond_depth() {
    const auto term_and_place = [&](double s) {
      Nodes node = nodes_at(s, 0, 1);
      const double top = std::exchange(node.terms[0], 1);
      return std::pair(log_sum(node, top),
                       rate_ > 0 ? s : log(span_ / (node.x[0] - value_of(end_))));
    };
    const auto [term, s] = term_and_place(depth_);
    const auto [earlier_term, earlier_s] = term_and_place(depth_ - 1);
    const Number decay = (earlier_term - term) / (s - earlier_s);
    if (decay > 0.0 && decay < infinity) add_log(total_, Number(term - log(decay)));
  }

  Number log_sum(const Nodes& nodes, double top) const {
    const Number motion = end_ - value_of(end_);
    return density_.log_sum(nodes, top, moves_ ? &motion : nullptr);
  }

  // The finer rule's error is about the square of the difference. Where a density is noisy, halving
  // would never end, so each halving loosens the tolerance: by 1e4 after 300 of them.
  static constexpr double loosening = 1.03;
  double tolerance_ = 1e-11;

  const ClenshawCurtis& rule_ = ClenshawCurtis::rule();
  const Density& density_;
  double x_;
  Side side_;
  Number end_;
  bool seeks_end_, moves_;
  double rate_, span_;  // a node is at x + span (exp(rate s) - 1)
  double first_width_, depth_;
  Number total_ = -infinity;  // in s
  std::optional<Straddle> undeclared_;
};

}  // namespace nestim::detail
