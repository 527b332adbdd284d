// The mean is the median plus an integral to either side. That of the distance times the density is
// the cheaper one, and is taken if the density's own integral proves that nothing was missed. That
// of the tail serves otherwise: where an end moves, an atom or a narrow peak stands, or a pole.
#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <nestim/inference/mean.hpp>
#include <nestim/inference/quadrature.hpp>
#include <nestim/sdk/plugin.hpp>

namespace nestim {
namespace {

// A family at one set of parameters, less its shift, which would only cost digits.
class UnshiftedFamily {
 public:
  UnshiftedFamily(const Distribution& family, const nestim_block& row)
      : distribution(family),
        count(family.parameters().size()),
        has_shift(family.parameters()[0].role == NESTIM_SHIFT && !family.has_local_roles() &&
                  family.end(Side::lower).kind == SupportEnd::Kind::parameter &&
                  !family.is_discrete()),
        parameters_(row.parameters, row.parameters + count),
        data_(family.data().size()),
        columns_(column_count(count, 2) * block_rows) {
    if (has_shift) shift = *std::exchange(parameters_[0], &zero);
    for (std::size_t k = 0; k < data_.size(); ++k) {
      data_[k].fill(*row.data[k]);
      data_columns_.push_back(data_[k].data());
    }
  }

  bool evaluate(std::uint32_t function, std::span<const double> x, unsigned order) {
    return distribution.rows(function, block(x), order, columns_.data());
  }
  // Of the last evaluation: the logarithm, and its slope in parameter k.
  double logarithm(std::size_t row) const { return columns_[row]; }
  double slope(std::size_t k, std::size_t row) const {
    return columns_[(1 + k) * block_rows + row];
  }

  double quantile(double probability) const {
    double x = not_a_number;
    return distribution.quantiles(block({&probability, 1}), &x) ? x : not_a_number;
  }

  double end(Side side) {
    const SupportEnd& declared = distribution.end(side);
    if (declared.kind == SupportEnd::Kind::parameter) return *parameters_[declared.parameter];
    if (declared.kind != SupportEnd::Kind::function) return declared.value;
    return distribution.end_rows(side, block({&zero, 1}), 0, columns_.data()) ? columns_[0]
                                                                              : not_a_number;
  }

  bool has_moving_end() const {
    const auto moves = [&](Side side) {
      const SupportEnd::Kind kind = distribution.end(side).kind;
      return kind == SupportEnd::Kind::function || kind == SupportEnd::Kind::parameter;
    };
    return !distribution.is_discrete() &&
           ((moves(Side::lower) && !has_shift) || moves(Side::upper));
  }

  double location() const {
    for (std::size_t k = 0; k < count; ++k)
      if (distribution.parameters()[k].role == NESTIM_LOCATION) return *parameters_[k];
    return 0;
  }

  const Distribution& distribution;
  std::size_t count;
  bool has_shift;
  double shift = 0;

 private:
  nestim_block block(std::span<const double> x) const {
    return {.rows = x.size(),
            .x = x.data(),
            .parameters = parameters_.data(),
            .data = data_columns_.data()};
  }

  static constexpr double zero = 0;
  std::vector<const double*> parameters_, data_columns_;
  std::vector<PanelValues> data_;
  std::vector<double> columns_;
};

// The way from the centre to one end of the support. Over real numbers its coordinate is u: the
// distance grows as spread (e^u - 1), and the gap to a finite end shrinks as e^-u, so that any
// power of either is an exponential. Over whole numbers it is the distance.
struct HalfLine {
  double centre, sign, end, spread = 1;

  double length() const { return sign * (end - centre); }
};

struct HalfIntegral {
  Vector sums;  // the value, its gradient, and for a density the same of the mass
  Vector sizes;
  bool is_infinite = false;
};

class HalfLineIntegrator {
 public:
  HalfLineIntegrator(UnshiftedFamily& family, const HalfLine& line, bool of_density)
      : family_(family),
        line_(line),
        of_density_(of_density),
        is_discrete_(family.distribution.is_discrete()),
        width_(1 + family.count),
        function_(line.sign < 0 ? NESTIM_LOG_CDF : NESTIM_LOG_SF) {
    if (of_density) function_ = NESTIM_LOG_PDF;
  }

