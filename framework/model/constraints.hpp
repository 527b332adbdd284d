// A problem's constraints on the coefficients of one fit. One that names a parameter with levels,
// but none of its levels, holds at each of them.
#pragma once

#include <nestim/model/observations.hpp>
#include <nestim/optimize/constraints.hpp>

namespace nestim {

// Each use of a term, as the coefficient of each of its symbols. There is none if it names a level
// that the layout lacks, and `absent` then says so, in words that follow the term's text.
std::vector<std::vector<std::size_t>> uses_of(const Expression& term, const Layout& layout,
                                              std::string& absent);

class ModelConstraints final : public Constraints {
 public:
  // Both must outlive it.
  ModelConstraints(const Problem& problem, const Observations& observations);

  // Why they do not suit the layout, if a level that one names is not there.
  const std::optional<std::string>& objection() const { return objection_; }
  // How many parameters the equalities take away: not those that others imply.
  std::size_t rank() const { return rank_; }
  // The rank of their slopes in the free coefficients, at one point.
  std::size_t rank_at(const Problem& problem, const double* theta);
  // As users know them, in the plan's order.
  std::string text(std::size_t j) const;
  double sign(std::size_t j) const { return bound_[j].typed->is_reversed ? -1 : 1; }
  Indices in_typed_order() const;

  std::size_t count() const override { return bound_.size(); }
  std::size_t equalities() const override { return equalities_; }
  std::span<const std::size_t> inputs(std::size_t j) const override { return bound_[j].inputs; }
  double evaluate(std::size_t j, const double* theta, double* slopes) override;
  double rounding(std::size_t j, const double* theta) override {
    return at(j, theta, 0).rounding();
  }
  void add_hessian(std::size_t j, const double* theta, double factor, MatrixView to) override;

 private:
  struct Bound {
    const Constraint* typed;
    Tape tape;
    std::vector<std::size_t> inputs;  // each coefficient once
    std::vector<std::size_t> places;  // of each symbol, among those
    bool is_one_of_several = false;
  };

  void lay_out(const Constraint& typed);
  std::size_t find_rank(const Problem& problem);
  Tape& at(std::size_t j, const double* theta, unsigned order);

  const Observations& observations_;
  std::vector<Bound> bound_;
  std::size_t equalities_ = 0, rank_ = 0;
  std::optional<std::string> objection_;
};

}  // namespace nestim
