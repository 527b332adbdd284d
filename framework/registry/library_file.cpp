#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <filesystem>
#include <fstream>

#include <dlfcn.h>
#include <fmt/core.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <nestim/registry/library_file.hpp>

namespace nestim {
namespace {

using FileHeader = ElfW(Ehdr);
using Segment = ElfW(Phdr);

template <class Record>
bool read_at(std::ifstream& file, std::uintmax_t offset, Record& record) {
  file.seekg(static_cast<std::streamoff>(offset));
  return file.read(reinterpret_cast<char*>(&record), sizeof(record)).good();
}

bool is_for_this_machine(const FileHeader& header) {
  Dl_info own{};
  dladdr(reinterpret_cast<void*>(&file_defect), &own);
  const auto* ours = static_cast<const FileHeader*>(own.dli_fbase);
  return header.e_ident[EI_CLASS] == ours->e_ident[EI_CLASS] && header.e_machine == ours->e_machine;
}

bool is_whole(std::ifstream& file, const FileHeader& header, std::uintmax_t size) {
  const auto holds = [&](std::uintmax_t offset, std::uintmax_t bytes) {
    return offset <= size && bytes <= size - offset;
  };
  for (std::size_t i = 0; i < header.e_phnum; ++i) {
    Segment segment{};
    if (!read_at(file, header.e_phoff + i * sizeof(Segment), segment)) return false;
    if (!holds(segment.p_offset, segment.p_filesz)) return false;
  }
  return holds(header.e_shoff, std::uintmax_t{header.e_shnum} * header.e_shentsize);
}

// What the child tells its parent, in memory that they share.
struct Rehearsal {
  bool survived;
  std::array<char, 256> exception;
};

[[noreturn]] void rehearse(const std::string& path, Rehearsal* shared) {
  constexpr unsigned patience_in_seconds = 30;
  static Rehearsal* outcome = nullptr;
  outcome = shared;
  // Leave no trace: no output, no core file, and none of the parent's handlers or buffers.
  close(STDOUT_FILENO);
  close(STDERR_FILENO);
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  for (const int signal : {SIGABRT, SIGALRM, SIGBUS, SIGFPE, SIGILL, SIGSEGV})
    std::signal(signal, SIG_DFL);
  std::set_new_handler(nullptr);
  std::atexit([] { _exit(0); });
  std::set_terminate([] {
    try {
      if (std::current_exception()) throw;
    } catch (const std::exception& error) {
      std::snprintf(outcome->exception.data(), outcome->exception.size(), "%s", error.what());
    } catch (...) {
      _exit(0);
    }
    _exit(0);
  });
  alarm(patience_in_seconds);
  // dlopen is declared not to throw, so around a direct call the compiler would drop this handler,
  // and the child would unwind into its parent's work.
  void* (*const volatile open_library)(const char*, int) = dlopen;
  try {
    open_library(path.c_str(), RTLD_NOW);
  } catch (...) {
    std::terminate();
  }
  outcome->survived = true;
  _exit(0);
}

}  // namespace

Defect file_defect(const std::string& path) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error) return fmt::format("it cannot be read as a file: {}", error.message());
  if (size == 0) return "the file is empty";
  std::ifstream file(path, std::ios::binary);
  if (!file) return fmt::format("it cannot be read: {}", std::strerror(errno));

  FileHeader header{};
  const bool has_header = read_at(file, 0, header);
  if (std::memcmp(header.e_ident, ELFMAG, std::min<std::uintmax_t>(size, SELFMAG)) != 0)
    return "it is not a shared library";
  if (has_header && !is_for_this_machine(header)) return "it was built for another architecture";
  if (!has_header || !is_whole(file, header, size)) return "the file is truncated";
  return {};
}

Defect initialiser_defect(const std::string& path) {
  void* shared =
      mmap(nullptr, sizeof(Rehearsal), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) throw std::bad_alloc();
  const pid_t child = fork();
  if (child == 0) rehearse(path, static_cast<Rehearsal*>(shared));
  while (child > 0 && waitpid(child, nullptr, 0) < 0 && errno == EINTR) continue;
  const Rehearsal outcome = *static_cast<Rehearsal*>(shared);
  munmap(shared, sizeof(Rehearsal));

  // Where no process may be started, nothing is known against the library.
  if (child < 0 || outcome.survived) return {};
  if (outcome.exception.front() == '\0') return "it crashes, exits or hangs while loading";
  return fmt::format("it throws an exception while loading: {}", outcome.exception.data());
}

}  // namespace nestim
