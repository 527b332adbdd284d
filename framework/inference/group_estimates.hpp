// What a fit with random effects says of single groups: their own values of the parameters, and the
// variance of any function of those. It belongs to one thread.
//
// That variance is Kass and Steffey's (1989, JASA 84): the deviations' own, given the estimates,
// plus the delta method's for the estimates, which the modes follow.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include <nestim/inference/setting.hpp>
#include <nestim/model/random/marginal.hpp>
#include <nestim/result/fit.hpp>
#include <nestim/solve/solver.hpp>

namespace nestim {

// For each random term, an index into its TermLevels. Where there is none, the deviations are 0.
using GroupLevels = std::vector<std::optional<std::size_t>>;

// Whether the setting gives a label to each column of a term, as to both of "school:class".
bool names_group(const Setting& setting, const RandomTerm& term);

class GroupEstimates {
 public:
  // The solver must have estimates, and outlive it. Without the fit's covariance there are no
  // variances.
  explicit GroupEstimates(Solver& solver, const Fit& fit = {});

  // False if the modes could not be found. All own values are then NaN.
  bool exist() const { return !modes_.empty(); }

  GroupLevels median_group() const { return GroupLevels(terms_.size()); }
  std::optional<std::size_t> level_of_code(std::size_t term, std::uint32_t code) const;
  GroupLevels of_row(std::size_t row) const;
  // With the levels of the columns in which this one is nested.
  GroupLevels of_level(std::size_t term, std::size_t level) const;
  // Likewise, for those that the setting names. Nothing if the sample has no row of one.
  std::optional<GroupLevels> named_in(const Setting& setting) const;

  // All coefficients as users see them, with a group's own values at the `places`, which must be
  // distinct. They last until the next call.
  std::span<const double> own(std::span<const std::size_t> places, const GroupLevels& levels);
  // Of a function of the last own values, with this gradient in the same places.
  double variance(std::span<const std::size_t> places, std::span<const double> gradient) const;

  // Effect number k of a term's level, on its working scale.
  double deviation(std::size_t term, std::size_t level, std::size_t k) const;
  double deviation_variance(std::size_t term, std::size_t level, std::size_t k) const;

 private:
  // One deviation, and the slope of something in it.
  struct Share {
    std::size_t term, index;
    double slope;
  };
  using Shares = SmallVector<Share, 4>;
  // How the last own value of places[position] depends on its estimate, and on its deviations.
  struct Moved {
    std::size_t position, coefficient;
    double slope;
    Shares shares;
  };
  // A row of a root of the covariance, and the slopes of each term's modes along it.
  struct Direction {
    std::vector<double> step;
    std::vector<std::vector<double>> modes;
  };

  void find_nesting();
  bool follow_modes(const Vector& theta, Direction& direction) const;
  Shares in_modes(Shares shares) const;
  double covariance(const Share& one, const Share& other) const;
  double total_variance(std::span<const std::size_t> places, std::span<const double> gradient,
                        std::span<const Share> shares) const;

  const Model& model_;
  MarginalLikelihood& marginal_;
  const std::vector<RandomTerm>& terms_;
  std::vector<double> estimates_, own_;
  std::vector<TermModes> modes_;
  std::optional<std::vector<Direction>> directions_;
  // For each two terms, the level of the second around each of the first; empty unless nested.
  std::vector<std::vector<std::vector<std::uint32_t>>> enclosing_;
  std::vector<Moved> moved_;
};

}  // namespace nestim
