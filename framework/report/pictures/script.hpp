// A figure as commands for gnuplot, which runs a shell for backquotes. So the commands hold only
// numbers and fixed words: each piece of text is a number between two @, to be filled in later.
#pragma once

#include <nestim/report/pictures/figure.hpp>

namespace nestim {

struct Script {
  std::string commands;  // they write one SVG document to standard output
  std::vector<std::string> texts;
  double width = 0, height = 0;
};

Script script_of(const Figure& figure);

}  // namespace nestim
