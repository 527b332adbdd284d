// The default search: one multistart, fed by the sources that suit the model, and the choice among
// its minima.
#pragma once

#include <nestim/solve/curve/search.hpp>
#include <nestim/solve/diagnose.hpp>

namespace nestim {

class ComponentSearch;
class ConstrainedSearch;
class RandomSearch;

class Search {
 public:
  Search(Estimation& estimation, Guesser& guesser);
  ~Search();

  // `others` gets the points from which a profile may find another branch: the minima that lost,
  // and the guess. A curve or a moving support gives none.
  void run(const Guess& guess, Conclusion& best, std::vector<Vector>& others);
  // For levels or minimizers that the plan chose: improves on a start that only holds a place.
  void complete(Guess& guess) {
    if (curves_) curves_->complete(guess);
  }
  // Null unless it is the least squares of a curve, without constraints.
  CurveSearch* curves() { return curves_ ? &*curves_ : nullptr; }
  // Null unless it is a fit under constraints.
  ConstrainedSearch* constrained() { return constrained_.get(); }
  // Null unless the distribution has several.
  ComponentSearch* components() { return components_.get(); }
  // Null without random effects.
  RandomSearch* random() { return random_.get(); }

 private:
  const char* route() const;
  void feed_descents(const Guess& guess, std::vector<Vector>& others);
  void feed_gaps();
  void run_random(const Guess& guess, Conclusion& best, std::vector<Vector>& others);
  void run_constrained(Guess guess, Conclusion& best, std::vector<Vector>& others);
  void keep_rivals(std::vector<Vector>& others) const;
  void look_below_limit(const Guess& guess, Conclusion& best);
  void choose(const Guess& guess, Conclusion& best);
  void choose_beside(std::optional<Conclusion> limit, const Guess& guess, Conclusion& best);

  Estimation& estimation_;
  Guesser& guesser_;
  Multistart multistart_;
  std::optional<CurveSearch> curves_;
  std::unique_ptr<ComponentSearch> components_;
  std::unique_ptr<ConstrainedSearch> constrained_;
  std::shared_ptr<RandomSearch> random_;
  Indices on_boundary_;
};

}  // namespace nestim
