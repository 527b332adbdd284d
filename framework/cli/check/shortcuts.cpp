// The members that spare a search its work: starts, closed forms and sufficient statistics.
#include <algorithm>
#include <cmath>
#include <numeric>

#include <nestim/cli/check/claims.hpp>

namespace nestim::check {
namespace {

constexpr std::size_t small_sample = 37;

bool is_inside(double value, const nestim_parameter& domain) {
  return value > domain.lower && value < domain.upper;
}

void check_start(const Specimen& specimen, const Values& guess, std::uint32_t index) {
  const auto& [family, x] = specimen;
  const std::string which =
      fmt::format("for {} values from {:g} to {:g}, start {} is {}", x.size(), x.front(), x.back(),
                  index + 1, family.ruler(guess).in_words(guess));
  for (std::size_t k = 0; k < guess.size(); ++k)
    expect(is_inside(guess[k], family->parameters[k]), "{}. That is outside the domain of {}",
           which, family->parameters[k].name);
  try {
    const Values logs = family.logs(NESTIM_LOG_PDF, x, guess);
    for (std::size_t row = 0; row < x.size(); ++row)
      expect(
          std::isfinite(logs[row]),
          "{}. There log_pdf is {:g} at x = {:g}, and a start must have all values in its support",
          which, logs[row], x[row]);
  } catch (const Infeasible&) {
    fail("{}. That is infeasible", which);
  }
}

// The weighted mean of what the rows suggest.
double mean_suggestion(const Member& member, const nestim_parameter& domain) {
  const auto [family, x] = member.specimen(4 * block_rows);
  const Block block(family, x, {});
  Values values(x.size(), not_a_number);
  Values weights = values;
  block.require(family->suggest(family->context, &block, values.data(), weights.data()), "suggest");
  for (std::size_t row = 0; row < x.size(); ++row)
    expect(is_inside(values[row], domain) && weights[row] >= 0 && weights[row] < infinity,
           "x = {:g} suggests {} = {:g}, with a weight of {:g}. The value must be inside the "
           "domain, and the weight finite and not negative",
           x[row], domain.name, values[row], weights[row]);
  return std::inner_product(values.begin(), values.end(), weights.begin(), 0.0) /
         std::accumulate(weights.begin(), weights.end(), 0.0);
}

// False if the family has no closed form for it.
bool check_closed_form(const Member& member, std::uint32_t k, const Specimen& exact,
                       const Specimen& censored) {
  const Family& family = member.family;
  const Values weights = draws(exact.x.size(), 5);
  Block exact_rows(exact.family, exact.x, {});
  exact_rows.weights = weights.data();
  const Block censored_rows(censored.family, censored.x, {});
  Values best = member.parameters;
  const nestim_status status =
      family->conditional(family->context, k, &exact_rows, &censored_rows, best.data());
  if (status == NESTIM_UNSUPPORTED) return false;
  if (status == NESTIM_INFEASIBLE) return true;  // the best value may be on the domain's edge
  require(status, "conditional");

  const auto likelihood = [&](double value) {
    Values at = best;
    at[k] = value;
    const Values logs = exact.family.logs(NESTIM_LOG_PDF, exact.x, at);
    const Values tails = censored.family.logs(NESTIM_LOG_SF, censored.x, at);
    return std::inner_product(logs.begin(), logs.end(), weights.begin(),
                              std::accumulate(tails.begin(), tails.end(), 0.0));
  };
  // A maximum need not be stationary: it may lie on a kink, or where an end meets a value.
  const double step = 1e-5 * family.units(best)[k];
  const double here = likelihood(best[k]);
  const double below = likelihood(best[k] - step);
  const double above = likelihood(best[k] + step);
  const bool is_on_open_end = here == -infinity && std::isfinite(below) != std::isfinite(above);
  const double gain = std::fmax(below, above) - here;
  expect(is_on_open_end || gain < member.slack * 1e-14 * (1 + std::abs(here)),
         "{} censored rows, `conditional` gives {} = {:.9g}, but the likelihood of the weighted "
         "rows is higher {} it",
         censored.x.empty() ? "without" : "with", family->parameters[k].name, best[k],
         below > above ? "below" : "above");
  return true;
}

}  // namespace

void check_starts(const Member& member) {
  constexpr std::uint32_t most_starts = 1000;
  const Specimen specimen = member.specimen(block_rows);
  const Family& family = specimen.family;
  const Block block(family, specimen.x, {});
  const nestim_sample sample = block.described();
  if (sample.sd == 0) return;
  const bool is_shifted = family->parameters[0].role == NESTIM_SHIFT;
  for (std::uint32_t index = 0; index < most_starts; ++index) {
    Values guess(member.parameters.size(), not_a_number);
    if (is_shifted) guess[0] = member.parameters[0];
    const nestim_status status = family->start(family->context, &sample, index, guess.data());
    if (status == NESTIM_UNSUPPORTED) return;
    require(status, "start");
    expect(!is_shifted || guess[0] == member.parameters[0],
           "`start` moves the shift to {:g}, and must keep it", guess[0]);
    check_start(specimen, guess, index);
  }
  fail("`start` has {} guesses and no end. Past the last it must answer NESTIM_UNSUPPORTED",
       most_starts);
}

void check_suggestions(const Member& member) {
  const std::size_t k = member.family->parameters[0].role == NESTIM_SHIFT ? 1 : 0;
  const nestim_parameter& domain = member.family->parameters[k];
  const double here = mean_suggestion(member, domain);
  Values shares(member.parameters.size());
  shares[k] = 5;
  const Member lower(member.family, member.nudged(shares), member.slack);
  if (!(lower.integral.total().value > 0)) return;
  const double there = mean_suggestion(lower, domain);
  expect(!(there > here),
         "rows suggest {0} = {1:g} on average, and rows with {0} = {2:g} suggest more, {3:g}. They "
         "must suggest the first parameter that is not a shift",
         domain.name, here, lower.parameters[k], there);
}

void check_closed_forms(const Member& member) {
  const Family& family = member.family;
  const Specimen exact = member.specimen(small_sample);
  Specimen censored = member.specimen(5);
  // Nothing survives the highest value of a bounded count.
  if (family.is(NESTIM_DISCRETE))
    for (double& x : censored.x) --x;
  for (std::uint32_t k = 0; k < member.parameters.size(); ++k) {
    if ((family->conditional_mask >> k & 1U) == 0) continue;
    expect(check_closed_form(member, k, exact, {family, {}}),
           "conditional_mask names {}, which `conditional` does not serve",
           member.ruler.variables[k]);
    if (family.is(NESTIM_HAS_CDF)) check_closed_form(member, k, exact, censored);
  }
}

void check_condensed(const Member& member) {
  const auto [family, x] = member.specimen(small_sample);
  const Block block(family, x, {});
  const nestim_sample sample = block.described();
  nestim_condensed pair{};
  const nestim_status status = family->condense(family->context, &sample, &pair);
  if (status == NESTIM_UNSUPPORTED) return;
  require(status, "condense");
  for (const Values& at : {member.parameters, member.nudged(draws(member.parameters.size(), 6))}) {
    Values all;
    Values few;
    for (const Values& row : family.rows(NESTIM_LOG_PDF, x, uniform(at))) add(all, 1, row);
    for (const Values& row : family.rows(NESTIM_LOG_PDF, {pair.low, pair.high}, uniform(at)))
      add(few, sample.units / 2, row);
    few[0] += sample.units * pair.constant;
    member.ruler.expect_close(
        few, all, member.slack * 1e-11,
        fmt::format("for the two values that `condense` gives, at {}", member.ruler.in_words(at)));
  }
}

}  // namespace nestim::check
