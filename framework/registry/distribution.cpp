#include <algorithm>

#include <fmt/core.h>

#include <nestim/registry/bisection.hpp>
#include <nestim/registry/distribution.hpp>
#include <nestim/sdk/plugin.hpp>
#include <nestim/support/error.hpp>

namespace nestim {
namespace {

bool is_location(const nestim_parameter& parameter) {
  return parameter.role == NESTIM_LOCATION || parameter.role == NESTIM_SHIFT;
}

}  // namespace

Distribution::Distribution(std::string spelling, const Library& library,
                           const nestim_distribution& table)
    : name(std::move(spelling)),
      library_(&library),
      table_(&table),
      ends_{SupportEnd{.value = -infinity}, SupportEnd{.value = infinity}} {
  if ((table.flags & NESTIM_POSITIVE) == 0) return;
  const bool is_shifted = table.parameters[0].role == NESTIM_SHIFT;
  ends_[0] = {.kind = is_shifted ? SupportEnd::Kind::parameter : SupportEnd::Kind::constant,
              .is_mode = (table.flags & NESTIM_FALLING) != 0};
}

bool Distribution::end_rows(Side /*side*/, const nestim_block& /*block*/, unsigned /*order*/,
                            double* /*columns*/) const {
  return false;  // no end of this ABI is a function
}

Contact Distribution::contact(Side side, const double* parameters) const {
  Contact contact = end(side).is_mode ? Contact::finite : Contact::zero;
  if (side == Side::upper || table_->pole_below == nullptr) return contact;
  for (std::size_t k = 0; k < table_->parameter_count; ++k) {
    if (parameters[k] < table_->pole_below[k]) return Contact::pole;
    if (parameters[k] == table_->pole_below[k]) contact = Contact::finite;
  }
  return contact;
}

bool Distribution::quantiles(const nestim_block& block, double* out) const {
  if (has_own_quantiles()) return succeeded(table_->quantile(&block, out));
  return has_cdf() && quantiles_by_bisection(*this, block, out);
}

void Distribution::require_as_prior(std::string_view place) const {
  if (table_->shifted != nullptr || std::ranges::any_of(parameters(), is_location)) return;
  throw Error(place, fmt::format("'{}' cannot be a prior", name),
              "A prior needs a location parameter, or a shifted form.");
}

// Moving x up is moving a location down. A family without one is given a shift of zero.
bool Distribution::log_pdf_in_x(double x, const double* parameters,
                                std::array<double, 3>& value_slope_curvature) const {
  const auto own = this->parameters();
  const auto location = std::ranges::find_if(own, is_location);
  const bool adds_shift = location == own.end();
  const nestim_distribution* table = adds_shift ? table_->shifted : table_;
  if (table == nullptr) return false;
  const double zero = 0;
  std::array<const double*, NESTIM_MAX_PARAMETERS> values{&zero};
  for (std::size_t k = 0; k < own.size(); ++k) values[k + (adds_shift ? 1 : 0)] = parameters + k;
  const nestim_block block{.rows = 1, .x = &x, .parameters = values.data()};
  std::array<double, column_count(NESTIM_MAX_PARAMETERS, 2) * block_rows> columns;
  if (!succeeded(table->rows(NESTIM_LOG_PDF, &block, 2, columns.data()))) return false;
  const auto k = adds_shift ? 0 : static_cast<std::size_t>(location - own.begin());
  value_slope_curvature = {columns[0], -columns[(1 + k) * block_rows],
                           columns[second_column(table->parameter_count, k, k) * block_rows]};
  return true;
}

}  // namespace nestim
