#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include <nestim/report/pictures/placing.hpp>
#include <nestim/report/pictures/script.hpp>
#include <nestim/support/text.hpp>

namespace nestim {
namespace {

// Lengths are in pixels.
constexpr double letter = 6.9, digit = 7.7;  // in the wider fonts that a browser falls back on
constexpr double legend_line = 18, legend_sample = 34;
constexpr double above_plot = 10, above_titled_plot = 26, below_plot = 46;
constexpr double beside_plot = 18, beside_relief = 78;

constexpr double symbol_size = 0.6;

// Every plot spans the unit square, so no range is too large, too small or empty for gnuplot.
constexpr std::string_view house_style = R"(set xrange [0:1]
set yrange [0:1]
set border 3 lc rgb '#444444'
set tics out nomirror scale 0.5 textcolor rgb '#444444'
set grid back lt 1 lc rgb '#ececec'
set key Left reverse samplen 2
set clip two
set palette defined (0 '#fde725', 1 '#5ec962', 2 '#21918c', 3 '#3b528b', 4 '#440154')
set multiplot
)";

double width_of(std::string_view text) { return letter * static_cast<double>(display_width(text)); }

std::string cut_to(double pixels, std::string_view text) {
  std::string shown = printable(text);
  if (width_of(shown) <= pixels) return shown;
  std::size_t end = 0;
  while (width_of(shown.substr(0, end)) < pixels - 2 * letter)
    end += first_character(std::string_view(shown).substr(end)).bytes;
  return shown.substr(0, end) + "…";
}

std::string style_of(const Series& series, bool has_sizes = false) {
  const Pen& pen = series.pen;
  const auto dots = [&](int type) {
    return fmt::format("points pt {} ps {} lw 1.5 lc rgb '#{:02x}{:06x}'", type,
                       has_sizes ? "variable" : fmt::format("{:.2f}", symbol_size * pen.weight),
                       std::lround(255 * (1 - pen.opacity)), pen.colour);
  };
  constexpr auto dashes =
      std::to_array<std::string_view>({"solid", "(8,6)", "(2,5)", "(10,5,2,5)"});
  // A disc, a square and a diamond. Triangles are kept for censored values.
  constexpr std::array shapes{7, 5, 13};
  switch (series.mark) {
    case Mark::dots:
      return dots(shapes[pen.shape % shapes.size()]);
    case Mark::rings:
      return dots(shapes[pen.shape % shapes.size()] - 1);
    case Mark::rising:
      return dots(8);
    case Mark::falling:
      return dots(10);
    case Mark::crosses:
      return dots(2);
    case Mark::line:
    case Mark::error_bars:
      return fmt::format("lines lw {:.2f} dt {} lc rgb '#{:02x}{:06x}'", 1.7 * pen.weight,
                         dashes[pen.dashes % dashes.size()], std::lround(255 * (1 - pen.opacity)),
                         pen.colour);
    default:
      return fmt::format("filledcurves closed fc rgb '#{:06x}' fs transparent solid {:.2f} {}",
                         pen.colour, pen.opacity,
                         series.mark == Mark::bars ? "border lc rgb '#a0a0a0' lw 0.6" : "noborder");
  }
}

// Contours are equally far apart in colour: this is the number of those below, with a fraction.
double shade_of(double height, const std::vector<double>& contours) {
  const auto above = std::ranges::upper_bound(contours, height);
  if (above == contours.begin()) return 0;
  if (above == contours.end()) return static_cast<double>(contours.size() - 1);
  return static_cast<double>(above - contours.begin()) - (*above - height) / (*above - above[-1]);
}

class Writer {
 public:
  explicit Writer(const Figure& figure)
      : figure_(figure), columns_(std::min(figure.columns, figure.plots.size())) {
    script_.width = static_cast<double>(columns_) * figure.plot_width;
    lay_out_legend();
    script_.height = legend_height_ +
                     static_cast<double>(row_of(figure.plots.size() - 1) + 1) * figure.plot_height;
  }

  Script write() {
    say(
        fmt::format("reset\nset terminal svg size {},{} dynamic noenhanced rounded "
                    "font 'Helvetica,Arial,sans-serif,12'\n{}",
                    script_.width, script_.height, house_style));
    for (std::size_t index = 0; index < figure_.plots.size(); ++index) write_plot(index);
    say("unset multiplot\nunset output");
    return std::move(script_);
  }

 private:
  struct Entry {
    std::vector<const Series*> marks;  // that share a label
    Xy place;
  };

  void say(std::string_view line) { script_.commands.append(line) += '\n'; }
  std::size_t row_of(std::size_t index) const { return index / columns_; }

