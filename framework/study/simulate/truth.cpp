#include <algorithm>
#include <set>

#include <fmt/format.h>

#include <nestim/model/problem/parameter.hpp>
#include <nestim/study/simulate/truth.hpp>
#include <nestim/support/error.hpp>
#include <nestim/support/names.hpp>

namespace nestim {
namespace {

// "scale" of "scale[speed]".
std::string without_factor_level(const std::string& name) { return name.substr(0, name.find('[')); }

void check_names(const Plan& plan, const std::vector<Parameter>& parameters) {
  std::vector<std::string> known;
  std::string last_with_levels;  // those of one parameter stand together
  for (const Parameter& parameter : parameters) {
    if (parameter.factor && without_factor_level(parameter.name) != last_with_levels)
      known.push_back(last_with_levels = without_factor_level(parameter.name));
    known.push_back(parameter.name);
  }
  for (const auto& entry : plan.simulate->truth)
    if (std::ranges::count(known, entry.first) == 0)
      throw Error(
          plan.place("simulate.truth." + entry.first),
          fmt::format("the truth names '{}', which is no parameter of the model", entry.first),
          suggestion(entry.first, known));
}

}  // namespace

std::vector<Parameter> reported_parameters(const Problem& problem, const Layout& layout) {
  std::vector<Parameter> parameters;
  for (const Coefficient& coefficient : layout.coefficients)
    parameters.emplace_back(settled_parameter(problem, coefficient)).name = coefficient.name;
  return parameters;
}

Truth::Truth(const Plan& plan, const Problem& problem, const Layout& layout)
    : given_(plan.simulate->truth), parameters_(reported_parameters(problem, layout)) {
  check_names(plan, parameters_);
  const auto key_of = [&](const std::string& name) -> std::size_t {
    return std::ranges::find(given_, name, &decltype(given_)::value_type::first) - given_.begin();
  };
  std::vector<std::string> missing;
  std::set<std::size_t> checked;
  for (const Parameter& parameter : parameters_) {
    std::size_t key = key_of(parameter.name);
    // A level that is held on its own, such as a reference, keeps its value.
    const bool is_held = parameter.fixed && layout.coefficients[keys_.size()].settings;
    if (key == given_.size() && !is_held) key = key_of(without_factor_level(parameter.name));
    if (key == given_.size() && !parameter.fixed) missing.push_back(parameter.name);
    if (key < given_.size() && checked.insert(key).second)
      check_values(key, parameter, plan.place("simulate.truth." + given_[key].first));
    keys_.push_back(key);
  }
  if (!missing.empty())
    throw Error(
        plan.place("simulate.truth"),
        fmt::format("the truth has no value for {}", list_in_words(missing)),
        fmt::format("Give every parameter that is not fixed, as in truth = {{ {} = 1, ... }}.",
                    without_factor_level(missing.front())));
}

void Truth::check_values(std::size_t key, const Parameter& parameter, const std::string& place) {
  const auto& [name, values] = given_[key];
  const Interval reach =
      parameter.fixed ? Interval{*parameter.fixed, *parameter.fixed} : parameter.bounds;
  std::vector<std::string> beyond;
  for (const double value : values) {
    check_in_domain(value, "true value", name, parameter.domain, place);
    if (value < reach.lower || value > reach.upper) beyond.push_back(fmt::format("{}", value));
  }
  if (!beyond.empty())
    notes_.push_back(fmt::format("no fit can reach the true {} of {}, since the plan {} it", name,
                                 list_in_words(beyond, "or"),
                                 parameter.fixed ? "fixes" : "bounds"));
}

std::vector<std::vector<double>> Truth::grid() const {
  std::vector<std::vector<double>> points(1);
  for (const auto& entry : given_) {
    std::vector<std::vector<double>> longer;
    for (std::vector<double>& point : points) {
      longer.insert(longer.end(), entry.second.size() - 1, point);
      longer.push_back(std::move(point));
    }
    for (std::size_t i = 0; i < longer.size(); ++i)
      longer[i].push_back(entry.second[i % entry.second.size()]);
    points = std::move(longer);
  }
  return points;
}

std::vector<double> Truth::coefficients(std::span<const double> point) const {
  std::vector<double> values(keys_.size());
  for (std::size_t i = 0; i < keys_.size(); ++i)
    values[i] = keys_[i] < point.size() ? point[keys_[i]] : *parameters_[i].fixed;
  return values;
}

}  // namespace nestim
