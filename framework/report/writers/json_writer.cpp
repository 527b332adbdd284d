#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include <nestim/report/writers/json_writer.hpp>
#include <nestim/report/writers/numbers.hpp>
#include <nestim/support/text.hpp>

namespace nestim {
namespace {

constexpr std::size_t piece_size = 1U << 16U;

bool needs_care(char c) { return c < ' ' || c > '~' || c == '"' || c == '\\'; }

void append_escaped(std::string& to, std::string_view text) {
  while (true) {
    const auto plain =
        static_cast<std::size_t>(std::ranges::find_if(text, needs_care) - text.begin());
    to += text.substr(0, plain);
    text.remove_prefix(plain);
    if (text.empty()) return;
    const Character character = first_character(text);
    if (character.code == '"' || character.code == '\\')
      to += {'\\', text.front()};
    else if (!character.valid)
      to += "\\ufffd";
    else if (character.code < 0xA0)
      to += fmt::format("\\u{:04x}", static_cast<unsigned>(character.code));
    else
      to += text.substr(0, character.bytes);
    text.remove_prefix(character.bytes);
  }
}

}  // namespace

void JsonWriter::new_line() {
  pending_ += '\n';
  pending_.append(2 * open_.size(), ' ');
}

void JsonWriter::separate() {
  if (std::exchange(after_key_, false) || open_.empty()) return;
  const bool first = std::exchange(open_.back().empty, false);
  if (!first) pending_ += ',';
  if (open_.back().layout == Layout::lines)
    new_line();
  else if (!first)
    pending_ += ' ';
}

JsonWriter& JsonWriter::begin(char opener, char closer, Layout layout) {
  separate();
  pending_ += opener;
  open_.push_back({closer, layout});
  return *this;
}

JsonWriter& JsonWriter::end() {
  const Open ended = open_.back();
  open_.pop_back();
  if (ended.layout == Layout::lines && !ended.empty) new_line();
  pending_ += ended.closer;
  if (open_.empty()) pending_ += '\n';
  if (open_.empty() || pending_.size() >= piece_size) {
    sink_(pending_);
    pending_.clear();
  }
  return *this;
}

JsonWriter& JsonWriter::key(std::string_view name) {
  text(name);
  pending_ += ": ";
  after_key_ = true;
  return *this;
}

JsonWriter& JsonWriter::text(std::string_view value) {
  separate();
  pending_ += '"';
  append_escaped(pending_, value);
  pending_ += '"';
  return *this;
}

JsonWriter& JsonWriter::texts(std::span<const std::string> values) {
  begin_list();
  for (const std::string& value : values) text(value);
  return end();
}

JsonWriter& JsonWriter::number(double value) {
  return std::isfinite(value) ? literal(ExactNumber(value).text()) : null();
}

JsonWriter& JsonWriter::integer(std::uint64_t value) { return literal(std::to_string(value)); }

JsonWriter& JsonWriter::literal(std::string_view written) {
  separate();
  pending_ += written;
  return *this;
}

}  // namespace nestim
