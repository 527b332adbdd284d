#include <algorithm>
#include <utility>

#include <fmt/format.h>
#include <toml++/toml.h>

#include <nestim/plan/keys.hpp>
#include <nestim/plan/limits.hpp>
#include <nestim/plan/nesting_check.hpp>
#include <nestim/plan/node.hpp>
#include <nestim/plan/syntax_remedy.hpp>
#include <nestim/support/error.hpp>
#include <nestim/support/text.hpp>

namespace nestim {
namespace {

struct Origin {
  std::string name;
  bool is_flag;

  std::string place(std::size_t line) const {
    return is_flag ? name : fmt::format("{}:{}", name, line);
  }
  std::string place(const toml::source_region& region) const { return place(region.begin.line); }
};

void check_size(std::string_view text, const Origin& origin) {
  if (text.size() > plan_limits::bytes)
    throw Error(origin.name,
                fmt::format("a plan may have at most {} KiB", plan_limits::bytes / 1024),
                "Keep the data in a file of their own, and name it under [data].");
  if (const auto line = line_deeper_than(plan_limits::depth, text))
    throw too_deep(origin.place(*line));
}

void copy_scalar(const toml::node& from, Node& node) {
  if (const auto* text = from.as_string()) {
    node.kind = Node::Kind::text;
    node.text = text->get();
  } else if (const auto* integer = from.as_integer()) {
    node.kind = Node::Kind::integer;
    node.integer = integer->get();
    node.real = static_cast<double>(node.integer);
    node.text = std::to_string(node.integer);
  } else if (const auto* real = from.as_floating_point()) {
    node.kind = Node::Kind::real;
    node.real = real->get();
    node.text = fmt::format("{}", node.real);
  } else if (const auto* boolean = from.as_boolean()) {
    node.kind = Node::Kind::boolean;
    node.text = boolean->get() ? "true" : "false";
  } else {
    node.kind = Node::Kind::date;
  }
}

Node convert(const toml::node& from, const Origin& origin, std::size_t depth) {
  Node node{.place = origin.place(from.source()), .from_flag = origin.is_flag};
  if (depth > plan_limits::depth) throw too_deep(node.place);
  if (const auto* table = from.as_table()) {
    std::vector<std::pair<const toml::key*, const toml::node*>> entries;
    for (const auto& [key, value] : *table) entries.emplace_back(&key, &value);
    std::ranges::sort(entries, [](const auto& a, const auto& b) {
      return a.first->source().begin < b.first->source().begin;
    });
    for (const auto& [key, value] : entries) {
      node.children.push_back(convert(*value, origin, depth + 1));
      node.children.back().key = key->str();
    }
  } else if (const auto* list = from.as_array()) {
    node.kind = Node::Kind::list;
    for (const toml::node& item : *list) node.children.push_back(convert(item, origin, depth + 1));
  } else {
    copy_scalar(from, node);
  }
  return node;
}

std::string_view remedy_at(const toml::source_position& position, std::string_view fault,
                           std::string_view text) {
  const std::vector<std::string_view> lines = split(text, '\n');
  const std::string_view line = position.line - 1 < lines.size() ? lines[position.line - 1] : "";
  std::size_t offset = 0;
  for (std::size_t column = 1; column < position.column && offset < line.size(); ++column)
    offset += first_character(line.substr(offset)).bytes;
  return syntax_remedy(fault, line, offset);
}

}  // namespace

const Node* Node::find(std::string_view name) const {
  const auto found = std::ranges::find(children, name, &Node::key);
  return found == children.end() ? nullptr : &*found;
}

Node* Node::find(std::string_view name) {
  return const_cast<Node*>(std::as_const(*this).find(name));
}

Node parse_document(std::string_view text, const std::string& file) {
  const Origin origin{file, false};
  check_size(text, origin);
  try {
    Node root = convert(toml::parse(text), origin, 0);
    root.place = file;
    return root;
  } catch (const toml::parse_error& error) {
    std::string fault(error.description());
    if (fault.starts_with("Error")) fault[0] = 'e';
    throw Error(origin.place(error.source()), fault, remedy_at(error.source().begin, fault, text));
  }
}

std::optional<Node> parse_value(std::string_view text, const std::string& flag) {
  check_size(text, {flag, true});
  try {
    Node root = convert(toml::parse(fmt::format("value = {}", text)), {flag, true}, 0);
    if (root.children.size() != 1) return std::nullopt;
    return std::move(root.children.front());
  } catch (const toml::parse_error&) {
    return std::nullopt;
  }
}

}  // namespace nestim
