#include <array>
#include <csignal>

#include <doctest/doctest.h>
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <nestim/report/writers/output_file.hpp>

#include "report/scratch_folder.hpp"

namespace nestim {
namespace {

namespace fs = std::filesystem;
using doctest::Contains;

constexpr std::size_t past_any_buffer = 1'000'000;

void save(const std::string& path, std::string_view text,
          std::span<const std::string> inputs = {}) {
  OutputFile output(path, inputs);
  output.write(text);
  output.commit();
}

TEST_CASE("a file is replaced by commit alone, and keeps its permissions") {
  const ScratchFolder folder;
  folder.write("out", "old");
  constexpr auto private_file = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(folder / "out", private_file);
  OutputFile(folder / "out").write(std::string(past_any_buffer, 'x'));
  CHECK(folder.read("out") == "old");
  save(folder / "out", "new");
  CHECK(folder.read("out") == "new");
  CHECK(fs::status(folder / "out").permissions() == private_file);
  CHECK(folder.files() == 1);
}

TEST_CASE("a signal leaves the old file and no other") {
  const ScratchFolder folder;
  folder.write("out", "old");
  const pid_t child = fork();
  if (child == 0) {
    std::signal(SIGINT, SIG_DFL);
    OutputFile output(folder / "out");
    output.write(std::string(past_any_buffer, 'x'));
    if (folder.files() == 2) std::raise(SIGINT);
    _exit(0);
  }
  int status = 0;
  waitpid(child, &status, 0);
  CHECK(WTERMSIG(status) == SIGINT);
  CHECK(folder.read("out") == "old");
  CHECK(folder.files() == 1);
}

TEST_CASE("a link keeps pointing at its file, even one that is yet to be made") {
  const ScratchFolder folder;
  fs::create_symlink("target", folder / "link");
  save(folder / "link", "new");
  CHECK(fs::is_symlink(folder / "link"));
  CHECK(folder.read("target") == "new");
}

TEST_CASE("an open descriptor is written where it stands") {
  const ScratchFolder folder;
  folder.write("log", "first ");
  const int log = open((folder / "log").c_str(), O_WRONLY | O_APPEND);
  save("/dev/fd/" + std::to_string(log), "second");
  close(log);
  CHECK(folder.read("log") == "first second");
}

TEST_CASE("a path that will not do is refused before anything is written") {
  const ScratchFolder folder;
  folder.write("data", "1");
  fs::create_symlink("data", folder / "link");
  fs::create_symlink("loop", folder / "loop");
  const std::array inputs{folder / "data"};
  CHECK_THROWS_WITH(save(folder / "link", "", inputs), Contains("overwrite this input"));
  CHECK_THROWS_WITH(OutputFile(folder / "absent/out"), Contains("Make its folder"));
  CHECK_THROWS_WITH(OutputFile(folder / ""), Contains("name of a file"));
  CHECK_THROWS_AS(OutputFile(folder / "loop"), Error);
  CHECK(folder.read("data") == "1");
}

TEST_CASE("a full disk and a closed pipe are errors") {
  CHECK_THROWS_WITH(save("/dev/full", "text"), Contains("No space left"));
  std::array<int, 2> ends{};
  REQUIRE(pipe(ends.data()) == 0);
  close(ends[0]);
  const auto before = std::signal(SIGPIPE, SIG_IGN);
  CHECK_THROWS_AS(save("/dev/fd/" + std::to_string(ends[1]), "text"), ClosedPipe);
  std::signal(SIGPIPE, before);
  close(ends[1]);
}

}  // namespace
}  // namespace nestim
