#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include <nestim/report/pictures/layers.hpp>
#include <nestim/report/pictures/pages.hpp>
#include <nestim/report/pictures/placing.hpp>
#include <nestim/support/text.hpp>

namespace nestim {
namespace {

// A ruler in the coordinates of a PictureAxis.
class Bearing {
 public:
  Bearing(const Ruler& ruler, const Plot& plot, double Xy::*coordinate)
      : ruler_(ruler), scale_(scale_along(ruler, plot, coordinate)) {}

  const Scale& scale() const { return scale_; }
  double at(double position) const {
    return is_paper() || std::isnan(position) ? position : scale_.value_at(position);
  }

  // An area ends at the edge of the plot, and any other mark that has no place is NaN.
  double of(double value, bool is_area) const {
    const double position = is_area ? scale_.position_within(value) : scale_.position(value);
    if (!std::isfinite(position)) return not_a_number;
    const bool is_moved = position != scale_.position(value) || (is_logarithmic() && value == 0);
    return is_paper() || is_moved ? at(position) : value;
  }

  PictureAxis axis(double pixels, bool side_by_side) const {
    PictureAxis axis{printable(ruler_.title), is_logarithmic(), at(0), at(1)};
    for (const Tick& tick : scale_.ticks(pixels, side_by_side)) {
      axis.ticks.push_back(at(tick.position));
      axis.labels.push_back(printable(tick.label));
    }
    return axis;
  }

 private:
  bool is_logarithmic() const { return ruler_.spacing == Ruler::Spacing::logarithmic; }
  bool is_paper() const { return is_probability_paper(ruler_.spacing); }

  const Ruler& ruler_;
  Scale scale_;
};

Layer styled_as(const Series& series) {
  using enum Layer::Symbol;
  constexpr int kinds_of_dashes = 4;
  constexpr std::array shapes{circle, square, diamond};
  const Pen& pen = series.pen;
  Layer layer{.kind = Layer::Kind::points,
              .label = printable(series.label),
              .colour = fmt::format("#{:06x}", pen.colour),
              .opacity = pen.opacity,
              .weight = pen.weight,
              .dashes = pen.dashes % kinds_of_dashes,
              .symbol = shapes[pen.shape % shapes.size()],
              .is_open = series.mark != Mark::dots,
              .has_outline = series.mark == Mark::bars,
              .sizes = series.sizes};
  if (series.mark == Mark::line || series.mark == Mark::error_bars) layer.kind = Layer::Kind::line;
  if (series.mark == Mark::area || series.mark == Mark::bars) layer.kind = Layer::Kind::polygon;
  if (series.mark == Mark::rising) layer.symbol = triangle_up;
  if (series.mark == Mark::falling) layer.symbol = triangle_down;
  if (series.mark == Mark::crosses) layer.symbol = cross;
  return layer;
}

Layer layer_of(const Series& series, const Bearing& x, const Bearing& y, Xy size) {
  Layer layer = styled_as(series);
  const bool is_area = layer.kind == Layer::Kind::polygon;
  const auto add = [&](double across, double up) {
    const bool is_placed = std::isfinite(across) && std::isfinite(up);
    if (is_area && !is_placed) return;
    layer.x.push_back(is_placed ? across : not_a_number);
    layer.y.push_back(is_placed ? up : not_a_number);
  };
  if (series.mark == Mark::error_bars) {
    for (const Xy& place : strokes_of_bars(series, x.scale(), y.scale(), size))
      add(x.at(place.x), y.at(place.y));
  } else {
    for (const Xy& point : series.points) add(x.of(point.x, is_area), y.of(point.y, is_area));
  }
  return layer;
}

HeightMap map_of(const Relief& relief, const Bearing& x, const Bearing& y) {
  HeightMap map{.title = printable(relief.title), .contours = relief.contours};
  for (std::size_t i = 0; i < relief.side; ++i) {
    const double position = static_cast<double>(i) / static_cast<double>(relief.side - 1);
    map.x.push_back(x.at(position));
    map.y.push_back(y.at(position));
  }
  for (std::size_t i = 0; i < relief.heights.size(); ++i) {
    const double height = std::fmax(0, std::fmin(relief.heights[i], relief.contours.back()));
    map.heights.push_back(!relief.is_covered.empty() && relief.is_covered[i] ? not_a_number
                                                                             : height);
  }
  return map;
}

PicturePanel panel_of(const Plot& plot, const Figure& figure) {
  constexpr Xy margins{90, 70};  // in pixels, for ticks and titles
  const Xy size{figure.plot_width - margins.x, figure.plot_height - margins.y};
  const Bearing x(plot.x, plot, &Xy::x);
  const Bearing y(plot.y, plot, &Xy::y);
  PicturePanel panel{printable(plot.title), x.axis(size.x, true), y.axis(size.y, false)};
  const auto add = [&](const Series& series) {
    if (Layer layer = layer_of(series, x, y, size); !layer.x.empty())
      panel.layers.push_back(std::move(layer));
  };
  add(guides_of(plot, x.scale()));
  for (const Series& series : plot.series) add(series);
  if (plot.relief) panel.map = map_of(*plot.relief, x, y);
  return panel;
}

std::vector<Picture> pictures_on(const Page& page) {
  std::vector<Picture> pictures;
  for (const Section& section : page.sections)
    for (const Figure& figure : section.figures) {
      Picture& picture = pictures.emplace_back(Picture{
          section.heading == plain_heading ? "" : printable(section.heading),
          printable(figure.caption), figure.kind, std::min(figure.columns, figure.plots.size()),
          figure.plot_width, figure.plot_height});
      for (const Plot& plot : figure.plots) picture.panels.push_back(panel_of(plot, figure));
    }
  return pictures;
}

}  // namespace

std::vector<Picture> pictures_of(const Fits& fits, const Diagnostics& diagnostics) {
  return pictures_on(page_of(fits, diagnostics));
}

std::vector<Picture> pictures_of(const Simulation& simulation) {
  return pictures_on(page_of(simulation));
}

std::vector<Picture> pictures_of(const Comparison& comparison) {
  return pictures_on(page_of(comparison));
}

}  // namespace nestim
