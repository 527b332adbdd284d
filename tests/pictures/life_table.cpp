// Life tables, against R's survival::survfit and closed forms.
#include <algorithm>
#include <array>
#include <cmath>

#include <nestim/study/diagnostics/charts/life_table.hpp>

#include "fit/fixtures.hpp"

namespace nestim::test {
namespace {

constexpr double open_end = infinity;

TEST_CASE("Kaplan-Meier and its band are survfit's, with delayed entry, ties and counts") {
  std::vector<LifeRecord> records{
      {2, 2, 1, 0},        {3, 3, 2, 0}, {3, open_end, 3, 0}, {4, 4, 1, 1}, {4, 4, 2, 2},
      {6, open_end, 2, 2}, {7, 7, 3, 3}, {7, open_end, 1, 4}, {8, 8, 1, 0}, {9, open_end, 2, 5}};
  // survfit(Surv(entry, time, event) ~ 1, conf.type = "log-log"), with each row repeated.
  const std::vector<ChartPoint> expected{{2, 0.875, 0.38700001403, 0.9813929659},
                                         {3, 0.7159090909, 0.35019038591, 0.8990239742},
                                         {4, 0.4772727273, 0.18939102458, 0.7197854025},
                                         {7, 0.2727272727, 0.07776033391, 0.5163629584},
                                         {8, 0.1818181818, 0.03263654258, 0.4277657954}};
  for (int turn = 0; turn < 2; ++turn) {
    const LifeTable table = life_table_of(records).value();
    REQUIRE(table.steps.size() == expected.size());
    for (std::size_t i = 0; i < expected.size(); ++i) {
      const ChartPoint point = with_interval(table.steps[i], 1.959963985);
      CHECK(point.x == expected[i].x);
      CHECK(point.y == near(expected[i].y));
      CHECK(point.lower == near(expected[i].lower));
      CHECK(point.upper == near(expected[i].upper));
    }
    CHECK(table.censored.at(0).y == near(expected[1].y));
    CHECK(table.last == 9);
    std::ranges::reverse(records);
  }
}

TEST_CASE("the masses of one choice are Aalen and Johansen's") {
  constexpr std::array times{1.0, 2.0, 2.0, 3.0, 4.0, 5.0, 5.0, 6.0, 7.0, 8.0};
  constexpr std::array outcomes{1, 2, 1, 0, 1, 2, 0, 1, 1, 0};
  // The last row of survfit(Surv(time, factor(outcome)) ~ 1)$pstate.
  for (const auto& [choice, share] : {std::pair(1, 0.6277777778), std::pair(2, 0.2166666667)}) {
    std::vector<LifeRecord> records(times.size());
    for (std::size_t i = 0; i < times.size(); ++i)
      records[i] = {.lower = times[i],
                    .upper = outcomes[i] == 0 ? +open_end : times[i],
                    .is_chosen = outcomes[i] == choice};
    const LifeTable table = life_table_of(records).value();
    double sum = 0;
    for (const LifeTable::Step& step : table.steps) sum += step.mass.amount;
    CHECK(sum == near(share));
    CHECK(table.survival() == near(0.1555555556));
  }
}

TEST_CASE("common inspections have the binomial variance, and overlapping ones none") {
  const LifeTable common = life_table_of({{-open_end, 1, 2}, {1, 2, 3}, {2, open_end, 5}}).value();
  CHECK(common.steps.at(1).survival == near(0.5));
  CHECK(common.steps.at(1).variance == near(0.1));  // (1 - S) / (n S)

  const LifeTable overlapping = life_table_of({{0, 2, 2}, {1, 3, 1}, {2, 4, 3}}).value();
  CHECK(overlapping.steps.at(0).survival == near(0.6));
  CHECK(std::isnan(with_interval(overlapping.steps.at(0), 2).lower));
  CHECK_FALSE(life_table_of({{0, 2, 2}, {1, 3, 1}, {2.5, 4, 3, 2.5}}));
}

}  // namespace
}  // namespace nestim::test
