#include <array>

#include <nestim/report/pictures/figure.hpp>

namespace nestim {

Pen pen_number(std::size_t index) {
  // Their yellow is left out: it is lost on white paper.
  constexpr auto colours = std::to_array<std::uint32_t>(
      {0x0072B2, 0xD55E00, 0x009E73, 0xCC79A7, 0xE69F00, 0x56B4E9, 0x000000});
  return {colours[index % colours.size()], static_cast<int>(index / colours.size())};
}

}  // namespace nestim
