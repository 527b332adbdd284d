// Curves that laboratories fit, each with true values and a design to simulate from.
#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include <fit/fixtures.hpp>
#include <fmt/format.h>

#include <nestim/formula/formula.hpp>

namespace nestim::test {

struct LabModel {
  // What the formula can absorb: other units for x and y, or also another origin for x.
  enum Freedom { none, units, origin };
  enum Spacing { even, geometric };

  const char* formula;
  std::vector<double> truth;  // in order of appearance
  double first, last;         // of x
  std::size_t rows;
  Freedom freedom = units;
  Spacing spacing = even;
  double noise = 0.02;  // as a share of the curve's range
};

inline std::vector<LabModel> lab_models() {
  using enum LabModel::Freedom;
  using enum LabModel::Spacing;
  return {
      {"v*x/(k+x)", {200, 0.07}, 0.01, 1.1, 12},
      {"v*x/(k+x+x^2/i)", {10, 2, 30}, 0.2, 200, 20, units, geometric},
      {"v*x^n/(k^n+x^n)", {5, 2.5, 30}, 1, 300, 16, units, geometric},
      {"lo+(hi-lo)/(1+(x/c)^h)", {0.1, 2, 3, 1.3}, 0.01, 1000, 16, units, geometric},
      {"lo+(hi-lo)/(1+(x/c)^h)^g", {0.1, 2, 3, 1.3, 0.6}, 0.01, 3000, 30, units, geometric, 0.005},
      {"lo+(hi-lo)/(1+10^((c-x)*h))", {5, 100, -7, 1.1}, -10, -4, 13, origin},
      {"k/(1+exp(-r*(x-m)))", {50, 0.4, 12}, 0, 30, 20, origin},
      {"k/(1+a*exp(-r*x))", {50, 200, 0.4}, 0, 30, 20},
      {"a*exp(-b*exp(-c*x))", {8, 5, 0.3}, 0, 25, 20},
      {"a*exp(-exp(u*2.718/a*(l-x)+1))", {3, 0.5, 4}, 0, 24, 25, origin},
      {"a/(1+v*exp(-k*(x-m)))^(1/v)", {70, 0.6, 0.5, 9}, 0, 25, 40, origin, even, 0.005},
      {"l*(1-exp(-k*(x-t)))", {90, 0.25, -0.5}, 1, 15, 15, origin},
      {"a*exp(-x/t)+c", {4, 3, 1}, 0, 15, 30},
      {"a*exp(-k*x)+b*exp(-m*x)+c", {5, 2, 2, 0.2, 1}, 0, 20, 80, units, even, 0.005},
      {"a*exp(-x/r)+b*exp(-x/s)+c*exp(-x/t)+d",
       {5, 0.1, 3, 1.5, 2, 20, 1},
       0.01,
       100,
       100,
       units,
       geometric,
       0.003},
      {"a*(f*exp(-k*x)+(1-f)*exp(-m*x))", {9, 0.7, 2, 0.2}, 0, 20, 60, units, even, 0.005},
      {"d*ka/(ka-ke)*(exp(-ke*x)-exp(-ka*x))", {10, 1.5, 0.1}, 0.25, 24, 12, units, geometric},
      {"a*exp(-(x/t)^b)", {2, 5, 0.6}, 0.05, 50, 40, units, geometric},
      {"a*(1-exp(-(x/t)^b))+c", {2, 5, 3, 1}, 0.2, 12, 30},
      {"a*exp(-(x-m)^2/(2*s^2))+c", {5, 62, 1.2, 1}, 0, 100, 200, origin},
      {"a*exp(-((x-m)/s)^2)+b+c*x", {-3, 31, 4, 10, 0.05}, 0, 100, 100, origin},
      {"a*exp(-((x-m)/s)^2)+b*exp(-((x-n)/t)^2)+c*exp(-((x-o)/u)^2)+d",
       {5, 20, 2, 2, 47, 5, 3, 58, 3, 1},
       0,
       100,
       300,
       origin},
      {"a*g^2/((x-m)^2+g^2)+c", {5, 2, 40, 1}, 0, 100, 150, origin},
      {"a/(1+((x-m)/g)^2)+b/(1+((x-n)/h)^2)+c", {5, 40, 2, -2, 55, 4, 1}, 0, 100, 200, origin},
      {"a*(f/(1+((x-m)/w)^2)+(1-f)*exp(-0.693*((x-m)/w)^2))+c",
       {5, 0.4, 40, 3, 1},
       0,
       100,
       200,
       origin},
      {"a*exp(-log(x/m)^2/(2*s^2))/x", {5, 3, 0.4}, 0.1, 20, 60},
      {"a*(q+(x-m)/g)^2/(1+((x-m)/g)^2)+c", {1, 2, 50, 3, 1}, 0, 100, 120, origin},
      {"a/sqrt((w^2-x^2)^2+(g*x)^2)", {10, 5, 0.4}, 0.5, 10, 80},
      {"a*sin(w*x+p)+c", {2, 1.7, 0.8, 5}, 0, 40, 100, origin, even, 0.1},
      {"a*cos(2*pi*(x-m)/t)+c", {2, 3, 0.77, 5}, 0, 100, 500, origin, even, 0.1},
      {"a*exp(-x/t)*cos(2*pi*f*x+p)+c", {3, 4, 1.3, -1, 0.5}, 0, 12, 200},
      {"a*sin(w*x+p)+b*sin(v*x+q)", {2, 1.7, 0.8, 1, 4.1, -2}, 0, 40, 200, origin},
      {"a*(sin(w*(x-m))/(w*(x-m)))^2+c", {4, 1.5, 0.37, 0.2}, -10, 10, 120, origin},
      {"a*x^b", {3, -1.4}, 1, 100, 20, units, geometric},
      {"a*x^b+c", {3, 0.5, 4}, 1, 100, 25},
      {"a*(t-x)^b", {3, 10.3, 0.35}, 1, 10, 30, origin, even, 0.005},
      {"a*log(x-t)+b", {3, 0.5, 2}, 1, 30, 30, origin},
      {"a*exp(-e/(8.314*x))", {1e11, 75000}, 290, 350, 12},
      {"exp(a-b/(x+c))", {16.4, 3900, -43}, 280, 420, 25, origin, even, 0.0003},
      {"(a+b*x)/(1+c*x+d*x^2)", {1, 4, -0.3, 0.1}, 0, 15, 40},
      {"1/(a+b*x)", {0.2, 0.05}, 0, 40, 15, origin},
      {"a*erf((x-m)/s)+c", {2, 33, 2, 1}, 0, 100, 80, origin},
      {"a*tanh(k*(x-m))+b*x+c", {2, 0.3, 60, 0.02, 1}, 0, 100, 80, origin},
      {"a+b*x+c*abs(x-m)", {2, 0.3, -0.4, 6.1}, 0, 20, 40, origin},
      {"d*(1-exp(-a*(x-r)))^2+c", {4.7, 1.9, 0.74, -4.7}, 0.4, 3, 30, origin},
      {"e*((s/x)^12-(s/x)^6)", {4, 3.4}, 3.2, 8, 30},
      {"g/(1+x/t)/sqrt(1+x/(25*t))+c", {0.2, 0.05, 1}, 1e-4, 100, 80, units, geometric},
      {"f*(p+x+k-sqrt((p+x+k)^2-4*p*x))/(2*p)", {3, 5, 0.6}, 0.2, 20, 25, units, even, 0.005},
      {"a*exp(b*x)", {1e-26, 0.031}, 1950, 2020, 36},
      {"a*r^x+c", {5, 0.8, 2}, 0, 20, 20, none},
      {"exp(a+b*x+c*x^2)", {1, 0.8, -0.1}, 0, 10, 30},
      {"a+b*x+c*x^2+d*x^3", {3, -2, 0.5, -0.03}, 0, 12, 40, origin},
  };
}

struct Experiment {
  Column x, y;
  std::string plan;    // without starts
  std::string starts;  // the truth, to append to it

