#include <nestim/model/blocks.hpp>
#include <nestim/optimize/newton_step.hpp>
#include <nestim/optimize/without_root.hpp>
#include <nestim/solve/degenerate.hpp>
#include <nestim/solve/examination.hpp>
#include <nestim/solve/gaps.hpp>
#include <nestim/solve/redundancy.hpp>
#include <nestim/solve/trend.hpp>

namespace nestim {
namespace {

bool has_reached_range(const Space& space, const Optimality& at) {
  return std::ranges::any_of(at.active, [&](const Optimality::Active& active) {
    return !space[active.variable].limit(active.direction).is_bound;
  });
}

class Examination {
 public:
  Examination(Estimation& estimation, Conclusion& result)
      : estimation_(estimation),
        model_(estimation.model()),
        space_(result.space),
        here_(result.at),
        diagnosis_(result.diagnosis),
        trends_(estimation, space_, here_) {
    diagnosis_.clear();
  }

  // True if nothing is left for profiles to tell.
  bool read_derivatives() {
    diagnosis_.value = here_.value;
    if (here_.is_definite) diagnosis_.gain = here_.gain;
    if ((!here_.is_certified && is_out_of_range()) || !here_.exists() || has_redundant_curves())
      return true;
    if (here_.is_certified) declare_optimum(here_);
    return here_.is_certified;
  }

  void run() {
    if (!here_.is_certified && declare_singular_minimum()) return;
    // Far out, a window of truncation holds so little probability that the Hessian is noise.
    if (model_.problem().is_truncated() &&
        std::ranges::any_of(space_.moving(), [&](std::size_t i) { return has_come_far(i); }))
      here_.is_certified = false;
    if (read_derivatives() || read_neighbourhood()) return;
    if (attracts_newton()) return declare_optimum(here_);
    if (const auto knot = knot_on_ridge(estimation_, space_, here_)) return declare_ridge_of(*knot);
    follow_profiles();
  }

  std::optional<Solution> take_better() { return std::move(trends_.better); }

 private:
  // As on a tail, where the curvature is slight but real.
  bool has_long_step(std::size_t i) const {
    constexpr double long_share = 0.01;
    return here_.is_definite &&
           std::abs(here_.step[i]) > long_share * space_[i].size_at(space_[i].u_at(here_.theta[i]));
  }

  // Constraints end a ridge before any stride could show it.
  bool read_neighbourhood() {
    using enum Neighbourhood::Kind;
    if (!estimation_.criterion().constraints() || has_reached_range(space_, here_)) return false;
    const Neighbourhood found =
        probe_neighbourhood(estimation_.local(), space_, here_, trends_.flat());
    if (found.kind == minimum && here_.is_stationary()) {
      for (const std::size_t i : here_.dependent)
        diagnosis_.findings.push_back({Finding::Kind::singular, i});
      declare_optimum(here_);
    } else if (found.kind == level && !has_long_step(found.variable)) {
      declare_ridge_of(found.variable);
    } else {
      if (found.kind == lower) trends_.better = found.lower;
      return false;
    }
    return true;
  }

  void follow_profiles() {
    // Next to an edge, the step of the coefficient that has run there can be the shortest.
    const bool is_at_edge =
        here_.is_flat() && has_come_far(here_.flattest) && model_.parameter(here_.loosest).pivot;
    std::size_t coefficient = is_at_edge ? here_.flattest : here_.loosest;
    // Far out the step's sign is noise, and the longer trace must be the one that leads back.
    double direction = has_come_far(coefficient) && here_.is_flat() ? outward(coefficient)
                       : here_.step[coefficient] < 0                ? -1
                                                                    : 1;
    for (const Optimality::Active& active : here_.active) {
      if (space_[active.variable].limit(active.direction).is_bound) continue;
      coefficient = active.variable;
      direction = active.direction;
    }
    // Nothing can improve on a curve through every point, and rounding would lead a trace astray.
    if (estimation_.is_least_squares() && (!here_.is_definite || here_.is_flat()) &&
        model_.likelihood().is_exact(here_.theta.data()))
      return declare_ridge_of(coefficient);
    compare_sides(coefficient, direction);
    if (diagnosis_.status != Status::not_identified || estimation_.is_least_squares()) return;

    // In a limit of one coefficient, others may no longer matter.
    const Diagnosis ridge = diagnosis_;
    std::size_t count = 0;
    for (const std::size_t i : space_.moving()) {
      if (i == coefficient || !has_come_far(i) || !is_followed(model_.layout(), count++, i))
        continue;
      diagnosis_.findings.clear();
      compare_sides(i, outward(i));
      if (diagnosis_.status == Status::unbounded) return;
      diagnosis_ = ridge;
    }
  }

