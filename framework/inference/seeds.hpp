// The search inside a profile is local, so a trace from the optimum may miss a lower branch. These
// are the points from which others are sought: what the fit and the traces so far have seen.
#pragma once

#include <nestim/inference/region.hpp>
#include <nestim/optimize/crossing.hpp>

namespace nestim {

class Seeds {
 public:
  // The solver's last sample must have an optimum. The region must outlive it.
  Seeds(Solver& solver, const Region& region, const Contour& contour);

  // Learns from the trace in `path`, whose optimum is at the t of `origin`.
  void note(Profile& profile, const End& end, double origin);

  // Whether another branch may take over near the end of a trace that began at `first`.
  bool nears_fold(const ProfilePoint& first, const End& end) const;
  // Keeps the trace's lowest point if it is below the optimum. True if it may be on the way to a
  // pole.
  bool note_lowest();
  void add_start(const Vector& theta);
  // A point inside the contour on a branch of its own.
  void add_rival(const Vector& theta);
  // Descends from a point with nothing held. Keeps and gives the end, if it is inside and no pole.
  std::optional<Vector> descend_from(const Vector& theta, const Contour& contour);
  // A point like this one but for its curves, which are drawn from all over the region.
  Vector scatter(const Vector& like);

  // The path to an open end.
  struct Escape {
    Path path;
    double origin;
    bool is_logarithm;
  };

  Path path;                      // of the last trace
  std::vector<Vector> reached;    // points of the region, or just outside it,
  std::vector<Vector> starts;     // for searches just past an end
  std::vector<Vector> crossings;  // further such starts, if it is multimodal
  std::vector<Escape> escapes;
  bool has_rivals = false;        // other optima inside the contour
  bool is_multimodal = false;     // such searches have ended at different minima
  std::optional<Solution> lower;  // the lowest point met, if it is below the optimum

 private:
  void add(std::vector<Vector>& list, const Vector& theta) const;
  void explore_gaps(std::size_t knot, const Contour& contour);
  bool differ(const Vector& theta, const Vector& other, double share) const;

  Solver* solver_;
  const Region* region_;
  bool may_branch_;  // with one other variable alone, a profile seldom does
  bool is_lower_collapsed_ = false;
  std::uint64_t draws_ = 0;
};

}  // namespace nestim
