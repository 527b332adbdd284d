// The words after a command, sorted into flags and operands.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace nestim {

struct Flag {
  std::string_view name;   // without the dashes
  std::string_view value;  // what help calls its value; empty for a switch
  std::string_view help;
  char letter = '\0';
  bool repeats = false;

  std::string spelling() const { return "--" + std::string(name); }
};

class Arguments {
 public:
  // Throws an Error for a flag that is unknown, lacks its value, or is given twice.
  Arguments(const std::vector<std::string>& words, std::span<const Flag> flags);

  const std::vector<std::string>& operands() const { return operands_; }
  bool has(const Flag& flag) const { return !values(flag).empty(); }
  std::vector<std::string> values(const Flag& flag) const;
  std::optional<std::string> value(const Flag& flag) const;
  // The items of every use of the flag, split at commas.
  std::vector<std::string> list(const Flag& flag) const;
  std::optional<std::uint64_t> count(const Flag& flag, std::uint64_t least,
                                     std::uint64_t most) const;

 private:
  std::vector<std::pair<std::string, std::string>> given_;
  std::vector<std::string> operands_;
};

}  // namespace nestim
