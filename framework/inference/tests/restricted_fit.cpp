#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include <nestim/inference/tests/probes.hpp>
#include <nestim/inference/tests/restricted_fit.hpp>
#include <nestim/solve/size_limits.hpp>
#include <nestim/support/text.hpp>

namespace nestim {
namespace {

// A domain is open, so a coefficient stands in for its edge at such a share of its usual distance.
// The first spares a family's derivatives. The second leaves nothing of a mixture's component.
constexpr double near_edge = 1e-10, on_edge = 1e-100;
// Of a statistic: the value at an edge or in a limit is known no better.
constexpr double ratio_tolerance = 1e-3;

bool is_drawable(const Solver& restricted) {
  const Status status = restricted.diagnosis().status;
  return has_least_value(restricted) && (is_optimum(status) || status == Status::not_identified);
}

}  // namespace

bool has_least_value(const Solver& solver) {
  const Diagnosis& diagnosis = solver.diagnosis();
  if (!std::isfinite(diagnosis.value) || diagnosis.has(Finding::Kind::pole)) return false;
  return diagnosis.status != Status::not_converged && diagnosis.status != Status::refused;
}

double likelihood_ratio(Solver& full, Solver& restricted) {
  if (!has_least_value(full) || restricted.diagnosis().status == Status::refused)
    return not_a_number;
  const Model& model = restricted.estimation().model();
  if (is_optimum(full.diagnosis().status) && !model.free().empty())
    restricted.adopt(as_restricted(full, model));
  if (!is_drawable(restricted)) return not_a_number;
  const auto ratio = [&] { return 2 * (restricted.diagnosis().value - full.diagnosis().value); };
  if (ratio() < -ratio_tolerance) full.adopt(as_full(restricted, full.estimation().model()));
  return has_least_value(full) && ratio() >= -ratio_tolerance ? std::max(ratio(), 0.0)
                                                              : not_a_number;
}

RestrictedFit::RestrictedFit(Restriction restriction, Toolkit toolkit, Solver& full)
    : restriction_(std::move(restriction)),
      toolkit_(std::move(toolkit)),
      full_(full),
      whole_(full.estimation().model()),
      nearness_(near_edge) {
  // A coefficient may have no effect at one point by chance, but not at both.
  std::vector<Vector> points{full.theta(), full.guess().theta};
  if (!restriction_.pins.empty()) hold_idle(points);
  solve();
  // Where the other restrictions hold is known only now.
  if (std::cmp_greater(std::ranges::count(restriction_.is_involved, true),
                       restriction_.pins.size()) &&
      solver_->diagnosis().status != Status::refused && std::isfinite(solver_->diagnosis().value)) {
    const Vector restricted = as_full(*solver_, whole_);
    for (Vector& point : points)
      for (std::size_t i = 0; i < point.size(); ++i)
        if (involves(i)) point[i] = restricted[i];
    if (hold_idle(points)) solve();
  }
  const bool has_edge = std::ranges::any_of(restriction_.pins, [&](const Restriction::Pin& pin) {
    return is_on_domain_edge(whole_, pin);
  });
  // A component that is far from the others keeps some effect, until they have spread to its rows.
  for (int round = 0; has_edge && round < 2; ++round) {
    const Status status = solver_->diagnosis().status;
    if (status == Status::refused || (is_optimum(status) && reaches_edges())) break;
    nearness_ = on_edge;
    hold_idle({as_full(*solver_, whole_)});
    solve();
  }
  if (has_edge && !std::isnan(ratio_) && !reaches_edges()) {
    ratio_ = not_a_number;
    failure_ = "The likelihood has no limit on the edge that the restriction names.";
  } else if (std::isnan(ratio_)) {
    failure_ = explain_failure();
  } else if (!has_edge && idle_.empty() && is_optimum(full_.diagnosis().status)) {
    keep_labelling();
  }
}

// Whether the restricted fit meets the hypothesis only by giving its terms each other's names.
bool RestrictedFit::is_relabelled() {
  constexpr double same_share = 1e-6;
  const Vector theta = as_full(*solver_, whole_);
  const Vector alike = full_.labelled_alike(theta);
  return std::ranges::any_of(whole_.free(), [&](std::size_t i) {
    return involves(i) && std::abs(alike[i] - theta[i]) >
                              same_share * std::max(std::abs(theta[i]), std::abs(full_.theta()[i]));
  });
}

// A hypothesis speaks of the terms as the full fit names them, as its intervals do.
void RestrictedFit::keep_labelling() {
  const Model& model = solver_->estimation().model();
  if (model.free().empty() || !is_relabelled()) return;
  solver_->move_to(as_restricted(full_, model));
  ratio_ = likelihood_ratio(full_, *solver_);
  if (!std::isnan(ratio_) && !is_relabelled()) return;
  ratio_ = not_a_number;
  failure_ =
      "The restriction is met only with terms in another order, or of another sign, than in the "
      "full fit. To test it as they stand, keep them so by a constraint or a bound.";
}

void RestrictedFit::solve() {
  solver_.reset();
  problem_ = restriction_.problem;
  const std::vector<Coefficient>& coefficients = whole_.layout().coefficients;
  std::vector<bool> is_held(coefficients.size());
  for (const auto* pins : {&restriction_.pins, &idle_}) {
    for (const Restriction::Pin& pin : *pins) {
      hold_coefficient(problem_, coefficients[pin.coefficient], stand_in(pin, nearness_));
      is_held[pin.coefficient] = true;
    }
  }
  const Strategy& planned = full_.estimation().strategy();
  strategy_ = plain_strategy(problem_, planned);
  strategy_.toolkit = toolkit_;
  strategy_.is_relaxed = false;
  strategy_.starts = planned.starts;
  std::vector<bool> is_free(problem_.parameters.size());
  for (const std::size_t i : whole_.free())
    if (!is_held[i]) is_free[coefficients[i].parameter] = true;
  if (const auto sd = whole_.concentrated()) is_free[coefficients[*sd].parameter] = true;
  std::erase_if(strategy_.levels, [&](Strategy::Level& level) {
    std::erase_if(level.parameters, [&](std::size_t parameter) { return !is_free[parameter]; });
    return level.parameters.empty();
  });
  solver_.emplace(problem_, strategy_).solve(whole_.sample());
  ratio_ = likelihood_ratio(full_, *solver_);
}

double RestrictedFit::stand_in(const Restriction::Pin& pin, double nearness) const {
  if (!is_on_domain_edge(whole_, pin)) return pin.value;
  const double usual = full_.guess().from_data[pin.coefficient] + whole_.origin(pin.coefficient);
  if (std::isinf(pin.value)) return std::copysign((usual == 0 ? 1 : usual) / nearness, pin.value);
  const double value = pin.value + nearness * (usual - pin.value);
  return value == pin.value ? std::nextafter(value, usual) : value;
}

Vector RestrictedFit::pinned(Vector theta, double nearness) const {
  for (const Restriction::Pin& pin : restriction_.pins)
    theta[pin.coefficient] = stand_in(pin, nearness) - whole_.origin(pin.coefficient);
  return theta;
}

// Whether the criterion has levelled off where the stand-ins are.
bool RestrictedFit::reaches_edges() {
  constexpr double step_back = 10;
  const Vector theta = as_full(*solver_, whole_);
  return std::abs(criterion_at(whole_, pinned(theta, step_back * nearness_)) -
                  criterion_at(whole_, theta)) < ratio_tolerance;
}

// False if it finds none beyond those that are held already.
bool RestrictedFit::hold_idle(const std::vector<Vector>& points) {
  std::vector<std::size_t> idle = whole_.free();
  std::erase_if(idle, [&](std::size_t i) {
    return involves(i) || std::ranges::count(idle_, i, &Restriction::Pin::coefficient) > 0;
  });
  const Vector* sound = nullptr;
  for (const Vector& point : points) {
    const Vector theta = pinned(point, on_edge);
    const double value = criterion_at(whole_, theta);
    if (std::isnan(value)) continue;
    if (!sound) sound = &point;
    erase_curved(whole_, theta, idle);
    // Too many to hold. The restricted fit then shows them as a ridge.
    if (is_past_dense_limit(whole_.problem(), whole_.layout()) && idle.size() > most_held_levels)
      return false;
    std::erase_if(idle, [&](std::size_t i) {
      return !has_no_effect(whole_, theta, i, value, full_.theta()[i]);
    });
  }
  // One that a constraint ties to others restricts those.
  for (const Constraint& constraint : restriction_.problem.constraints)
    std::erase_if(idle, [&](std::size_t i) {
      return std::ranges::count(constraint.term.parameters,
                                whole_.layout().coefficients[i].parameter) > 0;
    });
  if (!sound || idle.empty()) return false;
  nearness_ = on_edge;
  for (const std::size_t i : idle) idle_.push_back({i, (*sound)[i] + whole_.origin(i)});
  return true;
}

double RestrictedFit::degrees() {
  Model& model = solver_->estimation().model();
  ModelConstraints& constraints = model.constraints();
  // Equalities that imply each other may do so only where they hold.
  const std::size_t rank =
      constraints.equalities() == 0 ? 0 : constraints.rank_at(problem_, solver_->theta().data());
  const std::size_t left = model.estimated_count() + constraints.rank() + idle_.size();
  return static_cast<double>(whole_.estimated_count() + rank) - static_cast<double>(left);
}

std::string RestrictedFit::explain_failure() {
  const Diagnosis& diagnosis = solver_->diagnosis();
  if (is_drawable(*solver_))
    return fmt::format(
        "The restricted fit is better than the full one, by {:.3g} in log-likelihood, so that is "
        "not the best. Give it other starts.",
        full_.diagnosis().value - diagnosis.value);
  std::string text = fmt::format("The restricted fit is {}.", name_of(diagnosis.status));
  add_sentence(text, diagnosis.status == Status::refused
                         ? diagnosis.cause
                         : explain(diagnosis, solver_->estimation().model()));
  return text;
}

}  // namespace nestim
