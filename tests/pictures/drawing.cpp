#include <algorithm>
#include <cmath>
#include <set>

#include <doctest/doctest.h>

#include <nestim/report/pictures/gnuplot.hpp>
#include <nestim/report/pictures/scale.hpp>
#include <nestim/report/pictures/script.hpp>
#include <nestim/report/writers/html.hpp>
#include <nestim/report/writers/text_table.hpp>
#include <nestim/support/random.hpp>
#include <nestim/support/text.hpp>

#include "hostile.hpp"

namespace nestim {
namespace {

using Spacing = Ruler::Spacing;

std::string labels_of(Spacing spacing, double lower, double upper) {
  const Ruler ruler{"", spacing, lower, upper};
  std::string labels;
  for (const Tick& tick : Scale(ruler, {}).ticks(260, true)) labels += tick.label + " ";
  return labels;
}

TEST_CASE("ticks are round numbers") {
  CHECK(labels_of(Spacing::linear, -0.1, 0.3) == "−0.1 0.0 0.1 0.2 0.3 ");
  CHECK(labels_of(Spacing::logarithmic, 1e-8, 1) == "10⁻⁸ 10⁻⁶ 10⁻⁴ 10⁻² 1 ");
  CHECK(labels_of(Spacing::share, 0, 1) == "0% 20% 40% 60% 80% 100% ");
}

TEST_CASE("ticks can be told apart at any size and offset") {
  RandomStream random(1);
  for (int trial = 0; trial < 500; ++trial) {
    const double lower = std::pow(10.0, 60 * random.uniform() - 30);
    const double upper = lower * (1 + std::pow(10.0, 14 * random.uniform() - 9));
    const Ruler ruler{"", trial % 2 == 0 ? Spacing::linear : Spacing::logarithmic, lower, upper};
    const std::vector<Tick> ticks = Scale(ruler, {}).ticks(200, false);
    std::set<std::string> labels;
    for (const Tick& tick : ticks) labels.insert(tick.label);
    CAPTURE(trial);
    CHECK(ticks.size() >= 2);
    CHECK(labels.size() == ticks.size());
  }
}

TEST_CASE("gnuplot's commands hold none of a figure's text") {
  const std::string text = "`evil`";
  const Plot plot{.title = text,
                  .x = {text},
                  .y = {text},
                  .series = {{Mark::line, {}, {{0, 0}, {1, 1}}, text}},
                  .relief = Relief{text, 2, {0, 1, 2, 3}, {0, 1, 2}}};
  const Script script = script_of({text, {plot}});
  CHECK_FALSE(holds(script.commands, "evil"));
  CHECK(std::ranges::count(script.texts, text) == 5);
}

TEST_CASE("any numbers can be drawn") {
  const std::vector<std::vector<Xy>> cases{{},
                                           {{}},
                                           {{0, 0}},
                                           {{1, infinity}, {-1, 2}},
                                           {{1e308, -1e308}, {-1e308, 1e308}},
                                           {{5e-324, 1e-320}, {0, 0}}};
  std::vector<Figure> figures;
  for (const std::vector<Xy>& points : cases)
    for (const Spacing spacing : {Spacing::linear, Spacing::logarithmic, Spacing::probability})
      figures.push_back(
          {"",
           {{"",
             {"", spacing},
             {"", spacing},
             {{Mark::line, {}, points}, {Mark::area, {}, points}, {Mark::dots, {}, points}}}}});
  figures.push_back({"", {{.relief = Relief{"", 2, {0, 0, 0, 0}, {0, 1}}}}});
  const std::vector<Drawing> drawings = draw(figures);
  REQUIRE(drawings.size() == figures.size());
  for (const Drawing& drawing : drawings) CHECK_FALSE(holds(drawing.svg, "nan"));
}

TEST_CASE("a terminal's tables and paragraphs become the page's") {
  std::string sentence;
  for (int word = 0; word < 38; ++word) sentence += "word ";
  const std::string html = tables_as_html([&](const Sink& sink) {
    sink(paragraph(sentence + "and so on.") + "Next.\n");
    TextTable table;
    table.add_column("a<b");
    table.add_column("unused");
    table.add_column("x", Align::point);
    for (const char* cell : {"p", "", "1.5", "q", "", "20"}) table.add(cell);
    table.write(sink);
  });
  CHECK(occurrences(html, "<p>") == 2);
  CHECK(holds(html, "<th>a&#60;b<th class=r>x"));
  CHECK(holds(html, "<td>q<td class=r>20\u2007\u2007<"));
}

}  // namespace
}  // namespace nestim
