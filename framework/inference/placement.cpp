#include <algorithm>
#include <array>
#include <cmath>

#include <nestim/inference/placement.hpp>

namespace nestim {
namespace {

using Column = std::array<double, block_rows>;

// The survival function's logarithm, on rows whose arguments are loaded.
class Survival {
 public:
  Survival(Model& model, const Fit& fit)
      : model_(model),
        columns_(column_count(model.problem().distribution.parameters().size(), 2) * block_rows) {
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
    const bool is_feasible = distribution.rows(NESTIM_LOG_SF, block, 0, columns_.data());
    std::copy_n(columns_.begin(), count, result.begin());
    if (!is_feasible) result.fill(not_a_number);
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

bool place_blocks(Landscape& landscape, const Fit& fit,
                  const std::function<void(std::span<const Placed>)>& take) {
  Model& model = landscape.model();
  const Observations& observations = model.observations();
  if (!model.problem().distribution.has_cdf()) return false;
  Survival survival(model, fit);
  const auto place = [&](const Segment& segment, std::size_t first, std::size_t count) {
    const std::size_t offset = first - segment.first;
    const double origin = observations.origin_of_cell(segment.cell);
    std::array<Placed, block_rows> rows;
    Column at_x;
    Column at_upper;
    Column top;
    Column bottom;
    survival.at(segment.x + offset, first, count, at_x);
    if (segment.known == Known::between)
      survival.at(segment.upper + offset, first, count, at_upper);
    survival.at_edge(model.problem().window.lower - origin, first, count, top);
    survival.at_edge(model.problem().window.upper - origin, first, count, bottom);
    for (std::size_t i = 0; i < count; ++i) {
      const auto cdf = [&](double logarithm) {
        const double recorded = bottom[i] == -infinity ? -1 : std::expm1(bottom[i] - top[i]);
        return std::expm1(logarithm - top[i]) / recorded;
      };
      const double here = cdf(at_x[i]);
      rows[i] = {segment.known == Known::below ? 0 : here,
                 segment.known == Known::between ? cdf(at_upper[i]) : here,
                 segment.weights ? segment.weights[offset + i] : 1, segment.known == Known::above,
                 observations.source_row(first + i)};
    }
    take(std::span(rows).first(count));
  };
  return model.each_block(landscape.point().theta().data(), 0, place);
}

std::vector<Placed> place_rows(Landscape& landscape, const Fit& fit) {
  std::vector<Placed> rows;
  rows.reserve(landscape.model().observations().rows());
  const auto take = [&](auto block) { rows.insert(rows.end(), block.begin(), block.end()); };
  if (!place_blocks(landscape, fit, take)) rows.clear();
  return rows;
}

}  // namespace nestim
