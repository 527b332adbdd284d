#include <algorithm>

#include <nestim/strategy/elimination.hpp>
#include <nestim/verdict/redundancy.hpp>

namespace nestim {
namespace {

// The root of the derivatives of every row's arguments in the coefficients.
Local root_of_arguments(Model& model, std::span<const double> theta, bool priors_count) {
  const Problem& problem = model.problem();
  const std::size_t size = model.size();
  const std::size_t most = problem.parameters.size();
  Local local(size, true);
  local.held = with_root;
  std::vector<double> row(size + 1);
  std::vector<double> block_root(most * (most + 1));
  std::vector<double> scratch(ColumnKernels::scratch_for_fold(most));
  const std::vector<double> no_residuals(block_rows);
  model.each_block(theta.data(), 1, [&](const Segment& segment, std::size_t, std::size_t count) {
    for (std::size_t k = 0; k < problem.arguments.size(); ++k) {
      const std::optional<Curve>& curve = problem.arguments[k].curve;
      if (!curve) continue;
      const std::size_t width = curve->parameters.size();
      std::ranges::fill(block_root, 0);
      problem.kernels->fold(block_root.data(), width, model.arguments().curve_columns(k) + 1,
                            no_residuals.data(), nullptr, count, scratch.data());
      for (std::size_t i = 0; i < width; ++i) {
        std::ranges::fill(row, 0);
        for (std::size_t j = i; j < width; ++j)
          row[model.layout().cells[segment.cell][curve->parameters[j]]] =
              block_root[i * (width + 1) + j];
        fold_row(local.root_matrix(), size, row.data());
      }
    }
  });
  for (const std::size_t coefficient : model.free()) {
    const Parameter& parameter = model.parameter(coefficient);
    if (!parameter.argument && !(priors_count && parameter.prior)) continue;
    std::ranges::fill(row, 0);
    row[coefficient] = std::max(column_norm(local.root_matrix(), coefficient), 1e-100);
    fold_row(local.root_matrix(), size, row.data());
  }
  return local;
}

}  // namespace

std::vector<std::size_t> moving_with(const Local& local, std::size_t variable,
                                     std::span<const std::size_t> others) {
  Elimination ridge(local.size);
  ridge.run(local, others, {&variable, 1});
  std::vector<double> follows(others.size());
  ridge.sensitivity(0, follows.data());
  std::vector<std::size_t> moving{variable};
  for (std::size_t i = 0; i < ridge.kept().size(); ++i) {
    const double effect = follows[i] * follows[i] * local.curvature(ridge.kept()[i]);
    if (effect > 1e-8 * std::abs(local.curvature(variable))) moving.push_back(ridge.kept()[i]);
  }
  return moving;
}

Redundancy redundancy_of_curves(Model& model, std::span<const double> theta, bool priors_count) {
  const Local local = root_of_arguments(model, theta, priors_count);
  Elimination rank(local.size);
  rank.run(local, model.free(), {});
  Redundancy redundancy{.surplus = {rank.dependent().begin(), rank.dependent().end()}};
  for (const std::size_t surplus : redundancy.surplus)
    std::ranges::copy(moving_with(local, surplus, rank.kept()),
                      std::back_inserter(redundancy.involved));
  for (std::size_t i = 0; i < rank.kept().size(); ++i)
    redundancy.is_near |= rank.pivot(i) < lost_pivot * local.curvature(rank.kept()[i]);
  return redundancy;
}

}  // namespace nestim
