#include <cmath>
#include <cstdio>
#include <random>
#include <vector>

#include "reading.hpp"

namespace nestim {
namespace {

TEST_CASE("two columns, however they are saved") {
  for (const char* text : {
           "x,y\n1.5,-2\n15,4\n",
           "x,y\r1.5,-2\r15,4",
           "\uFEFFX,Y\r\n1.5,-2\r\n15,4\r\n",
           "x;y\n1,5;-2\n15;4\n",
           "x y\n1,5 -2\n15 4\n",
           "x|y\n1.5|-2\n15|4\n",
           "x\t\ty\n1.5\t\t-2\n15\t4\n",
           "  x   y \n 1.5\t -2 # first\n15.00E0  +4\n",
           "\"x\",\"y\"\n\"1,5\",\"-2\"\n15,4\n",
           "sep=;\nx;y\n1.5;\u22122\n15;4\n",
           "x , y\n\u00A01.5\u00A0, -2\n 15 ,\t4\n",
           "x,y,\n1.5,-2\n15,4,,\n",
           "x,y\n1.5,-2,\n15,4,\n",
           "x,y,,\n1.5,-2,,check\n15,4,,\n",
           "# it's \"raw\n\nx,y\n#0,0\n1.5,-2\n,\n\n15,4\n# end",
           "# x y\n1.5 -2\n15 4\n",
           "Trial 3\nx,y\n1.5,-2\n15,4\n",
           "Trial 3,\n,\nx,y\n1.5,-2\n15,4\n",
           "Pilot, second day\nx,y\n1.5,-2\n15,4\n",
           "Operator,A\nSubject,12\n\nx,y\n1.5,-2\n15,4\n",
           "Design,,Result,\nid,note,x,y\nk,a,1.5,-2\nl,b,15,4\n",
           "2 Parameters\nData:  1 Response\n\nData:  x  y\n 1.5 -2\n 15 4\n",
           "\"\",\"x\",\"y\"\n\"1\",1.5,-2\n\"2\",15,4\n",
           "\"x\",\"y\"\n\"1\",1.5,-2\n\"2\",15,4\n",
           "x y\n1 1.5 -2\n2 15 4\n",
           "x,y,n,n\n1.5,-2,a;b,5\" nail\n15,4,c;d,\"e\" f\n",
       }) {
    INFO(said(text));
    CHECK(outcome(text, x_and_y) == "1.5 15 | -2 4");
  }
}

TEST_CASE("one column, with or without a header") {
  for (const char* text :
       {"1.5\n2\n", "1,5\n2\n", "1,5\n2,0", "x\n1,5\n\n2,0\n", "# my data\n1.5\n2\n", "1.5,\n2,\n",
        "Pilot, second day\nx\n1,5\n2,0\n", "Pilot\n\nx\n1.5\n2\n", ",x\n0,1.5\n1,2\n"}) {
    INFO(said(text));
    CHECK(outcome(text, just_x) == "1.5 2");
  }
  CHECK(outcome("time in s\n1.5\n", {.numbers = {"time in s"}}) == "1.5");
}

TEST_CASE("the plan's keys settle a layout") {
  CHECK(outcome("a \"b\nc\n1 2\n3 4\n", x_and_y, {.skip = 2, .columns = {"y", "x"}}) ==
        "2 4 | 1 3");
  CHECK(outcome("1,5\n2,7\n", x_and_y, {.columns = {"x", "y"}}) == "1 2 | 5 7");
  CHECK(outcome("x:y\n1:2\n", x_and_y, {.separator = ':'}) == "1 | 2");
  CHECK(outcome("x, y\n1,5\n", x_and_y, {.separator = ','}) == "1 | 5");
  CHECK(outcome("g,2019\na,5\n", {.numbers = {"2019"}}, {.skip = 0}) == "5");
  CHECK(outcome("x\n1,234\n987\n", just_x, {.decimal = '.'}) == "1234 987");
  CHECK(outcome("x\n1,234\n987\n", just_x, {.decimal = ','}) == "1.234 987");
}

TEST_CASE("other cells settle what 1,234 and 1.234 mean") {
  CHECK(outcome("x\n1,234\n0,500\n", just_x) == "1.234 0.5");
  CHECK(outcome("x;y\n1,234;2,5\n", x_and_y) == "1.234 | 2.5");
  CHECK(outcome("x;y\n1.234;2.5\n", x_and_y) == "1.234 | 2.5");
  CHECK(outcome("x,y\n1.234,2\n", x_and_y) == "1.234 | 2");
  CHECK(outcome("x\n1,234\n2,345.5\n", just_x) == "1234 2345.5");
  CHECK(outcome("x;y\n1.234,5;1\u202F234\n", x_and_y) == "1234.5 | 1234");
  CHECK(outcome("x\n5 234\n2 345\n", just_x) == "5234 2345");
}

TEST_CASE("missing values and open ends") {
  CHECK(outcome("x,g\nNA,Na\nnan,NA\n,b\n#N/A,\n1,N/A\n", x_by_g) ==
        "nan nan nan nan 1 | Na ? b ? ?");
  CHECK(outcome("x\n1\n\n\"\"\nNA\n", just_x) == "1 nan nan");
  CHECK(outcome("x,y\n-Inf,1\n1,\n2,inf\n", {.open_ends = {"x", "y"}}) == "-inf 1 2 | 1 nan inf");
}

TEST_CASE("columns are offered by name and kind") {
  const ScratchFile file(",g,x,empty,mixed\n0,a,1,,1\n1,b,NA,,z\n");
  const auto source = open_file(file.path(), {});
  CHECK(source->columns() == std::vector<std::string>{"g", "x", "empty", "mixed"});
  CHECK(source->numeric_columns() == std::vector<std::string>{"x"});
  const Table table = source->read({.numbers = {"x", "x"}, .labels = {"x"}}).table;
  CHECK(table.names() == std::vector<std::string>{"x"});
  CHECK(table.factor("x").levels == std::vector<std::string>{"1"});
}

TEST_CASE("what was assumed is noted") {
  CHECK(read_text("x,y\n1,2\n", just_x).notes.empty());
  CHECK_SAYS(read_text("Title\nx,y\n1,2\n", just_x).notes.at(0), ":2: took this line");
  CHECK_SAYS(read_text("1,5\n2,5\n", just_x).notes.at(0), "two columns");
}

TEST_CASE("standard input") {
  const ScratchFile file("x\n1\n2\n");
  REQUIRE(std::freopen(file.path().c_str(), "rb", stdin));
  const Table table = open_file("-", {})->read(just_x).table;
  CHECK(table.source() == "standard input");
  CHECK(contents(table) == "1 2");
}

// Writes one table in a random layout, keeping account of where each row went.
class Writer {
 public:
  explicit Writer(unsigned seed) : random_(seed) {
    if (chance(3)) text_ = "\uFEFF";
    if (chance(3)) add_line("Results of 3 runs");
    if (chance(3)) add_line("# saved by hand, \"as is");
    add_row({chance(2) ? "g" : "G", "x", "remark"});
  }

