#include <vector>

#include <fmt/format.h>

#include <nestim/registry/distribution.hpp>
#include <nestim/registry/inversion.hpp>
#include <nestim/sdk/plugin.hpp>
#include <nestim/support/error.hpp>

namespace nestim {
namespace {

SupportEnd support_end(const nestim_end& end, double unbounded) {
  using Kind = SupportEnd::Kind;
  static_assert(
      Kind{NESTIM_END_NONE} == Kind::none && Kind{NESTIM_END_CONSTANT} == Kind::constant &&
      Kind{NESTIM_END_PARAMETER} == Kind::parameter && Kind{NESTIM_END_FUNCTION} == Kind::function);
  if (end.kind == NESTIM_END_NONE) return {.value = unbounded};
  return {static_cast<Kind>(end.kind),
          end.value,
          end.parameter,
          (end.flags & NESTIM_END_IS_MODE) != 0,
          (end.flags & NESTIM_END_CLOSED) != 0,
          (end.flags & NESTIM_END_IS_ATOM) != 0};
}

}  // namespace

Distribution::Distribution(std::string spelling, const Library& library,
                           const nestim_distribution& table, std::shared_ptr<const void> owner)
    : name(std::move(spelling)),
      library_(&library),
      table_(&table),
      owner_(std::move(owner)),
      ends_{support_end(table.ends[NESTIM_LOWER], -infinity),
            support_end(table.ends[NESTIM_UPPER], infinity)} {}

// A plugin never calls the host back, so one buffer serves a thread. It allocates only to grow.
double* Distribution::thread_scratch(std::size_t size) {
  thread_local std::vector<double> scratch;
  if (scratch.size() < size) scratch.resize(size);
  return scratch.data();
}

double Distribution::data_default(std::size_t column) const {
  return table_->data_defaults == nullptr ? not_a_number : table_->data_defaults[column];
}

bool Distribution::shares(const nestim_block& block, double* columns) const {
  return !components().empty() && with_scratch(block, [&](const nestim_block* given) {
    return table_->shares(table_->context, given, columns);
  });
}

bool Distribution::is_out_of_order(std::size_t index, nestim_block one_row) const {
  one_row.scratch = thread_scratch(table_->scratch_size);
  return table_->is_out_of_order(table_->context, static_cast<std::uint32_t>(index), &one_row) != 0;
}

std::optional<Distribution> Distribution::shifted() const {
  if (table_->shifted == nullptr) return std::nullopt;
  return Distribution(std::string(shift_prefix) + name, *library_, *table_->shifted, owner_);
}

bool Distribution::end_rows(Side side, const nestim_block& block, unsigned order,
                            double* columns) const {
  if (end(side).kind != SupportEnd::Kind::function) return false;
  return with_scratch(block, [&](const nestim_block* given) {
    return table_->end_rows(table_->context, static_cast<std::uint32_t>(side), given, order,
                            columns);
  });
}

Contact Distribution::contact(Side side, const double* parameters) const {
  if (table_->contact == nullptr || end(side).kind == SupportEnd::Kind::none)
    return end(side).is_mode ? Contact::finite : Contact::zero;
  return static_cast<Contact>(
      table_->contact(table_->context, static_cast<std::uint32_t>(side), parameters));
}

bool Distribution::quantiles(const nestim_block& block, double* out) const {
  return has_quantiles() && with_scratch(block, [&](const nestim_block* given) {
           return has_own_quantiles() ? table_->quantile(table_->context, given, out)
                                      : quantiles_from_cdf(*table_, *given, out);
         });
}

bool Distribution::draw(const nestim_block& block, const nestim_random& random, double* out) const {
  if (!has_draw()) return false;
  return with_scratch(block, [&](const nestim_block* given) {
    return table_->draw(table_->context, given, &random, out);
  });
}

bool Distribution::log_pdf_in_x(const nestim_block& block, double* columns) const {
  if (!has_log_pdf_in_x()) return false;
  return with_scratch(block, [&](const nestim_block* given) {
    return table_->log_pdf_in_x(table_->context, given, columns);
  });
}

void Distribution::require_as_prior(std::string_view place) const {
  if (is_discrete() || !data().empty())
    throw Error(place, fmt::format("'{}' cannot be a prior", name),
                "A prior is a continuous density, which reads no column.");
  if (has_log_pdf_in_x()) return;
  throw Error(place, fmt::format("'{}' cannot be a prior", name),
              "A prior needs derivatives in x: add log_pdf_in_x to the plugin.");
}

bool Distribution::log_pdf_in_x(double x, const double* parameters,
                                std::array<double, 3>& value_slope_curvature) const {
  std::array<const double*, NESTIM_MAX_PARAMETERS> values;
  for (std::size_t k = 0; k < table_->parameter_count; ++k) values[k] = parameters + k;
  std::array<double, column_count(1, 2) * block_rows> columns;
  if (!log_pdf_in_x({.rows = 1, .x = &x, .parameters = values.data()}, columns.data()))
    return false;
  value_slope_curvature = {columns[0], columns[block_rows], columns[2 * block_rows]};
  return true;
}

}  // namespace nestim
