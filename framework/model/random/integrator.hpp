// Quadrature of a batch of groups. In the adaptive Gauss-Hermite rule (Liu and Pierce, 1994) a
// group's nodes are m + C x, with m its mode and C C' the inverse of the curvature there.
#pragma once

#include <nestim/model/random/hermite.hpp>
#include <nestim/model/random/lattice.hpp>

namespace nestim {

struct QuadratureSum : MarginalSum {
  // The sum of the factors by which each group's rows narrow its z. Rounding errors grow by as much
  // in a slope, and by its square in a curvature.
  double narrowing = 0;
  OtherModes others;  // only from a survey
  // The rest comes with the gradient. By how much the groups' rules miss two identities that hold
  // for the integral itself.
  double defect = 0;
  // For each place, the sums of the groups' squared slopes, and of their curvatures as z follows.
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
  // `modes` has a z for each group of the sample. These two write the batch's: its modes as
  // GroupRule says, or those that are nearest to what they were.
  bool find_modes(const GroupedRows::Batch& batch, std::size_t probes, std::vector<double>& modes);
  bool follow_modes(const GroupedRows::Batch& batch, std::vector<double>& modes);
  bool looks_concave(const GroupedRows::Batch& batch) {
    return survey_.looks_concave(batch, groups_of(batch));
  }
  bool add_other_modes(const GroupedRows::Batch& batch, std::size_t probes, OtherModes& others);

  // The gradient is that of the rule's own value. The Hessian is that of the integral, by the rule.
  bool integrate(const GroupedRows::Batch& batch, const std::vector<double>& modes,
                 const HermiteRule& rule, unsigned order, QuadratureSum& sum,
                 bool needs_gradient = true);
  // By the trapezoid rule, whose error counts as rounding.
  bool integrate_on_lattices(const GroupedRows::Batch& batch, std::size_t probes, unsigned order,
                             QuadratureSum& sum);
  // Gives each group's C in turn. It and the modes are then those of the standard normals, also
  // where these have an edge.
  bool write_spreads(const GroupedRows::Batch& batch, std::vector<double>& modes,
                     std::vector<double>& spreads);

 private:
  // Of one group, in the variables of its JointDensity.
  struct Moments {
    double peak = 0, mass = 0;
    double noise = 0;            // of the Hessian, as a weighted sum
    std::vector<double> spread;  // C
    std::vector<double> drift;   // of the mode, by variable
    std::vector<double> slope_at_mode;
    // Weighted sums over the nodes: of the slope less that at the mode, of its square plus the
    // curvature, and of the slope in z times x.
    std::vector<double> slope, second, turn;

    void clear_sums();
  };

  std::span<JointDensity> groups_of(const GroupedRows::Batch& batch);
  void give(const GroupedRows::Batch& batch, std::vector<double>& modes) const;
  std::span<JointDensity> take(const GroupedRows::Batch& batch, const std::vector<double>& modes);
  bool centre(const GroupedRows::Batch& batch, std::span<JointDensity> groups, unsigned order);
  void move_to(const double* x, std::span<JointDensity> groups, const double* modes) const;
  void note_curvatures(std::size_t group, const JointDensity& joint, const Moments& moments,
                       unsigned order, QuadratureSum& sum) const;
  static void add_node(const JointDensity& group, double weight, const double* x, unsigned order,
                       Moments& moments);
  void visit_lattices(const GroupedRows::Batch& batch, std::span<JointDensity> groups,
                      unsigned order);
  static void take_means(Moments& moments, unsigned order);
  double take_turn(Moments& moments);
  bool add_turning(const GroupedRows::Batch& batch, std::span<JointDensity> groups,
                   const double* modes);
  void add_derivatives(std::size_t group, Moments& moments, unsigned order, QuadratureSum& sum);
  std::size_t place_in(std::size_t group, std::size_t variable) const;

  const GroupedRows& grouped_;
  GroupDensity evaluator_;
  ModeSearch search_;
  ModeSurvey survey_;
  std::vector<Lattice> lattices_;
  std::vector<JointDensity> groups_;
  std::vector<Moments> moments_;
  std::vector<double> scratch_;
};

}  // namespace nestim
