// In a + b*year the slope is all but collinear with the intercept, and so are their deviations. The
// integral over those then loses its digits, and their correlation is 1 or -1 to the last bit. So a
// model with random effects is integrated as a' + b*(year - mean), where a' = a + b*mean.
//
// In general, a parameter whose slope is a known column gives to others the multiples of their
// columns that it holds. That is a change of basis, and leaves the likelihood as it is. It applies
// to the WorkingPoint, and in theta to the sds and correlations: see centred_spreads.hpp.
#pragma once

#include <memory>
#include <vector>

#include <nestim/model/observations.hpp>
#include <nestim/model/problem/random.hpp>

namespace nestim {

class Centring {
 public:
  // The centred taker is itself plus factor times the giver. Both index Problem::parameters.
  struct Shear {
    std::size_t taker, giver;
    double factor;
  };
  // What is left of a giver's slope.
  struct Column {
    std::size_t parameter;
    std::size_t predictor;       // an index past those of the sample's predictors
    std::vector<double> values;  // for each row of the observations
    double share;                // of the whole slope, in their root mean squares
  };

  // Null if no parameter needs it and has one to give to. `predictors` counts the sample's.
  static std::shared_ptr<const Centring> find(const Problem& problem,
                                              const Observations& observations,
                                              std::size_t predictors);

  // In the order in which they apply.
  const std::vector<Shear>& shears() const { return shears_; }
  const std::vector<Column>& columns() const { return columns_; }
  // Null unless it is a giver.
  const Column* column_of(std::size_t parameter) const;

  // Squares of a term's effects, by rows: its centred deviations are the first times users' own,
  // and the second is the inverse.
  const std::vector<double>& to_centred(std::size_t term) const { return to_centred_[term]; }
  const std::vector<double>& to_own(std::size_t term) const { return to_own_[term]; }
  // Whether it changes this sd or correlation.
  bool moves(std::size_t parameter) const { return is_moved_[parameter]; }

 private:
  void centre(const Problem& problem, const Observations& observations, const Curve& curve);
  void add_term(const Problem& problem, const RandomTerm& term);

  std::vector<Shear> shears_;
  std::vector<Column> columns_;
  std::vector<std::vector<double>> to_centred_, to_own_;
  std::vector<bool> is_moved_;
};

// After any centring: the least share of a known slope that the others leave. 1 if there is none.
double least_share_of_slopes(const Problem& problem, const Observations& observations);

// Of two squares of this size, by rows.
std::vector<double> square_product(const std::vector<double>& a, const std::vector<double>& b,
                                   std::size_t size);

}  // namespace nestim
