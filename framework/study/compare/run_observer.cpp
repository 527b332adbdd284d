#include <algorithm>
#include <numeric>

#include <nestim/study/compare/run_observer.hpp>

namespace nestim {
namespace {

constexpr unsigned value_bit = 1, gradient_bit = 2, hessian_bit = 4;

}  // namespace

void RunObserver::begin(Estimation& estimation, Start& start) {
  RandomStream random = terms_.random;
  for (const std::size_t i : estimation.model().free()) {
    const Transform& transform = start.space[i];
    if (terms_.spread > 0)
      start.theta[i] = transform.nearest_at(transform.u_at(start.theta[i]) +
                                            terms_.spread * (2 * random.uniform() - 1));
  }
  for (Criterion& criterion : estimation.criteria()) criterion.report_to(this);
  outermost_ = &estimation.criterion();
  if (!start_.theta.empty()) return;

  start_ = start;
  point_ = start.theta;
  moving_ = start.space.moving();
  Constraints* const all = estimation.criterion().constraints();
  Indices every(all ? all->count() : 0);
  std::iota(every.begin(), every.end(), 0);
  constraints_.arrange(all, every, moving_);
}

void RunObserver::record(const Criterion& criterion, const double* theta, unsigned wanted,
                         double value) {
  if (&criterion != criterion_ || !std::equal(theta, theta + criterion.size(), point_.begin()))
    known_orders_ = 0;
  criterion_ = &criterion;
  std::copy_n(theta, criterion.size(), point_.begin());
  const unsigned orders =
      value_bit | (wanted ? gradient_bit : 0) | (wanted & NESTIM_HESSIAN ? hessian_bit : 0);
  orders_.push_back(static_cast<std::uint8_t>(orders & ~known_orders_));
  known_orders_ |= orders;
  const bool counts = value < infinity && meets_constraints();
  values_.push_back(counts ? value * criterion.scale() : infinity);
}

// As the judge would find, whatever coordinates the minimizer has.
bool RunObserver::meets_constraints() {
  if (constraints_.empty()) return true;
  Vector u;
  for (const std::size_t i : moving_) u.push_back(start_.space[i].u_at(point_[i]));
  return constraints_.evaluate(start_.space, point_, u.data(), true) && constraints_.are_met();
}

Counts RunObserver::counts(std::uint64_t evaluations) const {
  const std::span first =
      std::span(orders_).first(std::min<std::size_t>(evaluations, orders_.size()));
  const auto count_of_bit = [&](unsigned bit) {
    return static_cast<double>(
        std::ranges::count_if(first, [&](unsigned orders) { return (orders & bit) != 0; }));
  };
  return {count_of_bit(value_bit), count_of_bit(gradient_bit), count_of_bit(hessian_bit)};
}

std::vector<double> RunObserver::values_until(std::span<const TracePoint> points) const {
  std::vector<double> until;
  std::size_t next = 0;
  double values = 0;
  for (const TracePoint& point : points) {
    for (; next < point.evaluations; ++next) values += orders_[next] & value_bit;
    until.push_back(values);
  }
  return until;
}

}  // namespace nestim
