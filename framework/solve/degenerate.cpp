

#include <nestim/solve/degenerate.hpp>
#include <nestim/solve/kinks.hpp>
#include <nestim/solve/objective_descent.hpp>

namespace nestim {
namespace {

class Probe {
 public:
  Probe(LocalSearch& local, const Space& space, const Optimality& at, double flat)
      : local_(local), space_(space), at_(at), flat_(flat) {}

  Neighbourhood run() {
    using enum Neighbourhood::Kind;
    const Indices doubtful = doubtful_variables();
    bool is_known = true;
    for (const std::size_t i : doubtful) {
      for (const double side : {-1.0, 1.0}) {
        const Neighbourhood::Kind kind = look(i, side);
        if (kind == lower) {
          result_.kind = lower;
          return result_;
        }
        if (kind == level && result_.kind != level) {
          result_.kind = level;
          result_.variable = i;
        }
        is_known &= kind != unknown;
      }
      // The others were aside in a level search too, and would have led on down. Along kinks, more
      // searches are dear and could not make up for one that gave up.
      if (result_.kind == level || (!is_known && !at_.is_level())) break;
    }
    if (!is_known) result_.kind = unknown;
    return result_;
  }

 private:
  // Where the slope has not vanished, derivatives vouch for none.
  Indices doubtful_variables() {
    constexpr double weak_share = 1e-4;  // of the greatest curvature
    if (!at_.is_level()) return space_.moving();
    if (!local_.last_test().was_of(space_, at_.theta)) local_.test(space_, at_.theta);
    const OptimalityTest& test = local_.last_test();
    const auto variable = [&](std::size_t k) { return test.variable_at(test.factor().kept()[k]); };
    const auto bend = [&](std::size_t k) {
      return test.factor().pivot(k) * std::pow(large_change(variable(k)), 2);
    };
    double greatest = 0;
    for (std::size_t k = 0; k < test.factor().kept().size(); ++k)
      greatest = std::max(greatest, bend(k));
    Indices doubtful = at_.dependent;
    for (std::size_t k = 0; k < test.factor().kept().size(); ++k)
      if (variable(k) == at_.flattest || variable(k) == at_.loosest ||
          bend(k) < weak_share * greatest)
        doubtful.push_back(variable(k));
    return doubtful.empty() ? space_.moving() : doubtful;
  }

  double u(std::size_t i) const { return space_[i].u_at(at_.theta[i]); }
  double large_change(std::size_t i) const {
    return std::min(space_[i].size_at(u(i)), space_[i].upper.u - space_[i].lower.u);
  }

  // The others start a little aside, or one on a saddle of its own would stay there.
  Vector beside(std::size_t variable, double share) const {
    constexpr double aside = 0.137;  // of that share: no simple ratio, lest it follow a symmetry
    Vector theta = at_.theta;
    for (const std::size_t i : space_.moving()) {
      const double factor = i == variable ? 1 : aside / static_cast<double>(i + 1);
      theta[i] = space_[i].nearest_at(u(i) + factor * share * large_change(i));
    }
    return theta;
  }

  // The farthest point that has a value must show a rise. Nearer ones look for a fall that it has
  // stepped over, or for a short ridge.
  Neighbourhood::Kind look(std::size_t i, double side) {
    using enum Neighbourhood::Kind;
    constexpr double first_share = 0.05;
    constexpr double nearer = 25;
    constexpr double least_share = 1e-20;
    // What is left of a rise at the next share: of an eighth power, and of a parabola at most.
    constexpr double of_eighth_power = 6e-12;
    constexpr double of_parabola = 0.01;
    const double near_enough = at_.is_level() ? 1e-4 : 2e-7;
    const double room = std::abs(space_[i].limit(side).u - u(i)) / large_change(i);
    if (!(room > near_enough)) return minimum;
    Neighbourhood::Kind kind = minimum;
    double last_rise = infinity;
    double share = first_share;
    while (room <= share) share /= nearer;
    for (; share > least_share; share /= nearer) {
      const Vector theta = beside(i, side * share);
      if (theta[i] == at_.theta[i]) break;
      const Solution there = least_holding(local_, space_, theta, i, at_);
      const double rise = there.exists() ? rise_over(there, at_) : 0;
      // Derivatives that promise a level point do not describe a slope, so it is still too far.
      bool goes_on = share > near_enough;
      const bool falls = rise < -slight_fall();
      if (falls && leads_lower(there)) return lower;
      if (rise > flat_ && !there.has_converged()) return unknown;
      if (rise > flat_) {
        if (kind == unknown) kind = minimum;
        goes_on |= at_.is_level() && rise > of_parabola * last_rise;
        goes_on &= !is_least_possible(of_eighth_power * rise);
        last_rise = rise;
      } else if (falls) {
        // It was lower only by the tolerance of the constraints.
      } else if (!there.exists() || is_blurred(there)) {
        if (std::isinf(last_rise)) kind = kind_at_wall(there, theta);
      } else if (is_plain(of_eighth_power * last_rise, there)) {
        note_moves(there.theta, share);
        kind = level;
        goes_on &= share < first_share;
      } else {
        break;
      }
      if (!goes_on) break;
    }
    return kind;
  }

