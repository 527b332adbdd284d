#include <algorithm>
#include <array>
#include <cmath>

#include <nestim/inference/distance.hpp>

namespace nestim {
namespace {

using Column = std::array<double, block_rows>;

// The survival function's logarithm, on rows whose arguments are loaded.
class Survival {
 public:
  Survival(Model& model, const Fit& fit)
      : model_(model),
        columns_(column_count(model.problem().distribution->parameter_count, 2) * block_rows) {
    const std::optional<Noise>& noise = model.problem().squares;
    if (noise && !noise->name.empty()) sd_ = fit.parameters.back().estimate;
  }

  void at(const double* x, std::size_t first, std::size_t count, Column& result) {
    nestim_block block = model_.arguments().block(x, count);
    std::array<const double*, 2> mean_and_sd{block.parameters[0], &sd_};
    if (model_.problem().squares) block.parameters = mean_and_sd.data();
    if (const double* sigma = model_.observations().sigma(); sigma && model_.problem().squares) {
      mean_and_sd[1] = sigma + first;
      block.varying |= 2U;
    }
    const Distribution& distribution = model_.problem().distribution;
    const nestim_status status = distribution->rows(NESTIM_LOG_SF, &block, 0, columns_.data());
    std::copy_n(columns_.begin(), count, result.begin());
    if (distribution.library->checked(status) != NESTIM_OK) result.fill(not_a_number);
  }

  void at_edge(double x, std::size_t first, std::size_t count, Column& result) {
    result.fill(std::isfinite(x) ? x : std::min(0.0, -x));
    if (std::isfinite(x)) at(result.data(), first, count, result);
  }

 private:
  Model& model_;
  double sd_ = not_a_number;
  std::vector<double> columns_;
};

}  // namespace

std::vector<Placed> place_rows(Landscape& landscape, const Fit& fit) {
  Model& model = landscape.model();
  const Observations& observations = model.observations();
  if (!(model.problem().distribution->flags & NESTIM_HAS_CDF)) return {};
  std::vector<Placed> rows;
  rows.reserve(observations.rows());
  Survival survival(model, fit);
  const auto place = [&](const Segment& segment, std::size_t first, std::size_t count) {
    const std::size_t offset = first - segment.first;
    const double origin = observations.origin_of_cell(segment.cell);
    Column at_x{};
    Column at_upper{};
    Column top{};
    Column bottom{};
    survival.at(segment.x + offset, first, count, at_x);
    if (segment.known == Known::between)
      survival.at(segment.upper + offset, first, count, at_upper);
    survival.at_edge(model.problem().window.lower - origin, first, count, top);
    survival.at_edge(model.problem().window.upper - origin, first, count, bottom);
    for (std::size_t i = 0; i < count; ++i) {
      const auto cdf = [&](double logarithm) {
        return std::expm1(logarithm - top[i]) / std::expm1(bottom[i] - top[i]);
      };
      const double here = cdf(at_x[i]);
      rows.push_back({segment.known == Known::below ? 0 : here,
                      segment.known == Known::between ? cdf(at_upper[i]) : here,
                      segment.weights ? segment.weights[offset + i] : 1,
                      segment.known == Known::above, observations.source_row(first + i)});
    }
  };
  if (!model.each_block(landscape.point().theta().data(), 0, place)) rows.clear();
  return rows;
}

double ks_distance(std::vector<Placed> rows) {
  // Ends that were computed as value plus or minus half a step differ by rounding.
  constexpr double slack = 1e-9;
  if (rows.empty() ||
      std::ranges::any_of(rows, [](auto& row) { return std::isnan(row.lower + row.upper); }))
    return not_a_number;
  // At a tie, those that survive are still at risk.
  const auto key = [](const Placed& row) { return row.upper + (row.survives ? slack : 0); };
  std::ranges::sort(rows, {}, key);
  double at_risk = 0;
  for (const Placed& row : rows) at_risk += row.count;

  double distance = 0;
  double survival = 1;
  double reached = 0;
  for (auto row = rows.begin(); row != rows.end();) {
    const Placed& first = *row;
    if (first.lower < reached - 2 * slack) return not_a_number;
    double count = 0;
    for (; row != rows.end() && key(*row) == key(first) && row->lower == first.lower; ++row)
      count += row->count;
    distance = std::max(distance, std::abs(1 - survival - first.lower));
    if (!first.survives) survival *= 1 - count / at_risk;
    distance = std::max(distance, std::abs(1 - survival - first.upper));
    at_risk -= count;
    reached = first.upper;
  }
  return distance;
}

}  // namespace nestim