  std::optional<HalfIntegral> run() {
    constexpr std::size_t most_panels = 150;  // a step takes 30
    constexpr double negligible_share = 1e-17;
    // Further out whole numbers cease to be exact, and squares to be finite.
    const double farthest = is_discrete_ ? 0x1p52 : 256;

    PanelQuadrature quadrature(
        [this](const PanelValues& nodes, std::span<PanelValues> out) { return fill(nodes, out); },
        tolerances(), is_discrete_);
    double reached = 0;
    bool has_faded = false;
    while (!has_faded && reached < farthest) {
      const double next = std::max(2 * reached, is_discrete_ ? panel_nodes - 1.0 : 1.0);
      if (!quadrature.add(std::exchange(reached, next), next)) return std::nullopt;
      has_faded = quadrature.last(0) * (is_discrete_ ? reached : 1) <=
                  negligible_share * quadrature.size(0);
    }
    HalfIntegral result{Vector(of_density_ ? 2 * width_ : width_), {}};
    double error = 0;
    if (!has_faded && !add_power_tail(farthest, result, error)) return std::nullopt;
    if (result.is_infinite) return result;
    if (!quadrature.refine(most_panels)) return std::nullopt;
    for (std::size_t k = 0; k < result.sums.size(); ++k) {
      result.sums[k] += quadrature.sum(k);
      result.sizes.push_back(quadrature.size(k));
    }
    constexpr double most_error = 1e-7;  // by the coarse rule, in a family that is noisy
    if (!(error + quadrature.error(0) <= most_error * (result.sums[0] + std::abs(line_.centre))))
      return std::nullopt;
    return result;
  }

 private:
  // They apply to the coarse rule, and the fine one has about twice its digits.
  std::vector<double> tolerances() const {
    constexpr double of_values = 1e-10;
    constexpr double of_slopes = 1e-7;
    const double rounding = is_discrete_ ? 0 : 4 * epsilon * std::abs(line_.centre) / line_.spread;
    std::vector<double> all(of_density_ ? 2 * width_ : width_, of_slopes + rounding);
    for (std::size_t k = 0; k < all.size(); k += width_) all[k] = of_values + rounding;
    return all;
  }

  struct Place {
    double x, distance, stretch;  // the last is the slope of the distance, or 0 past the end
  };

  Place place_at(double u) const {
    const double length = line_.length();
    if (is_discrete_)
      return u <= length ? Place{line_.centre + line_.sign * u, u, 1} : Place{line_.centre, u, 0};
    const double grown = line_.spread * std::exp(u);
    const double left = 1 / (1 + (grown - line_.spread) / length);  // as a share of the length
    const double distance = (grown - line_.spread) * left;
    const double x =
        left < 0.5 ? line_.end - line_.sign * length * left : line_.centre + line_.sign * distance;
    return x == line_.end ? Place{line_.centre, distance, 0}
                          : Place{x, distance, grown * left * left};
  }

  bool fill(const PanelValues& nodes, std::span<PanelValues> out) {
    std::array<Place, panel_nodes> places;
    PanelValues x;
    for (std::size_t i = 0; i < panel_nodes; ++i) x[i] = (places[i] = place_at(nodes[i])).x;
    if (!family_.evaluate(function_, x, 1)) return false;
    double before = 1;
    for (std::size_t i = 0; i < panel_nodes; ++i) {
      double mass = places[i].stretch == 0 ? 0 : std::exp(family_.logarithm(i)) * places[i].stretch;
      if (std::isnan(mass) && before == 0) mass = 0;  // an overflow, past all that counts
      if (!std::isfinite(mass)) return false;
      before = mass;
      for (std::size_t k = 0; k < width_; ++k) {
        const double term = k == 0 || mass == 0 ? mass : mass * family_.slope(k - 1, i);
        out[k][i] = of_density_ ? term * places[i].distance : term;
        if (of_density_) out[width_ + k][i] = term;
      }
    }
    return true;
  }

