#include "families.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <stdexcept>

#include "special.hpp"

namespace nestim::reliability {
namespace {

using std::exp;
using std::log;
using P = const double*;

constexpr double gumbel_scale_per_sd = 0.7796968;    // sqrt(6) / pi
constexpr double logistic_scale_per_sd = 0.5513289;  // sqrt(3) / pi

template <class Term>
double sum(Values values, Term term) {
  double total = 0;
  for (const Value& value : values) total += value.weight * term(value);
  return total;
}

template <class Term>
double mean(Values values, Term term) {
  return sum(values, term) / sum(values, [](const Value&) { return 1; });
}

// Of the Gumbel of minima, whose cdf is exp(z) to rounding before that underflows.
double log_gumbel_tail(double z, bool upper) {
  if (upper) return -exp(z);
  return z < -40 ? z : log_one_less(-exp(z));
}

// The scale by moments, and the best location for it. `side` is -1 for maxima.
Arguments gumbel_start(Values sorted, double Value::*member, double side) {
  const double scale = gumbel_scale_per_sd * moments_of(sorted, member).sd;
  const double edge = (side > 0 ? sorted.back() : sorted.front()).*member;
  const auto hazard = [&](const Value& v) { return exp(side * (v.*member - edge) / scale); };
  return {edge + side * scale * log(mean(sorted, hazard)), scale};
}

Family weibull() {
  return {"weibull",
          {{"scale", Role::scale}, {"shape", Role::shape}},
          true,
          [](Values values, P p) {
            return sum(values, [=, log_scale = log(p[0]), log_shape = log(p[1])](const Value& v) {
              const double z = p[1] * (v.log - log_scale);
              return log_shape - v.log + z - exp(z);
            });
          },
          [](double x, P p, bool upper) { return log_gumbel_tail(p[1] * log(x / p[0]), upper); },
          [](Values sorted) {
            const Arguments of_logs = gumbel_start(sorted, &Value::log, 1);
            return Arguments{exp(of_logs[0]), 1 / of_logs[1]};
          },
          true};
}

Family gamma() {
  return {"gamma",
          {{"scale", Role::scale}, {"shape", Role::shape}},
          true,
          [](Values values, P p) {
            const double centre = p[0] * p[1];
            // A large shape would magnify the rounding of two logarithms' difference.
            const bool is_narrow = p[1] > 1e4;
            return sum(
                values, [=, log_centre = log(centre), norm = log_gamma_norm(p[1])](const Value& v) {
                  const double excess = (v.x - centre) / centre;
                  const double log_ratio = is_narrow ? std::log1p(excess) : v.log - log_centre;
                  return norm - v.log + p[1] * (log_ratio - excess);
                });
          },
          [](double x, P p, bool upper) { return log_gamma_tail(p[1], x / p[0], upper); },
          // Thom's approximation to the maximum.
          [](Values sorted) {
            const double centre = moments_of(sorted).mean;
            const double s = log(centre) - moments_of(sorted, &Value::log).mean;
            const double shape = (1 + std::sqrt(1 + 4 * s / 3)) / (4 * s);
            return Arguments{centre / shape, shape};
          },
          true};
}

double normal_log_likelihood(Values values, P p, double Value::*member) {
  return sum(values, [=, norm = log(p[1]) + log_root_two_pi, unit = 1 / p[1]](const Value& v) {
    const double z = (v.*member - p[0]) * unit;
    return -z * z / 2 - norm;
  });
}

double log_normal_tail(double x, P p, bool upper) {
  return log_normal_cdf((upper ? p[0] - x : x - p[0]) / p[1]);
}

Arguments mean_and_sd(Values values, double Value::*member) {
  const Moments moments = moments_of(values, member);
  return {moments.mean, moments.sd};
}

Family lognormal() {
  return {"lognormal",
          {{"meanlog", Role::log_scale}, {"sdlog", Role::shape}},
          true,
          [](Values values, P p) {
            return normal_log_likelihood(values, p, &Value::log) -
                   sum(values, [](const Value& v) { return v.log; });
          },
          [](double x, P p, bool upper) { return log_normal_tail(log(x), p, upper); },
          [](Values sorted) { return mean_and_sd(sorted, &Value::log); }};
}

// The Wald's and the ex-Gaussian's tails are both Phi(u) + phi(u) M(u + step), and one less that.
double log_mills_tail(double u, double step, bool plus) {
  const double log_beyond = log_normal_cdf(-u);
  const double fall = log_mills_fall(u, step);
  return plus ? log_sum(log_normal_cdf(u), log_beyond + fall) : log_beyond + log_one_less(fall);
}

Family wald() {
  static constexpr auto deviance = [](double x, double centre) {
    const double excess = (x - centre) / centre;
    return excess * excess / x;
  };
  return {"wald",
          {{"mean", Role::scale}, {"shape", Role::shape}},
          true,
          [](Values values, P p) {
            return sum(values, [=, norm = log(p[1]) / 2 - log_root_two_pi](const Value& v) {
              return norm - 1.5 * v.log - p[1] / 2 * deviance(v.x, p[0]);
            });
          },
          [](double x, P p, bool upper) {
            const double root = std::sqrt(p[1] / x);
            return log_mills_tail(root * (x - p[0]) / p[0], 2 * root, !upper);
          },
          [](Values sorted) {
            const double centre = moments_of(sorted).mean;
            return Arguments{
                centre, 1 / mean(sorted, [=](const Value& v) { return deviance(v.x, centre); })};
          }};
}

Family loglogistic() {
  return {
      "loglogistic",
      {{"scale", Role::scale}, {"shape", Role::shape}},
      true,
      [](Values values, P p) {
        return sum(values, [=, log_scale = log(p[0]), log_shape = log(p[1])](const Value& v) {
          const double z = -p[1] * std::abs(v.log - log_scale);
          return log_shape - v.log + z - 2 * log(1 + exp(z));
        });
      },
      [](double x, P p, bool upper) { return -log_sum(0, (upper ? p[1] : -p[1]) * log(x / p[0])); },
      [](Values sorted) {
        const Moments of_logs = moments_of(sorted, &Value::log);
        return Arguments{exp(of_logs.mean), 1 / (logistic_scale_per_sd * of_logs.sd)};
      },
      true};
}

Family exponential() {
  return {"exponential",
          {{"scale", Role::scale}},
          true,
          [](Values values, P p) {
            return sum(values, [log_scale = log(p[0]), rate = 1 / p[0]](const Value& v) {
              return -log_scale - rate * v.x;
            });
          },
          [](double x, P p, bool upper) { return upper ? -x / p[0] : log_one_less(-x / p[0]); },
          [](Values sorted) { return Arguments{moments_of(sorted).mean}; }};
}

Family exgaussian() {
  return {"exgaussian",
          {{"mu", Role::location}, {"sigma", Role::scale}, {"tau", Role::scale}},
          false,
          [](Values values, P p) {
            return sum(values, [=, ratio = p[1] / p[2], log_tau = log(p[2])](const Value& v) {
              const double z = (v.x - p[0]) / p[1];
              if (z > ratio) return ratio * (ratio / 2 - z) + log_normal_cdf(z - ratio) - log_tau;
              return log_mills_ratio(ratio - z) - z * z / 2 - log_root_two_pi - log_tau;
            });
          },
          [](double x, P p, bool upper) {
            return log_mills_tail((p[0] - x) / p[1], p[1] / p[2], upper);
          },
          // The skewness is 2 (tau / sd)^3. Both parts keep a fair share, whatever the sample's.
          [](Values sorted) {
            const Moments m = moments_of(sorted);
            const double tau = m.sd * std::clamp(std::cbrt(m.skewness / 2), 0.3, 0.9);
            return Arguments{m.mean - tau, std::sqrt(m.sd * m.sd - tau * tau), tau};
          }};
}

template <int side>
Family gumbel(const char* name) {
  return {name,
          {{"location", Role::location}, {"scale", Role::scale}},
          false,
          [](Values values, P p) {
            return sum(values, [=, log_scale = log(p[1]), unit = side / p[1]](const Value& v) {
              const double z = (v.x - p[0]) * unit;
              return z - exp(z) - log_scale;
            });
          },
          [](double x, P p, bool upper) {
            return log_gumbel_tail(side * (x - p[0]) / p[1], upper == (side > 0));
          },
          [](Values sorted) { return gumbel_start(sorted, &Value::x, side); }};
}

Family normal() {
  return {"normal",
          {{"mean", Role::location}, {"sd", Role::scale}},
          false,
          [](Values values, P p) { return normal_log_likelihood(values, p, &Value::x); },
          log_normal_tail,
          [](Values sorted) { return mean_and_sd(sorted, &Value::x); }};
}

double quantile_of(Values sorted, double share) {
  double left = share * moments_of(sorted).units;
  for (const Value& value : sorted) {
    left -= value.weight;
    if (left < 0) return value.x;
  }
  return sorted.back().x;
}

Family student() {
  return {"student",
          {{"location", Role::location}, {"scale", Role::scale}, {"df", Role::shape}},
          false,
          [](Values values, P p) {
            const double norm = log_student_density(0, p[2]) - log(p[1]);
            return sum(values, [=, unit = 1 / (p[1] * p[1] * p[2])](const Value& v) {
              return norm - (p[2] + 1) / 2 * std::log1p((v.x - p[0]) * (v.x - p[0]) * unit);
            });
          },
          [](double x, P p, bool upper) {
            return log_student_tail((upper ? x - p[0] : p[0] - x) / p[1], p[2]);
          },
          // By quartiles, which outliers leave alone. With 4 df they lie 1.48 scales apart.
          [](Values sorted) {
            const double range = quantile_of(sorted, 0.75) - quantile_of(sorted, 0.25);
            return Arguments{quantile_of(sorted, 0.5),
                             range > 0 ? range / 1.48 : moments_of(sorted).sd, 4};
          }};
}

std::vector<Family> all_families() {
  const std::vector positive{weibull(), gamma(), lognormal(), wald(), loglogistic(), exponential()};
  std::vector<Family> all = positive;
  for (Family family : positive) {
    family.name.insert(0, "shifted-");
    family.arguments.insert(family.arguments.begin(), {"shift", Role::shift});
    all.push_back(family);
  }
  all.insert(all.end(), {exgaussian(), gumbel<-1>("gumbel-max"), gumbel<1>("gumbel-min"), normal(),
                         student()});
  return all;
}

}  // namespace

Moments moments_of(Values values, double Value::*member) {
  const double centre = mean(values, [=](const Value& v) { return v.*member; });
  const double variance =
      mean(values, [=](const Value& v) { return (v.*member - centre) * (v.*member - centre); });
  const double third = mean(values, [=](const Value& v) {
    return (v.*member - centre) * (v.*member - centre) * (v.*member - centre);
  });
  const double sd = std::sqrt(variance);
  return {sum(values, [](const Value&) { return 1; }), centre, sd, third / (variance * sd)};
}

Arguments Family::guess(Values sorted, double shift) const {
  std::vector<Value> values(sorted.begin(), sorted.end());
  for (Value& value : values) {
    if (is_shifted()) value.x -= shift;
    if (is_positive) value.log = log(value.x);
  }
  const Arguments rest = start(values);
  return is_shifted() ? Arguments{shift, rest[0], rest[1]} : rest;
}

const std::vector<Family>& families() {
  static const std::vector<Family> all = all_families();
  return all;
}

const Family& family_named(const std::string& name) {
  const auto found = std::ranges::find(families(), name, &Family::name);
  if (found == families().end()) throw std::invalid_argument("there is no family " + name);
  return *found;
}

}  // namespace nestim::reliability
