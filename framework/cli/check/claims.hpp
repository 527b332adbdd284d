// What a distribution claims. Each function throws if its claim does not hold at the point.
#pragma once

#include <nestim/cli/check/integral.hpp>

namespace nestim::check {

// Values, and the family with the data of their rows.
struct Specimen {
  Family family;
  Values x;

  double log_likelihood(const Values& parameters) const;
};

// One distribution of a family.
struct Member {
  // `slack` multiplies the tolerances for rounding.
  Member(Family of, Values at, double slack_factor);

  // At random, and the same at each call.
  Values values(std::size_t count) const { return integral.quantiles(draws(count, 1)); }
  // Without noise, and with the choices that go with the values.
  Specimen specimen(std::size_t count) const;
  Member with_choice(std::uint32_t choice) const;
  // Each parameter lowered by that share of a small step.
  Values nudged(const Values& shares) const;
  // The width of the middle of the distribution; a whole number if it is discrete.
  double spread() const;
  double log_at(std::uint32_t function, double x) const {
    return family.log_at(function, x, parameters);
  }

  Family family;
  Values parameters;
  double slack;
  Integral integral;
  Ruler ruler;
};

// "for log_sf at x = 2"
std::string call_in_words(std::uint32_t function, double x);

// probabilities.cpp
void check_total(const Member& member);
void check_choices(const Member& member);
void check_tails(const Member& member);
void check_far_tails(const Member& member);
void check_quantiles(const Member& member);
void check_draws(const Member& member);

// derivatives.cpp
void check_derivatives(const Member& member);
void check_derivatives_in_x(const Member& member);
void check_penalty(const Member& member);

// support.cpp
void check_ends(const Member& member);
void check_modes(const Member& member);
void check_contacts(const Family& family, const std::vector<Values>& points, Checklist& list,
                    std::string_view name);
void check_domains(const Member& member);
void check_objections(const Member& member);

// symmetries.cpp
void check_locations(const Member& member);
void check_scales(const Member& member);
void check_components(const Member& member);

// blocks.cpp
void check_blocks(const Member& member, const Family& baseline);
void check_varying_parameters(const Member& member);
void check_varying_data(const Member& member);

// shortcuts.cpp
void check_starts(const Member& member);
void check_suggestions(const Member& member);
void check_closed_forms(const Member& member);
void check_condensed(const Member& member);

}  // namespace nestim::check
