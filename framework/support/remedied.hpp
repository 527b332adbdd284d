#pragma once

#include <nestim/support/error.hpp>

namespace nestim {

// The same error, with one more line of remedy.
inline Error remedied(const Error& error, const std::string& more) {
  return {error.place(), error.cause(),
          error.remedy().empty() ? more : error.remedy() + "\n  " + more};
}

}  // namespace nestim
