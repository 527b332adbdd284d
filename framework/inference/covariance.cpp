#include <nestim/inference/covariance.hpp>

namespace nestim {
namespace {

// At the optimum it is independent of the others.
void write_concentrated(const Solver& solver, std::size_t sd, double units, Fit& fit) {
  const std::size_t size = fit.parameters.size();
  for (std::size_t i = 0; i < sd; ++i)
    if (!std::isnan(fit.parameters[i].std_error))
      fit.covariance[i * size + sd] = fit.covariance[sd * size + i] = 0;
  const double error = fit.parameters[sd].std_error = solver.estimates()[sd] / std::sqrt(2 * units);
  fit.covariance.back() = error * error;
  if (fit.covariance_root.empty()) return;
  fit.covariance_root.resize(fit.covariance_root.size() + size);
  fit.covariance_root.back() = error;
}

}  // namespace

double degrees_of_freedom(const Model& model) {
  return model.observations().units().total() - static_cast<double>(model.free().size());
}

void write_covariance(Solver& solver, Fit& fit) {
  const Model& model = solver.estimation().model();
  const Conclusion& optimum = solver.conclusion();
  const std::size_t size = model.size();
  const double units = model.observations().units().total();
  fit.covariance.assign(size * size, not_a_number);

  LocalSearch& local = solver.estimation().local();
  Indices stuck;
  for (const Finding& finding : optimum.diagnosis.findings) stuck.push_back(finding.coefficient);
  const auto is_factored_in = [&](const Space& space) {
    return local.last_test().was_of(space, optimum.at.theta) ||
           local.test(space, optimum.at.theta).exists();
  };
  if (!(stuck.empty() ? is_factored_in(optimum.space)
                      : is_factored_in(optimum.space.holding(stuck))))
    return;
  const SchurComplement& factor = local.last_test().factor();
  const std::size_t count = factor.kept().size();

  // As NIST and R have it, an estimated variance is corrected for the coefficients fitted.
  const double correction = model.concentrated() ? std::sqrt(units / degrees_of_freedom(model)) : 1;
  Indices places;
  Vector slopes;
  for (const std::size_t position : factor.kept()) {
    places.push_back(local.last_test().variable_at(position));
    slopes.push_back(correction * local.last_test().slope_at(position));
  }

  Vector inverse = factor.inverse();
  bool is_collinear = false;
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t j = 0; j < count; ++j)
      fit.covariance[places[i] * size + places[j]] = inverse[i * count + j] * slopes[i] * slopes[j];
    // This exists even where its square is out of range.
    fit.parameters[places[i]].std_error = std::sqrt(inverse[i * (count + 1)]) * std::abs(slopes[i]);
    is_collinear |= lost_pivot * inverse[i * (count + 1)] * factor.pivot(i) > 1;
  }
  if (is_collinear) {
    inverse = factor.inverse_of_root();
    fit.covariance_root.assign(count * size, 0);
    for (std::size_t i = 0; i < count; ++i)
      for (std::size_t k = 0; k < count; ++k)
        fit.covariance_root[k * size + places[i]] = inverse[i * count + k] * slopes[i];
  }
  if (const auto sd = model.concentrated()) write_concentrated(solver, *sd, units, fit);
}

double delta_variance(std::span<const std::size_t> places, std::span<const double> gradient,
                      const Fit& fit) {
  if (fit.covariance.empty()) return not_a_number;
  double variance = 0;
  for (std::size_t row = 0; row < fit.covariance_root.size(); row += fit.parameters.size()) {
    double part = 0;
    for (std::size_t i = 0; i < places.size(); ++i)
      part += gradient[i] * fit.covariance_root[row + places[i]];
    variance += part * part;
  }
  if (!fit.covariance_root.empty()) return variance;
  for (std::size_t i = 0; i < places.size(); ++i) {
    // The variance of a coefficient near 1e-200 is out of range, but its error is not.
    const double error = fit.parameters[places[i]].std_error;
    if (!std::isnan(error)) variance += std::pow(gradient[i] * error, 2);
    for (std::size_t j = 0; j < i; ++j) {
      const double entry = fit.covariance[places[i] * fit.parameters.size() + places[j]];
      if (!std::isnan(entry)) variance += 2 * gradient[i] * entry * gradient[j];
    }
  }
  return variance;
}

}  // namespace nestim
