#include <charconv>
#include <limits>

#include <nestim/support/labels.hpp>

namespace nestim {

double number_in(std::string_view label) {
  double value = 0;
  const char* const end = label.data() + label.size();
  const auto [stop, error] = std::from_chars(label.data(), end, value);
  return error == std::errc() && stop == end ? value : std::numeric_limits<double>::quiet_NaN();
}

}  // namespace nestim
