// The built distributions, reached as the framework reaches them: through their libraries' ABI.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <nestim/cli/check/family.hpp>

namespace nestim::testing {

using check::uniform;
using check::Values;

// The suffixes of the libraries that were built and that this processor can run, baseline first.
std::vector<std::string> runnable_levels();

class Distribution : public check::Family {
 public:
  // `name` may start with "shifted-".
  Distribution(const std::string& name, const std::string& level);

  double distance(const Values& found, const Values& expected, const Values& parameters) const {
    return check::gap_between(found, expected, units(parameters)).size;
  }
};

}  // namespace nestim::testing
