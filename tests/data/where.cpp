#include "reading.hpp"

namespace nestim {
namespace {

constexpr std::string_view trials =
    "g;x;y\n"
    "fast;0,5;1\n"
    "slow;timeout;2\n"
    "fast;1,250;\n"
    "fast;3;4\n";

Selection where(std::string condition) {
  return {.numbers = {"x"}, .where = std::move(condition), .where_place = "plan.toml:3"};
}

TEST_CASE("text in a removed row is no fault") {
  CHECK(outcome(trials, where("G == 'fast'")) == "0.5 1.25 3");
  CHECK(outcome(trials, where("x != 'timeout' and x < 2")) == "0.5 1.25");
  CHECK_SAYS(outcome(trials, where("x < 2")), ":3: 'timeout' in column 'x' is not a number");
}

TEST_CASE("removed and undecided rows are counted apart") {
  const Extract rows = read_text(trials, where("y != 2"));
  CHECK(contents(rows.table) == "0.5 3");
  CHECK(rows.table.line_of(1) == 5);
  CHECK(rows.filtered_out == 1);
  CHECK(rows.undecided == 1);
  CHECK_SAYS(rows.notes.at(0), "missing in 1 row");
}

TEST_CASE("mistakes in a filter") {
  CHECK_SAYS(outcome(trials, where("y > 9")),
             "plan.toml:3: the filter where = \"y > 9\" keeps no rows");
  CHECK_SAYS(outcome(trials, where("g == fast")), "put it in quotes: 'fast'");
  CHECK_SAYS(outcome(trials, where("g == 'Fast' or y == 1")), "Did you mean 'fast'?");
  CHECK_SAYS(outcome(trials, where("g == 'quick'")), "'quick' occurs nowhere in column 'g'");
  CHECK_SAYS(outcome("x;y\n1;1,234\n", where("y == 1234")), "could be 1234 or 1.234");
}

TEST_CASE("a label that may not do what was meant is noted") {
  CHECK_SAYS(read_text("g,x\na,1\n", where("g != 'b'")).notes.at(0), "'b' occurs nowhere");
  CHECK_SAYS(read_text("g,x\na,1\nA,2\n", where("g == 'a'")).notes.at(0), "also has 'A'");
}

}  // namespace
}  // namespace nestim