  // What lies beyond the last panel, if the integrand falls there as a power of the distance.
  bool add_power_tail(double farthest, HalfIntegral& result, double& error) {
    constexpr double least_rate = 1e-10;  // the rounding of a rate that is 0
    const double step = is_discrete_ ? std::log(64.0) : farthest / 4;
    std::array<double, 3> x;
    std::array<double, 3> logs;  // of the integrand in the logarithm of the distance
    for (std::size_t i = 0; i < x.size(); ++i) {
      const Place place = place_at(is_discrete_ ? std::ldexp(farthest, -6 * static_cast<int>(i))
                                                : farthest - step * static_cast<double>(i));
      x[i] = place.x;
      logs[i] = std::log(is_discrete_ ? place.distance : place.stretch) +
                (of_density_ ? std::log(place.distance) : 0);
    }
    if (!family_.evaluate(function_, x, 1)) return false;
    for (std::size_t i = 0; i < x.size(); ++i) logs[i] += family_.logarithm(i);
    const double rate = (logs[1] - logs[0]) / step;
    const double change = rate - (logs[2] - logs[1]) / step;
    if (!(rate > least_rate))
      return result.is_infinite = std::isinf(line_.end) && change < least_rate;
    const double rest = result.sums[0] = std::exp(logs[0]) / rate;
    error = rest * std::abs(change) / rate;
    for (std::size_t k = 0; k < family_.count; ++k) {
      const double slope = family_.slope(k, 0);
      result.sums[1 + k] = rest * (slope - (family_.slope(k, 1) - slope) / (step * rate));
    }
    return true;
  }

