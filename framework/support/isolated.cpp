#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#include <nestim/support/error.hpp>
#include <nestim/support/isolated.hpp>
#include <nestim/support/parallel.hpp>

namespace nestim {
namespace {

constexpr std::chrono::milliseconds tick(100);
constexpr int out_of_memory_status = 113;

// Each is false once the other side has gone.
bool send_all(int socket, const void* bytes, std::size_t size) {
  for (std::size_t done = 0; done < size;) {
    const ssize_t sent =
        send(socket, static_cast<const char*>(bytes) + done, size - done, MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return false;
    done += std::max<ssize_t>(sent, 0);
  }
  return true;
}

bool receive_all(int socket, void* bytes, std::size_t size) {
  for (std::size_t done = 0; done < size;) {
    const ssize_t received = recv(socket, static_cast<char*>(bytes) + done, size - done, 0);
    if (received == 0 || (received < 0 && errno != EINTR)) return false;
    done += std::max<ssize_t>(received, 0);
  }
  return true;
}

// The parent's handlers tidy up after the parent, and its standard output holds results.
void leave_parent(pid_t parent) {
#ifdef __linux__
  // Elsewhere an orphan ends only after its job, when it finds its socket closed.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
  if (getppid() != parent) _exit(0);
  for (int signal = 1; signal < NSIG; ++signal) {
    struct sigaction action {};
    if (sigaction(signal, nullptr, &action) == 0 && action.sa_handler != SIG_IGN)
      std::signal(signal, SIG_DFL);
  }
  std::set_new_handler([] { _exit(out_of_memory_status); });
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  dup2(STDERR_FILENO, STDOUT_FILENO);
}

[[noreturn]] void serve(int socket, const IsolatedJobs& jobs, Pulse& pulse) noexcept {
  for (std::size_t index = 0; receive_all(socket, &index, sizeof index);) {
    const std::string result = jobs.work(index, pulse);
    const std::size_t size = result.size();
    std::fflush(stdout);
    if (!send_all(socket, &size, sizeof size) || !send_all(socket, result.data(), size)) break;
  }
  _exit(0);
}

[[noreturn]] void throw_cannot_start() {
  throw Error("", fmt::format("cannot start a process: {}", std::strerror(errno)),
              "Use fewer threads, or raise the limits on processes and open files.");
}

// One child at a time, started when there is a job for it.
class Worker {
 public:
  explicit Worker(const IsolatedJobs& jobs) : jobs_(jobs) {
    void* page =
        mmap(nullptr, sizeof(Pulse), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (page == MAP_FAILED) throw_cannot_start();
    pulse_ = new (page) Pulse;
  }
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() {
    if (child_ > 0) end_child();
    munmap(pulse_, sizeof(Pulse));
  }

  bool is_busy() const { return job_.has_value(); }
  int socket() const { return is_busy() ? socket_ : -1; }

  // If the child has gone, collect() finds out.
  void assign(std::size_t index) {
    if (child_ <= 0) start_child();
    job_ = index;
    silence_ = 0;
    send_all(socket_, &index, sizeof index);
  }

  void collect() {
    std::size_t size = 0;
    if (receive_all(socket_, &size, sizeof size)) {
      result_.resize(size);
      if (receive_all(socket_, result_.data(), size)) return jobs_.take(release(), result_);
    }
    const int status = end_child();
    if (WIFEXITED(status) && WEXITSTATUS(status) == out_of_memory_status) throw std::bad_alloc();
    jobs_.lose(release(), WIFSIGNALED(status)
                              ? fmt::format("crashed ({})", strsignal(WTERMSIG(status)))
                              : fmt::format("called exit({})", WEXITSTATUS(status)));
  }

  void watch(double seconds_passed) {
    const std::uint64_t pulse = pulse_->load(std::memory_order_relaxed);
    silence_ = std::exchange(last_pulse_, pulse) == pulse ? silence_ + seconds_passed : 0;
    if (silence_ < jobs_.patience(*job_)) return;
    end_child();
    jobs_.lose(release(), "hung, and was ended");
  }

 private:
  void start_child() {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) != 0) throw_cannot_start();
    for (const int end : ends) fcntl(end, F_SETFD, FD_CLOEXEC);
    std::fflush(nullptr);
    const pid_t parent = getpid();
    child_ = fork();
    if (child_ == 0) {
      close(ends[0]);
      leave_parent(parent);
      serve(ends[1], jobs_, *pulse_);
    }
    close(ends[1]);
    socket_ = ends[0];
    if (child_ > 0) return;
    close(socket_);
    throw_cannot_start();
  }

  int end_child() {
    kill(child_, SIGKILL);
    int status = 0;
    while (waitpid(child_, &status, 0) < 0 && errno == EINTR) continue;
    close(socket_);
    child_ = 0;
    return status;
  }

  std::size_t release() { return *std::exchange(job_, std::nullopt); }

  const IsolatedJobs& jobs_;
  Pulse* pulse_;
  pid_t child_ = 0;
  int socket_ = -1;
  std::optional<std::size_t> job_;
  std::uint64_t last_pulse_ = 0;
  double silence_ = 0;
  std::string result_;
};

}  // namespace

void run_isolated(const IsolatedJobs& jobs, std::size_t processes) {
  using Clock = std::chrono::steady_clock;
  std::vector<std::unique_ptr<Worker>> workers(std::min(jobs.count, worker_count(processes)));
  for (auto& worker : workers) worker = std::make_unique<Worker>(jobs);
  std::vector<pollfd> sockets(workers.size());
  std::size_t next = 0;
  while (next < jobs.count || std::ranges::any_of(workers, &Worker::is_busy)) {
    for (std::size_t i = 0; i < workers.size(); ++i) {
      if (!workers[i]->is_busy() && next < jobs.count) workers[i]->assign(next++);
      sockets[i] = {workers[i]->socket(), POLLIN, 0};
    }
    const Clock::time_point before = Clock::now();
    poll(sockets.data(), sockets.size(), tick.count());
    // Time spent suspended is no sign of a hang.
    const std::chrono::duration<double> waited =
        std::min<Clock::duration>(Clock::now() - before, tick);
    for (std::size_t i = 0; i < workers.size(); ++i) {
      if (sockets[i].revents != 0) {
        workers[i]->collect();
      } else if (workers[i]->is_busy()) {
        workers[i]->watch(waited.count());
      }
    }
  }
}

}  // namespace nestim
