// The only file that reads Eigen. Crossed columns fill the end of the factor in, so it has a sparse
// head and a dense tail, where Eigen's blocked kernels are several times as fast.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include <Eigen/Cholesky>
#include <Eigen/SparseCholesky>

#include <nestim/model/random/sparse_cholesky.hpp>
#include <nestim/sdk/dense.hpp>
#include <nestim/support/checkpoint.hpp>

namespace nestim {

class SparseCholesky::Factor {
 public:
  bool analyze(std::size_t size, std::span<const Entry> entries) {
    order(size, entries);
    if (!find_fill(entries)) return false;
    find_slots(entries);
    values_.resize(rows_.size() + tail_ * tail_);
    work_.resize(size);
    return true;
  }

  double cost() const {
    double sum = std::pow(static_cast<double>(tail_), 3) / 6;
    for (std::size_t j = 0; j < head_; ++j) {
      const auto rows = static_cast<double>(starts_[j + 1] - starts_[j]);
      sum += rows * rows / 2;
    }
    return sum;
  }

  bool factor(std::span<const double> values) {
    std::ranges::fill(values_, 0);
    for (std::size_t k = 0; k < values.size(); ++k) values_[slots_[k]] = values[k];
    if (!factor_head()) return false;
    for (std::size_t j = 0; j < head_; ++j) carry_into_tail(j);
    Dense tail = tail_of(values_);
    return Eigen::LLT<Eigen::Ref<Eigen::MatrixXd>>(tail).info() == Eigen::Success;
  }

  std::vector<double>& values() { return values_; }

  double log_determinant() const {
    long double sum = 0;  // as thousands of like terms would add up their rounding
    for (std::size_t j = 0; j < head_; ++j) sum += std::log(values_[starts_[j]]);
    for (std::size_t j = head_; j < head_ + tail_; ++j) sum += std::log(values_[tail_slot(j, j)]);
    return 2 * static_cast<double>(sum);
  }

  void solve(std::span<double> x) {
    for (std::size_t i = 0; i < x.size(); ++i) work_[places_[i]] = x[i];
    for (std::size_t j = 0; j < head_; ++j) {
      const double solved = work_[j] /= values_[starts_[j]];
      for (std::size_t p = starts_[j] + 1; p < starts_[j + 1]; ++p)
        work_[rows_[p]] -= values_[p] * solved;
    }
    const MatrixView tail{&values_[rows_.size()], tail_};
    solve_upper_transposed(tail, tail_, &work_[head_]);
    solve_upper(tail, tail_, &work_[head_]);
    for (std::size_t j = head_; j-- > 0;) {
      double rest = work_[j];
      for (std::size_t p = starts_[j] + 1; p < starts_[j + 1]; ++p)
        rest -= values_[p] * work_[rows_[p]];
      work_[j] = rest / values_[starts_[j]];
    }
    for (std::size_t i = 0; i < x.size(); ++i) x[i] = work_[places_[i]];
  }

  // Takahashi, Fagan and Chen (1973): on the factor's pattern, each column of the inverse follows
  // from those after it.
  void invert(std::span<double> values) {
    inverse_.resize(values_.size());
    invert_tail();
    for (std::size_t j = head_; j-- > 0;) invert_column(j);
    for (std::size_t k = 0; k < values.size(); ++k) values[k] = inverse_[slots_[k]];
  }

 private:
  using Sparse = Eigen::SparseMatrix<double>;
  using Dense = Eigen::Map<Eigen::MatrixXd>;
  using Triplets = std::vector<Eigen::Triplet<double>>;

  static Sparse matrix_of(std::size_t size, const Triplets& triplets) {
    Sparse matrix(static_cast<Eigen::Index>(size), static_cast<Eigen::Index>(size));
    matrix.setFromTriplets(triplets.begin(), triplets.end());
    return matrix;
  }
  Dense tail_of(std::vector<double>& values) const {
    const auto size = static_cast<Eigen::Index>(tail_);
    return {&values[rows_.size()], size, size};
  }
  std::size_t tail_slot(std::size_t row, std::size_t column) const {
    return rows_.size() + (column - head_) * tail_ + (row - head_);
  }
  // Below the diagonal, in the order of elimination.
  Entry placed(Entry entry) const {
    const auto [column, row] = std::minmax(places_[entry.row], places_[entry.column]);
    return {row, column};
  }

