#include <map>
#include <mutex>
#include <system_error>

#include <boost/dll/shared_library.hpp>
#include <fmt/core.h>

#include <nestim/registry/descriptor.hpp>
#include <nestim/registry/library_file.hpp>
#include <nestim/registry/loader.hpp>
#include <nestim/support/error.hpp>

namespace nestim {
namespace {

constexpr const char* entry_symbol = "nestim_entry";

struct Slot {
  boost::dll::shared_library handle;
  Library library{};  // has an entry once it has passed every check
};

Defect open(const PluginFile& file, Slot& slot) {
  if (auto defect = file_defect(file.path)) return defect;
  // The rehearsal costs more than the load itself, and the bundled plugins are tested without it.
  if (auto defect = file.bundled ? Defect() : initialiser_defect(file.path)) return defect;

  // Bound lazily, an unresolved function would end the process at its first call.
  std::error_code error;
  slot.handle.load(file.path, error, boost::dll::load_mode::rtld_now);
  if (error) {
    const char* cause = dlerror();
    return cause == nullptr ? error.message() : cause;
  }
  if (!slot.handle.has(entry_symbol))
    return fmt::format("it is not a nestim plugin, since it does not export {}", entry_symbol);
  const auto& entry = slot.handle.get<const nestim_plugin>(entry_symbol);
  try {
    if (auto defect = descriptor_defect(entry, file.kind)) return defect;
  } catch (...) {
    return "it throws an exception when asked what it offers";
  }
  slot.library = {&entry, file.path, file.level};
  return {};
}

}  // namespace

const Library& load_plugin(const PluginFile& file, std::string_view place) {
  static std::mutex mutex;
  // Never destroyed: a plugin's code must outlast every object that it made.
  static auto& slots = *new std::map<std::string, Slot>;

  const std::scoped_lock lock(mutex);
  Slot& slot = slots[file.path];
  if (slot.library.entry != nullptr) return slot.library;
  if (const Defect defect = open(file, slot)) {
    throw Error(place, fmt::format("cannot use the plugin {}: {}", file.path, *defect),
                "Rebuild it against this version of nestim, or take it off the search path.");
  }
  return slot.library;
}

void Library::throw_failure() const {
  const char* cause = entry->last_error == nullptr ? nullptr : entry->last_error();
  throw Error(path.string(),
              fmt::format("the {} plugin '{}' failed: {}", kind_name(entry->kind), entry->name,
                          cause == nullptr || *cause == '\0' ? "it gave no reason" : cause));
}

}  // namespace nestim
