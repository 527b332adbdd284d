// A family of distributions, as the rest of the framework sees it.
#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>

#include <nestim/registry/plugin.hpp>

namespace nestim {

enum class Side { lower, upper };
// The density at an end of the support.
enum class Contact { zero, finite, pole };

struct SupportEnd {
  enum class Kind { none, constant, parameter, function };
  Kind kind = Kind::none;
  double value = 0;           // of a constant end; infinite where there is none
  std::size_t parameter = 0;  // the parameter that is the end, as a shift is
  bool is_mode = false;       // the density never rises away from it, whatever the parameters
};

// Cheap to copy, and safe to share between threads. <nestim/abi/nestim.h> defines blocks, columns
// and totals. A call is false where it is infeasible or unsupported, and throws an Error where the
// plugin has failed.
class Distribution {
 public:
  Distribution() = default;
  Distribution(std::string spelling, const Library& library, const nestim_distribution& table);

  std::string name;  // as a plan spells it: "shifted-weibull"

  std::span<const nestim_parameter> parameters() const {
    return {table_->parameters, table_->parameter_count};
  }
  bool has_cdf() const { return (table_->flags & NESTIM_HAS_CDF) != 0; }
  bool is_gaussian() const { return (table_->flags & NESTIM_GAUSSIAN) != 0; }
  bool is_discrete() const { return false; }
  bool has_sum() const { return table_->sum != nullptr; }
  bool has_quantiles() const { return has_own_quantiles() || has_cdf(); }
  bool has_own_quantiles() const { return table_->quantile != nullptr; }
  bool has_start() const { return table_->start != nullptr; }
  bool has_penalty() const { return table_->penalty != nullptr; }
  bool has_condense() const { return table_->condense != nullptr; }
  bool is_penalised(std::size_t k) const { return (table_->penalty_mask >> k & 1U) != 0; }
  bool has_conditional(std::size_t k) const { return (table_->conditional_mask >> k & 1U) != 0; }
  // The distribution that it tends to as its shift, or else its shape, runs off. May be null.
  const char* limit() const { return table_->limit; }

  const SupportEnd& end(Side side) const { return ends_[static_cast<std::size_t>(side)]; }
  // An end of Kind::function for each row, with its derivatives in the parameters.
  bool end_rows(Side side, const nestim_block& block, unsigned order, double* columns) const;
  Contact contact(Side side, const double* parameters) const;

  bool rows(std::uint32_t function, const nestim_block& block, unsigned order,
            double* columns) const {
    return succeeded(table_->rows(function, &block, order, columns));
  }
  bool sum(const nestim_block& block, unsigned order, double* totals) const {
    return has_sum() && succeeded(table_->sum(&block, order, totals));
  }
  // The family's own quantiles, or else its cdf inverted.
  bool quantiles(const nestim_block& block, double* out) const;
  // Start number `index`; false past the last. A shift is given by the caller, and kept.
  bool start(const nestim_sample& sample, std::size_t index, double* parameters) const {
    return has_start() && index == 0 && succeeded(table_->start(&sample, parameters));
  }
  bool conditional(std::size_t k, const nestim_block& exact, const nestim_block& censored,
                   double* parameters) const {
    return has_conditional(k) && succeeded(table_->conditional(static_cast<std::uint32_t>(k),
                                                               &exact, &censored, parameters));
  }
  bool penalty(const double* parameters, double* totals) const {
    return has_penalty() && succeeded(table_->penalty(parameters, totals));
  }
  bool condense(const nestim_sample& sample, nestim_condensed& pair) const {
    return has_condense() && succeeded(table_->condense(&sample, &pair));
  }

  // Throws an Error at `place` unless log_pdf_in_x is served.
  void require_as_prior(std::string_view place) const;
  bool log_pdf_in_x(double x, const double* parameters,
                    std::array<double, 3>& value_slope_curvature) const;

  // The plugin itself, for listing and checking it.
  const Library& library() const { return *library_; }
  const nestim_distribution& table() const { return *table_; }

 private:
  bool succeeded(nestim_status status) const { return library_->checked(status) == NESTIM_OK; }

  const Library* library_ = nullptr;
  const nestim_distribution* table_ = nullptr;
  std::array<SupportEnd, 2> ends_;
};

}  // namespace nestim
