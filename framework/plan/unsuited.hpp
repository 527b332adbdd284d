#pragma once

#include <string>
#include <utility>

#include <nestim/support/error.hpp>

namespace nestim {

// An entry of the plan asks for something that the model does not have. Where a plan has several
// models, it is left out for this one, and is a mistake only if it suits none.
class Unsuited : public Error {
 public:
  enum class Entry { parameter, derived, at, test, input, choice, sigma_x, response };

  Unsuited(Entry entry, std::string key, const Error& error)
      : Error(error), entry_(entry), key_(std::move(key)) {}

  Entry entry() const { return entry_; }
  // As written in its table.
  const std::string& key() const { return key_; }

 private:
  Entry entry_;
  std::string key_;
};

}  // namespace nestim
