#include <algorithm>
#include <filesystem>

#include <fmt/format.h>

#include <nestim/report/writers/format_choice.hpp>
#include <nestim/support/error.hpp>
#include <nestim/support/names.hpp>

namespace nestim {

Format format_for(const std::optional<std::string>& typed, const std::string& path,
                  std::string_view place) {
  const std::vector<std::string> names(format_names.begin(), format_names.end());
  const std::string extension = std::filesystem::path(path).extension();
  std::string name = typed.value_or(extension.substr(extension.empty() ? 0 : 1));
  if (equal_ignoring_case(name, "md")) name = "markdown";
  if (equal_ignoring_case(name, "tex")) name = "latex";
  const auto found = std::ranges::find(names, lower_case(name));
  if (found != names.end()) return static_cast<Format>(found - names.begin());
  if (!typed) return Format::table;
  throw Error(place, fmt::format("unknown format '{}'", name),
              equal_ignoring_case(name, "html") ? "A page is written by --report FILE."
                                                : suggestion(name, names));
}

}  // namespace nestim