  UnshiftedFamily& family_;
  HalfLine line_;
  bool of_density_, is_discrete_;
  std::size_t width_;
  std::uint32_t function_;
};

// For want of quantiles: the distance whose logarithm has the greatest density.
double likeliest_distance(UnshiftedFamily& family, const HalfLine& line) {
  constexpr double reach = 300;  // in the logarithm
  constexpr int rounds = 5;      // each of which narrows the range 16 times
  Interval range{-reach, std::min(reach, std::log(line.length()))};
  for (int round = 0; round < rounds; ++round) {
    const double step = (range.upper - range.lower) / (panel_nodes + 1);
    const auto at = [&](std::size_t i) { return range.lower + step * static_cast<double>(i + 1); };
    PanelValues x;
    for (std::size_t i = 0; i < panel_nodes; ++i) x[i] = line.centre + line.sign * std::exp(at(i));
    if (!family.evaluate(NESTIM_LOG_PDF, x, 0)) return not_a_number;
    std::size_t best = 0;
    double greatest = -infinity;
    for (std::size_t i = 0; i < panel_nodes; ++i)
      if (const double height = family.logarithm(i) + at(i); height > greatest) {
        greatest = height;
        best = i;
      }
    range = {at(best) - step, at(best) + step};
  }
  return std::exp(std::midpoint(range.lower, range.upper));
}

double centre_of(UnshiftedFamily& family, Interval support) {
  if (family.distribution.has_quantiles()) return family.quantile(0.5);
  if (family.distribution.is_discrete()) return std::clamp(0.0, support.lower, support.upper);
  if (std::isfinite(support.lower))
    return support.lower + likeliest_distance(family, {support.lower, 1, support.upper});
  if (std::isfinite(support.upper))
    return support.upper - likeliest_distance(family, {support.upper, -1, support.lower});
  return family.location();
}

// 0 if all of that side is an atom at the centre.
double spread_along(UnshiftedFamily& family, const HalfLine& line) {
  if (family.distribution.is_discrete()) return 1;
  if (!(line.length() > 0)) return 0;
  if (!family.distribution.has_quantiles()) return likeliest_distance(family, line);
  for (const double tail : {0.16, 1e-3, 1e-9, 1e-15})
    if (const double spread =
            std::abs(family.quantile(line.sign < 0 ? tail : 1 - tail) - line.centre);
        spread != 0)
      return spread;
  return 0;
}

// Whether the survival levels off above 0, however little: some units last for ever.
bool is_improper(UnshiftedFamily& family) {
  constexpr std::array far{1e100, 1e200};
  const Distribution& distribution = family.distribution;
  return distribution.has_cdf() && !distribution.has_numerical_cdf() &&
         !distribution.is_discrete() && family.evaluate(NESTIM_LOG_SF, far, 0) &&
         std::isfinite(family.logarithm(0)) && family.logarithm(0) < 0 &&
         family.logarithm(0) == family.logarithm(1);
}

// The mass must be 1, whatever the parameters.
bool is_all_mass(const std::array<HalfIntegral, 2>& halves, const UnshiftedFamily& family) {
  const bool can_do_better = family.distribution.has_cdf();
  const double most_missing = can_do_better ? 1e-11 : 1e-8;
  const double most_slope = can_do_better ? 1e-8 : 1e-5;
  const std::size_t mass = 1 + family.count;
  for (std::size_t k = mass + (family.has_shift ? 2 : 1); k < 2 * mass; ++k)
    if (!(std::abs(halves[0].sums[k] + halves[1].sums[k]) <=
          most_slope * (halves[0].sizes[k] + halves[1].sizes[k])))
      return false;
  return std::abs(halves[0].sums[mass] + halves[1].sums[mass] - 1) <= most_missing;
}

std::optional<FamilyMean> integrate_halves(UnshiftedFamily& family,
                                           const std::array<HalfLine, 2>& lines, bool of_density) {
  std::array<HalfIntegral, 2> halves;
  for (std::size_t side = 0; side < 2; ++side) {
    const Vector zeros(2 * (1 + family.count));
    auto half = lines[side].spread == 0 ? HalfIntegral{zeros, zeros}
                                        : HalfLineIntegrator(family, lines[side], of_density).run();
    if (!half) return std::nullopt;
    halves[side] = std::move(*half);
  }
  const auto& [below, above] = halves;
  FamilyMean mean{.gradient = Vector(family.count)};
  if (below.is_infinite || above.is_infinite) {
    mean.is_undefined = below.is_infinite && above.is_infinite;
    if (!mean.is_undefined) mean.value = above.is_infinite ? +infinity : -infinity;
    return mean;
  }
  if (of_density && !is_all_mass(halves, family)) return std::nullopt;
  // In sums over whole numbers, the two tails at the centre have each counted half.
  const double centre =
      lines[0].centre + (family.distribution.is_discrete() && !of_density ? 0.5 : 0);
  mean.value = family.shift + (centre + (above.sums[0] - below.sums[0]));
  for (std::size_t k = 0; k < family.count; ++k)
    mean.gradient[k] = k == 0 && family.has_shift ? 1 : above.sums[1 + k] - below.sums[1 + k];
  return mean;
}

}  // namespace

FamilyMean mean_of_family(const Distribution& family, const nestim_block& row) {
  UnshiftedFamily unshifted(family, row);
  FamilyMean none{.gradient = Vector(unshifted.count)};
  if (is_improper(unshifted)) return {infinity, none.gradient};
  const Interval support{unshifted.end(Side::lower), unshifted.end(Side::upper)};
  if (!(support.lower <= support.upper)) return none;
  const double centre = centre_of(unshifted, support);
  if (!std::isfinite(centre)) return none;
  std::array lines{HalfLine{centre, -1, support.lower}, HalfLine{centre, 1, support.upper}};
  for (HalfLine& line : lines) {
    constexpr double widest = 1e180;  // which leaves room for e^256 times as much
    line.spread = spread_along(unshifted, line);
    if (!(line.spread < widest)) return none;
  }
  std::optional<FamilyMean> mean;
  if (!unshifted.has_moving_end()) mean = integrate_halves(unshifted, lines, true);
  if (!mean && family.has_cdf()) mean = integrate_halves(unshifted, lines, false);
  return mean.value_or(none);
}

}  // namespace nestim
