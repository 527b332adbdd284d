#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <nestim/model/problem/random_ends.hpp>
#include <nestim/model/random/marginal.hpp>
#include <nestim/solve/random/diagnose.hpp>
#include <nestim/solve/random/level_density.hpp>
#include <nestim/support/names.hpp>

namespace nestim {
namespace {

class RandomExamination {
 public:
  RandomExamination(Estimation& estimation, const RandomStart& start, const Minimum& end)
      : estimation_(estimation),
        model_(estimation.model()),
        local_(estimation.local()),
        start_(start),
        space_(end.space),
        at_(end.at) {
    const std::vector<RandomTerm>& terms = model_.problem().random->terms;
    for (const RandomTerm& term : terms) {
      for (std::size_t i = 0; i < term.size(); ++i) {
        const std::size_t at = model_.layout().cells[0][term.sd(i)];
        (space_[at].is_held ? held_sds_ : sds_).push_back({&term, i, at});
      }
    }
  }

  Conclusion run() {
    constexpr int most_rounds = 8;  // each finds a lower point, and more than two are rare
    if (!at_.is_tested()) at_ = local_.descend(space_, Vector(at_.theta));
    if (!at_.exists()) return conclude(estimation_, {space_, at_});
    for (int round = 0; round < most_rounds && leave_zero();) ++round;

    Vector theta = at_.theta;
    const std::vector<Finding> known = put_on_zero(theta);
    const Space rest = space_.holding(coefficients_in(known));
    if (!known.empty()) at_ = local_.descend(rest, theta);
    if (std::optional<Conclusion> collapse = find_collapse()) return *collapse;
    if (std::optional<Conclusion> ridge = find_ridge(rest, known)) return *ridge;
    Conclusion result = known.empty() ? conclude(estimation_, {space_, at_})
                                      : conclude_beside(estimation_, {space_, at_.theta}, known);
    if (is_optimum(result.diagnosis.status)) result.diagnosis.cause = idle_correlations(known);
    if (result.diagnosis.status == Status::not_converged) name_corner(result.diagnosis);
    return result;
  }

 private:
  struct Sd {
    const RandomTerm* term;
    std::size_t effect, at;
  };

  std::size_t correlation(const RandomTerm& term, std::size_t i, std::size_t j) const {
    return model_.layout().cells[0][term.cor(i, j)];
  }
  // The other effects with which it has a correlation that is estimated.
  Indices partners_of(const Sd& sd) const {
    Indices partners;
    for (std::size_t j = 0; sd.effect < sd.term->correlated && j < sd.term->correlated; ++j)
      if (j != sd.effect && !space_[correlation(*sd.term, sd.effect, j)].is_held)
        partners.push_back(j);
    return partners;
  }

  bool is_as_good_as_zero(const Sd& sd, const Solution& point) {
    constexpr double small = 0.2;  // of its unit: anything greater shows in the likelihood
    if (model_.parameter(sd.at).bounds.lower > 0 ||
        point.theta[sd.at] > small * start_.unit_of(sd.at))
      return false;
    Vector theta = point.theta;
    theta[sd.at] = 0;
    return local_.value(space_, theta) < point.value + std::max(negligible_gain, point.rounding);
  }

  // With the sd clear of 0, and its effect all but proportional to each partner's in turn. Effects
  // can also stand in for each other, so it takes the place of the others.
  std::vector<Vector> ways_from_zero(const Sd& sd) const {
    constexpr double clear = 0.3;  // of its unit
    constexpr double strong = 0.9;
    Vector theta = at_.theta;
    theta[sd.at] = clear * start_.unit_of(sd.at);
    const Indices partners = partners_of(sd);
    std::vector<Vector> ways;
    if (partners.empty()) ways.push_back(theta);
    for (const std::size_t partner : partners) {
      for (const double sign : {strong, -strong}) {
        for (const std::size_t j : partners)
          theta[correlation(*sd.term, sd.effect, j)] =
              sign * (j == partner ? 1 : at_.theta[correlation(*sd.term, partner, j)]);
        ways.push_back(theta);
      }
    }
    if (sds_.size() == 1) return ways;
    theta = at_.theta;
    double most = 1;  // in units
    for (const Sd& other : sds_) {
      most = std::max(most, theta[other.at] / start_.unit_of(other.at));
      theta[other.at] = clear * start_.unit_of(other.at);
    }
    theta[sd.at] = most * start_.unit_of(sd.at);
    ways.push_back(theta);
    if (sd.effect >= sd.term->correlated) return ways;
    // Correlated effects can be large together, and cancel.
    for (const Sd& other : sds_) theta[other.at] = 2 * most * start_.unit_of(other.at);
    ways.push_back(theta);
    return ways;
  }

