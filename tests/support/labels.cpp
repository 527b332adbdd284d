#include <cmath>

#include <doctest/doctest.h>

#include <nestim/support/labels.hpp>

namespace nestim {

TEST_CASE("a label is a number only as a whole") {
  CHECK(number_in("1.50") == 1.5);
  for (const char* label : {"", "1st", "one", "1e999"}) CHECK(std::isnan(number_in(label)));
}

TEST_CASE("letter case and a number's form count only in exact spelling") {
  for (const auto& [a, b] : {std::pair{"Failed", "failed"}, {"1", "1.0"}, {"01", "1"}}) {
    CHECK(same_label(a, b, Spelling::any));
    CHECK(!same_label(a, b, Spelling::exact));
    CHECK(same_label(a, a, Spelling::exact));
  }
  CHECK(!same_label("failed", "running", Spelling::any));
}

}  // namespace nestim
