
#include <deque>
#include <map>

#include <fmt/format.h>

#include <nestim/inference/contours.hpp>
#include <nestim/inference/profile_intervals.hpp>
#include <nestim/inference/quantity_target.hpp>
#include <nestim/inference/spread_target.hpp>
#include <nestim/model/blocks.hpp>
#include <nestim/model/guess.hpp>
#include <nestim/model/random/centred_spreads.hpp>
#include <nestim/optimize/constrained_target.hpp>
#include <nestim/solve/size_limits.hpp>
#include <nestim/support/names.hpp>
#include <nestim/support/text.hpp>

namespace nestim {
namespace {

// A formula ceases or leaps where a coefficient is 0, or meets a covariate, as in log(x - k) and
// (x > k). Anywhere else an obstacle may be the arithmetic's or the search's.
std::optional<double> edge_of_formula(const Model& model, double reached, double way,
                                      bool is_coefficient) {
  constexpr double near_share = 1e-4;  // of the way
  if (std::abs(reached) < near_share * way) return 0;
  const std::span columns(model.observations().predictors(),
                          is_coefficient ? model.sample().predictors.size() : 0);
  for (const double* column : columns)
    for (const double x : std::span(column, model.observations().rows()))
      if (std::abs(std::abs(x) - std::abs(reached)) < near_share / 10 * way)
        return std::copysign(x, reached);
  return std::nullopt;
}

// A target's profile, of the kind that the criterion needs.
class TracedTarget {
 public:
  TracedTarget(Criterion& criterion, const Space& space, Target& target, const Toolkit& toolkit) {
    if (criterion.constraints())
      constrained_.emplace(criterion, space, target, toolkit);
    else
      plain_.emplace(criterion, space, target, toolkit);
  }

  Profile& profile() { return plain_ ? static_cast<Profile&>(*plain_) : *constrained_; }

