// loglik + m log((min x - shift) / (mean x - shift)) + the family's own penalty, where m values
// stand at the minimum. The second term removes the pole at shift = min x, and the third keeps
// the shape finite. The sum is free of units.
#include <cmath>

#include <nestim/sdk/estimator.hpp>

namespace nestim {

struct PenalisedLikelihood {
  static constexpr auto name = "pml";
  static constexpr auto summary = "penalised likelihood: removes the pole of a shifted family";
  static constexpr unsigned flags = NESTIM_HAS_PROFILE | NESTIM_ARROW_ESTIMATOR;

  static const char* objection(const BoundModel& model) {
    return model.is(NESTIM_MODEL_SHIFTED)
               ? nullptr
               : "it needs a shifted distribution whose shift and shape are not formulas";
  }

  static bool follows_likelihood(const nestim_coefficient& coefficient) {
    return coefficient.role != NESTIM_SHIFT && !(coefficient.flags & NESTIM_PENALISED);
  }

  static bool evaluate(const BoundModel& model, const double* theta, Total& total) {
    if (!model.add_likelihood(theta, total) || !model.add_penalty(theta, total)) return false;
    for (const nestim_edge& edge : model.edges()) {
      if (edge.units_at_min == 0) continue;
      const double m = edge.units_at_min;
      const double near = -1 / theta[edge.coefficient];
      const double far = 1 / (edge.mean - theta[edge.coefficient]);
      model.add_term(total, edge.coefficient, m * std::log(near / far), m * (near - far),
                     m * (near * near - far * far));
    }
    return true;
  }
};

}  // namespace nestim

NESTIM_ESTIMATOR(nestim::PenalisedLikelihood)
