// The results of `fit`, for people and for programs.
#pragma once

#include <nestim/report/writers/format.hpp>
#include <nestim/result/fit.hpp>

namespace nestim {

void write_fits(const Fits& fits, Format format, const Sink& sink);

void write_fits_table(const Fits& fits, const Sink& sink);
void write_fits_json(const Fits& fits, const Sink& sink);
void write_fits_csv(const Fits& fits, const Sink& sink);

// Writes one plan's fits as they come, in order. The first part settles the columns, and the last
// has the figures over all groups, but for their summary.
using PartWriter = std::function<void(const Fits& part, bool is_last)>;
PartWriter json_in_parts(const Sink& sink);
PartWriter csv_in_parts(const Sink& sink);
// Empty for a table, whose layout depends on all its rows.
PartWriter writer_in_parts(Format format, const Sink& sink);

}  // namespace nestim
