#include <vector>

#include <nestim/registry/inversion.hpp>
#include <nestim/sdk/inversion.hpp>

namespace nestim {

nestim_status quantiles_from_cdf(const nestim_distribution& table, const nestim_block& block,
                                 double* quantiles) {
  std::vector<double> columns(column_count(table.parameter_count, 2) * block_rows);
  return detail::TableInverter(table, columns.data())
      .invert(block, quantiles, [](const nestim_block& /*rows*/, double* /*starts*/) {});
}

}  // namespace nestim
