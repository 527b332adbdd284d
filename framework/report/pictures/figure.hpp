// What to draw, in words that know neither statistics nor gnuplot. Text is plain, and may be a
// user's.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <nestim/result/xy.hpp>

namespace nestim {

// An area is the polygon through its points, and bars are an area with an outline. Error bars take
// their points in pairs, the lower end and then the upper.
enum class Mark { line, dots, rings, rising, falling, crosses, area, bars, error_bars };

struct Pen {
  std::uint32_t colour = 0;  // 0xRRGGBB
  int dashes = 0;            // 0 is solid
  double weight = 1;         // of a line or a dot, against the usual
  double opacity = 1;
  int shape = 0;  // of dots and rings: 0 is round
};

inline constexpr Pen data_pen{0x333333};
inline constexpr Pen guide_pen{0x777777, 1, 0.6};

// Okabe and Ito's colours, which the colour-blind can tell apart, and then the same with dashes.
Pen pen_number(std::size_t index);
// Levels differ in colour and in the shape of their dots, and the models of a level in dashes.
Pen pen_of_level(std::size_t level, std::size_t model = 0);
// Smaller and fainter, the more dots there are.
Pen pen_for_dots(Pen pen, std::size_t count);

struct Series {
  Mark mark = Mark::line;
  Pen pen{};
  std::vector<Xy> points{};  // one that is off the scale, such as NaN, breaks a line
  std::string label{};       // for the legend, where the marks that share it are laid together
  bool sets_range = true;
  std::vector<double> sizes{};  // of each point's symbol, against the pen's; or none
};

// The corners of a line that keeps each point's height until the next point.
std::vector<Xy> stepped(std::span<const Xy> points);
// The area between two lines. It leaves out their NaNs, and does not set the plot's range.
Series band_between(std::span<const Xy> lower, std::span<const Xy> upper, Pen pen,
                    std::string label = "");

struct Ruler {
  // The last four read in percent. A share is spaced evenly, a probability as normal quantiles are,
  // `weibull` as log(-log(1 - p)), and `logistic` as the log-odds.
  enum class Spacing { linear, logarithmic, probability, share, weibull, logistic };

  std::string title{};
  Spacing spacing = Spacing::linear;
  double lower = not_a_number, upper = not_a_number;  // NaN: whatever holds the series
  std::vector<double> ticks{};                        // empty: round numbers
  std::vector<double> reaches{};                      // values to hold besides the series
  std::vector<std::string> labels{};                  // for each of `ticks`; empty: its number
  double zero_at = not_a_number;  // where 0 stands on a logarithmic ruler, beyond a break
};

// Heights on a square grid that fills the plot, coloured and with contours.
struct Relief {
  std::string title;
  std::size_t side = 0;
  std::vector<double> heights;     // x runs fastest
  std::vector<double> contours;    // their heights, rising from 0
  std::vector<bool> is_covered{};  // in grey, for each height; or empty
};

struct Plot {
  std::string title{};
  Ruler x{}, y{};
  std::vector<Series> series{};
  std::optional<double> baseline{};  // a dashed line across, at this y
  bool has_diagonal = false;         // likewise where y = x
  std::optional<Relief> relief{};
};

// Plots in rows, under one legend.
struct Figure {
  std::string caption;
  std::vector<Plot> plots{};
  std::size_t columns = 3;
  double plot_width = 340, plot_height = 270;  // in pixels
  std::string kind{};                          // its name in `show` of [figures]
};

}  // namespace nestim
