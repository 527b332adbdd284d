#include <fmt/format.h>

#include <nestim/report/pictures/titles.hpp>

namespace nestim {
namespace {

template <class Value>
const Value* setting_of(const Entries<Value>& entries, std::string_view name) {
  const Value* own = find_entry(entries, name);
  return own || !name.ends_with(']') ? own : find_entry(entries, name.substr(0, name.find('[')));
}

}  // namespace

std::string Titles::bare(std::string_view name) const {
  if (const std::string* own = find_entry(plan_.titles, name)) return *own;
  const std::string* title = setting_of(plan_.titles, name);
  return title ? fmt::format("{} {}", *title, name.substr(name.find('['))) : std::string(name);
}

std::string Titles::unit(std::string_view name) const {
  const std::string* unit = setting_of(plan_.units, name);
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

std::string Titles::levels(const LevelLabels& labels) const {
  std::string text;
  for (const auto& [column, label] : labels)
    text += (text.empty() ? "" : ", ") + level(column, label);
  return text;
}

std::string Titles::proportion(std::string_view name) const {
  const std::string* title = find_entry(plan_.titles, name);
  return title ? *title : fmt::format("{}, as a proportion", name);
}

Ruler Titles::ruler(std::string_view name, Ruler::Spacing usual) const {
  const bool* is_logarithmic = setting_of(plan_.is_logarithmic, name);
  if (!is_logarithmic) return {full(name), usual};
  return {full(name), *is_logarithmic ? Ruler::Spacing::logarithmic : Ruler::Spacing::linear};
}

}  // namespace nestim
