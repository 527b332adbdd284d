// Runs the program as a user would: from a shell, in a folder of its own.
#pragma once

#include <cstdlib>
#include <string>

#include <sys/wait.h>

#include "report/scratch_folder.hpp"

namespace nestim {

struct Outcome {
  int exit;
  std::string out, err;
};

inline bool holds(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

// The folder starts with rt.csv, the simulated response times of the example.
class Terminal : public ScratchFolder {
 public:
  Terminal() {
    std::filesystem::copy_file(NESTIM_EXAMPLES "/response-times/two-conditions.csv",
                               *this / "rt.csv");
  }

  // `launcher` goes before the program's name.
  Outcome nestim(const std::string& arguments, const std::string& launcher = "") const {
    const std::string line = "cd '" + *this / "" + "' && " + launcher +
                             " '" NESTIM_PROGRAM "' </dev/null >stdout 2>stderr " + arguments;
    const int status = std::system(line.c_str());
    return {WEXITSTATUS(status), read("stdout"), read("stderr")};
  }
};

}  // namespace nestim
