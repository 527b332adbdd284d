#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>

#include <nestim/report/pictures/figure.hpp>

namespace nestim {

Pen pen_number(std::size_t index) {
  // Their yellow is left out: it is lost on white paper.
  constexpr auto colours = std::to_array<std::uint32_t>(
      {0x0072B2, 0xD55E00, 0x009E73, 0xCC79A7, 0xE69F00, 0x56B4E9, 0x000000});
  return {colours[index % colours.size()], static_cast<int>(index / colours.size())};
}

Pen pen_of_level(std::size_t level, std::size_t model) {
  Pen pen = pen_number(level);
  pen.dashes += static_cast<int>(model);
  pen.shape = static_cast<int>(level);
  return pen;
}

Pen pen_for_dots(Pen pen, std::size_t count) {
  pen.weight = count > 400 ? 0.55 : 1 - static_cast<double>(count) / 1200;
  pen.opacity = std::clamp(0.9 - static_cast<double>(count) / 700, 0.35, 0.9);
  return pen;
}

std::vector<Xy> stepped(std::span<const Xy> points) {
  std::vector<Xy> corners;
  for (const Xy& point : points) {
    if (!corners.empty()) corners.push_back({point.x, corners.back().y});
    corners.push_back(point);
  }
  return corners;
}

Series band_between(std::span<const Xy> lower, std::span<const Xy> upper, Pen pen,
                    std::string label) {
  Series band{Mark::area, pen, {}, std::move(label), false};
  const auto exists = [](const Xy& point) { return !std::isnan(point.x) && !std::isnan(point.y); };
  std::copy_if(lower.begin(), lower.end(), std::back_inserter(band.points), exists);
  std::copy_if(upper.rbegin(), upper.rend(), std::back_inserter(band.points), exists);
  return band;
}

}  // namespace nestim
