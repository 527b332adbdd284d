#include "pictures.hpp"

#include <array>

namespace nestim::python {
namespace {

nb::dict dict_of(PictureAxis& axis) {
  nb::dict made;
  made["title"] = str_of(axis.title);
  made["is_logarithmic"] = axis.is_logarithmic;
  made["lower"] = axis.lower;
  made["upper"] = axis.upper;
  made["ticks"] = array_of(std::move(axis.ticks));
  made["labels"] = list_of(axis.labels);
  return made;
}

nb::dict dict_of(Layer& layer) {
  constexpr std::array kinds{"line", "points", "polygon"};
  nb::dict made;
  made["kind"] = kinds[static_cast<std::size_t>(layer.kind)];
  made["x"] = array_of(std::move(layer.x));
  made["y"] = array_of(std::move(layer.y));
  made["label"] = str_of(layer.label);
  made["colour"] = str_of(layer.colour);
  made["opacity"] = layer.opacity;
  made["weight"] = layer.weight;
  made["dashes"] = layer.dashes;
  made["symbol"] = static_cast<int>(layer.symbol);
  made["is_open"] = layer.is_open;
  made["has_outline"] = layer.has_outline;
  made["sizes"] = array_of(std::move(layer.sizes));
  return made;
}

nb::dict dict_of(HeightMap& map) {
  nb::dict made;
  made["title"] = str_of(map.title);
  made["x"] = array_of(std::move(map.x));
  made["y"] = array_of(std::move(map.y));
  made["heights"] = array_of(std::move(map.heights));
  made["contours"] = array_of(std::move(map.contours));
  return made;
}

nb::dict dict_of(PicturePanel& panel) {
  nb::list layers;
  for (Layer& layer : panel.layers) layers.append(dict_of(layer));
  nb::dict made;
  made["title"] = str_of(panel.title);
  made["x"] = dict_of(panel.x);
  made["y"] = dict_of(panel.y);
  made["layers"] = layers;
  made["map"] = dict_of(panel.map);
  return made;
}

}  // namespace

nb::list dicts_of(std::vector<Picture> pictures) {
  nb::list all;
  for (Picture& picture : pictures) {
    nb::list panels;
    for (PicturePanel& panel : picture.panels) panels.append(dict_of(panel));
    nb::dict made;
    made["heading"] = str_of(picture.heading);
    made["caption"] = str_of(picture.caption);
    made["kind"] = str_of(picture.kind);
    made["columns"] = picture.columns;
    made["panel_width"] = picture.panel_width;
    made["panel_height"] = picture.panel_height;
    made["panels"] = panels;
    all.append(made);
  }
  return all;
}

}  // namespace nestim::python
