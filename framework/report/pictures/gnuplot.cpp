#include <algorithm>
#include <charconv>
#include <system_error>
#include <utility>

#include <fmt/format.h>

#include <nestim/report/pictures/gnuplot.hpp>
#include <nestim/report/pictures/script.hpp>
#include <nestim/report/pictures/subprocess.hpp>
#include <nestim/report/writers/html.hpp>
#include <nestim/support/error.hpp>

namespace nestim {
namespace {

std::string run_gnuplot(std::string_view commands) try {
  // It reads no start-up file, and not GNUTERM, which has it open a terminal of the user's first.
  // Unless its input is named, it reads that a byte at a time.
  SubprocessResult run =
      run_subprocess({"gnuplot", "--default-settings", "/dev/stdin"}, commands, "GNUTERM");
  if (run.has_succeeded) return std::move(run.output);
  constexpr std::size_t longest_complaint = 300;
  throw Error(
      "", "gnuplot could not draw the plots; they need version 5.4 or later, and it says:",
      run.errors.substr(run.errors.size() - std::min(run.errors.size(), longest_complaint)));
} catch (const std::system_error& error) {
  if (error.code() != std::errc::no_such_file_or_directory)
    throw Error("", fmt::format("cannot run gnuplot: {}", error.code().message()));
  throw Error("", "plots are drawn by gnuplot, which is not on PATH",
              "Install it: 'apt install gnuplot-nox', 'dnf install gnuplot' or 'brew install "
              "gnuplot'.");
}

struct Stretch {
  std::string_view before, inside, after;
  bool exists = false;
};

// The first stretch from `open` to `close`.
Stretch found(std::string_view text, std::string_view open, std::string_view close) {
  const std::size_t start = text.find(open);
  const std::size_t first = start + open.size();
  const std::size_t end = start == std::string_view::npos ? start : text.find(close, first);
  if (end == std::string_view::npos) return {text};
  return {text.substr(0, start), text.substr(first, end - first), text.substr(end + close.size()),
          true};
}

// Replaces each such stretch by what `change` makes of its inside.
template <class Change>
std::string rewritten(std::string_view text, std::string_view open, std::string_view close,
                      Change change) {
  std::string result;
  Stretch stretch = found(text, open, close);
  for (; stretch.exists; stretch = found(stretch.after, open, close))
    result.append(stretch.before).append(change(stretch.inside));
  return result.append(stretch.before);
}

std::string finished(std::string svg, const Script& script, std::size_t number) {
  const auto nothing = [](std::string_view /*inside*/) { return ""; };
  // A browser would show these titles, which are gnuplot's own, under the pointer.
  svg = rewritten(svg, "<title>", "</title>", nothing);
  // Nothing refers to groups by their ids, which come again in each plot.
  svg = rewritten(svg, " id=\"", "\"", nothing);

  for (const std::string_view open : {" id='", "href='#", "url(#"})
    svg = rewritten(svg, open, "", [&](std::string_view /*inside*/) {
      return fmt::format("{}f{}-", open, number);
    });
  return rewritten(svg, "@", "@", [&](std::string_view digits) {
    std::size_t index = script.texts.size();
    std::from_chars(digits.data(), digits.data() + digits.size(), index);
    return escaped(script.texts.at(index));
  });
}

}  // namespace

std::vector<Drawing> draw(std::span<const Figure> figures) {
  std::vector<Script> scripts;
  std::string commands;
  for (const Figure& figure : figures) commands += scripts.emplace_back(script_of(figure)).commands;

  const std::string output = run_gnuplot(commands);
  std::vector<Drawing> drawings;
  Stretch next{.after = output};
  for (const Script& script : scripts) {
    next = found(next.after, "<svg", "</svg>");
    if (!next.exists)
      throw Error("", fmt::format("gnuplot drew {} of {} figures", drawings.size(), figures.size()),
                  "It needs its svg terminal.");
    // Without a size, a file would fill whatever shows it.
    const std::string svg = fmt::format("<svg width='{}' height='{}'{}</svg>", script.width,
                                        script.height, next.inside);
    drawings.push_back({finished(svg, script, drawings.size() + 1), script.width,
                        std::string(found(next.inside, "GNUPLOT ", " </desc>").inside)});
  }
  return drawings;
}

}  // namespace nestim
