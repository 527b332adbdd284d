#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <new>
#include <optional>

#include <utf8proc.h>

#include <nestim/support/unicode.hpp>

namespace nestim {
namespace {

std::optional<std::string> composed(std::string_view bytes) {
  if (is_ascii_text(bytes)) return std::string(bytes);
  if (bytes.find('\0') != std::string_view::npos) return std::nullopt;
  utf8proc_uint8_t* text = nullptr;
  const utf8proc_ssize_t size =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(bytes.data()), std::ssize(bytes),
                   &text, static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE));
  const std::unique_ptr<void, void (*)(void*)> owner(text, std::free);
  if (size == UTF8PROC_ERROR_NOMEM) throw std::bad_alloc();
  if (size < 0) return std::nullopt;
  return std::string(text, text + size);
}

}  // namespace

// Eight bytes at a time: taking 1 from a NUL sets its high bit.
bool is_ascii_text(std::string_view bytes) {
  for (std::uint64_t word = 0; bytes.size() >= sizeof word; bytes.remove_prefix(sizeof word)) {
    std::memcpy(&word, bytes.data(), sizeof word);
    if ((word | (word - 0x0101010101010101)) & 0x8080808080808080) return false;
  }
  return std::ranges::all_of(bytes, [](char c) { return static_cast<signed char>(c) > 0; });
}

bool is_utf8_text(std::string_view bytes) {
  return is_ascii_text(bytes) || composed(bytes).has_value();
}

std::string normal_form(std::string_view text) {
  if (std::optional<std::string> normal = composed(text)) return std::move(*normal);
  return std::string(text);
}

}  // namespace nestim
