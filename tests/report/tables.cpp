#include <string>

#include <doctest/doctest.h>

#include "report/made_up.hpp"

namespace nestim {
namespace {

std::string table_of(const Fits& fits) { return "\n" + written(fits, Format::table); }

Fit unbounded_fit(std::string label) {
  Fit fit{{std::move(label)}, "weibull", "default", Status::unbounded, "The shape runs away."};
  fit.units.exact = 8;
  fit.parameters = {{"scale", 99.87654}, {"shape"}};
  return fit;
}

TEST_CASE("one fit stands tall, with what became of the rows") {
  Fit fit = made_up_fit();
  fit.units.right_censored = 6;
  fit.dropped = 1;
  fit.parameters.push_back({.name = "shift", .estimate = 300, .fixed = true});
  fit.derived = {{"b10", 332.61, 4.9, not_a_number, infinity, false, true}};
  Fits fits = made_up_fits({}, {fit});
  fits.filtered_out = 20;
  fits.predictors = {"age"};
  CHECK(table_of(fits) == R"(
weibull fitted to rt in trials.csv
Columns: age. Parameters: scale, shape and shift.
70 units: 64 exact and 6 right-censored.
Left out: 20 rows by the filter and 1 row for a missing value.

parameter      estimate  std. error  95% profile interval
scale           101.23        6.79   [88.44, 115.51]
shape             1.988       0.191  [1.632, 2.380]
shift (fixed)   300
b10             332.61        4.90   [not found, none]

n                 70
censored           6
dropped            1
log-likelihood  -331.26
AIC              666.51
BIC              670.83

converged: the slope and curvature at these estimates confirm an optimum.
)");
}

TEST_CASE("many fits take a row each, and share their notes") {
  CHECK(table_of(made_up_fits(
            {"id"}, {made_up_fit({"a\x1b"}), unbounded_fit("b"), unbounded_fit("c")})) == R"(
weibull fitted to rt in trials.csv, by id

id      n  scale                      shape                       loglik  status
a\x1b  64  101.2 (6.8) [88.4, 115.5]   1.99 (0.19) [1.63, 2.38]  -331.26  converged
b       8   99.9                       -                            -     unbounded [1]
c       8   99.9                       -                            -     unbounded [1]
Each estimate has its (standard error) and [95% profile interval].

[1] The shape runs away.

3 fits: 1 converged and 2 unbounded.
  unbounded: the fit can always be improved, so no best estimate exists.
)");
}

TEST_CASE("a list of models is ranked within each group") {
  Fits fits = made_up_fits({"id"}, {});
  for (const char* id : {"a", "b"}) {
    Fit worse = made_up_fit({id});
    worse.rank = 2;
    worse.delta_aic = 3.5;
    worse.ks_distance = 0.0812;
    Fit better = worse;
    better.model = "exponential";
    better.parameters.pop_back();
    better.rank = 1;
    better.delta_aic = 0;
    fits.fits.insert(fits.fits.end(), {worse, better});
  }
  CHECK(table_of(fits) == R"(
2 models fitted to rt in trials.csv, by id

id  rank  model         loglik     AIC  delta AIC  KS distance
a      1  exponential  -331.26  666.51       0.00        0.081
       2  weibull      -331.26  666.51       3.50        0.081
b      1  exponential  -331.26  666.51       0.00        0.081
       2  weibull      -331.26  666.51       3.50        0.081

Totals over the 2 groups
rank  model            AIC  delta AIC  best in
   1  exponential  1333.02       0.00   2 of 2
   2  weibull      1333.02       7.00   0 of 2

weibull
id   n  scale                      shape                       loglik
a   64  101.2 (6.8) [88.4, 115.5]   1.99 (0.19) [1.63, 2.38]  -331.26
b   64  101.2 (6.8) [88.4, 115.5]   1.99 (0.19) [1.63, 2.38]  -331.26
Each estimate has its (standard error) and [95% profile interval].

exponential
id   n  scale                       loglik
a   64  101.2 (6.8) [88.4, 115.5]  -331.26
b   64  101.2 (6.8) [88.4, 115.5]  -331.26

Over the 2 groups, weibull:
term   groups       mean  95% t interval      sd     median
scale       2  101.234    [101.234, 101.234]   0  101.234
shape       2    1.98765  [1.98765, 1.98765]   0    1.98765

Over the 2 groups, exponential:
term   groups     mean  95% t interval      sd   median
scale       2  101.234  [101.234, 101.234]   0  101.234

All 4 fits converged.
)");
}

TEST_CASE("a table gives up standard errors, and then its row for each fit, to stay narrow") {
  Fits fits = made_up_fits({"id"}, {made_up_fit({"a"}), made_up_fit({"b"})});
  const auto add_terms = [&](std::initializer_list<const char*> names) {
    for (Fit& fit : fits.fits)
      for (const char* name : names)
        fit.derived.push_back({name, 10.123, 0.02, 10.08, 10.16, false, true});
  };
  add_terms({"p", "q"});
  CHECK(table_of(fits).find("10.123 [10.080, 10.160]  10.123 [") != std::string::npos);
  add_terms({"r", "s"});
  CHECK(table_of(fits).find("s           10.1230      0.0200  [10.0800") != std::string::npos);
}

}  // namespace
}  // namespace nestim
