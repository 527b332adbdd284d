// The tables and sentences of a terminal, as Markdown or LaTeX.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <nestim/report/writers/format.hpp>

namespace nestim {

// The paragraphs of prose, each on one line again.
std::vector<std::string> paragraphs_in(std::string_view text);

// Takes what is written for a terminal, and passes it on in that format. `sink` must outlive it.
Sink typeset(Format format, const Sink& sink);

}  // namespace nestim
