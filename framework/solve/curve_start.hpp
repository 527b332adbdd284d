// Starts for curves inside any distribution. Each row suggests a value of the argument that the
// curve describes, and the curve is fitted to those by least squares, with that search's skill at
// doing without starts.
#pragma once

#include <deque>
#include <vector>

#include <nestim/model/guess.hpp>
#include <nestim/solve/solver.hpp>

namespace nestim {

class CurveStart {
 public:
  CurveStart(Model& model, const Strategy& strategy);

  // From a guess of the arguments for all rows together, sets the curves' coefficients in `theta`,
  // and guesses the other arguments again from what the curves leave unexplained.
  void fit_curves(Vector& guess, Vector& theta);

 private:
  struct Part {
    Part(const Problem& whole, const Strategy& other, std::size_t of_argument);

    std::size_t argument;
    Problem problem;
    Strategy strategy;
    Solver solver;
  };

  // False if the curve then leaves the argument's domain.
  bool fit(Part& part, Vector& theta);
  bool follow_response(Part& part, Vector& guess, Vector& theta);
  nestim_sample summary_of_targets() const;

  Model& model_;
  std::deque<Part> parts_;
  std::vector<double> targets_, fitted_;  // for each arranged row
  std::vector<double> response_;          // the targets in the sample's order
  Sample sample_;
};

}  // namespace nestim
