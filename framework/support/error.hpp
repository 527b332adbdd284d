#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

namespace nestim {

// A mistake in what the user gave: a plan, a flag, a data file or a plugin.
// what() reads "place: cause", then the remedy on a line of its own.
class Error : public std::runtime_error {
 public:
  // `place` is "file:line", a file or a flag. It and `remedy` may be empty.
  Error(std::string_view place, std::string_view cause, std::string_view remedy = {});

  const std::string& place() const { return parts_->place; }
  const std::string& cause() const { return parts_->cause; }
  const std::string& remedy() const { return parts_->remedy; }

 private:
  struct Parts {
    std::string place, cause, remedy;
  };
  std::shared_ptr<const Parts> parts_;  // so that copying cannot throw
};

}  // namespace nestim