  double outward(std::size_t i) const { return space_[i].u_at(here_.theta[i]) < 0 ? -1 : 1; }

  // From the guess, for one of the distribution's own parameters.
  bool has_come_far(std::size_t i) const {
    constexpr int far_strides = 3;
    return model_.parameter(i).argument && !model_.parameter(i).pivot &&
           (space_[i].is_logarithmic ? std::abs(strides_from_start(i, here_.theta))
                                     : strides_from_start(i, here_.theta)) >= far_strides;
  }

  // A minimum can be too shallow for values to show, while its derivatives keep their digits. From
  // beside it Newton's step then leads back, as it does on no tail and on no ridge.
  bool attracts_newton() {
    constexpr double aside = 0.02;  // of a large change
    constexpr double leeway = 0.1;  // of the way back
    const std::size_t i = here_.flattest;
    if (!here_.is_minimum() || !here_.is_flat() || has_reached_range(space_, here_)) return false;
    const double u = space_[i].u_at(here_.theta[i]);
    return std::ranges::all_of(std::array{-aside, aside}, [&](double share) {
      const double move = share * space_[i].size_at(u);
      if (!(std::abs(here_.step[i]) < leeway * std::abs(move))) return false;
      Vector theta = here_.theta;
      theta[i] = space_[i].nearest_at(u + move);
      const Optimality there = estimation_.local().test(space_, theta);
      return there.is_minimum() && std::abs(there.step[i] + move) < leeway * std::abs(move);
    });
  }

  // Where the Jacobian loses rank, Gauss-Newton promises a gain that is not there, and only the
  // exact Hessian can vouch for a minimum.
  bool declare_singular_minimum() {
    constexpr double near_gain = 0.1;  // as close as Gauss-Newton comes to such a point
    if (!estimation_.is_least_squares() || (here_.is_minimum() && !here_.is_flat())) return false;
    // What the residuals add to the Hessian is then rounding error.
    if (model_.likelihood().is_exact(here_.theta.data())) return false;
    WithoutRoot function(estimation_.criterion());
    const Strategy& strategy = estimation_.strategy();
    LocalSearch newton({{model_.free(), &function}}, strategy.toolkit, strategy.seed);
    if (const Optimality first = newton.test(space_, here_.theta);
        !first.is_definite || first.is_flat() || !(first.gain < near_gain))
      return false;
    const Optimality exact = newton.descend(space_, here_.theta);
    if (!exact.is_certified) return false;
    // Beside a curved ridge the curvature comes from what is left of the slope across it, and so
    // has the other sign on the other side.
    const Optimality across = newton.test(space_.holding({exact.flattest}), exact.theta);
    if (!across.exists() || !newton.test(space_, after_step(space_, across, 2)).is_definite)
      return false;
    here_ = exact;
    diagnosis_.value = exact.value;
    diagnosis_.gain = exact.gain;
    declare_optimum(exact);

    // Those of whose curvature the Jacobian shows next to nothing get no standard error.
    const Quadratic* squares =
        estimation_.criterion().evaluate(exact.theta, with_root | with_hessian);
    for (const std::size_t i : space_.moving())
      if (squares && squares->curvature(i) < lost_pivot * squares->hessian_matrix()(i, i))
        diagnosis_.findings.push_back({Finding::Kind::singular, i});
    return true;
  }

