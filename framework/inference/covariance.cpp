
#include <nestim/inference/covariance.hpp>
#include <nestim/model/problem/random.hpp>
#include <nestim/model/random/centred_spreads.hpp>
#include <nestim/optimize/arrow_root.hpp>
#include <nestim/solve/size_limits.hpp>
#include <nestim/support/text.hpp>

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

// A coefficient that constraints tie to others varies as they do. One that they fix does not.
void write_basic(const OptimalityTest& test, Indices known, Fit& fit) {
  constexpr double nil = 1e-20;  // of the variance that it would have if nothing cancelled
  const std::size_t size = fit.parameters.size();
  const MatrixView covariance{fit.covariance.data(), size};
  const ActiveSet& active = *test.active_set();
  const Indices leaders = known;
  for (std::size_t k = 0; k < active.basic().size(); ++k) {
    const std::size_t i = test.variable_at(active.basic()[k]);
    Vector slopes;
    for (const std::size_t position : test.factor().kept())
      slopes.push_back(test.slope_at(active.basic()[k]) * active.follows(k)[position] /
                       test.slope_at(position));
    const auto follow = [&](const double* row) {
      double sum = 0;
      for (std::size_t j = 0; j < leaders.size(); ++j) sum += slopes[j] * row[leaders[j]];
      return sum;
    };
    Vector own(size);
    double gross = 0;
    for (const std::size_t j : known) own[j] = follow(covariance.row(j));
    for (std::size_t j = 0; j < leaders.size(); ++j)
      gross += slopes[j] * slopes[j] * covariance(leaders[j], leaders[j]);
    own[i] = follow(own.data());
    if (!(own[i] > nil * gross)) continue;
    known.push_back(i);
    for (const std::size_t j : known) covariance(i, j) = covariance(j, i) = own[j];
    fit.parameters[i].std_error = std::sqrt(own[i]);
    for (std::size_t row = 0; row < fit.covariance_root.size(); row += size)
      fit.covariance_root[row + i] = follow(&fit.covariance_root[row]);
  }
}

// The loadings are the rows of the inverse of the factor, whose blocks are the layout's.
void write_factors(const Solver& solver, const Model& model, const SchurComplement& factor,
                   const Indices& places, const Vector& slopes, Fit& fit) {
  const Layout& layout = model.layout();
  const std::size_t count = places.size();
  ArrowView inverse = factor.matrix();
  std::vector<double> values = inverse_of_packed(inverse, count);
  inverse.data = values.data();

  auto& [shared, own, blocks, loadings] = fit.covariance_factors;
  shared = count - inverse.banded + (model.concentrated() ? 1 : 0);
  own = layout.width;
  const std::size_t width = shared + own;
  for (const std::uint32_t place : layout.places)
    blocks.push_back(place < layout.banded ? std::int64_t{place / layout.width} : -1);
  loadings.assign(model.size() * width, not_a_number);
  for (std::size_t i = 0; i < count; ++i) {
    const std::span row(&loadings[places[i] * width], width);
    std::ranges::fill(row, 0);
    double variance = 0;
    each_column(inverse, i, i, count, [&](std::size_t j) {
      if (inverse(i, j) == 0) return;
      row[j < inverse.banded ? shared + layout.places[places[j]] % own : j - inverse.banded] =
          inverse(i, j) * slopes[i];
      variance += inverse(i, j) * inverse(i, j);
    });
    fit.parameters[places[i]].std_error = std::sqrt(variance) * std::abs(slopes[i]);
  }
  if (const auto sd = model.concentrated()) {
    std::fill_n(&loadings[*sd * width], width, 0.0);
    loadings[*sd * width + shared - 1] = fit.parameters[*sd].std_error =
        solver.estimates()[*sd] / std::sqrt(2 * model.observations().units().total());
  }
}

double variance_from(const CovarianceFactors& factors, std::span<const std::size_t> places,
                     std::span<const double> gradient) {
  const std::size_t width = factors.shared + factors.own;
  // Each term's loadings are summed before they are squared, which keeps the digits.
  const auto square_of_term = [&](std::size_t k, std::int64_t block) {
    double sum = 0;
    for (std::size_t i = 0; i < places.size(); ++i)
      if (const double loading = factors.loadings[places[i] * width + k];
          !std::isnan(loading) && (k < factors.shared || factors.blocks[places[i]] == block))
        sum += gradient[i] * loading;
    return sum * sum;
  };
  const auto block_of = [&](std::size_t place) { return factors.blocks[place]; };
  double variance = 0;
  for (std::size_t k = 0; k < factors.shared; ++k) variance += square_of_term(k, -1);
  for (std::size_t i = 0; i < places.size(); ++i)
    if (std::ranges::count(places.first(i), block_of(places[i]), block_of) == 0)
      for (std::size_t k = factors.shared; k < width; ++k)
        variance += square_of_term(k, block_of(places[i]));
  return variance;
}

// The coefficients that have no standard error: those on a bound or an edge, and those whose
// curvature says only how near to an edge the search came, as a location's does beside a vanishing
// scale.
Indices irregular_coefficients(LocalSearch& local, const Model& model, const Conclusion& optimum) {
  constexpr double retreat = 2;     // from each edge, in its logarithm
  constexpr double most_ratio = 4;  // of a variance that is tied to none
  Indices irregular;
  if (optimum.diagnosis.findings.empty()) return irregular;
  Vector further = optimum.at.theta;
  for (const Finding& finding : optimum.diagnosis.findings) {
    const std::size_t i = finding.coefficient;
    irregular.push_back(i);
    if (finding.kind == Finding::Kind::at_edge && !model.parameter(i).pivot)
      further[i] = optimum.space[i].nearest_at(optimum.space[i].u_at(further[i]) + retreat);
  }
  if (further == optimum.at.theta) return irregular;

  const Space space = optimum.space.holding(irregular);
  if (!local.descend(space, further).exists()) return irregular;
  const Vector there = local.last_test().variances();
  if (!local.test(space, optimum.at.theta).exists()) return irregular;
  const Vector here = local.last_test().variances();
  for (const std::size_t i : space.moving())
    if (there[i] > most_ratio * here[i]) irregular.push_back(i);
  return irregular;
}

