#include <charconv>
#include <string>
#include <utility>
#include <vector>

#include <doctest/doctest.h>

#include <nestim/formula/filter.hpp>

#include "refusal.hpp"

using namespace nestim;
using namespace nestim::testing;
using enum Filter::Outcome;

namespace {

Filter::Cell read_cell(std::string_view text) {
  if (text.empty() || text == "NA") return {Filter::Cell::Kind::missing};
  double number = 0;
  const bool is_number = std::from_chars(text.begin(), text.end(), number).ptr == text.end();
  return {is_number ? Filter::Cell::Kind::number : Filter::Cell::Kind::text, number};
}

Filter::Decision decide(Filter& filter, const std::vector<std::string_view>& cells) {
  constexpr std::size_t row = 2;
  for (std::uint32_t i = 0; i < cells.size(); ++i)
    filter.set(i, row, cells[i], read_cell(cells[i]));
  filter.decide(row + 1);
  return filter.decision(row);
}

Filter::Outcome outcome(const std::string& text, const std::vector<std::string_view>& cells) {
  Filter filter(text, "");
  REQUIRE(filter.names().size() == cells.size());
  return decide(filter, cells).outcome;
}

}  // namespace

TEST_CASE("a filter orders numbers") {
  CHECK(outcome("rt < 3", {"2.5"}) == kept);
  CHECK(outcome("rt < 3", {"3"}) == removed);
  CHECK(outcome("rt <= 3", {"3"}) == kept);
  CHECK(outcome("rt > 3", {"10"}) == kept);
  CHECK(outcome("rt > 3", {"3"}) == removed);
  CHECK(outcome("rt >= 1 + 2", {"3"}) == kept);
  CHECK(outcome("abs(a - b) > 2*b", {"-5", "1"}) == kept);
}

TEST_CASE("equality is of numbers, unless a side is text") {
  CHECK(outcome("id == 1", {"1.0"}) == kept);
  CHECK(outcome("id == '1'", {"1.0"}) == removed);
  CHECK(outcome("id == \"01\"", {"01"}) == kept);
  CHECK(outcome("id == 0", {"pilot"}) == removed);
  CHECK(outcome("id != 0", {"pilot"}) == kept);
  CHECK(outcome("censor == 'FALSE'", {"false"}) == removed);
  CHECK(outcome("response == stimulus", {"2", "2.0"}) == kept);
  CHECK(outcome("response == stimulus", {"word", "word"}) == kept);
  CHECK(outcome("response == stimulus", {"word", "nonword"}) == removed);
  CHECK(outcome("id in (1, -2, 'a')", {"-2"}) == kept);
  CHECK(outcome("id in (1, -2, 'a')", {"a"}) == kept);
  CHECK(outcome("id not in (1, -2, 'a')", {"1"}) == removed);
}

TEST_CASE("not binds tighter than and, and that tighter than or") {
  CHECK(outcome("a == 1 or a == 2 and b == 1", {"1", "0"}) == kept);
  CHECK(outcome("(a == 1 or a == 2) AND b == 1", {"1", "0"}) == removed);
  CHECK(outcome("not a == 1 and b == 1", {"1", "0"}) == removed);
  CHECK(outcome("not not a == 1", {"1"}) == kept);
  CHECK(outcome("a == 0" + repeated(" or a == 1", 1'900), {"1"}) == kept);
}

TEST_CASE("a missing value leaves open only what depends on it") {
  for (const char* text : {"a < 3", "not a < 3", "a != 1", "a == 'x'", "a + 1 == 2", "a in (1, 2)"})
    CHECK(outcome(text, {"NA"}) == unknown);
  CHECK(outcome("a < 3 and b < 3", {"", "5"}) == removed);
  CHECK(outcome("a < 3 and b < 3", {"", "1"}) == unknown);
  CHECK(outcome("a < 3 or b < 3", {"", "1"}) == kept);
  CHECK(outcome("a < 3 or b < 3", {"", "5"}) == unknown);
  CHECK(outcome("not log(a) < 3", {"-1"}) == unknown);
}

TEST_CASE("text where a number is needed is a fault that names its column") {
  Filter filter("id == 1 and 2*`reaction time` < 3", "");
  const Filter::Decision decision = decide(filter, {"1", "slow"});
  CHECK(decision.outcome == fault);
  CHECK(filter.names()[decision.column] == "reaction time");
  CHECK(outcome("rt + 1 == 3", {"slow"}) == fault);
  CHECK(outcome("(rt < 1) + 1 == 2", {"slow"}) == fault);
  CHECK(outcome("(rt < 1) + 1 == 2", {"0.5"}) == kept);
  CHECK(outcome("(rt < 1) + 1 == 2", {"1.5"}) == removed);
  CHECK(outcome("rt != 'slow' and rt < 3", {"slow"}) == removed);
}

TEST_CASE("slips in a filter get their remedy") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"id = 1", "Write =="},
      {"a > 1 and id = 1", "Write =="},
      {"(id = 1)", "Write =="},
      {"a > 1 && b > 1", "Write 'and'"},
      {"a > 1 | b > 1", "Write 'or'"},
      {"!(a > 1)", "Write 'not'"},
      {"a <> 1", "Write !="},
      {"1 < a < 2", "Join two comparisons"},
      {"a %in% c(1)", "x in (1, 2)"},
      {"a in [1, 2]", "x in (1, 2)"},
      {"correct", "a condition is needed"},
      {"id == 1 or 2", "a condition is needed"},
      {"rt < '3'", "takes no quotes"},
      {"'id' == 1", "back-quotes"},
      {"name == ‘a’", "Write ' instead"},
      {"name == 'a", "never closed"}};
  for (const auto& row : cases) {
    const std::string message = refusal([&] { return Filter(row.first, "where"); });
    CAPTURE(message);
    CHECK(message.find(row.second) != std::string::npos);
  }
}
