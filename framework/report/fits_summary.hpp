// The summary over the groups of `by`.
#pragma once

#include <nestim/inference/summary.hpp>
#include <nestim/report/writers/json_writer.hpp>
#include <nestim/result/fit.hpp>

namespace nestim {

// A table for each model and strategy, if two groups or more have an optimum.
void write_summary(const Fits& fits, const Sink& sink);
// The key `summary` of the object that is open.
void write_summary(const std::vector<SummaryOverGroups>& summaries, JsonWriter& json);

}  // namespace nestim
