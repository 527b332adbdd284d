// The density's total, and the members that must agree with its integral.
#include <algorithm>
#include <cmath>

#include <nestim/cli/check/claims.hpp>
#include <nestim/support/random.hpp>

namespace nestim::check {
namespace {

constexpr double probability_tolerance = 1e-7;  // relative, before the slack
constexpr double unresolved = 0.01;             // a relative error at which an integral says little

bool is_about(double found, double due) { return std::abs(found - due) < 1e-4 * std::abs(due); }

std::string cause_of_total(const Member& member) {
  const auto& [family, parameters, slack, integral, ruler] = member;
  const double total = integral.total().value;
  for (std::size_t k = 0; k < parameters.size(); ++k)
    for (const double sign : {-1, 1})
      if (is_about(total, std::pow(parameters[k], -sign)))
        return fmt::format("It seems to lack the term {} log({})", sign < 0 ? '-' : '+',
                           ruler.variables[k]);
  if (total < 1 && !std::isnan(integral.nan_at()))
    return fmt::format("It is NaN at x = {:g}. Mend that, or declare a narrower support or domain",
                       integral.nan_at());
  if (total == 0) return "Its formula may overflow";
  return fmt::format(
      "Adding {:.7g} would mend it here. Look for a missing term, a wrong end of the support, or "
      "a domain that is too wide{}",
      -std::log(total),
      family.is(NESTIM_DISCRETE) ? "; an end is left out unless it is closed"
                                 : "; a mass function must be declared discrete");
}

std::string cause_of_tail(const Knot& knot, Side side, double found) {
  const double due = knot.tail(side).value;
  if (is_about(found, knot.tail(side == Side::lower ? Side::upper : Side::lower).value))
    return "That is the other tail";
  if (knot.own > 0 && is_about(std::abs(found - due), knot.own))
    return "The cdf is P(X <= x), and the survival P(X > x)";
  return "Its formula is not the integral of the density";
}

struct Mismatch {
  const Knot& knot;
  Side side;
  double found;

