// What a distribution says of its ends, its domains and the rows that it cannot have.
#include <algorithm>
#include <cmath>
#include <optional>

#include <nestim/cli/check/claims.hpp>

namespace nestim::check {
namespace {

double outward(Side side) { return side == Side::lower ? -1 : 1; }
const char* name_of_side(Side side) { return side == Side::lower ? "lower" : "upper"; }
std::uint32_t tail_towards(Side side) {
  return side == Side::lower ? NESTIM_LOG_CDF : NESTIM_LOG_SF;
}

void check_beyond_end(const Member& member, Side side, double x) {
  const Family& family = member.family;
  for (std::uint32_t function = 0; function < family.function_count(); ++function) {
    const bool is_all = function != NESTIM_LOG_PDF && function != tail_towards(side);
    if (is_all && family.is_joint()) continue;  // which is the probability of the choice
    const Values found = family.row(function, x, member.parameters);
    const double due = is_all ? 0 : -infinity;
    const std::string where =
        fmt::format("{}, beyond the {} end", call_in_words(function, x), name_of_side(side));
    // Shares that add up to one do so only to rounding.
    expect(found[0] == due || std::abs(found[0] - due) < 8 * epsilon,
           "{}, the value is {:g} but should be {:g}", where, found[0], due);
    const auto is_flat = [](double slope) { return std::abs(slope) < 1e-12; };
    expect(function == NESTIM_LOG_PDF || std::all_of(found.begin() + 1, found.end(), is_flat),
           "{}, the derivatives should be 0", where);
  }
  if (family->sum != nullptr)
    expect(family.sum({member.values(1)[0], x}, {}, member.parameters).empty(),
           "`sum` has a value with x = {:g} among its rows, beyond the {} end", x,
           name_of_side(side));
}

// Between the last of the probability and the declared end, if there is one.
void check_before_end(const Member& member, Side side, double end) {
  const Family& family = member.family;
  const double last = member.integral.knot_at(side, negligible_mass).x;
  const double room = std::min(std::abs(end - last) / 2, member.spread());
  if (family.is(NESTIM_DISCRETE) || room < 1e-3 * member.spread()) return;
  const double x = last + outward(side) * room;
  const double log_density = member.log_at(NESTIM_LOG_PDF, x);
  const bool is_computed = family.declared(side).kind == NESTIM_END_FUNCTION && std::isfinite(end);
  expect(
      !(is_computed && std::isnan(log_density)),
      "log_pdf is NaN at x = {:g}, though the {} end is at {:g}. The support seems to end at {:g}",
      x, name_of_side(side), end, last);
  if (log_density != -infinity || !family.is(NESTIM_HAS_CDF)) return;
  const double tail = std::exp(member.log_at(tail_towards(side), x));
  expect(!(tail > 1e-9 + member.integral.never()),
         "{}, the probability is {:g}, but the density ends at {:g}. Declare that end, or give "
         "the tails their constant values beyond it",
         call_in_words(tail_towards(side), x), tail, last);
}

// By the power of the gap with which the density goes. Empty unless that has settled.
std::optional<Contact> contact_found(const Family& family, const Values& parameters, Side side) {
  constexpr double least_power = 0.02;
  constexpr double settled = 1e-3;
  const double end = family.end(side, parameters)[0];
  if (!std::isfinite(end)) return {};
  Values x = end == 0 ? Values{1e-30, 1e-45, 1e-60} : Values{1e-5, 1e-8, 1e-11};
  for (double& each : x) each = end - outward(side) * each * std::max(1.0, std::abs(end));
  const Values logs = family.logs(NESTIM_LOG_PDF, x, parameters);
  const auto power = [&](std::size_t i) {
    return (logs[i + 1] - logs[i]) / std::log((x[i + 1] - end) / (x[i] - end));
  };
  if (power(0) > least_power && power(1) > power(0) - settled) return Contact::zero;
  if (!(std::abs(power(1) - power(0)) < settled)) return {};
  if (power(1) < -least_power) return Contact::pole;
  return std::abs(power(1)) < settled / 100 ? std::optional(Contact::finite) : std::nullopt;
}

Contact contact_by_default(const Family& family, Side side) {
  return family.has(side, NESTIM_END_IS_MODE) ? Contact::finite : Contact::zero;
}

Contact contact_claimed(const Family& family, const Values& parameters, Side side) {
  if (family->contact == nullptr) return contact_by_default(family, side);
  return static_cast<Contact>(
      family->contact(family->context, static_cast<std::uint32_t>(side), parameters.data()));
}

const char* name_of_contact(Contact contact) {
  if (contact == Contact::pole) return "infinite";
  return contact == Contact::finite ? "finite and positive" : "zero";
}

// A family that never gives any but the default answer has said nothing.
void check_contact(const Family& family, const Values& parameters, Side side, bool is_declared) {
  std::optional<Contact> found;
  try {
    found = contact_found(family, parameters, side);
  } catch (const Infeasible&) {
    return;
  }
  const Contact claimed = contact_claimed(family, parameters, side);
  if (!found || *found == claimed) return;
  expect(!is_declared,
         "the density is {} at the {} end, but `pole_below` or `contact` says that it is {}",
         name_of_contact(*found), name_of_side(side), name_of_contact(claimed));
  if (*found == Contact::pole && family.declared(side).kind != NESTIM_END_CONSTANT)
    throw Advice(fmt::format(
        "the density is infinite at the {} end, so the likelihood has a pole where that end meets "
        "a value. Tell the search so with {}`contact`",
        name_of_side(side), side == Side::lower ? "`pole_below` or " : ""));
}

}  // namespace

void check_ends(const Member& member) {
  const Family& family = member.family;
  const bool is_discrete = family.is(NESTIM_DISCRETE);
  for (const Side side : both_sides) {
    const double end = family.end(side, member.parameters)[0];
    check_before_end(member, side, end);
    if (std::isinf(end)) continue;
    for (const double gap : {0.01 * member.spread(), 3 * member.spread()}) {
      const double x = outward(side) * end + gap;
      check_beyond_end(member, side, outward(side) * (is_discrete ? std::ceil(x) : x));
    }
    if (!family.has(side, NESTIM_END_CLOSED)) continue;
    const double on_end = member.log_at(NESTIM_LOG_PDF, end);
    const bool must_be_finite =
        !is_discrete && contact_found(family, member.parameters, side) == Contact::finite;
    expect(must_be_finite ? std::isfinite(on_end) : !std::isnan(on_end),
           "the {} end is declared closed, but log_pdf is {:g} there, at x = {:g}",
           name_of_side(side), on_end, end);
  }
}

void check_modes(const Member& member) {
  for (const Side side : both_sides) {
    if (!member.family.has(side, NESTIM_END_IS_MODE)) continue;
    Values shares = even_shares(block_rows);
    shares.insert(shares.begin(), {1e-6, 1e-4});
    if (side == Side::upper)
      for (double& share : shares) share = 1 - share;
    const Values x = member.integral.quantiles(shares);
    const Values logs = member.family.logs(NESTIM_LOG_PDF, x, member.parameters);
    const double end = member.family.end(side, member.parameters)[0];
    for (std::size_t i = 1; i < x.size(); ++i) {
      if (x[i - 1] == end && member.family.has(side, NESTIM_END_IS_ATOM)) continue;
      expect(!(logs[i] > logs[i - 1] + member.slack * 1e-11),
             "the density rises away from the {} end, from {:.7g} at x = {:g} to {:.7g} at x = "
             "{:g}. `falling` and `as_mode` must hold whatever the parameters",
             name_of_side(side), std::exp(logs[i - 1]), x[i - 1], std::exp(logs[i]), x[i]);
    }
  }
}

void check_contacts(const Family& family, const std::vector<Values>& points, Checklist& list,
                    std::string_view name) {
  for (const Side side : both_sides) {
    if (family.declared(side).kind == NESTIM_END_NONE) continue;
    const bool is_declared = std::ranges::any_of(points, [&](const Values& at) {
      return contact_claimed(family, at, side) != contact_by_default(family, side);
    });
    list.run("the density meets its ends as declared", [&] {
      for (const Values& point : points) {
        list.turn_to(fmt::format("{} at {}", name, family.in_words(point)));
        check_contact(family, point, side, is_declared);
      }
    });
  }
}

void check_domains(const Member& member) {
  const double x = member.values(1)[0];
  for (std::size_t k = 0; k < member.parameters.size(); ++k) {
    const nestim_parameter& domain = member.family->parameters[k];
    for (const double wrong : {domain.lower - 0.5, domain.upper + 0.5}) {
      if (std::isinf(wrong)) continue;
      Values parameters = member.parameters;
      parameters[k] = wrong;
      try {
        const double found = member.family.log_at(NESTIM_LOG_PDF, x, parameters);
        expect(!std::isfinite(found), "{}, it answers {:g} though {} = {:g} is outside its domain",
               call_in_words(NESTIM_LOG_PDF, x), found, domain.name, wrong);
      } catch (const Infeasible&) {
        continue;
      }
    }
  }
}

void check_objections(const Member& member) {
  const auto [family, x] = member.specimen(block_rows);
  for (std::size_t row = 0; row < x.size(); ++row)
    if (const char* why = family->objection(family->context, x[row], family.data(row).data()))
      fail("x = {:g} has a log-density of {:g}, but `objection` says: {}", x[row],
           family.logs(NESTIM_LOG_PDF, x, member.parameters)[row], why);
}

}  // namespace nestim::check
