// When a Wiener process of unit variance that starts at w, between 0 and 1, first leaves at 0.
// Each function is the logarithm of a joint probability, at time u and with drift mu.
//
// Feller (1968), An Introduction to Probability Theory 1, chapter 14, gives two series for the
// density: one of images, which suits short times, and one of sines. Integrated term by term, the
// images are Wald distributions, and the sines exponential ones.
#pragma once

#include <numbers>
#include <utility>

#include <nestim/sdk/normal_tail.hpp>

namespace nestim::first_passage {

// On their own sides of this time, so many terms of each series are exact to rounding.
inline constexpr double crossover = 1.0 / 3;
inline constexpr int image_count = 6;
inline constexpr int sine_count = 4;

// The images' signs alternate, and they lie w, 2 - w, 2 + w, 4 - w, ... from 0.
constexpr double image_sign(int j) { return j % 2 == 0 ? 1 : -1; }
auto image_distance(int j, const auto& w) { return j + j % 2 + image_sign(j) * w; }

// The logarithm of the sum of factor(k pi) sin(k pi w) exp(-(k pi)^2 u / 2).
auto log_sines(const auto& u, const auto& w, auto factor) {
  using std::numbers::pi;
  const auto twice_cosine = 2 * cos(pi * w);
  auto sine = accumulator(sin(pi * w), w);
  auto earlier = accumulator(0.0, w);
  auto sum = accumulator(factor(pi) * sine, u);
  for (int k = 2; k <= sine_count; ++k) {
    earlier = std::exchange(sine, twice_cosine * sine - earlier);
    sum += factor(k * pi) * sine * exp((1 - k * k) * pi * pi / 2 * u);
  }
  return log(sum) - pi * pi / 2 * u;
}

// The drift only tilts the density, by this logarithm.
auto tilt(const auto& u, const auto& mu, const auto& w) { return -mu * (w + 0.5 * mu * u); }

struct DensityWithoutDrift {
  auto operator()(const auto& u, const auto& w) const {
    const auto by_images = [&] {
      const auto rate = -0.5 / u;
      auto sum = accumulator(w, u);
      for (int j = 1; j < image_count; ++j) {
        const auto distance = image_distance(j, w);
        sum += image_sign(j) * distance * exp((distance - w) * (distance + w) * rate);
      }
      return log(sum) + square(w) * rate - 1.5 * log(u) - log_sqrt_two_pi;
    };
    const auto by_sines = [&] { return log_sines(u, w, [](double angle) { return angle; }); };
    return choose(u < crossover, by_images, by_sines);
  }
};

// A tail is the images' integral up to the crossover, plus the sines' from there on. So neither
// tail is ever the small difference of the other from the whole.
template <class Number, bool is_survival>
struct Tail {
  Number mu, w;

  // Of image j: what leaves before u, or after it.
  [[gnu::noinline]] Number image(int j, const Number& u) const {
    const auto distance = image_distance(j, w);
    const auto root = sqrt(u);
    const auto z = abs(mu) * root - distance / root;
    const auto weight = -mu * w - abs(mu) * distance;
    if constexpr (is_survival) return weight + log_ndtr_less_drop(z, 2 * distance / root);
    return weight + log_ndtr_plus_drop(z, 2 * distance / root);
  }

  // The sum of the images, over exp(unit).
  [[gnu::noinline]] Number images(const Number& u, const Number& unit) const {
    Number sum = 0.0;
    for (int j = 0; j < image_count; ++j) sum += image_sign(j) * exp(image(j, u) - unit);
    return sum;
  }

  [[gnu::noinline]] Number late_survival(const Number& u) const {
    return tilt(u, mu, w) +
           log_sines(u, w, [&](double angle) { return 2 * angle / (square(mu) + square(angle)); });
  }

  Number at(const Number& u) const {
    const auto is_early = u < crossover;
    if (is_survival && !any(is_early)) return late_survival(u);
    const Number early = select(is_early, u, crossover);
    const Number unit = image(0, early);
    const Number after_crossover = exp(late_survival(crossover) - unit);
    if constexpr (is_survival) {
      const Number sum = images(early, unit) - images(crossover, unit) + after_crossover;
      return select(is_early, unit + log(sum), late_survival(u));
    } else {
      constexpr double never = 1e3;  // a time by which nothing is left
      const Number late = after_crossover - exp(late_survival(select(u < never, u, never)) - unit);
      return unit + log(images(early, unit) + select(is_early, 0.0, late));
    }
  }
};

template <bool is_survival>
struct LogTail {
  template <class U, class M, class W>
  auto operator()(const U& u, const M& mu, const W& w) const {
    return Tail<JetOf<U, M, W>, is_survival>{mu, w}.at(u);
  }
};

inline constexpr auto log_pdf = [](const auto& u, const auto& mu, const auto& w) {
  return tilt(u, mu, w) + out_of_line(DensityWithoutDrift{}, u, w);
};
inline constexpr auto log_cdf = [](const auto&... all) {
  return out_of_line(LogTail<false>{}, all...);
};
inline constexpr auto log_sf = [](const auto&... all) {
  return out_of_line(LogTail<true>{}, all...);
};

}  // namespace nestim::first_passage
