// What one call of the library costs around a small fit: the least CPU time of several rounds.
#include <algorithm>
#include <array>
#include <cmath>
#include <ctime>
#include <functional>

#include <fmt/format.h>

#include <nestim/nestim.hpp>

namespace {

using namespace nestim;

void time_call(std::string_view name, const std::function<void()>& call) {
  constexpr int rounds = 30;
  constexpr int calls = 200;
  double least = infinity;
  for (int round = 0; round < rounds; ++round) {
    const std::clock_t start = std::clock();
    for (int i = 0; i < calls; ++i) call();
    least = std::min(least, static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC / calls);
  }
  fmt::print("  {:<34}{:8.2f} µs\n", name, 1e6 * least);
}

void time_job(const std::string& keyword, const std::string& value, const Table& table) {
  fmt::print("{} = {}, {} rows\n", keyword, value, table.rows());
  const auto make_plan = [&] {
    const std::array keywords{Keyword{keyword, text_value(value)},
                              Keyword{"intervals", text_value("none")}};
    return plan_of(overrides_of(keywords));
  };
  const Plan plan = make_plan();
  const Data data = data_of(table);
  std::vector<Refitter::Column> columns;
  columns.reserve(data.names.size());
  for (const std::string& name : data.names) columns.push_back(table.numbers(name));
  Refitter refitter(plan, data.names);
  time_call("the plan, from keywords", make_plan);
  time_call("Refitter::fit", [&] { refitter.fit(columns); });
  time_call("fit", [&] { fit(plan, table); });
  time_call("Analysis, from keywords, watched",
            [&] { Analysis(make_plan(), data, {.watcher = {[](double) {}}}); });
}

}  // namespace

int main() {
  constexpr int rows = 128;
  std::vector<double> x;
  std::vector<double> y;
  for (int row = 0; row < rows; ++row) {
    x.push_back(std::sqrt(-std::log((row + 0.5) / rows)));
    y.push_back(3 * std::exp(-x.back()) + 0.05 * std::sin(row * row));
  }
  time_job("distribution", "weibull", Table().add("x", x));
  time_job("formula", "y ~ a*exp(-b*x)", Table().add("x", x).add("y", y));
}
