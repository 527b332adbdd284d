#include <cmath>
#include <vector>

#include <nestim/model/scales.hpp>

namespace nestim {

void measure_scales(Model& model, const Vector& theta, const Vector& sizes, Vector& scales) {
  const Problem& problem = model.problem();
  RowArguments& arguments = model.likelihood().arguments();
  Vector squares(model.size());
  Vector rows(model.size());
  model.likelihood().each_block(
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

}  // namespace nestim
