#include "library.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>
#include <stdexcept>

#include <dlfcn.h>
#include <doctest/doctest.h>

#include <nestim/sdk/plugin.hpp>

namespace nestim::testing {
namespace {

bool can_run([[maybe_unused]] const std::string& level) {
#if defined(__x86_64__) && !defined(__clang__)
  if (level == "v3") return __builtin_cpu_supports("x86-64-v3");
  if (level == "v4") return __builtin_cpu_supports("x86-64-v4");
#endif
  return false;
}

struct Block : nestim_block {
  Block(const Values& values, const std::vector<Values>& columns)
      : nestim_block{.rows = values.size(), .x = values.data()} {
    for (const Values& column : columns) {
      if (column.size() > 1) varying |= 1U << pointers.size();
      pointers.push_back(column.data());
    }
    parameters = pointers.data();
  }
  std::vector<const double*> pointers;
};

}  // namespace

std::vector<std::string> runnable_levels() {
  std::vector<std::string> levels{""};
  std::istringstream built(NESTIM_BUILT_LEVELS);
  for (std::string level; built >> level;) {
    if (can_run(level)) levels.push_back("." + level);
  }
  return levels;
}

Distribution::Distribution(const std::string& name, const std::string& level) {
  const bool shifted = name.starts_with("shifted-");
  const std::string family = shifted ? name.substr(8) : name;
  const std::string folder =
      family.starts_with("bare-") ? NESTIM_TEST_PLUGIN_DIR : NESTIM_PLUGIN_DIR;
  void* library = dlopen((folder + "/distribution-" + family + level + ".so").c_str(), RTLD_NOW);
  if (library == nullptr) throw std::runtime_error(dlerror());
  const auto* plugin = static_cast<const nestim_plugin*>(dlsym(library, "nestim_entry"));
  REQUIRE(plugin->name == family);
  table_ = static_cast<const nestim_distribution*>(plugin->functions);
  if (shifted) table_ = table_->shifted;
}

std::vector<Values> Distribution::rows(std::uint32_t function, const Values& x,
                                       const std::vector<Values>& parameters,
                                       std::uint32_t order) const {
  Values columns(block_rows * column_count(parameters.size(), 2), not_a_number);
  const Block block(x, parameters);
  REQUIRE(table_->rows(function, &block, order, columns.data()) == NESTIM_OK);
  std::vector<Values> result(x.size(), Values(column_count(parameters.size(), order)));
  for (std::size_t row = 0; row < x.size(); ++row) {
    for (std::size_t column = 0; column < result[row].size(); ++column) {
      result[row][column] = columns[column * block_rows + row];
    }
  }
  return result;
}

Values Distribution::row(std::uint32_t function, double x, const Values& parameters) const {
  return rows(function, {x}, uniform(parameters)).front();
}

Values Distribution::sum(const Values& x, const Values& weights, const Values& parameters,
                         std::uint32_t order) const {
  const auto columns = uniform(parameters);
  Block block(x, columns);
  if (!weights.empty()) block.weights = weights.data();
  Values totals(column_count(parameters.size(), 2), not_a_number);
  const nestim_status status = table_->sum(&block, order, totals.data());
  if (status == NESTIM_INFEASIBLE) return {};
  REQUIRE(status == NESTIM_OK);
  totals.resize(column_count(parameters.size(), order));
  return totals;
}

Values Distribution::quantiles(const Values& p, const std::vector<Values>& parameters) const {
  const Block block(p, parameters);
  Values x(p.size() + 1, -7);
  REQUIRE(table_->quantile(&block, x.data()) == NESTIM_OK);
  CHECK(x.back() == -7);  // nothing is written past the end
  x.pop_back();
  return x;
}

Values Distribution::start(const Values& x, double shift) const {
  const auto units = static_cast<double>(x.size());
  const auto moment = [&](double centre, int power) {
    double total = 0;
    for (const double value : x) total += std::pow(value - centre, power);
    return total / units;
  };
  const double mean = moment(0, 1);
  const double sd = std::sqrt(moment(mean, 2));
  const auto [least, most] = std::ranges::minmax(x);
  const nestim_sample sample{
      x.size(), x.data(), nullptr, units, least, most, mean, sd, moment(mean, 3) / (sd * sd * sd)};
  Values parameters(table_->parameter_count, shift);
  REQUIRE(table_->start(&sample, parameters.data()) == NESTIM_OK);
  return parameters;
}

Values Distribution::units(const Values& parameters) const {
  Values result = parameters;
  for (std::size_t k = 0; k < result.size(); ++k) {
    const std::uint32_t role = table_->parameters[k].role;
    if (role == NESTIM_LOG_SCALE) result[k] = 1;
    if (role == NESTIM_LOCATION || role == NESTIM_SHIFT) result[k] = std::abs(parameters[k + 1]);
  }
  return result;
}

double Distribution::distance(const Values& found, const Values& expected,
                              const Values& parameters) const {
  const Values unit = units(parameters);
  Values factors{1};
  factors.insert(factors.end(), unit.begin(), unit.end());
  for (std::size_t i = 0; i < unit.size(); ++i) {
    for (std::size_t j = 0; j <= i; ++j) factors.push_back(unit[i] * unit[j]);
  }
  double error = 0;
  double size = 1e-290;
  for (std::size_t column = 0; column < expected.size(); ++column) {
    size = std::max(size, std::abs(expected[column]) * factors[column]);
    if (column >= found.size()) continue;
    if (!std::isfinite(found[column] - expected[column])) return infinity;
    error = std::max(error, std::abs(found[column] - expected[column]) * factors[column]);
  }
  return found.empty() ? infinity : error / size;
}

std::vector<Values> uniform(const Values& parameters) {
  std::vector<Values> columns;
  columns.reserve(parameters.size());
  for (const double value : parameters) columns.push_back({value});
  return columns;
}

}  // namespace nestim::testing
