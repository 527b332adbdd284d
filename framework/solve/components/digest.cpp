#include <numbers>

#include <nestim/solve/components/digest.hpp>

namespace nestim {
namespace {

// Of each segment. With the fewest, a component of a twentieth of the rows still has three of its
// own, and with the most one of a hundredth. More rows can show a smaller one.
constexpr double fewest_runs = 96;
constexpr double most_runs = 512;
constexpr double rows_for_a_run = 5;

}  // namespace

Estimation& Digest::of(Estimation& whole) {
  constexpr std::size_t rows_of_regression = 1024;
  constexpr std::size_t few_rows = 144;  // of which a digest would keep three in four
  const Model& model = whole.model();
  const Problem& problem = model.problem();
  const Observations& observations = model.observations();
  if (problem.has_curves() || !problem.inputs.empty() || problem.has_row_windows)
    return subsample_.of(whole, rows_of_regression);
  if (observations.rows() <= few_rows) return whole;

  rows_.clear();
  for (const Segment& segment : observations.observed_segments()) add_runs(observations, segment);

  return rows_.estimation_for(whole);
}

// The lengths of the runs are those of Dunning and Ertl's t-digest. Ties are never parted.
void Digest::add_runs(const Observations& observations, const Segment& segment) {
  const double* const x = observations.summary().x + segment.first;
  const auto weight = [&](const Entry& entry) { return segment.weight(entry.index); };
  entries_.resize(segment.count);
  double units = 0;
  for (std::uint32_t i = 0; i < segment.count; ++i) units += weight(entries_[i] = {x[i], i});
  const auto [least, most] = std::ranges::minmax(std::span(x, segment.count));
  sort_(
      std::span<const Entry>(entries_), [](const Entry& entry) { return entry.x; }, least, most,
      sorted_);

  const double runs =
      std::clamp(static_cast<double>(segment.count) / rows_for_a_run, fewest_runs, most_runs);
  const double widest = (most - least) / runs;
  const auto continues = [&](std::size_t first, std::size_t next, double room) {
    const Entry& last = sorted_[next - 1];
    const Entry& entry = sorted_[next];
    // Of intervals with nearly one middle, the ends may still be far apart.
    if (std::abs(segment.x[entry.index] - segment.x[last.index]) > widest) return false;
    return entry.x == last.x ||
           (weight(entry) <= room && entry.x - sorted_[first].x < widest && entry.x < most);
  };
  double below = 0;
  for (std::size_t first = 0, end = 0; first < sorted_.size(); first = end) {
    const double longest = std::numbers::pi / runs * std::sqrt(below * (units - below));
    double count = weight(sorted_[end++]);
    while (end < sorted_.size() && continues(first, end, longest - count))
      count += weight(sorted_[end++]);
    const Entry& middle = sorted_[(first + end - rows_.size() % 2) / 2];
    rows_.add(observations.source_row(segment.first + middle.index), count);
    below += count;
  }
}

}  // namespace nestim
