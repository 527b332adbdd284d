#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/xattr.h>
#endif

#include <nestim/report/writers/temporary_file.hpp>

namespace nestim {
namespace {

std::array<std::atomic<const char*>, 64> open_paths;

extern "C" void remove_and_end(int signal) {
  TemporaryFile::remove_all();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

std::atomic<const char*>& claim_slot(const char* path) {
  for (auto& slot : open_paths) {
    const char* vacant = nullptr;
    if (slot.compare_exchange_strong(vacant, path)) return slot;
  }
  throw std::system_error(EMFILE, std::generic_category());
}

// A file without one also takes away what the new file has inherited from its folder. POSIX has no
// call for ACLs, so only Linux's are kept.
bool copy_acl([[maybe_unused]] const std::filesystem::path& from, [[maybe_unused]] int to) {
#ifdef __linux__
  constexpr std::size_t largest_attribute = 1U << 16U;
  std::string acl(largest_attribute, '\0');
  for (const char* name : {"system.posix_acl_access", "system.nfs4_acl"}) {
    const ssize_t size = getxattr(from.c_str(), name, acl.data(), acl.size());
    const int result = size < 0 ? fremovexattr(to, name) : fsetxattr(to, name, acl.data(), size, 0);
    if (result != 0 && (size >= 0 || (errno != ENODATA && errno != ENOTSUP))) return false;
  }
#endif
  return true;
}

// Copies the bytes from `first` up to `end` to the same place in another file, and to its disk.
bool copy_bytes(int from, int to, off_t first, off_t end) {
  std::string buffer(1U << 16U, '\0');
  for (ssize_t size = 0; first < end; first += size) {
    size = pread(from, buffer.data(), std::min<off_t>(std::ssize(buffer), end - first), first);
    if (size > 0) size = pwrite(to, buffer.data(), size, first);
    if (size <= 0) return false;
  }
  return fsync(to) == 0;
}

// What needs new room is written first, so that a full disk leaves the old contents.
void copy_contents(int from, const std::filesystem::path& target) {
  int to = open(target.c_str(), O_WRONLY | O_CLOEXEC);
  // Linux may refuse O_CREAT for another user's file, although it exists.
  if (to < 0 && errno == ENOENT) to = open(target.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
  if (to < 0) throw std::system_error(errno, std::generic_category());
  const off_t size = lseek(from, 0, SEEK_END);
  const off_t old_size = lseek(to, 0, SEEK_END);
  const bool has_room = copy_bytes(from, to, old_size, size);
  const bool is_done =
      has_room && ftruncate(to, size) == 0 && copy_bytes(from, to, 0, std::min(old_size, size));
  int error = errno;
  if (!has_room && ftruncate(to, old_size) != 0) error = errno;
  close(to);
  if (!is_done) throw std::system_error(error, std::generic_category());
}

}  // namespace

TemporaryFile::TemporaryFile(const std::filesystem::path& folder) {
  static std::atomic<unsigned> serial;
  while (true) {
    path_ = folder / fmt::format(".nestim-{}-{}.tmp", getpid(), serial++);
    slot_ = &claim_slot(path_.c_str());
    descriptor_ = open(path_.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor_ >= 0) return;
    slot_->store(nullptr);
    if (errno != EEXIST) throw std::system_error(errno, std::generic_category());
  }
}

TemporaryFile::~TemporaryFile() {
  close(descriptor_);
  if (!slot_) return;
  unlink(path_.c_str());
  slot_->store(nullptr);
}

void TemporaryFile::remove_all() {
  for (const auto& slot : open_paths)
    if (const char* path = slot.load()) unlink(path);
}

void TemporaryFile::remove_at_signals() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction current {};
    sigaction(signal, nullptr, &current);
    if (current.sa_handler == SIG_DFL) std::signal(signal, remove_and_end);
  }
}

void TemporaryFile::take_permissions_of(const std::filesystem::path& target) {
  struct stat old {};
  if (stat(target.c_str(), &old) != 0) return;
  // Few may give a file away, so the owner alone is allowed to change.
  constexpr auto same_owner = static_cast<uid_t>(-1);
  const bool has_group = fchown(descriptor_, old.st_uid, old.st_gid) == 0 ||
                         fchown(descriptor_, same_owner, old.st_gid) == 0;
  may_rename_ = has_group && copy_acl(target, descriptor_) &&
                fchmod(descriptor_, old.st_mode & (S_IRWXU | S_IRWXG | S_IRWXO)) == 0;
  if (!may_rename_) fchmod(descriptor_, S_IRUSR | S_IWUSR);
}

void TemporaryFile::install(const std::filesystem::path& target) {
  if (fsync(descriptor_) != 0) throw std::system_error(errno, std::generic_category());
  // From here on it may be the only whole copy, which nothing may remove.
  std::exchange(slot_, nullptr)->store(nullptr);
  if (may_rename_ && rename(path_.c_str(), target.c_str()) == 0) return;
  copy_contents(descriptor_, target);
  unlink(path_.c_str());
}

}  // namespace nestim