 private:
  std::optional<TargetProfile> plain_;
  std::optional<ConstrainedTargetProfile> constrained_;
};

Region labelled_region(Solver& solver, std::span<const Estimate> parameters) {
  Region region(solver);
  region.keep_labelling(solver, parameters);
  return region;
}

}  // namespace

ProfileIntervals::ProfileIntervals(Solver& solver, const Cutoff& cutoff,
                                   std::span<const Estimate> parameters)
    : solver_(solver),
      model_(solver.estimation().model()),
      cutoff_(cutoff),
      region_(labelled_region(solver, parameters)),
      seeds_(solver, region_, cutoff.above(solver.diagnosis().value)) {
  if (!seeds_.has_rivals && Surrogates::suit(solver))
    surrogates_.emplace(solver, region_.space, cutoff);
}

bool ProfileIntervals::is_of_many_levels(const Indices& inputs) const {
  return has_many_levels(model_.layout()) && std::ranges::any_of(inputs, [&](std::size_t i) {
           return is_in_block(model_.layout(), i);
         });
}

// A trace of the whole criterion for each level would take time in the square of their number. So
// they share an allowance, counted in evaluations so that results can be repeated.
bool ProfileIntervals::may_trace_level() {
  constexpr std::uint64_t rows_in_all = 20'000'000;  // under a second
  constexpr std::uint64_t least = 1000;              // evaluations, however many the rows
  constexpr std::uint64_t of_plain_trace = 50;       // which every term of a dense fit may have
  if (!is_past_dense_limit(model_.problem(), model_.layout())) allowance_ += of_plain_trace;
  if (spent_ < allowance_ + std::max(least, rows_in_all / model_.observations().rows()))
    return true;
  if (surrogates_) surrogates_->be_content_with_less();
  return false;
}

void ProfileIntervals::write_end(End::Kind kind, const Side& side, Estimate& estimate) {
  using enum End::Kind;
  // To the edge, as a share of the way: no digit of the end is left.
  constexpr double no_gap = 1e-10;
  double& end = side.sign < 0 ? estimate.lower : estimate.upper;
  end = kind == crossing || (kind == bound && !side.coefficient) ? side.reached : side.edge;
  if (kind == crossing) return;

  const double way =
      std::abs(side.reached - (std::isinf(estimate.estimate) ? 0 : estimate.estimate));
  if (kind == obstacle || (kind == open && std::isinf(side.edge) && std::isfinite(way))) {
    if (const auto place =
            edge_of_formula(model_, side.reached, way, side.coefficient.has_value())) {
      end = *place;
      return;
    }
  }
  const std::string name =
      fmt::format("the {} end of {}", side.sign < 0 ? "lower" : "upper", estimate.name);
  const bool is_guard = kind == bound && side.sign < 0 && side.coefficient &&
                        std::ranges::count(region_.guarded, *side.coefficient) > 0;
  if (is_guard || kind == pole) into_pole_.push_back(name);
  if ((kind == unknown || kind == obstacle) &&
      !(std::abs(side.reached - side.edge) < no_gap * std::max(way, std::abs(side.reached)))) {
    lost_.push_back(fmt::format("{} (beyond {:.6g})", name, side.reached));
    end = not_a_number;
  }
}

static void set_typical(Profile& profile, Solver& solver, std::size_t i) {
  const Model& model = solver.estimation().model();
  if (model.parameter(i).pivot)
    profile.typical =
        std::log(spread_of(model.observations().summary()) / std::abs(profile.axis().scale));
  else if (profile.is_logarithmic() && model.parameter(i).argument)
    profile.typical = profile.target_at(solver.guess().theta);
}

void ProfileIntervals::write(const Indices& coefficients, std::span<Estimate> parameters) {
  const Layout& layout = model_.layout();
  Indices shared;
  std::map<std::size_t, Indices> of_block;
  for (const std::size_t i : coefficients)
    if (!surrogates_ || !surrogates_->write(i, parameters[i]))
      (is_of_many_levels({i}) ? of_block[layout.places[i] / layout.width] : shared).push_back(i);

  // One of many levels learns nothing from the traces of another.
  for (auto& [block, own] : of_block) {
    Indices allowed;
    for (const std::size_t i : own) {
      if (may_trace_level())
        allowed.push_back(i);
      else if (!surrogates_ || !surrogates_->write(i, parameters[i]))
        untraced_.push_back(parameters[i].name);
    }
    if (allowed.empty()) continue;
    Seeds seeds = seeds_;
    const std::uint64_t before = solver_.estimation().evaluations();
    trace_together(allowed, seeds, parameters);
    spent_ += solver_.estimation().evaluations() - before;
    seeds_.lower = seeds.lower;
  }
  trace_together(shared, seeds_, parameters);
  if (auto lower = surrogates_ ? surrogates_->lower_point() : std::nullopt;
      lower && !(seeds_.lower && seeds_.lower->value < lower->value))
    seeds_.lower = std::move(lower);
  // The traces of centred spreads have left seeds for those of users' own.
  for (const std::size_t i : shared)
    if (is_centred_spread(model_, i)) write_own_spread(i, parameters[i]);
}

void ProfileIntervals::trace_together(const Indices& coefficients, Seeds& seeds,
                                      std::span<Estimate> parameters) {
  // Where a coefficient at its edge has still made no difference, in the logarithm of its guess.
  constexpr double still_flat = -12;
  struct Traced {
    std::size_t coefficient;
    IntervalSearch search;
  };
  std::deque<Profile> profiles;
  std::vector<Traced> all;
  all.reserve(coefficients.size());
  // The first points come first, since they share one evaluation.
  for (const std::size_t i : coefficients) {
    Profile& profile =
        profiles.emplace_back(solver_.estimation().local().nesting(), region_.space, i);
    set_typical(profile, solver_, i);
    const bool is_on_edge = is_at_edge(solver_.conclusion(), i);
    all.push_back({i,
                   {solver_, region_, seeds, profile, contour_of(solver_, cutoff_, i),
                    is_on_edge ? still_flat : -infinity}});
    if (IntervalSearch& search = all.back().search; is_on_edge)
      search.towards(-1) = End{End::Kind::open, search.origin(), {}};
  }
  for (Traced& each : all) {
    each.search.trace_from_optimum();
    if (!model_.parameter(each.coefficient).pivot) each.search.look_at_edge();
    if (is_real_shape(model_.parameter(each.coefficient))) each.search.look_far_out();
  }

  // A branch that one interval finds may serve those before it.
  for (int round = 0; round < 2; ++round)
    for (Traced& each : all) each.search.try_other_branches();

  const auto write_end_of = [&](std::size_t i, IntervalSearch& search, double sign) {
    const Transform& axis = region_.space[i];
    const std::optional<End>& end = search.towards(axis.direction_of(sign));
    if (!end)
      return write_end(End::Kind::unknown,
                       {sign, parameters[i].estimate, region_.edge_of(model_, i, sign), i},
                       parameters[i]);
    const bool is_constrained =
        end->kind == End::Kind::bound && end->t != axis.limit(axis.direction_of(sign)).u;
    const bool is_fixed = is_constrained && std::abs(end->t - search.origin()) <
                                                feasibility_tolerance * axis.size_at(end->t);
    const double reached =
        is_fixed ? parameters[i].estimate : axis.theta_at(end->t) + model_.origin(i);
    write_end(end->kind,
              {sign, reached, is_constrained ? reached : region_.edge_of(model_, i, sign), i},
              parameters[i]);
  };
  for (auto& [i, search] : all)
    for (const double sign : both_directions)
      if (!is_centred_spread(model_, i)) write_end_of(i, search, sign);
}

void ProfileIntervals::write_own_spread(std::size_t coefficient, Estimate& estimate) {
  SpreadTarget target(model_, coefficient, region_.space, solver_.conclusion().at.theta);
  TracedTarget traced(solver_.estimation().criterion(), region_.space, target,
                      solver_.estimation().strategy().toolkit);
  IntervalSearch search(solver_, region_, seeds_, traced.profile(),
                        cutoff_.above(solver_.diagnosis().value));
  search.trace_from_optimum();
  search.try_other_branches();
  const Interval bounds = model_.parameter(coefficient).bounds;
  for (const double sign : both_directions) {
    const std::optional<End>& end = search.towards(sign);
    write_end(end ? end->kind : End::Kind::unknown,
              {sign, end ? target.spread_at(end->t) : estimate.estimate,
               sign < 0 ? bounds.lower : bounds.upper},
              estimate);
  }
}

// A few quantities take little time to trace, unless each value is an integral.
void ProfileIntervals::find_directly(const Derived& derived, Target& target,
                                     IntervalSearch& search) {
  if (!(derived.has_grid || derived.reads(Derived::Operand::Kind::mean)) || derived.has_steps ||
      !RegionEnds::suit(solver_) || has_many_levels(model_.layout()))
    return;
  if (!region_ends_)
    region_ends_.emplace(solver_, region_, cutoff_.above(solver_.diagnosis().value));
  for (const double sign : both_directions)
    if (!search.towards(sign)) search.towards(sign) = region_ends_->find(target, sign);
}

void ProfileIntervals::write(Quantity& quantity, Conditional& conditional, const Fit& fit,
                             Estimate& estimate) {
  const auto leave_to_bootstrap = [&] {
    lost_.push_back("the ends of " + estimate.name + ", which only the bootstrap gives");
  };
  if (quantity.derived().has_steps && !quantity.derived().is_symbol()) return leave_to_bootstrap();
  const Contour contour = contour_of(solver_, cutoff_, quantity, estimate.std_error);
  const double closed_side = closed_side_of(solver_, quantity);
  const bool is_flat =
      !quantity.derived().has_steps &&
      std::ranges::count(quantity.gradient(), 0.0) == std::ssize(quantity.gradient());
  QuantityTarget target(quantity, conditional, model_, estimate, solver_.guess().theta);
  const bool is_of_level = is_of_many_levels(target.inputs());
  const bool may_trace = !is_of_level || may_trace_level();
  if (const auto values = surrogates_ ? surrogates_->ends_of(target) : std::nullopt) {
    estimate.lower = target.quantity_at(values->lower);
    estimate.upper = target.quantity_at(values->upper);
    return;
  }

  if (!may_trace) return untraced_.push_back(estimate.name);

  Estimation& estimation = solver_.estimation();
  const std::uint64_t before = estimation.evaluations();
  Space space = region_.space;
  space.is_collinear |= !fit.covariance_root.empty();
  // A coefficient that the quantity depends on cannot stay concentrated out.
  std::optional<Criterion> whole;
  if (const auto sd = model_.concentrated(); sd && std::ranges::count(quantity.inputs(), *sd) > 0) {
    const Estimator& estimator = estimation.criterion().estimator();
    if (objection_of(estimator, model_.problem(), false)) return leave_to_bootstrap();
    whole.emplace(estimator, estimation.model(), estimation.model().density()).bind();
    space[*sd] =
        Transform::over(model_.parameter(*sd).domain, solver_.conclusion().at.theta[*sd], 1);
  }

  TracedTarget traced(whole ? *whole : estimation.criterion(), space, target,
                      estimation.strategy().toolkit);
  Seeds own = seeds_;  // so that no quantity changes another's interval
  IntervalSearch search(solver_, region_, own, traced.profile(), contour);
  if (!whole) find_directly(quantity.derived(), target, search);
  // Where the quantity is flat no trace can start, and it goes as far as the others' ends show.
  for (const double sign : both_directions)
    if ((is_flat && !search.towards(sign)) || sign == closed_side)
      search.towards(sign) = End{End::Kind::bound, search.origin(), {}};
  search.trace_from_optimum();
  search.try_other_branches();
  seeds_.lower = own.lower;
  if (is_of_level) spent_ += estimation.evaluations() - before + (whole ? whole->evaluations() : 0);
  write_ends(quantity, conditional, target, search, estimate);
  if (search.has_met_no_value() && (quantity.derived().reads(Derived::Operand::Kind::mean) ||
                                    quantity.derived().reads(Derived::Operand::Kind::inverse)))
    partial_.push_back(estimate.name);
}

void ProfileIntervals::write_ends(Quantity& quantity, Conditional& conditional,
                                  QuantityTarget& target, IntervalSearch& search,
                                  Estimate& estimate) {
  const bool has_edge = solver_.diagnosis().has(Finding::Kind::at_edge);
  const Interval range = quantity.range();
  const auto is_last_count = [&](double sign, double count) {
    if (sign < 0) return count == range.lower;
    Vector unused;
    target.evaluate(solver_.guess().theta, unused);
    return conditional.density(count) > 0 && conditional.survival(count) == 0;
  };
  for (const double sign : both_directions) {
    const std::optional<End>& end = search.towards(sign);
    const double reached =
        end && end->t != search.origin() ? target.quantity_at(end->t) : estimate.estimate;
    End::Kind kind = end ? end->kind : End::Kind::unknown;
    if (kind == End::Kind::unknown || kind == End::Kind::obstacle) {
      if (quantity.derived().has_steps && is_last_count(sign, reached)) kind = End::Kind::bound;
      // The estimate stands nearer to an edge than a trace can, and has taken the quantity along.
      if (has_edge && target.is_logarithm() &&
          sign * (Link{range}(estimate.estimate) - Link{range}(reached)) > 1)
        kind = End::Kind::open;
    }
    write_end(kind, {sign, reached, sign < 0 ? range.lower : range.upper}, estimate);
  }
}

std::string ProfileIntervals::remarks() const {
  std::string text;
  if (!into_pole_.empty())
    add_sentence(text, fmt::format("The profile meets {} before {}, left open.",
                                   region_.pivots.empty() ? "a pole of the criterion"
                                                          : "the pole at the least value",
                                   list_in_words(into_pole_)));
  if (!lost_.empty())
    add_sentence(text,
                 fmt::format("The profile could not be followed to {}.", list_in_words(lost_)));
  if (!untraced_.empty())
    add_sentence(
        text,
        fmt::format("Among so many levels no profile was traced for {}: ask for Wald intervals.",
                    list_in_words(untraced_)));
  if (!partial_.empty())
    add_sentence(text, fmt::format("The data also allow parameters at which there is no value of "
                                   "{}, and no interval holds "
                                   "those.",
                                   list_in_words(partial_, "or")));
  return text;
}

}  // namespace nestim
