// Runs another program on a text, without a shell or a file.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace nestim {

struct SubprocessResult {
  bool has_succeeded;
  std::string output, errors;
};

// The first word is looked for on PATH. The program gets our environment, less the variable
// `withheld`. Throws std::system_error if it cannot be run.
SubprocessResult run_subprocess(std::vector<std::string> words, std::string_view input,
                                std::string_view withheld);

}  // namespace nestim