  bool leave_zero() {
    for (const Sd& sd : sds_) {
      if (!is_as_good_as_zero(sd, at_)) continue;
      for (const Vector& way : ways_from_zero(sd)) {
        const Optimality end = local_.descend(space_, space_.nearest(way, at_.theta));
        if (end.value < at_.value - equal_values) {
          at_ = end;
          return true;
        }
      }
    }
    return false;
  }

  // A correlation with an effect that does not vary is held as well, at 0.
  std::vector<Finding> put_on_zero(Vector& theta) {
    std::vector<Finding> known;
    std::vector<Sd> zeros = held_sds_;
    std::erase_if(zeros, [&](const Sd& sd) { return theta[sd.at] != 0; });
    for (const Sd& sd : sds_) {
      if (!is_as_good_as_zero(sd, at_)) continue;
      theta[sd.at] = 0;
      known.push_back({Finding::Kind::on_bound, sd.at, 0});
      zeros.push_back(sd);
    }
    for (const Sd& sd : zeros) {
      for (const std::size_t j : partners_of(sd)) {
        const std::size_t at = correlation(*sd.term, sd.effect, j);
        theta[at] = space_[at].nearest(0);
        if (std::ranges::count(known, at, &Finding::coefficient) == 0)
          known.push_back({Finding::Kind::singular, at});
      }
    }
    return known;
  }

  std::string idle_correlations(const std::vector<Finding>& known) const {
    const std::vector<std::string> names = names_with(Finding::Kind::singular, known, model_);
    return names.empty() ? ""
                         : fmt::format("Beside an sd of 0, the fit does not depend on {}.",
                                       list_in_words(names));
  }

  // Whether what the deviations leave of the rows is rounding, or far below the noise. That shrinks
  // with this coefficient to the given power.
  bool are_rows_exact(std::size_t coefficient, double power) const {
    constexpr double far_below = 1e-3;
    constexpr double roundings = 1e4;
    const nestim_sample& values = model_.observations().summary();
    const double largest = power > 0 ? std::max(-values.min, values.max) : 1;
    if (std::pow(at_.theta[coefficient], power) < roundings * epsilon * largest) return true;
    Vector theta = at_.theta;
    theta[coefficient] *= std::pow(far_below, power);
    LevelDensity smaller(model_, theta, at_.theta);
    return smaller.exists() && smaller.at_modes() > LevelDensity(model_, at_.theta).at_modes();
  }

  // Where the deviations can fit every row, the noise vanishes and the likelihood has no maximum.
  // The noise is a scale, or the inverse of a shape.
  std::optional<Conclusion> find_collapse() const {
    constexpr double vanished = -18;  // in the logarithm of the pooled noise
    for (const std::size_t i : space_.moving()) {
      const std::uint32_t role = model_.parameter(i).role;
      const double power = role == NESTIM_SHAPE ? -1 : 1;
      if (at_.is_certified || (role != NESTIM_SCALE && role != NESTIM_SHAPE) ||
          !space_[i].is_logarithmic ||
          !(power * std::log(at_.theta[i] / start_.from_pooled()[i]) < vanished))
        continue;
      // If it has levelled off instead, the rows do not tell the noise from the deviations.
      Vector theta = at_.theta;
      theta[i] = start_.from_pooled()[i] * std::exp(power * vanished / 2);
      if (!(local_.value(space_, theta) > at_.value + 1) || !are_rows_exact(i, power)) continue;
      return Conclusion{{space_, at_},
                        endless_fall({{Finding::Kind::runs_away, i, power > 0 ? 0 : +infinity}})};
    }
    return std::nullopt;
  }

  void name_corner(Diagnosis& diagnosis) const {
    for (const std::size_t i : estimation_.criterion().knots())
      if (is_random(model_.problem(), model_.layout().coefficients[i].parameter))
        diagnosis.cause = fmt::format(
            "The formula has a corner in {}, and the integral over its deviations needs a smooth "
            "one. Round the corner, as w*log1p(exp((x - k)/w)) does for max(x - k, 0).",
            model_.parameter(i).name);
  }