  std::string in_words() const {
    return fmt::format("{}, the probability is {:.7g} but the density gives {:.7g}",
                       call_in_words(side == Side::lower ? NESTIM_LOG_CDF : NESTIM_LOG_SF, knot.x),
                       found, knot.tail(side).value);
  }
};

// The tails that differ from their integrals, at knots so far out.
std::vector<Mismatch> mismatches_at(const Member& member, std::initializer_list<double> shares) {
  if (!member.family.is(NESTIM_HAS_CDF)) throw Skipped("it has no log_cdf or log_sf");
  std::vector<Mismatch> mismatches;
  for (const double share : shares) {
    for (const Side end : both_sides) {
      const Knot& knot = member.integral.knot_at(end, share);
      for (const Side side : both_sides) {
        const auto [due, error] = knot.tail(side);
        if (!(error < unresolved * due)) continue;
        const double found =
            std::exp(member.log_at(side == Side::lower ? NESTIM_LOG_CDF : NESTIM_LOG_SF, knot.x));
        if (!(std::abs(found - due) < member.slack * probability_tolerance * due + error))
          mismatches.push_back({knot, side, found});
      }
    }
  }
  return mismatches;
}

// Whether it is only the rounding of 1, where no data are likely to lie: very far out in a heavy
// tail, or very near an end.
bool is_harmless(const Member& member, const Mismatch& mismatch) {
  constexpr double remote = 1e4;  // in spreads, or parts of one
  const auto& [knot, side, found] = mismatch;
  const double middle = member.integral.quantiles({0.5})[0];
  const double last = member.integral.knot_at(side, negligible_mass).x;
  return std::abs(found - knot.tail(side).value) < 100 * epsilon &&
         (std::abs(knot.x - middle) > remote * member.spread() ||
          std::abs(knot.x - last) < member.spread() / remote);
}

void compare_quantile(const Member& member, const Knot& knot, Side side) {
  const auto [tail, error] = knot.tail(side);
  const double allowed =
      member.slack * probability_tolerance * tail + error + (side == Side::upper ? 4 * epsilon : 0);
  if (!(allowed < unresolved * (knot.own > 0 ? knot.own : tail))) return;
  const double p = (side == Side::lower ? tail : 1 - tail) - knot.own / 2;
  const double x = member.family.quantiles({p}, uniform(member.parameters))[0];
  const double density = std::exp(member.log_at(NESTIM_LOG_PDF, knot.x));
  expect(knot.own > 0 ? x == knot.x
         : std::abs(x - knot.x) *
                 density<allowed, "quantile({:.9g}) is {:.9g}, but the density gives {:.9g}{}", p,
                         x, knot.x, knot.own> 0
             ? ", the least x whose cdf reaches that probability"
             : "");
}

Values drawn(const Family& family, const std::vector<Values>& parameters, std::size_t count) {
  RandomStream stream(1);
  const nestim_random random{sizeof(nestim_random), &stream,
                             [](void* context, double* values, std::size_t wanted) {
                               static_cast<RandomStream*>(context)->fill({values, wanted});
                             }};
  const Values unused(count);
  const Block block(family, unused, parameters);
  Values x(count, not_a_number);
  block.require(family->draw(family->context, &block, &random, x.data()), "draw");
  expect(std::ranges::none_of(x, [](double value) { return std::isnan(value); }),
         "a value that it draws is NaN");
  return x;
}

// Kolmogorov's test, which a right method fails once in a million seeds.
void compare_draws(const Member& member, Values x, std::string_view which) {
  const auto count = static_cast<double>(x.size());
  const double allowed = 2.7 / std::sqrt(count);
  std::ranges::sort(x);
  for (const Knot& knot : member.integral.knots()) {
    const double share =
        static_cast<double>(std::ranges::upper_bound(x, knot.x) - x.begin()) / count;
    expect(std::abs(share - knot.below.value) < allowed + knot.below.error,
           "a share of {:.3f} of {} {} is at most {:.6g}, but the density gives {:.3f}", share,
           x.size(), which, knot.x, knot.below.value);
  }
}

}  // namespace

void check_total(const Member& member) {
  const auto [total, error] = member.integral.total();
  if (!(std::abs(total - 1) < member.slack * probability_tolerance + error))
    fail("exp(log_pdf) {} to {:.7g}. {}", member.family.is(NESTIM_DISCRETE) ? "sums" : "integrates",
         total, cause_of_total(member));
  if (error > unresolved) throw Skipped("too much of it lies where rounding or overflow hides it");
}

void check_choices(const Member& member) {
  const Family& family = member.family;
  for (const double x : member.values(8)) {
    for (std::uint32_t function = 0; function < family.function_count(); ++function) {
      double sum = 0;
      for (std::uint32_t choice = 0; choice < family->choice_count; ++choice)
        sum += std::exp(family.with_choice(choice).log_at(function, x, member.parameters));
      const double whole = std::exp(member.log_at(function, x));
      expect(std::abs(sum - whole) <= member.slack * probability_tolerance * whole,
             "{}, the choices add up to {:.7g}, but any choice gives {:.7g}. The functions of one "
             "choice are joint with it, not conditional on it",
             call_in_words(function, x), sum, whole);
    }
  }
}

void check_tails(const Member& member) {
  for (const Mismatch& each : mismatches_at(member, {0.45, 0.25, 0.1, 0.01}))
    fail("{}. {}", each.in_words(), cause_of_tail(each.knot, each.side, each.found));
}

void check_far_tails(const Member& member) {
  const auto mismatches = mismatches_at(member, {1e-4, 1e-7, 1e-10, 1e-13, 1e-17, 1e-22, 1e-30});
  const auto explained = [](const Mismatch& mismatch) {
    const bool is_lower = mismatch.side == Side::lower;
    return fmt::format(
        "{}. Digits are lost there, as in log(1 - {}), so a value that is censored there gets a "
        "wrong likelihood. Give {} a formula of its own, with log1p, expm1, log1mexp, erfc or "
        "log_ndtr where terms cancel",
        mismatch.in_words(), is_lower ? "survival" : "cdf", is_lower ? "log_cdf" : "log_sf");
  };
  for (const Mismatch& each : mismatches)
    if (!is_harmless(member, each)) fail("{}", explained(each));
  if (!mismatches.empty()) throw Advice(explained(mismatches.front()));
}

void check_quantiles(const Member& member) {
  for (const double share : {0.45, 0.2, 0.01, 1e-4, 1e-6})
    for (const Side side : both_sides)
      compare_quantile(member, member.integral.knot_at(side, share), side);
}

void check_draws(const Member& member) {
  constexpr std::size_t count = 8000;
  auto columns = uniform(member.parameters);
  const Values x = drawn(member.family, columns, count);
  compare_draws(member, x, "draws");
  expect(x == drawn(member.family, columns, count),
         "the same random numbers give other values. It may use only those of the host");

  // Every other row has parameters that are far off.
  const Values others = member.nudged(Values(columns.size(), 6));
  for (std::size_t k = 0; k < columns.size(); ++k) {
    columns[k].resize(count, member.parameters[k]);
    for (std::size_t row = 0; row < count; row += 2) columns[k][row] = others[k];
  }
  Values own;
  try {
    const Values mixed = drawn(member.family, columns, count);
    for (std::size_t row = 1; row < count; row += 2) own.push_back(mixed[row]);
  } catch (const Infeasible&) {
    return;
  }
  compare_draws(member, own, "draws among rows with other parameters");
}

}  // namespace nestim::check
