#pragma once

#include <atomic>
#include <filesystem>
#include <string>

namespace nestim {

// A new file that is removed unless it is installed or kept.
class TemporaryFile {
 public:
  // Throws std::system_error.
  explicit TemporaryFile(const std::filesystem::path& folder);
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile();

  // For a process that must end at once. It allocates nothing, and a signal handler may call it.
  static void remove_all();
  // From now on, also when SIGINT, SIGTERM or SIGHUP ends the process. Only for the program: a
  // library leaves signals to its host.
  static void remove_at_signals();

  int descriptor() const { return descriptor_; }
  // Gives it the owner, group, mode and ACL of the file that it is to replace, as far as it can.
  void take_permissions_of(const std::filesystem::path& target);
  // Puts it in the place of `target`, once its contents are on the disk. Where renaming fails, or
  // would change who has access, the contents are copied. Throws std::system_error.
  void install(const std::filesystem::path& target);
  // After install() has failed: whether the contents are complete, and so stay at path().
  bool is_kept() const { return slot_ == nullptr; }
  const std::string& path() const { return path_; }

 private:
  std::string path_;
  int descriptor_ = -1;
  std::atomic<const char*>* slot_ = nullptr;  // where the signal handler finds the path, if it may
  bool may_rename_ = true;
};

}  // namespace nestim
