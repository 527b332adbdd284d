#include <numeric>

#include <nestim/optimize/preconditioner.hpp>

namespace nestim {

Preconditioner::Preconditioner(const Quadratic& model, const Space& space,
                               std::span<const std::size_t> variables, const double* u, double rise)
    : basis_(variables.size() * variables.size()),
      u_(u, u + variables.size()),
      x_(variables.size()),
      follows_(variables.size()) {
  const std::size_t size = variables.size();
  for (std::size_t i = 0; i < size; ++i) {
    const Transform& transform = space[variables[i]];
    follows_[i] =
        std::isinf(transform.lower.u) && std::isinf(transform.upper.u) && model.curvature(i) > 0;
  }
  std::vector<std::size_t> order(size);
  std::iota(order.begin(), order.end(), 0);
  const std::size_t followers =
      size - std::ranges::stable_partition(order, [&](auto i) { return follows_[i]; }).size();

  std::vector<double> entries(size * (size + 1));
  std::vector<double> column(size + 1);
  const MatrixView root{entries.data(), size + 1};
  select_root(model.root_matrix(), model.size, order, root, column.data());
  for (std::size_t k = 0; k < size; ++k) {
    const std::size_t variable = order[k];
    if (root(k, k) == 0) root(k, k) = std::sqrt(rise);
    const double scale =
        space[variables[variable]].is_logarithmic
            ? 1
            : std::exp2(std::round(std::log2(std::sqrt(rise) / std::abs(root(k, k)))));
    const std::size_t before = std::min(k, followers);
    for (std::size_t i = 0; i < before; ++i) column[i] = -scale * root(i, k);
    solve_upper(root, before, column.data());
    for (std::size_t i = 0; i < before; ++i) basis_[order[i] * size + variable] = column[i];
    basis_[variable * (size + 1)] = scale;
    x_[variable] = follows_[variable] ? 0 : u_[variable] / scale;
  }
}

double Preconditioner::u_at(std::size_t variable, const double* x) const {
  if (!follows_[variable]) return at(variable, variable) * x[variable];
  double moved = 0;
  for (std::size_t j = 0; j < x_.size(); ++j) moved += at(variable, j) * (x[j] - x_[j]);
  return u_[variable] + moved;
}

void Preconditioner::pull_back(const double* in_u, double* in_x) const {
  std::fill_n(in_x, x_.size(), 0.0);
  for (std::size_t i = 0; i < x_.size(); ++i)
    for (std::size_t j = 0; in_u[i] != 0 && j < x_.size(); ++j) in_x[j] += in_u[i] * at(i, j);
}

void Preconditioner::present(const Quadratic& model, double* gradient, MatrixView hessian) const {
  const std::size_t size = x_.size();
  pull_back(model.gradient.data(), gradient);
  for (std::size_t i = 0; i < size; ++i) std::fill_n(hessian.row(i), size, 0.0);
  Vector row(size);
  for (std::size_t k = 0; k < size; ++k) {
    pull_back(model.root_matrix().row(k), row.data());
    for (std::size_t i = 0; i < size; ++i)
      for (std::size_t j = 0; row[i] != 0 && j < size; ++j) hessian(i, j) += row[i] * row[j];
  }
}

}  // namespace nestim
