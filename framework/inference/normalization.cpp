#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <nestim/inference/normalization.hpp>
#include <nestim/support/lists.hpp>

namespace nestim {
namespace {

// The sums are rough, and a missing constant is a factor of 2 or so.
constexpr Interval near_one{0.75, 1.1};

// The support is not known: it holds at least the values, and at most all where the formula has
// one.
struct Totals {
  double among_values, everywhere;

  bool may_be_one() const { return among_values < near_one.upper && everywhere > near_one.lower; }
};

// The midpoint rule, over cells between rising cuts.
class Quadrature {
 public:
  Quadrature(const Model& model, const Vector& theta)
      : arguments_(model.problem(), 1), cell_(model.layout().cells.front()), theta_(theta) {}

  double over(std::span<const double> cuts) {
    std::vector<double> middles(cuts.size() - 1);
    for (std::size_t i = 0; i < middles.size(); ++i) middles[i] = cuts[i] / 2 + cuts[i + 1] / 2;
    const double* const column = middles.data();
    arguments_.bind({.rows = middles.size(), .predictors = &column});
    double total = 0;
    const auto add = [&](std::size_t first, std::size_t count) {
      for (std::size_t i = 0; i < count; ++i)
        if (const double log_density = arguments_.value(0, i); !std::isnan(log_density))
          total += std::exp(log_density) * std::abs(cuts[first + i + 1] - cuts[first + i]);
      return true;
    };
    if (arguments_.set(theta_.data(), cell_)) arguments_.each_block(0, middles.size(), 0, add);
    return total;
  }

 private:
  RowArguments arguments_;
  const std::vector<std::size_t>& cell_;
  const Vector& theta_;
};

// Away from `end` in steps that start at `first` and grow slowly, far past any body. Whole steps
// are odd, so that each cell has a whole number in its middle.
std::vector<double> cuts_outward(double end, double first, bool is_whole) {
  constexpr int steps = 256;
  constexpr double growth = 1.15;
  std::vector<double> cuts{end};
  for (double step = first; std::ssize(cuts) < steps; step *= growth)
    cuts.push_back(cuts.back() +
                   (is_whole ? 2 * std::trunc(step / 2) + std::copysign(1, step) : step));
  return cuts;
}

// Where the formula adds up to too much, its support must end somewhere, and for values that are
// not negative that is taken to be no lower than 0.
Totals with_tails(Quadrature& quadrature, std::span<const double> cuts, double step,
                  bool is_whole) {
  const double inside = quadrature.over(cuts);
  const double rest = inside + quadrature.over(cuts_outward(cuts.back(), step, is_whole));
  std::vector<double> below = cuts_outward(cuts.front(), -step, is_whole);
  const double everywhere = rest + quadrature.over(below);
  const double floor = is_whole ? -0.5 : 0;
  if (everywhere < near_one.upper || cuts.front() < floor) return {inside, everywhere};
  std::erase_if(below, [=](double cut) { return cut < floor; });
  below.push_back(floor);
  return {inside, rest + quadrature.over(below)};
}

Totals as_density(Quadrature& quadrature, std::span<const double> sorted) {
  constexpr std::size_t cells = 1024;
  constexpr double first_step = 1e-6;  // of the range: a density may end soon after the values
  std::vector<double> cuts;
  const std::size_t each = std::max<std::size_t>(1, cells / sorted.size());
  for (std::size_t i = 0; i + 1 < sorted.size(); ++i)
    for (std::size_t k = 0; k < each; ++k)
      cuts.push_back(
          std::lerp(sorted[i], sorted[i + 1], static_cast<double>(k) / static_cast<double>(each)));
  cuts.push_back(sorted.back());
  return with_tails(quadrature, cuts, first_step * (sorted.back() - sorted.front()), false);
}

Totals as_masses(Quadrature& quadrature, Interval range) {
  std::vector<double> cuts{range.lower - 0.5};
  while (cuts.back() < range.upper) cuts.push_back(cuts.back() + 1);
  return with_tails(quadrature, cuts, 1, true);
}

// The distinct values of the first cell, or a spread of them with the least and the greatest.
std::vector<double> some_values(const Observations& observations) {
  constexpr std::size_t most = 256;
  const std::span column(observations.predictors()[0], observations.segments().front().count);
  const auto [least, greatest] = std::ranges::minmax(column);
  std::vector<double> values{least, greatest};
  for (std::size_t row = 0; row < column.size(); row += 1 + column.size() / most)
    values.push_back(column[row]);
  sort_distinct(values);
  return values;
}

}  // namespace

std::string doubt_about_density(const Model& model, const Vector& theta) {
  constexpr double most_counts = 1e4;  // over a longer range a sum of masses is their integral
  if (model.sample().predictors.size() != 1) return "";
  const std::vector<double> values = some_values(model.observations());
  if (values.size() < 2) return "";

  Quadrature quadrature(model, theta);
  const Totals totals = as_density(quadrature, values);
  if (totals.may_be_one()) return "";
  if (std::ranges::all_of(
          values, [](double x) { return std::trunc(x) == x && std::abs(x) < 0.25 / epsilon; }) &&
      values.back() - values.front() < most_counts &&
      as_masses(quadrature, {values.front(), values.back()}).may_be_one())
    return "";
  const bool is_too_much = totals.everywhere > near_one.lower;
  return fmt::format(
      "This is no log-density: its exponential integrates to {:.2g}{}, not to 1. A missing "
      "constant "
      "only moves the log-likelihood, but a missing term with a parameter in it makes the "
      "estimates wrong.",
      is_too_much ? totals.among_values : totals.everywhere,
      is_too_much ? " over the range of the values" : "");
}

}  // namespace nestim
