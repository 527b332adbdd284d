#include <nestim/inference/sparse_factor.hpp>

namespace nestim {

SparseFactor::SparseFactor(const Local& local) {
  const std::size_t size = local.size;
  std::vector<double> entries = local.hessian;
  const MatrixView matrix{entries.data(), size};
  if (!cholesky(matrix, size, size)) return;
  for (std::size_t i = 0; i < size; ++i)
    if (matrix(i, i) * matrix(i, i) < 1e-10 * local.curvature(i)) return;
  rows_.resize(size);
  for (std::size_t i = 0; i < size; ++i)
    for (std::size_t j = i; j < size; ++j)
      if (matrix(i, j) != 0) rows_[i].push_back({j, matrix(i, j)});
}

void SparseFactor::solve(std::vector<double>& x) const {
  for (std::size_t i = 0; i < x.size(); ++i) {
    if (x[i] == 0) continue;
    x[i] /= rows_[i].front().value;
    for (const Entry& entry : std::span(rows_[i]).subspan(1)) x[entry.column] -= entry.value * x[i];
  }
  for (std::size_t i = x.size(); i-- > 0;) {
    for (const Entry& entry : std::span(rows_[i]).subspan(1)) x[i] -= entry.value * x[entry.column];
    x[i] /= rows_[i].front().value;
  }
}

void SparseFactor::column_of_inverse(std::size_t variable, std::vector<double>& column) const {
  column.assign(rows_.size(), 0);
  column[variable] = 1;
  solve(column);
}

}  // namespace nestim
