// From the coefficients to the working point of a MarginalLikelihood, and its derivatives back.
#pragma once

#include <vector>

#include <nestim/model/random/marginal.hpp>

namespace nestim {

class WorkingPoint {
 public:
  // L has no slope where the correlations are singular, though the likelihood has, and beyond that
  // edge there is no L at all.
  enum class Take : std::uint8_t {
    mirrored,  // a point that is beyond the edge goes as far inside
    on_edge,   // or onto the edge
    inside     // any point goes inside by enough to leave the curvature some digits
  };

  WorkingPoint(const Problem& problem, const Observations& observations, const double* theta,
               Take take = Take::mirrored);

  // False outside a parameter's domain.
  bool exists() const;
  bool is_beyond_edge() const { return least_pivot_ < 0; }
  bool is_near_edge() const;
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

  std::vector<double> phi_;
  std::vector<Block> blocks_;
  double least_pivot_ = 1;  // the share of an effect's variance that those before it leave
};

}  // namespace nestim
