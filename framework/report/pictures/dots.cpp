#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/format.h>

#include <nestim/report/pictures/dots.hpp>

namespace nestim {

void add_dots(Plot& plot, std::span<const Dot> dots, Pen pen, const std::string& label,
              const DotPlace& place) {
  if (dots.empty()) return;
  Series outliers{Mark::crosses, pen, {}, "most outlying"};
  pen = pen_for_dots(pen, dots.size());
  Series exact{Mark::dots, pen, {}, label};
  Pen of_triangles = pen;
  of_triangles.weight *= 1.5;  // to look as large as a dot
  Series above{Mark::rising, of_triangles, {}, "at least this"};
  Series below{Mark::falling, of_triangles, {}, "at most this"};
  Series middles{Mark::rings, pen, {}, "middle of a range"};
  Series strokes{Mark::line, {pen.colour, 0, 0.6, pen.opacity / 2}};
  Series bars{Mark::error_bars, {pen.colour, 0, 0.55, pen.opacity}};
  const auto [fewest, most] = std::ranges::minmax(dots, {}, &Dot::count);
  const double unit = std::max(fewest.count, most.count / 8);
  for (std::size_t i = 0; i < dots.size(); ++i) {
    const Dot& dot = dots[i];
    const auto at = [&](double y) { return place(dot, i, y); };
    const auto add = [&](Series& series, double y) {
      series.points.push_back(at(y));
      series.sizes.push_back(std::max(0.6, std::sqrt(dot.count / unit)));
    };
    if (dot.lower == dot.upper) {
      add(dot.is_outlier ? outliers : exact, dot.lower);
    } else if (std::isinf(dot.upper)) {
      add(above, dot.lower);
    } else if (std::isinf(dot.lower)) {
      add(below, dot.upper);
    } else if (!std::isnan(dot.lower)) {
      add(middles, std::midpoint(dot.lower, dot.upper));
      strokes.points.insert(strokes.points.end(), {at(dot.lower), at(dot.upper), {}});
    }
    if (!std::isnan(dot.bar.lower))
      bars.points.insert(bars.points.end(), {at(dot.bar.lower), at(dot.bar.upper)});
    if (const Xy middle = at(dot.lower); !std::isnan(dot.sigma_x))
      bars.points.insert(bars.points.end(),
                         {{middle.x - dot.sigma_x, middle.y}, {middle.x + dot.sigma_x, middle.y}});
  }
  plot.series.insert(plot.series.end(), {strokes, bars, middles, above, below, exact, outliers});
}

std::string remarks_on_dots(const Regression& regression) {
  const std::vector<Dot>& dots = regression.dots;
  std::string text;
  if (std::ranges::any_of(dots, [&](const Dot& dot) { return dot.count != dots[0].count; }))
    text += "Larger symbols count more units. ";
  if (dots.size() < regression.rows)
    text += fmt::format("Thinned to {} of {} rows: a spread of them, and the most outlying. ",
                        dots.size(), regression.rows);
  return text;
}

}  // namespace nestim
