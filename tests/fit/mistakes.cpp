// Mistakes that show only once a plan meets its plugins and its data.
#include "weibull_reference.hpp"

namespace nestim::test {
namespace {

void check_mistake(const std::string& second_line, std::initializer_list<std::string_view> words) {
  const std::string message =
      mistake_in(shifted_weibull + second_line, Table().add("time", Column{1, 2, 4, 8}));
  CAPTURE(message);
  CHECK(says(message, "plan.toml:2"));
  for (const std::string_view word : words) CHECK(says(message, word));
}

std::string strategy(const std::string& keys) {
  return "strategy = [{ name = 's', " + keys + " }]";
}

}  // namespace

TEST_CASE("unknown names come with the nearest valid one") {
  check_mistake("data.response = 'tiem'", {"tiem", "time"});
  check_mistake("parameters.shap.upper = 5", {"'shap'", "'shape'"});
  check_mistake("parameters.gamma.upper = 5", {"gamma", "shift, scale and shape"});
  check_mistake(strategy("estimator = 'mpz'"), {"mpz", "mps"});
  check_mistake(strategy("estimator = { name = 'qmp', bin = 4 }"), {"'bin'", "'bins'"});
  check_mistake(strategy("minimizer = { name = 'newton', max_evaluation = 4 }"),
                {"max_evaluations"});
  check_mistake(strategy("levels = [{ parameters = ['shift', 'scale', 'sahpe'] }]"),
                {"sahpe", "'shape'"});
  check_mistake("parameters.shape.prior = { distribution = 'lognormal', mean = 0, sdlog = 1 }",
                {"meanlog"});
}

TEST_CASE("values outside a parameter's domain") {
  check_mistake("parameters.shape.start = -1", {"shape", "above 0"});
  check_mistake("parameters.scale.fixed = 0", {"scale", "above 0"});
  check_mistake("parameters.scale.upper = -2", {"upper bound", "above 0"});
  check_mistake(strategy("minimizer = { name = 'newton', max_evaluations = -3 }"),
                {"max_evaluations"});
}

TEST_CASE("a level that its minimizer or estimator cannot take") {
  check_mistake(strategy("levels = [{ parameters = ['shift'] }, { parameters = ['shape'] }]"),
                {"scale"});
  check_mistake(strategy("minimizer = 'brent'"), {"brent", "levels"});
  check_mistake(strategy("minimizer = 'nlopt:GN_DIRECT'"), {"bounds on shift, scale and shape"});
  check_mistake(strategy("minimizer = 'levenberg-marquardt'"), {"least-squares"});
  check_mistake(strategy("levels = [{ parameters = ['shift', 'scale'] }, { parameters = ['shape'], "
                         "minimizer = 'closed-form' }]"),
                {"no closed form for 'shape'"});
  check_mistake(strategy("levels = [{ parameters = ['shift', 'shape'] }, { parameters = ['scale'], "
                         "estimator = 'mps', minimizer = 'closed-form' }]"),
                {"under mps"});
  check_mistake(strategy("estimator = 'map'"), {"prior"});
}

TEST_CASE("a formula without coefficients") {
  const Table table = table_of({1, 2, 3}).add("y", Column{2, 2, 5});
  CHECK(says(mistake_in("model.formula = 'y ~ x'", table), "a + b*x"));
  const Fit known_mean = fit_one(
      "data.response = 'y'\nmodel.distribution = 'normal'\nparameters.mean.formula = 'x'", table);
  CHECK(known_mean["sd"].estimate == near(std::sqrt(5.0 / 3)));
}

TEST_CASE("limits on the response need a monotone transformation") {
  const Table table = table_of({1, 2, 3, 4, 5, 6})
                          .add("y", Column{1.2, 2.9, 2.1, 4.4, 3.6, 5.3})
                          .add("e", Column{1, 1, 0, 1, 1, 0});
  const auto mistake = [&](const std::string& left, const std::string& limits) {
    return mistake_in("model.formula = '" + left + " ~ a + b*x'\ndata." + limits, table);
  };
  const std::string censored = "event = { column = 'e', observed = 1 }";
  for (const std::string& limits : {censored, {"resolution = 0.1"}, {"truncate.lower = 1"}}) {
    for (const char* left : {"(y - 3)^2", "abs(y - 3)", "sin(y)", "1/(y - 3)", "min(y, 3)"})
      CHECK(says(mistake(left, limits), "must be monotone"));
    for (const char* left :
         {"y^2", "1/y", "-(y - 3)^3", "y/(1 + y)", "log(y/(9 - y))", "y/(9 - y)"})
      CHECK(mistake(left, limits) == "");
  }
  // It turns beyond the data, where a censored value may lie.
  CHECK(says(mistake("(y - 9)^2", censored), "must be monotone"));
  CHECK(mistake("(y - 9)^2", censored + "\ndata.truncate.upper = 8") == "");
  CHECK(mistake("(y - 3)^2", "response = 'y'") == "");
}

TEST_CASE("a plan's labels match the data's in any normal form") {
  const Table table = table_of({1, 3, 8}).add("g", Factor{{"\u00E9", "b"}, {0, 0, 1}});
  const std::string plan = "model.distribution = 'exponential'\n";
  const Fit events = fit_one(plan + "data.event = { column = 'g', observed = 'e\u0301' }", table);
  CHECK(events["scale"].estimate == near(6));
  const Fit levels = fit_one(
      plan + "parameters.scale.per = 'g'\ninference.derived.twice = '2*scale[e\u0301]'", table);
  CHECK(levels.derived.at(0).estimate == near(4));
}

TEST_CASE("an unclear response or event column") {
  const Table two = table_of({1, 2, 3}).add("y", Column{0, 1, 2});
  CHECK(says(mistake_in(shifted_weibull, two), "x or y"));
  CHECK(says(
      mistake_in(std::string(shifted_weibull) + "data.event = { column = 'y', observed = 1 }", two),
      "0 and 2"));
}

}  // namespace nestim::test
