#include <doctest/doctest.h>

#include "cases.hpp"
#include "slow_search.hpp"

namespace nestim::reliability {
namespace {

void check_folder(const char* name, Checked (&check)(const Case&)) {
  int plans = 0;
  for (const auto& entry :
       std::filesystem::directory_iterator(std::filesystem::path(NESTIM_HARD_CASES) / name)) {
    const std::filesystem::path& file = entry.path();
    if (file.extension() != ".toml") continue;
    ++plans;
    const Case sample = load(file);
    CAPTURE(file.string());
    CAPTURE(sample.description);
    const Checked checked = check(sample);
    CHECK(checked.status != Status::refused);
    CHECK(checked.fault == "");
  }
  CHECK(plans > 0);
}

}  // namespace

TEST_CASE("the default fit of every family agrees with a slow search") {
  for (const Family& family : families()) {
    for (const std::string& condition : conditions()) {
      CAPTURE(family.name);
      CAPTURE(condition);
      if (suits(condition, family))
        CHECK(check_default_fit(draw_case(family, condition, 0)).fault == "");
    }
  }
}

TEST_CASE("profile intervals of every family agree with a slow profile") {
  for (const Family& family : families()) {
    CAPTURE(family.name);
    CHECK(check_intervals(draw_case(family, "exact", 0)).fault == "");
  }
}

TEST_CASE("samples that can mislead a search are fitted right") {
  check_folder("fits", check_default_fit);
}

TEST_CASE("samples that can mislead a profile get the right intervals") {
  check_folder("intervals", check_intervals);
}

}  // namespace nestim::reliability
