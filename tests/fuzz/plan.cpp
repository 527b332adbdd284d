// Any text gives a plan or an Error, and a plan that is written reads back the same.
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>

#include <nestim/plan/read.hpp>
#include <nestim/plan/write.hpp>
#include <nestim/support/error.hpp>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::string written;
  try {
    written = nestim::to_toml(nestim::parse_plan({reinterpret_cast<const char*>(data), size}));
  } catch (const nestim::Error&) {
    return 0;
  }
  if (nestim::to_toml(nestim::parse_plan(written)) != written) std::abort();
  return 0;
}