  int strides_from_start(std::size_t i, const Vector& theta) const {
    const double strides =
        std::log(std::abs((theta[i] - space_[i].anchor) / space_[i].scale)) / log_stride;
    return static_cast<int>(std::clamp(strides, -1.0 * most_strides, 1.0 * most_strides));
  }

  void compare_sides(std::size_t i, double direction) {
    // A plateau may reach all the way back to the start, on whichever side that is.
    const int strides = strides_from_start(i, here_.theta);
    const double growth = space_[i].is_logarithmic ? direction : direction * outward(i);
    const Trend back = trends_.follow(i, -direction, few_strides + std::abs(strides));
    const Trend ahead =
        trends_.follow(i, direction, few_strides + (growth * strides < 0 ? std::abs(strides) : 0));
    if (back.drop > trends_.negligible() &&
        (back.rises || back.drop > ahead.drop + trends_.negligible()))
      return;
    if (!ahead.rises) {
      if (back.rises || ahead.drop > trends_.negligible())
        return declare_drift(i, direction, ahead);
      if (!back.is_blurred && !ahead.is_blurred) return declare_ridge_of(i);
      diagnosis_.cause =
          "Rounding hides the criterion here, as it does where a scale or a shape has all but "
          "vanished: give that a bound or a fixed value, or a formula that stays positive.";
      return;
    }
    if (ahead.drop > trends_.negligible()) return;
    if (!back.rises && back.drop <= trends_.negligible())
      return declare_drift(i, -direction, trends_.follow(i, -direction, few_strides));
    if (!here_.is_minimum() || ahead.has_stalled) return;
    // Where the Hessian itself says that a stride changes nothing, the point is as good as its
    // limit.
    if (model_.parameter(i).pivot || !here_.is_flat()) return declare_optimum(here_);
    declare_drift(i, direction, {.last = ahead.last, .flattens = true});
  }

  void declare_optimum(const Optimality& at) {
    for (const auto& [i, direction] : at.active) {
      if (!space_[i].limit(direction).is_bound) continue;
      const Interval bounds = model_.parameter(i).bounds;
      const double bound = space_[i].direction_of(direction) < 0 ? bounds.lower : bounds.upper;
      const bool is_corner = std::ranges::count(estimation_.criterion().knots(), i) > 0 &&
                             space_[i].limit(direction).theta != bound;
      if (!is_corner) diagnosis_.findings.push_back({Finding::Kind::on_bound, i, bound});
    }
    for (std::size_t j = model_.constraints().equalities(); j < at.multipliers.size(); ++j)
      if (at.multipliers[j] != 0) diagnosis_.constraints.push_back(j);
    const bool is_free = std::ranges::count(diagnosis_.findings, Finding::Kind::singular,
                                            &Finding::kind) == std::ssize(diagnosis_.findings);
    diagnosis_.status =
        is_free && diagnosis_.constraints.empty() ? Status::converged : Status::at_bound;
  }

  void declare_ridge(std::span<const std::size_t> involved) {
    std::vector<bool> is_known(model_.size());
    for (const Finding& finding : diagnosis_.findings) is_known[finding.coefficient] = true;
    for (const std::size_t i : involved) {
      if (!is_known[i]) diagnosis_.findings.push_back({Finding::Kind::trades_off, i});
      is_known[i] = true;
    }
    std::ranges::sort(diagnosis_.findings, {}, &Finding::coefficient);
    diagnosis_.status = Status::not_identified;
  }

  void declare_ridge_of(std::size_t coefficient) {
    LocalSearch& local = estimation_.local();
    if (!local.test(space_, here_.theta).exists()) return;
    std::vector<std::size_t> involved;
    std::size_t count = 0;
    for (const std::size_t leader :
         here_.dependent.empty() ? Indices{coefficient} : here_.dependent) {
      involved.push_back(leader);
      if (is_followed(model_.layout(), count++, leader))
        std::ranges::copy(local.last_test().moving_with(leader), std::back_inserter(involved));
    }
    declare_ridge(involved);
  }

