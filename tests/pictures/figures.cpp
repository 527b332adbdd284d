// The plan's [figures] table, as users meet it.
#include <cmath>

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "hostile.hpp"

namespace nestim {
namespace {

const std::string doses = "fit " NESTIM_EXAMPLES "/curves/dose-response.toml --plots out ";
const std::string by_condition =
    "fit rt.csv --distribution gamma --response rt --by condition --plots out ";

TEST_CASE("the levels of a dilution series share one logarithmic plot, with the plan's titles") {
  const Terminal terminal;
  REQUIRE(terminal.nestim(doses).exit == 0);
  const std::string svg = terminal.read("out/figure-1.svg");
  for (const char* text : {">Dose (M)<", ">Compound = A<", ">Compound = B<", ">10⁻⁸<"})
    CHECK_MESSAGE(holds(svg, text), text);
  CHECK(holds(terminal.read("out/captions.txt"), "figure-1.svg: curve\n"));

  REQUIRE(terminal.nestim(doses + "--set figures.scales.dose=linear").exit == 0);
  CHECK_FALSE(holds(terminal.read("out/figure-1.svg"), ">10⁻⁸<"));
}

TEST_CASE("only the groups and the figures that are asked for are drawn") {
  const Terminal terminal;
  const Outcome outcome = terminal.nestim(
      by_condition + R"(--set figures.groups=speed --set 'figures.show=["profiles", "curve"]')");
  CHECK(outcome.exit == 0);
  CHECK(holds(outcome.err, "asks for 'curve'"));
  const std::string captions = terminal.read("out/captions.txt");
  CHECK(occurrences(captions, ".svg") == 1);
  CHECK(holds(captions, "condition = speed: profiles"));
}

TEST_CASE("among several groups, each is named, and those without trouble are drawn briefly") {
  const Terminal terminal;
  std::string rows = "who,correct,rt\n";
  for (const char* who : {"ann", "bob", "cy", "di"})
    for (int i = 1; i <= 60; ++i)
      rows += fmt::format("{},{},{}\n", who, i % 4 == 0 ? 0 : 1,
                          0.3 + 0.003 * who[0] * std::pow(-std::log(i / 61.0), 0.8));
  terminal.write("d.csv", rows);
  terminal.write("p.toml", R"(model.distribution = "wiener"
parameters.bias.fixed = 0.5
[data]
file = "d.csv"
response = "rt"
by = "who"
choice = { column = "correct", upper = 1 }
)");
  REQUIRE(terminal.nestim("fit p.toml --plots all").exit == 0);
  CHECK(holds(terminal.read("all/figure-1.svg"), ">correct = 1<"));
  CHECK(holds(terminal.read("all/figure-2.svg"), ">bob<"));
  const std::string captions = terminal.read("all/captions.txt");
  CHECK(occurrences(captions, ".svg") == 2 + 4);
  CHECK(holds(captions, "no quantiles, profiles or contours"));
  REQUIRE(terminal.nestim("fit p.toml --plots one --set figures.groups=cy").exit == 0);
  CHECK(holds(terminal.read("one/captions.txt"), "who = cy: profiles"));
}

TEST_CASE("a mistake in [figures] is refused before the fits, with a remedy") {
  const Terminal terminal;
  for (const auto& [setting, words] : {std::pair{"titles.rtt=Time", "Did you mean 'rt'?"},
                                       {"groups=sped", "Did you mean 'speed'?"},
                                       {"groups.rt=1", "not a column of `by`"},
                                       {"show=residual", "Did you mean 'residuals'?"},
                                       {"scales.rt=sqrt", "cannot be 'sqrt'"},
                                       {"title.rt=Time", "Did you mean 'titles'?"}}) {
    const Outcome outcome = terminal.nestim(by_condition + "--set figures." + setting);
    CHECK_MESSAGE(holds(outcome.err, words), outcome.err);
    CHECK(outcome.exit == 2);
    CHECK(outcome.out == "");
  }
}

TEST_CASE("titles, units and levels stay text, and survive --print-plan") {
  const Terminal terminal;
  std::string rows = "g,x,y\n";
  for (const char* level : {"<b>`touch ran`", "@0@&amp;"})
    for (const char* point : {",1,1.1\n", ",2,1.9\n", ",3,3.2\n"})
      rows += level + std::string(point);
  terminal.write("d.csv", rows);
  terminal.write("p.toml", R"(data.file = "d.csv"
model.formula = "y ~ b*x"
parameters.b.per = "g"
[figures]
titles = { x = "<script>x_1^2", y = "'`touch ran`" }
units = { x = "</text>" }
scales = { y = "log" }
show = ["usual", "curve"]
)");
  terminal.write("q.toml", terminal.nestim("fit p.toml --print-plan").out);
  REQUIRE(terminal.nestim("fit p.toml --plots p").exit == 0);
  REQUIRE(terminal.nestim("fit q.toml --plots q").exit == 0);
  const std::string svg = terminal.read("p/figure-1.svg");
  CHECK(svg == terminal.read("q/figure-1.svg"));
  CHECK(holds(svg, ">&#60;script&#62;x_1^2 (&#60;/text&#62;)<"));
  CHECK(holds(svg, ">g = @0@&#38;amp;<"));
  CHECK_FALSE(holds(svg, "<b>"));
  CHECK_FALSE(std::filesystem::exists(terminal / "ran"));
}

}  // namespace
}  // namespace nestim
