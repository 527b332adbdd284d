#include <array>

#include <nestim/report/pictures/placing.hpp>

namespace nestim {

Scale scale_along(const Ruler& ruler, const Plot& plot, double Xy::*coordinate) {
  std::vector<double> values = ruler.reaches;
  for (const Series& series : plot.series)
    for (const Xy& point : series.points)
      if (series.sets_range) values.push_back(point.*coordinate);
  if (plot.baseline && coordinate == &Xy::y) values.push_back(*plot.baseline);
  return {ruler, values};
}

std::vector<Xy> strokes_of_bars(const Series& bars, const Scale& x, const Scale& y, Xy size) {
  constexpr std::size_t most_with_caps = 120;
  const double cap = bars.points.size() > 2 * most_with_caps ? 0 : 2.5;
  std::vector<Xy> strokes;
  for (std::size_t i = 0; i + 1 < bars.points.size(); i += 2) {
    const bool is_upright = bars.points[i].x == bars.points[i + 1].x;
    const Xy half = is_upright ? Xy{cap / size.x, 0} : Xy{0, cap / size.y};
    const auto place = [&](Xy end) {
      return is_upright ? Xy{x.position(end.x), y.position_within(end.y)}
                        : Xy{x.position_within(end.x), y.position(end.y)};
    };
    const std::array ends{place(bars.points[i]), place(bars.points[i + 1])};
    strokes.insert(strokes.end(), {ends[0], ends[1], {}});
    for (const Xy& end : ends)
      // A bar that leaves the plot has no end to mark.
      if (const double along = is_upright ? end.y : end.x; cap > 0 && along > 0 && along < 1)
        strokes.insert(strokes.end(),
                       {{end.x - half.x, end.y - half.y}, {end.x + half.x, end.y + half.y}, {}});
  }
  return strokes;
}

Series guides_of(const Plot& plot, const Scale& x) {
  Series guides{Mark::line, guide_pen};
  const double left = x.value_at(0);
  const double right = x.value_at(1);
  if (plot.baseline) guides.points = {{left, *plot.baseline}, {right, *plot.baseline}};
  if (plot.has_diagonal)
    guides.points.insert(guides.points.end(), {{}, {left, left}, {right, right}});
  return guides;
}

}  // namespace nestim
