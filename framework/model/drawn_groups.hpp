// The deviations of a design's groups, drawn anew for each sample.
#pragma once

#include <deque>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <nestim/model/layout.hpp>
#include <nestim/model/problem/random.hpp>
#include <nestim/support/random.hpp>

namespace nestim {

class Centring;

class DrawnGroups {
 public:
  // The problem must have random effects, and outlive it.
  explicit DrawnGroups(const Problem& problem);

  // The design is `repeats` copies of some rows, and each gets groups of its own. It must stay
  // valid.
  void bind(Sample& design, std::size_t repeats);
  // Takes the sds and correlations, and makes every deviation 0. Says why not, if they are none.
  std::optional<std::string> set(std::span<const double> coefficients, const Layout& layout,
                                 const Centring* centring);

  void draw(RandomStream& random);
  // Only for the levels of these rows.
  void draw_again(std::span<const std::size_t> rows, RandomStream& random);

  bool share_levels(std::size_t row, std::size_t other) const;
  // A row's own value of each parameter, and the cell that makes those the coefficients.
  const double* parameters_of(std::size_t row, std::span<const double> coefficients,
                              const std::vector<std::size_t>& cell);
  const std::vector<std::size_t>& own_cell() const { return identity_; }

 private:
  const Labels& labels(std::size_t term) const { return design_->factors[terms_[term].factor]; }
  void draw_level(std::size_t term, std::size_t code, RandomStream& random);

  const Problem& problem_;
  const std::vector<RandomTerm>& terms_;
  const Sample* design_ = nullptr;
  std::deque<Factor> repeated_;
  // For each term: a root of its covariance, and the deviations by code.
  std::vector<std::vector<double>> roots_, deviations_;
  std::vector<std::size_t> identity_;
  std::vector<double> parameters_, sums_;
};

}  // namespace nestim
