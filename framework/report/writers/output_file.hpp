// Where results go.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <nestim/report/writers/format.hpp>
#include <nestim/report/writers/temporary_file.hpp>
#include <nestim/support/error.hpp>

namespace nestim {

// Whoever was reading has gone, as `head` does. Seen only where SIGPIPE is ignored.
class ClosedPipe : public Error {
 public:
  using Error::Error;
};

// A regular file is replaced whole by commit(), or not at all; a symbolic link keeps pointing at
// it. Pipes, devices and open descriptors are written in place. Failures throw an Error.
class OutputFile {
 public:
  // "" and "-" are standard output. Make it before the work: it throws at once if the path cannot
  // be written, or is one of the files in `inputs`, where "-" is standard input.
  explicit OutputFile(const std::string& path, std::span<const std::string> inputs = {});
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view text);
  Sink sink() {
    return [this](std::string_view text) { write(text); };
  }
  void commit();

 private:
  void open_path(const std::filesystem::path& path);
  int descriptor();
  void flush();
  template <class Action>
  void reporting(Action action) const;

  std::string name_;
  std::filesystem::path target_;  // the file to replace; empty when writing in place
  int in_place_ = -1;
  std::optional<TemporaryFile> replacement_;
  std::string pending_;
};

}  // namespace nestim
