#include "reading.hpp"

namespace nestim {
namespace {

using namespace std::string_literals;

std::string repeated(std::string_view text, std::size_t times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

TEST_CASE("a cell that is not a number") {
  CHECK_SAYS(outcome("x\n1\n\nslow\n", just_x), ".csv:4: 'slow' in column 'x' is not a number");
  CHECK_SAYS(outcome("g,x\na,slow\nb,1\n", just_x), ":2: 'slow'");
  CHECK_SAYS(outcome("12x\n1\n2\n", just_x), ":1: '12x'");
  CHECK_SAYS(outcome("x,y\n1,2\n#DIV/0!,3\n", just_x), ":3: '#DIV/0!'");
  for (const std::string cell : {"0x10", "1e", "--1", "+-1", "1 2", "5%", "nan(1)", "1.2.3", "-"})
    CHECK_SAYS(outcome("g;x\na;1\nb;" + cell, just_x), "is not a number");
  CHECK_SAYS(outcome("x\n1\n1e999\n", just_x), ":3: '1e999' in column 'x' is beyond the range");
  CHECK_SAYS(outcome("x\n1\ninf\n", just_x), ":3: column 'x' has an infinite value");
}

TEST_CASE("numbers that could be read in two ways") {
  CHECK_SAYS(outcome("x\n987\n1,234\n", just_x),
             ":3: '1,234' in column 'x' could be 1234 or 1.234");
  for (const char* text :
       {"g,x\na,\"1,234\"\n", "x\n12.5\n1,234\n", "g;x\na;987\nb;1.234\n", "x\ty\n1.234\t0,5\n",
        "x\n0,5\n1.234\n", "x\n987\n1.250\n", "y;x\n2.7e-9;987\n0.5;1.250\n"})
    CHECK_SAYS(outcome(text, just_x), "set decimal = \".\"");
  CHECK_SAYS(outcome("x\n1.5\n2,5\n", just_x), ":3: '2,5' in column 'x' does not fit");
  CHECK_SAYS(outcome("x, y\n1,5\n2,7\n", just_x), "set separator");
  CHECK_SAYS(outcome("x,y\n1,5\n2\n3\n4\n", just_x), "one number or two");
  CHECK_SAYS(outcome("x,ms\n1,05\n2,70\n", just_x), "one number or two");
}

TEST_CASE("the decimal mark may first show far down the file") {
  const std::string whole = "g;x\n" + repeated("a;1\n", 1000);
  CHECK(read_text(whole + "a;2,5\n", just_x).table.numbers("x").back() == 2.5);
  CHECK_SAYS(outcome(whole + "a;2,500\n", just_x), ":1002: '2,500'");
  CHECK_SAYS(outcome(whole + "a;2.5\na;2,5\n", just_x), ":1003: '2,5'");
}

TEST_CASE("rows that do not fit the header") {
  CHECK_SAYS(outcome("x,y\n1,2\n3\n", just_x), ":3: the row '3' has 1 cell, but the header has 2");
  CHECK_SAYS(outcome("g,x\na,987\nb,1,234\nc,5\n", just_x), ":3: the row 'b,1,234' has 3 cells");
  CHECK_SAYS(outcome("g,x,\na,987,\nb,1,234,\nc,5,\n", just_x), ":3: the row");
  CHECK_SAYS(outcome("g,x\n1,0,52\n2,0,61\n", just_x), "needs quotes");
  CHECK_SAYS(outcome("x,y\n1,2\nx,y\n3,4\n", just_x), ":3: the header is repeated");
  CHECK_SAYS(outcome("x,y\n1,2\n\nx,y,z\n1,2,3\n4,5,6\n", just_x),
             "set skip = 3 to read the lower");
  CHECK_SAYS(outcome("x,y\ns,m\n1,2\n", just_x), "holds units, set skip = 2");
  CHECK_SAYS(outcome("x\n(ms)\n1\n", just_x), "holds units");
  CHECK_SAYS(outcome("x,g\n1,\"a\n2,b\n", x_by_g), ":2: a quote opens");
  CHECK_SAYS(outcome("x,g\n1,\"a\n2,\"b\"\n", x_by_g), ":2: a quote opens");
  CHECK_SAYS(outcome("g,x\na,1\n#2,3\n", just_x), ":3: '#2,3' could be a comment or a row");
}

TEST_CASE("columns without a name, or with the same") {
  for (const char* text : {"1.5,2\n3,4\n", "1 109\n2 149\n", "a;1\nb;2\n", "t in s\n1 109\n"})
    CHECK_SAYS(outcome(text, just_x), "columns = [");
  CHECK_SAYS(outcome("x,y\n1,2\n", x_and_y, {.columns = {"x", "y"}}), "set skip = 1");
  CHECK_SAYS(outcome("1 2 3\n", x_and_y, {.columns = {"x", "y"}}),
             "3 cells, but there should be 2");
  CHECK_SAYS(outcome("x,y,x\n1,2,3\n", just_x), "more than one column is named 'x'");
}

TEST_CASE("an unknown column") {
  CHECK_SAYS(outcome("time,g\n1,a\n", {.numbers = {"tiem"}}), "Did you mean 'time'?");
  CHECK_SAYS(outcome("rt,g\n1,a\n", {.numbers = {"time"}}), "It has 'rt' and 'g'.");
  CHECK_SAYS(outcome("RT,Rt\n1,2\n", {.numbers = {"rt"}}), "Did you mean 'RT' or 'Rt'?");
  CHECK(outcome("RT,Rt\n1,2\n", {.numbers = {"Rt"}}) == "2");
  CHECK_SAYS(outcome("one,two\nx,y\n1,2\n", just_x), "Line 1 was taken as the header");
}

TEST_CASE("rows of totals") {
  const std::string rows = "g,x\na,1.5\nb,2\nc,4\n";
  for (const char* footer : {"Total,7.5\n", "TOTAL:,99\n", ",7.5\n", "Mean,2.5\nSD,1.3\n",
                             "a Total,7.5\nd,1\n", "All,7.501\n"})
    CHECK_SAYS(outcome(rows + footer, just_x), ":5: this looks like a row of totals");
  CHECK(outcome(rows + "Total,7.5\n", {.numbers = {"x"}, .where = "g != 'Total'"}) == "1.5 2 4");
  CHECK_SAYS(outcome(rows + "Total,7.5\n", {.numbers = {"x"}, .where = "x > 1.7"}), "totals");
  CHECK_SAYS(read_text("1.5\n2\n4\n7.5\n", just_x).notes.at(0), ":4: the last row equals the sum");
}

TEST_CASE("rows that only resemble totals") {
  CHECK(outcome("g,x\nmean,1\nmode,5\nmean,2\n", just_x) == "1 5 2");
  CHECK(outcome("g,x\nwinter,1\nspring,2\nsummer,3\n", just_x) == "1 2 3");
  CHECK(outcome("g,x\ntotal,1\ntotal,2\ntotal,3\n", just_x) == "1 2 3");
  CHECK(outcome("x,y\n1,2\n2,3\n3,\n", {.open_ends = {"x", "y"}}) == "1 2 3 | 2 3 nan");
}

TEST_CASE("labels that are likely one group") {
  CHECK_SAYS(outcome("g,x\nab,1\nAb,5\n", x_by_g), ":3: the labels 'ab' and 'Ab'");
  CHECK_SAYS(outcome("g,x\nAB,1\nab,5\n", x_by_g), "letter case");
  CHECK_SAYS(outcome("g,x\nAB,1\nAb,5\n", x_by_g), "letter case");
  CHECK_SAYS(outcome("g,x\n1,1\n1.0,5\n", x_by_g), "how the number is written");
  CHECK(outcome("g,x\nab,1\nAb,5\n", just_x) == "1 5");
}

TEST_CASE("files that are not UTF-8 text") {
  CHECK_SAYS(outcome("\xFF\xFEx\0\n\0"s, just_x), "UTF-16");
  CHECK_SAYS(outcome("PK\x03\x04", just_x), "workbook");
  CHECK_SAYS(outcome("\x1F\x8B\x08", just_x), "gzip");
  CHECK_SAYS(outcome("x\0,\0y\0\n\0001\0,\0002\0\n\0"s, just_x), "not UTF-8");
  CHECK_SAYS(outcome("x\n" + repeated("1.25\n", 200000) + "\xE9", just_x),
             ":200002: '\\xe9' in column 'x' is not UTF-8");
}

TEST_CASE("nothing to read") {
  for (const char* text : {"", "\uFEFF", "\n \n", "# only this"})
    CHECK_SAYS(outcome(text, just_x), "is empty");
  CHECK_SAYS(outcome("x,y\n", just_x), "no rows of data below the header");
  CHECK_SAYS(outcome("x\n1\n", just_x, {.skip = 9}), "skip = 9 leaves nothing, as the file has 2");
  CHECK_THROWS_WITH_AS(open_file("absent.csv", {}, "plan.toml:2"),
                       doctest::Contains("plan.toml:2: cannot open the data file 'absent.csv'"),
                       Error);
  CHECK_THROWS_WITH_AS(open_file(".", {}), doctest::Contains("is a directory"), Error);
}

TEST_CASE("limits") {
  CHECK_SAYS(outcome("x\n" + std::string(2 << 20, '1'), just_x), ":2: this line is longer");
  CHECK_SAYS(outcome("x\n\"" + repeated("1.25\n", 500000), just_x), ":2: a quote opens");
  CHECK_SAYS(outcome(repeated("x,", 17000) + "\n" + repeated("1,", 17000), just_x),
             "limit of 16384");
  CHECK(outcome(repeated("# a long preamble\n", 60000) + "x\n1\n", just_x) == "1");
}

TEST_CASE("cells in messages are short and harmless") {
  const std::string message = outcome("x\n1\n\x1B[2J\u009B" + repeated("\u00E9", 500), just_x);
  CHECK_SAYS(message, "'\\x1b[2J\\u009b\u00E9");
  CHECK_SAYS(message, "\u00E9...'");
  CHECK(message.size() < 400);
}

}  // namespace
}  // namespace nestim
