#include <nestim/support/version.hpp>

namespace nestim {

std::string_view version() { return NESTIM_VERSION; }

}  // namespace nestim
