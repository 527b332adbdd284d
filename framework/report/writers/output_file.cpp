#include <cerrno>
#include <charconv>
#include <system_error>

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <nestim/report/writers/output_file.hpp>

namespace nestim {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t buffer_size = 1U << 16U;
constexpr int most_links = 40;

template <class Result>
Result checked(Result result) {
  if (result < 0) throw std::system_error(errno, std::generic_category());
  return result;
}

// The descriptor that a path such as /dev/fd/1 stands for.
std::optional<int> descriptor_named(const fs::path& path) {
  std::error_code absent;
  if (!fs::equivalent(path.parent_path(), "/dev/fd", absent)) return std::nullopt;
  const std::string name = path.filename();
  int number = -1;
  std::from_chars(name.data(), name.data() + name.size(), number);
  return number;
}

// Unlike fs::canonical, this reaches a file that does not exist yet, and stops at a descriptor.
fs::path follow_links(fs::path path) {
  for (int links = 0; fs::is_symlink(path) && !descriptor_named(path); ++links) {
    if (links == most_links) throw std::system_error(ELOOP, std::generic_category());
    path = path.parent_path() / fs::read_symlink(path);
  }
  return path;
}

void refuse_inputs(const std::string& path, std::span<const std::string> inputs) {
  std::error_code absent;
  if (!fs::is_regular_file(path, absent)) return;
  for (const std::string& input : inputs)
    if (fs::equivalent(path, input == "-" ? "/dev/stdin" : input, absent))
      throw Error(path, "the output would overwrite this input", "Choose another name for it.");
}

std::string_view remedy_for(const std::error_code& code) {
  if (code == std::errc::no_such_file_or_directory) return "Make its folder first.";
  if (code == std::errc::is_a_directory) return "Give the name of a file.";
  if (code == std::errc::permission_denied) return "The file and its folder must be writable.";
  return {};
}

}  // namespace

template <class Action>
void OutputFile::reporting(Action action) const {
  try {
    action();
  } catch (const std::system_error& error) {
    const std::string cause = fmt::format("cannot write the output: {}", error.code().message());
    if (error.code() == std::errc::broken_pipe) throw ClosedPipe(name_, cause);
    if (replacement_ && replacement_->is_kept())
      throw Error(name_, cause, fmt::format("It is saved as {}.", replacement_->path()));
    throw Error(name_, cause, remedy_for(error.code()));
  }
}

OutputFile::OutputFile(const std::string& path, std::span<const std::string> inputs) : name_(path) {
  if (path.empty() || path == "-") {
    name_ = "standard output";
    reporting([&] { in_place_ = checked(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)); });
  } else {
    refuse_inputs(path, inputs);
    reporting([&] { open_path(follow_links(fs::absolute(path))); });
  }
}

OutputFile::~OutputFile() {
  if (in_place_ >= 0) close(in_place_);
}

void OutputFile::open_path(const fs::path& path) {
  if (const auto number = descriptor_named(path)) {
    in_place_ = checked(fcntl(*number, F_DUPFD_CLOEXEC, 0));
  } else if (fs::exists(path) && !fs::is_regular_file(path)) {
    in_place_ = checked(open(path.c_str(), O_WRONLY | O_CLOEXEC));
  } else {
    // What can be opened can be written, even where it cannot be renamed over.
    if (fs::exists(path)) close(checked(open(path.c_str(), O_WRONLY | O_CLOEXEC)));
    // Only a trial: nothing is left to clean up, however the long work ends.
    const TemporaryFile trial(path.parent_path());
    target_ = path;
  }
}

int OutputFile::descriptor() {
  if (target_.empty()) return in_place_;
  if (!replacement_) {
    replacement_.emplace(target_.parent_path());
    replacement_->take_permissions_of(target_);
  }
  return replacement_->descriptor();
}

void OutputFile::flush() {
  const int to = descriptor();
  for (std::string_view rest = pending_; !rest.empty();) {
    const ssize_t written = ::write(to, rest.data(), rest.size());
    if (written >= 0 || errno != EINTR) rest.remove_prefix(checked(written));
  }
  pending_.clear();
}

void OutputFile::write(std::string_view text) {
  pending_ += text;
  if (pending_.size() >= buffer_size) reporting([&] { flush(); });
}

void OutputFile::commit() {
  reporting([&] {
    flush();
    if (replacement_) replacement_->install(target_);
  });
}

}  // namespace nestim