// So near to 1 without being there, a correlation leaves the curvature no digits. An offset takes
// it there only if the plan's settings have kept the effects from being centred.
bool has_all_but_perfect_correlation(const Model& model, const Conclusion& optimum) {
  constexpr double too_near = 5e-8;
  if (!model.problem().random) return false;
  for (const RandomTerm& term : model.problem().random->terms)
    for (std::size_t i = 0; i < term.correlated; ++i)
      for (std::size_t j = 0; j < i; ++j)
        if (const std::size_t k = model.layout().cells[0][term.cor(i, j)];
            !model.parameter(k).fixed && !optimum.diagnosis.concerns(k) &&
            1 - std::abs(optimum.at.theta[k]) < too_near)
          return true;
  return false;
}

}  // namespace

std::optional<std::size_t> regression_sd(const Model& model) {
  const Problem& problem = model.problem();
  if (!problem.distribution.is_gaussian() || problem.has_curves() || problem.random)
    return model.concentrated();
  const Parameter& sd = problem.parameters[problem.arguments[1].parameter];
  if (!problem.parameters[problem.arguments[0].parameter].factor || problem.censored ||
      problem.is_truncated() || sd.factor || sd.fixed || sd.prior || sd.bounds.lower > 0 ||
      sd.bounds.upper < infinity)
    return std::nullopt;
  return model.layout().cells.front()[problem.arguments[1].parameter];
}

double degrees_of_freedom(const Model& model) {
  const std::size_t fitted = model.estimated_count() - (regression_sd(model) ? 1 : 0);
  return model.observations().units().total() - static_cast<double>(fitted);
}

void write_covariance_of_theta(Solver& solver, Fit& fit) {
  const Model& model = solver.estimation().model();
  const Conclusion& optimum = solver.conclusion();
  const std::size_t size = model.size();
  const double units = model.observations().units().total();
  const bool is_factored = is_past_dense_limit(model.problem(), model.layout());
  fit.covariance_factors = {};
  if (!is_factored) fit.covariance.assign(size * size, not_a_number);

  if (has_all_but_perfect_correlation(model, optimum))
    return add_sentence(fit.message,
                        "A correlation is too near to 1 or -1 for standard errors to be found. "
                        "Subtract a typical value from the covariate, as in b*(day - 20000).");

  LocalSearch& local = solver.estimation().local();
  const Indices stuck = irregular_coefficients(local, model, optimum);
  const auto is_factored_in = [&](const Space& space) {
    // Any search since the last test has overwritten its active set.
    return (!local.last_test().active_set() && local.last_test().was_of(space, optimum.at.theta)) ||
           local.test(space, optimum.at.theta).exists();
  };
  if (!(stuck.empty() ? is_factored_in(optimum.space)
                      : is_factored_in(optimum.space.holding(stuck))))
    return;
  const SchurComplement& factor = local.last_test().factor();
  const std::size_t count = factor.kept().size();

  // As NIST and R have it, an estimated variance is corrected for the coefficients fitted.
  const std::optional<std::size_t> sd = regression_sd(model);
  const double correction = sd ? std::sqrt(units / degrees_of_freedom(model)) : 1;
  Indices places;
  Vector slopes;
  for (const std::size_t position : factor.kept()) {
    places.push_back(local.last_test().variable_at(position));
    slopes.push_back((places.back() == sd ? 1 : correction) * local.last_test().slope_at(position));
  }

  if (is_factored) return write_factors(solver, model, factor, places, slopes, fit);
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
  if (local.last_test().active_set()) write_basic(local.last_test(), places, fit);
  if (const auto last = model.concentrated()) write_concentrated(solver, *last, units, fit);
}

void write_covariance(Solver& solver, Fit& fit) {
  write_covariance_of_theta(solver, fit);
  const Model& model = solver.estimation().model();
  if (!model.observations().centring()) return;

  // The delta method, for users' own spreads.
  const std::size_t size = model.size();
  const SpreadSlopes slopes(model, solver.theta().data());
  for (std::size_t row = 0; row < fit.covariance_root.size(); row += size)
    slopes.carry(&fit.covariance_root[row]);
  const MatrixView covariance{fit.covariance.data(), size};
  std::ranges::replace_if(
      fit.covariance, [](double entry) { return std::isnan(entry); }, 0.0);
  for (std::size_t i = 0; i < size; ++i) slopes.carry(covariance.row(i));
  for (std::size_t i = 0; i < size; ++i) slopes.carry(&covariance(0, i), size);
  for (std::size_t i = 0; i < size; ++i) {
    double& error = fit.parameters[i].std_error;
    if (is_centred_spread(model, i) && !std::isnan(error))
      error = covariance(i, i) > 0 ? std::sqrt(covariance(i, i)) : not_a_number;
    for (std::size_t j = 0; j < size; ++j)
      covariance(i, j) = covariance(j, i) = std::isnan(error) ? error : covariance(i, j);
  }
}

double delta_variance(std::span<const std::size_t> places, std::span<const double> gradient,
                      const Fit& fit) {
  if (!fit.covariance_factors.empty())
    return variance_from(fit.covariance_factors, places, gradient);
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
