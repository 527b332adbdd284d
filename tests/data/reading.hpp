// Reading a text as a data file, with the outcome as one string that is easy to compare.
#pragma once

#include <string>
#include <string_view>

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <nestim/data/source.hpp>
#include <nestim/support/error.hpp>

#include "scratch_file.hpp"

namespace nestim {

inline Extract read_text(std::string_view text, const Selection& selection,
                         const FileFormat& format = {}) {
  const ScratchFile file(text);
  return open_file(file.path(), format)->read(selection);
}

// Column after column, as in "1 2 | a b".
inline std::string contents(const Table& table) {
  std::string text;
  for (const std::string& name : table.names()) {
    text += text.empty() ? "" : " |";
    if (table.has_numbers(name)) {
      for (const double value : table.numbers(name)) text += fmt::format(" {}", value);
    } else {
      const Factor& factor = table.factor(name);
      for (const std::uint32_t code : factor.codes)
        text += " " + (code == Factor::missing ? "?" : factor.levels[code]);
    }
  }
  return text.substr(1);
}

// The contents, or the message of the Error.
inline std::string outcome(std::string_view text, const Selection& selection,
                           const FileFormat& format = {}) {
  try {
    return contents(read_text(text, selection, format).table);
  } catch (const Error& error) {
    return error.what();
  }
}

inline doctest::String said(const std::string& text) { return text.c_str(); }

inline const Selection just_x{.numbers = {"x"}};
inline const Selection x_and_y{.numbers = {"x", "y"}};
inline const Selection x_by_g{.numbers = {"x"}, .labels = {"g"}};

}  // namespace nestim

#define CHECK_SAYS(message, part) CHECK(nestim::said(message) == doctest::Contains(part))
