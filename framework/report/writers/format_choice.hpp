#pragma once

#include <optional>
#include <string>

#include <nestim/report/writers/format.hpp>

namespace nestim {

// The one that was typed at `place`, or else that of the output's extension, or else the table.
Format format_for(const std::optional<std::string>& typed, const std::string& path,
                  std::string_view place);

}  // namespace nestim
