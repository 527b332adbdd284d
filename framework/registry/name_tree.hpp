// How a plan names a distribution: NAME, or NAME(PART, ..., OPTION = VALUE, ...) where each part
// is named in the same way.
#pragma once

#include <nestim/registry/options.hpp>

namespace nestim {

struct NameTree {
  std::string name;
  std::vector<NameTree> parts;
  std::vector<TypedOption> options;
};

// Throws an Error at `place`, which points into the text.
NameTree parse_name(std::string_view text, std::string_view place);

}  // namespace nestim