  double limit_of(std::size_t i, double direction) const {
    return edge_towards(model_, space_, i, direction);
  }

  // What has grown by a stride along the trace, or had come far before, is running with it.
  std::vector<Finding> companions_of(std::size_t coefficient, const Vector& last) const {
    constexpr int many_strides = 8;
    constexpr double plain_growth = 0.75 * log_stride;  // a root of the leader grows by one stride
    constexpr double near_the_data = 100;               // in their standard deviations
    std::vector<Finding> companions;
    for (const std::size_t i : space_.moving()) {
      const Transform& transform = space_[i];
      const int strides = strides_from_start(i, last);
      const double growth =
          std::log(std::abs((last[i] - transform.anchor) / (here_.theta[i] - transform.anchor)));
      const bool is_among_data = model_.parameter(i).role == NESTIM_LOCATION &&
                                 std::abs(transform.u_at(last[i])) < near_the_data;
      // Outside least squares, the unit of a linear coefficient is not its start.
      const bool is_idle = growth == 0 || (here_.is_flat() && i == here_.flattest);
      const bool had_come_far = is_idle && std::abs(strides) > many_strides &&
                                (estimation_.is_least_squares() || !model_.parameter(i).linear);
      if (i == coefficient || is_among_data || !(std::abs(growth) > plain_growth || had_come_far))
        continue;
      const bool vanishes = !transform.is_logarithmic && growth < 0;
      const double towards = transform.is_logarithmic ? strides : last[i];
      companions.push_back({Finding::Kind::runs_away, i, vanishes ? 0 : limit_of(i, towards)});
    }
    return companions;
  }

  // Other levels of the same parameter may be on an edge too. Nothing is left for them to gain,
  // and yet Newton's step still goes a good part of the way there.
  void declare_levels_beside(std::size_t i, const Optimality& rest) {
    constexpr double good_part = 0.25;
    const std::vector<Coefficient>& all = model_.layout().coefficients;
    if (!model_.parameter(i).factor || model_.parameter(i).pivot) return;
    for (const std::size_t j : space_.moving()) {
      if (j == i || all[j].parameter != all[i].parameter) continue;
      const double u = space_[j].u_at(rest.theta[j]);
      for (const double direction : {-1.0, 1.0}) {
        const Transform::Limit& limit = space_[j].limit(direction);
        const double way = std::abs(limit.u - u);
        if (!limit.is_bound && std::isfinite(limit_of(j, direction)) &&
            direction * rest.step[j] >= good_part * std::min(way, 1.0) &&
            (space_[j].is_logarithmic || way < negligible_gain))
          diagnosis_.findings.push_back({Finding::Kind::at_edge, j, limit_of(j, direction)});
      }
    }
  }

  // On the way to its edge, with the others held.
  bool stays_level_alone(std::size_t i) {
    constexpr double nearer = 8;        // in the logarithm
    constexpr double plain_rise = 0.5;  // less may be left by others that have all but settled
    if (!space_[i].is_logarithmic || estimation_.criterion().constraints()) return true;
    Space wide = space_;
    wide[i].widen();
    Vector theta = here_.theta;
    theta[i] = wide[i].nearest_at(wide[i].u_at(theta[i]) - nearer);
    const double rise = estimation_.local().value(wide, theta) - here_.value;
    return !(rise > plain_rise && rise < infinity);
  }

