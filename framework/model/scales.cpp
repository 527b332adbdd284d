#include <cmath>
#include <vector>

#include <nestim/model/scales.hpp>

namespace nestim {

void measure_scales(Model& model, std::span<const double> theta, const Guess& sizes,
                    std::span<double> scales) {
  const Problem& problem = model.problem();
  RowArguments& arguments = model.arguments();
  std::vector<double> squares(model.size());
  std::vector<double> rows(model.size());
  model.each_block(
      theta.data(), 1, [&](const Segment& segment, std::size_t /*first*/, std::size_t count) {
        for (std::size_t k = 0; k < problem.arguments.size(); ++k) {
          const auto& curve = problem.arguments[k].curve;
          for (std::size_t i = 0; curve && i < curve->parameters.size(); ++i) {
            const std::size_t coefficient =
                model.layout().cells[segment.cell][curve->parameters[i]];
            const double* const slope = arguments.curve_columns(k)[1 + i];
            if (slope)
              squares[coefficient] += problem.kernels->sum_product(slope, slope, nullptr, count) /
                                      (sizes[k] * sizes[k]);
            rows[coefficient] += static_cast<double>(count);
          }
        }
      });
  for (std::size_t coefficient = 0; coefficient < scales.size(); ++coefficient)
    if (const double scale = std::sqrt(rows[coefficient] / squares[coefficient]);
        std::isnormal(scale))
      scales[coefficient] = scale;
}

double least_gap(Model& model, std::span<const double> theta) {
  double least = infinity;
  model.each_block(theta.data(), 0,
                   [&](const Segment& segment, std::size_t first, std::size_t count) {
                     for (std::size_t row = 0; segment.ceilings() && row < count; ++row)
                       least = std::min(least, segment.ceilings()[first - segment.first + row] -
                                                   model.arguments().value(0, row));
                   });
  return least;
}

}  // namespace nestim
