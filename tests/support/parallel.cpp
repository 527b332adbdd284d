#include <algorithm>
#include <atomic>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include <doctest/doctest.h>

#include <nestim/support/parallel.hpp>

using namespace nestim;

TEST_CASE("every index runs once, on a worker in range") {
  for (const std::size_t threads : {0, 1, 2, 1000}) {
    for (const std::size_t count : {0, 1, 2, 1000}) {
      std::vector<int> runs(count);
      std::vector<std::size_t> per_worker(worker_count(threads));
      parallel_for(count, threads, [&](std::size_t index, std::size_t worker) {
        ++runs.at(index);
        ++per_worker.at(worker);
      });
      CHECK(std::ranges::count(runs, 1) == count);
    }
  }
}

TEST_CASE("one thread or one item runs on the caller's thread") {
  const auto is_inline = [caller = std::this_thread::get_id()](std::size_t, std::size_t worker) {
    CHECK(std::this_thread::get_id() == caller);
    CHECK(worker == 0);
  };
  parallel_for(10, 1, is_inline);
  parallel_for(1, 0, is_inline);
}

TEST_CASE("the exception of the lowest index is rethrown, though it comes last") {
  const auto body = [](std::size_t index, std::size_t) {
    if (index == 7) std::this_thread::sleep_for(std::chrono::milliseconds(20));
    if (index >= 7) throw std::runtime_error(std::to_string(index));
  };
  CHECK_THROWS_WITH(parallel_for(100, 1, body), "7");
  CHECK_THROWS_WITH(parallel_for(100, 0, body), "7");
}

TEST_CASE("a nested call does not re-enter a worker") {
  std::vector<std::atomic<int>> depth(worker_count(0));
  std::atomic<int> overlaps = 0;
  std::atomic<int> runs = 0;
  parallel_for(200, 0, [&](std::size_t, std::size_t worker) {
    overlaps += depth[worker]++;
    parallel_for(20, 0, [&](std::size_t, std::size_t) { ++runs; });
    --depth[worker];
  });
  CHECK(overlaps == 0);
  CHECK(runs == 4000);
}