  void declare_drift(std::size_t i, double direction, const Trend& trend) {
    const bool nears_zero = !space_[i].is_logarithmic && std::isinf(limit_of(i, direction)) &&
                            std::abs(trend.last[i]) < std::abs(here_.theta[i]);
    if (space_[i].limit(direction).is_bound && !nears_zero) return;
    const double limit = nears_zero ? 0 : limit_of(i, direction);
    const std::vector<Finding> companions = companions_of(i, trend.last);

    const auto is_infinite = [](const Finding& finding) { return std::isinf(finding.value); };
    if (std::isfinite(limit) && trend.flattens && std::ranges::none_of(companions, is_infinite)) {
      if (trend.drop > trends_.negligible() || nears_zero) return;
      const Optimality rest = estimation_.local().test(space_.holding({i}), here_.theta);
      if (!rest.is_minimum()) return;
      const auto keeps_pace = [&](const Finding& other) {
        return rest.is_certified && space_[other.coefficient].is_logarithmic;
      };
      // If others must go along, the limit depends on how they do, and no estimates describe it.
      if (std::ranges::none_of(companions, keeps_pace) && stays_level_alone(i)) {
        diagnosis_.findings.push_back({Finding::Kind::at_edge, i, limit});
        declare_levels_beside(i, rest);
        return declare_optimum(rest);
      }
    }

    diagnosis_.status = Status::unbounded;
    diagnosis_.has_estimates = false;
    if (!trend.flattens && !estimation_.is_least_squares()) diagnosis_.value = not_a_number;
    // Into a pole the criterion falls by a share of a row's worth for each factor of e.
    constexpr double slope_into_pole = 0.01;
    diagnosis_.has_limit = trend.slope < slope_into_pole;
    const bool is_pole = model_.parameter(i).pivot && std::isfinite(limit);
    diagnosis_.findings.push_back(
        {is_pole ? Finding::Kind::pole : Finding::Kind::runs_away, i, limit});
    if (!is_pole) std::ranges::copy(companions, std::back_inserter(diagnosis_.findings));
  }

  // At the edge of the arithmetic, neither a fall nor a lost rank says what lies beyond.
  bool is_out_of_range() {
    const auto is_extreme = [&](std::size_t i) { return is_near_overflow(here_.theta[i]); };
    if (!model_.problem().has_curves() || std::ranges::none_of(model_.free(), is_extreme))
      return false;
    diagnosis_.cause =
        "A parameter went past 1e150 or 1e-150, towards overflow: subtract a typical value from "
        "the predictor, as in exp(b*(year - 2000)), or give bounds.";
    // The Hessian may have overflowed where the value has not.
    if (const Quadratic* plain =
            here_.exists() ? nullptr : estimation_.criterion().evaluate(here_.theta, 0))
      diagnosis_.value = plain->value;
    return true;
  }

  // Least squares needs no such test, as its own root shows the rank. Constraints may settle what
  // the curves leave open.
  bool has_redundant_curves() {
    if (!model_.problem().has_curves() || estimation_.is_least_squares() ||
        !here_.multipliers.empty())
      return false;
    // The Hessian of linear curves has the rank of their slopes.
    const auto is_plain = [&](std::size_t i) {
      return model_.parameter(i).linear || model_.parameter(i).argument;
    };
    if (here_.is_certified && !space_.is_collinear && std::ranges::all_of(model_.free(), is_plain))
      return false;
    const bool priors_count = estimation_.criterion().estimator().is(NESTIM_COUNTS_PRIORS);
    const Redundancy found = redundancy_of_curves(model_, here_.theta, priors_count);
    // A slope that merely vanishes here, as that of a^2 does at 0, is no ridge if the Hessian
    // holds.
    if (found.surplus.empty() ||
        (here_.is_certified && found.involved.size() == found.surplus.size()))
      return false;
    const Optimality rest = estimation_.local().test(space_.holding(found.surplus), here_.theta);
    if (rest.is_definite) diagnosis_.gain = rest.gain;
    if (rest.is_minimum()) declare_ridge(found.involved);
    return true;
  }

  Estimation& estimation_;
  Model& model_;
  const Space& space_;
  Optimality& here_;
  Diagnosis& diagnosis_;
  Trends trends_;
};

}  // namespace

void diagnose_by_derivatives(Estimation& estimation, Conclusion& result) {
  Examination(estimation, result).read_derivatives();
}

std::optional<Solution> diagnose_point(Estimation& estimation, Conclusion& result) {
  Examination examination(estimation, result);
  examination.run();
  return examination.take_better();
}

}  // namespace nestim
