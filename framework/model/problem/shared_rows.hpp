// The data of several models, read once and cut down to the rows that all of them can use.
#pragma once

#include <deque>
#include <span>

#include <nestim/model/problem/dataset.hpp>

namespace nestim {

struct DataUse {
  const Plan* plan;
  const Columns* columns;
};

// One for each use. They all have the same groups, and in each the same rows.
std::deque<Dataset> read_shared_rows(std::span<const DataUse> uses, Source& source,
                                     const Registry& registry);

}  // namespace nestim
