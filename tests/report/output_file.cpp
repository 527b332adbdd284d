#include <array>
#include <csignal>

#include <doctest/doctest.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/xattr.h>
#endif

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

#ifdef __linux__
TEST_CASE("a replaced file keeps its group and its ACL") {
  const ScratchFolder folder;
  folder.write("out", "old");
  const std::string path = folder / "out";
  // A version, then a tag, permissions and an id for each entry: user 4321 may read.
  constexpr std::array<std::uint32_t, 11> acl{2,   0x60001, ~0U, 0x40002, 4321, 0x00004,
                                              ~0U, 0x40010, ~0U, 0x00020, ~0U};
  const char* const name = "system.posix_acl_access";
  // Not every user has another group, nor every file system ACLs.
  const gid_t group = chown(path.c_str(), geteuid(), 4321) == 0 ? 4321 : getegid();
  const bool has_acl = setxattr(path.c_str(), name, acl.data(), sizeof acl, 0) == 0;
  save(path, "new");
  struct stat now {};
  REQUIRE(stat(path.c_str(), &now) == 0);
  CHECK(now.st_gid == group);
  std::array<std::uint32_t, 11> found{};
  getxattr(path.c_str(), name, found.data(), sizeof found);
  CHECK((found == acl) == has_acl);
}
#endif

TEST_CASE("another user's file in a sticky folder is written, though it cannot be renamed over" *
          doctest::skip(geteuid() != 0)) {
  const ScratchFolder folder;
  folder.write("out", "old and longer");
  constexpr uid_t other = 4321;
  REQUIRE(chown((folder / "out").c_str(), 0, other) == 0);
  fs::permissions(folder / "out", fs::perms::all);
  fs::permissions(folder / "", fs::perms::all | fs::perms::sticky_bit);
  REQUIRE(setegid(other) == 0);
  REQUIRE(seteuid(other) == 0);
  std::string longer;
  while (longer.size() < past_any_buffer) longer += std::to_string(longer.size());
  CHECK_NOTHROW(save(folder / "out", longer));
  CHECK(folder.read("out") == longer);
  CHECK_NOTHROW(save(folder / "out", "new"));
  REQUIRE(seteuid(0) == 0);
  REQUIRE(setegid(0) == 0);
  CHECK(folder.read("out") == "new");
  CHECK(folder.files() == 1);
}

TEST_CASE("results that cannot be put in place stay on the disk") {
  const ScratchFolder folder;
  {
    OutputFile output(folder / "out");
    output.write("results");
    fs::create_directory(folder / "out");
    CHECK_THROWS_WITH(output.commit(), Contains("It is saved as"));
  }
  fs::remove(folder / "out");
  REQUIRE(folder.files() == 1);
  CHECK(folder.read(fs::directory_iterator(folder / "")->path().filename().string()) == "results");
}

TEST_CASE("a signal leaves the old file and no other") {
  const ScratchFolder folder;
  folder.write("out", "old");
  const pid_t child = fork();
  if (child == 0) {
    std::signal(SIGINT, SIG_DFL);
    TemporaryFile::remove_at_signals();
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