  void order(std::size_t size, std::span<const Entry> entries) {
    Triplets triplets;
    triplets.reserve(entries.size());
    for (const Entry entry : entries) triplets.emplace_back(entry.row, entry.column, 1);
    Eigen::AMDOrdering<int>::PermutationType eliminated;
    Eigen::AMDOrdering<int>()(matrix_of(size, triplets), eliminated);
    places_.resize(size);
    for (std::uint32_t place = 0; place < size; ++place)
      places_[eliminated.indices()[place]] = place;
  }

  // A column has its own rows, and those of each column whose first row below the diagonal it is.
  // The tail starts at the first that is half full, as a sparse update costs about four dense ones.
  bool find_fill(std::span<const Entry> entries) {
    const std::size_t size = places_.size();
    std::vector<std::vector<std::uint32_t>> columns(size);
    for (const Entry entry : entries) columns[placed(entry).column].push_back(placed(entry).row);
    std::vector<std::size_t> seen_in(size, size);
    starts_.assign(1, 0);
    rows_.clear();
    for (head_ = 0; rows_.size() <= most_values; ++head_) {
      std::vector<std::uint32_t> own = std::move(columns[head_]);
      std::erase_if(own,
                    [&](std::size_t row) { return std::exchange(seen_in[row], head_) == head_; });
      if (2 * own.size() >= size - head_) break;
      std::ranges::sort(own);
      if (own.size() > 2) columns[own[1]].insert(columns[own[1]].end(), own.begin() + 2, own.end());
      rows_.insert(rows_.end(), own.begin(), own.end());
      starts_.push_back(rows_.size());
    }
    tail_ = size - head_;
    return rows_.size() + tail_ * tail_ <= most_values;
  }

  std::size_t first_from(std::size_t row, std::size_t column) const {
    const std::uint32_t* const rows = rows_.data();
    return std::lower_bound(rows + starts_[column], rows + starts_[column + 1], row) - rows;
  }

  void find_slots(std::span<const Entry> entries) {
    splits_.resize(head_);
    for (std::size_t j = 0; j < head_; ++j) splits_[j] = first_from(head_, j);
    slots_.clear();
    Triplets of_head;
    for (const Entry entry : entries) {
      const auto [row, column] = placed(entry);
      slots_.push_back(column < head_ ? first_from(row, column) : tail_slot(row, column));
      if (row < head_) of_head.emplace_back(column, row, static_cast<double>(slots_.back()));
    }
    if (head_ == 0) return;
    head_matrix_ = matrix_of(head_, of_head);
    head_slots_.resize(of_head.size());
    for (std::size_t k = 0; k < head_slots_.size(); ++k)
      head_slots_[k] = static_cast<std::size_t>(head_matrix_.valuePtr()[k]);
    head_factor_.analyzePattern(head_matrix_);
  }

  bool factor_head() {
    if (head_ == 0) return true;
    for (std::size_t k = 0; k < head_slots_.size(); ++k)
      head_matrix_.valuePtr()[k] = values_[head_slots_[k]];
    head_factor_.factorize(head_matrix_);
    if (head_factor_.info() != Eigen::Success) return false;
    const double* found = head_factor_.matrixL().nestedExpression().valuePtr();
    for (std::size_t j = 0; j < head_; ++j)
      for (std::size_t p = starts_[j]; p < splits_[j]; ++p) values_[p] = *found++;
    return true;
  }

  // For the rows of column j from `first` on, calls body(its slot there, its slot in column k).
  template <class Body>
  void each_shared_row(std::size_t j, std::size_t first, std::size_t k, Body body) const {
    for (std::size_t p = first, other = starts_[k]; p < starts_[j + 1]; ++p) {
      while (rows_[other] != rows_[p]) ++other;
      body(p, other);
    }
  }

  // Completes the rows that a column of the head has in the tail, and takes them out of the rest.
  void carry_into_tail(std::size_t j) {
    const std::size_t end = starts_[j + 1];
    for (std::size_t p = splits_[j]; p < end; ++p) values_[p] /= values_[starts_[j]];
    for (std::size_t p = starts_[j] + 1; p < splits_[j]; ++p)
      each_shared_row(j, splits_[j], rows_[p], [&](std::size_t own, std::size_t other) {
        values_[other] -= values_[p] * values_[own];
      });
    for (std::size_t p = splits_[j]; p < end; ++p) {
      double* const column = &values_[tail_slot(head_, rows_[p])];
      const double value = values_[p];
      for (std::size_t q = p; q < end; ++q) column[rows_[q] - head_] -= value * values_[q];
    }
  }

