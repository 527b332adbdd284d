// Ways to deal the rows of a sample out to several parts, each of which is then guessed from its
// own. A cut parts the lower values from the higher, and a window lays one part over others.
#pragma once

#include "part.hpp"

namespace nestim {

struct Portion {
  std::size_t first, end;  // among the sorted rows
  double weight;           // those of a partition add up to 1
};

class Partitions {
 public:
  // Between two positions, which are the same for a cut.
  struct Feature {
    double from, to;
  };

  Partitions(const nestim_sample& sample, std::span<const Part> parts);

  std::span<const Member> sorted() const { return sorted_; }
  // A portion for each part, the likeliest partition first. Empty past the last.
  std::vector<Portion> at(std::size_t index) const;
  // Which guess of its own a part with components of its own should give in that partition.
  std::uint32_t inner_guess(const Part& part, std::size_t index) const;

 private:
  void place_values(const nestim_sample& sample);
  std::vector<Feature> features() const;
  std::vector<Feature> widest_gaps() const;
  Feature sharpest_peak() const;
  std::vector<Feature> features_of(std::size_t index) const;
  Portion portion(double from, double to) const;

  std::vector<Member> sorted_;
  // Of each distinct value, and past the last: its first row, and the share of all units and the
  // position below it.
  std::vector<std::size_t> firsts_;
  std::vector<double> shares_, positions_;
  std::size_t part_count_;
  std::size_t least_values_;         // of a portion
  std::vector<Places> assignments_;  // the distinct orders of the parts
};

}  // namespace nestim
