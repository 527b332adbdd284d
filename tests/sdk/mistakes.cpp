// A distribution with the one mistake that a macro selects. The compiler must name it.
#include <array>

#include <nestim/sdk/distribution.hpp>

struct Mistaken {
  static constexpr auto name = "mistaken";
#ifndef MISTAKE_support
  static constexpr auto support = nestim::Support::positive;
#endif
#ifndef MISTAKE_parameters
  static constexpr std::array parameters{nestim::positive("rate")};
#endif
#ifndef MISTAKE_log_pdf
  static auto log_pdf(auto x, auto rate) { return log(rate) - rate * x; }
#endif
#ifdef MISTAKE_log_sf
  static double log_sf(double x, double rate) { return -rate * x; }
#endif
#ifdef MISTAKE_support_to
  static constexpr double support_to = 1;
#endif
#ifdef MISTAKE_further_starts
  static double further_starts(const nestim::Summary& sample) { return sample.mean; }
#endif
#ifdef MISTAKE_objection
  static bool objection(double x) { return x > 1; }
#endif
#ifdef MISTAKE_select
  static auto log_sf(auto x, auto rate) {
    if (x > 1) return -rate * x;
    return x * -rate;
  }
#endif
#ifdef MISTAKE_accumulator
  static auto log_sf(auto x, auto rate) { return x *= -rate; }
#endif
#ifdef MISTAKE_start
  static double start(const nestim::Summary& sample) { return 1 / sample.mean; }
#endif
};

NESTIM_DISTRIBUTION(Mistaken)
