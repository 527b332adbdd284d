#include <algorithm>
#include <array>

#include <nestim/model/random/joint.hpp>
#include <nestim/model/random/pairs.hpp>
#include <nestim/support/lists.hpp>

namespace nestim {
namespace {

// Of three columns at a time, so that no addition waits for the last.
void sum_stretch(const double* const* columns, std::size_t width, std::size_t first,
                 std::size_t end, double* sums) {
  for (std::size_t k = 0; k < width; k += 3) {
    const std::array which{k, std::min(k + 1, width - 1), std::min(k + 2, width - 1)};
    std::array<TwoRows, 3> totals{};
    std::size_t row = first;
    for (; row + 2 <= end; row += 2)
      for (std::size_t i = 0; i < 3; ++i) totals[i] += two_rows_at(columns[which[i]] + row);
    for (std::size_t i = 0; i < 3; ++i)
      sums[which[i]] = totals[i][0] + totals[i][1] + (row < end ? columns[which[i]][row] : 0);
  }
}

}  // namespace

void GroupedRows::arrange(const Problem& problem, const Observations& observations,
                          const TermLevels& levels) {
  // A few blocks, so that most are full though the rows are of several kinds.
  constexpr std::size_t rows_of_batch = 4 * block_rows;

  choose_variables(problem, observations.layout());
  ends = random_ends(problem);
  // Without a count of 0 the density vanishes at a mean of 0, and that edge needs no care.
  if (observations.summary().min > 0)
    std::erase_if(ends, [](const RandomEnd& end) { return end.constant && !end.stays_below; });
  std::vector<std::uint32_t> sizes(levels.codes.size());
  for (const std::uint32_t level : levels.level_of_row) ++sizes[level];
  batches.clear();
  std::vector<std::uint32_t> batch_of_group;
  for (std::size_t group = 0, filled = 0; group < sizes.size(); ++group) {
    if (batches.empty() || filled + sizes[group] > rows_of_batch) {
      batches.push_back({.first_group = group});
      filled = 0;
    }
    filled += sizes[group];
    ++batches.back().groups;
    batch_of_group.push_back(static_cast<std::uint32_t>(batches.size() - 1));
  }
  std::vector<std::uint32_t> batch_of_row = levels.level_of_row;
  for (std::uint32_t& each : batch_of_row) each = batch_of_group[each];
  rows.arrange(problem, observations, batch_of_row, levels.level_of_row);
  find_stretches(levels.level_of_row);
  find_places(problem, observations.layout(), sizes.size());
}

void GroupedRows::choose_variables(const Problem& problem, const Layout& layout) {
  const RandomTerm& term = problem.random->terms.front();
  effects = term.size();
  entries.clear();
  for (std::size_t i = 0; i < effects; ++i)
    for (std::size_t j = i < term.correlated ? 0 : i; j <= i; ++j)
      entries.push_back({i, j, layout.cells[0][term.spread(i, j)]});
  variables = term.parameters;
  for (std::size_t index = 0; index < term.first; ++index)
    if (const Parameter& parameter = problem.parameters[index];
        (!parameter.fixed || parameter.factor) && std::ranges::count(variables, index) == 0)
      variables.push_back(index);
  sources.clear();
  for (std::size_t i = 0; i < variables.size(); ++i) sources.push_back(i);
  for (std::size_t i = 0; i < effects; ++i)
    if (problem.parameters[variables[i]].factor) sources.push_back(i);
}

void GroupedRows::find_stretches(const std::vector<std::uint32_t>& level_of_row) {
  stretches.clear();
  first_stretch.clear();
  for (const ConditionalRows::Run& run : rows.runs) {
    Batch& batch = batches[run.batch];
    if (batch.runs++ == 0) batch.first_run = first_stretch.size();
    first_stretch.push_back(stretches.size());
    for (std::uint32_t i = 0; i < run.count; ++i) {
      const std::size_t term = run.first + i;
      const auto group =
          static_cast<std::uint32_t>(level_of_row[rows.row[term]] - batch.first_group);
      if (i == 0 || stretches.back().group != group || rows.cell[term] != rows.cell[term - 1])
        stretches.push_back({group, i, 0, stretches.size() * sources.size()});
      ++stretches.back().count;
    }
  }
  first_stretch.push_back(stretches.size());
}

void GroupedRows::find_places(const Problem& problem, const Layout& layout, std::size_t groups) {
  std::vector<std::vector<std::size_t>> own(groups);
  slots.clear();
  for (std::size_t index = 0; index < rows.runs.size(); ++index) {
    const ConditionalRows::Run& run = rows.runs[index];
    for (std::size_t k = first_stretch[index]; k < first_stretch[index + 1]; ++k) {
      std::vector<std::size_t>& known = own[batches[run.batch].first_group + stretches[k].group];
      const std::vector<std::size_t>& cell =
          layout.cells[rows.cell[run.first + stretches[k].first]];
      for (std::size_t source = 0; source < sources.size(); ++source) {
        const std::size_t parameter = variables[sources[source]];
        const bool is_sum = source < effects && problem.parameters[parameter].factor;
        const std::size_t slot = is_sum ? source : index_in(known, cell[parameter]);
        if (slot == known.size()) known.push_back(is_sum ? no_place : cell[parameter]);
        slots.push_back(static_cast<std::uint32_t>(slot));
      }
    }
  }
  places.clear();
  first_place.assign(1, 0);
  for (const std::vector<std::size_t>& known : own) {
    places.insert(places.end(), known.begin(), known.end());
    first_place.push_back(places.size());
  }
}

JointEvaluator::JointEvaluator(const Problem& problem, const Observations& observations,
                               const GroupedRows& grouped)
    : grouped_(grouped),
      density_(problem, observations, grouped.rows),
      root_(grouped.effects * grouped.effects),
      columns_(grouped.effects * block_rows),
      sums_(column_count(grouped.variables.size(), 2)),
      scratch_(root_.size()) {
  for (const std::size_t parameter : problem.random->parameters) {
    const auto effect = std::ranges::find(grouped.variables, parameter) - grouped.variables.begin();
    by_parameter_.push_back(&columns_[static_cast<std::size_t>(effect) * block_rows]);
  }
}

void JointEvaluator::set(const double* phi) {
  density_.set(phi);
  for (const auto& [row, column, place] : grouped_.entries)
    root_[row * grouped_.effects + column] = phi[place];
}

void JointEvaluator::begin(const GroupedRows::Batch& batch, std::span<JointDensity> groups, In in,
                           unsigned order) {
  const std::size_t effects = grouped_.effects;
  deviations_.assign(groups.size() * effects, 0);
  for (std::size_t g = 0; g < groups.size(); ++g) {
    JointDensity& group = groups[g];
    for (const GroupedRows::Entry& entry : grouped_.entries)
      deviations_[g * effects + entry.row] +=
          root_[entry.row * effects + entry.column] * group.z[entry.column];
    if (!group.is_wanted) continue;
    const std::size_t* const first = &grouped_.first_place[batch.first_group + g];
    group.size = effects + (in == In::z_alone ? 0 : first[1] - first[0] + grouped_.entries.size());
    group.value = 0;
    for (const double z : group.z) group.value -= z * z / 2;
    if (order > 0) group.gradient.assign(group.size, 0);
    if (order > 1) group.hessian.assign(packed_at(group.size, 0), 0);
  }
}

void JointEvaluator::evaluate(const GroupedRows::Batch& batch, std::span<JointDensity> groups,
                              In in, unsigned order) {
  const std::size_t effects = grouped_.effects;
  begin(batch, groups, in, order);
  for (std::size_t run = batch.first_run; run < batch.first_run + batch.runs; ++run)
    add_run(run, groups, in, order);
  for (JointDensity& group : groups) {
    if (!group.is_wanted || order == 0) continue;
    if (in == In::z_alone)
      carry_to_z(group, order);
    else
      extend(group, order);
    for (std::size_t j = 0, at = group.first_z(); j < effects; ++j, ++at) {
      group.gradient[at] -= group.z[j];
      if (order > 1) group.hessian[packed_at(at, at)] -= 1;
    }
  }
}

JointEvaluator::Part JointEvaluator::load_wanted(std::size_t index,
                                                 std::span<const JointDensity> groups) {
  const std::size_t effects = grouped_.effects;
  std::size_t first = grouped_.first_stretch[index];
  std::size_t end = grouped_.first_stretch[index + 1];
  const auto is_wanted = [&](std::size_t k) {
    return groups[grouped_.stretches[k].group].is_wanted;
  };
  while (first < end && !is_wanted(first)) ++first;
  while (first < end && !is_wanted(end - 1)) --end;
  Part part{grouped_.rows.runs[index], std::span(grouped_.stretches).subspan(first, end - first)};
  if (first == end) return part;
  const std::size_t skipped = part.stretches.front().first;
  part.run.first += skipped;
  part.run.count = part.stretches.back().first + part.stretches.back().count - skipped;
  for (std::size_t i = 0; i < effects; ++i)
    for (const GroupedRows::Stretch& stretch : part.stretches)
      std::fill_n(&columns_[i * block_rows + stretch.first - skipped], stretch.count,
                  deviations_[stretch.group * effects + i]);
  return part;
}

void JointEvaluator::add_run(std::size_t index, std::span<JointDensity> groups, In in,
                             unsigned order) {
  const auto [part, stretches] = load_wanted(index, groups);
  if (stretches.empty()) return;
  const std::size_t variables = in == In::z_alone ? grouped_.effects : grouped_.variables.size();
  const std::size_t sources = in == In::z_alone ? grouped_.effects : grouped_.sources.size();
  const double* const* columns = density_.evaluate(
      part, by_parameter_.data(), std::span(grouped_.variables).first(variables), order);
  const std::size_t width = column_count(variables, order);
  for (const GroupedRows::Stretch& stretch : stretches) {
    if (!groups[stretch.group].is_wanted) continue;
    const std::size_t first = stretch.first - stretches.front().first;
    sum_stretch(columns, width, first, first + stretch.count, sums_.data());
    add_stretch(stretch, variables, sources, order, groups[stretch.group]);
  }
}

void JointEvaluator::add_stretch(const GroupedRows::Stretch& stretch, std::size_t variables,
                                 std::size_t sources, unsigned order, JointDensity& group) const {
  const std::uint32_t* const slots = &grouped_.slots[stretch.slots];
  const std::size_t* const variable = grouped_.sources.data();
  const double* const seconds = sums_.data() + 1 + variables;
  group.value += sums_[0];
  for (std::size_t a = 0; order > 0 && a < sources; ++a) {
    group.gradient[slots[a]] += sums_[1 + variable[a]];
    for (std::size_t b = 0; order > 1 && b <= a; ++b)
      group.hessian[packed_at(slots[a], slots[b])] += seconds[packed_at(variable[a], variable[b])];
  }
}

// From derivatives in the deviations, in place: L is lower triangular.
void JointEvaluator::carry_to_z(JointDensity& group, unsigned order) {
  const std::size_t effects = grouped_.effects;
  const auto times_column = [&](std::size_t j, auto entry) {
    double sum = 0;
    for (std::size_t i = j; i < effects; ++i) sum += root_[i * effects + j] * entry(i);
    return sum;
  };
  for (std::size_t j = 0; j < effects; ++j)
    group.gradient[j] = times_column(j, [&](std::size_t i) { return group.gradient[i]; });
  if (order < 2) return;
  for (std::size_t j = 0; j < effects; ++j)
    for (std::size_t k = 0; k < effects; ++k)
      scratch_[j * effects + k] =
          times_column(j, [&](std::size_t i) { return group.hessian[packed_at(i, k)]; });
  for (std::size_t j = 0; j < effects; ++j)
    for (std::size_t k = 0; k <= j; ++k)
      group.hessian[packed_at(j, k)] =
          times_column(k, [&](std::size_t i) { return scratch_[j * effects + i]; });
}

// Each entry of L and of z acts through the deviations L z, whose derivatives come first.
void JointEvaluator::extend(JointDensity& group, unsigned order) const {
  const std::size_t effects = grouped_.effects;
  const std::size_t first_z = group.first_z();
  const std::size_t first_entry = first_z - grouped_.entries.size();
  double* const gradient = group.gradient.data();
  double* const hessian = group.hessian.data();
  const auto add_through = [&](std::size_t variable, std::size_t effect, double slope) {
    gradient[variable] += slope * gradient[effect];
    if (order < 2) return;
    double* const line = hessian + packed_at(variable, 0);
    for (std::size_t other = 0; other < variable; ++other)
      line[other] += slope * hessian[packed_at(effect, other)];
  };
  for (std::size_t k = 0, at = first_entry; at < first_z; ++k, ++at) {
    const GroupedRows::Entry& entry = grouped_.entries[k];
    add_through(at, entry.row, group.z[entry.column]);
    if (order > 1)
      hessian[packed_at(at, at)] = group.z[entry.column] * hessian[packed_at(at, entry.row)];
  }
  for (std::size_t j = 0, at = first_z; j < effects; ++j, ++at) {
    for (std::size_t i = j; i < effects; ++i)
      if (root_[i * effects + j] != 0) add_through(at, i, root_[i * effects + j]);
    for (std::size_t i = j; order > 1 && i < effects; ++i)
      hessian[packed_at(at, at)] += root_[i * effects + j] * hessian[packed_at(at, i)];
  }
  for (std::size_t k = 0; order > 1 && k < grouped_.entries.size(); ++k)
    hessian[packed_at(first_z + grouped_.entries[k].column, first_entry + k)] +=
        gradient[grouped_.entries[k].row];
}

}  // namespace nestim
