#include "weibull_baseline.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include <nlopt.h>

namespace nestim::benchmark {
namespace {

struct Data {
  std::span<const double> x;
  double least, unit;
};

// Minus the mean log-likelihood in (gap below the least value, scale) / unit, and the shape.
double objective(unsigned /*count*/, const double* p, double* gradient, void* context) {
  const Data& data = *static_cast<const Data*>(context);
  const double shift = data.least - p[0] * data.unit;
  const double scale = p[1] * data.unit;
  const double shape = p[2];
  const double log_scale = std::log(scale);
  double logs = 0;
  double powers = 0;
  double power_logs = 0;
  double in_shift = 0;
  for (const double x : data.x) {
    const double z = std::log(x - shift) - log_scale;
    const double power = std::exp(shape * z);
    logs += z;
    powers += power;
    power_logs += power * z;
    in_shift += (shape * power - shape + 1) / (x - shift);
  }
  const auto n = static_cast<double>(data.x.size());
  if (gradient) {
    gradient[0] = data.unit * in_shift / n;
    gradient[1] = shape * (1 - powers / n) / p[1];
    gradient[2] = (power_logs - logs) / n - 1 / shape;
  }
  return log_scale - std::log(shape) - (shape - 1) * logs / n + powers / n;
}

}  // namespace

double fit_weibull_by_hand(std::span<const double> x) {
  const auto n = static_cast<double>(x.size());
  const double least = std::ranges::min(x);
  Data data{x, least, std::accumulate(x.begin(), x.end(), 0.0) / n - least};
  std::array p{1 / std::sqrt(n), 1.2, 1.8};
  const std::array lower{0.01 / std::sqrt(n), 1e-3, 0.1};
  nlopt_opt optimizer = nlopt_create(nlopt_algorithm_from_string("LD_LBFGS"), 3);
  nlopt_set_min_objective(optimizer, objective, &data);
  nlopt_set_lower_bounds(optimizer, lower.data());
  nlopt_set_xtol_rel(optimizer, 1e-7);
  nlopt_set_maxeval(optimizer, 200);
  double value = 0;
  nlopt_optimize(optimizer, p.data(), &value);
  nlopt_destroy(optimizer);
  return -n * value;
}

}  // namespace nestim::benchmark
