// One value of a plan, read as the type that its key calls for.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <nestim/plan/keys.hpp>
#include <nestim/plan/node.hpp>

namespace nestim {

// Every reader throws an Error that names the key and its place if the value does not suit.
class Field {
 public:
  Field(const Node& node, std::string path) : node_(&node), path_(std::move(path)) {}

  const Node& node() const { return *node_; }
  const std::string& key() const { return node_->key; }
  // Throws "PLACE: PATH FAULT".
  [[noreturn]] void fail(std::string_view fault, std::string_view remedy = {}) const;

  // A table with the keys of `section` alone. `example` shows one, should this be something else.
  void expect(PlanSection section, std::string_view example = {}) const;
  std::optional<Field> find(std::string_view key) const;
  Field require(std::string_view key, std::string_view remedy) const;
  // Throws if the table has `key` together with one of `others`.
  void exclude(std::string_view key, std::initializer_list<std::string_view> others,
               std::string_view remedy) const;
  // The entries of a table whose keys the user chooses.
  std::vector<Field> entries(std::string_view example, std::size_t most = SIZE_MAX) const;
  // The items of a list; any other value stands for a list of one.
  std::vector<Field> items(std::size_t most = SIZE_MAX) const;

  bool is_name() const;
  std::string text() const;                      // not empty
  std::string text(std::string_view key) const;  // empty if the table lacks the key
  std::vector<std::string> names() const;        // no two alike
  std::string label() const;                     // text, a number or a truth value, as text
  bool boolean() const;
  double bound() const;  // may be infinite
  double number() const;
  std::size_t count(std::size_t least, std::size_t most) const;
  std::variant<double, std::string> number_or_label() const;

 private:
  Field child(const Node& node) const;
  void limit_children(std::size_t most) const;
  bool is_number() const;
  bool is_scalar() const;
  [[noreturn]] void wrong_type(std::string_view wanted, std::string_view remedy = {}) const;

  const Node* node_;
  std::string path_;
};

// The keys `lower` and `upper` of a table, in order.
struct Bounds {
  std::optional<double> lower, upper;
};
Bounds read_bounds(const Field& table);

}  // namespace nestim
