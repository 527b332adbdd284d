// The framework's own local search, from wherever the point stands to a verdict.
#pragma once

#include <nestim/verdict/judge.hpp>

namespace nestim {

class Descent {
 public:
  Descent(Landscape& landscape, Judge& judge) : landscape_(landscape), judge_(judge) {}

  // Goes to the nearest optimum, as closely as estimates need. False if it meets no finite value.
  bool minimize();
  // The same, then judges, and goes on from any better point that the judge comes across.
  void run(Verdict& verdict);

 private:
  bool finish_by_newton();

  Landscape& landscape_;
  Judge& judge_;
  Point::Saved before_;
};

// The best result of several descents.
class Best {
 public:
  // Without `limits_count`, a lower value does not count if its search came to no end, as it may
  // be on the way to a pole.
  Best(Point& point, bool limits_count) : point_(point), limits_count_(limits_count) {}

  void offer(const Verdict& verdict);
  // Moves the point there.
  void take(Verdict& verdict) const;

 private:
  Point& point_;
  bool limits_count_;
  std::optional<Verdict> verdict_;
  Point::Saved saved_;
};

}  // namespace nestim
