#include <algorithm>

#include <fmt/format.h>

#include <nestim/plan/figure_kinds.hpp>
#include <nestim/plan/sections.hpp>
#include <nestim/support/names.hpp>

namespace nestim {
namespace {

std::string word_among(const Field& field, const std::vector<std::string>& words) {
  const std::string typed = field.text();
  const auto found = std::ranges::find(words, lower_case(typed));
  if (found == words.end())
    field.fail(fmt::format("cannot be '{}'", typed), suggestion(typed, words));
  return *found;
}

Entries<std::string> texts_by_name(const std::optional<Field>& table, std::string_view example) {
  Entries<std::string> texts;
  if (table)
    for (const Field& entry : table->entries(example))
      texts.emplace_back(entry.key(), entry.text());
  return texts;
}

std::vector<std::string> labels_to_draw(const Field& list) {
  std::vector<std::string> labels;
  for (const Field& item : list.items()) {
    if (item.node().kind == Node::Kind::list)
      item.fail("is a list within a list",
                R"(Name the columns: groups = { id = [1, 2], condition = "speed" })");
    labels.push_back(item.label());
  }
  if (labels.empty()) list.fail("is empty", "Give a label, or a list of labels.");
  return labels;
}

}  // namespace

FiguresPlan read_figures(const Field& figures) {
  figures.expect(PlanSection::figures);
  FiguresPlan plan{texts_by_name(figures.find("titles"), R"(titles = { conc = "Concentration" })"),
                   texts_by_name(figures.find("units"), R"(units = { conc = "µM" })")};
  if (const auto scales = figures.find("scales"))
    for (const Field& entry : scales->entries(R"(scales = { conc = "log" })"))
      plan.is_logarithmic.emplace_back(entry.key(), word_among(entry, {"linear", "log"}) == "log");
  if (const auto groups = figures.find("groups")) {
    if (groups->node().kind == Node::Kind::table) {
      for (const Field& entry : groups->entries(""))
        plan.groups.emplace_back(entry.key(), labels_to_draw(entry));
    } else {
      plan.groups.emplace_back("", labels_to_draw(*groups));
    }
  }
  if (const auto show = figures.find("show")) {
    const std::vector<std::string> kinds(figure_kinds.begin(), figure_kinds.end());
    for (const Field& item : show->items(kinds.size()))
      plan.show.push_back(word_among(item, kinds));
    if (plan.show.empty()) show->fail("is empty", suggestion("", kinds));
  }
  return plan;
}

}  // namespace nestim
