#include <algorithm>
#include <cstdlib>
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

bool is_ascii_text(std::string_view bytes) {
  const auto is_ascii = [](std::string_view part) {
    unsigned char most = 0;  // less 1, which makes NUL the greatest
    for (const char c : part) most = std::max(most, static_cast<unsigned char>(c - 1));
    return most < 127;
  };
  constexpr std::size_t stretch = 256;  // a loop of known length, which a compiler puts in vectors
  for (; bytes.size() >= stretch; bytes.remove_prefix(stretch))
    if (!is_ascii({bytes.data(), stretch})) return false;
  return is_ascii(bytes);
}

bool is_utf8_text(std::string_view bytes) {
  return is_ascii_text(bytes) || composed(bytes).has_value();
}

std::string normal_form(std::string_view text) {
  if (std::optional<std::string> normal = composed(text)) return std::move(*normal);
  return std::string(text);
}

}  // namespace nestim
