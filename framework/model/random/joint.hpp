// The joint log-density of each group's rows and its standard normal deviations z, for one column.
// Groups are evaluated a batch at a time, each at a z of its own.
#pragma once

#include <limits>
#include <vector>

#include <nestim/model/problem/random_ends.hpp>
#include <nestim/model/random/conditional.hpp>
#include <nestim/model/random/marginal.hpp>

namespace nestim {

// Where (i, j) stands in a packed symmetric matrix.
inline std::size_t packed_at(std::size_t i, std::size_t j) {
  return i < j ? j * (j + 1) / 2 + i : i * (i + 1) / 2 + j;
}

// The rows of a sample by group. Threads may share it.
struct GroupedRows {
  static constexpr std::size_t no_place = std::numeric_limits<std::size_t>::max();

  // Terms of one run, one group and one cell.
  struct Stretch {
    std::uint32_t group;  // within its batch
    std::uint32_t first, count;
    std::size_t slots;  // where its own begin
  };
  struct Batch {
    std::size_t first_group, groups, first_run, runs;
  };
  struct Entry {
    std::size_t row, column, place;
  };

  void arrange(const Problem& problem, const Observations& observations, const TermLevels& levels);
  std::size_t groups() const { return first_place.size() - 1; }

  std::size_t effects = 0;
  std::vector<Entry> entries;  // of L
  std::vector<RandomEnd> ends;
  // The parameters that are random, and then the others that are not fixed.
  std::vector<std::size_t> variables;
  // What a stretch adds to, as variables: each of them, and once more the effects that have levels.
  std::vector<std::size_t> sources;

  ConditionalRows rows;
  std::vector<Batch> batches;
  std::vector<Stretch> stretches;
  std::vector<std::size_t> first_stretch;  // for each run, and the end
  std::vector<std::uint32_t> slots;        // for each source of a stretch, among its group's places
  // For each group, the places in phi that its rows read. The effects come first: one with levels
  // has no_place there, as it stands for their sum.
  std::vector<std::size_t> places, first_place;

 private:
  void choose_variables(const Problem& problem, const Layout& layout);
  void find_stretches(const std::vector<std::uint32_t>& level_of_row);
  void find_places(const Problem& problem, const Layout& layout, std::size_t groups);
};

// Of one group. Its variables are the group's places, the entries of L, and z; or else z alone.
struct JointDensity {
  std::vector<double> z;
  bool is_wanted = true;
  double value = 0;
  std::vector<double> gradient, hessian;  // the second is packed
  std::size_t size = 0;
  double noise = 0;  // the Hessian's rounding error, where large terms cancel in it

  std::size_t first_z() const { return size - z.size(); }
};

// It belongs to one thread.
class JointEvaluator {
 public:
  enum class In : std::uint8_t { z_alone, everything };

  // All must outlive it.
  JointEvaluator(const Problem& problem, const Observations& observations,
                 const GroupedRows& grouped);

  // As ConditionalDensity::set.
  void set(const double* phi);
  // Of the batch's groups that are wanted. The value is not finite where the rows are impossible.
  void evaluate(const GroupedRows::Batch& batch, std::span<JointDensity> groups, In in,
                unsigned order);

  // In place of the density: the gap of the row that an end will meet first, as the z of `effect`
  // moves in a direction. It has two derivatives in everything, and is NaN if no row is met.
  void evaluate_nearest_gaps(const GroupedRows::Batch& batch, std::span<JointDensity> groups,
                             std::size_t effect, double direction);
  const std::vector<double>& root() const { return root_; }

 private:
  // Of a run, from the first of its groups that is wanted to the last.
  struct Part {
    ConditionalRows::Run run;
    std::span<const GroupedRows::Stretch> stretches;
  };

  void begin(const GroupedRows::Batch& batch, std::span<JointDensity> groups, In in,
             unsigned order);
  Part load_wanted(std::size_t index, std::span<const JointDensity> groups);
  void add_run(std::size_t index, std::span<JointDensity> groups, In in, unsigned order);
  void take_nearer_gaps(std::size_t index, const RandomEnd& end, double direction,
                        std::span<JointDensity> groups);
  void add_stretch(const GroupedRows::Stretch& stretch, std::size_t variables, std::size_t sources,
                   unsigned order, JointDensity& group) const;
  void carry_to_z(JointDensity& group, unsigned order);
  void extend(JointDensity& group, unsigned order) const;

  const GroupedRows& grouped_;
  ConditionalDensity density_;
  std::vector<double> root_;        // L, by rows
  std::vector<double> deviations_;  // of each group of the batch
  std::vector<double> columns_;     // of each effect, by row
  std::vector<const double*> by_parameter_;
  std::vector<double> sums_, scratch_;
  std::vector<double> distances_;  // in z, to each group's nearest gap
};

}  // namespace nestim
