// What the default search does for a model with random effects.
#pragma once

#include <nestim/solve/random/nodes.hpp>

namespace nestim {

class RandomSearch {
 public:
  RandomSearch(Estimation& estimation, RandomStart& start)
      : estimation_(estimation), start_(start), nodes_(estimation, start) {}

  // Before any other search of a sample.
  void begin() { nodes_.begin(); }
  // Where nothing is left to estimate.
  void choose_nodes_at(const Start& point);
  void feed(const Guess& guess, Multistart& multistart);
  // From the end of a descent: settles the nodes, and then the status.
  Conclusion finish(Minimum end);

 private:
  void leave_rough(Minimum& end);
  Conclusion settle(Minimum end);
  void descend(Minimum& point);
  // For the estimation's own rows, or some of them.
  void search(Estimation& on, SurveyChoice& survey, const Guess& guess, Multistart& multistart);
  // Gives the start that is likeliest to be near the optimum.
  Vector descend_from_starts(Estimation& on, const Guess& guess, Multistart& multistart);
  bool feed_from_some_groups(const Guess& guess, Multistart& multistart);

  Estimation& estimation_;
  RandomStart& start_;
  NodeChoice nodes_;
  bool is_rough_ = false;  // the likelihood's Hessian, since feed()
};

}  // namespace nestim
