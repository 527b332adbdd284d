// Which claims of a distribution are tried, where, and in what order.
#include <cmath>

#include <nestim/cli/check/claims.hpp>
#include <nestim/cli/check/instances.hpp>
#include <nestim/cli/check/kinds.hpp>
#include <nestim/cli/check/recovery.hpp>
#include <nestim/cli/check/trials.hpp>

namespace nestim::check {
namespace {

// A formula that loses two digits to cancellation is not wrong.
constexpr double usual_slack = 100;

// Runs claims on one member. One that rests on another is tried only if that holds, so that a fault
// is named once.
class Examiner {
 public:
  Examiner(const Member& member, Checklist& list) : member_(member), list_(list) {}

  bool run(std::string_view claim, void (*check)(const Member&), bool is_made = true) const {
    return !is_made || list_.run(claim, [&] { check(member_); });
  }

  // Those that hold for each choice, as for any.
  bool check_functions() const {
    const Family& family = member_.family;
    const bool is_smooth = run("derivatives match differences", check_derivatives);
    run("derivatives in x match differences", check_derivatives_in_x, !family.is(NESTIM_DISCRETE));
    const bool has_tails = run("the cdf and survival agree with the density", check_tails);
    run("far tails keep their digits", check_far_tails, has_tails && family.is(NESTIM_HAS_CDF));
    run("nothing lies beyond the ends", check_ends, has_tails);
    run("an end that is a mode is the highest", check_modes);
    run("locations move with x", check_locations, !family.is(NESTIM_LOCAL_ROLES));
    run("scales grow with x", check_scales, !family.is(NESTIM_LOCAL_ROLES));
    return is_smooth && has_tails;
  }

  void check_helpers(bool has_sound_functions) const {
    const Family& family = member_.family;
    run("quantiles invert the cdf", check_quantiles,
        family->quantile != nullptr && has_sound_functions);
    run("draws follow the density", check_draws, family->draw != nullptr);
    run("it objects to no possible row", check_objections, family->objection != nullptr);
    run("starts are feasible", check_starts, family->start != nullptr);
    run("closed forms are maxima", check_closed_forms,
        family->conditional != nullptr && has_sound_functions);
    run("two values stand in for a sample", check_condensed,
        family->condense != nullptr && has_sound_functions);
    run("the penalty has its derivatives", check_penalty, family->penalty != nullptr);
    run("components share the rows, and can change places", check_components,
        family->component_count + family->exchange_count > 0);
  }

  // Those that depend on the code that runs, more than on the point.
  void check_machinery(const Family& baseline) const {
    const Family& family = member_.family;
    if (!list_.run("every block length and CPU level agrees",
                   [&] { check_blocks(member_, baseline); }))
      return;
    run("parameters may vary by row", check_varying_parameters);
    run("data may vary by row", check_varying_data, family->data_count > 0);
    run("parameters outside their domains are infeasible", check_domains);
    run("rows suggest the first parameter", check_suggestions, family->suggest != nullptr);
  }

 private:
  const Member& member_;
  Checklist& list_;
};

// Calls turn_to(member) before each choice, and for any choice after them. False if the density is
// wrong, since all else is held to it.
bool check_member(const Member& member, Checklist& list,
                  const std::function<void(const Member&)>& turn_to) {
  const Examiner examiner(member, list);
  if (!examiner.run("the density integrates to one", check_total)) return false;
  const bool is_sound = examiner.check_functions();
  const std::uint32_t choices = member.family->choice_count;
  if (!examiner.run("the choices add up", check_choices, choices > 0)) return false;
  for (std::uint32_t choice = 0; choice < choices; ++choice) {
    const Member joint = member.with_choice(choice);
    turn_to(joint);
    if (joint.integral.total().value > 0) Examiner(joint, list).check_functions();
  }
  turn_to(member);
  examiner.check_helpers(is_sound);
  return true;
}

// One instance of a plugin, plain or shifted, at each tier.
class FormChecks {
 public:
  FormChecks(std::vector<Distribution> tiers, const Registry& registry, Checklist& list)
      : tiers_(std::move(tiers)), registry_(registry), list_(list) {}

