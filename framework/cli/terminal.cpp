#include <cstdio>

#include <nestim/cli/common_flags.hpp>
#include <nestim/cli/terminal.hpp>
#include <nestim/support/text.hpp>

namespace nestim {

void print_to_standard_output(std::string_view text) {
  OutputFile output("-");
  output.write(text);
  output.commit();
}

void print_notes(std::span<const std::string> notes, const Arguments& arguments) {
  if (arguments.has(flags::quiet)) return;
  for (const std::string& note : notes) print_to_standard_error(printable_lines("note: " + note));
}

void print_to_standard_error(std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stderr);
}

}  // namespace nestim
