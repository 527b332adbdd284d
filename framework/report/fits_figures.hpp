// The numbers of a fit, under the names that JSON and CSV share.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <string_view>

#include <nestim/report/writers/format.hpp>
#include <nestim/result/fit.hpp>

namespace nestim {

inline auto figures_of(const Estimate& term) {
  return std::to_array<NamedNumber>({{"estimate", term.estimate},
                                     {"std_error", term.std_error},
                                     {"lower", term.lower},
                                     {"upper", term.upper}});
}

// The ends of its interval that were not found; empty if there is none.
inline std::string_view ends_not_found(const Estimate& term) {
  if (!term.has_interval) return "";
  if (std::isnan(term.lower)) return std::isnan(term.upper) ? "both" : "lower";
  return std::isnan(term.upper) ? "upper" : "";
}

// Without the entries for starts that found none.
inline std::span<const LocalOptimum> optima_of(const Fit& fit) {
  return {fit.optima.begin(),
          std::ranges::find_if(fit.optima, [](auto& end) { return end.estimates.empty(); })};
}

// An objective has no data to count.
inline auto figures_of(const Units& units, bool has_data = true) {
  auto figures = std::to_array<NamedNumber>({{"exact", units.exact},
                                             {"rounded", units.rounded},
                                             {"right_censored", units.right_censored},
                                             {"left_censored", units.left_censored},
                                             {"interval_censored", units.interval_censored}});
  if (!has_data)
    for (NamedNumber& figure : figures) figure.value = not_a_number;
  return figures;
}

inline auto figures_of(const Fit& fit, bool has_data = true) {
  return std::to_array<NamedNumber>(
      {{"n", has_data ? fit.units.total() : not_a_number},
       {"dropped", has_data ? static_cast<double>(fit.dropped) : not_a_number, true},
       {"objective", fit.objective},
       {"loglik", fit.loglik},
       {"aic", fit.aic},
       {"bic", fit.bic},
       {"evaluations", static_cast<double>(fit.evaluations), true},
       {"rss", fit.rss},
       {"residual_sd", fit.residual_sd},
       {"orthogonal_error", fit.orthogonal_error},
       {"rank", fit.rank > 0 ? static_cast<double>(fit.rank) : not_a_number, true},
       {"delta_aic", fit.delta_aic},
       {"ks_distance", fit.ks_distance}});
}

}  // namespace nestim
