#include "cases.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include <fmt/core.h>

namespace nestim::reliability {
namespace {

using Engine = std::mt19937_64;

const std::vector<std::string> positive_families{"weibull", "gamma",       "lognormal",
                                                 "wald",    "loglogistic", "exponential"};
const std::vector<std::string> real_families{"exgaussian", "gumbel-max", "gumbel-min", "normal",
                                             "student"};

double uniform(Engine& engine) { return (static_cast<double>(engine() >> 11U) + 0.5) * 0x1p-53; }
double log_uniform(Engine& engine, double low, double high) {
  return low * std::pow(high / low, uniform(engine));
}

// One value with unit scale. `form` runs from 0, very skewed or heavy-tailed, to 1, nearly normal.
double draw_value(const std::string& base, double form, Engine& engine) {
  const auto between = [=](double low, double high) { return low * std::pow(high / low, form); };
  const double normal = std::normal_distribution<>()(engine);
  const double exponential = -std::log(uniform(engine));
  if (base == "weibull") return std::pow(exponential, 1 / between(0.4, 20));
  if (base == "gamma") return std::gamma_distribution<>(between(0.3, 300))(engine);
  if (base == "lognormal") return std::exp(between(2.5, 0.02) * normal);
  if (base == "loglogistic") return std::pow(1 / uniform(engine) - 1, 1 / between(0.7, 30));
  if (base == "exponential") return exponential;
  if (base == "exgaussian") return normal + between(30, 0.1) * exponential;
  if (base == "gumbel-max") return -std::log(exponential);
  if (base == "gumbel-min") return std::log(exponential);
  if (base == "student") return std::student_t_distribution<>(between(0.8, 50))(engine);
  if (base == "normal") return normal;
  // The Wald, by Michael, Schucany and Haas (1976).
  const double half = normal * normal / (2 * between(0.1, 1000));
  const double root = 1 / (1 + half + std::sqrt(half * (2 + half)));
  return uniform(engine) < 1 / (1 + root) ? root : 1 / root;
}

}  // namespace

std::vector<std::string> families() {
  std::vector<std::string> all = positive_families;
  for (const std::string& family : positive_families) all.push_back("shifted-" + family);
  all.insert(all.end(), real_families.begin(), real_families.end());
  return all;
}

Case draw_case(const std::string& family, int seed) {
  Engine engine(seed);
  const bool needs_positive = std::ranges::count(positive_families, family) > 0;
  std::string base = family.substr(family.starts_with("shifted-") ? 8 : 0);
  if (uniform(engine) < 0.25) {
    const auto& others =
        needs_positive || uniform(engine) < 0.6 ? positive_families : real_families;
    base = others[engine() % others.size()];
  }
  const auto n =
      static_cast<std::size_t>(log_uniform(engine, 5, uniform(engine) < 0.8 ? 100 : 1000));
  const double form = uniform(engine);
  const double unit = log_uniform(engine, 1e-12, 1e12);
  const double offset =
      needs_positive ? 0 : log_uniform(engine, 1e-2, 1e7) * (uniform(engine) < 0.8 ? 1 : -1);

  Case sample{
      .plan = fmt::format(
          "data.response = 'x'\nmodel.distribution = '{}'\ninference.intervals = 'none'\n", family),
      .description = fmt::format("{} values of {} at {:.2f}", n, base, form)};
  for (std::size_t row = 0; row < n; ++row) sample.x.push_back(draw_value(base, form, engine));
  sample.event.assign(n, 1);
  std::vector<double> sorted = sample.x;
  std::ranges::sort(sorted);

  if (const double kind = uniform(engine); kind < 0.25) {
    const double end =
        sorted[static_cast<std::size_t>((0.3 + 0.65 * uniform(engine)) * static_cast<double>(n))];
    const bool at_random = uniform(engine) < 0.5;
    for (std::size_t row = 0; row < n; ++row) {
      const double limit = at_random ? draw_value(base, form, engine) + (end - sorted[0]) / 2 : end;
      sample.event[row] = sample.x[row] <= limit ? 1 : 0;
      sample.x[row] = std::min(sample.x[row], limit);
    }
    sample.plan += "data.event = { column = 'event', observed = 1 }\n";
    sample.description += ", censored";
  } else if (kind < 0.45) {
    const double step = (sorted[3 * n / 4] - sorted[n / 4]) * log_uniform(engine, 0.01, 0.5);
    for (double& x : sample.x) x = (std::floor(x / step) + 0.5) * step;
    const bool declared = uniform(engine) < 0.6;
    if (declared) sample.plan += fmt::format("data.resolution = {}\n", step * unit);
    sample.description += declared ? ", rounded" : ", tied";
  }
  for (double& x : sample.x) x = (x + offset) * unit;
  return sample;
}

}  // namespace nestim::reliability
