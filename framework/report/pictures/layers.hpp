// The figures of the reports as plain numbers, for any library that draws. Text is plain too, and
// may be a user's: it must not be read as markup.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <nestim/result/comparison.hpp>
#include <nestim/result/diagnostics.hpp>
#include <nestim/result/simulation.hpp>

namespace nestim {

// Coordinates are the data's own values, but on probability paper: there they are spaced already,
// and only the ticks tell the probabilities.
struct PictureAxis {
  std::string title;
  bool is_logarithmic = false;
  double lower = 0, upper = 1;
  std::vector<double> ticks{};
  std::vector<std::string> labels{};  // one for each tick
};

struct Layer {
  // A NaN breaks a line. Error bars are lines, and bands and bars are polygons.
  enum class Kind { line, points, polygon };
  enum class Symbol { circle, square, diamond, triangle_up, triangle_down, cross };

  Kind kind = Kind::line;
  std::vector<double> x{}, y{};
  std::string label{};   // for the legend, where layers that share it are one entry; may be empty
  std::string colour{};  // "#rrggbb"
  double opacity = 1;
  double weight = 1;  // of a line or a symbol, against the usual
  int dashes = 0;     // solid, dashed, dotted, dash-dotted
  Symbol symbol = Symbol::circle;
  bool is_open = false;         // a symbol that is not filled
  bool has_outline = false;     // a polygon with a thin grey one
  std::vector<double> sizes{};  // of each symbol, against `weight`; or none
};

// Heights on a grid, to be filled between contours, under the layers. Empty in most panels.
struct HeightMap {
  std::string title{};
  std::vector<double> x{}, y{};
  std::vector<double> heights{};   // x runs fastest; none is above the last contour, NaN is barred
  std::vector<double> contours{};  // rising from 0
};

struct PicturePanel {
  std::string title;
  PictureAxis x{}, y{};
  std::vector<Layer> layers{};  // the lowest first
  HeightMap map{};
};

// Panels in rows, under one legend.
struct Picture {
  std::string heading;  // of its section of the report, such as a group's labels
  std::string caption;
  std::string kind;  // its name in `show` of [figures]; may be empty
  std::size_t columns = 1;
  double panel_width = 0, panel_height = 0;  // in pixels, at 96 to the inch
  std::vector<PicturePanel> panels{};
};

std::vector<Picture> pictures_of(const Fits& fits, const Diagnostics& diagnostics);
std::vector<Picture> pictures_of(const Simulation& simulation);
std::vector<Picture> pictures_of(const Comparison& comparison);

}  // namespace nestim
