// Adaptive Gauss-Hermite quadrature of a batch of groups (Liu and Pierce, 1994). A group's nodes
// are m + C x, with m its mode and C C' the inverse of the curvature there.
#pragma once

#include <nestim/model/random/group_modes.hpp>
#include <nestim/model/random/hermite.hpp>

namespace nestim {

struct QuadratureSum : MarginalSum {
  // The rest comes with the gradient. By how much the groups' rules miss two identities that hold
  // for the integral itself.
  double defect = 0;
  // For each place, the sums of the groups' squared slopes, and of their curvatures given z.
  std::vector<double> squared_slopes, curvatures;

  void clear(std::size_t size, unsigned order);
  void add(const QuadratureSum& other);
};

// It belongs to one thread.
class BatchIntegrator {
 public:
  // All must outlive it.
  BatchIntegrator(const Problem& problem, const Observations& observations,
                  const GroupedRows& grouped);

  void set(const double* phi) { evaluator_.set(phi); }
  // `modes` has a z for each group of the sample. Moves the batch's to their modes.
  bool find_modes(const GroupedRows::Batch& batch, std::vector<double>& modes);
  // The gradient is that of the rule's own value. The Hessian is that of the integral, by the rule.
  bool integrate(const GroupedRows::Batch& batch, const std::vector<double>& modes,
                 const HermiteRule& rule, unsigned order, QuadratureSum& sum);
  // Gives each group's C in turn.
  bool write_spreads(const GroupedRows::Batch& batch, const std::vector<double>& modes,
                     std::vector<double>& spreads);

 private:
  // Of one group, in the variables of its JointDensity.
  struct Moments {
    double peak = 0, mass = 0;
    std::vector<double> spread;  // C
    std::vector<double> drift;   // of the mode, by variable
    std::vector<double> slope_at_mode;
    // Weighted sums over the nodes: of the slope less that at the mode, of its square plus the
    // curvature, and of the slope in z times x.
    std::vector<double> slope, second, turn;
  };

  std::span<JointDensity> take(const GroupedRows::Batch& batch, const std::vector<double>& modes);
  bool centre(const GroupedRows::Batch& batch, std::span<JointDensity> groups, unsigned order);
  void move_to(const double* x, std::span<JointDensity> groups, const double* modes) const;
  void note_curvatures(std::size_t group, const JointDensity& joint, QuadratureSum& sum) const;
  static void add_node(const JointDensity& group, double weight, const double* x, unsigned order,
                       Moments& moments);
  double take_means(Moments& moments, unsigned order);
  bool add_turning(const GroupedRows::Batch& batch, std::span<JointDensity> groups,
                   const double* modes);
  void add_derivatives(std::size_t group, Moments& moments, unsigned order, QuadratureSum& sum);
  std::size_t place_in(std::size_t group, std::size_t variable) const;

  const GroupedRows& grouped_;
  JointEvaluator evaluator_;
  ModeSearch search_;
  std::vector<JointDensity> groups_;
  std::vector<Moments> moments_;
  std::vector<double> scratch_;
};

}  // namespace nestim
