#include <algorithm>
#include <cmath>
#include <numeric>

#include <nestim/inference/level_profile.hpp>

namespace nestim {
namespace {

constexpr std::size_t most_variables = 24;
// Of an end, as a share of its distance from the estimate.
constexpr double most_error = 3e-5;

void half_square(void* /*context*/, const double* residuals, std::size_t count, double* value,
                 double* slope, double* curvature) {
  for (std::size_t i = 0; i < count; ++i) {
    value[i] = residuals[i] * residuals[i] / 2;
    slope[i] = residuals[i];
    curvature[i] = 1;
  }
}

}  // namespace

LevelProfile::LevelProfile(Region& region, const SparseFactor& factor)
    : region_(region),
      model_(region.landscape().model()),
      point_(region.landscape().point()),
      factor_(factor),
      variable_of_(model_.size()),
      segments_of_(model_.size()),
      step_(most_variables),
      elimination_(most_variables),
      theta_(point_.theta().begin(), point_.theta().end()),
      gradient_(model_.size()),
      hessian_(model_.size() * model_.size()) {
  const std::span coefficients = region.landscape().stages().coefficients();
  for (std::size_t i = 0; i < coefficients.size(); ++i) variable_of_[coefficients[i]] = i;
  for (const Segment& segment : model_.observations().segments())
    for (const std::size_t coefficient : model_.layout().cells[segment.cell])
      if (model_.parameter(coefficient).factor) segments_of_[coefficient].push_back(segment);
  if (const std::optional<Noise>& noise = model_.problem().squares)
    variance_ = noise->is_estimated()
                    ? model_.squares().rss(theta_.data()) / model_.observations().summary().units
                    : std::pow(noise->fixed.value_or(1), 2);
}

bool LevelProfile::choose(std::size_t coefficient) {
  for (const std::size_t last : coefficients_) theta_[last] = point_.theta()[last];
  coefficients_.clear();
  for (const Segment& segment : segments_of_[coefficient]) {
    for (const std::size_t other : model_.layout().cells[segment.cell])
      if (other != coefficient && !model_.parameter(other).fixed &&
          std::ranges::count(coefficients_, other) == 0)
        coefficients_.push_back(other);
    if (coefficients_.size() >= most_variables) return false;
  }
  inner_.resize(coefficients_.size());
  std::iota(inner_.begin(), inner_.end(), 0);
  coefficients_.push_back(coefficient);
  moves_.assign(coefficients_.size(), 0);
  local_ = Local(coefficients_.size(), false);
  local_.held = with_hessian;
  return !segments_of_[coefficient].empty();
}

// With all other coefficients at their best, the criterion's Hessian in ours is the inverse of
// their covariance. What our own rows do not explain of it belongs to the others.
bool LevelProfile::fit_quadratic() {
  const std::size_t size = coefficients_.size();
  std::vector<double> column;
  for (std::size_t i = 0; i < size; ++i) {
    factor_.column_of_inverse(variable_of_[coefficients_[i]], column);
    for (std::size_t j = 0; j < size; ++j)
      local_.hessian[i * size + j] = column[variable_of_[coefficients_[j]]];
  }
  std::vector<std::size_t> all = inner_;
  all.push_back(size - 1);
  elimination_.run(local_, all, {});
  if (!elimination_.dependent().empty() || !evaluate_own_rows()) return false;
  others_ = local_;
  elimination_.invert(others_.hessian);
  others_.value = -local_.value;
  for (double& slope : others_.gradient) slope = -slope;
  for (std::size_t i = 0; i < size * size; ++i) others_.hessian[i] -= local_.hessian[i];
  return true;
}

bool LevelProfile::evaluate_own_rows() {
  const std::size_t size = coefficients_.size();
  for (std::size_t i = 0; i < size; ++i) {
    const std::size_t row = coefficients_[i];
    const double u = point_.u(row) + moves_[i];
    if (point_.axis(row).clamp(u) != u) return false;
    theta_[row] = point_.axis(row).theta_at(u);
    gradient_[row] = 0;
    for (const std::size_t column : coefficients_) hessian_[row * model_.size() + column] = 0;
  }
  nestim_evaluation total{.size = sizeof total,
                          .wanted = with_hessian,
                          .gradient = gradient_.data(),
                          .hessian = hessian_.data()};
  model_.focus_on(segments_of_[coefficients_.back()]);
  const bool finite = model_.problem().squares
                          ? model_.squares().add_loss(theta_.data(), half_square, nullptr, total)
                          : model_.add_likelihood(theta_.data(), total);
  model_.focus_on({});

  const auto slope = [&](std::size_t i) { return point_.axis(i).slope_at(theta_[i]); };
  local_.value = total.value / variance_;
  for (std::size_t i = 0; i < size; ++i) {
    const std::size_t row = coefficients_[i];
    local_.gradient[i] = gradient_[row] * slope(row) / variance_;
    for (std::size_t j = 0; j < size; ++j)
      local_.hessian[i * size + j] = hessian_[row * model_.size() + coefficients_[j]] * slope(row) *
                                     slope(coefficients_[j]) / variance_;
    if (point_.axis(row).logarithmic) local_.hessian[i * (size + 1)] += local_.gradient[i];
  }
  return finite;
}

// The rise above the optimum; in least squares, of half the sum of squares over the variance.
bool LevelProfile::evaluate() {
  if (!evaluate_own_rows()) return false;
  const std::size_t size = coefficients_.size();
  rise_of_others_ = 0;
  for (std::size_t i = 0; i < size; ++i) {
    const double pull = dot(&others_.hessian[i * size], moves_.data(), size);
    rise_of_others_ += moves_[i] * pull / 2;
    local_.value += moves_[i] * others_.gradient[i];
    local_.gradient[i] += others_.gradient[i] + pull;
  }
  local_.value += others_.value + rise_of_others_;
  for (std::size_t i = 0; i < size * size; ++i) local_.hessian[i] += others_.hessian[i];
  return true;
}

// Newton's method, with steps halved until they go down.
bool LevelProfile::descend() {
  constexpr int most_evaluations = 50;
  const std::size_t held = inner_.size();
  double least = infinity;
  for (int evaluations = 0; evaluations < most_evaluations; ++evaluations) {
    if (evaluate() && local_.value < least) {
      least = local_.value;
      elimination_.run(local_, inner_, {&held, 1});
      if (!elimination_.dependent().empty()) return false;
      if (elimination_.gain() < 1e-6) return true;
      elimination_.step(step_.data());
      for (const std::size_t i : inner_) moves_[i] += step_[i];
    } else if (evaluations == 0) {
      return false;
    } else {
      for (const std::size_t i : inner_) moves_[i] -= step_[i] /= 2;
    }
  }
  return false;
}

Station LevelProfile::visit(double position) {
  moves_.back() = position - point_.u(coefficients_.back());
  if (!descend()) return {position};
  Local reduced(1, false);
  elimination_.reduce(reduced);
  Station station{position, local_.value - elimination_.gain(), reduced.gradient[0]};
  if (const std::optional<Noise>& noise = model_.problem().squares;
      noise && noise->is_estimated()) {
    const double half = model_.observations().summary().units / 2;
    station.slope /= 1 + station.rise / half;
    station.rise = half * std::log1p(station.rise / half);
  }
  return station;
}

std::optional<Interval> LevelProfile::interval(std::size_t coefficient, const Rule& rule) {
  region_.go_to_optimum();
  if (!choose(coefficient) || !fit_quadratic() || !descend()) return std::nullopt;
  Local reduced(1, false);
  elimination_.reduce(reduced);
  return find_interval(region_, coefficient, 1 / reduced.hessian[0], rule);
}

void LevelProfile::note_shared(std::size_t coefficient, const std::optional<Interval>& ends) {
  region_.go_to_optimum();
  const auto reach = [&](double end) {
    return std::abs(point_.axis(coefficient).u_at(end - model_.origin(coefficient)) -
                    point_.u(coefficient));
  };
  const double skew = ends ? std::abs(std::log(reach(ends->upper) / reach(ends->lower))) / 2 : 1;
  skew_ = std::fmax(skew_, skew + 0.05 / std::sqrt(model_.observations().summary().units));
}

// The quadratic's error grows with the cube of the move. The skew was measured at a rise of
// about 2.
bool LevelProfile::is_trusted() const {
  return std::fmin(skew_, 1) * std::pow(std::abs(rise_of_others_) / 2, 1.5) < most_error;
}

}  // namespace nestim
