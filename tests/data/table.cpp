#include <cmath>
#include <random>
#include <vector>

#include "reading.hpp"

namespace nestim {
namespace {

Table trial_table() {
  Table table;
  table.add("x", std::vector<double>{1.5, 2, NAN, 4});
  table.add("id", std::vector<double>{7, 0.1, 7, NAN});
  table.add("g", Factor{{"unused", "b", "a"}, {2, 1, Factor::missing, 2}});
  return table;
}

TEST_CASE("a table refuses columns that do not fit") {
  CHECK_THROWS_AS(trial_table().add("y", std::vector<double>{1}), Error);
  CHECK_THROWS_AS(trial_table().add("x", std::vector<double>(4)), Error);
  CHECK_THROWS_AS(trial_table().add("h", Factor{{"a"}, {0, 0, 0, 1}}), Error);
  CHECK_THROWS_AS(trial_table().numbers("g"), Error);
}

TEST_CASE("lines are recalled across gaps of any size") {
  CHECK(trial_table().line_of(2) == 3);
  std::mt19937 random(1);
  for (const unsigned one_in : {1, 3, 400}) {
    Table table;
    std::vector<std::size_t> lines;
    for (std::size_t row = 0, line = 1; row < 5000; ++row, ++line) {
      if (random() % one_in == 0) line += random() % (row < 2000 ? 5 : 300);
      table.mark_line(row, line);
      lines.push_back(line);
    }
    std::vector<std::size_t> recalled(lines.size());
    for (std::size_t row = 0; row < lines.size(); ++row) recalled[row] = table.line_of(row);
    CHECK(recalled == lines);
  }
}

TEST_CASE("a table as a source") {
  CHECK(open_table(trial_table())->numeric_columns() == std::vector<std::string>{"x", "id"});
  const Table table =
      open_table(trial_table())->read({.numbers = {"x"}, .labels = {"id", "g"}}).table;
  CHECK(contents(table) == "1.5 2 nan 4 | 7 0.1 7 ? | a b ? a");
  CHECK(table.factor("g").levels == std::vector<std::string>{"a", "b"});
}

TEST_CASE("a table is filtered as a file is") {
  const Extract rows =
      open_table(trial_table())->read({.numbers = {"x"}, .where = "g == 'a' and x > 1"});
  CHECK(contents(rows.table) == "1.5 4");
  CHECK(rows.table.line_of(1) == 4);
  CHECK(rows.filtered_out == 1);
  CHECK(rows.undecided == 1);
}

TEST_CASE("a table's numbers are checked as a file's are") {
  CHECK_THROWS_WITH(open_table(trial_table())->read({.numbers = {"g"}}),
                    "data:1: 'a' in column 'g' is not a number");
  Table table;
  table.add("x", std::vector<double>{1, INFINITY});
  CHECK_THROWS_WITH(open_table(table)->read(just_x), doctest::Contains("data:2"));
  CHECK(contents(open_table(table)->read({.open_ends = {"x"}}).table) == "1 inf");
}

}  // namespace
}  // namespace nestim
