// The deviations of all levels of all columns at once. They are L u for standard normals u, and
// given the data u has the precision I + L'GL, where G is the rows' curvature in the deviations.
// G is sparse, as two levels meet only where they share a row.
//
// The effects of all terms are numbered in turn. A vector has each effect's levels side by side.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include <nestim/model/random/marginal.hpp>
#include <nestim/model/random/sparse_cholesky.hpp>

namespace nestim {

class JointPrecision {
 public:
  struct Effect {
    std::size_t parameter;  // an index into Problem::parameters
    std::size_t term;
    std::size_t begin, end;             // the effects of that term
    std::size_t first = 0, levels = 0;  // in a vector
  };

  using LevelPairs = std::vector<std::pair<std::uint32_t, std::uint32_t>>;

  JointPrecision(const std::vector<RandomTerm>& terms, const ColumnKernels& kernels);

  // With each term's levels. False if the factor would be too large.
  bool arrange(std::span<const TermLevels* const> levels);

  const std::vector<Effect>& effects() const { return effects_; }
  std::size_t size() const { return effects_.back().first + effects_.back().levels; }

  // An entry of L, which is 0 between terms.
  double& root(std::size_t k, std::size_t i) { return root_[k * effects_.size() + i]; }
  double root(std::size_t k, std::size_t i) const { return root_[k * effects_.size() + i]; }
  void times_root(std::span<const double> u, std::span<double> product) const;
  void add_transposed_root_times(std::span<const double> slopes, std::span<double> sum) const;
  // Of effect k in one vector and effect i, of the same term, in another.
  double over_levels(std::span<const double> a, std::size_t k, std::span<const double> b,
                     std::size_t i) const;

  // G, and any matrix of its pattern, has a run of values for two effects: one for each meeting of
  // their levels. Within a term a meeting is a level.
  std::size_t run_of(std::size_t k, std::size_t l) const { return runs_[pair_of(k, l)]; }
  // In ascending order, each with the level of the later term first.
  const LevelPairs& meetings(std::size_t k, std::size_t l) const {
    return pairs_[pair_of(effects_[k].term, effects_[l].term)];
  }
  const std::vector<std::uint32_t>& meeting_of_row(std::size_t k, std::size_t l) const {
    return meeting_of_row_[pair_of(effects_[k].term, effects_[l].term)];
  }
  std::vector<double>& curvature() { return curvature_; }
  // The change in a row of L that alters the likelihood's shape.
  double scale_of(std::size_t k) const;
  // How many times more the rows say of some effect than its sd does. Rounding errors grow by that.
  double stiffness() const;

  // Of the precision, with a ridge on its diagonal. False if that is not positive definite.
  bool factor(double ridge = 0);
  std::vector<double>& factor_values() { return cholesky_.values(); }
  double cost() const { return cholesky_.cost(); }
  double half_log_determinant() const { return cholesky_.log_determinant() / 2; }
  void solve(std::span<double> x) { cholesky_.solve(x); }

  // What follows needs this, after factor().
  void invert() { cholesky_.invert(inverse_); }
  // Of half_log_determinant() in an entry of L, at the same G.
  double slope_in_root(std::size_t k, std::size_t i) const;
  // Of the deviations given the data, in the pattern of G.
  void covariances(std::vector<double>& result) const { transform(inverse_, false, result); }

 private:
  static std::size_t pair_of(std::size_t a, std::size_t b) {
    return a < b ? b * (b + 1) / 2 + a : a * (a + 1) / 2 + b;
  }
  std::size_t length_of(std::size_t k, std::size_t l) const {
    return runs_[pair_of(k, l) + 1] - run_of(k, l);
  }
  // L M L', or L' M L.
  void transform(const std::vector<double>& matrix, bool is_transposed,
                 std::vector<double>& result) const;

  const ColumnKernels& kernels_;
  std::vector<Effect> effects_;
  std::vector<double> root_;
  std::vector<LevelPairs> pairs_;                           // for each pair of terms
  std::vector<std::vector<std::uint32_t>> meeting_of_row_;  // likewise
  std::vector<std::size_t> runs_;  // for each pair of effects, and their end
  std::vector<double> curvature_, precision_, inverse_;
  SparseCholesky cholesky_;
};

}  // namespace nestim
