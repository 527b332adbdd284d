// From the coefficients to the working point of a MarginalLikelihood, and its derivatives back.
#pragma once

#include <vector>

#include <nestim/model/random/marginal.hpp>

namespace nestim {

class WorkingPoint {
 public:
  // L has no slope where the correlations are singular, though the likelihood has, and beyond that
  // edge there is no L at all.
  struct Take {
    bool on_edge = false;  // a point beyond the edge goes onto it, and not as far inside
    double margin = 0;     // by which the correlations are shrunk
  };

  WorkingPoint(const Problem& problem, const Observations& observations, const double* theta,
               Take take);
  WorkingPoint(const Problem& problem, const Observations& observations, const double* theta)
      : WorkingPoint(problem, observations, theta, {}) {}

  // False outside a parameter's domain.
  bool exists() const;
  // The least share of an effect's variance that those before it leave. Negative beyond the edge.
  double least_pivot() const { return least_pivot_; }
  const double* phi() const { return phi_.data(); }
  // Turns derivatives in phi into those in theta. Those in the constant places are taken for 0.
  void carry_back(MarginalSum& sum, const std::vector<bool>& is_constant) const;

 private:
  // Some entries of phi that depend on the same entries of theta.
  struct Block {
    std::vector<std::size_t> places;
    std::vector<double> slopes;      // by entry of phi, then of theta
    std::vector<double> curvatures;  // by entry of phi, then twice of theta
  };

  void add_correlated(const RandomTerm& term, const std::vector<std::size_t>& cell, Take take);
  void add_shears(const Centring& centring, const Layout& layout);

  std::vector<double> phi_;
  std::vector<Block> blocks_;
  double least_pivot_ = 1;
};

}  // namespace nestim
