#include <algorithm>
#include <charconv>
#include <span>

#include <fmt/format.h>

#include <nestim/plan/limits.hpp>
#include <nestim/plan/overrides.hpp>
#include <nestim/support/error.hpp>
#include <nestim/support/names.hpp>
#include <nestim/support/unicode.hpp>

namespace nestim {
namespace {

using Kind = Node::Kind;
using Path = std::span<const std::string>;

Node text_node(std::string text, const std::string& flag) {
  return {.kind = Kind::text, .place = flag, .text = std::move(text), .from_flag = true};
}

std::string_view trimmed(std::string_view text) {
  const std::size_t first = text.find_first_not_of(' ');
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(' ') + 1 - first);
}

// A dot in quotes or brackets, as in scale[0.5], is part of a name.
std::vector<std::string> split_key(std::string_view key) {
  std::vector<std::string> parts(1);
  bool quoted = false;
  bool bracketed = false;
  for (const char c : key) {
    if (c == '[' || c == ']') bracketed = c == '[';
    if (c == '"')
      quoted = !quoted;
    else if (c == '.' && !quoted && !bracketed)
      parts.emplace_back();
    else
      parts.back() += c;
  }
  return parts;
}

std::optional<std::size_t> as_index(std::string_view part) {
  std::size_t index = 0;
  const auto [end, error] = std::from_chars(part.begin(), part.end(), index);
  if (error != std::errc{} || end != part.end()) return std::nullopt;
  return index;
}

// Makes `node` the only child of a new table or list that takes its key.
void wrap(Node& node, Kind kind, std::string inner_key = {}) {
  Node outer{.kind = kind, .key = std::move(node.key), .place = node.place};
  node.key = std::move(inner_key);
  outer.children.push_back(std::move(node));
  node = std::move(outer);
}

class Editor {
 public:
  explicit Editor(const Override& change) : change_(change) {}

  void edit(Node& node, Path path) const {
    // One minimizer is also a chain of one, and a plugin's bare name a table that can take options.
    const bool is_chain = node.key == "minimizer" || node.key == "fallback";
    if (is_chain && node.kind != Kind::list && as_index(path.front())) wrap(node, Kind::list);
    if (is_chain && node.kind == Kind::list)
      for (Node& link : node.children)
        if (link.kind == Kind::text) wrap(link, Kind::table, "name");
    if (node.kind == Kind::text && (is_chain || node.key == "estimator" || node.key == "objective"))
      wrap(node, Kind::table, "name");
    if (node.kind == Kind::table && (node.key == "strategy" || node.key == "levels"))
      wrap(node, Kind::list);
    if (node.kind == Kind::table) return edit_table(node, path);
    if (node.kind == Kind::list) return edit_list(node, path);
    throw Error(change_.place,
                fmt::format("'{}' is a single value, so it has no '{}'", node.key, path.front()));
  }

 private:
  void edit_child(Node& parent, std::size_t index, Path rest) const {
    Node& child = parent.children[index];
    if (!rest.empty()) return edit(child, rest);
    if (!change_.value) {
      parent.children.erase(parent.children.begin() + static_cast<std::ptrdiff_t>(index));
      return;
    }
    std::string key = std::move(child.key);
    child = *change_.value;
    child.key = std::move(key);
  }

  void edit_table(Node& table, Path path) const {
    const auto index = static_cast<std::size_t>(
        std::ranges::find(table.children, path.front(), &Node::key) - table.children.begin());
    if (index == table.children.size()) {
      if (!change_.value) return;
      table.children.push_back({.key = path.front(), .place = change_.place});
    }
    edit_child(table, index, path.subspan(1));
  }

  void edit_list(Node& list, Path path) const {
    if (const auto index = as_index(path.front())) {
      if (*index == list.children.size() && change_.value)
        list.children.push_back({.place = change_.place});
      if (*index >= list.children.size())
        throw Error(change_.place, fmt::format("'{}' has no number {}", list.key, *index),
                    fmt::format("It has {}, counted from 0.", list.children.size()));
      return edit_child(list, *index, path.subspan(1));
    }
    std::vector<std::string> names;
    for (std::size_t i = 0; i < list.children.size(); ++i) {
      const Node* name = list.children[i].find("name");
      if (name && name->text == path.front()) return edit_child(list, i, path.subspan(1));
      if (name) names.push_back(name->text);
    }
    const bool is_setting = path.size() == 1 || path.front() == "estimator" ||
                            path.front() == "minimizer" || path.front() == "fallback" ||
                            path.front() == "levels" ||
                            (list.key == "model" && path.front() == "parameters");
    if (!is_setting)
      throw Error(change_.place, fmt::format("no {} is named '{}'", list.key, path.front()),
                  suggestion(path.front(), names));
    for (Node& item : list.children) edit(item, path);
  }

  const Override& change_;
};

}  // namespace

Override Override::assignment(std::string_view typed) {
  const std::size_t equals = typed.find('=');
  const std::string key(trimmed(typed.substr(0, equals)));
  const std::string place = fmt::format("--set {}", key);
  if (equals == std::string_view::npos)
    throw Error(place, "expected KEY=VALUE", "For example, --set parameters.shape.upper=5");
  const std::string_view written = trimmed(typed.substr(equals + 1));
  if (written.empty()) return {key, std::nullopt, place};

  std::optional<Node> value = parse_value(written, place);
  if (written.starts_with('[') || written.starts_with('{')) {
    if (!value)
      throw Error(place, fmt::format("{} is not a TOML value", written),
                  R"(Inside a list or a table, text needs quotes: 'data.by=["id", "day"]')");
  } else if (!value || value->kind == Kind::date) {
    value = text_node(std::string(written), place);
  } else if (value->kind != Kind::text) {
    value->text = written;
  }
  return {key, std::move(value), place};
}

Override Override::text(std::string key, std::string value, const std::string& flag) {
  return {std::move(key), text_node(std::move(value), flag), flag};
}

Override Override::list(std::string key, const std::vector<std::string>& values,
                        const std::string& flag) {
  Node items{.kind = Kind::list, .place = flag, .from_flag = true};
  for (const std::string& value : values)
    items.children.push_back(text_node(std::string(trimmed(value)), flag));
  return {std::move(key), std::move(items), flag};
}

void Override::apply(Node& plan) const {
  const std::vector<std::string> path = split_key(normal_form(key));
  if (path.size() > plan_limits::depth || std::ranges::any_of(path, &std::string::empty))
    throw Error(place, "this is not a key of a plan", "Keys look like parameters.shape.upper.");
  Editor(*this).edit(plan, path);
}

}  // namespace nestim
