// Distributions that are made from others.
#include <algorithm>
#include <cmath>
#include <random>
#include <thread>

#include "loaded.hpp"
#include "registry/check_error.hpp"

namespace nestim::loaded {
namespace {

Distribution blend_of(const Distribution& first, const Distribution& second, Values options = {}) {
  return registry().make_distribution("blend",
                                      {.parts = {first, second}, .options = std::move(options)});
}

TEST_CASE("an instance has the parameters of its parts, and its own options") {
  const Distribution normal = registry().distribution("normal");
  const Distribution even = blend_of(normal, normal);
  const Distribution uneven = blend_of(normal, normal, {0.3});
  CHECK(even.name == "blend(normal, normal)");
  REQUIRE(even.parameters().size() == 4);
  CHECK(even.parameters()[3].name == std::string("sd_2"));

  const Distribution compiled = registry().distribution("two-normals");
  for (const auto& [made, share] : {std::pair(even, 0.5), std::pair(uneven, 0.3)})
    CHECK(logs(made, NESTIM_LOG_PDF, {1.5}, {0, 1, 4, 2})[0] ==
          doctest::Approx(logs(compiled, NESTIM_LOG_PDF, {1.5}, {0, 1, 4, 2, share})[0])
              .epsilon(1e-13));
}

TEST_CASE("instances nest, keep their parts alive, and are shared by threads") {
  const Distribution nested =
      blend_of(blend_of(registry().distribution("student"), registry().distribution("normal")),
               registry().distribution("two-normals"), {0.25});
  const Values parameters{0, 1, 5, 1, 2, -1, 1.5, 3, 2, 0.6};
  REQUIRE(nested.parameters().size() == parameters.size());
  check_contract(nested, parameters);

  const auto agrees_often = [&](double x, double due) {
    const SharedBlock block(Values(block_rows, x), parameters);
    Values columns = room_for(nested);
    for (int round = 0; round < 200; ++round)
      if (!nested.rows(NESTIM_LOG_PDF, *block, 2, columns.data()) || columns[0] != due)
        return false;
    return true;
  };
  const Values due = logs(nested, NESTIM_LOG_PDF, {1, 2}, parameters);
  bool other_agrees = false;
  std::thread other([&] { other_agrees = agrees_often(1, due[0]); });
  CHECK(agrees_often(2, due[1]));
  other.join();
  CHECK(other_agrees);
}

TEST_CASE("a family draws with the host's random numbers") {
  const Distribution normal = registry().distribution("normal");
  std::mt19937 engine(1);
  const nestim_random random{
      sizeof(nestim_random), &engine, [](void* context, double* values, std::size_t count) {
        for (double& value : std::span(values, count))
          value = (static_cast<double>((*static_cast<std::mt19937*>(context))()) + 0.5) * 0x1p-32;
      }};
  Values x(4000);
  const SharedBlock block(x, {0, 1, 100, 1});
  REQUIRE(blend_of(normal, normal, {0.25}).draw(*block, random, x.data()));
  const auto high = std::ranges::count_if(x, [](double value) { return value > 50; });
  CHECK(std::abs(high - 1000) < 110);  // four standard errors
  CHECK_FALSE(normal.draw(*block, random, x.data()));
}

TEST_CASE("a recipe that does not suit is refused, with the reason") {
  const Distribution normal = registry().distribution("normal");
  CHECK_ERROR(registry().distribution("blend", "plan.toml:2"),
              "plan.toml:2: cannot make the distribution 'blend': it needs two parts");
  CHECK_ERROR(blend_of(normal, registry().distribution("gamma")), "'blend(normal, gamma)'");
  CHECK_ERROR(blend_of(normal, normal, {0.1, 0.2}), "options: 2 are given, and it has 1");
  CHECK_ERROR(registry().make_distribution("gamma", {.parts = {normal}}), "takes no parts");
}

}  // namespace
}  // namespace nestim::loaded
