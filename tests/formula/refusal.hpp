#pragma once

#include <string>

#include <nestim/support/error.hpp>

namespace nestim::testing {

// The message of the Error that `action` throws; empty if it throws none.
std::string refusal(const auto& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

inline std::string repeated(const std::string& text, std::size_t times) {
  std::string all;
  for (std::size_t i = 0; i < times; ++i) all += text;
  return all;
}

}  // namespace nestim::testing
