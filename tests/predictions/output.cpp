// The table of predictions, and the summary over groups.
#include <nlohmann/json.hpp>

#include <nestim/inference/summary.hpp>
#include <nestim/report/fits.hpp>

#include "data.hpp"

namespace nestim::test {
namespace {

std::string written_by(void (*writer)(const Fits&, const Sink&), const Fits& fits) {
  std::string text;
  writer(fits, [&](std::string_view piece) { text += piece; });
  return text;
}

TEST_CASE("predictions have their place in each format") {
  const Fits fits = fit_all(weibull_lives + R"toml(
      inference.derived = { b10 = 'quantile(0.1)', k = '2*shape' }
      inference.at.v = [10, 25])toml",
                            lives());
  const std::string table = written_by(write_fits_table, fits);
  CAPTURE(table);
  CHECK(says(table,
             "prediction   v  g  estimate  std. error  95% profile interval\nb10         10  A"));
  CHECK_FALSE(says(table, "b10["));
  CHECK(says(table, "\nk "));
  const auto json = nlohmann::json::parse(written_by(write_fits_json, fits));
  const auto& term = json["fits"][0]["derived"]["b10[25,B]"];
  CHECK(term["quantity"] == "b10");
  CHECK(term["at"] == nlohmann::json{{"v", "25"}, {"g", "B"}});
  CHECK_FALSE(json.contains("summary"));
  const std::string csv = written_by(write_fits_csv, fits);
  CHECK(says(csv, ",quantity,at_v,at_g\n"));
  CHECK(says(csv, ",b10,25,B\n"));
}

TEST_CASE("the summary over groups is that of t.test, and leaves out fits without an optimum") {
  const Column means{1, 2, 4, 9};
  for (const double offset : {0.0, 1e9}) {
    // The fifth group has one value, and so no fit.
    const Column x = generate(
        9, [&](auto row) { return offset + means[row / 2 % 4] + (row % 2 == 0 ? -0.5 : 0.5); });
    const Fits fits = fit_all(
        "model.distribution = 'normal'\ndata.by = 'id'\ninference.derived.twice = '2*mean'",
        table_of(x).add("id",
                        labelled(9, {"a", "b", "c", "d", "e"}, [](auto row) { return row / 2; })));
    const SummaryOverGroups summary = summarize_groups(fits).at(0);
    CHECK(summary.groups == 5);
    CHECK(summary.without_optimum == 1);
    REQUIRE(summary.terms.size() == 3);
    const TermOverGroups& mean = summary.terms[0];
    CHECK(mean.groups == 4);
    CHECK(mean.mean - offset == near(4));
    CHECK(mean.median - offset == near(3));
    CHECK(mean.sd == near(3.559026084));
    CHECK(mean.upper - offset == near(9.663204706));

    const auto json = nlohmann::json::parse(written_by(write_fits_json, fits));
    CHECK(json["summary"][0]["without_optimum"] == 1);
    CHECK(json["summary"][0]["derived"]["twice"]["sd"].get<double>() == near(2 * mean.sd));
    CHECK(says(written_by(write_fits_table, fits),
               "Over the 5 groups, leaving out 1 without an optimum:"));
  }
}

TEST_CASE("fits that are written in parts give the same bytes as when they are all held") {
  constexpr std::size_t groups = 4200;
  // The last group has one value, and so no fit.
  const Column x =
      generate(3 * groups - 2, [](auto row) { return std::sin(static_cast<double>(row)); });
  Factor id;
  for (std::uint32_t row = 0; row < x.size(); ++row) id.codes.push_back(row / 3);
  for (std::size_t group = 0; group < groups; ++group) id.levels.push_back(std::to_string(group));
  const Table table = table_of(x).add("id", id);
  const std::string plan =
      "model.distribution = 'normal'\ndata.by = 'id'\ninference.intervals = 'wald'\n";
  // A constraint adds columns, which a part of refused groups would lack.
  for (const std::string more : {"", "model.constraints = ['mean <= 2']"}) {
    const Fits whole = fit_all(plan + more, table);
    std::string json;
    std::string csv;
    const PartWriter to_json = json_in_parts([&](std::string_view piece) { json += piece; });
    const PartWriter to_csv = csv_in_parts([&](std::string_view piece) { csv += piece; });
    const auto take = [&](const Fits& part) {
      to_json(part, false);
      to_csv(part, false);
    };
    const Fits rest = fit(plan_of(plan + more), table, {}, {}, nullptr, {.take_part = take});
    CHECK((rest.fits.size() < groups) == more.empty());
    to_json(rest, true);
    to_csv(rest, true);
    CHECK((json == written_by(write_fits_json, whole)));
    CHECK((csv == written_by(write_fits_csv, whole)));
  }
}

}  // namespace
}  // namespace nestim::test
