#include <cerrno>
#include <cstring>
#include <exception>
#include <filesystem>
#include <fstream>
#include <vector>  // Boost 1.74's library_info.hpp needs it first

#include <boost/dll/library_info.hpp>
#include <fmt/format.h>

#include <nestim/registry/library_file.hpp>

namespace nestim {

Defect file_defect(const std::string& path) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error) return fmt::format("it cannot be read as a file: {}", error.message());
  if (size == 0) return "the file is empty";
  if (!std::ifstream(path)) return fmt::format("it cannot be read: {}", std::strerror(errno));
  try {
    // Linkers put the table of sections last, so it is the first thing that a cut file loses.
    // symbols() would do too, but in Boost 1.74 it reads past the end of a table of names.
    boost::dll::library_info(path).sections();
  } catch (const std::exception&) {
    return "it is truncated, or not a shared library for this system";
  }
  return {};
}

}  // namespace nestim
