// The default search of a least-squares regression. Starts that lead to a certified optimum cost
// one descent. Where they are missing or lead nowhere, it explores.
#pragma once

#include <nestim/search/curve/explorer.hpp>
#include <nestim/search/curve/subsample.hpp>
#include <nestim/search/curve/symmetry.hpp>
#include <nestim/search/descent.hpp>

namespace nestim {

class CurveSearch {
 public:
  CurveSearch(Landscape& landscape, Descent& descent, Judge& judge);

  // For both, the point must stand at the start.
  void run(Verdict& verdict);
  // Gives each coefficient that has no start its value in the best of some draws.
  void complete_start();

 private:
  ParameterSet unstarted() const;
  void read_point(Candidate& candidate) const;
  CurveExplorer explorer(Landscape& ground, ParameterSet drawn);
  void explore(ParameterSet drawn);
  void stand_at(const Candidate& candidate);
  void fall_back(Verdict& verdict);
  bool descend(Verdict& verdict);
  void align(Verdict& verdict);

  Landscape& landscape_;
  Descent& descent_;
  Judge& judge_;
  CurveAnatomy anatomy_;
  CurveSymmetry symmetry_;
  Subsample subsample_;
  Landmarks landmarks_;
  Candidate start_, first_try_;
  std::vector<Candidate> valleys_;
};

}  // namespace nestim
