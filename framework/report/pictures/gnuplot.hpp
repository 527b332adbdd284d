// Draws figures with one run of gnuplot.
#pragma once

#include <span>

#include <nestim/report/pictures/figure.hpp>

namespace nestim {

struct Drawing {
  std::string svg;      // one element, whose ids no other drawing of the same call has
  double width;         // in pixels
  std::string version;  // of gnuplot
};

// Each figure must have a plot. Throws an Error if gnuplot is missing or fails.
std::vector<Drawing> draw(std::span<const Figure> figures);

}  // namespace nestim
