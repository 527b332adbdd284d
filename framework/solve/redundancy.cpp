#include <algorithm>

#include <nestim/model/blocks.hpp>
#include <nestim/model/problem/random.hpp>
#include <nestim/optimize/arrow_root.hpp>
#include <nestim/optimize/schur.hpp>
#include <nestim/solve/redundancy.hpp>

namespace nestim {
namespace {

using BlockWeights = std::array<double, block_rows>;

// 0 for each loaded row that is fitted with certainty, and otherwise 1.
void weigh_uncertain_rows(Model& model, const Segment& segment, std::size_t first,
                          std::size_t count, BlockWeights& weights) {
  constexpr double next_to_one = 1e-4;  // as a rough descent leaves it
  const Problem& problem = model.problem();
  const bool are_densities =
      segment.known == Known::exactly && !problem.distribution.is_discrete() && !problem.is_typed;
  const double* const logarithms =
      are_densities ? nullptr : model.density().log_terms(segment, first - segment.first, count);
  for (std::size_t i = 0; i < count; ++i)
    weights[i] = logarithms && std::abs(logarithms[i]) < next_to_one ? 0 : 1;
}

// The root of the derivatives of the rows' arguments in the coefficients.
Quadratic root_of_arguments(Model& model, const Vector& theta, bool priors_count,
                            bool omits_certain) {
  const Problem& problem = model.problem();
  const std::size_t size = model.likelihood().size();
  const std::size_t most = problem.parameters.size();
  Quadratic local;
  local.resize(root_pattern(model.layout(), size), true);
  local.filled = with_root;
  RowFolder folder(local.packed_root());
  std::vector<double> block_root(most * (most + 1));
  std::vector<double> scratch(ColumnKernels::scratch_for_fold(most));
  const std::vector<double> no_residuals(block_rows);
  Likelihood& rows = problem.random ? model.density() : model.likelihood();
  rows.each_block(
      theta.data(), 1, [&](const Segment& segment, std::size_t first, std::size_t count) {
        BlockWeights weights;
        if (omits_certain) weigh_uncertain_rows(model, segment, first, count, weights);
        for (std::size_t k = 0; k < (problem.is_least_squares ? 1 : problem.arguments.size());
             ++k) {
          const std::optional<Curve>& curve = problem.arguments[k].curve;
          if (!curve) continue;
          const std::size_t width = curve->parameters.size();
          std::ranges::fill(block_root, 0);
          problem.kernels->fold(block_root.data(), width, rows.arguments().curve_columns(k) + 1,
                                no_residuals.data(), omits_certain ? weights.data() : nullptr,
                                count, scratch.data());
          for (std::size_t i = 0; i < width; ++i) {
            for (std::size_t j = i; j < width; ++j)
              folder.set(
                  place_in(local.pattern, model.layout().cells[segment.cell][curve->parameters[j]]),
                  block_root[i * (width + 1) + j]);
            folder.fold(0);
          }
        }
      });
  for (const std::size_t coefficient : model.free()) {
    const Parameter& parameter = model.parameter(coefficient);
    if (!parameter.argument && !(priors_count && parameter.prior) &&
        !is_spread(problem, model.layout().coefficients[coefficient].parameter))
      continue;
    const std::size_t place = place_in(local.pattern, coefficient);
    const double length = column_norm(local.packed_root(), place);
    folder.set(place, length > 0 ? length : 1);
    folder.fold(0);
  }
  return local;
}

Redundancy redundancy_in(const Model& model, const Quadratic& local) {
  SchurComplement rank;
  rank.run(local, model.free(), {});
  Redundancy redundancy{.surplus = {rank.dependent().begin(), rank.dependent().end()}};
  for (std::size_t k = 0; k < redundancy.surplus.size(); ++k) {
    const std::size_t surplus = redundancy.surplus[k];
    if (is_followed(model.layout(), k, surplus))
      std::ranges::copy(SchurComplement().moving_with(local, surplus, rank.kept()),
                        std::back_inserter(redundancy.involved));
    else
      redundancy.involved.push_back(surplus);
  }
  for (std::size_t i = 0; i < rank.kept().size(); ++i)
    redundancy.is_near |= rank.pivot(i) < lost_pivot * local.curvature(rank.kept()[i]);
  return redundancy;
}

}  // namespace

Redundancy redundancy_of_curves(Model& model, const Vector& theta, bool priors_count) {
  return redundancy_in(model, root_of_arguments(model, theta, priors_count, false));
}

Redundancy redundancy_of_uncertain_rows(Model& model, const Vector& theta, bool priors_count) {
  return redundancy_in(model, root_of_arguments(model, theta, priors_count, true));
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
