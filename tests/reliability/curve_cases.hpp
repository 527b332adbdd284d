// Seeded regressions that span what users bring: sums and products of the shapes that laboratories
// fit, in one or two predictors, with any size, noise, units, offsets, rounding and weights.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "case.hpp"
#include "random.hpp"

namespace nestim::reliability {

struct Predictor {
  std::vector<double> x;
  double low = 0, span = 1;
};

// What a nonlinear coefficient means, and so how it is drawn.
enum class Meaning { rate, lifetime, place, width, steepness, half, power, frequency, phase };

struct Shape {
  const char* text;  // {0} is the predictor, and the coefficients follow
  std::vector<Meaning> meanings;
  double farthest;  // that the data may lie from zero, in their own spans
  // The same up to a constant factor and the phase, and well conditioned: t is x - low.
  double (*value)(double x, double t, const double* p);
};

// A coefficient of the curve times a product of shapes.
struct CurveTerm {
  struct Part {
    const Shape* shape;
    std::size_t predictor, first;  // `first` is into the nonlinear coefficients
  };
  std::vector<Part> parts;
  bool is_positive = false;  // its coefficient is written as an exponential
};

struct CurveCase {
  struct Nonlinear {
    Meaning meaning;
    std::size_t predictor;
  };

  std::string formula;
  std::string plan;  // without a data file
  bool has_starts = false;
  std::vector<Predictor> predictors;  // x, and perhaps z
  std::vector<double> y, sigma;       // the latter all ones unless the plan names it
  std::vector<CurveTerm> terms;
  std::vector<Nonlinear> nonlinear;  // named p0, p1 and so on
  std::vector<double> truth;

  Case as_case() const;
  std::size_t coefficients() const { return terms.size() + nonlinear.size(); }
  double term_at(const CurveTerm& term, std::size_t row, std::span<const double> p) const;
  // A `wild` draw reaches further than the truth does, and takes either sign.
  std::vector<double> draw(Random& random, bool wild) const;
  // From the formula's phases to those of the shapes with a `direction` of 1, and back with -1.
  void turn_phases(std::span<double> p, double direction) const;
};

CurveCase draw_curve_case(int seed);

}  // namespace nestim::reliability
