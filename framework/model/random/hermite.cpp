#include <cmath>
#include <utility>

#include <nestim/model/random/hermite.hpp>

namespace nestim {
namespace {

// The orthonormal polynomials at x: how many roots that of this degree has above x (Sturm), and the
// value of the one before it.
std::pair<std::size_t, double> hermite_sequence(std::size_t degree, double x) {
  double before = 0;
  double value = 1;
  std::size_t changes = 0;
  for (std::size_t k = 0; k < degree; ++k) {
    const auto order = static_cast<double>(k);
    before = std::exchange(value, (x * value - std::sqrt(order) * before) / std::sqrt(order + 1));
    if (std::signbit(value) != std::signbit(before)) ++changes;
  }
  return {changes, before};
}

// Descending.
std::vector<double> hermite_roots(std::size_t nodes) {
  constexpr int halvings = 60;  // to the last digit
  std::vector<double> roots(nodes);
  for (std::size_t k = 0; k < nodes / 2; ++k) {
    double low = 0;
    double high = 2 * std::sqrt(static_cast<double>(nodes));
    for (int step = 0; step < halvings; ++step) {
      const double middle = (low + high) / 2;
      (hermite_sequence(nodes, middle).first > k ? low : high) = middle;
    }
    roots[k] = low;
    roots[nodes - 1 - k] = -low;
  }
  return roots;
}

}  // namespace

HermiteRule::HermiteRule(std::size_t nodes, std::size_t dimensions) {
  // The corners of the cube go where they weigh less than this, and lie farther out than any node
  // on an axis. What is left still grows to fill all of space.
  constexpr double log_of_no_weight = -21;

  const std::vector<double> roots = hermite_roots(nodes);
  std::vector<double> logs;
  logs.reserve(nodes);
  for (const double x : roots)
    logs.push_back(-std::log(static_cast<double>(nodes)) -
                   2 * std::log(std::abs(hermite_sequence(nodes, x).second)));
  std::size_t count = 1;
  for (std::size_t i = 0; i < dimensions; ++i) count *= nodes;
  std::vector<double> point(dimensions);
  for (std::size_t index = 0; index < count; ++index) {
    double log_weight = 0;
    double squares = 0;
    for (std::size_t i = 0, rest = index; i < dimensions; ++i, rest /= nodes) {
      point[i] = roots[rest % nodes];
      log_weight += logs[rest % nodes];
      squares += point[i] * point[i];
    }
    if (squares == 0) {
      centre_weight = std::exp(log_weight);
    } else if (log_weight > log_of_no_weight || squares <= roots[0] * roots[0] + 1) {
      points.insert(points.end(), point.begin(), point.end());
      log_weights.push_back(log_weight + squares / 2);
    }
  }
}

}  // namespace nestim
