#pragma once

#include <atomic>
#include <filesystem>
#include <string>

namespace nestim {

// A new file that is removed unless it is renamed: by the destructor, or when SIGINT, SIGTERM or
// SIGHUP ends the process. A signal that the program handles itself is left to it.
class TemporaryFile {
 public:
  // Throws std::system_error.
  explicit TemporaryFile(const std::filesystem::path& folder);
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile();

  // For a process that must end at once. It allocates nothing, and a signal handler may call it.
  static void remove_all();

  int descriptor() const { return descriptor_; }
  // Puts it in the place of `target`, once its contents are on the disk. Throws std::system_error.
  void rename(const std::filesystem::path& target);

 private:
  std::string path_;
  int descriptor_ = -1;
  std::atomic<const char*>* slot_ = nullptr;  // where the signal handler finds the path
  bool renamed_ = false;
};

}  // namespace nestim
