// The results of `fit`, for people and for programs.
#pragma once

#include <nestim/report/writers/format.hpp>
#include <nestim/result/fit.hpp>

namespace nestim {

void write_fits(const Fits& fits, Format format, const Sink& sink);

void write_fits_table(const Fits& fits, const Sink& sink);
void write_fits_json(const Fits& fits, const Sink& sink);
void write_fits_csv(const Fits& fits, const Sink& sink);

}  // namespace nestim
