// Under a Centring, theta holds the sds and correlations of the centred effects: at a time stamp no
// double could tell users' own correlation from -1. These give users' own as functions of those.
#pragma once

#include <vector>

#include <nestim/model/model.hpp>

namespace nestim {

// Whether theta has another value for this coefficient than users see.
bool is_centred_spread(const Model& model, std::size_t coefficient);

// The coefficients on which such a one depends: the spreads of its term's correlated effects.
Indices inputs_of_spread(const Model& model, std::size_t coefficient);

struct OwnSpread {
  double value;
  Vector slopes;  // in its inputs
  // Of a correlation, 1 plus it and 1 minus it, each with all its digits.
  double above_least, below_most;
};

OwnSpread own_spread(const Model& model, const double* theta, std::size_t coefficient);

// Those of all such coefficients, at one point.
class SpreadSlopes {
 public:
  SpreadSlopes(const Model& model, const double* theta);

  // Turns a small move of theta into that of the coefficients which users see.
  void carry(double* move, std::size_t stride = 1) const;

 private:
  struct Row {
    std::size_t coefficient;
    Indices inputs;
    Vector slopes;
  };
  std::vector<Row> rows_;
};

// In place. Other coefficients stay as they are.
void make_spreads_own(const Model& model, double* theta);
void centre_spreads(const Model& model, double* theta);
// From the centring of one model to that of another, with the same terms and layout.
void carry_spreads(const Model& from, const Model& to, double* theta);

}  // namespace nestim
