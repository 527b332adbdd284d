#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <nestim/report/writers/temporary_file.hpp>

namespace nestim {
namespace {

std::array<std::atomic<const char*>, 64> open_paths;

extern "C" void remove_and_end(int signal) {
  TemporaryFile::remove_all();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void watch_signals() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction current {};
    sigaction(signal, nullptr, &current);
    if (current.sa_handler == SIG_DFL) std::signal(signal, remove_and_end);
  }
}

std::atomic<const char*>& claim_slot(const char* path) {
  for (auto& slot : open_paths) {
    const char* vacant = nullptr;
    if (slot.compare_exchange_strong(vacant, path)) return slot;
  }
  throw std::system_error(EMFILE, std::generic_category());
}

}  // namespace

TemporaryFile::TemporaryFile(const std::filesystem::path& folder) {
  static std::atomic<unsigned> serial;
  watch_signals();
  while (true) {
    path_ = folder / fmt::format(".nestim-{}-{}.tmp", getpid(), serial++);
    slot_ = &claim_slot(path_.c_str());
    descriptor_ = open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor_ >= 0) return;
    slot_->store(nullptr);
    if (errno != EEXIST) throw std::system_error(errno, std::generic_category());
  }
}

TemporaryFile::~TemporaryFile() {
  close(descriptor_);
  if (!renamed_) unlink(path_.c_str());
  slot_->store(nullptr);
}

void TemporaryFile::remove_all() {
  for (const auto& slot : open_paths)
    if (const char* path = slot.load()) unlink(path);
}

void TemporaryFile::rename(const std::filesystem::path& target) {
  if (fsync(descriptor_) != 0) throw std::system_error(errno, std::generic_category());
  std::filesystem::rename(path_, target);
  renamed_ = true;
}

}  // namespace nestim
