// A problem bound to one sample. It belongs to one thread, and once it has seen a sample of some
// size it no longer allocates.
//
// `theta` is always every coefficient, fixed ones too, each measured from its origin.
#pragma once

#include <nestim/model/boundary.hpp>
#include <nestim/model/constraints.hpp>
#include <nestim/model/density.hpp>
#include <nestim/model/least_squares.hpp>
#include <nestim/model/objective.hpp>

namespace nestim {

class MarginalLikelihood;

class Model {
 public:
  // The problem must outlive it. Where the criterion counts the priors, they can stand in for rows.
  Model(const Problem& problem, Layout layout, bool counts_priors = false);
  Model(const Model&) = delete;
  Model& operator=(const Model&) = delete;

  // Takes a sample with this layout, which must stay valid; or says why it cannot be fitted. So
  // many of the free coefficients are `known`, and need no rows.
  std::optional<std::string> bind(const Sample& sample, std::size_t known = 0);

  const Problem& problem() const { return problem_; }
  const Layout& layout() const { return layout_; }
  const Sample& sample() const { return *sample_; }
  const Observations& observations() const { return observations_; }
  const Boundary& boundary() const { return boundary_; }

  // The form that searches use: least squares where the problem offers it.
  Likelihood& likelihood() { return *likelihood_; }
  // The form that every problem has, in all its coefficients. Random effects are 0 in it.
  Density& density();
  // The likelihood of a problem with random effects; null for any other.
  MarginalLikelihood* marginal() const { return marginal_.get(); }
  ModelConstraints& constraints() { return constraints_; }
  const ModelConstraints& constraints() const { return constraints_; }

  std::size_t size() const { return layout_.coefficients.size(); }
  const std::string& name(std::size_t coefficient) const {
    return layout_.coefficients[coefficient].name;
  }
  // With the settings of the coefficient's level.
  const Parameter& parameter(std::size_t coefficient) const {
    if (!settled_.empty()) return settled_[coefficient];
    return problem_.parameters[layout_.coefficients[coefficient].parameter];
  }
  double origin(std::size_t coefficient) const { return observations_.origin(coefficient); }

  // The coefficients that searches move: neither fixed nor concentrated out. Those per level come
  // first, and blocks in their places: eliminating them in that order keeps the Hessian's zeros.
  const std::vector<std::size_t>& free() const { return free_; }
  // The coefficient that is estimated but concentrated out, if there is one.
  std::optional<std::size_t> concentrated() const {
    return problem_.estimates_residual_sd() ? std::optional(size() - 1) : std::nullopt;
  }
  // Less one for each equality.
  std::size_t estimated_count() const {
    return free_.size() + (concentrated() ? 1 : 0) - constraints_.rank();
  }

 private:
  std::optional<std::string> too_little_information(std::size_t unknowns) const;

  const Problem& problem_;
  Layout layout_;
  bool counts_priors_;
  std::vector<Parameter> settled_;  // one for each coefficient, if any level has settings
  std::vector<std::size_t> free_;
  const Sample* sample_ = nullptr;
  Observations observations_;
  Boundary boundary_;
  ModelConstraints constraints_;
  std::optional<ObjectiveSum> objective_;
  std::optional<LeastSquares> least_squares_;
  std::optional<Density> density_;  // beside least squares, only once it is asked for
  std::shared_ptr<MarginalLikelihood> marginal_;
  Likelihood* likelihood_;
  bool is_density_bound_ = false;
};

// From coefficients as users see them, but for centred spreads, which stay as they are.
Vector from_origins(const Model& model, std::span<const double> values);
// A point of one model as another takes it, which has the same layout and other rows.
Vector carried(Vector theta, const Model& from, const Model& to);

}  // namespace nestim
