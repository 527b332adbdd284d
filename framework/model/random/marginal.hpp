// The likelihood of rows whose parameters deviate from level to level, with the deviations
// integrated out.
//
// Its subclasses integrate at a working point `phi`, which has an entry for each coefficient. A
// random parameter is there on its WorkingScale. In the places of sd(i) and cor(i, j) stand the
// entries (i, i) and (i, j) of a lower triangle L: a level's deviations are L times independent
// standard normals, so that an sd of 0 is a point like any other. Under a Centring, all of it is in
// the centred basis, and so are the modes.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <nestim/model/likelihood.hpp>
#include <nestim/model/problem/random.hpp>

namespace nestim {

// The levels of a term's column that have rows.
struct TermLevels {
  std::vector<std::uint32_t> codes;         // into Labels::levels, ascending
  std::vector<std::uint32_t> level_of_row;  // into `codes`, for each row of the Observations
};

// The deviations of a term's levels given the data, on their working scales.
struct TermModes {
  std::vector<double> modes;        // by level, then effect
  std::vector<double> covariances;  // by level, a square of the effects; from the curvature there
  // The covariance of modes[index] with modes[other] of an earlier term; NaN if they share no row.
  std::function<double(std::size_t index, std::size_t term, std::size_t other)> between{};
};

// Minus the log-likelihood, with its derivatives in phi.
struct MarginalSum {
  double value = 0, rounding = 0;
  std::vector<double> gradient, hessian;  // the Hessian is dense, with both its halves
};

// How quadrature treats a group whose deviations may have several modes.
struct GroupRule {
  static constexpr std::size_t least_probes = 48;  // 0.3 sds apart

  std::size_t probes = 0;     // on each line along which modes are sought. With 0, only from z = 0
  bool is_trapezoid = false;  // over all the modes, and not Gauss-Hermite about the heaviest

  bool operator==(const GroupRule&) const = default;
};

// What a survey of the groups' modes has found.
struct OtherModes {
  double log_mass = 0;         // of all the modes, by Laplace's method and but for a constant
  double gain = 0;             // the part of it that is from the modes beside each group's heaviest
  bool hold_heaviest = false;  // in some group, it is not the one that is reached from 0
};

class MarginalLikelihood : public Likelihood {
 public:
  enum class Method : std::uint8_t { closed_form, laplace, quadrature, trapezoid };

  // After the observations have been bound to it, and before bind(). Says why it cannot be fitted.
  std::optional<std::string> find_levels(const Sample& sample);
  // After bind(): why it cannot be fitted.
  virtual std::optional<std::string> objection() const { return std::nullopt; }
  // The segments must be all of them, as a level's rows cannot be taken apart.
  bool add(const double* theta, Segments segments, nestim_evaluation& total) final;

  const TermLevels& levels(std::size_t term) const { return levels_[term]; }
  // For each term. Empty where they cannot be found.
  std::vector<TermModes> modes(const double* theta, bool needs_covariances = true);

  // The whole of L, by rows.
  std::vector<double> root_of(const RandomTerm& term, const double* phi) const;

  virtual Method method() const = 0;
  // In each dimension. Only quadrature has more than one, and other methods ignore the request.
  virtual std::size_t nodes() const { return 1; }
  virtual void set_nodes(std::size_t /*nodes*/) {}
  virtual std::size_t most_nodes() const { return 1; }
  // Likewise, these serve only the likelihood of one column that has no closed form.
  // Whether the Hessian of Laplace's method need only be good enough to steer a descent.
  virtual void set_rough(bool /*is_rough*/) {}
  virtual GroupRule group_rule() const { return {}; }
  virtual void set_group_rule(GroupRule /*rule*/) {}
  // Whether a few points show that no group has several modes.
  virtual bool looks_concave(const double* /*theta*/) { return true; }
  virtual OtherModes other_modes(const double* /*theta*/, std::size_t /*probes*/) { return {}; }
  void set_threads(std::size_t threads) { threads_ = threads; }

 protected:
  MarginalLikelihood(const Problem& problem, const Observations& observations);

  // In the place of find_levels(), from another of the same observations.
  void copy_levels(const MarginalLikelihood& other);

  // Adds to a sum that starts at zero, and is sized for the order. False where it is not finite.
  // The derivatives in a coefficient that is_constant() are not read.
  virtual bool integrate(const double* phi, unsigned order, MarginalSum& sum) = 0;
  virtual std::vector<TermModes> modes_at(const double* phi) = 0;

  const std::vector<RandomTerm>& terms() const { return problem_.random->terms; }
  // The place in phi of an entry of a term's L: the diagonal, or j < i < correlated.
  std::size_t place_of(const RandomTerm& term, std::size_t i, std::size_t j) const {
    return observations_.layout().cells[0][term.spread(i, j)];
  }

  bool is_constant(std::size_t place) const { return is_constant_[place]; }
  // Whether modes_at() must give them. For crossed columns they cost more than the modes.
  bool needs_covariances() const { return needs_covariances_; }
  std::size_t threads() const { return threads_; }

 private:
  void find_constants();
  double margin_for_curvature(const double* theta) const;

  std::vector<TermLevels> levels_;
  std::vector<bool> is_constant_;
  std::size_t threads_ = 1;
  bool needs_covariances_ = true;
  MarginalSum sum_;
};

// The kind that suits the problem.
std::unique_ptr<MarginalLikelihood> marginal_likelihood(const Problem& problem,
                                                        const Observations& observations);

}  // namespace nestim
