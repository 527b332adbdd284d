#include <array>
#include <bit>
#include <charconv>
#include <map>
#include <random>
#include <string>

#include <doctest/doctest.h>

#include <nestim/data/factor_builder.hpp>
#include <nestim/data/short_decimal.hpp>
#include <nestim/data/splitter.hpp>

namespace nestim {

TEST_CASE("a short decimal has the bits that from_chars gives, and nothing else is taken for one") {
  // With the neighbours of the digits and of the marks, and bytes that carry in a sum.
  const std::string letters = std::string("01234567890123456789..--+,/:e \xFF\xB0\x80") + '\0';
  std::mt19937 random(1);
  int taken = 0;
  int wrong = 0;
  for (int trial = 0; trial < 200'000; ++trial) {
    std::string text(random() % 11, ' ');
    for (char& letter : text) letter = letters[random() % letters.size()];
    double expected = 0;
    const char* const end = text.data() + text.size();
    const auto [stop, error] =
        std::from_chars(text.data(), end, expected, std::chars_format::fixed);
    const bool is_short =
        error == std::errc() && stop == end && text.size() <= (text[0] == '-' ? 9U : 8U);
    taken += is_short;

    for (const char mark : {'.', ','}) {
      double value = 0;
      wrong += read_short_decimal(text, mark, value) != is_short ||
               (is_short &&
                std::bit_cast<std::uint64_t>(value) != std::bit_cast<std::uint64_t>(expected));
      for (char& letter : text)
        if (letter == '.' || letter == ',') letter = letter == '.' ? ',' : '.';
    }
  }
  CHECK(taken > 20'000);
  CHECK(wrong == 0);
}

TEST_CASE("labels are numbered by first appearance, however many there are") {
  const std::array<std::string, 2> spellings{"\u00E9", "e\u0301"};
  std::mt19937 random(2);
  FactorBuilder builder;
  std::map<std::size_t, std::uint32_t> known;
  std::vector<std::uint32_t> expected;
  int wrong = 0;
  for (int row = 0; row < 20'000; ++row) {
    const std::size_t number = random() % 5000;
    const auto [entry, is_new] = known.emplace(number, known.size());
    expected.push_back(entry->second);
    wrong += builder.add(spellings[random() % 2] + std::to_string(number)) != is_new;
  }
  CHECK(wrong == 0);
  CHECK_FALSE(builder.has("none"));
  const Factor factor = builder.take();
  CHECK(factor.codes == expected);
  CHECK(factor.levels[known.begin()->second] == "\u00E9" + std::to_string(known.begin()->first));
}

TEST_CASE("a row that is taken as plain is split as any other would be") {
  const std::vector<std::string> plain{
      "1", "-0.25", "", "speed", "\"word\"", "\"\"", std::string(70, 'x')};
  const std::vector<std::string> odd{" 1", "a b",    "\"a,b\"", R"("a""b")", "\"a\"b", "a\"",
                                     "#",  "\u00A0", "\t",      "\"a\nb\"",  "1,2",    "\n"};
  const std::array line_ends{"\n", "\r\n", "\r"};
  std::mt19937 random(3);
  for (const std::size_t width : {1, 2, 7}) {
    std::string text;
    for (std::size_t cell = 1; cell <= 3000 * width; ++cell) {
      const auto& choices = random() % (8 * width) == 0 ? odd : plain;
      text += choices[random() % choices.size()];
      text += cell % width == 0 ? line_ends[random() % line_ends.size()] : ",";
    }
    Splitter quick(',');
    Splitter slow(',');
    for (Splitter* splitter : {&quick, &slow}) splitter->start(text, 1, true);
    int taken = 0;
    int wrong = 0;
    for (Record expected; slow.next(expected);) {
      Record row{.cells = std::vector<std::string_view>(width)};
      const bool is_plain = quick.take_plain({&row, 1}, width) == 1;
      if (!is_plain) quick.next(row);
      taken += is_plain;
      wrong += row.cells != expected.cells || row.text != expected.text ||
               row.line != expected.line || (is_plain && expected.is_blank());
    }
    CHECK(taken > 1500);
    CHECK(wrong == 0);
  }
}

}  // namespace nestim
