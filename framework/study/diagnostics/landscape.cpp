#include <nestim/study/diagnostics/landscape.hpp>
#include <nestim/study/diagnostics/surface.hpp>

namespace nestim {
namespace {

constexpr std::size_t most_variables_drawn = 9;  // three rows of plots
constexpr std::size_t most_variables_profiled =
    50;  // with more, hundreds of descents take too long

class Landscape {
 public:
  explicit Landscape(Solver& solver)
      : solver_(solver),
        estimation_(solver.estimation()),
        model_(estimation_.model()),
        has_minimum_(is_minimum(solver.diagnosis().status)),
        centre_(has_minimum_ ? Start{solver.conclusion().space, solver.conclusion().at.theta}
                             : Start(solver.guess())) {}

  // Where the others could fall without limit, they are held.
  ProfileCurve curve(std::size_t variable) {
    constexpr int steps = 40;  // to each side
    constexpr Effort closely{negligible_gain};
    const bool is_section = !has_minimum_ || model_.free().size() > most_variables_profiled;
    const Space held =
        centre_.space.holding(is_section ? centre_.space.moving() : Indices{variable});
    ProfileCurve curve{.dimension = dimension(variable), .is_conditional = is_section};
    const auto [lower, upper] = range(variable);
    for (const double end : {lower, upper}) {
      std::ranges::reverse(curve.points);
      Vector theta = centre_.theta;
      for (int step = 0; step <= steps; ++step) {
        theta[variable] =
            std::lerp(centre_.theta[variable], end, static_cast<double>(step) / steps);
        const Solution least = estimation_.local().minimize(held, theta, closely);
        curve.points.push_back(
            {theta[variable], least.exists() ? least.value * scale() : not_a_number});
        if (least.exists()) theta = least.theta;
      }
    }
    return curve;
  }

  Surface surface() {
    constexpr std::size_t side = 161;  // enough for a narrow valley
    const auto [first, second] = std::minmax(model_.free()[0], model_.free()[1]);
    const Interval across = range(first);
    const Interval up = range(second);
    Surface surface{.x = dimension(first),
                    .y = dimension(second),
                    .low = {across.lower, up.lower},
                    .high = {across.upper, up.upper},
                    .side = side,
                    .evaluated_side = side};
    fill_heights(estimation_, centre_, has_minimum_ ? solver_.diagnosis().value : not_a_number,
                 surface);
    for (double& height : surface.heights) height *= scale();
    return surface;
  }

 private:
  double scale() const { return estimation_.criterion().scale(); }

  Dimension dimension(std::size_t variable) const {
    return {.name = model_.name(variable),
            .estimate = has_minimum_ ? solver_.estimates()[variable] : not_a_number};
  }

  // It holds the start and every optimum that was found.
  Interval range(std::size_t variable) const {
    constexpr double margin = 0.25;  // of their span, or else a large change
    std::vector values{centre_.theta[variable], solver_.guess().theta[variable]};
    for (const LocalOptimum& other : solver_.optima().listed())
      if (!other.estimates.empty()) values.push_back(other.estimates[variable]);
    const auto [least, most] = std::ranges::minmax(values);
    const double beyond = std::max(margin * (most - least), solver_.guess().space[variable].scale);
    const Interval bounds = model_.parameter(variable).bounds;
    return {std::max(bounds.lower, least - beyond), std::min(bounds.upper, most + beyond)};
  }

  Solver& solver_;
  Estimation& estimation_;
  const Model& model_;
  bool has_minimum_;
  Start centre_;
};

}  // namespace

ProfileCurves landscape_of(Solver& solver) {
  const Model& model = solver.estimation().model();
  const std::span free = model.free();
  Landscape landscape(solver);
  ProfileCurves curves{.free_parameters = free.size()};
  for (const std::size_t variable : free.first(std::min(free.size(), most_variables_drawn))) {
    ProfileCurve curve = landscape.curve(variable);
    if (std::ranges::any_of(curve.points, [](Xy point) { return std::isfinite(point.y); }))
      curves.profiles.push_back(std::move(curve));
  }
  if (has_surface(model)) curves.surface = landscape.surface();
  return curves;
}

}  // namespace nestim
