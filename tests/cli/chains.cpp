// Chains of minimizers, and fall-backs.
#include "cli/results.hpp"

namespace nestim {
namespace {

using doctest::Approx;

class Valley : public Terminal {
 public:
  // Rosenbrock's, with these lines under [strategy].
  json fit_by(const std::string& strategy, const std::string& flags = "") const {
    write("plan.toml",
          "model.residuals = ['10*(y - x^2)', '1 - x']\n"
          "parameters = { x.start = -1.2, y.start = 1 }\n[strategy]\n" +
              strategy);
    return only_fit(*this, "plan.toml --explain --trace trace.csv " + flags);
  }

  static bool tells(const json& fit, std::string_view words) {
    return holds(fit.at("explanation").get<std::string>(), words);
  }

  static void check_solved(const json& fit) {
    CHECK(fit.at("status") == "converged");
    CHECK(estimate(fit, "x") == Approx(1));
  }
};

TEST_CASE_FIXTURE(Valley, "each link has its own options, and starts where the last ended") {
  const std::string first = "{ name = 'nlopt:LN_NELDERMEAD', max_evaluations = 30 }";
  const json alone = fit_by("minimizer = " + first);
  REQUIRE(alone.at("status") == "not_converged");
  const json chain = fit_by("minimizer = [" + first + ", 'newton']");
  check_solved(chain);
  const std::vector rows = csv_rows(read("trace.csv"));
  const auto second =
      std::ranges::find_if(rows, [](auto& row) { return row.at("derivatives") != "none"; });
  REQUIRE(second != rows.end());
  CHECK(second - rows.begin() == alone.at("evaluations"));
  CHECK(std::stod(second->at("x")) == estimate(alone, "x"));
}

TEST_CASE_FIXTURE(Valley, "a fall-back runs after a failure or a false claim, and only then") {
  const json unneeded = fit_by("minimizer = 'newton'\nfallback = 'nlopt:LN_NELDERMEAD'");
  CHECK(tells(unneeded, "The fall-back was not needed"));
  CHECK(unneeded.at("evaluations") == fit_by("minimizer = 'newton'").at("evaluations"));

  check_solved(fit_by("minimizer = { name = 'newton', max_evaluations = 2 }\nfallback = 'auto'"));

  const std::string hasty = "{ name = 'nlopt:LN_NELDERMEAD', tolerance = 1 }";
  REQUIRE(fit_by("minimizer = " + hasty).at("status") == "not_converged");
  const json mended = fit_by("fallback = ['newton']\nminimizer = " + hasty);
  check_solved(mended);
  CHECK(tells(mended, "That claim failed the test of optimality. So the fall-back newton"));
}

TEST_CASE_FIXTURE(Valley, "a fall-back runs once, even if its own claim is false") {
  const json fit = fit_by(
      "minimizer = { name = 'newton', max_evaluations = 2 }\n"
      "fallback = { name = 'nlopt:LN_NELDERMEAD', tolerance = 1 }");
  CHECK(fit.at("status") == "not_converged");
  CHECK(tells(fit, "the fall-back nlopt:LN_NELDERMEAD asked for"));
}

TEST_CASE_FIXTURE(Valley, "an inner level may have a chain, or a fall-back") {
  const std::string outer =
      "levels = [{ parameters = 'x', minimizer = 'brent' }, { parameters = 'y', ";
  const std::string weak = "{ name = 'nlopt:LN_NELDERMEAD', max_evaluations = 2 }";
  REQUIRE(fit_by(outer + "minimizer = " + weak + " }]").at("status") == "not_converged");
  check_solved(fit_by(outer + "minimizer = [" + weak + ", 'newton'] }]"));
  check_solved(fit_by(outer + "fallback = 'newton', minimizer = " + weak + " }]"));
  check_solved(
      fit_by("fallback = 'newton'\nminimizer = " + weak + "\n" + outer + "estimator = 'ml' }]"));
}

// The root has no slope at 0, where its bound holds y.
TEST_CASE_FIXTURE(Terminal, "a link that cannot start leaves the point of the one before") {
  write("plan.toml", R"(
model.minimize = '(x - 2)^2 + sqrt(y)'
parameters = { x.start = 1, y = { start = 0, lower = 0, upper = 1 } }
strategy.levels = [{ parameters = 'x', minimizer = 'nlopt:LN_NELDERMEAD' },
                   { parameters = 'y', minimizer = ['nlopt:LN_NELDERMEAD', 'newton'] }])");
  nestim("fit plan.toml --trace trace.csv");
  CHECK(std::stod(csv_rows(read("trace.csv")).back().at("x")) == Approx(2));
}

TEST_CASE_FIXTURE(Valley, "flags give a chain, and replace the whole of a plan's") {
  const std::string chain = "minimizer = ['gradient-descent', 'nlopt:LN_NELDERMEAD']";
  CHECK(fit_by(chain, "--minimizer newton") == fit_by("minimizer = 'newton'"));
  CHECK(fit_by(chain, "--minimizer newton,auto --fallback sqp") ==
        fit_by("minimizer = ['newton', 'auto']\nfallback = 'sqp'"));
}

TEST_CASE_FIXTURE(Terminal, "a link that cannot take the problem is refused at its own place") {
  const std::string line = "fit --minimize 'x^2 + y^2' --minimizer newton";
  CHECK(
      holds(nestim(line + ",brent").err, "--minimizer: the minimizer 'brent' searches at most 1"));
  CHECK(holds(nestim(line + " --fallback newton,brent").err, "--fallback: the minimizer 'brent'"));
  CHECK(holds(nestim("fit --minimize 'x^2' --fallback newton").err, "none is named"));
}

}  // namespace
}  // namespace nestim
