#include <algorithm>
#include <cmath>

#include <nestim/inference/coefficient_profile.hpp>

namespace nestim {
namespace {

constexpr std::uint64_t budget = 200;
// Steps in a logarithm that are longer could pass over a hump unseen.
constexpr double longest_logarithmic_step = 3;
// So many first steps away, an end that has not come is taken not to exist.
constexpr double farthest = 1e7;

}  // namespace

CoefficientProfile::CoefficientProfile(Region& region, std::size_t coefficient)
    : region_(region),
      landscape_(region.landscape()),
      point_(landscape_.point()),
      coefficient_(coefficient),
      chain_(landscape_.profile(coefficient)),
      wanted_(landscape_.is_least_squares() ? with_root : with_hessian) {
  // The chain adds the gain that is still predicted, which Gauss-Newton predicts less well.
  chain_.set_tolerance(landscape_.is_least_squares() ? 1e-8 : 1e-5, budget);
  chain_.forget();
}

void CoefficientProfile::go_back() {
  point_.restore(kept_);
  chain_.forget();
}

// A search that has spent its budget may have stopped too high, which would end the interval early.
const Local* CoefficientProfile::solve() {
  constexpr int most_rounds = 3;
  double previous = infinity;
  for (int round = 0; round < most_rounds; ++round) {
    const std::uint64_t before = landscape_.evaluations();
    const Local* local = chain_.evaluate(wanted_);
    if (!local || landscape_.evaluations() - before < budget || previous - local->value < 1e-4)
      return local;
    previous = local->value;
    chain_.forget();
  }
  return nullptr;
}

Station CoefficientProfile::visit(double position) {
  if (region_.leave_edges(coefficient_)) chain_.forget();
  point_.move(coefficient_, position);
  const Local* local = solve();
  return local ? region_.station(position, local->value, local->gradient[0]) : Station{position};
}

// To where a parabola reaches the rule's root.
double CoefficientProfile::first_step(const Local& start, double direction,
                                      const Rule& rule) const {
  const double curvature = wanted_ & NESTIM_ROOT ? std::pow(start.root[0], 2) : start.hessian[0];
  const double slope = std::max(0.0, direction * start.gradient[0]);
  const double root = rule.root(region_.rise(start.value));
  const double climb = (rule.critical() * rule.critical() - root * root) / rule.root_growth(0);
  const double step = climb / (slope + std::sqrt(slope * slope + std::max(curvature, 0.0) * climb));
  if (point_.axis(coefficient_).logarithmic) return std::fmin(step, 1.5);
  return std::fmin(step, std::max(1.0, std::abs(point_.u(coefficient_))));
}

double CoefficientProfile::edge(double side) const {
  const Model& model = landscape_.model();
  const Parameter& parameter = model.parameter(coefficient_);
  if (side < 0) return std::max(parameter.bounds.lower, parameter.domain.lower);
  return std::min(parameter.bounds.upper, parameter.role == NESTIM_SHIFT
                                              ? model.origin(coefficient_)
                                              : parameter.domain.upper);
}

std::optional<End> CoefficientProfile::end(double side, const Rule& rule) {
  using Kind = Crossing::Kind;
  const Axis& axis = point_.axis(coefficient_);
  const double direction = axis.scale < 0 ? -side : side;
  const double origin = landscape_.model().origin(coefficient_);
  region_.leave_edges(coefficient_);
  chain_.forget();
  const double u = point_.u(coefficient_);
  const Local* here = solve();
  if (!here) return End{Kind::broken, axis.theta_at(u) + origin};
  const Station start{u, region_.rise(here->value), here->gradient[0]};
  if (start.rise >= rule.rise()) return std::nullopt;

  Course course{direction, axis.end(direction).u, first_step(*here, direction, rule)};
  if (axis.logarithmic) course.longest_step = longest_logarithmic_step;
  if (std::isinf(course.limit)) course.limit = u + direction * farthest * course.first_step;
  const auto [kind, position] = find_crossing(*this, start, course, rule);
  const bool is_argument = landscape_.model().parameter(coefficient_).argument.has_value();
  if (region_.ran_out_of_axis(kind, is_argument)) return End{Kind::open, edge(side)};
  if (kind == Kind::open && side < 0 && region_.is_guarded(coefficient_))
    return End{Kind::pole, axis.lower.theta};
  return End{kind, kind == Kind::open ? edge(side) : axis.theta_at(position) + origin};
}

}  // namespace nestim
