// One variable, values only: parabolic interpolation safeguarded by golden sections, after Brent,
// Algorithms for Minimization without Derivatives (1973), chapter 5.
//
// Unlike the textbook method it needs no bracket, and walks downhill until it has one. It stops on
// the gain that a parabola predicts, not on the bracket's width, which makes a warm start cheap.
#include <cmath>
#include <optional>

#include <nestim/sdk/minimizer.hpp>

namespace nestim {
namespace {

constexpr double first_step = 2e-3;
constexpr double golden_section = 0.3819660112501051;
// A minimum closer to a bound than this is taken to be on it.
constexpr double bound_probe = 1e-6;

struct Point {
  double x;
  double value = infinity;
};

// The neighbour of the best point on one side. Until one is evaluated, the bound stands for it.
struct Side {
  Point point;
  bool open = true;
};

struct Parabola {
  double step;        // from the best point to the vertex
  double resolution;  // the distance from the vertex at which the value is up by the tolerance
  double doubt;       // how far a third derivative some 20 times the second would move the vertex
};

class Search {
 public:
  Search(Objective& objective, Trial& trial, double start)
      : objective_(objective),
        trial_(trial),
        start_(start),
        best_{start},
        left_{{objective.lower(0)}},
        right_{{objective.upper(0)}} {}

  double best() const { return best_.x; }

  Claim run() {
    if (!find_finite_value()) return {false, "it found no point with a finite value"};
    while (!objective_.stopped()) {
      const std::optional<double> step = next_step();
      if (!step) return {true, "no further gain was in sight"};
      const double x = objective_.clamp(0, best_.x + *step);
      if (!std::isfinite(x)) return {false, "the value fell without end"};
      older_step_ = last_step_;
      last_step_ = std::abs(x - best_.x);
      take({x, value_at(x)});
    }
    return budget_spent;
  }

 private:
  double value_at(double x) {
    trial_.x[0] = x;
    objective_.evaluate(trial_);
    return trial_.value;
  }

  bool find_finite_value() {
    take({start_, value_at(start_)});
    constexpr int attempts = 80;
    double offset = first_step;
    for (int i = 0; i < attempts && best_.value == infinity && !objective_.stopped(); ++i) {
      const double x = objective_.clamp(0, start_ + offset);
      take({x, value_at(x)});
      offset *= offset > 0 ? -1 : -1.5;
    }
    return best_.value < infinity;
  }

  void take(Point point) {
    const bool has_best = best_.value < infinity;
    // A tie with a bound a hair's breadth away says nothing about the slope.
    const bool is_bound = point.x == objective_.lower(0) || point.x == objective_.upper(0);
    if (is_bound && std::abs(point.x - best_.x) < bound_probe / 2 &&
        std::abs(point.value - best_.value) <= tolerance_) {
      best_ = point;
      return;
    }
    if (point.value < best_.value) {
      tolerance_ = std::max(objective_.tolerance(), trial_.noise());
      std::swap(point, best_);
    }
    if (!has_best) return;
    (point.x < best_.x ? left_ : right_) = {point, false};
    if (point.value < third_.value) third_ = point;
    if (third_.value < second_.value) std::swap(second_, third_);
  }

  std::optional<Parabola> parabola() const {
    const double a = second_.x - best_.x;
    const double b = third_.x - best_.x;
    const double slope = (second_.value - best_.value) / a;
    const double curvature = 2 * ((third_.value - best_.value) / b - slope) / (b - a);
    if (!std::isfinite(curvature) || curvature <= 0) return {};
    return Parabola{.step = a / 2 - slope / curvature,
                    .resolution = std::clamp(std::sqrt(2 * tolerance_ / curvature), least_step(),
                                             std::max(first_step / 2, least_step())),
                    .doubt = 3 * std::abs(a * b)};
  }

