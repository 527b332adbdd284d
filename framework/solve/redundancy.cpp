#include <algorithm>

#include <nestim/optimize/schur.hpp>
#include <nestim/solve/redundancy.hpp>

namespace nestim {
namespace {

// The root of the derivatives of every row's arguments in the coefficients.
Quadratic root_of_arguments(Model& model, const Vector& theta, bool priors_count) {
  const Problem& problem = model.problem();
  const std::size_t size = model.likelihood().size();
  const std::size_t most = problem.parameters.size();
  Quadratic local(size, true);
  local.filled = with_root;
  std::vector<double> row(size + 1);
  std::vector<double> block_root(most * (most + 1));
  std::vector<double> scratch(ColumnKernels::scratch_for_fold(most));
  const std::vector<double> no_residuals(block_rows);
  model.likelihood().each_block(
      theta.data(), 1, [&](const Segment& segment, std::size_t, std::size_t count) {
        for (std::size_t k = 0; k < (problem.is_least_squares ? 1 : problem.arguments.size());
             ++k) {
          const std::optional<Curve>& curve = problem.arguments[k].curve;
          if (!curve) continue;
          const std::size_t width = curve->parameters.size();
          std::ranges::fill(block_root, 0);
          problem.kernels->fold(block_root.data(), width,
                                model.likelihood().arguments().curve_columns(k) + 1,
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
    const double length = column_norm(local.root_matrix(), coefficient);
    row[coefficient] = length > 0 ? length : 1;
    fold_row(local.root_matrix(), size, row.data());
  }
  return local;
}

}  // namespace

Redundancy redundancy_of_curves(Model& model, const Vector& theta, bool priors_count) {
  const Quadratic local = root_of_arguments(model, theta, priors_count);
  SchurComplement rank;
  rank.run(local, model.free(), {});
  Redundancy redundancy{.surplus = {rank.dependent().begin(), rank.dependent().end()}};
  for (const std::size_t surplus : redundancy.surplus)
    std::ranges::copy(SchurComplement().moving_with(local, surplus, rank.kept()),
                      std::back_inserter(redundancy.involved));
  for (std::size_t i = 0; i < rank.kept().size(); ++i)
    redundancy.is_near |= rank.pivot(i) < lost_pivot * local.curvature(rank.kept()[i]);
  return redundancy;
}

bool has_collinear_curves(Model& model, const Vector& theta) {
  // The cheap sign of it is a predictor that lies so many times its range from zero, in a few rows.
  constexpr double distant = 3;
  constexpr std::size_t rows_tried = 64;
  const Observations& observations = model.observations();
  const auto is_distant = [&](const double* x) {
    Interval range{x[0], x[0]};
    for (std::size_t row = 0; row < observations.rows();
         row += 1 + observations.rows() / rows_tried)
      range = {std::min(range.lower, x[row]), std::max(range.upper, x[row])};
    return std::abs(x[0]) > distant * (range.upper - range.lower);
  };
  if (std::ranges::none_of(std::span(observations.predictors(), model.sample().predictors.size()),
                           is_distant))
    return false;
  const Redundancy redundancy = redundancy_of_curves(model, theta, false);
  return redundancy.is_near && redundancy.surplus.empty();
}

}  // namespace nestim
