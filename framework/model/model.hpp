// A problem bound to one sample: the functions of the coefficients that estimators combine.
// It belongs to one thread, and once it has seen a sample of some size it no longer allocates.
//
// `theta` is always every coefficient, fixed ones too, each measured from its origin.
#pragma once

#include <optional>
#include <string>

#include <nestim/model/likelihood.hpp>
#include <nestim/model/squares.hpp>

namespace nestim {

class Model {
 public:
  // The problem must outlive it.
  Model(const Problem& problem, Layout layout);
  Model(const Model&) = delete;
  Model& operator=(const Model&) = delete;

  // Takes a sample with this layout, which must stay valid; or says why it cannot be fitted.
  std::optional<std::string> bind(const Sample& sample);
  // Leaves out the values at which the given shifts end, until it is called with none.
  std::optional<std::string> trim(std::span<const std::size_t> shifts);
  // Evaluates a regression on some of its arranged rows only, until it is called with none.
  void focus(std::span<const std::size_t> rows) { observations_.focus(rows); }
  void focus_on(std::span<const Segment> some) { observations_.focus_on(some); }

  const Problem& problem() const { return problem_; }
  const Layout& layout() const { return layout_; }
  const Sample& sample() const { return *sample_; }
  const Observations& observations() const { return observations_; }
  RowArguments& arguments() { return arguments_; }
  Likelihood& likelihood() { return *likelihood_; }
  Squares& squares() { return *squares_; }

  std::size_t size() const { return layout_.coefficients.size(); }
  const std::string& name(std::size_t coefficient) const {
    return layout_.coefficients[coefficient].name;
  }
  const Parameter& parameter(std::size_t coefficient) const {
    return problem_.parameters[layout_.coefficients[coefficient].parameter];
  }
  double origin(std::size_t coefficient) const { return observations_.origin(coefficient); }
  // The coefficients that are not fixed. Those per level come first: eliminating them first keeps
  // the Hessian's zeros.
  const std::vector<std::size_t>& free() const { return free_; }
  bool is_in_shift_formula(std::size_t coefficient) const;
  // What AIC counts: also the standard deviation of a least-squares regression.
  std::size_t estimated_count() const {
    return free_.size() + (problem_.squares && problem_.squares->is_estimated() ? 1 : 0);
  }

  // Each adds minus a logarithm to `total`, and gives false where that is not finite.
  bool add_likelihood(const double* theta, nestim_evaluation& total) {
    return squares_ ? squares_->add(theta, total) : likelihood_->add(theta, total);
  }
  bool add_priors(const double* theta, nestim_evaluation& total);
  bool add_penalty(const double* theta, nestim_evaluation& total);

  // Loads the arguments for each block of rows, and calls body(segment, first row, count). False
  // if rows had to be skipped because a curve could not be evaluated.
  template <class Body>
  bool each_block(const double* theta, unsigned order, Body body) {
    bool complete = true;
    for (const Segment& segment : observations_.observed_segments()) {
      complete &= arguments_.set(theta, segment.cell) &&
                  arguments_.each_block(segment, order, [&](std::size_t first, std::size_t count) {
                    body(segment, segment.first + first, count);
                    return true;
                  });
    }
    return complete;
  }

  // The summary of the observations, with as few rows as say the same to the distribution.
  nestim_sample sample_for_guess() const {
    return likelihood_ ? likelihood_->condensed_summary() : observations_.summary();
  }

  // Sets one coefficient to the distribution's closed-form optimum given the others.
  bool solve_conditional(std::size_t coefficient, double* theta);

 private:
  std::optional<std::string> arrange(std::span<const std::size_t> trimmed);
  bool add_penalty_of(std::span<const std::size_t> cell, const double* theta,
                      nestim_evaluation& total) const;
  std::optional<std::string> outside_support() const;
  std::optional<std::string> too_little_information(std::size_t unknowns) const;

  const Problem& problem_;
  Layout layout_;
  std::vector<std::size_t> free_;
  const Sample* sample_ = nullptr;
  Observations observations_;
  RowArguments arguments_;
  std::optional<Likelihood> likelihood_;
  std::optional<Squares> squares_;
};

}  // namespace nestim
