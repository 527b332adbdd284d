// Maximizes the sum of N log D over cells that hold N units and have probability D. Cells are cut
// midway between neighbouring distinct values.
// Heathcote, Brown and Cousineau (2004), Behavior Research Methods 36, 277-290.
#include <cmath>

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

  void bind(const BoundModel& model) {
    tally_.count(model);
    const double total = std::accumulate(tally_.units.begin(), tally_.units.end(), 0.0);
    cuts_.clear();
    units_.assign(1, tally_.units[0]);
    double below = 0;
    for (std::size_t i = 1; i < tally_.values.size(); ++i) {
      below += tally_.units[i - 1];
      // Tied values stay together, in the bin that holds their middle.
      const auto bin = [&](double rank) { return std::floor(rank * bins_ / total); };
      const bool is_new_bin = std::isnan(bins_) || bin(below - tally_.units[i - 1] / 2) !=
                                                       bin(below + tally_.units[i] / 2);
      // Between neighbouring numbers, two cuts may round to one.
      const double cut = (tally_.values[i - 1] + tally_.values[i]) / 2;
      if (is_new_bin && (cuts_.empty() || cut > cuts_.back())) {
        cuts_.push_back(cut);
        units_.push_back(0);
      }
      units_.back() += tally_.units[i];
    }
  }

  bool evaluate(const BoundModel& model, const double* theta, Total& total) const {
    return model.add_cells(theta, cuts_, units_.data(), total);
  }

 private:
  double bins_;
  Tally tally_;
  std::vector<double> cuts_, units_;
};

}  // namespace nestim

NESTIM_ESTIMATOR(nestim::QuantileProbability)
