#include <cmath>
#include <limits>
#include <set>
#include <utility>

#include <fmt/format.h>

#include <nestim/plan/field.hpp>
#include <nestim/support/error.hpp>
#include <nestim/support/labels.hpp>

namespace nestim {
namespace {

using Kind = Node::Kind;

std::string describe(const Node& node) {
  switch (node.kind) {
    case Kind::table:
      return "a table";
    case Kind::list:
      return "a list";
    case Kind::date:
      return "a date";
    case Kind::text:
      return fmt::format("the text \"{}\"", node.text);
    default:
      return node.text;
  }
}

std::string as_example(std::string_view example) {
  return example.empty() ? "" : fmt::format("For example, {}", example);
}

}  // namespace

void Field::fail(std::string_view fault, std::string_view remedy) const {
  throw Error(node_->place, fmt::format("{} {}", path_, fault), remedy);
}

void Field::wrong_type(std::string_view wanted, std::string_view remedy) const {
  fail(fmt::format("must be {}, not {}", wanted, describe(*node_)), remedy);
}

Field Field::child(const Node& node) const {
  return {node, path_.empty() ? node.key : fmt::format("{}.{}", path_, node.key)};
}

bool Field::is_number() const { return node_->kind == Kind::integer || node_->kind == Kind::real; }

// A number in quotes is a mistake, not a name.
bool Field::is_name() const {
  return node_->kind == Kind::text && std::isnan(number_in(node_->text));
}

bool Field::is_scalar() const {
  return is_number() || node_->kind == Kind::text || node_->kind == Kind::boolean;
}

void Field::expect(PlanSection section, std::string_view example) const {
  if (node_->kind != Kind::table) wrong_type("a table", as_example(example));
  check_keys(*node_, section);
}

std::optional<Field> Field::find(std::string_view key) const {
  if (const Node* found = node_->find(key)) return child(*found);
  return std::nullopt;
}

Field Field::require(std::string_view key, std::string_view remedy) const {
  if (auto found = find(key)) return *found;
  fail(fmt::format("needs the key '{}'", key), remedy);
}

void Field::exclude(std::string_view key, std::initializer_list<std::string_view> others,
                    std::string_view remedy) const {
  const auto first = find(key);
  if (!first) return;
  for (const std::string_view other : others)
    if (const auto second = find(other))
      (second->node_->from_flag ? *second : *first)
          .fail(fmt::format("cannot go with '{}'", second->node_->from_flag ? key : other), remedy);
}

void Field::limit_children(std::size_t most) const {
  if (node_->children.size() > most)
    fail(fmt::format("has {} entries, and the limit is {}", node_->children.size(), most));
}

std::vector<Field> Field::entries(std::string_view example, std::size_t most) const {
  if (node_->kind != Kind::table) wrong_type("a table", as_example(example));
  limit_children(most);
  std::vector<Field> fields;
  for (const Node& node : node_->children) {
    if (node.key.empty()) fail("has a key with no name");
    fields.push_back(child(node));
  }
  return fields;
}

std::vector<Field> Field::items(std::size_t most) const {
  if (node_->kind != Kind::list) return {*this};
  limit_children(most);
  std::vector<Field> fields;
  fields.reserve(node_->children.size());
  for (const Node& node : node_->children)
    fields.emplace_back(node, fmt::format("{}.{}", path_, fields.size()));
  return fields;
}

std::string Field::text() const {
  if (node_->kind != Kind::text && !(node_->from_flag && is_scalar())) wrong_type("text in quotes");
  if (node_->text.empty()) fail("is empty");
  if (node_->text.find('\0') != std::string::npos) fail("holds a null character");
  return node_->text;
}

std::string Field::text(std::string_view key) const {
  const auto field = find(key);
  return field ? field->text() : "";
}

std::vector<std::string> Field::names() const {
  std::vector<std::string> found;
  std::set<std::string> seen;
  for (const Field& item : items()) {
    found.push_back(item.text());
    if (!seen.insert(found.back()).second) fail(fmt::format("has '{}' twice", found.back()));
  }
  return found;
}

std::string Field::label() const {
  if (!is_scalar()) wrong_type("a number or text");
  return node_->kind == Kind::text ? text() : node_->text;
}

bool Field::boolean() const {
  if (node_->kind != Kind::boolean) wrong_type("true or false");
  return node_->text == "true";
}

double Field::bound() const {
  if (!is_number() || std::isnan(node_->real)) wrong_type("a number");
  return node_->real;
}

double Field::number() const {
  if (std::isinf(bound())) wrong_type("a finite number");
  return node_->real;
}

std::size_t Field::count(std::size_t least, std::size_t most) const {
  constexpr double exact_integers = 0x1p53;
  std::int64_t value = -1;
  if (node_->kind == Kind::integer) value = node_->integer;
  if (node_->kind == Kind::real && std::abs(node_->real) <= exact_integers &&
      node_->real == std::floor(node_->real))
    value = static_cast<std::int64_t>(node_->real);
  if (std::cmp_less(value, least) || std::cmp_greater(value, most))
    wrong_type(fmt::format("a whole number from {} to {}", least, most));
  return static_cast<std::size_t>(value);
}

std::variant<double, std::string> Field::number_or_label() const {
  if (is_number()) return number();
  return label();
}

Bounds read_bounds(const Field& table) {
  constexpr double endless = std::numeric_limits<double>::infinity();
  Bounds bounds;
  if (const auto lower = table.find("lower")) bounds.lower = lower->bound();
  if (const auto upper = table.find("upper")) bounds.upper = upper->bound();
  const double lower = bounds.lower.value_or(-endless);
  const double upper = bounds.upper.value_or(endless);
  if (lower >= upper)
    table.fail(fmt::format("has lower = {}, which is not below upper = {}", lower, upper),
               lower > upper ? "Swap them, or correct one."
                             : "Widen the range. A parameter is held at one value by 'fixed'.");
  return bounds;
}

}  // namespace nestim
