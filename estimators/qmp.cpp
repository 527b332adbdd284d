// Maximizes the sum of N log D over cells that hold N units and have probability D. Cells are cut
// midway between neighbouring distinct values.
// Heathcote, Brown and Cousineau (2004), Behavior Research Methods 36, 277-290.
#include <cmath>
#include <numeric>

#include "cells.hpp"

namespace nestim {

class QuantileProbability {
 public:
  static constexpr auto name = "qmp";
  static constexpr auto summary = "quantile maximum probability";
  static constexpr unsigned flags = NESTIM_HAS_PROFILE;
  static constexpr std::array options{nestim_option{
      "bins", "cells of equal count (default: one for each distinct value)", not_a_number, 2, 1e9}};

  explicit QuantileProbability(const double* values) : bins_(std::round(values[0])) {}

  const char* objection(const BoundModel& model) const {
    if (const char* objection = objection_to_cells(model)) return objection;
    const auto free = std::ranges::count_if(model.coefficients(), [](const auto& coefficient) {
      return !(coefficient.flags & NESTIM_FIXED);
    });
    return bins_ <= static_cast<double>(free) ? "it needs more bins than free parameters" : nullptr;
  }

  // The cuts and their cells take the place of the values and their units.
  void bind(const BoundModel& model) {
    tally_.count(model);
    std::vector<double>& values = tally_.values;
    std::vector<double>& units = tally_.units;
    const double total = std::accumulate(units.begin(), units.end(), 0.0);
    // Tied values stay together, in the bin that holds their middle.
    const auto bin = [&](double rank) { return std::floor(rank * bins_ / total); };
    std::size_t cuts = 0;
    double below = 0;
    double previous = units[0];
    for (std::size_t i = 1; i < values.size(); ++i) {
      const double here = units[i];
      below += previous;
      const bool is_new_bin =
          std::isnan(bins_) || bin(below - previous / 2) != bin(below + here / 2);
      // Between neighbouring numbers, two cuts may round to one.
      const double cut = (values[i - 1] + values[i]) / 2;
      if (is_new_bin && (cuts == 0 || cut > values[cuts - 1])) {
        values[cuts++] = cut;
        units[cuts] = 0;
      }
      units[cuts] += previous = here;
    }
    values.resize(cuts);
  }

  bool evaluate(const BoundModel& model, const double* theta, Total& total) const {
    return model.add_cells(theta, tally_.values, tally_.units.data(), total);
  }

 private:
  double bins_;
  Tally tally_;
};

}  // namespace nestim

NESTIM_ESTIMATOR(nestim::QuantileProbability)