  // Whether the derivatives leave open that the coefficient is on a ridge.
  Indices loose_spreads(const Space& space) {
    constexpr double loose = 25;  // a variance, in units of a large change
    Indices spreads;
    if (!local_.test(space, at_.theta).exists()) return spreads;
    const Vector variances = local_.last_test().variances();
    for (const std::size_t i : space.moving()) {
      const double size = space[i].size_at(space[i].u_at(at_.theta[i]));
      if (is_spread(model_.problem(), model_.layout().coefficients[i].parameter) &&
          (!at_.is_certified || !(variances[i] > 0 && variances[i] < loose * size * size)))
        spreads.push_back(i);
    }
    return spreads;
  }

  // The optimum with one spread held a step aside, if that is as good.
  std::optional<Vector> level_step(const Space& space, std::size_t i) {
    constexpr double share = 0.15;
    // A rule's error bends a ridge of the integral a little.
    constexpr double bend_by_rule = 1e-4;
    const bool is_exact = model_.marginal()->method() == MarginalLikelihood::Method::closed_form;
    const double level = is_exact ? 10 * negligible_gain : bend_by_rule;
    const bool is_sd = std::ranges::count(sds_, i, &Sd::at) > 0;
    const double step = share * (is_sd ? std::max(at_.theta[i], 2 * start_.unit_of(i)) : 2);
    for (const double value : {at_.theta[i] - step, at_.theta[i] + step}) {
      if (space[i].nearest(value) != value) continue;
      Vector theta = at_.theta;
      theta[i] = value;
      const Solution aside = local_.minimize(space.holding({i}), theta, close_effort);
      if (std::abs(local_.value(space, aside.theta) - at_.value) < level) return aside.theta;
    }
    return std::nullopt;
  }

  std::optional<Conclusion> find_ridge(const Space& space, const std::vector<Finding>& known) {
    constexpr double moved = 2e-3;  // of a large change
    Conclusion result{{space_, at_}};
    Diagnosis& diagnosis = result.diagnosis;
    Indices doubtful = loose_spreads(space);
    // An sd of 0 may be where a ridge ends.
    for (const Finding& finding : known)
      if (finding.kind == Finding::Kind::on_bound) doubtful.push_back(finding.coefficient);
    for (const std::size_t i : doubtful) {
      if (diagnosis.concerns(i)) continue;
      const std::optional<Vector> aside = level_step(space, i);
      for (const std::size_t j : aside ? space_.moving() : Indices()) {
        const double u = space[j].u_at(at_.theta[j]);
        if (std::abs(space[j].u_at((*aside)[j]) - u) > moved * space[j].size_at(u) &&
            !diagnosis.concerns(j))
          diagnosis.findings.push_back({Finding::Kind::trades_off, j});
      }
    }
    if (diagnosis.findings.empty()) return std::nullopt;
    std::ranges::sort(diagnosis.findings, {}, &Finding::coefficient);
    diagnosis.status = Status::not_identified;
    diagnosis.value = at_.value;
    return result;
  }

  Estimation& estimation_;
  Model& model_;
  LocalSearch& local_;
  const RandomStart& start_;
  Space space_;
  Optimality at_;
  std::vector<Sd> sds_, held_sds_;
};

}  // namespace

std::optional<Conclusion> conclude_at_end(const Model& model, const RandomStart& start,
                                          const Minimum& end) {
  constexpr double vanished = 1e-6;  // of the values' sd
  const Diagnosis& pooled = start.pooled_diagnosis();
  if (end.at.is_certified ||
      !(pooled.has(Finding::Kind::pole) || pooled.has(Finding::Kind::at_edge) ||
        pooled.has(Finding::Kind::meets_rows)))
    return std::nullopt;
  const RandomTerm& term = model.problem().random->terms.front();
  for (std::size_t i = 0; i < term.size(); ++i) {
    const std::size_t sd = model.layout().cells[0][term.sd(i)];
    if (!moves_declared_end(model.problem(), term.parameters[i]) || model.parameter(sd).fixed ||
        model.parameter(sd).bounds.lower > 0 ||
        !(end.at.theta[sd] < vanished * model.observations().summary().sd))
      continue;
    if (pooled.status != Status::unbounded)
      return Conclusion{
          end,
          {.value = end.at.value,
           .cause =
               fmt::format("{} goes to 0, and the end of the support then meets the nearest value. "
                           "The groups show no difference in it, so remove its `random`.",
                           model.name(sd))}};
    Conclusion pole{end, endless_fall({{Finding::Kind::runs_away, sd, 0}})};
    pole.diagnosis.cause =
        "The end of the support then meets the nearest value, where the density has a pole.";
    return pole;
  }
  return std::nullopt;
}

Conclusion conclude_random(Estimation& estimation, const RandomStart& start, const Minimum& end) {
  return RandomExamination(estimation, start, end).run();
}

}  // namespace nestim
