// A few rows that stand in for a large sample, on which a search can afford many starts. Each is
// the middle one of a run of neighbouring values, and counts for them all. Runs are short in the
// tails and never span a gap, so that a small component is still there.
#pragma once

#include <nestim/sdk/bucket_sort.hpp>
#include <nestim/solve/subsample.hpp>

namespace nestim {

class Digest {
 public:
  // As Subsample::of, which serves where rows differ in more than their values.
  Estimation& of(Estimation& whole);

 private:
  struct Entry {
    double x;
    std::uint32_t index;  // in its segment
  };

  void add_runs(const Observations& observations, const Segment& segment);

  Subsample subsample_;
  BucketSort sort_;
  std::vector<Entry> entries_, sorted_;
  CountedRows rows_;
};

}  // namespace nestim
