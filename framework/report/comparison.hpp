// The results of `compare`, for people and for programs.
#pragma once

#include <nestim/report/writers/format.hpp>
#include <nestim/result/comparison.hpp>

namespace nestim {

void write_comparison(const Comparison& comparison, Format format, const Sink& sink);

void write_comparison_table(const Comparison& comparison, const Sink& sink);
void write_ranking_csv(const Comparison& comparison, const Sink& sink);

}  // namespace nestim