  double least_step() const { return 4 * epsilon * std::max(1.0, std::abs(best_.x)); }
  double gap(const Side& side) const { return side.point.x - best_.x; }
  bool is_on_bound(const Side& side) const { return side.open && gap(side) == 0; }
  bool has_room(const Side& side) const { return side.open && gap(side) != 0; }

  bool is_exhausted(const Side& side) const {
    if (side.open) return gap(side) == 0;
    return std::abs(gap(side)) <= 2 * least_step() || side.point.value - best_.value <= tolerance_;
  }

  std::optional<double> next_step() const {
    if (is_exhausted(left_) && is_exhausted(right_)) return {};
    const std::optional<Parabola> model = parabola();
    if (model && std::abs(model->step) + model->doubt <= model->resolution) return {};
    if (has_room(left_) || has_room(right_)) return walk(model);
    if (is_on_bound(left_)) return leave_bound(right_, model);
    if (is_on_bound(right_)) return leave_bound(left_, model);
    return narrow(model);
  }

  // One side has not been tried, and all that is known says that it is downhill.
  double walk(const std::optional<Parabola>& model) const {
    const double direction = has_room(right_) ? 1 : -1;
    if (third_.value == infinity) return direction * std::max(first_step, 2 * least_step());
    double length = std::max(4 * last_step_, first_step);
    if (model) {
      length = std::max(direction * model->step, model->resolution);
      // Parabolas that do not close in are creeping along a tail.
      if (length > last_step_ / 2) length = std::max(length, 2 * last_step_);
      if (const auto step = interpolate(*model); step && direction * *step < 0) return *step;
    }
    if (objective_.is(NESTIM_RAW)) return direction * length;
    return direction * std::min(length, longest_step(std::abs(best_.x - start_)));
  }

  std::optional<double> leave_bound(const Side& inside,
                                    const std::optional<Parabola>& model) const {
    const double probe = std::max(bound_probe, least_step());
    if (std::abs(gap(inside)) <= 2 * probe) return {};
    if (const auto step = model ? interpolate(*model) : std::nullopt) return step;
    return std::copysign(probe, gap(inside));
  }

  std::optional<double> narrow(const std::optional<Parabola>& model) const {
    if (const auto step = model ? interpolate(*model) : std::nullopt) return step;
    const bool go_left =
        is_exhausted(right_) || (!is_exhausted(left_) && -gap(left_) > gap(right_));
    return golden_section * gap(go_left ? left_ : right_);
  }

  // The step to the vertex, if that is inside the bracket and the steps are shrinking.
  std::optional<double> interpolate(const Parabola& model) const {
    double step = model.step;
    if (std::abs(step) < model.resolution) {
      // Distant points say too little about the noise near the best one for so small a step.
      if (model.doubt > 0.1) return {};
      step = std::copysign(model.resolution, gap(left_) + gap(right_));
    }
    const bool is_inside =
        step > gap(left_) + model.resolution / 2 && step < gap(right_) - model.resolution / 2;
    if (!is_inside || std::abs(step) > older_step_ / 2) return {};
    return step;
  }

  Objective& objective_;
  Trial& trial_;
  double start_;
  double tolerance_ = 0;
  Point best_, second_{}, third_{};
  Side left_, right_;
  double last_step_ = infinity;
  double older_step_ = infinity;
};

class Brent {
 public:
  static constexpr auto name = "brent";
  static constexpr auto summary = "parabolas and golden sections in one variable, from values only";
  static constexpr unsigned max_dimension = 1;

  explicit Brent(const MinimizerSetup& /*setup*/) {}

  Claim minimize(Objective& objective, std::span<double> x) {
    Search search(objective, trial_, objective.clamp(0, x[0]));
    const Claim claim = search.run();
    x[0] = search.best();
    return claim;
  }

 private:
  Trial trial_{1, 0};
};

}  // namespace
}  // namespace nestim

NESTIM_MINIMIZER(nestim::Brent)
