#include <array>
#include <cerrno>
#include <charconv>
#include <cstdio>
#include <memory>
#include <system_error>

#include <fmt/format.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <nestim/report/pictures/gnuplot.hpp>
#include <nestim/report/pictures/script.hpp>
#include <nestim/report/writers/html.hpp>
#include <nestim/support/error.hpp>

namespace nestim {
namespace {

[[noreturn]] void fail(std::string_view action, int code) {
  throw Error("", fmt::format("cannot {}: {}", action, std::generic_category().message(code)));
}

// A file in memory. Unlike pipes, three of them cannot leave two programs waiting for each
// other.
class Spool {
 public:
  explicit Spool(std::string_view content = "")
      : file_(fdopen(memfd_create("nestim", MFD_CLOEXEC), "w+"), &std::fclose) {
    if (!file_ || std::fwrite(content.data(), 1, content.size(), file_.get()) < content.size() ||
        std::fseek(file_.get(), 0, SEEK_SET) != 0)
      fail("write a temporary file for gnuplot", errno);
  }

  int descriptor() const { return fileno(file_.get()); }

  std::string content() const {
    std::string text(static_cast<std::size_t>(lseek(descriptor(), 0, SEEK_END)), '\0');
    if (pread(descriptor(), text.data(), text.size(), 0) != std::ssize(text))
      fail("read gnuplot's output", errno);
    return text;
  }

 private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

std::string run_gnuplot(std::string_view commands) {
  const std::array<Spool, 3> streams{Spool(commands), Spool(), Spool()};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int number = 0; number < 3; ++number)
    posix_spawn_file_actions_adddup2(&actions, streams[number].descriptor(), number);
  std::string program = "gnuplot";
  std::string without_startup_files = "--default-settings";
  std::string script = "/dev/stdin";  // unless it is named, gnuplot reads it a byte at a time
  const std::array<char*, 4> words{program.data(), without_startup_files.data(), script.data(),
                                   nullptr};
  pid_t child = 0;
  const int refusal = posix_spawnp(&child, words[0], &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (refusal == ENOENT)
    throw Error("", "plots are drawn by gnuplot, which is not on PATH",
                "Install it: 'apt install gnuplot-nox', 'dnf install gnuplot' or 'brew install "
                "gnuplot'.");
  if (refusal != 0) fail("start gnuplot", refusal);

  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  if (status != 0) {
    constexpr std::size_t longest_complaint = 300;
    const std::string complaint = streams[2].content();
    throw Error("",
                "gnuplot could not draw the plots; they need version 5.4 or later, and it says:",
                complaint.substr(complaint.size() - std::min(complaint.size(), longest_complaint)));
  }
  return streams[1].content();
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
                  "It needs its svg terminal, and no low limit on the size of files (ulimit -f).");
    // Without a size, a file would fill whatever shows it.
    const std::string svg = fmt::format("<svg width='{}' height='{}'{}</svg>", script.width,
                                        script.height, next.inside);
    drawings.push_back({finished(svg, script, drawings.size() + 1), script.width,
                        std::string(found(next.inside, "GNUPLOT ", " </desc>").inside)});
  }
  return drawings;
}

}  // namespace nestim
