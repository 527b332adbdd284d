#include <algorithm>
#include <cmath>

#include <nestim/model/censoring.hpp>
#include <nestim/model/density.hpp>

namespace nestim {

Density::Density(const Problem& problem, const Observations& observations)
    : Likelihood(problem, observations, problem.arguments.size(),
                 observations.layout().coefficients.size()),
      has_fused_sum_(problem.distribution.has_sum() && !problem.has_curves()),
      carried_(columns_at(2)) {}

// Fused sums need none, and clearing them takes as long as a small fit.
void Density::allocate_columns() {
  if (!columns_.empty()) return;
  for (auto* each : {&other_columns_, &spare_columns_, &columns_})
    each->resize((columns_at(2) + 1) * block_rows);
}

void Density::bind() {
  arguments_.bind(observations_.design());
  if (!has_fused_sum_ || !problem_.distribution.has_condense() || !problem_.inputs.empty()) return;
  stand_ins_.clear();
  for (const Segment& segment : observations_.segments()) {
    if (const std::optional<StandIn> few = condense(segment)) {
      stand_ins_.resize(segment.cell + 1);
      stand_ins_.back() = *few;
    }
  }
}

std::optional<Density::StandIn> Density::condense(const Segment& segment) const {
  constexpr std::size_t few_rows = 32;  // which cost next to nothing as they are
  if (segment.known != Known::exactly || segment.count <= few_rows) return std::nullopt;
  nestim_sample rows = observations_.summary();
  if (rows.rows != segment.count || rows.x != segment.x) {
    rows = {.rows = segment.count, .x = segment.x, .weights = segment.weights};
    problem_.kernels->describe(&rows);
  }
  nestim_condensed pair{};
  if (!problem_.distribution.condense(rows, pair)) return std::nullopt;
  return StandIn{.x = {pair.low, pair.high, rows.min},
                 .weights = {rows.units / 2, rows.units / 2, 0},
                 .constant = rows.units * pair.constant,
                 .first = segment.first,
                 .rows = segment.count};
}

const Density::StandIn* Density::stand_in_for(const Segment& segment) const {
  const bool has_one = segment.cell < stand_ins_.size() && segment.known == Known::exactly &&
                       stand_ins_[segment.cell].first == segment.first &&
                       stand_ins_[segment.cell].rows == segment.count;
  return has_one ? &stand_ins_[segment.cell] : nullptr;
}

nestim_sample Density::condensed_summary() const {
  nestim_sample summary = observations_.summary();
  const std::span segments = observations_.observed_segments();
  if (const StandIn* few = segments.size() == 1 ? stand_in_for(segments[0]) : nullptr) {
    summary.rows = 2;
    summary.x = few->x.data();
    summary.weights = few->weights.data();
  }
  return summary;
}

bool Density::add(const double* theta, Segments segments, nestim_evaluation& total) {
  constexpr double error_of_cdf = 64 * epsilon;  // as series and continued fractions leave it
  for (Segment segment : segments) {
    if (const StandIn* few = stand_in_for(segment)) {
      segment.count = few->x.size();
      segment.x = few->x.data();
      segment.weights = few->weights.data();
      total.value -= few->constant;
    }
    if (!enter(theta, segment) || !sum_segment(segment, order_of(total))) return false;
    total.rounding += 8 * epsilon * std::abs(arguments_.totals()[0]);
    // A search can run off to where the window of truncation holds next to no probability.
    if (segment.known == Known::between && segment.is_window)
      total.rounding -=
          error_of_cdf * cancellation_ * *segment.weights * static_cast<double>(segment.count);
    arguments_.add_to(total, size_, -1);
  }
  return finish(total);
}

// Rows' terms may cancel in the sum, so the rounding error also allows for their number.
bool Density::finish(nestim_evaluation& total) const {
  total.rounding += 32 * epsilon * observations_.summary().units;
  return std::isfinite(total.value);
}

bool Density::sum_segment(const Segment& segment, unsigned order) {
  if (has_fused_sum_ && segment.known == Known::exactly) {
    arguments_.seek(segment.first);
    const nestim_block block = arguments_.block(segment.x, segment.count, segment.weights);
    return problem_.distribution.sum(block, order, arguments_.totals());
  }
  allocate_columns();
  return each_block(segment, order, [&](std::size_t first, std::size_t count) {
    if (!segment_rows(segment, first, count, order)) return false;
    if (segment.weights)
      problem_.kernels->weigh(columns_.data(), columns_at(order), segment.weights + first, count);
    arguments_.accumulate(columns_.data(), count, order);
    return true;
  });
}

const double* Density::log_terms(const Segment& segment, std::size_t offset, std::size_t count) {
  allocate_columns();
  return segment_rows(segment, offset, count, 0) ? columns_.data() : nullptr;
}

bool Density::segment_rows(const Segment& segment, std::size_t first, std::size_t count,
                           unsigned order) {
  const double* const x = segment.x + first;
  if (segment.is_window || segment.known == Known::above) arguments_.leave_choice_open();
  KnownRows known{problem_, columns_.data(), other_columns_.data(), spare_columns_.data()};
  const bool exists = known.evaluate(segment.known, arguments_.block(x, count),
                                     segment.upper ? segment.upper + first : nullptr, order);
  cancellation_ = known.cancellation;
  return exists;
}

bool Density::rows(std::uint32_t function, const double* x, std::size_t count, unsigned order,
                   double* columns) const {
  const nestim_block block = arguments_.block(x, count);
  return problem_.distribution.rows(function, block, order, columns);
}

// Across a narrow cell the log survival, which `spare_columns_` has at its lower end, changes too
// little to show in its digits. The cell's probability is then its width times the density.
bool Density::mend_narrow_cells(std::span<const double> cuts, std::size_t first, std::size_t count,
                                unsigned order) {
  constexpr double narrow = 1e-7;  // where both ways lose about half of the digits
  spare_columns_[count] = carried_[0];
  for (std::size_t row = 0; row < count; ++row) {
    if (!(spare_columns_[row] - spare_columns_[row + 1] < -narrow * spare_columns_[row])) continue;
    const double width = cuts[first + row] - cuts[first + row - 1];
    const double middle = cuts[first + row] - width / 2;
    if (!rows(NESTIM_LOG_PDF, &middle, 1, order, other_columns_.data())) return false;
    other_columns_[0] += std::log(width);
    for (std::size_t at = 0; at < columns_at(order) * block_rows; at += block_rows)
      columns_[at + row] = other_columns_[at];
  }
  return true;
}

// Each cut is evaluated once, and serves the cells on both its sides: row 0 of a block is carried
// over from the last, and is at first the start of the support, where the log survival is 0.
bool Density::add_cells(const double* theta, std::span<const double> cuts, const double* weights,
                        nestim_evaluation& total) {
  constexpr std::size_t cuts_per_block = block_rows - 8;  // whole vectors, beside the row carried
  const unsigned order = order_of(total);
  const std::size_t width = columns_at(order);
  allocate_columns();
  double* const columns = columns_.data();
  if (!arguments_.set(theta, observations_.layout().cells[0])) return false;
  std::ranges::fill(carried_, 0);
  for (std::size_t first = 0; first < cuts.size(); first += cuts_per_block) {
    const std::size_t count = std::min(cuts_per_block, cuts.size() - first);
    if (!rows(NESTIM_LOG_SF, &cuts[first], count, order, columns + 1)) return false;
    for (std::size_t column = 0; column < width; ++column) {
      columns[column * block_rows] = carried_[column];
      carried_[column] = columns[column * block_rows + count];
    }
    std::copy_n(columns, count, spare_columns_.begin());
    problem_.kernels->log_difference(columns, columns + 1, problem_.arguments.size(), order, count);
    if (!mend_narrow_cells(cuts, first, count, order)) return false;
    for (std::size_t column = 0; column < width; ++column)
      arguments_.totals()[column] += problem_.kernels->sum_product(columns + column * block_rows,
                                                                   weights + first, nullptr, count);
  }
  for (std::size_t column = 0; column < width; ++column)
    arguments_.totals()[column] += weights[cuts.size()] * carried_[column];
  // A spacing is the difference of two numbers about n times its size.
  total.rounding +=
      8 * epsilon * std::abs(arguments_.totals()[0]) * static_cast<double>(cuts.size());
  arguments_.add_to(total, size_, -1);
  return finish(total);
}

// In an identical model the coefficients are the distribution's parameters.
bool Density::solve_conditional(std::size_t coefficient, double* theta) const {
  nestim_block exact{};
  nestim_block censored{};
  std::array<std::vector<const double*>, 2> data;
  for (const Segment& segment : observations_.segments()) {
    if (segment.known != Known::exactly && segment.known != Known::above) return false;
    const bool is_exact = segment.known == Known::exactly;
    std::vector<const double*>& own = data[is_exact ? 0 : 1];
    for (std::size_t k = 0; k < problem_.inputs.size(); ++k)
      own.push_back(observations_.summary().data[k] + segment.first);
    (is_exact ? exact : censored) = nestim_block{
        .rows = segment.count, .x = segment.x, .weights = segment.weights, .data = own.data()};
  }
  return problem_.distribution.conditional(coefficient, exact, censored, theta);
}

}  // namespace nestim
