// Progress, and stopping. Each job here would run for hours.
#include <atomic>
#include <thread>

#include "library/samples.hpp"

namespace nestim::test {
namespace {

using LongJob = std::function<void(const Resources&)>;

std::vector<LongJob> long_jobs() {
  const auto fitting = [](const std::string& more) {
    return [plan = formula_plan("y ~ a*x^b + c*sin(d*x)", more)](const Resources& resources) {
      fit(plan, lots(3000), resources);
    };
  };
  return {fitting("strategy.starts = 100000"),
          fitting("inference = { intervals = 'bootstrap', resamples = 1000000 }"),
          // The caller's thread is soon done with its own fit, and waits for the other.
          fitting("strategy = [{ name = 'quick' }, { name = 'slow', starts = 100000 }]"),
          [](const Resources& resources) {
            simulate(parse_plan(R"(
              model.distribution = "gamma"
              simulate = { truth = { scale = 1, shape = 2 }, n = 1000, replications = 1e9 })"),
                     resources);
          },
          [](const Resources& resources) {
            compare({formula_plan("y ~ a*x^b")}, {data_of(lots(30000))},
                    {.minimizers = {"nlopt:LN_PRAXIS"}, .starts = 50000}, resources);
          }};
}

TEST_CASE("the watcher is called on the caller's thread, and what it throws comes back") {
  for (const LongJob& job : long_jobs())
    for (const std::size_t threads : {1, 2}) {
      Numbers shares;
      bool is_elsewhere = false;
      const auto progress = [&, caller = std::this_thread::get_id()](double share) {
        is_elsewhere = is_elsewhere || std::this_thread::get_id() != caller;
        shares.push_back(share);
        if (shares.size() == 3) throw Foreign{9};
      };
      CHECK(mark_thrown_by([&] { job({.threads = threads, .watcher = {progress}}); }) == 9);
      CHECK(shares.size() == 3);
      CHECK(std::ranges::is_sorted(shares));
      CHECK(shares.back() < 1);
      CHECK_FALSE(is_elsewhere);
    }
}

TEST_CASE("a flag stops a run, and the next one is as any other") {
  const Plan plan = formula_plan("y ~ a*x^b");
  const std::string before = text_of(fit(plan, lots()), Format::json);
  for (const LongJob& job : long_jobs()) {
    std::atomic<bool> stop = false;
    CHECK_THROWS_AS(job({.watcher = {[&](double) { stop = true; }, &stop}}), Stopped);
  }
  CHECK(text_of(fit(plan, lots()), Format::json) == before);

  const std::atomic<bool> stopped = true;
  const Analysis analysis(plan, data_of(lots()));
  CHECK_THROWS_AS(analysis.fitted({}, {.stop = &stopped}), Stopped);
  CHECK_THROWS_AS(analysis.diagnostics({.stop = &stopped}), Stopped);
  CHECK(analysis.fitted().at(0).bands.size() == 60);
}

}  // namespace
}  // namespace nestim::test
