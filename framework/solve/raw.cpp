#include <nestim/solve/raw.hpp>

namespace nestim {
namespace {

Vector with_origins(const Model& model, Vector theta) {
  for (std::size_t i = 0; i < theta.size(); ++i) theta[i] += model.origin(i);
  return theta;
}

// The plan's bounds. An edge of the domain has no value, so the box ends just short of it, where
// the scaled coordinates do.
Transform raw_transform(const Model& model, std::size_t i, const Transform& scaled) {
  Transform raw{.is_held = scaled.is_held};
  if (raw.is_held) return raw;
  const Parameter& parameter = model.parameter(i);
  const auto last = [&](double side) {
    return scaled.limit(scaled.direction_of(side)).theta + model.origin(i);
  };
  auto [lower, upper] = parameter.bounds;
  if (std::isfinite(parameter.domain.lower) || parameter.pivot == Side::upper)
    lower = std::max(lower, last(-1));
  if (std::isfinite(parameter.domain.upper) || parameter.pivot == Side::lower)
    upper = std::min(upper, last(1));
  if (std::isfinite(lower)) raw.set_bound(-1, lower);
  if (std::isfinite(upper)) raw.set_bound(1, upper);
  return raw;
}

void multiply(nestim_evaluation& total, std::size_t size, double factor) {
  total.value *= factor;
  total.rounding *= factor;
  const auto each = [&](unsigned part, double* entries, std::size_t count, double by) {
    for (double& entry : std::span(entries, total.wanted & part ? count : 0)) entry *= by;
  };
  each(NESTIM_GRADIENT, total.gradient, size, factor);
  each(NESTIM_HESSIAN, total.hessian, packed_length(pattern_of(total, size)), factor);
  each(NESTIM_ROOT, total.root, size * (size + 1), std::sqrt(factor));
}

}  // namespace

class RawConstraints final : public Constraints {
 public:
  explicit RawConstraints(Model& model) : model_(model), own_(model.constraints()) {}

  std::size_t count() const override { return own_.count(); }
  std::size_t equalities() const override { return own_.equalities(); }
  std::span<const std::size_t> inputs(std::size_t j) const override { return own_.inputs(j); }
  double evaluate(std::size_t j, const double* values, double* slopes) override {
    return own_.evaluate(j, theta_for(j, values), slopes);
  }
  double rounding(std::size_t j, const double* values) override {
    return own_.rounding(j, theta_for(j, values));
  }
  void add_hessian(std::size_t j, const double* values, double factor, MatrixView to) override {
    own_.add_hessian(j, theta_for(j, values), factor, to);
  }

 private:
  const double* theta_for(std::size_t j, const double* values) {
    theta_.resize(model_.size());
    for (const std::size_t i : inputs(j)) theta_[i] = values[i] - model_.origin(i);
    return theta_.data();
  }

  Model& model_;
  Constraints& own_;
  Vector theta_;
};

class RawSearch::Function final : public ModelFunction {
 public:
  Function(Model& model, Criterion& criterion)
      : ModelFunction(
            model, criterion.size(), criterion.is_least_squares(),
            criterion.is_least_squares() ? dense_pattern(criterion.size()) : criterion.pattern()),
        criterion_(criterion),
        constraints_(model) {}

  using ObjectiveFunction::forget;

  bool add(const double* values, nestim_evaluation& total) override {
    const Vector theta = from_origins(model_, {values, size()});
    if (!criterion_.add(theta.data(), total)) return false;
    if (is_least_squares() && !model_.problem().objective)
      restate_as_half_squares(theta.data(), total);
    else
      multiply(total, size(), criterion_.scale() / (is_least_squares() ? 2 : 1));
    return true;
  }
  Constraints* constraints() override { return criterion_.constraints() ? &constraints_ : nullptr; }
  bool closed_form(std::size_t i, Vector& values) override {
    Vector theta = from_origins(model_, values);
    if (!criterion_.closed_form(i, theta)) return false;
    values[i] = theta[i] + model_.origin(i);
    return true;
  }

 private:
  // The likelihood's derivatives are those of half the sum over the variance. Where that is
  // estimated, it also takes 2 g g' / n from the Hessian.
  void restate_as_half_squares(const double* theta, nestim_evaluation& total) {
    LeastSquares& squares = *model_.likelihood().least_squares();
    const double rss = squares.rss(theta);
    if ((total.wanted & NESTIM_HESSIAN) && model_.concentrated())
      for (std::size_t i = 0; i < size(); ++i)
        for (std::size_t j = 0; j < size(); ++j)
          total.hessian[i * size() + j] += 2 / terms() * total.gradient[i] * total.gradient[j];
    multiply(total, size(), squares.variance_for(rss));
    total.value = rss / 2;
  }

  Criterion& criterion_;
  RawConstraints constraints_;
};

RawSearch::RawSearch(Estimation& estimation)
    : estimation_(estimation), nesting_(raw_levels(), estimation.strategy().seed) {}

RawSearch::~RawSearch() = default;

std::vector<Level> RawSearch::raw_levels() {
  for (Criterion& criterion : estimation_.criteria())
    functions_.push_back(std::make_unique<Function>(estimation_.model(), criterion));
  std::vector<Level> levels = estimation_.planned_levels();
  for (std::size_t k = 0; k < levels.size(); ++k)
    levels[k].objective = functions_[estimation_.strategy().levels[k].estimator].get();
  return levels;
}

Solution RawSearch::minimize(const Space& space, const Vector& start, const Effort& effort) {
  const Model& model = estimation_.model();
  // Dividing by any other unit, and multiplying again, would change the last digit.
  if (model.problem().objective) estimation_.criterion().set_unit(1);
  for (const auto& function : functions_) function->forget();
  Space raw{.is_raw = true};
  for (std::size_t i = 0; i < space.size(); ++i)
    raw.transforms.push_back(raw_transform(model, i, space[i]));
  Solution reached = nesting_.minimize(raw, with_origins(model, start), effort);
  reached.theta = from_origins(model, reached.theta);
  return reached;
}

}  // namespace nestim
