#include <bit>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>
#include <utility>

#include <nestim/inference/quadrature.hpp>

namespace nestim {
namespace {

constexpr std::size_t panel_steps = panel_nodes - 1;

// On [0, 1]. The coarse weights use every other node.
struct PanelRule {
  PanelValues nodes{}, fine{}, coarse{};
};

PanelValues clenshaw_curtis_weights(std::size_t stride) {
  const std::size_t steps = panel_steps / stride;
  PanelValues weights{};
  for (std::size_t k = 0; k <= steps; ++k) {
    double sum = 1;
    for (std::size_t j = 1; j <= steps / 2; ++j)
      sum -=
          (2 * j == steps ? 1 : 2) *
          std::cos(std::numbers::pi * static_cast<double>(2 * j * k) / static_cast<double>(steps)) /
          static_cast<double>(4 * j * j - 1);
    weights[k * stride] = sum / static_cast<double>(k % steps == 0 ? 2 * steps : steps);
  }
  return weights;
}

const PanelRule& clenshaw_curtis() {
  static const PanelRule rule = [] {
    PanelRule made{.fine = clenshaw_curtis_weights(1), .coarse = clenshaw_curtis_weights(2)};
    for (std::size_t k = 0; k < panel_nodes; ++k)
      made.nodes[k] = (1 - std::cos(std::numbers::pi * static_cast<double>(k) / panel_steps)) / 2;
    return made;
  }();
  return rule;
}

// A trapezoidal sum is a polynomial in the square of its step (Euler and Maclaurin).
PanelValues romberg_weights(double length, std::size_t least_stride) {
  const auto square = [&](std::size_t stride) {
    return std::pow(length * static_cast<double>(stride) / panel_steps, 2);
  };
  PanelValues weights{};
  for (std::size_t stride = least_stride; stride <= panel_steps; stride *= 2) {
    double weight = static_cast<double>(stride) / panel_steps;
    for (std::size_t other = least_stride; other <= panel_steps; other *= 2)
      if (other != stride) weight *= (1 - square(other)) / (square(stride) - square(other));
    for (std::size_t k = 0; k < panel_nodes; k += stride)
      weights[k] += k % panel_steps == 0 ? weight / 2 : weight;
  }
  return weights;
}

const PanelRule& romberg(double length) {
  static const std::vector<PanelRule> rules = [] {
    std::vector<PanelRule> made(std::numeric_limits<double>::digits);  // by the power of two
    for (std::size_t power = std::countr_zero(panel_steps); power < made.size(); ++power) {
      const double whole = std::ldexp(1.0, static_cast<int>(power));
      PanelRule& rule = made[power];
      rule.fine = romberg_weights(whole, 1);
      rule.coarse = whole == panel_steps ? rule.fine : romberg_weights(whole, 2);
      for (std::size_t k = 0; k < panel_nodes; ++k)
        rule.nodes[k] = static_cast<double>(k) / panel_steps;
    }
    return made;
  }();
  return rules[static_cast<std::size_t>(std::ilogb(length))];
}

}  // namespace

PanelQuadrature::PanelQuadrature(Integrand integrand, std::vector<double> tolerances,
                                 bool is_discrete)
    : integrand_(std::move(integrand)),
      tolerances_(std::move(tolerances)),
      is_discrete_(is_discrete),
      values_(tolerances_.size()) {}

bool PanelQuadrature::add(double lower, double upper) {
  const double length = upper - lower;
  PanelRule rule = is_discrete_ ? romberg(length) : clenshaw_curtis();
  for (double& node : rule.nodes) node = lower + length * node;
  if (!integrand_(rule.nodes, values_)) return false;
  Panel& panel = panels_.emplace_back(Panel{lower, upper, {}});
  panel.parts.reserve(values_.size());
  for (const PanelValues& values : values_) {
    Part part;
    for (std::size_t k = 0; k < panel_nodes; ++k) {
      part.sum += rule.fine[k] * values[k];
      part.size += std::abs(rule.fine[k] * values[k]);
      part.error += (rule.fine[k] - rule.coarse[k]) * values[k];
    }
    panel.parts.push_back({length * part.sum, length * part.size, length * std::abs(part.error)});
  }
  return true;
}

bool PanelQuadrature::refine(std::size_t most_panels) {
  while (panels_.size() < most_panels) {
    auto worst = panels_.end();
    double excess = 1;
    for (std::size_t function = 0; function < values_.size(); ++function) {
      const double allowed = tolerances_[function] * size(function);
      for (auto panel = panels_.begin(); panel != panels_.end(); ++panel)
        if (const double error = panel->parts[function].error; error > excess * allowed) {
          excess = error / allowed;
          worst = panel;
        }
    }
    if (worst == panels_.end()) break;
    const double lower = worst->lower;
    const double upper = worst->upper;
    panels_.erase(worst);
    const double middle = std::midpoint(lower, upper);
    if (!add(lower, middle) || !add(middle, upper)) return false;
  }
  return true;
}

double PanelQuadrature::total(std::size_t function, double Part::*member) const {
  double result = 0;
  for (const Panel& panel : panels_) result += panel.parts[function].*member;
  return result;
}

}  // namespace nestim
