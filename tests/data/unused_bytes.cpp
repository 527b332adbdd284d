// What a plan does not use cannot make a file unreadable, and what it uses is never guessed at.
#include "reading.hpp"

namespace nestim {
namespace {

using namespace std::string_literals;

const std::vector<std::string> undecodable{"\xB5s", "a\0"s, "\xC3", "\xC0\x80", "\xED\xA0\x80"};

}  // namespace

TEST_CASE("bytes that are not UTF-8 do no harm where they are not used") {
  for (const std::string& bad : undecodable) {
    CHECK(outcome(bad + "\n1\n2\n", just_x, {.skip = 1, .columns = {"x"}}) == "1 2");
    CHECK(outcome("Area " + bad + "\n\nx,y\n1,2\n", x_and_y) == "1 | 2");
    CHECK(outcome("x\n1\n# " + bad + "\n2\n", just_x) == "1 2");
    CHECK(outcome(fmt::format("x,{0}\n1,a\n2,{0}\n", bad), just_x) == "1 2");
    const std::string rows = "x,g\n1,a\n2," + bad + "\n";
    CHECK(outcome(rows, {.numbers = {"x"}, .labels = {"g"}, .where = "x < 2"}) == "1 | a");
    CHECK(outcome(rows, {.numbers = {"x"}, .where = "x < 2 and g == 'a'"}) == "1");
  }
}

TEST_CASE("and are refused where they are") {
  for (const std::string& bad : undecodable) {
    const std::string rows = "x,g\n1,a\n2," + bad + "\n";
    CHECK_SAYS(outcome(rows, x_by_g), "in column 'g' is not UTF-8");
    for (const char* where : {"g != 'b'", "g == 1"})
      CHECK_SAYS(outcome(rows, {.numbers = {"x"}, .where = where}), "in column 'g' is not UTF-8");
    CHECK_SAYS(outcome("x\n1\n2" + bad + "\n3\n", just_x), ":3: '2");
  }
  CHECK_SAYS(outcome("x,h\xF6he\n1,2\n", {.numbers = {"h\u00F6he"}}), "whose name is not UTF-8");
}

TEST_CASE("closing lines are left out, with a note") {
  for (const std::string& closing :
       {">>>>>End Data<<<<<\r\n"s, "END"s, "[EndOfFile]\n\n"s, "Scan complete\nPoints: 2\n"s,
        "\x1A"s, "\0\0\0\0"s, "*** in \xB5s ***\n"s}) {
    for (const std::string separator : {"\t", ",", " "}) {
      CAPTURE(closing);
      CAPTURE(separator);
      const std::string text =
          fmt::format("x{0}y\r\n1.5{0}2\r\n3.5{0}4\r\n{1}", separator, closing);
      REQUIRE(outcome(text, x_and_y) == "1.5 3.5 | 2 4");
      CHECK_SAYS(read_text(text, x_and_y).notes.at(0), ":4: took");
    }
  }
  CHECK(outcome("1\n2\n>>>>>End Data<<<<<\n", just_x) == "1 2");
  CHECK(outcome("g,x\na,1\n*** done ***\n", x_by_g) == "1 | a");
  const ScratchFile file("g,x\na,1\nb,2\nEND,\n");
  CHECK(open_file(file.path(), {})->read(x_by_g).table.rows() == 2);
}

TEST_CASE("closing lines are found wherever a chunk of the file ends") {
  std::string text = "x,y\r\n";
  for (std::size_t rows = 1; text.size() < (1U << 18U) + 10; ++rows) {
    text += "1,2\r\n";
    if (text.size() + 40 > 1U << 18U)
      CHECK(read_text(text + "Scan complete\r\nOperator: A\r\n", x_and_y).table.rows() == rows);
  }
}

TEST_CASE("a last line that could be a row is no closing line") {
  for (const char* last : {"5", "5.1x", "<0.5", "5;6", "timeout,6", "timeout,", "n.d.,n.d.",
                           "A5,1,234", "END\n5,6", "5\nEND"})
    CHECK_SAYS(outcome("x,y\n1.5,2\n3.5,4\n"s + last, x_and_y), ".csv:4: ");
  for (const char* last : {"b", "b 2", "end,slow"})
    CHECK_SAYS(outcome("g,x\na,1\n"s + last, x_by_g), ".csv:3: ");
  CHECK(outcome("g,x\nstart,1\nend,2\n", x_by_g) == "1 2 | start end");
  CHECK(outcome("x,y,note\n1,2,a\n3,4,\"b\nEnd of it\"\n", x_and_y) == "1 3 | 2 4");
}

TEST_CASE("labels and names that differ only in normal form are the same") {
  const std::string rows = "g,x\nZu\u0308rich,1\nBern,2\nZ\u00FCrich,3\nZu\u0308rich,4\n";
  const Table table = read_text(rows, x_by_g).table;
  CHECK(table.factor("g").levels == std::vector<std::string>{"Z\u00FCrich", "Bern"});
  CHECK(table.factor("g").codes == std::vector<std::uint32_t>{0, 1, 0, 0});
  for (const char* where : {"g == 'Z\u00FCrich'", "g == 'Zu\u0308rich'"})
    CHECK(outcome(rows, {.numbers = {"x"}, .where = where}) == "1 3 4");
  CHECK(outcome("ho\u0308he\n1\n", {.numbers = {"h\u00F6he"}}) == "1");

  const Table held = Table().add("g", Factor{{"e\u0301", "\u00E9"}, {0, 1}});
  CHECK(open_table(held)->read({.labels = {"g"}}).table.factor("g").levels.size() == 1);
}

}  // namespace nestim
