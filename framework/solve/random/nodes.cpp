#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include <nestim/solve/random/nodes.hpp>
#include <nestim/support/text.hpp>

namespace nestim {
namespace {

// Each has a good deal more than the last, so that their difference is about the error of that.
constexpr std::array<std::size_t, 14> node_ladder{3,  5,  7,  11,  15,  21,  31,
                                                  41, 55, 75, 101, 141, 191, 255};

constexpr double settled_move = 2e-3;  // in standard errors

// A bound on how many standard errors a change of the gradient moves any estimate. Taken for each
// coefficient alone it is far too large where they are collinear, so the covariance gives another.
double move_between(const std::vector<double>& last, const std::vector<double>& next,
                    const Vector& errors, const OptimalityTest& test) {
  double apart = 0;
  for (std::size_t i = 0; i < errors.size(); ++i) apart += std::abs(next[i] - last[i]) * errors[i];
  if (!(apart > 0)) return apart;
  const auto& kept = test.factor().kept();
  const Vector inverse = test.factor().inverse_of_root();
  double together = 0;
  for (std::size_t k = 0; k < kept.size(); ++k) {
    double part = 0;
    for (std::size_t j = 0; j < kept.size(); ++j) {
      const std::size_t i = test.variable_at(kept[j]);
      part += (next[i] - last[i]) * test.slope_at(kept[j]) * inverse[j * kept.size() + k];
    }
    together += std::abs(part);
  }
  return std::fmin(apart, std::sqrt(static_cast<double>(kept.size())) * together);
}

}  // namespace

void NodeChoice::use(std::size_t nodes) {
  marginal_.set_nodes(nodes);
  estimation_.forget();
}

// With one effect a few nodes cost no more than Laplace's Hessian does.
void NodeChoice::begin() {
  constexpr std::size_t for_one_effect = 7;
  change_ = move_ = 0;
  survey_.begin();
  if (is_open())
    use(estimation_.model().problem().random->parameters.size() == 1 ? for_one_effect : 1);
}

// 0 for a coefficient that has none.
Vector NodeChoice::errors_at(const Minimum& minimum) {
  LocalSearch& local = estimation_.local();
  const auto& [space, at] = minimum;
  if (!local.test(space, at.theta).exists()) return Vector(at.theta.size());
  Vector errors = local.last_test().variances();
  // Along a ridge any error would move the estimates, which is for the diagnosis to say.
  for (const std::size_t i : space.moving())
    errors[i] = std::fmin(std::sqrt(errors[i]), space[i].size_at(space[i].u_at(at.theta[i]))) *
                std::abs(space[i].slope_at(at.theta[i]));
  return errors;
}

// Greater sds need more nodes, and their intervals reach there. Empty if that is not far.
Vector NodeChoice::widened(Vector theta, const Vector& errors) const {
  constexpr double near = 1.1;
  constexpr double reach = 2.5;  // in standard errors, as an sd's interval leans upwards
  const Model& model = estimation_.model();
  const RandomTerm& term = model.problem().random->terms.front();
  // Near 0, that of an sd falls with the fourth root of the groups.
  const double share = std::pow(static_cast<double>(marginal_.levels(0).codes.size()), -0.25);
  bool is_far = false;
  for (std::size_t i = 0; i < term.size(); ++i) {
    const std::size_t at = model.layout().cells[0][term.sd(i)];
    const double most = std::max(theta[at], share * start_.unit_of(at));
    if (model.parameter(at).fixed) continue;
    const double before = theta[at];
    theta[at] += reach * (errors[at] > 0 && before > 0 ? std::min(errors[at], most) : most);
    is_far |= theta[at] > near * before;
  }
  return is_far ? theta : Vector();
}

NodeChoice::Trial NodeChoice::trial_at(const Vector& theta, const Vector& wide) {
  Trial trial{.gradient = std::vector<double>(theta.size())};
  nestim_evaluation total{
      .size = sizeof(total), .wanted = NESTIM_GRADIENT, .gradient = trial.gradient.data()};
  if (marginal_.add_all(theta.data(), total)) trial.value = total.value;
  trial.rounding = total.rounding;
  total = {.size = sizeof(total)};
  if (!wide.empty() && marginal_.add_all(wide.data(), total)) trial.wide_value = total.value;
  return trial;
}

bool NodeChoice::raise(const Minimum& minimum) {
  const std::size_t before = marginal_.nodes();
  if (!minimum.at.exists()) return false;
  if (survey_.revise(minimum.at)) return true;
  if (!is_open()) return false;
  if (marginal_.group_rule().is_trapezoid) {
    change_ = multiple_ * trial_at(minimum.at.theta, {}).rounding;
    move_ = 0;
    return false;
  }
  const Vector errors = errors_at(minimum);
  const Vector wide = widened(minimum.at.theta, errors);

  // Laplace's method is never the choice: where it is exact, three nodes are too, and faster.
  // The most nodes are compared with the number before them.
  const auto* nodes =
      std::ranges::lower_bound(node_ladder, before) - (before == marginal_.most_nodes() ? 1 : 0);
  marginal_.set_nodes(*nodes);
  for (Trial last = trial_at(minimum.at.theta, wide); *nodes < marginal_.most_nodes(); ++nodes) {
    marginal_.set_nodes(nodes[1]);
    Trial next = trial_at(minimum.at.theta, wide);
    change_ = multiple_ * std::abs(next.value - last.value);
    move_ = std::sqrt(multiple_) *
            move_between(last.gradient, next.gradient, errors, estimation_.local().last_test());
    if (is_settled() && !(std::abs(next.wide_value - last.wide_value) > settled_wide_change)) break;
    last = std::move(next);
  }
  marginal_.set_nodes(std::max(*nodes, before));
  if (*nodes == marginal_.most_nodes() && try_trapezoid(minimum.at.theta)) return true;
  if (*nodes > before) use(*nodes);
  return *nodes > before;
}

bool NodeChoice::is_settled(double times) const {
  return !(change_ > times * settled_change || move_ > times * settled_move);
}

// It stays in use if its error is less than what the last nodes changed.
bool NodeChoice::try_trapezoid(const Vector& theta) {
  if (!survey_.allows_trapezoid()) return false;
  const GroupRule before = marginal_.group_rule();
  survey_.use_trapezoid();
  const Trial trial = trial_at(theta, {});
  if (std::isfinite(trial.value) && multiple_ * trial.rounding < std::max(change_, settled_change))
    return true;
  survey_.use(before);
  return false;
}

bool NodeChoice::is_far_off() const {
  constexpr double far_move = 0.2;
  constexpr double far_change = 1e-3;  // for each group
  return move_ > far_move ||
         change_ > far_change * static_cast<double>(marginal_.levels(0).codes.size());
}

void NodeChoice::qualify(Diagnosis& diagnosis) const {
  if (is_settled(worth_a_word) ||
      !(is_optimum(diagnosis.status) || diagnosis.status == Status::not_converged))
    return;
  if (is_far_off()) diagnosis.status = Status::not_converged;
  add_sentence(
      diagnosis.cause,
      marginal_.group_rule().is_trapezoid
          ? fmt::format("The integral has not settled: the log-likelihood may be off by {:.2g}.",
                        change_)
          : fmt::format(
                "The integral has not settled at {} nodes: the last ones changed the "
                "log-likelihood by {:.2g}, and the estimates by up to {:.2g} standard errors.",
                marginal_.nodes(), change_, move_));
}

}  // namespace nestim
