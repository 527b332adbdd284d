// A file or standard input as bytes, a window of whole lines at a time.
#pragma once

#include <cstddef>
#include <cstdio>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace nestim {

constexpr std::size_t longest_row = std::size_t{1} << 20;  // bytes
// The last window holds so many of the file's bytes, which is room for any closing lines.
constexpr std::size_t least_tail = std::size_t{1} << 14;

class Input {
 public:
  // "-" is standard input. `place` is where the file was named.
  Input(const std::string& path, std::string_view place);

  const std::string& name() const { return name_; }
  // Ends with a line end unless it is empty, also where the file does not.
  std::string_view window() const { return {buffer_.data(), window_size_}; }
  std::size_t first_line() const { return first_line_; }
  // Whether the window reaches the end of the file.
  bool is_last() const { return is_last_; }
  // Moves the window's start on by `bytes`, to the start of `line`, and reads further.
  void advance(std::size_t bytes, std::size_t line);
  // The part of the file up to the window's end, from 0 to 1, if its size is known.
  std::optional<double> progress() const;

 private:
  void read_chunk();
  void refuse_other_formats() const;
  std::string place_at(std::size_t offset) const;

  std::string name_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::size_t file_size_ = 0;  // 0 if unknown
  std::size_t bytes_read_ = 0;
  std::string buffer_;  // the window, then what has been read beyond it
  std::size_t window_size_ = 0;
  std::size_t first_line_ = 1;
  bool is_last_ = false;
};

// LF, CRLF and CR each count once.
std::size_t count_line_ends(std::string_view text);

}  // namespace nestim
