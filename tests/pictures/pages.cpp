// --report and --plots, as users meet them.
#include <set>

#include <doctest/doctest.h>

#include "hostile.hpp"

namespace nestim {
namespace {

const std::string fit_weibull = "fit rt.csv --distribution weibull --response rt ";

// What follows each `open`, up to the quote that it ends with.
std::multiset<std::string> quoted_after(const std::string& page, std::string_view open) {
  std::multiset<std::string> found;
  for (auto at = page.find(open); at != std::string::npos; at = page.find(open, at + 1)) {
    const std::size_t first = at + open.size();
    found.insert(page.substr(first, page.find_first_of("'\"", first) - first));
  }
  return found;
}

TEST_CASE("a report stands alone, and changes nothing that is printed") {
  const Terminal terminal;
  const std::string command = fit_weibull + "--by condition --seed 7 --format json ";
  const Outcome outcome = terminal.nestim(command + "--report page.html --threads 1");
  CHECK(outcome.exit == 0);
  CHECK(outcome.err == "");
  CHECK(outcome.out == terminal.nestim(command).out);

  const std::string page = terminal.read("page.html");
  for (const char* part : {"seed 7", "gnuplot ", "[model]", "<table>", "confirm an optimum",
                           "Histogram and density", "Q-Q plot", "Probability plot", "contours"})
    CHECK_MESSAGE(holds(page, part), part);
  CHECK(occurrences(page, "<svg") == 6);
  CHECK_FALSE(holds(page, "src="));
  const auto ids = quoted_after(page, " id='");
  CHECK(std::set(ids.begin(), ids.end()).size() == ids.size());
  CHECK_FALSE(holds(page, " id=\""));
  for (const std::string& target : quoted_after(page, "href='"))
    REQUIRE((target.starts_with("data:") || ids.contains(target.substr(1))));

  terminal.nestim(command + "--report again.html --threads 2");
  CHECK(terminal.read("again.html") == page);
}

TEST_CASE("names stay text in the page and in the plots, and never reach a shell") {
  const HostileTerminal terminal;
  for (const std::string command : HostileTerminal::commands) {
    CAPTURE(command);
    REQUIRE(terminal.nestim(command + " --report page.html --plots plots").exit < 2);
    for (const char* file : {"page.html", "plots/figure-1.svg"}) {
      const std::string text = terminal.read(file);
      CHECK(holds(text, "<text>&#60;/svg&#62;&#60;script&#62;`touch ran`&#39;&#34;\\n</text>"));
      CHECK(occurrences(text, "<svg") == occurrences(text, "</svg>"));
      CHECK_FALSE(holds(text, "<script"));
      CHECK_FALSE(holds(text, "<img"));
    }
    CHECK_FALSE(std::filesystem::exists(terminal / "ran"));
  }
}

TEST_CASE("every chart is drawn, and its levels and choices stay text") {
  const Terminal terminal;
  std::string rows = "t,x,failed,level,side\n";
  for (int row = 0; row < 72; ++row)
    rows += std::to_string((row % 5 == 0 ? 3 : 1) + (row * 37 % 73) / 73.0) + "," +
            std::to_string(1 + row % 3) + (row % 11 == 0 ? ",0" : ",1") +
            (row % 2 == 0 ? ",<img>" : ",'`a`") + (row % 4 < 2 ? ",<img>\n" : ",b\n");
  terminal.write("rows.csv", rows);
  const auto draws = [&](const std::string& plan, const std::vector<std::string>& kinds) {
    std::string show;
    for (const std::string& kind : kinds) show += "'" + kind + "',";
    terminal.write("plan.toml", "figures.show = [" + show + "]\ndata.file = 'rows.csv'\n" +
                                    "data.response = 't'\n" + plan);
    const Outcome outcome = terminal.nestim("fit plan.toml --report page.html --plots plots");
    REQUIRE_MESSAGE(outcome.exit < 2, outcome.err);
    for (const std::string& kind : kinds)
      CHECK_MESSAGE(holds(terminal.read("plots/captions.txt"), ": " + kind + "\n"), kind);
    CHECK(holds(terminal.read("plots/figure-1.svg"), "&#60;img&#62;"));
    CHECK_FALSE(holds(terminal.read("page.html"), "<img"));
  };
  draws(
      "data.event = { column = 'failed', observed = 1 }\nmodel.distribution = 'weibull'\n"
      "parameters.scale.formula = 'exp(a[level] + b*x)'",
      {"paper", "life-stress", "survival", "hazard", "return-levels", "conditions", "quantiles"});
  draws("data.choice = { column = 'side', upper = '<img>' }\nmodel.distribution = 'wiener'",
        {"choices", "quantiles"});
  draws("model.distribution = 'mixture(normal, normal)'\nparameters.mean_1.per = 'level'",
        {"components"});
}

TEST_CASE("--plots saves each figure and each of its plots") {
  const Terminal terminal;
  CHECK(terminal.nestim(fit_weibull + "--plots new/plots").exit == 0);
  CHECK(holds(terminal.read("new/plots/figure-1.svg"), "Histogram"));
  const std::string alone = terminal.read("new/plots/figure-1-2.svg");
  CHECK(alone.starts_with("<svg"));
  CHECK(holds(alone, "Q-Q"));
  CHECK_FALSE(holds(alone, "Histogram"));
}

TEST_CASE("a user's own terminal for gnuplot changes no page") {
  const Terminal terminal;
  REQUIRE(terminal.nestim(fit_weibull + "--report plain.html").exit == 0);
  for (const std::string name : {"dumb", "absent", "'svg size oops'", "postscript"}) {
    CAPTURE(name);
    CHECK(terminal.nestim(fit_weibull + "--report set.html", "GNUTERM=" + name).exit == 0);
    const auto plots = [&](const char* file) {
      const std::string page = terminal.read(file);
      return page.substr(page.find("<svg"), page.rfind("</svg>") - page.find("<svg"));
    };
    CHECK(plots("set.html") == plots("plain.html"));
  }
}

TEST_CASE("without a working gnuplot the results are printed, and the old page stays") {
  const Terminal terminal;
  terminal.write("page.html", "old");
  const std::string path = std::getenv("PATH");
  setenv("PATH", (terminal / "").c_str(), 1);
  const Outcome missing = terminal.nestim(fit_weibull + "--report page.html");
  terminal.write("gnuplot", "#!/bin/sh\necho 'no such terminal' >&2\nexit 1\n");
  std::filesystem::permissions(terminal / "gnuplot", std::filesystem::perms::owner_all);
  const Outcome broken = terminal.nestim(fit_weibull + "--report page.html");
  setenv("PATH", path.c_str(), 1);

  CHECK(holds(missing.err, "apt install gnuplot-nox"));
  CHECK(holds(broken.err, "no such terminal"));
  for (const Outcome& outcome : {missing, broken}) {
    CHECK(outcome.exit == 2);
    CHECK(holds(outcome.out, "converged"));
  }
  CHECK(terminal.read("page.html") == "old");
}

TEST_CASE("a report that would overwrite something is refused before the work") {
  const Terminal terminal;
  for (const char* flags : {"--report rt.csv", "--report a --output ./a", "--report a --fitted a",
                            "--report -", "--report absent/page.html", "--plots rt.csv"}) {
    const Outcome outcome = terminal.nestim(fit_weibull + flags);
    CHECK_MESSAGE(outcome.exit == 2, flags);
    CHECK(outcome.out == "");
  }
}

TEST_CASE("many groups give a small page, which draws those that need attention") {
  const Terminal terminal;
  std::string rows = "id,x\n";
  for (int group = 0; group < 300; ++group)
    for (int row = 1; row <= 10; ++row)
      rows +=
          std::to_string(group) + "," + std::to_string(group == 257 ? 5 : row * row + group) + "\n";
  terminal.write("many.csv", rows);
  CHECK(terminal.nestim("fit many.csv --distribution gamma --by id --response x --report page.html")
            .exit == 1);
  const std::string page = terminal.read("page.html");
  CHECK(holds(page, "12 of 300 groups"));
  CHECK(page.find("<h2>id = ") == page.find("<h2>id = 257</h2>"));
  CHECK(page.size() < 3'000'000);
}

}  // namespace
}  // namespace nestim
