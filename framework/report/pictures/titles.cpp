#include <fmt/core.h>

#include <nestim/report/pictures/titles.hpp>

namespace nestim {

std::string Titles::bare(std::string_view name) const {
  const std::string* title = find_entry(plan_.titles, name);
  return title ? *title : std::string(name);
}

std::string Titles::unit(std::string_view name) const {
  const std::string* unit = find_entry(plan_.units, name);
  return unit ? *unit : "";
}

std::string Titles::in_unit_of(std::string_view name, std::string_view quantity) const {
  const std::string measure = unit(name);
  return measure.empty() ? std::string(quantity) : fmt::format("{} ({})", quantity, measure);
}

std::string Titles::level(std::string_view name, std::string_view label) const {
  const std::string measure = unit(name);
  return fmt::format("{} = {}{}{}", bare(name), label, measure.empty() ? "" : " ", measure);
}

Ruler Titles::ruler(std::string_view name, Ruler::Spacing usual) const {
  const bool* is_logarithmic = find_entry(plan_.is_logarithmic, name);
  if (!is_logarithmic) return {full(name), usual};
  return {full(name), *is_logarithmic ? Ruler::Spacing::logarithmic : Ruler::Spacing::linear};
}

}  // namespace nestim
