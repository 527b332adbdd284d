#pragma once

#include <nestim/report/writers/format.hpp>
#include <nestim/result/fit.hpp>

namespace nestim {

// What was fitted to what, how the data were read, and what became of the rows.
void write_heading(const Fits& fits, std::size_t models, const Sink& sink);

}  // namespace nestim