  // The same recurrence, on panels of columns. It fills both triangles.
  void invert_tail() {
    constexpr Eigen::Index panel = 48;  // wide enough for the kernels, and cheap to invert
    const Dense factor = tail_of(values_);
    Dense inverse = tail_of(inverse_);
    for (Eigen::Index end = factor.cols(); end > 0; end -= panel) {
      checkpoint();
      const Eigen::Index first = std::max<Eigen::Index>(0, end - panel);
      const Eigen::Index width = end - first;
      const Eigen::Index rest = factor.cols() - end;
      Eigen::MatrixXd corner = Eigen::MatrixXd::Identity(width, width);
      const MatrixView own{&values_[tail_slot(head_ + first, head_ + first)], tail_};
      for (Eigen::Index j = 0; j < width; ++j) solve_upper_transposed(own, width, &corner(0, j));
      const Eigen::MatrixXd scaled = factor.block(end, first, rest, width) * corner;
      const Eigen::MatrixXd below = inverse.block(end, end, rest, rest) * scaled;
      inverse.block(end, first, rest, width) = -below;
      inverse.block(first, end, width, rest) = -below.transpose();
      Eigen::MatrixXd square = corner.transpose() * corner;
      square.noalias() += scaled.transpose() * below;
      inverse.block(first, first, width, width) = square;
    }
  }

  void invert_column(std::size_t j) {
    const std::size_t first = starts_[j];
    const std::size_t end = starts_[j + 1];
    std::fill_n(&inverse_[first], end - first, 0);
    // First the product of the later inverse and this column, from the former's lower triangle.
    for (std::size_t p = first + 1; p < end; ++p) {
      const double value = values_[p];
      double sum = 0;
      const auto add = [&](std::size_t own, std::size_t other) {
        const double later = inverse_[other];
        inverse_[own] += later * value;
        sum += later * values_[own];
      };
      const std::size_t k = rows_[p];
      if (k < head_) {
        each_shared_row(j, p + 1, k, add);
      } else {
        const std::size_t column = tail_slot(head_, k) - head_;
        for (std::size_t q = p + 1; q < end; ++q) add(q, column + rows_[q]);
      }
      inverse_[p] += sum + value * inverse_[k < head_ ? starts_[k] : tail_slot(k, k)];
    }
    const double reciprocal = 1 / values_[first];
    double diagonal = reciprocal;
    for (std::size_t p = first + 1; p < end; ++p) {
      inverse_[p] *= -reciprocal;
      diagonal -= inverse_[p] * values_[p];
    }
    inverse_[first] = diagonal * reciprocal;
  }

  std::vector<std::uint32_t> places_;  // of each variable, in the order of elimination
  std::size_t head_ = 0, tail_ = 0;
  // The head by columns: each has its diagonal, its rows in the head, and from its split those in
  // the tail. In values_ and inverse_ the tail's square follows, by columns too.
  std::vector<std::size_t> starts_, splits_;
  std::vector<std::uint32_t> rows_;
  std::vector<double> values_, inverse_, work_;
  std::vector<std::size_t> slots_, head_slots_;  // of each entry, and of each of head_matrix_
  Sparse head_matrix_;
  Eigen::SimplicialLLT<Sparse, Eigen::Upper, Eigen::NaturalOrdering<int>> head_factor_;
};

SparseCholesky::SparseCholesky() : factor_(std::make_unique<Factor>()) {}
SparseCholesky::~SparseCholesky() = default;

bool SparseCholesky::analyze(std::size_t size, std::span<const Entry> entries) {
  return factor_->analyze(size, entries);
}
double SparseCholesky::cost() const { return factor_->cost(); }
bool SparseCholesky::factor(std::span<const double> values) {
  checkpoint();
  return factor_->factor(values);
}
std::vector<double>& SparseCholesky::values() { return factor_->values(); }
double SparseCholesky::log_determinant() const { return factor_->log_determinant(); }
void SparseCholesky::solve(std::span<double> x) { factor_->solve(x); }
void SparseCholesky::invert(std::span<double> values) { factor_->invert(values); }

}  // namespace nestim
