#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>
#include <system_error>

#include <fmt/format.h>

#include <nestim/data/cell.hpp>
#include <nestim/data/input.hpp>
#include <nestim/support/error.hpp>

namespace nestim {
namespace {

constexpr std::size_t chunk_size = std::size_t{1} << 18;
constexpr std::string_view byte_order_mark = "\uFEFF";
constexpr std::string_view unpack = "Unpack it first, or pipe the unpacked text to --data -.";

struct OtherFormat {
  std::string_view signature, name, remedy;
};
constexpr std::array other_formats{
    OtherFormat{"PK\x03\x04", "a workbook or a zip archive", save_as_utf8},
    OtherFormat{"\xD0\xCF\x11\xE0", "a workbook", save_as_utf8},
    OtherFormat{"\xFF\xFE", "UTF-16 text", save_as_utf8},
    OtherFormat{"\xFE\xFF", "UTF-16 text", save_as_utf8},
    OtherFormat{"\x1F\x8B", "compressed with gzip", unpack},
    OtherFormat{"BZh91AY", "compressed with bzip2", unpack},
    OtherFormat{"\xFD\x37zXZ", "compressed with xz", unpack},
    OtherFormat{"\x28\xB5\x2F\xFD", "compressed with zstd", unpack}};

std::string last_error() { return std::generic_category().message(errno); }

}  // namespace

std::size_t count_line_ends(std::string_view text) {
  std::size_t count = 0;
  char previous = 0;
  for (const char c : text) {
    count += c == '\r' || (c == '\n' && previous != '\r');
    previous = c;
  }
  return count;
}

Input::Input(const std::string& path, std::string_view place)
    : name_("standard input"), file_(stdin, [](std::FILE*) { return 0; }) {
  if (path != "-") {
    name_ = path;
    std::error_code error;
    if (std::filesystem::is_directory(path, error))
      throw Error(place, fmt::format("'{}' is a directory", path), "Name a data file.");
    file_ = {std::fopen(path.c_str(), "rb"), [](std::FILE* file) { return std::fclose(file); }};
    if (!file_)
      throw Error(place, fmt::format("cannot open the data file '{}': {}", path, last_error()),
                  place.empty() || place.starts_with("--") || std::filesystem::exists(path, error)
                      ? ""
                      : "A plan's `file` is found from the plan's own folder.");
    if (const auto size = std::filesystem::file_size(path, error); !error) file_size_ = size;
  }
  read_chunk();
  refuse_other_formats();
  if (buffer_.starts_with(byte_order_mark)) buffer_.erase(0, byte_order_mark.size());
  advance(0, 1);
}

void Input::advance(std::size_t bytes, std::size_t line) {
  buffer_.erase(0, bytes);
  first_line_ = line;
  const std::size_t kept = window_size_ -= bytes;

  while (window_size_ == kept && (!is_last_ || kept < buffer_.size())) {
    if (!is_last_) read_chunk();
    std::size_t searched = buffer_.size() - (is_last_ ? 0 : std::min(buffer_.size(), least_tail));
    // A CR there may be half of a CRLF.
    if (!is_last_ && searched > 0 && buffer_[searched - 1] == '\r') --searched;
    window_size_ =
        std::max(kept, std::string_view(buffer_.data(), searched).find_last_of("\r\n") + 1);
    if (std::min(buffer_.find_first_of("\r\n", kept), buffer_.size()) - kept > longest_row)
      throw Error(place_at(kept), "this line is longer than the limit of 1 MiB",
                  "Save the data as text with one row on each line.");
  }
}

void Input::read_chunk() {
  const std::size_t held = buffer_.size();
  // Small files are the common case, and clearing a whole chunk would double their time.
  const std::size_t wanted =
      file_size_ > bytes_read_ ? std::min(chunk_size, file_size_ - bytes_read_ + 1) : chunk_size;
  buffer_.resize(held + wanted);
  const std::size_t got = std::fread(buffer_.data() + held, 1, wanted, file_.get());
  if (std::ferror(file_.get())) throw Error(name_, "cannot be read: " + last_error());
  buffer_.resize(held + got);
  bytes_read_ += got;
  is_last_ = got < wanted;
  if (is_last_ && !buffer_.empty() && !buffer_.ends_with('\n')) buffer_ += '\n';
}

std::optional<double> Input::progress() const {
  if (file_size_ < bytes_read_ || file_size_ == 0) return {};
  return static_cast<double>(bytes_read_) / static_cast<double>(file_size_);
}

void Input::refuse_other_formats() const {
  for (const OtherFormat& format : other_formats)
    if (buffer_.starts_with(format.signature))
      throw Error(name_, fmt::format("this file is {}, not UTF-8 text", format.name),
                  format.remedy);
}

std::string Input::place_at(std::size_t offset) const {
  return place_of(name_, first_line_ + count_line_ends({buffer_.data(), offset}));
}

}  // namespace nestim
