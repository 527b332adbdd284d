// What the default search says of objectives whose answer is known.
#include <cmath>
#include <numbers>
#include <sstream>

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <nestim/plan/read.hpp>
#include <nestim/study/fit.hpp>

namespace nestim::test {
namespace {

using doctest::Approx;
using doctest::Contains;
using enum Status;

struct Known {
  std::string objective;  // residuals if it has brackets
  std::string starts;     // "x=1 y=2:0:5" gives y bounds too
  Status status;
  double value = not_a_number;
  std::string constraints{};
};

std::string plan_of(const Known& known, double factor = 1) {
  std::string text = known.objective.starts_with('[')
                         ? fmt::format("model.residuals = {}\n", known.objective)
                         : fmt::format("model.minimize = '{}*({})'\n", factor, known.objective);
  if (!known.constraints.empty())
    text += fmt::format("model.constraints = [{}]\n", known.constraints);
  std::istringstream starts(known.starts);
  for (std::string name; std::getline(starts >> std::ws, name, '=');) {
    std::string word;
    starts >> word;
    std::istringstream numbers(word);
    for (const char* key : {"start", "lower", "upper"})
      if (std::string number; std::getline(numbers, number, ':') && !number.empty())
        text += fmt::format("parameters.{}.{} = {}\n", name, key, number);
  }
  return text;
}

Fit solved(const std::string& plan) { return fit(parse_plan(plan)).fits.at(0); }

// No answer depends on the objective's unit.
void check_all(std::initializer_list<Known> table) {
  for (const Known& known : table) {
    for (const double factor : {1.0, 1e-12, 1e12}) {
      if (factor != 1 && known.objective.starts_with('[')) continue;
      const std::string plan = plan_of(known, factor);
      CAPTURE(plan);
      const Fit fit = solved(plan);
      CHECK(name_of(fit.status) == name_of(known.status));
      if (!std::isnan(known.value))
        CHECK(fit.objective / factor == Approx(known.value).epsilon(1e-8).scale(0.01));
    }
  }
}

constexpr auto rosenbrock = "100*(y-x^2)^2+(1-x)^2";

TEST_CASE("a far start, wide bounds or an offset leave the answer alone") {
  check_all({
      {"x^2+2*y^2", "x=:0:1e9 y=:0:1e9", at_bound, 2.0 / 3, "'x+y>=1'"},
      {"x^2+2*y^2", "x=1e9:0 y=1e9:0", at_bound, 2.0 / 3, "'x+y>=1'"},
      {"1e12*(x^2+2*y^2)", "x=:0:1000 y=:0:1000", at_bound, 2.0 / 3, "'x+y>=1e-6'"},
      {"1e18*(x^2+2*y^2)", "x=:0 y=:0", at_bound, 2.0 / 3, "'x+y>=1e-9'"},
      {"-x-y", "x=:0:1e9 y=:0:1e9", at_bound, -std::numbers::sqrt2, "'x^2+y^2<=1'"},
      {"-x-y", "x=1e12:0 y=1e12:0", at_bound, -std::numbers::sqrt2, "'x^2+y^2<=1'"},
      {"1e20*x+1e-20/x", "x=1:0", converged, 2},
      {rosenbrock, "x=:0:1e9 y=:0:1e9", converged, 0},
      {rosenbrock, "x=1e8 y=1e8", converged, 0},
      {"100*(1e9*y-(1e9*x)^2)^2+(1-1e9*x)^2", "x=1e-3 y=1e-3", converged, 0},
      {"100*((y-1e9)-(x-1e9)^2)^2+(1-(x-1e9))^2", "x=999999998.8 y=1000000001", converged, 0},
      {"(x-3)^2", "x=1e30", converged, 0},
      {"(x^2-1)^2", "x=1e9", converged, 0},
      {"1+(x/1e7)^2", "x=3e7", converged, 1},
      {"x", "", at_bound, 1e7, "'x>=1e7'"},
      {"x", "", at_bound, 1e30, "'x>=1e30'"},
      {"2*pi*r^2+2*pi*r*h", "r=:0:1e6 h=:0:1e6", converged,
       6 * std::numbers::pi * std::cbrt(std::pow(165 / std::numbers::pi, 2)), "'pi*r^2*h=330'"},
      {"x^2", "x=1e8", not_converged, not_a_number, "'x>=1', 'x<=0.99'"},
      {"x^2", "x=:0:1e9", not_converged, not_a_number, "'x>=1', 'x<=0.99'"},
      {"y-x", "x=1700000000 y=1700000020", not_converged, not_a_number,
       "'y-x>=10', 'y<=1700000005', 'x>=1700000000'"},
  });
}

TEST_CASE("the objective is that of the estimates") {
  const Fit boxed = solved(plan_of({"x^2+2*y^2", "x=1e9:0 y=1e9:0", at_bound, 0, "'x+y>=1'"}));
  CHECK(boxed["x"].estimate == Approx(2.0 / 3).epsilon(1e-9));
  CHECK(solved(plan_of({"(x-3)^2", "x=1e30"})).objective == 0);
  CHECK(solved(plan_of({"(x+1)^2", "", at_bound, 0, "'sqrt(x)>=0'"}))["x"].estimate >= 0);
}

TEST_CASE("a ridge that ends on an inequality is a ridge") {
  check_all({
      {"x^2+y^2", "", not_identified, 0, "'x+z>=1'"},
      {"['2*x', 'x+2*y-1']", "", not_identified, 0, "'2*y-z<=-3'"},
  });
}

TEST_CASE("a named minimizer is judged alike from any start") {
  const auto status = [](const Known& known, std::string_view minimizer) {
    return solved(fmt::format("{}strategy.minimizer = {}", plan_of(known), minimizer)).status;
  };
  CHECK(status({"x^2-y^2+y^4", "x=1 y=0"}, "'nlopt:LD_SLSQP'") == not_converged);
  const Fit far =
      solved(plan_of({rosenbrock, "x=-1e5 y=1e5"}) + "strategy.minimizer = 'nlopt:LD_LBFGS'");
  CHECK(is_optimum(far.status) == (far.objective < 1e-6));
}

TEST_CASE("an inflection is no minimum") {
  check_all({
      {"x^3", "x=1", unbounded},
      {"x^3", "x=0", unbounded},
      {"x^3", "x=-1", unbounded},
      {"(x-1)^3", "x=3", unbounded},
      {"(x-1)^3", "x=1", unbounded},
      {"1+x^3", "x=1", unbounded},
      {"x^5", "x=1", unbounded},
      {"x^3+x^4", "x=1", converged, -0.10546875},
      {"x^3+100*x^4", "x=1", converged, -1.0546875e-7},
  });
}

TEST_CASE("a strict minimum needs no curvature") {
  check_all({
      {"x^4", "x=1", converged, 0},
      {"x^4", "x=0", converged, 0},
      {"x^8", "x=1", converged, 0},
      {"(x-3)^6", "x=1", converged, 0},
      {"1+x^4", "x=1", converged, 1},
      {"1e6+(x-2)^4", "x=1", converged, 1e6},
      {"1e9+(x-2)^2", "x=1", converged, 1e9},
      {"x^3+y^4", "x=1 y=1", unbounded},
      {"x^3+y^4", "x=0 y=0", unbounded},
      {"x^3+y^2", "x=1 y=1", unbounded},
      {"x^4+y^4", "x=0 y=0", converged, 0},
      {"x^4+y^4", "x=1 y=2", converged, 0},
      {"x^4-y^4", "x=0 y=0", unbounded},
      {"x^4+y^4-3*x^2*y^2", "x=0 y=0", unbounded},
      {"x^2+y^4", "x=1 y=2", converged, 0},
      {"(x-y)^2+(x+y-2)^4", "x=3 y=2", converged, 0},
      {"(y-x^2)*(y-2*x^2)", "x=0 y=0", unbounded},
  });
}

TEST_CASE("asymptotes and poles are unbounded, and what only looks like them is not") {
  check_all({
      {"exp(-x)", "x=1", unbounded},
      {"exp(-x)", "x=0", unbounded},
      {"exp(x)", "x=1", unbounded},
      {"1+exp(-x)", "x=1", unbounded},
      {"exp(-x)+(y-1)^2", "x=1 y=3", unbounded},
      {"exp(-x^2)", "x=0", unbounded},
      {"-exp(-x^2)", "x=3", converged, -1},
      {"-exp(-x^2)", "x=10", converged, -1},
      {"1/x", "x=1", unbounded},
      {"1/x", "x=-1", unbounded},
      {"1/x^2", "x=1", unbounded},
      {"1+1/x", "x=1", unbounded},
      {"1/x", "x=1:0", unbounded},
      {"atan(x)", "x=1", unbounded},
      {"log(x)", "x=1", unbounded},
      {"log(x)", "x=1:0", unbounded},
      {"log(x^2)", "x=1", unbounded},
      {"-log(x)", "x=1", unbounded},
      {"x-log(x)", "x=5", converged, 1},
      {"x*log(x)", "x=2:0", converged, -0.36787944117},
      {"sqrt(x)", "x=1:0", at_bound, 0},
      {"-sqrt(x)", "x=1", unbounded},
      {"-exp(x)", "x=1", unbounded},
  });
}

TEST_CASE("a linear or indefinite objective falls until a bound holds it") {
  check_all({
      {"-x^2", "x=0", unbounded},
      {"x", "x=1", unbounded},
      {"x", "x=0", unbounded},
      {"x", "x=1:-2:5", at_bound, -2},
      {"x*y", "x=1 y=1", unbounded},
      {"x*y", "x=0 y=0", unbounded},
      {"x*y*z", "x=0 y=0 z=0", unbounded},
      {"x*y", "x=0:-1:1 y=0:-1:1", at_bound, -1},
  });
}

TEST_CASE("a ridge is not identified") {
  check_all({
      {"(x+y)^2", "x=1 y=2", not_identified, 0},
      {"(x+y)^2", "x=0 y=0", not_identified, 0},
      {"(x*y-1)^2", "x=3 y=2", not_identified, 0},
      {"(x^2+y^2-1)^2", "x=0 y=0", not_identified, 0},
      {"(x^2+y^2-1)^2", "x=2 y=1", not_identified, 0},
      {"x^2*y^2", "x=1 y=2", not_identified, 0},
      {"(x-1)^2+0*y", "x=3 y=2", not_identified, 0},
      {"x-x", "x=1", not_identified, 0},
      {"max(x,0)^2", "x=1", not_identified, 0},
  });
}

TEST_CASE("a minimum may be on a kink") {
  check_all({
      {"abs(x-1)", "x=3", converged, 0},
      {"abs(x-1)", "x=0.3", converged, 0},
      {"abs(x-1)", "x=1", converged, 0},
      {"abs(x)", "x=0.7", converged, 0},
      {"-abs(x)", "x=0", unbounded},
      {"abs(x)+2*x", "x=1", unbounded},
      {"abs(x)+(x-0.3)^2", "x=2", converged, 0.09},
      {"abs(x)+abs(y-1)", "x=2 y=3", converged, 0},
      {"abs(x)+abs(y-1)", "x=0.3 y=-1.7", converged, 0},
      {"abs(x)+(y-1)^2", "x=0.3 y=-1.7", converged, 0},
      {"10*abs(x-y)+(x+y-2)^2", "x=0.3 y=-1.7", converged, 0},
      {"10*abs(x-y)+x", "x=0.3 y=-1.7", unbounded},
      {"abs(x-y)", "x=0.3 y=-1.7", not_identified, 0},
      {"abs(x-1)+abs(x+1)", "x=3", not_identified, 2},
      {"max(x,-2*x+3)", "x=5", converged, 1},
      {"max(x^2+y^4,max((2-x)^2+(2-y)^2,2*exp(y-x)))", "x=1 y=-0.1", converged, 1.95222449387},
      {"max(abs(x-1),abs(y+2))", "x=5 y=3", converged, 0},
      {"sqrt(x^2+y^2)", "x=1 y=2", converged, 0},
      {"sqrt(abs(x))", "x=1", converged, 0},
      {"sqrt(abs(x-2))", "x=0.7", converged, 0},
      {"abs(x)+abs(y)", "x=2 y=3", at_bound, 1, "'x+2*y>=2'"},
      {"abs(x-1)+abs(y)", "x=2 y=3", converged, 0, "'x+y<=10'"},
  });
}

TEST_CASE("a search leaves a maximum or a saddle") {
  check_all({
      {"x^3-3*x*y^2", "x=0 y=0", unbounded},
      {"x^3-3*x*y^2+(x^2+y^2)^2", "x=0 y=0", converged, -0.10546875},
      {"cos(x)", "x=0", converged, -1},
      {"cos(x)+cos(y)", "x=0 y=0", converged, -2},
      {"x^2-y^2+y^4", "x=0 y=0", converged, -0.25},
      {"x^2-y^2+y^4", "x=1 y=0", converged, -0.25},
      {"-x^2", "x=0:0:2", at_bound, -4},
  });
}

TEST_CASE("a start may be of any size") {
  check_all({
      {"(x-1e6)^2+(y-1e-6)^2", "x=1 y=1", converged, 0},
      {"(x-1)^2", "x=1e-12", converged, 0},
      {"(x-1)^2+(y-2)^2", "x=1e-30 y=1", converged, 0},
      {"(x-1)^2", "x=1e12", converged, 0},
      {"exp(x)+exp(-x)", "x=200", converged, 2},
  });
}

TEST_CASE("linear programs") {
  check_all({
      {"-x-2*y", "x=0:0 y=0:0", at_bound, -5, "'x+y<=4', 'x+3*y<=6'"},
      {"-x-y", "x=0:0 y=0:0", not_identified, -4, "'x+y<=4', 'x+3*y<=6'"},
      {"-x-y", "x=1:0 y=1:0", not_identified, -4, "'x+y<=4'"},
      {"y+0*x", "x=1:0:2 y=1:0", not_identified, 0},
      {"-x-y", "x=0:0 y=0:0", unbounded, not_a_number, "'x-y<=1'"},
      {"-x", "x=0 y=0", unbounded, not_a_number, "'x-y=1'"},
      {"-x", "x=1 y=1", unbounded, not_a_number, "'y>=x^2'"},
      {"y", "x=1 y=1", unbounded, not_a_number, "'x*y>=1', 'x>=0'"},
      {"y", "x=1 y=1", unbounded, not_a_number, "'y>=exp(-x)'"},
      {"x+y", "x=0 y=0", not_converged, not_a_number, "'x+y>=2', 'x+y<=1'"},
      {"-x-y", "x=0 y=0", at_bound, -2, "'x<=1', 'y<=1', 'x+y<=2'"},
  });
}

TEST_CASE("constraints may be redundant, or have no slope") {
  check_all({
      {"x^2+y^2", "x=3 y=0", converged, 2, "'x+y=2', 'x+y=2'"},
      {"x^2+y^2", "x=3 y=0", at_bound, 2, "'x+y>=2', 'x+y<=2'"},
      {"x+y", "x=3 y=0", converged, -2, "'x^2+y^2=2', '3*x^2+3*y^2=6'"},
      {"x+y", "x=0 y=0", converged, -2, "'x^2+y^2=2'"},
      {"x+y", "x=1 y=1", converged, -2, "'x^2+y^2=2'"},
      {"x^2+2*y^2", "x=0 y=0", at_bound, 1, "'x^2+y^2>=1'"},
      {"x^2+y^2", "x=0 y=0", converged, 2, "'x*y=1'"},
      {"x^2+y^2", "x=2 y=1", not_identified, 1, "'x^2+y^2=1'"},
      {"x+y", "x=0 y=0", converged, 3, "'x+y=3', 'x-y=1', 'x*y=2'"},
      {"x+y", "x=0 y=0", not_converged, not_a_number, "'x+y=3', 'x-y=1', 'x*y=5'"},
  });
}

TEST_CASE("a cusp holds a minimum without multipliers") {
  check_all({
      {"x", "x=1", converged, 0, "'x^2=0'"},
      {"x+y", "x=1 y=1", at_bound, 0, "'x^2+y^2<=0'"},
      {"x", "x=1 y=1", at_bound, 0, "'y<=x^3', 'y>=0'"},
      {"x", "x=1 y=1", converged, 0, "'y^2=x^3'"},
      {"x", "x=1", at_bound, 0, "'x^3>=0'"},
  });
}

TEST_CASE("constraints and bounds may conflict") {
  check_all({
      {"x^2", "x=0.5:0:1", not_converged, not_a_number, "'x>=2'"},
      {"x^2+y^2", "x=0.5:0:1 y=0.5:0:1", not_converged, not_a_number, "'x+y=3'"},
      {"x^2", "x=1", not_converged, not_a_number, "'x^2=-1'"},
  });
}

TEST_CASE("constraints hide no inflection and no minimum") {
  check_all({
      {"x^3", "x=1 y=1", unbounded, not_a_number, "'x=y'"},
      {"x^4+y^4", "x=1 y=3", converged, 0, "'x=y'"},
  });
}

TEST_CASE("a start may be missing, or have no value") {
  check_all({
      {"(x-2)^2+(y+1)^2", "", converged, 0},
      {"x+y", "", at_bound, -2, "'x^2+y^2<=2'"},
      {"-log(-x)-x", "", converged, 1},
      {"log(x)^2", "x=-1", not_converged},
      {"1/x", "x=0", not_converged},
      {"exp(x)", "x=1000", not_converged},
  });
}

TEST_CASE("residuals") {
  check_all({
      {"['x-1', 'y-2']", "x=0 y=0", converged, 0},
      {"['x^2', 'y-2']", "x=1 y=0", converged, 0},
      {"['x^2+1']", "x=1", converged, 1},
      {"['x^2-1']", "x=0", converged, 0},
      {"['x+y-1']", "x=1 y=3", not_identified, 0},
      {"['x+y-1', 'x+y-3']", "x=1 y=3", not_identified, 2},
      {"['x*y-1']", "x=0 y=0", not_identified, 0},
      {"['exp(-x)']", "x=1", unbounded},
      {"['1/x', 'y-1']", "x=1 y=3", unbounded},
      {"['x^3+1']", "x=1", converged, 0},
      {"['x^3+1']", "x=0", converged, 0},
      {"['x-1', 'y-2']", "x=0 y=0", at_bound, 2, "'x+y<=1'"},
      {"['abs(x)+1']", "x=0.7", converged, 1},
  });
}

TEST_CASE("an objective without a minimum says where it leads") {
  CHECK(solved(plan_of({"exp(-x) + y^2", "x=1 y=1"})).message.c_str() ==
        Contains("as x goes to infinity."));
  CHECK(solved(plan_of({"log(abs(x - 2))", "x=1"})).message.c_str() == Contains("as x nears 2."));
  CHECK(solved(plan_of({"(x + y)^2 + (z - 1)^2", "x=1 y=2 z=3"})).message.c_str() ==
        Contains("as x and y move together"));
}

TEST_CASE("with every parameter fixed, only the constraints can fail") {
  const std::string plan = "model.minimize = 'x^2 + y'\nparameters = {x.fixed = 2, y.fixed = 1}\n";
  const Fit fit = solved(plan + "model.constraints = ['x + y <= 4']");
  CHECK(fit.status == converged);
  CHECK(fit.objective == 5);
  CHECK(solved(plan + "model.constraints = ['x + y <= 1']").status == not_converged);
}

TEST_CASE("levels reach the same minimum") {
  const std::string plan = plan_of({"100*(y - x^2)^2 + (1 - x)^2", "x=-1.2 y=1"});
  for (const char* outer : {"", ", minimizer = 'brent'", ", minimizer = 'newton'"}) {
    const Fit fit = solved(
        plan +
        fmt::format("strategy.levels = [{{parameters = ['x']{}}}, {{parameters = ['y']}}]", outer));
    CHECK(fit.status == converged);
    CHECK(fit["x"].estimate == Approx(1));
  }
}

TEST_CASE("a named minimizer is judged where it stops") {
  const auto status_of = [](const char* minimizer, const Known& known) {
    return solved(plan_of(known) + fmt::format("strategy.minimizer = '{}'", minimizer)).status;
  };
  for (const char* minimizer : {"newton", "sqp", "nlopt:LD_LBFGS", "nlopt:LN_NELDERMEAD"}) {
    CAPTURE(minimizer);
    CHECK(status_of(minimizer, {"(x - 1)^2 + (y + 2)^2", "x=3 y=1"}) == converged);
    CHECK(status_of(minimizer, {"(x + y)^2", "x=3 y=1"}) == not_identified);
    CHECK(status_of(minimizer, {"x^3 + y^2", "x=1 y=1"}) == unbounded);
    CHECK(status_of(minimizer, {"1 + 1/x^2 + y^2", "x=1 y=1"}) == unbounded);
  }
  // Without a slope, these never leave.
  for (const char* minimizer : {"newton", "nlopt:LD_LBFGS"}) {
    CHECK(status_of(minimizer, {"x^2 - y^2 + y^4", "x=0 y=0"}) == not_converged);
    CHECK(status_of(minimizer, {"x^3 + x^4 + y^2", "x=0 y=0"}) == not_converged);
  }
}

}  // namespace
}  // namespace nestim::test
