// Where a strategy's several starts have ended: the distinct minima, and the failures.
#pragma once

#include <nestim/result/fit.hpp>
#include <nestim/solve/examination.hpp>

namespace nestim {

// An optimum, or a point on a ridge of them.
constexpr bool is_minimum(Status status) {
  return is_optimum(status) || status == Status::not_identified;
}

// A conclusion as users see it. Only a minimum needs estimates.
struct ShownEnd {
  double objective;
  std::vector<double> estimates{};
};

class Optima {
 public:
  void clear() {
    minima_.clear();
    failures_.clear();
    has_first_ = false;
    least_failure_ = infinity;
  }
  bool empty() const { return minima_.empty() && failures_.empty(); }

  // Counts a start. The criterion must be in the unit of the conclusion.
  void add(Estimation& estimation, const Conclusion& end, ShownEnd shown);
  // The same for one that becomes the fit, and so stands for its minimum.
  void add_first(Estimation& estimation, const Conclusion& end, ShownEnd shown,
                 std::size_t starts = 1);

  // The minima: that of the fit, and then from the lowest up. Last, without estimates, the starts
  // that found none, by their status.
  std::vector<LocalOptimum> listed() const;
  // Whether one of those has ended lower than the fit's minimum, or in a fall without limit.
  bool is_first_undercut() const;

 private:
  struct Entry {
    LocalOptimum shown;
    Vector theta;
    double value, noise;  // free of the criterion's unit
  };

  static Entry entry_of(Estimation& estimation, const Conclusion& end, ShownEnd shown);
  static bool are_one(Estimation& estimation, const Space& space, const Entry& one,
                      const Entry& other);
  std::size_t place_of(Estimation& estimation, const Space& space, const Entry& entry);
  void add_failure(Estimation& estimation, const Diagnosis& diagnosis, std::size_t starts);

  std::vector<Entry> minima_;
  std::vector<LocalOptimum> failures_;
  bool has_first_ = false;
  double least_failure_ = infinity;
};

}  // namespace nestim
