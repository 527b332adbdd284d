#include <algorithm>

#include <nestim/plan/figure_kinds.hpp>
#include <nestim/plan/plan.hpp>

namespace nestim {

bool FiguresPlan::shows(std::string_view kind, bool suits_model) const {
  const auto names = [&](std::string_view name) { return std::ranges::count(show, name) > 0; };
  return names(kind) || (suits_model && (show.empty() || names(usual_figures)));
}

std::string Plan::place(std::string_view path) const {
  while (true) {
    if (const auto found = places.find(path); found != places.end()) return found->second;
    if (path.empty()) return name;
    const std::size_t dot = path.rfind('.');
    path = path.substr(0, dot == std::string_view::npos ? 0 : dot);
  }
}

}  // namespace nestim
