#include <fmt/format.h>

#include <nestim/support/error.hpp>

namespace nestim {

Error::Error(std::string_view place, std::string_view cause, std::string_view remedy)
    : std::runtime_error(fmt::format("{}{}{}{}{}", place, place.empty() ? "" : ": ", cause,
                                     remedy.empty() ? "" : "\n  ", remedy)),
      parts_(std::make_shared<const Parts>(
          Parts{std::string(place), std::string(cause), std::string(remedy)})) {}

}  // namespace nestim
