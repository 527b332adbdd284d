#include <algorithm>

#include <nestim/model/naming.hpp>
#include <nestim/model/problem/levels.hpp>

namespace nestim {

std::size_t coefficient_named(const Layout& layout, std::string_view typed) {
  const std::vector<Coefficient>& all = layout.coefficients;
  auto found = std::ranges::find(all, typed, &Coefficient::name);
  if (found == all.end() && typed.find(',') != std::string_view::npos)
    found = std::ranges::find(all, between_commas(typed),
                              [](const Coefficient& each) { return between_commas(each.name); });
  return static_cast<std::size_t>(found - all.begin());
}

}  // namespace nestim