  std::string text(std::string_view words, double room = 400) {
    script_.texts.push_back(cut_to(room, words));
    return fmt::format("'@{}@'", script_.texts.size() - 1);
  }
  // From the top left corner.
  std::string on_screen(Xy place) const {
    return fmt::format("screen {:.5f},{:.5f}", place.x / script_.width,
                       1 - place.y / script_.height);
  }
  void label(std::string_view words, Xy place, double room, std::string_view manner = "") {
    if (words.empty()) return;
    say(fmt::format("set label {} at {} center {}", text(words, room), on_screen(place), manner));
  }

  double room_in_legend() const { return std::min(script_.width - 100, 320.0); }
  void lay_out_legend() {
    constexpr double indent = 20;
    Xy next{indent, 10};
    for (const Plot& plot : figure_.plots) {
      for (const Series& series : plot.series) {
        if (series.label.empty() || series.points.empty()) continue;
        const auto same = std::ranges::find(
            legend_, series.label, [](const Entry& entry) { return entry.marks[0]->label; });
        if (same != legend_.end()) {
          if (series.mark != Mark::error_bars &&
              std::ranges::count(same->marks, series.mark, &Series::mark) == 0)
            same->marks.push_back(&series);
          continue;
        }
        const double width = legend_sample + width_of(cut_to(room_in_legend(), series.label)) + 22;
        if (next.x > indent && next.x + width > script_.width)
          next = {indent, next.y + legend_line};
        legend_.push_back({{&series}, {next.x + legend_sample, next.y}});
        next.x += width;
        legend_height_ = next.y + legend_line / 2;
      }
    }
  }

  void write_ticks(std::string_view axis, const std::vector<Tick>& ticks, std::string_view offset) {
    std::string list;
    for (const Tick& tick : ticks)
      list += fmt::format("{}{} {:.5f}", list.empty() ? "" : ",", text(tick.label), tick.position);
    say(fmt::format("set {}tics ({}) offset {}", axis, list.empty() ? "'' 0" : list, offset));
  }

  // A gap between two slanted strokes, in an axis that runs `along`.
  void write_break(Xy place, Xy along) {
    if (std::isnan(place.x + place.y)) return;
    const auto stroke = [&](Xy middle, Xy half, std::string_view manner) {
      say(fmt::format("set arrow from {} to {} nohead front {}",
                      on_screen({middle.x - half.x, middle.y - half.y}),
                      on_screen({middle.x + half.x, middle.y + half.y}), manner));
    };
    stroke(place, {1.5 * along.x, 1.5 * along.y}, "lw 3 lc rgb '#ffffff'");
    for (const double side : {-3, 3})
      stroke({place.x + side * along.x, place.y + side * along.y},
             {2 + 3 * along.y, -2 - 3 * along.x}, "lc rgb '#444444'");
  }

  void write_frame(std::size_t index, const Scale& x, const Scale& y) {
    const Plot& plot = figure_.plots[index];
    const Xy corner{static_cast<double>(index % columns_) * figure_.plot_width,
                    legend_height_ + static_cast<double>(row_of(index)) * figure_.plot_height};
    const double top = corner.y + (plot.title.empty() ? above_plot : above_titled_plot);
    const double bottom = corner.y + figure_.plot_height - below_plot;
    std::vector<Tick> heights = y.ticks(bottom - top, false);
    for (Tick& tick : heights)
      tick.label = cut_to(std::max(figure_.plot_width / 3, 20 * letter), tick.label);
    double widest = 4 * letter;
    for (const Tick& tick : heights) widest = std::max(widest, width_of(tick.label));
    const double left = corner.x + widest * digit / letter + 36;
    const double right =
        corner.x + figure_.plot_width - (plot.relief ? beside_relief : beside_plot);
    say(fmt::format(
        "unset label\nunset arrow\nset lmargin at screen {:.5f}\nset rmargin at screen {:.5f}\n"
        "set tmargin at screen {:.5f}\nset bmargin at screen {:.5f}",
        left / script_.width, right / script_.width, 1 - top / script_.height,
        1 - bottom / script_.height));
    std::vector<Tick> across = x.ticks(right - left, true);
    if (!plot.x.labels.empty())
      for (Tick& tick : across)
        tick.label = cut_to(
            std::max((right - left) / static_cast<double>(across.size()), 5 * letter), tick.label);
    // A number that the edge has cut short would read as another.
    std::erase_if(across, [&](const Tick& tick) {
      return std::lerp(left, right, tick.position) + width_of(tick.label) / 2 >
             corner.x + figure_.plot_width;
    });
    write_ticks("x", across, "0,0.3");
    write_ticks("y", heights, "0.5,0");
    frame_size_ = {right - left, bottom - top};
    write_break({left + frame_size_.x * x.position_of_break(), bottom}, {1, 0});
    write_break({left, bottom - frame_size_.y * y.position_of_break()}, {0, 1});
    const Xy middle{(left + right) / 2, (top + bottom) / 2};
    label(plot.title, {middle.x, top - 12}, right - left + 20);
    label(plot.x.title, {middle.x, bottom + 33}, right - left + 30);
    label(plot.y.title, {corner.x + 12, middle.y}, bottom - top + 40, "rotate by 90");
    if (!plot.relief) return;
    say(fmt::format("set colorbox user origin {} size screen {:.5f},{:.5f} noborder",
                    on_screen({right + 10, bottom}), 10 / script_.width,
                    (bottom - top) / script_.height));
    label(plot.relief->title, {right + 66, middle.y}, bottom - top + 40, "rotate by 90");
  }

