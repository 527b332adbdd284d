// An end of a combination's support, from those of its parts.
#pragma once

#include "part.hpp"

namespace nestim {

class CombinedEnd {
 public:
  // It is the least of the parts' ends on that side, or else the greatest. They must outlive it.
  CombinedEnd(std::span<const Part> parts, std::uint32_t side, bool is_least);

  const nestim_end& declared() const { return declared_; }
  // As nestim_distribution.end_rows, for so many parameters. It takes room for order 2 from the
  // scratch.
  nestim_status rows(const nestim_block& block, std::size_t parameters, double* columns) const;
  // That of the parts which surely reach it.
  std::uint32_t contact(const double* parameters) const;

 private:
  bool prefers(double end, double other) const { return is_least_ ? end < other : end > other; }
  bool is_reached_by(const Part& part) const;

  std::span<const Part> parts_;
  std::uint32_t side_;
  bool is_least_;
  nestim_end declared_{};
};

}  // namespace nestim
