// What is asked of a fit after it has returned.
#include "library/samples.hpp"

namespace nestim::test {
namespace {

TEST_CASE("a line predicts as the textbook says, at the rows that are whole") {
  const Table table = lots();
  const Line line(column_of(table, "x"), column_of(table, "y"));
  const Analysis analysis(formula_plan("y ~ a + b*x"), data_of(table));
  const Fit& fit = analysis.fits().fits.at(0);
  CHECK(fit.estimated == 3);
  CHECK(fit.residual_df == 58);
  CHECK(fit.covariance_of(1, 1) == near(line.rss() / 58 / line.xx));

  const Data points = data_of(Table().add("X", Numbers{-2, not_a_number, 9}));
  const Bands bands = analysis.predict(points, {.level = 0.9}).at(0);
  CHECK(bands.lines == std::vector<std::size_t>{1, 3});
  constexpr double student_95_58 = 1.671552762454859;
  const Band& band = bands.bands.at(1);
  CHECK(band.fitted == near(line.at(9)));
  CHECK(band.std_error == near(line.std_error(9)));
  CHECK(band.upper == near(line.at(9) + student_95_58 * line.std_error(9)));
  CHECK(
      band.prediction_lower ==
      near(line.at(9) - student_95_58 * std::hypot(line.std_error(9), std::sqrt(line.rss() / 58))));
  CHECK_THROWS_AS(analysis.predict(data_of(Table().add("z", Numbers{1}))), Error);
  CHECK_THROWS_AS(analysis.predict(points, {.level = 95}), Error);
}

TEST_CASE("predicting at the fitted rows gives the fitted values") {
  const Data data = data_of(lots());
  for (const Plan& plan : {
           formula_plan("y ~ a[lot] + b*x"),
           formula_plan("y ~ a + b*x", "data.by = 'lot'"),
           formula_plan("y ~ a + b*x + c*(lot == 'a')"),
           formula_plan("y ~ a[far] + b*u", "data.compute = { far = 'x > 3', u = 'sqrt(x)' }"),
           formula_plan("y ~ a + b*x",
                        "parameters.a.per = ['lot', 'far']\ndata.compute.far = 'x > 3'"),
           formula_plan("y ~ a + b*x", "parameters.a.random = 'lot'"),
           formula_plan("y ~ a + b*x",
                        "model.distribution = ['weibull', 'gamma']\nmodel.link = 'log'"),
           formula_plan("y ~ a + b*x", "data.sigma = 'x'"),
           parse_plan("model.distribution = 'wald'\ndata.response = 'y'"),
       }) {
    CAPTURE(to_toml(plan));
    const Analysis analysis(plan, data);
    const std::vector<Bands> fitted = analysis.fitted();
    const std::vector<Bands> predicted = analysis.predict(data);
    for (std::size_t fit = 0; fit < fitted.size(); ++fit) {
      REQUIRE(fitted[fit].bands.size() >= 20);
      REQUIRE(predicted[fit].lines == fitted[fit].lines);
      for (std::size_t row = 0; row < fitted[fit].bands.size(); ++row)
        for (const auto part : {&Band::fitted, &Band::std_error, &Band::prediction_upper})
          CHECK(predicted[fit].bands[row].*part == near(fitted[fit].bands[row].*part, 1e-12));
    }
  }
}

Data one_row(double x, const std::string& lot) {
  return data_of(Table().add("x", Numbers{x}).add("lot", labels_from({lot})));
}

TEST_CASE("new rows may have some levels only, but no other") {
  const Analysis condition(formula_plan("y ~ a + b*x + c*(lot == 'a')"), data_of(lots()));
  const Fit& fit = condition.fits().fits[0];
  CHECK(condition.predict(one_row(2, "c"))[0].bands.at(0).fitted ==
        near(fit["a"].estimate + 2 * fit["b"].estimate));
  const Error unknown = error_of([&] { condition.predict(one_row(2, "A")); });
  CHECK(unknown.place() == "data:1");
  CHECK(unknown.cause() == "no row that was fitted has 'A' in 'lot'");

  const Analysis groups(formula_plan("y ~ a + b*x", "data.by = 'lot'"), data_of(lots()));
  const std::vector<Bands> named = groups.predict(one_row(2, "a"));
  const std::vector<Bands> all = groups.predict(data_of(Table().add("x", Numbers{2})));
  CHECK(named[0].bands.empty());
  CHECK(named[1].bands.at(0).fitted == all[1].bands.at(0).fitted);
  CHECK(all[2].bands.size() == 1);
  CHECK_THROWS_AS(groups.predict(one_row(2, "d")), Error);
}

TEST_CASE("levels that no row had together have a prediction") {
  const Table table = Table()
                          .add("y", Numbers{1, 1.2, 3, 3.2, 11, 11.2})
                          .add("g", labels_from({"p", "p", "q", "q", "p", "p"}))
                          .add("h", Numbers{1, 1, 1, 1, 2, 2});
  const Analysis analysis(formula_plan("y ~ a[g] + b[h]", "parameters.b.reference = 1"),
                          data_of(table));
  const Data both = data_of(Table().add("g", labels_from({"q"})).add("h", labels_from({"2.0"})));
  CHECK(analysis.predict(both)[0].bands.at(0).fitted == near(13.1));
}

TEST_CASE("a random level has its own prediction, and a new one that of the median group") {
  const Analysis analysis(formula_plan("y ~ a + b*x", "parameters.a.random = 'lot'"),
                          data_of(lots()));
  const Fit& fit = analysis.fits().fits[0];
  const auto at = [&](const Data& data, const BandSettings& settings = {}) {
    return analysis.predict(data, settings)[0].bands.at(0).fitted;
  };
  REQUIRE(fit.effects.at(0).levels.at(2) == "c");
  CHECK(at(one_row(0, "c")) == near(fit.effects[0].effects[2].estimate));
  CHECK(at(one_row(0, "new")) == near(fit["a"].estimate));
  CHECK(at(one_row(0, "c"), {.is_population = true}) == near(fit["a"].estimate));
  CHECK(at(data_of(Table().add("x", Numbers{0}))) == near(fit["a"].estimate));
}

TEST_CASE("the mean and a quantile can be asked for in place of the median") {
  const Analysis analysis(formula_plan("y ~ a + b*x", R"toml(
    model.distribution = "weibull"
    model.link = "log"
    inference = { intervals = "wald", at = { x = 2 }, derived = { m = "mean()" } })toml"),
                          data_of(lots()));
  const Fit& fit = analysis.fits().fits[0];
  const double scale = std::exp(fit["a"].estimate + 2 * fit["b"].estimate);
  const double shape = fit["shape"].estimate;
  const Band mean = analysis.predict(one_row(2, "a"), {BandSettings::Of::mean})[0].bands.at(0);
  CHECK(mean.fitted == near(scale * std::tgamma(1 + 1 / shape)));
  CHECK(mean.std_error == near(fit["m"].std_error));
  CHECK(
      analysis.predict(one_row(2, "a"), {BandSettings::Of::quantile, 0.1})[0].bands.at(0).fitted ==
      near(scale * std::pow(-std::log(0.9), 1 / shape)));
}

TEST_CASE("fitted values have the numbers of their rows") {
  const Table table =
      Table().add("x", Numbers{1, 2, 3, 4, 5, 6}).add("y", Numbers{1, not_a_number, 4, 3, 6, 5});
  const Bands bands =
      Analysis(formula_plan("y ~ a + b*x", "data.where = 'x != 4'"), data_of(table)).fitted()[0];
  CHECK(bands.lines == std::vector<std::size_t>{1, 3, 5, 6});
  CHECK(bands.observed.at(1).residual == near(4 - Line({1, 3, 5, 6}, {1, 4, 6, 5}).at(3)));
}

TEST_CASE("a saved analysis gives the same again, and knows its data") {
  const Plan plan =
      formula_plan("y ~ a*x^b", "data.by = 'lot'\ninference.tests.straight = 'b = 1'");
  const Data data = data_of(lots());
  const Analysis first(plan, data);
  const std::string saved = first.saved();
  CHECK(text_of(Analysis::fits_in(plan, saved).value()) == text_of(first.fits()));
  std::string damaged = saved;
  damaged[damaged.size() / 2] ^= 1;
  for (const std::string& bytes : {saved, damaged, saved.substr(0, 50), std::string()}) {
    CHECK(Analysis::fits_in(plan, bytes).has_value() == (bytes == saved));
    const Analysis again = Analysis::restored(parse_plan(to_toml(plan)), data, bytes);
    CHECK(text_of(again.fits(), Format::json) == text_of(first.fits(), Format::json));
    CHECK(text_of(again.fits(), again.bands()) == text_of(first.fits(), first.bands()));
  }
  CHECK_THROWS_AS(Analysis::restored(plan, data_of(lots(60, 2)), saved).fitted(), Error);
}

TEST_CASE("the test between two fits is that of the restriction within one") {
  const Data data = data_of(lots());
  for (const std::string family : {"normal", "logistic"}) {
    const std::string model = "model.distribution = '" + family + "'\n";
    const Analysis small(formula_plan("y ~ a + b*x", model), data);
    const Analysis large(formula_plan("y ~ a[lot] + b*x", model + "inference.tests.t = 'equal(a)'"),
                         data);
    const TestResult within = large.fits().fits[0].tests.at(0);
    for (const TestResult& between : {small.test_against(large), large.test_against(small)}) {
      CHECK(between.kind == (family == "normal" ? TestKind::f : TestKind::likelihood_ratio));
      CHECK(between.df == 2);
      CHECK(between.statistic == near(within.statistic));
      CHECK(std::log(between.p) == near(std::log(within.p)));
    }
  }
  const Analysis line(formula_plan("y ~ a + b*x"), data);
  CHECK(std::isnan(line.test_against(line).p));
  CHECK(holds(line.test_against(Analysis(formula_plan("y ~ a[lot]"), data)).message, "fits worse"));
  for (const Plan& other :
       {formula_plan("log(y) ~ a*x"), formula_plan("y ~ a*x", "data.where = 'x > 1'"),
        formula_plan("y ~ a*x", "strategy.estimator = 'odr'")}) {
    const Analysis analysis(other, data);
    CHECK_THROWS_AS(line.test_against(analysis), Error);
  }
  CHECK_THROWS_AS(line.test_against(line, 1), Error);
}

}  // namespace
}  // namespace nestim::test