  std::string write_relief(const Relief& relief) {
    std::vector<Tick> ticks;
    ticks.reserve(relief.contours.size());
    for (const double contour : relief.contours)
      ticks.push_back({static_cast<double>(ticks.size()), tick_label(contour)});
    write_ticks("cb", ticks, "-0.6,0");
    say("$relief << END");
    write_grid(relief, [&](std::size_t i) { return shade_of(relief.heights[i], relief.contours); });
    say(
        fmt::format("END\nset cbrange [0:{}]\nset contour\nunset surface\n"
                    "set cntrparam levels incremental 1,1,{}\n"
                    "set table $contours\nsplot $relief\nunset table",
                    ticks.size() - 1, ticks.size() - 2));
    return ", $relief with image notitle, $contours with lines lw 0.7 lc rgb '#50ffffff' notitle" +
           write_cover(relief);
  }

  std::string write_cover(const Relief& relief) {
    if (relief.is_covered.empty()) return "";
    say("$cover << END");
    write_grid(relief, [&](std::size_t i) { return relief.is_covered[i] ? 255.0 : 0.0; });
    say("END");
    return ", $cover using 1:2:(190):(190):(190):3 with rgbalpha notitle";
  }

  void write_grid(const Relief& relief, const auto& value_at) {
    const auto last = static_cast<double>(relief.side - 1);
    for (std::size_t i = 0; i < relief.heights.size(); ++i) {
      const std::size_t row = i / relief.side;
      say(fmt::format("{:.6f} {:.6f} {:.3f}", static_cast<double>(i % relief.side) / last,
                      static_cast<double>(row) / last, value_at(i)));
      if ((i + 1) % relief.side == 0) say("");
    }
  }

  // Gives what to add to the plot command.
  std::string write_series(const Series& series, const Scale& x, const Scale& y) {
    const bool is_filled = series.mark == Mark::area || series.mark == Mark::bars;
    constexpr double reach = 100;
    std::vector<Xy> places;
    if (series.mark == Mark::error_bars) {
      places = strokes_of_bars(series, x, y, frame_size_);
    } else {
      for (const Xy& point : series.points)
        places.push_back(is_filled ? Xy{x.position_within(point.x), y.position_within(point.y)}
                                   : Xy{x.position(point.x), y.position(point.y)});
    }
    std::string rows;
    bool is_seen = false;
    for (std::size_t i = 0; i < places.size(); ++i) {
      const Xy place = places[i];
      const double size =
          symbol_size * series.pen.weight * (series.sizes.empty() ? 1 : series.sizes[i]);
      if (std::isfinite(place.x + place.y)) {
        rows += fmt::format("{:.4f} {:.4f} {:.2f}\n", std::clamp(place.x, -reach, 1 + reach),
                            std::clamp(place.y, -reach, 1 + reach), size);
        is_seen = true;
      } else if (!is_filled && !rows.ends_with("\n\n")) {
        rows += '\n';
      }
    }
    if (!is_seen) return "";
    say(fmt::format("$series{} << END\n{}END", ++blocks_, rows));
    const bool has_sizes = !series.sizes.empty();
    return fmt::format(", $series{} using 1:2{} with {} notitle", blocks_, has_sizes ? ":3" : "",
                       style_of(series, has_sizes));
  }

  void write_plot(std::size_t index) {
    const Plot& plot = figure_.plots[index];
    const Scale x = scale_along(plot.x, plot, &Xy::x);
    const Scale y = scale_along(plot.y, plot, &Xy::y);
    write_frame(index, x, y);
    std::string command = "plot -1 notitle";  // out of sight, for a plot with nothing in it
    if (plot.relief) command += write_relief(*plot.relief);
    command += write_series(guides_of(plot, x), x, y);
    for (const Series& series : plot.series) command += write_series(series, x, y);
    if (index == 0)
      for (const auto& [marks, place] : legend_)
        for (const Series* series : marks)
          command += fmt::format(", keyentry with {} title {} at {}", style_of(*series),
                                 series == marks[0] ? text(series->label, room_in_legend()) : "' '",
                                 on_screen(place));
    say(command);
  }

  const Figure& figure_;
  std::size_t columns_;
  std::vector<Entry> legend_;
  double legend_height_ = 0;
  Xy frame_size_;  // of the plot being written
  std::size_t blocks_ = 0;
  Script script_;
};

}  // namespace

Script script_of(const Figure& figure) { return Writer(figure).write(); }

}  // namespace nestim
