#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include <fmt/format.h>

#include <nestim/report/pictures/scale.hpp>
#include <nestim/report/writers/numbers.hpp>
#include <nestim/sdk/normal_tail.hpp>
#include <nestim/support/text.hpp>

namespace nestim {
namespace {

using Spacing = Ruler::Spacing;

// "-1.5e-07" with a true minus and a raised exponent.
std::string typeset(std::string number) {
  constexpr auto raised =
      std::to_array<std::string_view>({"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"});
  if (number.starts_with('-')) return "−" + typeset(number.substr(1));
  const std::size_t mark = number.find('e');
  if (mark == std::string::npos) return number;
  const std::string exponent = std::to_string(std::stoi(number.substr(mark + 1)));
  number.erase(mark);
  if (exponent == "0") return number;
  number = number == "1" ? "10" : number + "×10";
  for (const char digit : exponent) number += digit == '-' ? "⁻" : raised[digit - '0'];
  return number;
}

}  // namespace

bool is_probability_paper(Spacing spacing) {
  return spacing == Spacing::probability || spacing == Spacing::weibull ||
         spacing == Spacing::logistic;
}

double round_step(double step) {
  const double power = std::pow(10.0, std::floor(std::log10(step)));
  for (const double factor : {1, 2, 5})
    if (factor * power >= step) return factor * power;
  return 10 * power;
}

std::string tick_label(double value) { return typeset(fmt::format("{:g}", value)); }

Scale::Scale(const Ruler& ruler, std::span<const double> values) : ruler_(ruler) {
  for (const double value : values) {
    if (const double place = spaced(value); std::isfinite(place)) {
      lower_ = std::min(lower_, place);
      upper_ = std::max(upper_, place);
    }
  }
  const double given_lower = spaced(ruler.lower);
  const double given_upper = spaced(ruler.upper);
  if (lower_ > upper_) lower_ = upper_ = 0;
  if (std::isfinite(given_lower)) upper_ = std::max(upper_, lower_ = given_lower);
  if (std::isfinite(given_upper)) lower_ = std::min(lower_, upper_ = given_upper);

  const double size = std::max(std::abs(lower_), std::abs(upper_));
  const bool is_point = upper_ - lower_ <= 1e-14 * size;
  const double margin_of_point = size > 0 ? size / 10 : 1;
  const double margin = is_point ? margin_of_point : 0.04 * (upper_ - lower_);
  if (!std::isfinite(given_lower)) lower_ -= margin;
  if (!std::isfinite(given_upper) || is_point) upper_ += margin;
}

double Scale::spaced(double value) const {
  if (is_probability_paper(ruler_.spacing) && !(value > 0 && value < 1)) return not_a_number;
  switch (ruler_.spacing) {
    case Spacing::logarithmic:
      return std::log10(value == 0 ? ruler_.zero_at : value);
    case Spacing::probability:
      return ndtri(value);
    case Spacing::weibull:
      return std::log(-std::log1p(-value));
    case Spacing::logistic:
      return std::log(value / (1 - value));
    default:
      return value;
  }
}

double Scale::value_at(double position) const {
  const double place = std::lerp(lower_, upper_, position);
  switch (ruler_.spacing) {
    case Spacing::logarithmic:
      return std::pow(10.0, place);
    case Spacing::probability:
      return std::erfc(-place / std::numbers::sqrt2) / 2;
    case Spacing::weibull:
      return -std::expm1(-std::exp(place));
    case Spacing::logistic:
      return 1 / (1 + std::exp(-place));
    default:
      return place;
  }
}

double Scale::position_within(double value) const {
  if (std::isnan(value)) return value;
  if (std::isnan(spaced(value))) return value > 0 ? 1 : 0;
  return std::clamp(position(value), 0.0, 1.0);
}

double Scale::position_of_break() const {
  constexpr double beyond_zero = 0.05;
  return ruler_.spacing == Spacing::logarithmic ? position(0) + beyond_zero : not_a_number;
}

std::vector<Tick> Scale::ticks(double pixels, bool side_by_side) const {
  if (!ruler_.labels.empty())
    return labelled(static_cast<std::size_t>(pixels / (side_by_side ? 24 : 14)));
  const auto collide = [&](const Tick& left, const Tick& right) {
    const auto letters = static_cast<double>(display_width(left.label + right.label));
    return (right.position - left.position) * pixels < (side_by_side ? 3.5 * letters + 10 : 19);
  };
  for (auto count = static_cast<std::size_t>(pixels / (side_by_side ? 36 : 22));; --count) {
    std::vector<Tick> chosen = at_most(count);
    if (count > 2 && std::ranges::adjacent_find(chosen, collide) != chosen.end()) continue;
    if (const double gap = position_of_break(); !std::isnan(gap) && ruler_.ticks.empty()) {
      constexpr double beyond_break = 0.03;
      std::erase_if(chosen, [&](const Tick& tick) { return tick.position < gap + beyond_break; });
      chosen.insert(chosen.begin(), {position(0), "0"});
    }
    return chosen;
  }
}

std::vector<Tick> Scale::at_most(std::size_t count) const {
  if (!ruler_.ticks.empty() && ruler_.ticks.size() <= count) return inside(ruler_.ticks);
  if (is_probability_paper(ruler_.spacing)) return by_probability(count);
  if (ruler_.spacing == Spacing::logarithmic && upper_ - lower_ > 0.9) return by_powers(count);
  constexpr std::size_t most_even_ticks = 11;
  return evenly(std::min(count, most_even_ticks));
}

std::vector<Tick> Scale::labelled(std::size_t count) const {
  const std::size_t stride = (ruler_.ticks.size() + count) / (count + 1);
  std::vector<Tick> ticks;
  for (std::size_t i = 0; i < ruler_.ticks.size(); i += stride)
    for (const Tick& tick : inside({&ruler_.ticks[i], 1}))
      ticks.push_back({tick.position, ruler_.labels[i]});
  return ticks;
}

std::vector<Tick> Scale::inside(std::span<const double> values) const {
  const bool in_percent = is_probability_paper(ruler_.spacing) || ruler_.spacing == Spacing::share;
  std::vector<Tick> ticks;
  for (const double value : values)
    if (const double at = position(value); at > -1e-9 && at < 1 + 1e-9)
      ticks.push_back({std::clamp(at, 0.0, 1.0),
                       in_percent ? tick_label(100 * value) + "%" : tick_label(value)});
  return ticks;
}

std::vector<Tick> Scale::evenly(std::size_t count) const {
  const double step = round_step((value_at(1) - value_at(0)) / static_cast<double>(count));
  const double first = std::ceil(value_at(0) / step - 1e-9);
  const Digits digits(std::max(std::abs(value_at(0)), std::abs(value_at(1))),
                      last_place(step).value_or(0) + 1);
  std::vector<Tick> ticks;
  for (std::size_t i = 0; i <= count; ++i) {
    const double value = (first + static_cast<double>(i)) * step;
    for (Tick& tick : inside({&value, 1})) {
      if (ruler_.spacing != Spacing::share) tick.label = typeset(digits(value));
      ticks.push_back(std::move(tick));
    }
  }
  return ticks;
}

std::vector<Tick> Scale::by_powers(std::size_t count) const {
  const double per_power = static_cast<double>(count) / (upper_ - lower_);
  const auto stride = static_cast<int>(std::ceil(1 / per_power));
  std::vector<double> factors{1};
  if (per_power >= 2) factors = {1, 3};
  if (per_power >= 3) factors = {1, 2, 5};
  std::vector<double> values;
  for (auto power = static_cast<int>(std::floor(lower_)); power <= upper_; ++power)
    for (const double factor : factors)
      if (power % stride == 0) values.push_back(factor * std::pow(10.0, power));
  std::vector<Tick> ticks = inside(values);
  if (lower_ < -4.5 || upper_ > 5.5)
    for (Tick& tick : ticks) tick.label = typeset(fmt::format("{:.0e}", value_at(tick.position)));
  return ticks;
}

std::vector<Tick> Scale::by_probability(std::size_t count) const {
  const std::vector<std::vector<double>> choices{{1e-6, 1e-4, 1e-3, 0.01, 0.05, 0.1, 0.25},
                                                 {1e-6, 1e-4, 1e-3, 0.01, 0.05, 0.2},
                                                 {1e-6, 1e-4, 0.01, 0.1},
                                                 {1e-6, 1e-4, 0.01}};
  std::vector<Tick> ticks;
  for (const std::vector<double>& tails : choices) {
    std::vector<double> values = tails;
    values.push_back(0.5);
    std::transform(tails.rbegin(), tails.rend(), std::back_inserter(values),
                   [](double tail) { return 1 - tail; });
    // Weibull paper crowds the upper tail.
    if (ruler_.spacing == Spacing::weibull)
      std::erase_if(values, [](double p) { return p > 0.995 || (p > 0.92 && p < 0.98); });
    ticks = inside(values);
    if (ticks.size() <= count) break;
  }
  return ticks.size() > 1 ? ticks : evenly(count);
}

}  // namespace nestim