  void add(double x, const std::string& label) {
    if (chance(20)) add_line(chance(2) ? "" : "# a remark");
    std::string number = std::isnan(x) ? "NA" : fmt::format("{}", x);
    if (!std::isnan(x) && chance(5)) number = fmt::format("{:+.16E}", x);
    if (const auto point = number.find('.'); point != std::string::npos) number[point] = decimal_;
    lines.push_back(line_);
    const bool has_two_lines = chance(10);
    add_row({label, number, has_two_lines ? "two" + line_end_ + "lines" : "fine"});
    line_ += has_two_lines;
  }

  const std::string& text() const { return text_; }
  std::vector<std::size_t> lines;

 private:
  bool chance(unsigned one_in) { return random_() % one_in == 0; }

  void add_line(const std::string& line) {
    text_ += line + line_end_;
    ++line_;
  }

  void add_row(const std::vector<std::string>& cells) {
    std::string row;
    for (const std::string& cell : cells) {
      if (!row.empty()) row += separator_ + std::string(is_padded_ ? random_() % 3 : 0, ' ');
      if (quotes_all_ || cell.find_first_of("\"\r\n" + separator_) != std::string::npos) {
        row += '"';
        for (const char c : cell) row.append(c == '"' ? 2 : 1, c);
        row += '"';
      } else {
        row += cell;
      }
    }
    add_line(has_trailing_separator_ ? row + separator_ : row);
  }

  std::mt19937 random_;
  std::string separator_{",;\t "[random_() % 4]};
  std::string line_end_ = std::vector{"\n", "\r\n", "\r"}[random_() % 3];
  char decimal_ = chance(2) ? '.' : ',';
  bool quotes_all_ = chance(3), is_padded_ = chance(3), has_trailing_separator_ = chance(4);
  std::string text_;
  std::size_t line_ = 1;
};

TEST_CASE("every layout of a table gives its values, labels and lines") {
  const std::vector<std::string> labels{"a", "b c", "d,e;f", "say \"hi\"", "\u00E9t\u00E9", "7"};
  for (unsigned seed = 0; seed < 400; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    Writer writer(seed);
    std::string numbers;
    std::string groups;
    // The long ones cross several windows of the input.
    const unsigned rows = seed % 100 == 0 ? 30000 : 1 + seed % 30;
    for (unsigned row = 0; row < rows; ++row) {
      const double x =
          row % 7 == 6 ? NAN : static_cast<double>(random() % 100000) / 64 - 99 + 0x1p-9;
      const std::string& label = labels[random() % labels.size()];
      writer.add(x, label);
      numbers += fmt::format("{} ", x);
      groups += " " + label;
    }
    const Table table = read_text(writer.text(), x_by_g).table;
    REQUIRE(contents(table) == fmt::format("{}|{}", numbers, groups));
    std::vector<std::size_t> lines(rows);
    for (unsigned row = 0; row < rows; ++row) lines[row] = table.line_of(row);
    REQUIRE(lines == writer.lines);
  }
}

}  // namespace
}  // namespace nestim
