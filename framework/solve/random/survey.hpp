// How closely the groups' deviations are searched for further modes, and what is done with those.
#pragma once

#include <nestim/model/random/marginal.hpp>
#include <nestim/solve/estimation.hpp>

namespace nestim {

class SurveyChoice {
 public:
  // It chooses for a sample that has `multiple` times the estimation's groups.
  SurveyChoice(Estimation& estimation, double multiple)
      : estimation_(estimation), marginal_(*estimation.model().marginal()), multiple_(multiple) {}

  // With the one mode that is reached from 0.
  void begin();
  // These two survey the modes at a point, and are true if they have changed the rule. The first
  // sees only to it that the heaviest are found, which is enough to tell starts apart.
  bool revise_probes(const Solution& point);
  bool revise(const Solution& point);
  // Whether the plan leaves the rule open, and the model suits it.
  bool allows_trapezoid();
  void use(GroupRule rule);
  void use_trapezoid();
  // Says so if the integral at the conclusion leaves out modes.
  void qualify(const Vector& theta, Diagnosis& diagnosis) const;

 private:
  std::size_t probes_for(const Vector& theta);
  Vector with_wider_sds(Vector theta) const;

  Estimation& estimation_;
  MarginalLikelihood& marginal_;
  double multiple_;
  double value_ = not_a_number;  // where the modes were last surveyed
  // Of the log-likelihood: what the other modes add, and what closer probes last added to that.
  double gain_ = 0, change_ = 0;
};

}  // namespace nestim
