#include "rivals/lives.hpp"

namespace nestim {
namespace {

TEST_CASE_FIXTURE(Lives, "the heading says what was done") {
  const std::string plan = censored_lives +
                           "truncate.lower = 0.5\n[model]\ndistribution = 'weibull'\nlink = 'log'\n"
                           "formula = 'time ~ a + b*x'\n[parameters]\nshape.per = 'lot'\n"
                           "[inference]\nintervals = 'none'\nat = { x = [1, 2], lot = 'a' }\n"
                           "derived.b10 = 'quantile(0.1)'\n";
  const std::string table = run(plan).out;
  for (const char* line :
       {"Family: weibull. Link: log. The formula gives log(scale). Settings: shape per lot.\n",
        "Censoring: on the right, unless status is 1.\n",
        "Truncation: no value could be recorded below 0.5.\n", "At: x = 1 and 2; lot = a.\n"})
    check_says(table, line);
  check_says(run(plan, "--distribution weibull,lognormal").out, "log   meanlog\n");
}

TEST_CASE_FIXTURE(Lives, "so does that of a simulation") {
  const std::string plan =
      "truncate.upper = 50\n[model]\nformula = 't ~ a*x'\n[simulate]\ntruth = { a = 1, sd = 1 "
      "}\nreplications = 2\n";
  check_says(run(plan, "", "simulate").out,
             "Family: normal. The formula gives mean.\nTruncation: no value could be recorded "
             "above 50.\n");
}

TEST_CASE_FIXTURE(Lives, "every command that prints tables writes Markdown and LaTeX") {
  const std::string plan =
      "response = 't'\n[model]\ndistribution = 'gamma'\n"
      "[simulate]\ntruth = { scale = 1, shape = 2 }\nn = 9\nreplications = 3\n";
  run(plan);
  for (const std::string command : {"fit plan.toml", "simulate plan.toml", "compare plan.toml",
                                    "compare --suite hs --list", "plugin list"}) {
    CAPTURE(command);
    check_says(nestim(command + " --format markdown").out, "\n| --");
    CHECK(nestim(command + " --output table.tex").exit == 0);
    check_says(read("table.tex"), "\\end{tabular}");
  }
}

}  // namespace
}  // namespace nestim
