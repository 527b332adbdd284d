#include <array>
#include <cerrno>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <nestim/report/pictures/subprocess.hpp>

extern "C" char** environ;  // NOLINT(readability-redundant-declaration): only glibc declares it

namespace nestim {
namespace {

[[noreturn]] void throw_system_error(int code) {
  throw std::system_error(code, std::generic_category());
}

class PipeEnd {
 public:
  PipeEnd() = default;
  PipeEnd(const PipeEnd&) = delete;
  PipeEnd& operator=(const PipeEnd&) = delete;
  ~PipeEnd() { close(); }

  // Moved above the standard streams, one of which this process may have closed.
  void adopt(int descriptor) {
    number_ = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    ::close(descriptor);
  }
  void close() {
    if (is_open()) ::close(std::exchange(number_, -1));
  }
  bool is_open() const { return number_ >= 0; }
  int number() const { return number_; }

 private:
  int number_ = -1;
};

struct Pipe {
  Pipe() {
    std::array<int, 2> ends{};
    if (pipe(ends.data()) != 0) throw_system_error(errno);
    reader.adopt(ends[0]);
    writer.adopt(ends[1]);
    if (!reader.is_open() || !writer.is_open()) throw_system_error(EMFILE);
  }

  PipeEnd reader, writer;
};

pid_t spawned(std::vector<std::string>& words, std::string_view withheld,
              const std::array<int, 3>& streams) {
  std::vector<char*> arguments(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) arguments[i] = words[i].data();
  std::vector<char*> variables;
  for (char** variable = environ; variable != nullptr && *variable != nullptr; ++variable) {
    const std::string_view setting = *variable;
    if (setting.substr(0, setting.find('=')) != withheld) variables.push_back(*variable);
  }
  variables.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int number = 0; number < 3; ++number)
    posix_spawn_file_actions_adddup2(&actions, streams[number], number);
  pid_t child = 0;
  const int refusal =
      posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), variables.data());
  posix_spawn_file_actions_destroy(&actions);
  if (refusal != 0) throw_system_error(refusal);
  return child;
}

void feed_pipe(PipeEnd& writer, std::string_view& rest) {
  const ssize_t written = write(writer.number(), rest.data(), rest.size());
  if (written > 0) rest.remove_prefix(written);
  if (rest.empty()) writer.close();
}

void drain_pipe(PipeEnd& reader, std::string& text) {
  std::array<char, 1U << 14U> buffer;
  const ssize_t size = read(reader.number(), buffer.data(), buffer.size());
  if (size > 0) text.append(buffer.data(), size);
  if (size == 0 || (size < 0 && errno != EINTR)) reader.close();
}

}  // namespace

SubprocessResult run_subprocess(std::vector<std::string> words, std::string_view input,
                                std::string_view withheld) {
  Pipe in;
  Pipe out;
  Pipe err;
  const pid_t child =
      spawned(words, withheld, {in.reader.number(), out.writer.number(), err.writer.number()});
  // in.reader stays open here, so that a program that ends early raises no SIGPIPE.
  out.writer.close();
  err.writer.close();
  fcntl(in.writer.number(), F_SETFL, O_NONBLOCK);

  // All three at once, or each side might wait for the other.
  SubprocessResult result{};
  while (out.reader.is_open() || err.reader.is_open()) {
    std::array<pollfd, 3> ready{{{in.writer.number(), POLLOUT, 0},
                                 {out.reader.number(), POLLIN, 0},
                                 {err.reader.number(), POLLIN, 0}}};
    if (poll(ready.data(), ready.size(), -1) < 0 && errno != EINTR) throw_system_error(errno);
    if (ready[0].revents != 0) feed_pipe(in.writer, input);
    if (ready[1].revents != 0) drain_pipe(out.reader, result.output);
    if (ready[2].revents != 0) drain_pipe(err.reader, result.errors);
  }
  in.writer.close();
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  result.has_succeeded = status == 0;
  return result;
}

}  // namespace nestim
