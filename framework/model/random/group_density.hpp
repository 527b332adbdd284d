// Each group's joint density on a scale that has no ends.
//
// Where an effect moves an end of the support, its z is possible only between two edges, of which
// one is usually infinite. It is then a function of a t that takes any value:
//
//   z = t - softplus(t - upper edge) + softplus(lower edge - t)
//
// Far from the edges t is z. Near one it is the logarithm of the gap, so a pole, a jump or a corner
// there becomes an exponential tail. The edges move with the coefficients, and the derivatives
// allow for that. JointDensity::z holds t, and the density includes the Jacobian.
#pragma once

#include <array>

#include <nestim/model/random/joint.hpp>

namespace nestim {

// It belongs to one thread.
class GroupDensity {
 public:
  // All must outlive it.
  GroupDensity(const Problem& problem, const Observations& observations,
               const GroupedRows& grouped);

  // These two as in JointEvaluator.
  void set(const double* phi);
  void evaluate(const GroupedRows::Batch& batch, std::span<JointDensity> groups,
                JointEvaluator::In in, unsigned order);

  // Puts each group at 0, or at the edge that 0 lies beyond.
  void start(const GroupedRows::Batch& batch, std::span<JointDensity> groups);
  // Turns a point t of one of the batch's groups into z, and with it a step, or each column of a
  // square of steps.
  void to_deviates(const GroupedRows::Batch& batch, std::size_t group, std::span<double> point,
                   std::span<double> steps);
  // L, by rows.
  const std::vector<double>& root() const { return joint_.root(); }

 private:
  static constexpr std::array<double, 2> directions{-1, 1};

  struct Edge {
    double z = not_a_number;  // NaN if there is none
    double deepest = 0;       // how far t can pass it, before the gap is lost in rounding
    JointDensity passed;      // only the derivatives of that distance, in everything
  };
  // Of one effect in one group.
  struct Range {
    std::array<Edge, 2> edges;
    double t = 0, excess = 0;  // of the last evaluation, which stopped short of t by the excess
  };

  void find_ranges(const GroupedRows::Batch& batch);
  void find_edges(const GroupedRows::Batch& batch, std::size_t index, std::size_t side);
  void take_edge(const JointDensity& gap, std::size_t effect, double direction, Edge& edge) const;
  Range& range_of(std::size_t group, std::size_t index) {
    return ranges_[group * effects_.size() + index];
  }
  static double deviate(const Range& range, double t);
  void change_variable(const Range& range, std::size_t effect, unsigned order, JointDensity& group);
  void add_bends(const Range& range, double slope_in_z, JointDensity& group);

  const GroupedRows& grouped_;
  const Observations& observations_;
  JointEvaluator joint_;
  std::vector<std::size_t> effects_;  // those that move an end
  const GroupedRows::Batch* batch_of_ranges_ = nullptr;
  std::vector<Range> ranges_;
  std::vector<JointDensity> gaps_;
  std::vector<double> slopes_, mixed_;
};

}  // namespace nestim
