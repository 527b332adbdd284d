#include <bit>

#include <nestim/optimize/arrow_root.hpp>
#include <nestim/sdk/operation.hpp>
#include <nestim/solve/curve/stopping.hpp>

namespace nestim {
namespace {

struct Residual {
  std::size_t cell;
  double x, value;

  auto place() const { return std::pair(cell, x); }
};

// The mean product of residuals at the same or the next value of x, in its standard errors.
double agreement(std::vector<Residual>& residuals) {
  std::ranges::sort(residuals, {}, &Residual::place);
  double products = 0;
  double pairs = 0;
  double squares = 0;
  // Of the rows at the last value of x, and at this one so far.
  std::array<double, 2> sums{};
  std::array<double, 2> counts{};
  for (std::size_t i = 0; i < residuals.size(); ++i) {
    if (i > 0 && residuals[i].place() != residuals[i - 1].place()) {
      sums = {sums[1], 0};
      counts = {counts[1], 0};
    }
    products += residuals[i].value * (sums[0] + sums[1]);
    pairs += counts[0] + counts[1];
    squares += residuals[i].value * residuals[i].value;
    sums[1] += residuals[i].value;
    counts[1] += 1;
  }
  return products / std::sqrt(pairs) / (squares / static_cast<double>(residuals.size()));
}

}  // namespace

bool is_single_slope(const FormulaStructure& structure) {
  const auto keeps_order = [&](const FormulaStructure::Node& node) {
    constexpr auto monotone = std::to_array<std::uint32_t>(
        {NESTIM_OP_ADD, NESTIM_OP_SUBTRACT, NESTIM_OP_MULTIPLY, NESTIM_OP_DIVIDE, NESTIM_OP_POWER,
         NESTIM_OP_NEGATE, NESTIM_OP_EXP, NESTIM_OP_LOG, NESTIM_OP_SQRT, NESTIM_OP_ATAN,
         NESTIM_OP_TANH, NESTIM_OP_ERF, NESTIM_OP_ERFC, NESTIM_OP_PNORM, NESTIM_OP_LOGISTIC,
         NESTIM_OP_LOG1P, NESTIM_OP_EXPM1});
    if (!node.varies || node.code == NESTIM_OP_PREDICTOR) return true;
    if (std::ranges::count(monotone, node.code) == 0) return false;
    if (operand_count(node.code) == 1) return true;
    const FormulaStructure::Node& right = structure.nodes[node.right];
    const bool may_be_square =
        node.code == NESTIM_OP_POWER && !right.varies && !(right.parameters & structure.nonlinear);
    return !may_be_square && !(structure.nodes[node.left].varies && right.varies);
  };
  return std::popcount(structure.nonlinear) == 2 && !structure.nodes.empty() &&
         std::ranges::all_of(structure.nodes, keeps_order);
}

double StoppingRule::rival_value() const {
  constexpr double within_noise = 5;  // of log-likelihood
  return minima_.empty() ? +infinity : minima_.front().at.value + within_noise * unit_;
}

std::size_t StoppingRule::rivals() const {
  return std::count_if(minima_.begin() + 1, minima_.end(), [&](const Minimum& minimum) {
    return minimum.at.has_converged() && minimum.at.value < rival_value();
  });
}

// The counts are fitted to benchmarks/curve_reliability.cpp. One coefficient needs little patience,
// since its transect shows every minimum.
bool StoppingRule::says_stop(std::size_t idle) {
  constexpr std::size_t most_multiples = 6;
  const std::size_t cells = estimation_.model().layout().cells.size();
  const std::size_t for_levels = cells > 1 ? 4 * cells * drawn_ : 0;
  // A single slope has a plateau for each gap between rows, and those far above say nothing.
  constexpr double far_above = 12;  // in log-likelihood
  const std::size_t found = std::ranges::count_if(minima_, [&](const Minimum& minimum) {
    return !is_single_slope_ || minimum.at.value < minima_.front().at.value + far_above * unit_;
  });
  const std::size_t usual =
      (3 + drawn_ * drawn_ + for_levels) * std::clamp<std::size_t>(found, 1, most_multiples);
  if (minima_.empty()) return idle >= 4 * usual;
  if (idle == 0)
    return estimation_.model().likelihood().least_squares()->is_exact(
        minima_.front().at.theta.data());
  if (idle < 4 * drawn_ - 2 + for_levels) return false;
  const bool is_single = drawn_ == 1 && cells == 1;
  if (has_doubt()) return idle >= usual * std::min((is_single ? 1 : 2) + rivals(), most_multiples);
  return trust_ == Trust::convincing || idle >= (is_single ? 3 : 3 * usual / 2);
}

void StoppingRule::measure_unit() {
  LeastSquares& squares = *estimation_.model().likelihood().least_squares();
  const double rss = squares.rss(minima_.front().at.theta.data());
  unit_ = rss / squares.variance_for(rss) / estimation_.criterion().terms();
}

bool StoppingRule::is_clear() {
  constexpr double reach = 2;
  constexpr double leeway = 2;
  constexpr std::size_t least_spare_rows = 3;  // fewer say nothing of the noise
  const Model& model = estimation_.model();
  const Minimum& best = minima_.front();
  if (!best.at.has_converged() ||
      model.observations().rows() < model.free().size() + least_spare_rows)
    return false;
  measure_unit();
  return is_bowl(best, reach, leeway) && leaves_only_noise(best.at.theta);
}

bool StoppingRule::has_doubt() {
  constexpr double reach = 5;
  constexpr double leeway = 1.75;
  if (minima_.empty()) return true;
  if (trust_ == Trust::unknown) {
    const Minimum& best = minima_.front();
    measure_unit();
    trust_ = Trust::doubtful;
    if (is_bowl(best, reach, leeway))
      trust_ = leaves_only_noise(best.at.theta) ? Trust::convincing : Trust::incomplete;
  }
  return trust_ == Trust::doubtful || rivals() > 0;
}

// Whether the criterion is a bowl for some standard errors around the point. If not, a term is
// barely seen or mimics another, and other minima may be as deep.
bool StoppingRule::is_bowl(const Minimum& best, double reach, double leeway) {
  Nesting& nesting = estimation_.local().nesting();
  const Quadratic* here = nesting.expand(best.space, best.at.theta, with_root);
  if (!here) return false;
  const Quadratic bottom = *here;
  const Indices variables(nesting.variables().begin(), nesting.variables().end());
  const double units = estimation_.criterion().terms();
  const double expected = estimation_.model().concentrated()
                              ? units / 2 * std::log1p(reach * reach / units)
                              : unit_ * reach * reach / 2;
  // Levels that are many are searched one by one afterwards.
  const ArrowView root = bottom.packed_root();
  for (std::size_t probe = 2 * root.banded; probe < 2 * variables.size(); ++probe) {
    if (has_lost_pivot(root, probe / 2)) return false;
    Vector step(variables.size());
    step[probe / 2] = (probe % 2 == 0 ? reach : -reach) * std::sqrt(unit_);
    solve_upper(root, probe / 2 + 1, step.data());
    Vector theta = best.at.theta;
    bool meets_bound = false;
    for (std::size_t k = 0; k < step.size(); ++k) {
      const Transform& transform = best.space[variables[k]];
      const double u = transform.u_at(theta[variables[k]]) + step[k];
      theta[variables[k]] = transform.nearest_at(u);
      meets_bound |= transform.clamp(u) != u;
    }
    if (meets_bound) continue;
    const double rise = projection_.estimate(best.space, theta) - bottom.value;
    if (!(rise > expected / leeway && rise < leeway * expected)) return false;
  }
  return true;
}

// Whether residuals that are neighbours in a predictor agree no more than noise would.
bool StoppingRule::leaves_only_noise(const Vector& theta) {
  Model& model = estimation_.model();
  const Observations& observations = model.observations();
  std::vector<Residual> by_row(observations.rows());
  const auto take = [&](const Segment& segment, std::size_t first, std::size_t count) {
    for (std::size_t row = first; row < first + count; ++row) {
      const double residual =
          observations.summary().x[row] - model.likelihood().arguments().value(0, row - first);
      by_row[row] = {segment.cell, 0,
                     residual / (observations.sigma() ? observations.sigma()[row] : 1)};
    }
  };
  model.likelihood().each_block(theta.data(), 0, take);
  return std::ranges::all_of(model.problem().arguments[0].curve->predictors, [&](std::size_t k) {
    std::vector<Residual> residuals = by_row;
    for (std::size_t row = 0; row < residuals.size(); ++row)
      residuals[row].x = observations.predictors()[k][row];
    return agreement(residuals) < 1;
  });
}

}  // namespace nestim
