#include <algorithm>
#include <cmath>
#include <numeric>

#include <nestim/model/random/precision.hpp>
#include <nestim/sdk/dense.hpp>

namespace nestim {
namespace {

std::vector<std::uint32_t> stably_by_level(const std::vector<std::uint32_t>& rows,
                                           const TermLevels& levels) {
  std::vector<std::uint32_t> ends(levels.codes.size() + 1);
  for (const std::uint32_t level : levels.level_of_row) ++ends[level + 1];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<std::uint32_t> sorted(rows.size());
  for (const std::uint32_t row : rows) sorted[ends[levels.level_of_row[row]]++] = row;
  return sorted;
}

// The pairs of levels that share a row, in order, and the pair of each row.
JointPrecision::LevelPairs find_meetings(const TermLevels& a, const TermLevels& b,
                                         std::vector<std::uint32_t>& meeting_of_row) {
  meeting_of_row.resize(a.level_of_row.size());
  std::iota(meeting_of_row.begin(), meeting_of_row.end(), 0);
  JointPrecision::LevelPairs pairs;
  for (const std::uint32_t row : stably_by_level(stably_by_level(meeting_of_row, b), a)) {
    const std::pair own{a.level_of_row[row], b.level_of_row[row]};
    if (pairs.empty() || pairs.back() != own) pairs.push_back(own);
    meeting_of_row[row] = static_cast<std::uint32_t>(pairs.size() - 1);
  }
  return pairs;
}

void add_multiple_of_run(double factor, const double* run, std::size_t count, double* sum) {
  if (factor == 0) return;
  for (std::size_t i = 0; i < count; ++i) sum[i] += factor * run[i];
}

}  // namespace

JointPrecision::JointPrecision(const std::vector<RandomTerm>& terms, const ColumnKernels& kernels)
    : kernels_(kernels), meeting_of_row_(pair_of(terms.size(), 0)) {
  for (std::size_t term = 0; term < terms.size(); ++term) {
    const std::size_t begin = effects_.size();
    for (const std::size_t parameter : terms[term].parameters)
      effects_.push_back({parameter, term, begin, begin + terms[term].size()});
  }
  root_.resize(effects_.size() * effects_.size());
}

bool JointPrecision::arrange(std::span<const TermLevels* const> levels) {
  std::size_t first = 0;
  for (Effect& effect : effects_) {
    effect.first = first;
    effect.levels = levels[effect.term]->codes.size();
    first += effect.levels;
  }
  pairs_.clear();
  for (std::size_t a = 0; a < levels.size(); ++a)
    for (std::size_t b = 0; b <= a; ++b)
      pairs_.push_back(find_meetings(*levels[a], *levels[b], meeting_of_row_[pair_of(a, b)]));

  std::vector<SparseCholesky::Entry> entries;
  runs_.assign(1, 0);
  for (std::size_t k = 0; k < effects_.size(); ++k) {
    for (std::size_t l = 0; l <= k; ++l) {
      for (const auto& [row, column] : meetings(k, l))
        entries.push_back({static_cast<std::uint32_t>(effects_[k].first + row),
                           static_cast<std::uint32_t>(effects_[l].first + column)});
      runs_.push_back(entries.size());
    }
  }
  curvature_.assign(entries.size(), 0);
  inverse_.resize(entries.size());
  return cholesky_.analyze(size(), entries);
}

void JointPrecision::times_root(std::span<const double> u, std::span<double> product) const {
  std::ranges::fill(product, 0);
  for (std::size_t k = 0; k < effects_.size(); ++k)
    for (std::size_t i = effects_[k].begin; i <= k; ++i)
      add_multiple_of_run(root(k, i), &u[effects_[i].first], effects_[i].levels,
                          &product[effects_[k].first]);
}

void JointPrecision::add_transposed_root_times(std::span<const double> slopes,
                                               std::span<double> sum) const {
  for (std::size_t k = 0; k < effects_.size(); ++k)
    for (std::size_t i = effects_[k].begin; i <= k; ++i)
      add_multiple_of_run(root(k, i), &slopes[effects_[k].first], effects_[k].levels,
                          &sum[effects_[i].first]);
}

double JointPrecision::over_levels(std::span<const double> a, std::size_t k,
                                   std::span<const double> b, std::size_t i) const {
  return kernels_.sum_product(&a[effects_[k].first], &b[effects_[i].first], nullptr,
                              effects_[k].levels);
}

// It is the spread of an average level's own estimate, given its other effects: the diagonal of
// (LL' + G^-1)^-1 = G - GL (I + L'GL)^-1 L'G, which each column of L lowers in turn.
double JointPrecision::scale_of(std::size_t k) const {
  const Effect& own = effects_[k];
  const std::size_t count = own.end - own.begin;
  std::vector<double> values(count * count);
  const MatrixView precision{values.data(), count};
  for (std::size_t i = 0; i < count; ++i)
    for (std::size_t j = 0; j < count; ++j)
      precision(i, j) = kernels_.sum_product(&curvature_[run_of(own.begin + i, own.begin + j)],
                                             nullptr, nullptr, own.levels) /
                        static_cast<double>(own.levels);
  std::vector<double> column(count);
  std::vector<double> product(count);
  for (std::size_t j = 0; j < count; ++j) {
    for (std::size_t i = 0; i < count; ++i) column[i] = root(own.begin + i, own.begin + j);
    for (std::size_t i = 0; i < count; ++i)
      product[i] = dot(precision.row(i), column.data(), count);
    const double spread = 1 + dot(product.data(), column.data(), count);
    for (std::size_t i = 0; i < count; ++i)
      add_multiple_of_run(-product[i] / spread, product.data(), count, precision.row(i));
  }
  const double scale = 1 / std::sqrt(std::abs(precision(k - own.begin, k - own.begin)));
  if (std::isfinite(scale)) return scale;
  return root(k, k) == 0 ? 1 : std::abs(root(k, k));
}

void JointPrecision::transform(const std::vector<double>& matrix, bool is_transposed,
                               std::vector<double>& result) const {
  const auto entry = [&](std::size_t i, std::size_t k) {
    return is_transposed ? root(k, i) : root(i, k);
  };
  result.assign(matrix.size(), 0);
  for (std::size_t i = 0; i < effects_.size(); ++i)
    for (std::size_t j = 0; j <= i; ++j)
      for (std::size_t k = effects_[i].begin; k < effects_[i].end; ++k)
        for (std::size_t l = effects_[j].begin; l < effects_[j].end; ++l)
          add_multiple_of_run(entry(i, k) * entry(j, l), &matrix[run_of(k, l)], length_of(k, l),
                              &result[run_of(i, j)]);
}

bool JointPrecision::factor(double ridge) {
  transform(curvature_, true, precision_);
  for (std::size_t k = 0; k < effects_.size(); ++k)
    for (double& diagonal : std::span(&precision_[run_of(k, k)], effects_[k].levels))
      diagonal += 1 + ridge;
  return kernels_.all_between(precision_.data(), precision_.size(), -infinity, infinity) &&
         cholesky_.factor(precision_);
}

double JointPrecision::stiffness() const {
  double most = 0;
  for (std::size_t k = 0; k < effects_.size(); ++k)
    most = std::max(most, root(k, k) * root(k, k) / static_cast<double>(effects_[k].levels) *
                              kernels_.sum_product(&curvature_[run_of(k, k)], nullptr, nullptr,
                                                   effects_[k].levels));
  return most;
}

double JointPrecision::slope_in_root(std::size_t k, std::size_t i) const {
  double slope = 0;
  for (std::size_t j = 0; j < effects_.size(); ++j)
    for (std::size_t l = j; l < effects_[j].end; ++l)
      if (root(l, j) != 0)
        slope +=
            root(l, j) * kernels_.sum_product(&curvature_[run_of(k, l)], &inverse_[run_of(i, j)],
                                              nullptr, length_of(k, l));
  return slope;
}

}  // namespace nestim
