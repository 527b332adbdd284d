// A family of distributions, as the rest of the framework sees it.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <nestim/registry/plugin.hpp>
#include <nestim/sdk/side.hpp>

namespace nestim {

inline constexpr std::array both_sides{Side::lower, Side::upper};

struct SupportEnd {
  enum class Kind { none, constant, parameter, function };
  Kind kind = Kind::none;
  double value = 0;           // of a constant end; infinite where there is none
  std::size_t parameter = 0;  // the parameter that is the end, as a shift is
  bool is_mode = false;       // the density never rises away from it, whatever the parameters
  bool is_closed = false;     // the end itself is in the support
  bool is_atom = false;       // and has a probability of its own, beside a density
};

// Before a distribution's name, it asks for the shifted form.
inline constexpr std::string_view shift_prefix = "shifted-";

// Cheap to copy, and safe to share between threads. <nestim/abi/nestim.h> defines blocks, columns
// and totals. A call is false where it is infeasible or unsupported, and throws an Error where the
// plugin has failed.
class Distribution {
 public:
  Distribution() = default;
  // The table is of this program's own size. It lasts as long as `owner`, or else the process.
  Distribution(std::string spelling, const Library& library, const nestim_distribution& table,
               std::shared_ptr<const void> owner = {});

  std::string name;  // as a plan spells it: "shifted-weibull"

  std::span<const nestim_parameter> parameters() const {
    return {table_->parameters, table_->parameter_count};
  }
  bool has_cdf() const { return (table_->flags & NESTIM_HAS_CDF) != 0; }
  bool is_gaussian() const { return (table_->flags & NESTIM_GAUSSIAN) != 0; }
  bool is_discrete() const { return (table_->flags & NESTIM_DISCRETE) != 0; }
  bool has_numerical_cdf() const { return (table_->flags & NESTIM_NUMERICAL_CDF) != 0; }
  bool has_local_roles() const { return (table_->flags & NESTIM_LOCAL_ROLES) != 0; }
  bool has_sum() const { return table_->sum != nullptr; }
  bool has_quantiles() const { return has_own_quantiles() || has_cdf(); }
  bool has_own_quantiles() const { return table_->quantile != nullptr; }
  bool has_draw() const { return table_->draw != nullptr; }
  bool has_start() const { return table_->start != nullptr; }
  bool has_penalty() const { return table_->penalty != nullptr; }
  bool has_condense() const { return table_->condense != nullptr; }
  bool is_penalised(std::size_t k) const { return (table_->penalty_mask >> k & 1U) != 0; }
  bool has_conditional(std::size_t k) const { return (table_->conditional_mask >> k & 1U) != 0; }
  // The distribution that it tends to as its shift, or else its shape, runs off. May be null.
  const char* limit() const { return table_->limit; }

  // The columns that it reads beside the response, and what each is where none is named, or NaN.
  std::span<const char* const> data() const { return {table_->data, table_->data_count}; }
  double data_default(std::size_t column) const;
  // How many values the first of those can take, if it is part of the response; otherwise 0.
  std::size_t choice_count() const { return table_->choice_count; }
  // Why no parameters could give a row, or null. x is NaN where only the data are known.
  bool has_objections() const { return table_->objection != nullptr; }
  const char* objection(double x, const double* data) const {
    return has_objections() ? table_->objection(table_->context, x, data) : nullptr;
  }

  // The sources that a row may have come from, and the ways in which they can change places.
  std::span<const nestim_component> components() const {
    return {table_->components, table_->component_count};
  }
  bool shares(const nestim_block& block, double* columns) const;
  std::size_t exchange_count() const { return table_->exchange_count; }
  void exchange(std::size_t index, double* parameters) const {
    table_->exchange(table_->context, static_cast<std::uint32_t>(index), parameters);
  }
  bool is_out_of_order(std::size_t index, nestim_block one_row) const;

  // shifted-NAME, if there is such a form.
  std::optional<Distribution> shifted() const;

  const SupportEnd& end(Side side) const { return ends_[static_cast<std::size_t>(side)]; }
  // An end of Kind::function for each row, with its derivatives in the parameters. It is
  // infinite at parameters that leave the support without that end.
  bool end_rows(Side side, const nestim_block& block, unsigned order, double* columns) const;
  Contact contact(Side side, const double* parameters) const;

  bool rows(std::uint32_t function, const nestim_block& block, unsigned order,
            double* columns) const {
    return with_scratch(block, [&](const nestim_block* given) {
      return table_->rows(table_->context, function, given, order, columns);
    });
  }
  bool sum(const nestim_block& block, unsigned order, double* totals) const {
    return has_sum() && with_scratch(block, [&](const nestim_block* given) {
             return table_->sum(table_->context, given, order, totals);
           });
  }
  // The family's own quantiles, or else its cdf inverted.
  bool quantiles(const nestim_block& block, double* out) const;
  // By the family's own method, where it has one.
  bool draw(const nestim_block& block, const nestim_random& random, double* out) const;
  // Start number `index`; false past the last. A shift is given by the caller, and kept.
  bool start(const nestim_sample& sample, std::size_t index, double* parameters) const {
    return has_start() && succeeded(table_->start(table_->context, &sample,
                                                  static_cast<std::uint32_t>(index), parameters));
  }
  // What each row suggests for the parameter that a formula describes, and how much that counts.
  bool suggest(const nestim_block& block, double* values, double* weights) const {
    return table_->suggest != nullptr && with_scratch(block, [&](const nestim_block* given) {
             return table_->suggest(table_->context, given, values, weights);
           });
  }
  bool conditional(std::size_t k, const nestim_block& exact, const nestim_block& censored,
                   double* parameters) const {
    return has_conditional(k) &&
           succeeded(table_->conditional(table_->context, static_cast<std::uint32_t>(k), &exact,
                                         &censored, parameters));
  }
  bool penalty(const double* parameters, double* totals) const {
    return has_penalty() && succeeded(table_->penalty(table_->context, parameters, totals));
  }
  bool condense(const nestim_sample& sample, nestim_condensed& pair) const {
    return has_condense() && succeeded(table_->condense(table_->context, &sample, &pair));
  }

  bool has_log_pdf_in_x() const { return table_->log_pdf_in_x != nullptr; }
  // In three columns: the value, the slope and the curvature.
  bool log_pdf_in_x(const nestim_block& block, double* columns) const;
  // Throws an Error at `place` unless log_pdf_in_x is served.
  void require_as_prior(std::string_view place) const;
  bool log_pdf_in_x(double x, const double* parameters,
                    std::array<double, 3>& value_slope_curvature) const;

  // The plugin itself, for listing and checking it.
  const Library& library() const { return *library_; }
  const nestim_distribution& table() const { return *table_; }

 private:
  bool succeeded(nestim_status status) const { return library_->checked(status) == NESTIM_OK; }

  static double* thread_scratch(std::size_t size);

  template <class Call>
  bool with_scratch(const nestim_block& block, Call call) const {
    if (table_->scratch_size == 0) [[likely]]
      return succeeded(call(&block));
    nestim_block equipped = block;
    equipped.scratch = thread_scratch(table_->scratch_size);
    return succeeded(call(&equipped));
  }

  const Library* library_ = nullptr;
  const nestim_distribution* table_ = nullptr;
  std::shared_ptr<const void> owner_;
  std::array<SupportEnd, 2> ends_;
};

}  // namespace nestim
