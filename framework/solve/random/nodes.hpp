// How many nodes the quadrature of random effects gets.
#pragma once

#include <nestim/model/random/marginal.hpp>
#include <nestim/solve/random/start.hpp>
#include <nestim/solve/random/survey.hpp>

namespace nestim {

inline constexpr double settled_change = 2e-4;  // of the log-likelihood
// Where the intervals end. This moves an end by a thousandth of its distance from the estimate.
inline constexpr double settled_wide_change = 4e-3;
inline constexpr double worth_a_word = 10;  // times what counts as settled

class NodeChoice {
 public:
  // It chooses for a sample that has `multiple` times the estimation's groups.
  NodeChoice(Estimation& estimation, const RandomStart& start, double multiple = 1)
      : estimation_(estimation),
        marginal_(*estimation.model().marginal()),
        start_(start),
        multiple_(multiple),
        survey_(estimation, multiple) {}

  // Whether the plan leaves it open, and there is a choice.
  bool is_open() const { return estimation_.strategy().nodes == 0 && marginal_.most_nodes() > 1; }
  // Few, with which the search can tell its starts apart.
  void begin();
  // Adds nodes until more would move neither the likelihood at this point nor the estimates. Where
  // the groups have several modes, or no number of nodes is enough, it changes the rule instead.
  // False if the rule is as good as it needs to be, or can be.
  bool raise(const Minimum& minimum);
  void use(std::size_t nodes);
  SurveyChoice& survey() { return survey_; }
  // Whether the last call left the integral too uncertain for any status.
  bool is_far_off() const;
  // Says so if the last call left the answer in doubt.
  void qualify(Diagnosis& diagnosis) const;

 private:
  struct Trial {
    double value = not_a_number, wide_value = not_a_number, rounding = 0;
    std::vector<double> gradient;
  };

  bool is_settled(double times = 1) const;
  bool try_trapezoid(const Vector& theta);
  Vector errors_at(const Minimum& minimum);
  Vector widened(Vector theta, const Vector& errors) const;
  Trial trial_at(const Vector& theta, const Vector& wide);

  Estimation& estimation_;
  MarginalLikelihood& marginal_;
  const RandomStart& start_;
  double multiple_;
  SurveyChoice survey_;
  // What the last rise of the nodes changed: in the log-likelihood, and in standard errors.
  double change_ = 0, move_ = 0;
};

}  // namespace nestim
