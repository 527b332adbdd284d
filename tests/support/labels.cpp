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

TEST_CASE("each byte of a label counts, whatever its size") {
  for (std::size_t size = 1; size <= 2 * ShortText::most_bytes; ++size) {
    const std::string label(size, 'a');
    CHECK(same_label(label, std::string(size, 'a'), Spelling::exact));
    CHECK(!same_label(label, label + "a", Spelling::exact));
    for (std::size_t at = 0; at < size; ++at)
      CHECK(!same_label(label, std::string(label).replace(at, 1, 1, 'b'), Spelling::exact));
  }
}

}  // namespace nestim
