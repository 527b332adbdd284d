// What `plugin check` finds in a plugin that is in this program's memory.
#pragma once

#include <string>
#include <vector>

#include <nestim/cli/check/kinds.hpp>

namespace nestim {

// The entry must last as long as the process.
inline check::Checklist findings_of_family(const nestim_plugin& entry) {
  check::Checklist list;
  list.turn_to(entry.name);
  list.run("it loads", [&] {
    const Registry registry({.entries = {&entry}});
    check::check_distribution(entry.name, {&registry, 1}, list);
  });
  return list;
}

inline std::string joined(const std::vector<std::string>& findings) {
  std::string text;
  for (const std::string& finding : findings) text += finding + "\n";
  return text;
}

}  // namespace nestim
