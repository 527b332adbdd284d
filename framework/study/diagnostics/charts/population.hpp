// What one fit says of the units of a stratum: the mean of its cohorts' distributions. Intervals
// are pointwise, by the delta method. It belongs to one thread.
#pragma once

#include <optional>
#include <vector>

#include <nestim/inference/conditional.hpp>
#include <nestim/inference/link.hpp>
#include <nestim/result/fit.hpp>
#include <nestim/study/diagnostics/charts/strata.hpp>

namespace nestim {

class Population {
 public:
  using Choice = std::optional<std::size_t>;

  // The fit, and what `drawn` points to, must outlive it. Intervals reach `critical` standard
  // errors to either side.
  Population(const DrawnFit& drawn, const Fit& fit, std::vector<double> estimates, double critical);

  const Problem& problem() const { return problem_; }

  std::size_t index() const { return drawn_.fit; }  // of the fit
  // Whether a setting gives all that its model reads, at levels that the rows have.
  bool is_known_at(const StratumRows& setting) const;

  // These ignore truncation. With a choice they are of the response together with that choice.
  double survival(const StratumRows& stratum, double x, Choice choice = {});
  double density(const StratumRows& stratum, double x, Choice choice = {});
  double where_survival_is(const StratumRows& stratum, double target, Choice choice = {});
  // The probability of the stratum's window.
  double recorded(const StratumRows& stratum);
  // Each component's part of the density.
  std::vector<double> densities(const StratumRows& stratum, double x);
  // Of the stratum's first cohort.
  double argument(const StratumRows& stratum, std::size_t index);

  // Each with its argument as x. The first is of the units that could have been recorded.
  ChartPoint survival_point(const StratumRows& stratum, double x);
  ChartPoint hazard_point(const StratumRows& stratum, double x);
  ChartPoint quantile_point(const StratumRows& stratum, double probability);

 private:
  // A value, and its slope in each coefficient.
  struct Sloped {
    double value = 0;
    std::vector<double> slopes;

    Sloped minus(const Sloped& other) const;
    Sloped over(const Sloped& other) const;
  };

  const std::vector<std::size_t>& take(const StratumRows& stratum, const Cohort& cohort,
                                       Choice choice = {});
  Sloped mean_of(const StratumRows& stratum, double (Conditional::*function)(double), double x,
                 Choice choice = {});
  Sloped sloped_survival(const StratumRows& stratum, double x, Choice choice = {});
  Interval quantiles_of_cohorts(const StratumRows& stratum, double probability);
  ChartPoint point_of(double x, const Sloped& y, const Link& link) const;

  DrawnFit drawn_;
  const Problem& problem_;
  const Fit& fit_;
  Layout layout_;
  std::vector<double> estimates_;
  double critical_;
  Covariates covariates_;
  Conditional conditional_;
};

}  // namespace nestim