  // A constraint may end the way, but an overflow shows nothing.
  Neighbourhood::Kind kind_at_wall(const Solution& there, const Vector& theta) {
    using enum Neighbourhood::Kind;
    return !there.exists() && local_.objective().evaluate(theta, 0) ? minimum : unknown;
  }

  // No sum of squares falls below 0.
  bool is_least_possible(double slight) const {
    return local_.stages().is_least_squares() && at_.value < slight;
  }
  bool is_plain(double rise, const Solution& there) const {
    constexpr double clear = 1e3;
    return rise > clear * (there.rounding + at_.rounding + slight_fall());
  }
  // So much that it would be level with anything.
  bool is_blurred(const Solution& there) const {
    constexpr double clear = 1e6;
    return std::abs(at_.value) > clear * (at_.rounding + at_.gain) &&
           std::abs(at_.value) < clear * there.rounding && flat_ == 0;
  }

  // So much the search that ended here may have left.
  double slight_fall() const {
    const bool is_known = at_.is_stationary() && flat_ == 0;
    return is_known ? 4 * at_.gain : flat_ + negligible_gain;
  }

  // Past a cusp of the constraints, a point may be lower only by their tolerance.
  bool leads_lower(const Solution& there) {
    result_.lower = there;
    if (!local_.objective().constraints()) return true;
    const Solution freed = local_.minimize(space_, there.theta, close_effort);
    return !freed.exists() || (!is_same_point(space_, freed.theta, at_.theta) &&
                               rise_over(freed, at_) < -slight_fall() - close_effort.tolerance);
  }

  void note_moves(const Vector& theta, double share) {
    constexpr double plain_move = 1e-3;  // of the share
    for (const std::size_t i : space_.moving())
      if (std::abs(space_[i].u_at(theta[i]) - u(i)) > plain_move * share * large_change(i) &&
          std::ranges::count(result_.loose, i) == 0)
        result_.loose.push_back(i);
  }

  LocalSearch& local_;
  const Space& space_;
  const Optimality& at_;
  double flat_;
  Neighbourhood result_;
};

}  // namespace

double rise_over(const Solution& one, const Solution& other) {
  const double rise = one.value - other.value;
  return std::abs(rise) <= 4 * (one.rounding + other.rounding) ? 0 : rise;
}

Solution least_holding(LocalSearch& local, const Space& space, const Vector& theta,
                       std::size_t variable, const Solution& other) {
  constexpr double of_rise = 1e-4;  // the gain that a search may leave
  constexpr double firm = 100;      // a rise of so many times that gain is there to stay
  constexpr double lost = 1e-24;    // of the first rise: the square of the variables' last digits
  const Space rest = space.holding({variable});
  const Quadratic* first = local.objective().evaluate(theta, 0);
  if (!first) return {theta};
  double rise = std::max(std::abs(first->value - other.value), first->rounding);
  const double least_rise = lost * rise;
  Solution least{theta};
  for (bool is_over = false; !is_over;) {
    const double tolerance = of_rise * rise;
    least = minimize_within(local, rest, least.theta, tolerance);
    least.rounding += least_rise;
    rise = rise_over(least, other);
    is_over = !(rise > 0 && rise < firm * tolerance);
  }
  if (!least.exists() || least.has_converged() || rise <= 0) return least;
  const Optimality there = local.test(rest, least.theta);
  if (std::max(there.gain, there.free_slope) < of_rise * rise) {
    least.stop = Solution::Stop::converged;
    return least;
  }
  constexpr double resolution_at_kink = 1e-12;  // of the first rise: the last digits, unsquared
  least = descend_along_kinks(local, rest, least);
  least.rounding += resolution_at_kink * least_rise / lost;
  return least;
}

Neighbourhood probe_neighbourhood(LocalSearch& local, const Space& space, const Optimality& at,
                                  double flat) {
  return Probe(local, space, at, flat).run();
}

}  // namespace nestim
