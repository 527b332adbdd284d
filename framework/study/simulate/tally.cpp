#include <algorithm>
#include <cmath>

#include <nestim/study/simulate/tally.hpp>

namespace nestim {
namespace {

// The root of an estimated square, with its error by the delta method.
Measured root_of(double square, double its_variance) {
  const double root = std::sqrt(square);
  return {root, root == 0 ? 0 : std::sqrt(std::max(its_variance, 0.0)) / (2 * root)};
}

Measured share_of(double count, double all) {
  const double share = count / all;
  return {share, std::sqrt(share * (1 - share) / all)};
}

// Cells have samples of their own, so their errors are independent.
class Mean {
 public:
  void add(Measured figure, double factor = 1) {
    ++count_;
    sum_ += factor * figure.value;
    error_ = std::hypot(error_, factor * figure.error);
  }
  std::size_t count() const { return count_; }
  Measured result() const {
    const auto count = static_cast<double>(count_);
    return count_ == 0 ? Measured() : Measured{sum_ / count, error_ / count};
  }

 private:
  std::size_t count_ = 0;
  double sum_ = 0, error_ = 0;
};

MeanAccuracy mean_accuracy(const std::vector<const SimulatedCell*>& cells, std::size_t term) {
  Mean rmse;
  Mean percent;
  Mean coverage;
  for (const SimulatedCell* cell : cells) {
    const Accuracy& accuracy = cell->terms[term];
    rmse.add(accuracy.rmse);
    if (accuracy.truth != 0) percent.add(accuracy.rmse, 100 / std::abs(accuracy.truth));
    coverage.add(accuracy.coverage);
  }
  return {rmse.result(), percent.result(), percent.count(), coverage.result()};
}

}  // namespace

void Tally::add(const TermEstimate& term, double truth) {
  Tally one;
  if (std::isfinite(term.estimate)) {
    one.count_ = 1;
    one.mean_ = term.estimate - truth;
  }
  if (!std::isnan(term.lower) || !std::isnan(term.upper)) {
    one.intervals_ = 1;
    one.covered_ = truth < term.lower || truth > term.upper ? 0 : 1;
  }
  merge(one);
}

void Tally::merge(const Tally& other) {
  intervals_ += other.intervals_;
  covered_ += other.covered_;
  if (other.count_ == 0) return;
  const double total = count_ + other.count_;
  const double theirs = other.count_ / total;
  const double ours = 1 - theirs;
  const double gap = other.mean_ - mean_;
  const double between = count_ * theirs * gap * gap;
  fourths_ += other.fourths_ + between * gap * gap * (1 - 3 * ours * theirs) +
              6 * gap * gap * (ours * ours * other.squares_ + theirs * theirs * squares_) +
              4 * gap * (ours * other.cubes_ - theirs * cubes_);
  cubes_ += other.cubes_ + between * gap * (ours - theirs) +
            3 * gap * (ours * other.squares_ - theirs * squares_);
  squares_ += other.squares_ + between;
  mean_ += theirs * gap;
  count_ = total;
}

Accuracy Tally::accuracy(double truth) const {
  Accuracy result{.truth = truth,
                  .used = static_cast<std::uint64_t>(count_),
                  .intervals = static_cast<std::uint64_t>(intervals_)};
  if (intervals_ > 0 && !std::isnan(truth)) result.coverage = share_of(covered_, intervals_);
  if (count_ == 0) return result;
  result.bias.value = mean_;
  result.rmse.value = std::abs(mean_);
  if (count_ == 1) return result;

  const double variance = squares_ / (count_ - 1);
  const double second = squares_ / count_;
  const double fourth = fourths_ / count_;
  result.bias.error = std::sqrt(variance / count_);
  result.sd = root_of(variance, (fourth - second * second * (count_ - 3) / (count_ - 1)) / count_);
  const double spread_of_squares =
      fourth - second * second + 4 * mean_ * (cubes_ / count_ + mean_ * second);
  result.rmse = root_of(second + mean_ * mean_, spread_of_squares / (count_ - 1));
  return result;
}

void TestTally::add(const TestResult& test, double size) {
  if (test.kind == TestKind::none) return;
  ++used_;
  bootstrapped_ += test.kind == TestKind::bootstrap ? 1 : 0;
  rejected_ += test.p <= size ? 1 : 0;
}

void TestTally::merge(const TestTally& other) {
  used_ += other.used_;
  bootstrapped_ += other.bootstrapped_;
  rejected_ += other.rejected_;
}

Power TestTally::power() const {
  if (used_ == 0) return {};
  return {used_, bootstrapped_,
          share_of(static_cast<double>(rejected_), static_cast<double>(used_))};
}

std::vector<StrategySummary> summarise(std::span<const SimulatedCell> cells,
                                       std::size_t strategies) {
  std::vector<StrategySummary> summaries(cells.empty() ? 0 : strategies);
  for (std::size_t strategy = 0; strategy < summaries.size(); ++strategy) {
    StrategySummary& summary = summaries[strategy];
    summary.strategy = cells[strategy].strategy;
    std::vector<const SimulatedCell*> own;
    for (std::size_t i = strategy; i < cells.size(); i += strategies) {
      own.push_back(&cells[i]);
      std::ranges::transform(summary.statuses, cells[i].statuses, summary.statuses.begin(),
                             std::plus());
    }
    for (std::size_t term = 0; term < cells[strategy].terms.size(); ++term)
      summary.terms.push_back(mean_accuracy(own, term));
  }
  return summaries;
}

}  // namespace nestim
