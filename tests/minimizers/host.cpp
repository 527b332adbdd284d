#include "host.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include <nestim/registry/registry.hpp>

namespace nestim::test {
namespace {

const Registry& registry() {
  static const Registry bundled;
  return bundled;
}

}  // namespace

Solver::Solver(const std::string& name, std::size_t dimension)
    : Solver(registry().minimizer(name), dimension) {}

std::vector<MinimizerPlugin> searchers(std::size_t dimension) {
  std::vector<MinimizerPlugin> found;
  for (const std::string& name : registry().names(NESTIM_KIND_MINIMIZER)) {
    const MinimizerPlugin plugin = registry().minimizer(name);
    const nestim_method& method = *plugin.method;
    if (dimension >= method.min_dimension && dimension <= method.max_dimension &&
        !(method.needs & NESTIM_NEEDS_CLOSED_FORM))
      found.push_back(plugin);
  }
  return found;
}

std::vector<std::string> installed(std::vector<std::string> names) {
  if (std::getenv("NESTIM_TEST_OPTIONAL_MINIMIZERS") != nullptr) return names;
  const std::vector<std::string> all = registry().names(NESTIM_KIND_MINIMIZER);
  std::erase_if(names, [&](const std::string& name) {
    return (name.starts_with("ceres") || name.starts_with("ipopt")) &&
           std::ranges::count(all, name) == 0;
  });
  return names;
}

bool is_global(const MinimizerPlugin& plugin) { return plugin.method->needs & NESTIM_NEEDS_BOX; }

Problem weibull(std::size_t n, double shape) {
  std::vector<double> sample(n);
  for (double rank = 0.5; double& x : sample)
    x = std::pow(-std::log1p(-rank++ / static_cast<double>(n)), 1 / shape);
  const auto function = [sample](Point theta) {
    const Number shift = sample.front() - std::exp(theta[0]);
    const Number power = std::exp(theta[1]);
    Number sum = 0;
    for (const double x : sample) {
      const Number above = x == sample.front() ? std::exp(theta[0]) : x - shift;
      const Number log_x(std::log(above.real()), above.imag() / above.real());
      const Number z = power * (log_x - theta[2]);
      sum += std::exp(z) - z + log_x - theta[1];
    }
    return sum;
  };
  const std::vector<double> start{std::log(sample.front()) + 0.3, std::log(shape) - 0.2, 0.1};
  return {function, start, {-30, -30, -30}, {30, 30, 30}};
}

}  // namespace nestim::test
