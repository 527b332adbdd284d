// Objective plugins in memory: what `plugin check` finds, and what the host makes of them.
#include <functional>

#include <doctest/doctest.h>

#include <nestim/plan/read.hpp>
#include <nestim/sdk/objective.hpp>
#include <nestim/study/fit.hpp>
#include <nestim/support/error.hpp>

#include "findings.hpp"

namespace nestim {
namespace {

const std::vector<Variable> usual_variables{{"a", 2, 0, 5}, {"b", -1}, {"c"}};

// The ABI's functions capture nothing, so what is being tried is kept here.
std::vector<Variable> declared;
std::function<void(const double*, nestim_evaluation&)> tamper;

// Its minimum is 0, at (1, 1, 1).
template <class T>
struct Trough {
  static constexpr auto name = "trough";
  static std::vector<Variable> variables() { return declared; }
  static void residuals(std::span<const T> x, std::vector<T>& r) {
    r = {3 * (x[1] - x[0] * x[0]), log(x[0]), x[2] - 1, sin(x[2] - x[1]) / 2};
  }
};

template <class T>
struct Summed {
  static std::vector<Variable> variables() { return declared; }
  static T value(std::span<const T> x) {
    std::vector<T> r;
    Trough<T>::residuals(x, r);
    T sum = 0;
    for (const T& each : r) sum += each * each;
    return sum;
  }
};

// Plugins must last, unchanged, as long as the process.
template <class Author>
Registry registry_with(std::vector<Variable> variables = usual_variables,
                       decltype(tamper) change = {}) {
  declared = std::move(variables);
  tamper = std::move(change);
  static const nestim_function table = [] {
    nestim_function functions = detail::objective_table<Author>;
    functions.evaluate = [](void* instance, const double* x, nestim_evaluation* total) {
      const nestim_status status = detail::objective_table<Author>.evaluate(instance, x, total);
      if (tamper && status == NESTIM_OK) tamper(x, *total);
      return status;
    };
    return functions;
  }();
  static const nestim_plugin entry = detail::entry<Trough<double>>(NESTIM_KIND_OBJECTIVE, &table);
  return Registry({.entries = {&entry}});
}

check::Checklist findings_of_trough(const Registry& registry) {
  check::Checklist list;
  list.run("it loads", [&] { check::check_objective("trough", registry, list); });
  return list;
}

void expect_failure(const Registry& registry, const std::string& words) {
  const std::string failures = joined(findings_of_trough(registry).failures());
  CHECK_MESSAGE(failures.find(words) != std::string::npos, words, " is not in: ", failures);
}

Fit fit_trough(const Registry& registry, const std::string& keys = "") {
  return fit(parse_plan("model.objective = 'trough'\n" + keys), {registry, 1}).fits.at(0);
}

TEST_CASE_TEMPLATE("a right objective passes its checks, and obeys the plan", Author,
                   Trough<Traced>, Trough<double>, Summed<Traced>, Summed<double>) {
  const Registry registry = registry_with<Author>();
  const check::Checklist list = findings_of_trough(registry);
  CHECK(joined(list.failures()) + joined(list.advice()) + joined(list.skips()) == "");

  const auto expect = [&](const std::string& keys, Status status, const char* name, double value) {
    CAPTURE(keys);
    const Fit found = fit_trough(registry, keys);
    CHECK(found.status == status);
    CHECK(found[name].estimate == doctest::Approx(value).epsilon(1e-6));
  };
  expect("", Status::converged, "c", 1);
  expect("strategy.minimizer = 'newton'", Status::converged, "a", 1);
  expect("parameters.a.lower = 1.5", Status::at_bound, "a", 1.5);
  expect("parameters.b.fixed = 1", Status::converged, "a", 1);
  expect("model.constraints = ['a + b = 6', 'b = a^2']", Status::converged, "b", 4);

  registry_with<Author>({{"a", 2, 1.5, 5}, {"b", -1}, {"c"}});
  expect("", Status::at_bound, "a", 1.5);
  expect("parameters.a.lower = 0.5", Status::converged, "a", 1);
  expect("parameters.a.lower = -inf", Status::converged, "a", 1);
}

TEST_CASE("the host and the check refuse variables that cannot be used") {
  const std::vector<std::pair<Variable, std::string>> faults{
      {{"a"}, "two variables named 'a'"},
      {{""}, "variable number 3 has no name"},
      {{"c", 1, 2, 0}, "leave 'c' no value"},
      {{"c", 1, not_a_number}, "leave 'c' no value"},
      {{"c", infinity}, "start for 'c' is infinite"}};
  for (const auto& [third, words] : faults) {
    const Registry registry = registry_with<Trough<Traced>>({{"a", 1}, {"b", 1}, third});
    expect_failure(registry, words);
    CHECK_THROWS_WITH_AS(fit_trough(registry), doctest::Contains(words.c_str()), Error);
  }
  CHECK_THROWS_WITH_AS(fit_trough(registry_with<Trough<Traced>>({})),
                       doctest::Contains("no variables"), Error);
}

TEST_CASE("the check finds bad starts, and advises on names") {
  expect_failure(registry_with<Trough<Traced>>({{"a", 7, 0, 5}, {"b"}, {"c"}}), "a starts at 7");
  expect_failure(registry_with<Trough<Traced>>({{"a", -1}, {"b", 1}, {"c", 1}}),
                 "no value at the start");
  const check::Checklist list =
      findings_of_trough(registry_with<Trough<Traced>>({{"a", 2}, {"b-2"}, {"c"}}));
  CHECK(list.failures().empty());
  CHECK(joined(list.advice()).find("'b-2'") != std::string::npos);
}

TEST_CASE("the check finds each mistake that is planted in an evaluation") {
  using Total = nestim_evaluation;
  const auto plant = [](unsigned when, const std::string& words,
                        const std::function<void(const double*, Total&)>& change) {
    const auto if_wanted = [=](const double* x, Total& total) {
      if ((total.wanted & when) == when) change(x, total);
    };
    expect_failure(registry_with<Trough<Traced>>(usual_variables, if_wanted), words);
  };
  plant(0, "the derivative in c", [](const double* x, Total& t) { t.value += 1e6 + x[2] / 50; });
  plant(NESTIM_HESSIAN, "second derivative in b and b", [](auto, Total& t) { t.hessian[4] += 1; });
  plant(NESTIM_HESSIAN, "both its triangles", [](auto, Total& t) { t.hessian[1] = 0; });
  plant(NESTIM_HESSIAN, "with the Hessian and", [](auto, Total& t) { t.value *= 1.001; });
  plant(NESTIM_ROOT, "R'z is", [](auto, Total& t) { t.root[3] /= 2; });
  plant(NESTIM_ROOT, "not upper triangular", [](auto, Total& t) { t.root[4] = 1; });
  plant(NESTIM_ROOT | NESTIM_HESSIAN, "only the remainder",
        [](auto, Total& t) { t.hessian[0] += square(t.root[0]); });
  plant(0, "its rounding is", [](auto, Total& t) { t.rounding = -1; });
  plant(0, "NESTIM_INFEASIBLE", [](auto, Total& t) { t.value = infinity; });
  double calls = 0;
  plant(0, "nothing but the point", [&](auto, Total& t) { t.value += 1e-9 * ++calls; });
}

}  // namespace
}  // namespace nestim
