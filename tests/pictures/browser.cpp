// Opens reports in headless Chromium, and reads back the document that it built.
#include <doctest/doctest.h>
#include <unistd.h>

#include "hostile.hpp"

namespace nestim {
namespace {

int run_in(const Terminal& terminal, const std::string& line) {
  return std::system(("cd '" + terminal / "" + "' && " + line).c_str());
}

TEST_CASE("a browser finds every figure, and users' text as text") {
  const HostileTerminal terminal;
  if (run_in(terminal, "command -v chromium >/dev/null") != 0) {
    REQUIRE_MESSAGE(!std::getenv("NESTIM_TEST_BROWSER"), "chromium is not on PATH");
    MESSAGE("skipped: chromium is not on PATH");
    return;
  }
  // It refuses to start as root with its sandbox on.
  const std::string chromium =
      std::string(
          "timeout 200 chromium --headless --disable-gpu --disable-quic --no-first-run "
          "--disable-background-networking --disable-component-update --disable-sync "
          "--user-data-dir=profile ") +
      (geteuid() == 0 ? "--no-sandbox " : "");

  for (const std::string command : HostileTerminal::commands) {
    CAPTURE(command);
    REQUIRE(terminal.nestim(command + " --report page.html").exit < 2);
    REQUIRE(run_in(terminal,
                   chromium +
                       "--enable-logging=stderr --dump-dom \"file://$PWD/page.html\" >dom 2>log") ==
            0);
    const std::string dom = terminal.read("dom");
    const std::size_t figures = occurrences(terminal.read("page.html"), "<figure");
    CHECK(figures > 1);
    CHECK(occurrences(dom, "</svg>\n<figcaption>") == figures);
    CHECK(holds(dom, "</tbody></table>"));
    CHECK(holds(dom, "<text>&lt;/svg&gt;&lt;script&gt;`touch ran`'\"\\n</text>"));
    CHECK_FALSE(holds(dom, "<script"));
    CHECK_FALSE(holds(dom, "<img"));
    // Malformed SVG, and anything that the page's policy blocks, is reported there.
    CHECK_FALSE(holds(terminal.read("log"), ":CONSOLE"));
  }
}

}  // namespace
}  // namespace nestim
