#include <algorithm>
#include <cstdlib>
#include <optional>
#include <tuple>

#include <boost/dll/runtime_symbol_info.hpp>
#include <dlfcn.h>
#include <fmt/format.h>

#include <nestim/registry/plugin.hpp>
#include <nestim/registry/search_path.hpp>
#include <nestim/support/error.hpp>
#include <nestim/support/text.hpp>

namespace nestim {
namespace {

namespace fs = std::filesystem;

std::optional<CpuLevel> tier_of_suffix(std::string_view suffix) {
  if (suffix == ".so") return CpuLevel::baseline;
  if (suffix == ".v3.so") return CpuLevel::v3;
  if (suffix == ".v4.so") return CpuLevel::v4;
  return {};
}

// Reads KIND-NAME.so or KIND-NAME.LEVEL.so.
std::optional<PluginFile> recognise(const fs::path& path) {
  const std::string file = path.filename();
  const std::size_t dash = file.find('-');
  const std::size_t dot = file.find('.');
  if (dot == std::string::npos || dash >= dot || dash + 1 == dot) return {};
  const auto tier = tier_of_suffix(file.substr(dot));
  for (std::uint32_t kind = NESTIM_KIND_DISTRIBUTION; tier && kind <= NESTIM_KIND_OBJECTIVE; ++kind)
    if (file.compare(0, dash, kind_name(kind)) == 0)
      return PluginFile{kind, file.substr(dash + 1, dot - dash - 1), *tier, path};
  return {};
}

std::error_code add_files(const fs::path& directory, std::vector<PluginFile>& files) {
  const auto first = std::ssize(files);
  std::error_code error;
  const fs::path absolute = fs::absolute(directory, error);
  if (error) return error;
  for (const fs::directory_entry& entry : fs::directory_iterator(absolute, error))
    if (auto file = recognise(entry.path())) files.push_back(std::move(*file));
  std::sort(files.begin() + first, files.end(), [](const PluginFile& a, const PluginFile& b) {
    return std::tie(b.tier, a.name) < std::tie(a.tier, b.name);
  });
  return error;
}

}  // namespace

fs::path locate_bundled() {
  Dl_info holder{};
  dladdr(reinterpret_cast<void*>(&locate_bundled), &holder);
  // For code in the program itself that names only argv[0], which is no library that is loaded.
  void* const library =
      holder.dli_fname ? dlopen(holder.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
  const bool is_library = library != nullptr && *holder.dli_fname != '\0';
  if (library != nullptr) dlclose(library);
  std::error_code error;
  const fs::path file =
      is_library ? fs::canonical(holder.dli_fname, error) : boost::dll::program_location(error);
  return error ? fs::path() : file.parent_path().parent_path() / "lib" / "nestim";
}

std::vector<PluginFile> find_plugin_files(std::span<const fs::path> directories, CpuLevel highest) {
  std::vector<PluginFile> files;
  for (const fs::path& directory : directories) {
    if (const std::error_code error = add_files(directory, files)) {
      throw Error(directory.string(),
                  fmt::format("cannot read this plugin directory: {}", error.message()),
                  "Name the directory that holds the plugins' .so files.");
    }
  }
  // As in PATH, an entry that does not exist is passed over. Unlike there, so is an empty one.
  const char* variable = std::getenv(plugin_path_variable);
  for (const std::string_view entry : split(variable == nullptr ? "" : variable, ':'))
    if (!entry.empty()) add_files(entry, files);
  static const fs::path bundled = locate_bundled();
  add_files(bundled, files);
  std::erase_if(files, [&](const PluginFile& file) { return file.tier > highest; });
  return files;
}

}  // namespace nestim
