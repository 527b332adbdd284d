#include <algorithm>

#include <nestim/model/problem/typed_density.hpp>
#include <nestim/sdk/plugin.hpp>

namespace nestim {
namespace {

nestim_status typed_rows(void* /*context*/, std::uint32_t function, const nestim_block* block,
                         std::uint32_t /*order*/, double* columns) {
  if (function != NESTIM_LOG_PDF) return NESTIM_UNSUPPORTED;
  std::copy_n(block->parameters[0], block->rows, columns);
  std::fill_n(columns + block_rows, block->rows, 1);
  std::fill_n(columns + 2 * block_rows, block->rows, 0);
  return NESTIM_OK;
}

constexpr nestim_parameter typed_parameter{"log_density", NESTIM_SHAPE, -infinity, infinity};
constexpr nestim_distribution typed_table{.size = sizeof(nestim_distribution),
                                          .parameter_count = 1,
                                          .parameter_size = sizeof(nestim_parameter),
                                          .parameters = &typed_parameter,
                                          .rows = typed_rows};
constexpr nestim_plugin typed_entry{.abi_version = NESTIM_ABI_VERSION,
                                    .size = sizeof(nestim_plugin),
                                    .kind = NESTIM_KIND_DISTRIBUTION,
                                    .name = "log_density",
                                    .summary = "",
                                    .functions = &typed_table};

}  // namespace

Distribution typed_density() {
  static const Library library{.entry = &typed_entry, .level = CpuLevel::baseline};
  return {typed_entry.name, library, typed_table};
}

}  // namespace nestim
