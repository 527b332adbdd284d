#include <cerrno>
#include <cstring>
#include <map>
#include <mutex>
#include <system_error>

#include <boost/dll/shared_library.hpp>
#include <fmt/format.h>

#include <nestim/registry/descriptor.hpp>
#include <nestim/registry/library_file.hpp>
#include <nestim/registry/loader.hpp>
#include <nestim/support/error.hpp>

namespace nestim {
namespace {

constexpr const char* entry_symbol = "nestim_entry";

struct Slot {
  boost::dll::shared_library handle;
  Descriptor descriptor;
  Library library{};  // has an entry once it has passed every check
};

// The GNU loader passes over a library of another architecture as if it were not there.
std::string loader_complaint(const std::string& path, std::error_code error) {
  const char* said = dlerror();
  const std::string cause = said == nullptr ? error.message() : said;
  const bool is_foreign = cause.starts_with(path) && cause.ends_with(std::strerror(ENOENT));
  return is_foreign ? "it was built for another architecture" : cause;
}

Defect open(const PluginFile& file, Slot& slot) {
  if (auto defect = file_defect(file.path)) return defect;
  // Bound lazily, an unresolved function would end the process at its first call.
  std::error_code error;
  slot.handle.load(file.path, error, boost::dll::load_mode::rtld_now);
  if (error) return loader_complaint(file.path, error);
  if (!slot.handle.has(entry_symbol))
    return fmt::format("it is not a nestim plugin, since it does not export {}", entry_symbol);
  return {};
}

Defect describe(const PluginFile& file, Slot& slot) {
  if (file.entry == nullptr) {
    if (auto defect = open(file, slot)) return defect;
  }
  const auto& entry = file.entry ? *file.entry : slot.handle.get<const nestim_plugin>(entry_symbol);
  try {
    return slot.descriptor.read(entry, file.entry ? entry.kind : file.kind);
  } catch (...) {
    return "it throws an exception when asked what it offers";
  }
}

}  // namespace

const Library& load_plugin(const PluginFile& file, std::string_view place) {
  if (file.callable) return *file.callable;
  static std::mutex mutex;
  // Never destroyed: a plugin's code must outlast every object that it made.
  static auto& slots = *new std::map<std::pair<std::string, const nestim_plugin*>, Slot>;

  const std::scoped_lock lock(mutex);
  Slot& slot = slots[{file.path, file.entry}];
  if (slot.library.entry != nullptr) return slot.library;
  const auto refuse = [&](const std::string& cause, std::string_view remedy) {
    const std::string which = file.entry ? "in memory" : file.path;
    throw Error(place, fmt::format("cannot use the plugin {}: {}", which, cause), remedy);
  };
  if (const Defect defect = describe(file, slot))
    refuse(*defect, "Rebuild it against this version of nestim, or take it off the search path.");
  if (const Defect feature = slot.descriptor.unserved()) refuse(*feature, unserved_remedy);
  slot.library = {&slot.descriptor.entry(), file.path, file.tier};
  return slot.library;
}

std::string_view Library::last_error() const {
  const char* cause = entry->last_error == nullptr ? nullptr : entry->last_error();
  return cause == nullptr || *cause == '\0' ? "it gave no reason" : cause;
}

void Library::throw_failure() const {
  throw Error(path.string(), fmt::format("the {} plugin '{}' failed: {}", kind_name(entry->kind),
                                         entry->name, last_error()));
}

}  // namespace nestim
