#pragma once

#include <string>

#include <nestim/report/writers/format.hpp>
#include <nestim/result/fit.hpp>

namespace nestim {

// What was fitted to what, how the data were read, and what became of the rows.
void write_heading(const Fits& fits, std::size_t models, const Sink& sink);

// The same of a single model, without anything that depends on the rows.
std::string outline_in_words(const Outline& outline);

}  // namespace nestim