  Table table() const { return Table().add("x", x).add("y", y); }
};

inline Experiment simulate(const LabModel& model, std::uint64_t seed) {
  const Formula formula = parse_formula(model.formula, "test");
  Experiment experiment{.plan = fmt::format("model.formula = 'y ~ {}'\ninference.seed = {}\n"
                                            "inference.intervals = 'none'\n",
                                            model.formula, seed)};
  Column values = model.truth;
  const auto x_at =
      std::ranges::find(formula.symbols, "x", &Symbol::name) - formula.symbols.begin();
  double& x = *values.insert(values.begin() + x_at, 0);
  for (std::size_t i = 0; i < values.size(); ++i)
    if (&values[i] != &x)
      experiment.starts +=
          fmt::format("parameters.{}.start = {:.17e}\n", formula.symbols[i].name, values[i]);
  for (std::size_t row = 0; row < model.rows; ++row) {
    const double share = static_cast<double>(row) / static_cast<double>(model.rows - 1);
    x = model.spacing == LabModel::even ? std::lerp(model.first, model.last, share)
                                        : model.first * std::pow(model.last / model.first, share);
    experiment.x.push_back(x);
    experiment.y.push_back(formula.evaluate(values));
  }
  const auto [least, most] = std::ranges::minmax(experiment.y);
  RandomStream random(seed);
  for (double& y : experiment.y) y += model.noise * (most - least) * standard_normal(random);
  return experiment;
}

// Puts the data in seeded odd units. Returns the factor by which sums of squares have grown.
inline double disguise(Experiment& experiment, const LabModel& model, std::uint64_t seed) {
  if (model.freedom == LabModel::none) return 1;
  RandomStream random(seed, 1);
  const double x_unit = std::pow(10, 18 * random.uniform() - 9);
  const double y_unit = std::pow(10, 18 * random.uniform() - 9);
  const double offset = model.freedom == LabModel::origin
                            ? (model.last - model.first) * std::pow(10, 4 * random.uniform() - 1)
                            : 0;
  for (double& x : experiment.x) x = (x + offset) * x_unit;
  for (double& y : experiment.y) y *= y_unit;
  return y_unit * y_unit;
}

}  // namespace nestim::test
