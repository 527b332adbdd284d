#include <nestim/inference/conditional.hpp>
#include <nestim/inference/group_estimates.hpp>
#include <nestim/inference/pit.hpp>

namespace nestim {
namespace {

using Column = std::array<double, block_rows>;

// From the log-survivals at a value, and at the ends of its window.
double cdf_within(double logarithm, double top, double bottom) {
  const double recorded = bottom == -infinity ? -1 : std::expm1(bottom - top);
  return std::expm1(logarithm - top) / recorded;
}

bool cdf_has_steps(const Problem& problem) {
  return problem.distribution.is_discrete() || problem.distribution.end(Side::lower).is_atom;
}

// Each row has parameters of its own, so they are taken one at a time.
bool pit_within_groups(Solver& solver, const std::function<void(std::span<const PitRow>)>& take) {
  const Model& model = solver.estimation().model();
  const Problem& problem = model.problem();
  const Sample& sample = model.sample();
  GroupEstimates groups(solver);
  Conditional conditional(problem);
  Covariates covariates;
  const auto beyond = [&](double x) {
    return std::isfinite(x) ? conditional.survival(x) : static_cast<double>(x < 0);
  };
  for (std::size_t row = 0; groups.exist() && row < sample.size(); ++row) {
    if (sample.count(row) == 0) continue;
    const std::vector<std::size_t>& cell = model.layout().cells[model.layout().cell_of(row)];
    sample.copy_covariates(row, covariates);
    conditional.set(groups.own(cell, groups.of_row(row)), cell, covariates);
    const Interval window = window_of(problem, sample, row);
    const double top = beyond(window.lower);
    const double recorded = top - beyond(window.upper);
    const auto cdf = [&](double x) { return std::clamp((top - beyond(x)) / recorded, 0.0, 1.0); };
    const double lower = sample.response[row];
    const double upper = sample.upper_end(row);
    const bool is_step = lower == upper && cdf_has_steps(problem);
    const PitRow pit{cdf(is_step ? std::nextafter(lower, -infinity) : lower),
                     cdf(upper == infinity ? lower : upper), sample.count(row), upper == infinity,
                     row};
    take({&pit, 1});
  }
  return groups.exist();
}

}  // namespace

bool pit_of_blocks(Solver& solver, const std::function<void(std::span<const PitRow>)>& take) {
  Model& model = solver.estimation().model();
  const Observations& observations = model.observations();
  const Problem& problem = model.problem();
  if (!problem.distribution.has_cdf()) return false;

  if (problem.random) return pit_within_groups(solver, take);
  const bool has_steps = cdf_has_steps(problem);
  Density& density = model.density();
  std::vector<double> columns(column_count(problem.arguments.size(), 2) * block_rows);
  const auto log_survival = [&](const double* x, std::size_t count, Column& result) {
    const bool is_feasible = density.rows(NESTIM_LOG_SF, x, count, 0, columns.data());
    std::copy_n(columns.begin(), count, result.begin());
    if (!is_feasible) result.fill(not_a_number);
  };
  // The windows of one segment are all open at an end, or all closed.
  const auto at_ends = [&](Column ends, std::size_t count, Column& result) {
    const double first = ends[0];
    result.fill(std::min(0.0, -first));
    if (std::isfinite(first)) log_survival(ends.data(), count, result);
  };

  const auto transform = [&](const Segment& segment, std::size_t first, std::size_t count) {
    const std::size_t offset = first - segment.first;
    const double origin = observations.origin_of_cell(segment.cell);
    std::array<PitRow, block_rows> rows;
    Column at_x;
    Column at_upper;
    Column top;
    Column bottom;
    density.arguments().leave_choice_open();
    // A value with a probability of its own takes up the whole step of the cdf.
    const bool is_step = segment.known == Known::exactly && has_steps;
    const bool has_upper = is_step || segment.known == Known::between;
    for (std::size_t i = 0; i < count; ++i) {
      at_x[i] = is_step ? std::nextafter(segment.x[offset + i], -infinity) : segment.x[offset + i];
      const Interval window =
          window_of(problem, model.sample(), observations.source_row(first + i));
      top[i] = window.lower - origin;
      bottom[i] = window.upper - origin;
    }
    log_survival(at_x.data(), count, at_x);
    if (has_upper) log_survival((is_step ? segment.x : segment.upper) + offset, count, at_upper);
    at_ends(top, count, top);
    at_ends(bottom, count, bottom);
    for (std::size_t i = 0; i < count; ++i) {
      const auto cdf = [&](double logarithm) { return cdf_within(logarithm, top[i], bottom[i]); };
      const double here = cdf(at_x[i]);
      rows[i] = {segment.known == Known::below ? 0 : here, has_upper ? cdf(at_upper[i]) : here,
                 segment.weight(offset + i), segment.known == Known::above,
                 observations.source_row(first + i)};
    }
    take(std::span(rows).first(count));
  };
  return density.each_block(solver.conclusion().at.theta.data(), 0, transform);
}

std::vector<PitRow> pit_of_rows(Solver& solver) {
  std::vector<PitRow> rows;
  rows.reserve(solver.estimation().model().observations().rows());
  const auto take = [&](auto block) { rows.insert(rows.end(), block.begin(), block.end()); };
  if (!pit_of_blocks(solver, take)) rows.clear();
  return rows;
}

}  // namespace nestim
