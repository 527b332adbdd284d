#include <cmath>
#include <random>
#include <string>

#include <doctest/doctest.h>

#include <nestim/report/writers/numbers.hpp>
#include <nestim/report/writers/text_table.hpp>
#include <nestim/support/text.hpp>

namespace nestim {
namespace {

std::string shown(double estimate, double error) {
  const Digits digits(estimate, last_place(error));
  return digits(estimate) + " " + digits(error);
}

TEST_CASE("digits suit the standard error") {
  CHECK(shown(0.37912345, 0.00021) == "0.37912 0.00021");
  CHECK(shown(238.94212, 2.707) == "238.9 2.7");
  CHECK(shown(12345.678, 250.4) == "12346 250");
  CHECK(shown(1.2345, 0.0998) == "1.23 0.10");
  CHECK(shown(-1e-17, 0.1) == "0.00 0.10");
  CHECK(shown(1.23456e-16, 5.6e-19) == "1.2346e-16 5.6e-19");
  CHECK(shown(1000000001.14237, 0.031) == "1000000001.142 0.031");
  CHECK(shown(6.02214e23, 3.3e20) == "6.0221e+23 3.3e+20");
  CHECK(shown(2.0000000000000004, 3e-17) == "2.00000000000000 3e-17");
}

TEST_CASE("an end far from its estimate has two digits") {
  const Digits wide(1.45e7, 5);
  CHECK(wide.end(9.897438065659e17) == "9.9e+17");
  CHECK(wide.end(4.2e5) == "4.2e+05");
  CHECK(wide.end(2.345e8) == "2.345e+08");
  const Digits plain(216, 1);
  CHECK(plain.end(106070.3) == "106070");
  CHECK(plain.end(-3.14159e12) == "-3.1e+12");
}

TEST_CASE("a number with no standard error keeps what tells it from its neighbours") {
  CHECK(shown(1000000001.142, NAN) == "1000000001.142 -");
  CHECK(shown(0.123456789, 0) == "0.123457 0");
  CHECK(shown(1e-16, INFINITY) == "1e-16 inf");
  CHECK(shown(1e6, NAN) == "1000000 -");
  CHECK(shown(-1.5e300, NAN) == "-1.5e+300 -");
}

TEST_CASE("rounding moves an estimate by a small part of its error, at any size") {
  std::mt19937_64 random(1);
  std::uniform_real_distribution<double> uniform;
  for (int i = 0; i < 5000; ++i) {
    const double estimate = (uniform(random) - 0.5) * std::pow(10, 80 * uniform(random) - 40);
    const double error = std::abs(estimate) * std::pow(10, 2 - 14 * uniform(random));
    const std::string text = Digits(estimate, last_place(error))(estimate);
    REQUIRE(std::abs(std::stod(text) - estimate) <= 0.06 * error);
    REQUIRE(text.size() <= 22);
  }
}

TEST_CASE("text cannot drive the terminal") {
  CHECK(printable("a\x1b[31m\tb\n") == "a\\x1b[31m\\tb\\n");
  CHECK(printable("\xc2\x9b") == "\\u009b");
  CHECK(printable(std::string{'\xe2', '\x80', '\xae'}) == "\\u202e");
  CHECK(printable("caf\xe9") == "caf\\xe9");
  CHECK(printable("größe 速度") == "größe 速度");
}

TEST_CASE("columns line up by display width and on the decimal point") {
  TextTable table;
  table.add_column("name");
  table.add_column("unused");
  table.add_column("x", Align::point);
  table.add_column("end", Align::right);
  for (const char* cell : {"速度計", "", "1.25", "a", "e\u0301", "", "300", "b"}) table.add(cell);
  std::string text;
  table.write([&](std::string_view line) { text += line; });
  CHECK(text ==
        "name         x  end\n"
        "速度計    1.25    a\n"
        "e\u0301       300       b\n");
  CHECK(table.width() == 19);
}

TEST_CASE("a paragraph wraps under its lead") {
  const std::string word(60, 'x');
  CHECK(paragraph(word + " a " + word, "[1] ") == "[1] " + word + " a\n    " + word + "\n");
}

}  // namespace
}  // namespace nestim
