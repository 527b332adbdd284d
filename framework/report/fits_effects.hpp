// Random effects in the output of `fit`: each level's own values, and how they were integrated.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <nestim/report/fits_terms.hpp>
#include <nestim/report/writers/csv_writer.hpp>
#include <nestim/report/writers/json_writer.hpp>
#include <nestim/result/fit.hpp>

namespace nestim {

// Every method that the fits used; empty without random effects.
std::string integration_in_words(const Fits& fits);

// A table with the two outermost levels of each effect, if there are any.
void write_effects(const Fits& fits, FitRows rows, const Sink& sink);
// The keys `integration`, `nodes` and `effects`, of a fit with random effects.
void write_effects(const Fit& fit, JsonWriter& json);

// What a row of CSV says of an effect beside its estimate. It is empty in other rows.
struct EffectCells {
  std::string_view column, level, parameter;
  double deviation = not_a_number, deviation_std_error = not_a_number;
};

// The columns that CSV gains with random effects.
class EffectColumns {
 public:
  explicit EffectColumns(const Fits& fits);

  const std::vector<std::string_view>& titles() const { return titles_; }
  void write(const Fit& fit, const Estimate& term, const EffectCells& cells, CsvWriter& csv) const;

 private:
  std::vector<std::string_view> titles_;
  std::string_view intervals_;
};

// Each effect as a term, such as "a[Subject=308]".
void each_effect(const Fit& fit,
                 const std::function<void(const Estimate&, const EffectCells&)>& take);

}  // namespace nestim
