// Any bytes as a data file give a sound table or an Error. The first byte picks the plan's keys.
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>

#include <nestim/data/source.hpp>
#include <nestim/support/error.hpp>

#include "../data/scratch_file.hpp"

namespace {

nestim::FileFormat format_from(unsigned keys) {
  nestim::FileFormat format;
  if (keys & 1) format.skip = (keys >> 1) & 1;
  if (keys & 4) format.columns = {"a", "b"};
  if (keys & 8) format.separator = keys & 2 ? ' ' : ';';
  if (keys & 16) format.decimal = keys & 2 ? ',' : '.';
  return format;
}

void require_sound(const nestim::Table& table, const nestim::Selection& selection) {
  for (std::size_t row = 1; row < table.rows(); ++row)
    if (table.line_of(row) <= table.line_of(row - 1)) std::abort();
  for (const std::string& name : selection.numbers)
    for (const double value : table.numbers(name))
      if (std::isinf(value)) std::abort();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0) return 0;
  const nestim::ScratchFile file(std::string(data + 1, data + size));
  try {
    const auto source = nestim::open_file(file.path(), format_from(data[0]));
    nestim::Selection selection{.numbers = source->numeric_columns()};
    (data[0] & 32 ? selection.open_ends : selection.labels) = source->columns();
    if (data[0] & 64) selection.where = "a > 1 or b == 'c'";
    require_sound(source->read(selection).table, selection);
  } catch (const nestim::Error& error) {
    if (std::string_view(error.what()).find_first_of("\x1b\r") != std::string_view::npos)
      std::abort();
  }
  return 0;
}
