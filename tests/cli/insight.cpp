// What --trace and --explain show of a search.
#include <cmath>

#include "cli/results.hpp"

namespace nestim {
namespace {

using doctest::Approx;

TEST_CASE_FIXTURE(Terminal, "a trace has each evaluation, in the user's units") {
  for (const std::string search : {"", "--minimizer nlopt:LD_LBFGS", "--starts 3"}) {
    CAPTURE(search);
    const json fit = only_fit(
        *this, "--minimize '1e6*(x - 3)^2 + exp(start) - 5*start' --trace t.csv " + search);
    const std::vector rows = csv_rows(read("t.csv"));
    CHECK(rows.size() == fit.at("evaluations"));
    CHECK(rows.back().at("evaluation") == std::to_string(rows.size()));
    for (const CsvRow& row : rows) {
      if (row.at("objective").empty()) continue;
      const double other = std::stod(row.at("parameter_start"));
      CHECK(std::stod(row.at("objective")) ==
            Approx(1e6 * std::pow(std::stod(row.at("x")) - 3, 2) + std::exp(other) - 5 * other));
    }
  }
}

TEST_CASE_FIXTURE(Terminal,
                  "a trace of several fits is the same on any threads, and changes none") {
  const std::string line =
      "fit rt.csv --distribution shifted-weibull,normal --by condition --starts 4 --format json "
      "--intervals wald --minimizer nlopt:LN_NELDERMEAD ";
  const Outcome plain = nestim(line);
  CHECK(nestim(line + "--threads 1 --trace one.csv").out == plain.out);
  CHECK(nestim(line + "--threads 4 --trace four.csv").out == plain.out);
  CHECK(read("one.csv") == read("four.csv"));

  const std::vector rows = csv_rows(read("four.csv"));
  std::size_t next = 0;
  for (const json& fit : fits_of(plain)) {
    const auto own = std::span(rows).subspan(next, fit.at("evaluations"));
    next += own.size();
    const CsvRow best = std::ranges::min(own, {}, [](const CsvRow& row) {
      return row.at("objective").empty() ? HUGE_VAL : std::stod(row.at("objective"));
    });
    const bool is_normal = fit.at("model") == "normal";
    CHECK(best.at("condition") == fit.at("group").at("condition").get<std::string>());
    CHECK(best.at(is_normal ? "shift" : "mean").empty());
    const char* const location = is_normal ? "mean" : "shift";
    CHECK(std::stod(best.at(location)) == Approx(estimate(fit, location)).epsilon(1e-4));
  }
  CHECK(next == rows.size());
}

TEST_CASE_FIXTURE(Terminal, "a trace has the searches that find starts, and not the intervals") {
  write("line.csv", "x,y\n0,1\n1,2\n2,2\n3,5\n4,6\n");
  for (const auto& [flags, phase] : std::map<std::string, std::string>{
           {"--estimator odr", "pilot"}, {"--constraint 'b <= 1'", "unconstrained"}}) {
    const json fit = only_fit(*this, "line.csv --formula 'y ~ a + b*x' --trace t.csv " + flags);
    const std::vector rows = csv_rows(read("t.csv"));
    CHECK(rows.front().at("phase") == phase);
    CHECK(std::ranges::count(rows, "search", [](auto& row) { return row.at("phase"); }) ==
          fit.at("evaluations"));
  }
}

TEST_CASE_FIXTURE(Terminal, "a trace of random effects has their sds only once it has them") {
  write("groups.csv", "g,x,y\nA,0,1\nA,1,2.2\nB,0,4\nB,1,4.9\nC,0,7.5\nC,1,8.1\n");
  const json fit = only_fit(
      *this, "groups.csv --formula 'y ~ a + b*x' --set parameters.a.random=g --trace t.csv");
  const std::vector rows = csv_rows(read("t.csv"));
  CHECK(rows.front().at("phase") == "pilot");
  CHECK(rows.front().at("sd(a|g)").empty());
  const auto best = std::ranges::min_element(rows, {}, [](const CsvRow& row) {
    return row.at("phase") == "search" && !row.at("objective").empty()
               ? std::stod(row.at("objective"))
               : 1e300;
  });
  for (const char* name : {"a", "b", "sd", "sd(a|g)"})
    CHECK(std::stod(best->at(name)) ==
          Approx(fit.at("parameters").at(name).at("estimate").get<double>()).epsilon(1e-3));
}

TEST_CASE_FIXTURE(Terminal, "a trace is written whole or not at all") {
  write("t.csv", "old");
  const std::string line = "fit rt.csv --distribution normal --trace ";
  CHECK(nestim(line + "t.csv --bands b.csv").exit == 2);
  CHECK(holds(nestim(line + "t.csv --output t.csv").err, "other results already go there"));
  CHECK(read("t.csv") == "old");
  CHECK(nestim(line + "rt.csv").exit == 2);
}

TEST_CASE_FIXTURE(Terminal,
                  "an explanation names the route and the evidence, and changes nothing") {
  write("decay.csv", "x,y\n0,9.8\n1,6.2\n2,3.6\n3,2.3\n4,1.3\n");
  const std::map<std::string, std::vector<std::string>> cases{
      {"rt.csv --distribution shifted-weibull",
       {"An end of the support moves", "From the guess, 1 descent", "positive definite"}},
      {"decay.csv --formula 'y ~ a*exp(-b*x)'",
       {"Levenberg-Marquardt, in b", "solves for a at each step", "best draws"}},
      {"rt.csv --distribution normal --constraint 'sd <= 500'",
       {"It meets them, so it is the answer"}},
      {"rt.csv --distribution normal --set parameters.sd.upper=50", {"presses sd against a bound"}},
      {"--minimize x", {"status is unbounded", "kept falling"}},
      {"--minimize x --constraint 'x >= 1' --constraint 'x <= 0'",
       {"No point that was reached meets"}},
      {"--minimize 'x^2' --set parameters.x.fixed=1", {"nothing to search"}}};
  for (const auto& [flags, phrases] : cases) {
    json fit = only_fit(*this, flags + " --explain");
    const std::string text = fit.at("explanation");
    CAPTURE(text);
    for (const std::string& phrase : phrases) CHECK(holds(text, phrase));
    fit.erase("explanation");
    CHECK(fit == only_fit(*this, flags));
  }
  CHECK(holds(nestim("fit rt.csv --distribution normal --by condition --explain").out,
              "condition = accuracy: the search\n- No minimizer is named"));
}

}  // namespace
}  // namespace nestim
