// Where a factor has so many levels that nothing may take time in the square of their number.
#pragma once

#include <nestim/model/layout.hpp>
#include <nestim/sdk/arrow.hpp>

namespace nestim {

// Up to so many coefficients in blocks a dense root costs little, and a search can afford to try
// them one by one. Under a wide border, as of two crossed factors, the blocks save little.
inline bool has_many_levels(const Layout& layout) {
  constexpr std::size_t few_coefficients = 100;
  return layout.banded > few_coefficients && layout.banded > 2 * layout.pattern().border;
}

// Of a root in the first `size` coefficients. Any other must be the border's last.
inline nestim_pattern root_pattern(const Layout& layout, std::size_t size) {
  if (!has_many_levels(layout)) return dense_pattern(size);
  nestim_pattern pattern = layout.pattern();
  pattern.border = static_cast<std::uint32_t>(size) - pattern.banded;
  return pattern;
}

inline bool is_in_block(const Layout& layout, std::size_t coefficient) {
  return layout.banded > 0 && layout.places[coefficient] < layout.banded;
}

// Whether number k of a list of coefficients gets a pass over the whole model to itself. Among many
// levels the first few stand for the rest.
inline bool is_followed(const Layout& layout, std::size_t k, std::size_t coefficient) {
  constexpr std::size_t few = 32;
  return k < few || !has_many_levels(layout) || !is_in_block(layout, coefficient);
}

// The block that the rows of a cell belong to.
inline std::size_t block_of_cell(const Layout& layout, std::size_t cell) {
  std::size_t place = layout.banded;
  for (const std::size_t i : layout.cells[cell])
    place = std::min<std::size_t>(place, layout.places[i]);
  return place / layout.width;
}

}  // namespace nestim
