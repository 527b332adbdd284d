// The gaps between a group's rows and the ends that its effects move.
#include <algorithm>
#include <cmath>

#include <nestim/model/random/joint.hpp>

namespace nestim {
namespace {

// What the end's argument must stay clear of in a term. NaN for nothing.
double limit_of_term(const RandomEnd& end, const ConditionalRows& rows,
                     const ConditionalRows::Run& run, std::size_t offset) {
  if (end.constant) return *end.constant;
  if (run.is_window || run.known == (end.stays_below ? Known::above : Known::below))
    return not_a_number;
  return (end.stays_below && run.known == Known::between ? rows.upper : rows.x)[run.first + offset];
}

}  // namespace

void JointEvaluator::evaluate_nearest_gaps(const GroupedRows::Batch& batch,
                                           std::span<JointDensity> groups, std::size_t effect,
                                           double direction) {
  begin(batch, groups, In::everything, 2);
  distances_.assign(groups.size(), infinity);
  for (std::size_t run = batch.first_run; run < batch.first_run + batch.runs; ++run)
    for (const RandomEnd& end : grouped_.ends)
      if (end.effect == effect) take_nearer_gaps(run, end, direction, groups);
  for (std::size_t g = 0; g < groups.size(); ++g) {
    if (!groups[g].is_wanted) continue;
    extend(groups[g], 2);
    if (distances_[g] == infinity) groups[g].value = not_a_number;
  }
}

void JointEvaluator::take_nearer_gaps(std::size_t index, const RandomEnd& end, double direction,
                                      std::span<JointDensity> groups) {
  const auto [part, stretches] = load_wanted(index, groups);
  if (stretches.empty()) return;
  const double* const* columns =
      density_.evaluate_argument(part, by_parameter_.data(), grouped_.variables, end.argument);
  const double sign = end.stays_below ? 1 : -1;
  const double pace = sign * direction * root_[end.effect * (grouped_.effects + 1)];
  for (const GroupedRows::Stretch& stretch : stretches) {
    JointDensity& group = groups[stretch.group];
    const std::size_t first = stretch.first - stretches.front().first;
    for (std::size_t row = first; group.is_wanted && row < first + stretch.count; ++row) {
      const double gap = sign * (limit_of_term(end, grouped_.rows, part, row) - columns[0][row]);
      const double closing = pace * columns[1 + end.effect][row];
      if (!(closing > 0 && gap / closing < distances_[stretch.group])) continue;
      distances_[stretch.group] = gap / closing;
      for (std::size_t k = 1; k < sums_.size(); ++k) sums_[k] = -sign * columns[k][row];
      std::ranges::fill(group.gradient, 0);
      std::ranges::fill(group.hessian, 0);
      add_stretch(stretch, grouped_.variables.size(), grouped_.sources.size(), 2, group);
      group.value = gap;
    }
  }
}

}  // namespace nestim
