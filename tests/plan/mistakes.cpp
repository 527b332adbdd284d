#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <nestim/plan/read.hpp>
#include <nestim/support/error.hpp>

#include "formula/refusal.hpp"

namespace nestim {
namespace {

using doctest::Contains;
using testing::repeated;

struct Mistake {
  std::string line;
  const char* says;
};

TEST_CASE("a mistake is reported at its line, with its cause") {
  const std::vector<Mistake> mistakes{
      {"data.respnse = 'rt'", "unknown key 'respnse' in [data]\n  Did you mean 'response'?"},
      {"data.distribution = 'weibull'", "'distribution' goes in [model]."},
      {"seed = 3", "goes in [inference] or in [simulate]"},
      {"[modell]", "Did you mean 'model'?"},
      {"data = 'd.csv'", "data must be a table"},
      {"data.file = d.csv", "text in quotes"},
      {R"(data.file = "C:\data")", "single quotes"},
      {R"(data.file = "a\u0000b")", "null character"},
      {"data.response = 3", "data.response must be text in quotes, not 3"},
      {"data.response = ''", "is empty"},
      {"data.by = ['id', 'id']", "'id' twice"},
      {"data.event = { column = 's' }", "needs the key 'observed'"},
      {"data.event = 1", "observed = 1"},
      {"data.interval = ['a']", "two columns"},
      {"data = { interval = ['a', 'b'], response = 'y' }", "cannot go with 'response'"},
      {"data = { interval = ['a', 'b'], resolution = 1 }", "cannot go with 'resolution'"},
      {"data.truncate = { lower = 2, upper = 2 }", "not below upper"},
      {"data.resolution = 0", "above 0"},
      {"data.skip = -1", "whole number from 0"},
      {"data.separator = 'ab'", "cannot separate"},
      {"data.decimal = ';'", "data.decimal must be"},
      {"model.curve = 'boxbod'", "cannot go with 'formula'"},
      {"parameters.b = 2", "b = { start = 2 } or b = { fixed = 2 }"},
      {"parameters.b.upper = 'five'", "parameters.b.upper must be a number"},
      {"parameters.b.lower = nan", "must be a number, not nan"},
      {"parameters.b.lower = inf", "not below upper"},
      {"parameters.b.start = inf", "finite"},
      {"parameters.b = { lower = 5, upper = 1 }", "parameters.b has lower = 5"},
      {"parameters.b = { start = 9, upper = 5 }", "start is 9, above upper = 5"},
      {"parameters.b = { fixed = 1, lower = 5 }", "fixed is 1, below lower = 5"},
      {"parameters.b = { fixed = 1, start = 1 }", "cannot go with 'start'"},
      {"parameters.b = { per = 'g', formula = 'c' }", "cannot go with 'per'"},
      {"parameters.b.prior = { mean = 0 }", "needs the key 'distribution'"},
      {"strategy = [{ name = 's' }, { name = 's' }]", "repeats the name 's'"},
      {"strategy.minimizer = { max_evaluations = 5 }", "needs the key 'name'"},
      {"strategy.levels = [{ minimizer = 'brent' }]", "needs the key 'parameters'"},
      {"strategy.levels = [{ parameters = [] }]", "at least one parameter"},
      {"strategy.levels = [{ parameters = 'a' }, { parameters = 'a' }]", "'a', which is already"},
      {"strategy.levels = [" + repeated("{},", 17) + "]", "the limit is 16"},
      {"strategy = [" + repeated("{},", 257) + "]", "the limit is 256"},
      {"inference.intervals = 'profil'", "Did you mean 'profile'?"},
      {"inference.level = 95", "write 0.95"},
      {"inference.resamples = 10.5", "whole number"},
      {"inference.orthogonal_error = 1", "true or false"},
      {"inference.at.day = 2020-01-01", "not a date"},
      {"simulate.n = [8, -1]", "simulate.n.1 must be a whole number"},
      {"simulate.truth.a = []", "is empty"},
      {"simulate.replications = 1e300", "whole number"},
      {"simulate.seed = 1\ninference.seed = 2", "one seed"},
      {"a = " + repeated("[", 100) + repeated("]", 100), "nested at most 16"},
      {repeated("a.", 9000) + "a = 1", "nested at most 16"},
  };
  for (const Mistake& mistake : mistakes) {
    CAPTURE(mistake.line);
    const std::string text = "model.formula = 'y ~ b*x'\n" + mistake.line;
    CHECK_THROWS_WITH_AS(parse_plan(text, "p.toml"), Contains(mistake.says), Error);
    CHECK_THROWS_WITH(parse_plan(text, "p.toml"), Contains("p.toml:2: "));
  }
}

TEST_CASE("a plan that is missing, empty or too large is refused") {
  CHECK_THROWS_WITH(read_plan("absent.toml"), Contains("absent.toml: cannot read the plan"));
  CHECK_THROWS_WITH(read_plan("."), Contains("cannot read the plan"));
  CHECK_THROWS_WITH(read_plan("/dev/zero"), Contains("at most 256 KiB"));
  CHECK_THROWS_WITH(parse_plan("", "p.toml"), Contains("p.toml: the plan has no model"));
  CHECK_THROWS_WITH(parse_plan(repeated("a.", 100'000) + "a = 1"), Contains("at most 16 deep"));
}

}  // namespace
}  // namespace nestim
