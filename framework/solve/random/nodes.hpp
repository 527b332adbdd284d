// How many nodes the quadrature of random effects gets.
#pragma once

#include <nestim/model/random/marginal.hpp>
#include <nestim/solve/random/start.hpp>

namespace nestim {

class NodeChoice {
 public:
  // It chooses for a sample that has `multiple` times the estimation's groups.
  NodeChoice(Estimation& estimation, const RandomStart& start, double multiple = 1)
      : estimation_(estimation),
        marginal_(*estimation.model().marginal()),
        start_(start),
        multiple_(multiple) {}

  // Whether the plan leaves it open, and there is a choice.
  bool is_open() const { return estimation_.strategy().nodes == 0 && marginal_.most_nodes() > 1; }
  // Few, with which the search can tell its starts apart.
  void begin();
  // Adds nodes until more would move neither the likelihood at this point nor the estimates. False
  // if it has enough, or can have no more.
  bool raise(const Minimum& minimum);
  void use(std::size_t nodes);
  // Whether the last call left the integral too uncertain for any verdict.
  bool is_far_off() const;
  // Says so if the last call left the answer in doubt.
  void qualify(Diagnosis& diagnosis) const;

 private:
  struct Trial {
    double value = not_a_number, wide_value = not_a_number;
    std::vector<double> gradient;
  };

  Vector errors_at(const Minimum& minimum);
  Vector widened(Vector theta, const Vector& errors) const;
  Trial trial_at(const Vector& theta, const Vector& wide);

  Estimation& estimation_;
  MarginalLikelihood& marginal_;
  const RandomStart& start_;
  double multiple_;
  // What the last rise of the nodes changed: in the log-likelihood, and in standard errors.
  double change_ = 0, move_ = 0;
};

}  // namespace nestim
