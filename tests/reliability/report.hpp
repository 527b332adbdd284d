// What the two sweep programs share: their arguments, and the lines by which two builds compare.
#pragma once

#include <set>

#include "product.hpp"

namespace nestim::reliability {

class CommandLine {
 public:
  // Throws for a flag that is not among `known`.
  CommandLine(int count, char** arguments, const std::set<std::string>& known);

  bool has(const std::string& flag) const { return flags_.contains(flag); }
  // The arguments that are no flags.
  std::string word(std::size_t index, const std::string& otherwise) const;
  std::vector<std::string> words_from(std::size_t index) const;

 private:
  std::set<std::string> flags_;
  std::vector<std::string> words_;
};

// Separated by tabs: the name, status, value, evaluations, microseconds and message, and then
// "name estimate std_error lower upper" for each parameter and derived quantity.
void print_record(const std::string& name, const TimedFit& timed, double value);

}  // namespace nestim::reliability
