// Steepest descent projected on the box, with spectral step lengths.
//
// An exact line search zigzags for as many steps as the Hessian's condition number. Step lengths
// taken from the last change of the gradient (Barzilai and Borwein; alternated as in the ABBmin
// rule of Frassoldati, Zanghirati and Zanni) need far fewer, provided that the line search lets
// the value rise for a while (Birgin, Martinez and Raydan's spectral projected gradient).
#include <cmath>

#include <nestim/sdk/minimizer.hpp>

namespace nestim {
namespace {

// The extremes of the last few values.
template <std::size_t length>
class Window {
 public:
  explicit Window(double value) { values_.fill(value); }
  void push(double value) { values_[count_++ % length] = value; }
  double least() const { return std::ranges::min(values_); }
  double greatest() const { return std::ranges::max(values_); }

 private:
  std::array<double, length> values_;
  std::size_t count_ = 0;
};

// Chooses the multiple of the gradient to step by: an estimate of one over the curvature.
class Rate {
 public:
  double next() const { return next_; }
  // One over the least curvature met lately.
  double flattest() const { return long_rates_.greatest(); }

  void learn(const Trial& from, const Trial& to) {
    double ss = 0;
    double sy = 0;
    double yy = 0;
    for (std::size_t i = 0; i < from.x.size(); ++i) {
      const double s = to.x[i] - from.x[i];
      const double y = s == 0 ? 0 : to.gradient[i] - from.gradient[i];
      ss += s * s;
      sy += s * y;
      yy += y * y;
    }
    const double long_rate = ss / sy;
    const double short_rate = sy / yy;
    if (sy <= 0 || !std::isfinite(long_rate) || !std::isnormal(short_rate)) {
      next_ = greatest_rate;
      return;
    }
    long_rates_.push(long_rate);
    short_rates_.push(short_rate);
    // The two agree where the gradient is near an eigenvector, which the long rate then removes.
    next_ = short_rate < 0.8 * long_rate ? short_rates_.least() : long_rate;
  }

 private:
  static constexpr double greatest_rate = 1e30;
  double next_ = 1;
  Window<10> long_rates_{1};
  Window<5> short_rates_{greatest_rate};
};

class GradientDescent {
 public:
  static constexpr auto name = "gradient-descent";
  static constexpr auto summary = "projected steepest descent with spectral step lengths";
  static constexpr unsigned needs = NESTIM_GRADIENT;

  explicit GradientDescent(const MinimizerSetup& setup)
      : here_(setup.dimension, needs),
        trial_(setup.dimension, needs),
        start_(setup.dimension),
        direction_(setup.dimension) {}

  Claim minimize(Objective& objective, std::span<double> x) {
    for (std::size_t i = 0; i < x.size(); ++i)
      here_.x[i] = start_[i] = x[i] = objective.clamp(i, x[i]);
    if (!objective.evaluate(here_)) return bad_start;

    // In several variables, the flattest direction may not have shown itself yet.
    const double caution = x.size() == 1 ? 1 : 100;
    const std::size_t patience = 40 * x.size();
    Rate rate;
    Window<10> values(here_.value);
    double best = here_.value;
    for (std::size_t idle = 0; idle < patience; ++idle) {
      const double slope = aim(objective);
      if (caution * rate.flattest() * slope * slope / 2 <= objective.tolerance())
        return {here_.value <= best + objective.tolerance() + here_.noise(),
                "the gradient had vanished"};
      double length = rate.next() * slope;
      if (!objective.is(NESTIM_RAW))
        length = std::min(length, longest_step(distance(start_, here_.x)));
      if (!search_line(objective, length, values.greatest()))
        return {false, "no step along the gradient lowered the value"};

      rate.learn(here_, trial_);
      std::swap(here_, trial_);
      values.push(here_.value);
      if (here_.value < best) idle = 0;
      // Among values that cannot be told apart, the latest has had the most help from gradients.
      if (here_.value <= best + here_.noise()) std::ranges::copy(here_.x, x.begin());
      best = std::min(best, here_.value);
    }
    return {false, "the value had ceased to fall"};
  }

 private:
  // Sets the unit direction of steepest descent within the box, and returns the slope along it.
  double aim(const Objective& objective) {
    double slope = 0;
    for (std::size_t i = 0; i < direction_.size(); ++i) {
      const double bound = here_.gradient[i] > 0 ? objective.lower(i) : objective.upper(i);
      direction_[i] = here_.x[i] == bound ? 0 : -here_.gradient[i];
      slope = std::hypot(slope, direction_[i]);
    }
    for (double& component : direction_) component /= slope;
    return slope;
  }

  // Shortens the step until trial_ is sufficiently below `ceiling`.
  bool search_line(Objective& objective, double length, double ceiling) {
    while (!objective.stopped()) {
      double predicted = 0;
      for (std::size_t i = 0; i < direction_.size(); ++i) {
        trial_.x[i] = objective.clamp(i, here_.x[i] + length * direction_[i]);
        predicted += here_.gradient[i] * (trial_.x[i] - here_.x[i]);
      }
      if (predicted == 0 || !std::isfinite(predicted)) return false;
      if (!objective.evaluate(trial_)) {
        length /= 4;
        continue;
      }
      if (trial_.value <= ceiling + 1e-4 * predicted + here_.noise()) return true;
      const double vertex = predicted / (2 * (predicted - (trial_.value - here_.value)));
      length *= std::clamp(vertex, 1e-3, 0.5);
    }
    return false;
  }

  Trial here_, trial_;
  std::vector<double> start_, direction_;
};

}  // namespace
}  // namespace nestim

NESTIM_MINIMIZER(nestim::GradientDescent)
