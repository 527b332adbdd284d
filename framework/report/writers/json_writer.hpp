// JSON written as it is made.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <nestim/report/writers/format.hpp>

namespace nestim {

// All is with the sink once the outermost object or list has ended.
class JsonWriter {
 public:
  enum class Layout { one_line, lines };

  explicit JsonWriter(Sink sink) : sink_(std::move(sink)) {}

  JsonWriter& begin_object(Layout layout = Layout::one_line) { return begin('{', '}', layout); }
  JsonWriter& begin_list(Layout layout = Layout::one_line) { return begin('[', ']', layout); }
  JsonWriter& end();

  JsonWriter& key(std::string_view name);
  JsonWriter& text(std::string_view value);
  JsonWriter& texts(std::span<const std::string> values);
  // The shortest digits that read back the same: a whole number has no point. Null if not finite.
  JsonWriter& number(double value);
  // Each under its name, in the object that is open.
  JsonWriter& figures(std::span<const NamedNumber> all) {
    for (const NamedNumber& figure : all) key(figure.name).number(figure.value);
    return *this;
  }
  JsonWriter& integer(std::uint64_t value);
  JsonWriter& boolean(bool value) { return literal(value ? "true" : "false"); }
  JsonWriter& null() { return literal("null"); }
  JsonWriter& text_or_null(std::string_view value) { return value.empty() ? null() : text(value); }

 private:
  struct Open {
    char closer;
    Layout layout;
    bool empty = true;
  };

  JsonWriter& begin(char opener, char closer, Layout layout);
  JsonWriter& literal(std::string_view written);
  void separate();
  void new_line();

  Sink sink_;
  std::string pending_;
  std::vector<Open> open_;
  bool after_key_ = false;
};

inline constexpr auto on_lines = JsonWriter::Layout::lines;

}  // namespace nestim
