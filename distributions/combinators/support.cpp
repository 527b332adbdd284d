#include "support.hpp"

#include <algorithm>

namespace nestim {

CombinedEnd::CombinedEnd(std::span<const Part> parts, std::uint32_t side, bool is_least)
    : parts_(parts), side_(side), is_least_(is_least) {
  const bool is_outermost = is_least == (side == NESTIM_LOWER);
  for (const Part& part : parts) {
    const nestim_end end = part.end(side);
    if (end.kind == NESTIM_END_NONE) {
      if (!is_outermost) continue;
      declared_ = {};
      return;
    }
    const bool are_constant = end.kind == NESTIM_END_CONSTANT && declared_.kind == end.kind;
    if (declared_.kind == NESTIM_END_NONE ||
        (are_constant && prefers(end.value, declared_.value))) {
      declared_ = end;
    } else if (is_reached_by(part)) {
      declared_.flags |= end.flags;
    } else if (!are_constant) {
      declared_ = {.kind = NESTIM_END_FUNCTION, .flags = declared_.flags | end.flags};
    }
  }
  const auto falls_from_it = [&](const Part& part) {
    return is_reached_by(part) && (part.end(side).flags & NESTIM_END_IS_MODE) != 0;
  };
  if (!std::ranges::all_of(parts, falls_from_it) || (is_least && side == NESTIM_UPPER))
    declared_.flags &= ~std::uint32_t{NESTIM_END_IS_MODE};
}

bool CombinedEnd::is_reached_by(const Part& part) const {
  const nestim_end end = part.end(side_);
  if (end.kind != declared_.kind) return false;
  if (end.kind == NESTIM_END_PARAMETER) return end.parameter == declared_.parameter;
  return end.kind == NESTIM_END_CONSTANT && end.value == declared_.value;
}

nestim_status CombinedEnd::rows(const nestim_block& block, std::size_t parameters,
                                double* columns) const {
  const std::size_t count = column_count(parameters, 2);
  double* const own = block.scratch;
  nestim_block lent = block;
  lent.scratch += count * block_rows;
  for (const Part& part : parts_) {
    if (const nestim_status status = part.end_rows(side_, lent, own)) return status;
    const Places& places = part.places;
    for (std::size_t row = 0; row < block.rows; ++row) {
      if (&part != parts_.data() && !prefers(own[row], columns[row])) continue;
      const auto copy = [&](std::size_t from, std::size_t to) {
        columns[to * block_rows + row] = own[from * block_rows + row];
      };
      for (std::size_t column = 0; column < count; ++column) columns[column * block_rows + row] = 0;
      copy(0, 0);
      for (std::size_t i = 0; i < places.size(); ++i) {
        copy(1 + i, 1 + places[i]);
        for (std::size_t j = 0; j <= i; ++j)
          copy(second_column(places.size(), i, j), second_column(parameters, places[i], places[j]));
      }
    }
  }
  return NESTIM_OK;
}

std::uint32_t CombinedEnd::contact(const double* parameters) const {
  std::uint32_t highest = NESTIM_CONTACT_ZERO;
  for (const Part& part : parts_)
    if (is_reached_by(part)) highest = std::max(highest, part.contact(side_, parameters));
  return highest;
}

}  // namespace nestim