  void run() {
    const Distribution& best = tiers_.back();
    list_.turn_to(best.name);
    if (best.limit() != nullptr)
      list_.run("its limit is a known family", [&] { registry_.distribution(best.limit()); });

    const std::vector<Values> data = data_rows(Family(&best.table()));
    const Family family = Family(&best.table()).with_data({data[0]});
    const Values ordinary = ordinary_point(family);
    turn_to(best, family, ordinary);
    const Member usual(family, ordinary, usual_slack);
    if (!check_at(usual)) return;
    for (const Distribution& tier : tiers_) {
      const Member own(Family(&tier.table()).with_data({data[0]}), ordinary, usual_slack);
      turn_to(tier, own.family, ordinary);
      Examiner(own, list_).check_machinery(Family(&tiers_.front().table()).with_data({data[0]}));
    }

    for (const Values& point : points_around(family, ordinary)) try_point(family, point);
    for (const Values& point : points_at_zero(family, ordinary)) try_point(family, point, true);
    for (const Values& row : std::span(data).subspan(1))
      try_point(family.with_data({row}), ordinary);
    if (!family.is(NESTIM_DISCRETE))
      check_contacts(family, points_on_grid(family, ordinary), list_, best.name);

    turn_to(best, family, ordinary);
    if (list_.failures().empty())
      list_.run("a fit finds a maximum", [&] { check_fit(usual, best.name, registry_); });
  }

 private:
  void turn_to(const Distribution& tier, const Family& family, const Values& parameters) {
    list_.turn_to(fmt::format("{} ({}) at {}", tier.name, name_of(tier.library().level),
                              family.in_words(parameters)));
  }

  bool check_at(const Member& member) {
    return check_member(member, list_, [&](const Member& part) {
      turn_to(tiers_.back(), part.family, part.parameters);
    });
  }

  // Parameters may be ruled out by being infeasible, or by a density of 0 everywhere. A formula
  // that is 0/0 at one value of a shape is still right at every other.
  void try_point(const Family& family, const Values& point, bool is_at_zero = false) {
    turn_to(tiers_.back(), family, point);
    std::optional<Member> member;
    list_.run("it has a density all through its domain", [&] {
      try {
        const Member found(family, point, usual_slack);
        const bool is_nan = !std::isnan(found.integral.nan_at());
        const bool has_mass = found.integral.total().value > 0;
        if (!has_mass && !is_nan) throw Infeasible("the density is 0 everywhere");
        if (!has_mass && is_at_zero)
          throw Advice(
              "log_pdf is NaN there, which is where a fit starts unless `start` says otherwise. "
              "Near 0, choose a series that has the limit's value and derivatives");
        expect(has_mass,
               "log_pdf is NaN at x = {:g}, and nowhere finite. Mend it, narrow the domain, or "
               "let it be -infinity at parameters that are not allowed",
               found.integral.nan_at());
        member = found;
      } catch (const Infeasible& refusal) {
        throw Skipped(refusal.what());
      }
    });
    if (member) check_at(*member);
  }

  std::vector<Distribution> tiers_;  // the lowest first
  const Registry& registry_;
  Checklist& list_;
};

}  // namespace

void check_family(const Family& family, const Family& baseline, const Values& parameters,
                  double slack, Checklist& list) {
  const Member member(family, parameters, slack);
  if (check_member(member, list, [](const Member& /*part*/) {}))
    Examiner(member, list).check_machinery(baseline);
}

void check_distribution(const std::string& name, std::span<const Registry> tiers, Checklist& list) {
  for (const Recipe& recipe : recipes_for(name, tiers.back())) {
    std::vector<Distribution> plain;
    std::vector<Distribution> shifted;
    for (const Registry& registry : tiers) {
      plain.push_back(registry.make_distribution(name, recipe));
      if (const auto form = plain.back().shifted()) shifted.push_back(*form);
    }

    FormChecks(plain, tiers.back(), list).run();
    if (!shifted.empty()) FormChecks(shifted, tiers.back(), list).run();
  }
}

}  // namespace nestim::check
