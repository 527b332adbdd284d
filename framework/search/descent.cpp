#include <cmath>

#include <nestim/search/descent.hpp>

namespace nestim {

// The last Newton step is taken without an evaluation, so the estimates are as good as a gain of
// the square of this.
constexpr double final_gain = 1e-9;

bool Descent::minimize() {
  Chain& chain = landscape_.best();
  // Without projection, the bent valley of a curve can take a thousand steps.
  const std::uint64_t budget = landscape_.model().problem().has_curves() ? 2000 : 200;
  if (!landscape_.is_least_squares()) return chain.minimize(final_gain, budget);
  // Gauss-Newton crawls where residuals are large, so it hands over early.
  if (!chain.minimize(1e-5, 500)) return false;
  if (finish_by_newton()) return true;
  if (!chain.minimize(1e-12, 500)) return false;
  finish_by_newton();
  return true;
}

// Standard errors come from the last point evaluated, which must be right to eight digits.
bool Descent::finish_by_newton() {
  constexpr int most_steps = 10;
  Point& point = landscape_.point();
  Stationarity& here = judge_.stationarity();
  double previous_gain = infinity;
  for (int step = 0; step < most_steps && here.test() && here.is_definite(); ++step) {
    const bool is_noise = here.gain() < here.rounding() && here.gain() > previous_gain / 4;
    if (here.gain() < 1e-16 || is_noise) return true;
    previous_gain = here.gain();
    const double allowed = here.value() + 2 * here.rounding() + 1e-9;
    point.save(before_);
    for (const std::size_t coefficient : landscape_.model().free())
      point.move(coefficient,
                 point.axis(coefficient).clamp(point.u(coefficient) + here.step(coefficient)));
    if (here.test() && here.value() <= allowed) continue;
    point.restore(before_);
    break;
  }
  return false;
}

void Descent::run(Verdict& verdict) {
  constexpr int most_rounds = 4;
  for (int round = 1;; ++round) {
    minimize();
    judge_.decide(verdict);
    if (verdict.status != Status::not_converged || round == most_rounds) return;
    if (!judge_.move_to_better_point() && !(verdict.gain > negligible_gain)) return;
  }
}

void Best::offer(const Verdict& verdict) {
  const auto merit = [&](const Verdict& of) {
    const bool is_settled = is_optimum(of.status) || of.status == Status::not_identified;
    return is_settled ? 2 : (of.status == Status::unbounded ? 1 : 0);
  };
  bool is_better = !verdict_;
  if (verdict_) {
    const bool values_decide = std::abs(verdict.value - verdict_->value) > 10 * negligible_gain &&
                               (limits_count_ || (merit(verdict) > 0) == (merit(*verdict_) > 0));
    is_better = values_decide ? verdict.value < verdict_->value : merit(verdict) > merit(*verdict_);
  }
  if (!is_better) return;
  verdict_ = verdict;
  point_.save(saved_);
}

void Best::take(Verdict& verdict) const {
  verdict = *verdict_;
  point_.restore(saved_);
}

}  // namespace nestim
