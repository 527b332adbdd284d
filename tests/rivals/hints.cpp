// A hint must point to the cause, and not to something else that gives the same error.
#include <utility>
#include <vector>

#include "rivals/lives.hpp"

namespace nestim {
namespace {

using Hints = std::vector<std::pair<std::string, std::string>>;

TEST_CASE_FIXTURE(Lives, "the hints for mistaken flags") {
  const Hints hints{
      {"--formula 't ~ a + b*lot'", "holds labels. A formula takes them as a[lot]"},
      {"--formula 't ~ a*x' --where 'lot > 2'", "as in lot == 'b'"},
      {"--formula 'Surv(time, status) ~ a*x'", "event = "},
      {"--formula 't ~ a*x' --set parameters.mean.start=1", "The formula stands for it"},
      {"--formula 't ~ a*x' --set parameters.w.start=1", "no parameter 'w'\n  It has a and sd."},
      {"--formula 't ~ a*x' --set data.sigma=w --set parameters.sd.start=1", "`sigma` in [data]"},
      {"--formula 't ~ a*x' --set data.weights=w", "known sd, use `sigma`"},
      {"--formula 't ~ a*x' --set parameters.a.by=lot", "use `per`"},
      {"--formula 't ~ a*x' --set a.start=1", "go in [parameters]"},
      {"--formula 't ~ a*x' --minimizer ml", "--estimator"},
      {"--formula 't ~ a*x + (1|lot)'", "a[id] gives"},
      {"--formula 't ~ a*x' --set data.sigma=0.3", "not a number"},
      {"--formula 't ~ a*x' --set 'inference.derived.m=median()'", "quantile(0.5)"},
      {"--formula 't ~ a*x' --set 'inference.tests.t=a > 0'", "a test takes equalities"},
      {"--formula 't ~ a*x' --format html", "--report"},
      {"--distribution gaussian", "Did you mean 'normal'?"},
      {"--distribution inverse-gaussian", "Did you mean 'wald'?"}};
  for (const auto& [flags, hint] : hints) check_says(nestim("fit lives.csv " + flags).err, hint);
  check_says(nestim("simulate lives.csv").err, "This looks like data");
}

TEST_CASE_FIXTURE(Lives, "the hints for mistaken plans") {
  const Hints hints{{"[model]\n[model]", "[[model]]"},
                    {"[model.first]\nformula = 't ~ a*x'", "[[model]]"},
                    {"[model]\nformula = ['t ~ a*x', 't ~ b/x']", "[[model]]"},
                    {"resolution = .5", "a digit on each side"},
                    {"resolution = 0,5", "Decimals take a point"},
                    {"resolution = 1/2", "without arithmetic"},
                    {"truncate = { upper = Inf }", "lower case"},
                    {"truncate = { upper = 1, }", "Remove the comma"},
                    {"truncate = { upper = 1,\nlower = 0 }", "on one line"},
                    {"response = “t”", "straight quotes"},
                    {"response = t", "Put text in quotes"},
                    {"response = 't", "Close the quote"},
                    {"by = 'x', 'lot'", "A list takes brackets"},
                    {R"(where = "lot == "a"")", "the other kind"},
                    {R"(response = "C:\Users")", "single quotes"},
                    {"[parameters]\na[b] = {}", "takes quotes"},
                    {"by = 'x,lot'\n[model]\nformula = 't ~ a*x'", "are a list"}};
  for (const auto& [lines, hint] : hints) check_says(run(lines + "\n").err, hint);
}

}  // namespace
}  // namespace nestim
