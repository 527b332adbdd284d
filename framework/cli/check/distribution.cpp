#include <algorithm>
#include <array>
#include <cmath>

#include <nestim/cli/check/integral.hpp>
#include <nestim/cli/check/kinds.hpp>
#include <nestim/cli/check/recovery.hpp>
#include <nestim/support/error.hpp>

namespace nestim::check {
namespace {

constexpr std::array function_names{"log_pdf", "log_cdf", "log_sf"};
constexpr double quadrature_error = 2e-5;

std::string call_in_words(std::uint32_t function, double x) {
  return fmt::format("for {} at x = {:g}", function_names[function], x);
}

nestim_sample described(const Values& x) {
  const auto [least, most] = std::ranges::minmax(x);
  nestim_sample sample{x.size(), x.data(), nullptr, static_cast<double>(x.size()), least, most};
  const auto moment = [&](int power) {
    double sum = 0;
    for (const double value : x) sum += std::pow(value - sample.mean, power);
    return sum / sample.units;
  };
  sample.mean = moment(1);
  sample.sd = std::sqrt(moment(2));
  sample.skewness = moment(3) / std::pow(sample.sd, 3);
  return sample;
}

// Every set of a few parameters. Of many, which have too many sets, each alone and all together.
std::vector<std::uint32_t> varying_masks(std::size_t count) {
  constexpr std::size_t few = 8;
  std::vector<std::uint32_t> masks{~0U >> (NESTIM_MAX_PARAMETERS - count)};
  for (std::uint32_t mask = 1; mask != 0 && mask < masks[0]; mask += count <= few ? 1 : mask)
    masks.push_back(mask);
  return masks;
}

struct FamilyChecks {
  const Family& family;
  const Family& baseline;
  const Values& parameters;
  double slack;
  Integral integral{family, parameters};
  Ruler ruler{family.names(), family.units(parameters)};
  std::uint32_t functions = (family->flags & NESTIM_HAS_CDF) != 0 ? 3 : 1;

  Values sample(std::size_t count) const { return integral.quantiles(draws(count, 1)); }

  void derivatives() const {
    for (const double x : sample(12)) {
      for (std::uint32_t function = 0; function < functions; ++function) {
        const auto columns = [&](const Values& at) { return family.row(function, x, at); };
        ruler.expect_close(columns(parameters), differenced(columns, parameters, ruler.units),
                           slack * 1e-7, call_in_words(function, x));
      }
    }
  }

  void derivatives_in_x() const {
    if (family->log_pdf_in_x == nullptr)
      throw Skipped("it has no log_pdf_in_x, and cannot be a prior");
    for (const double p : {0.05, 0.3, 0.6, 0.95}) {
      const Values near = integral.quantiles({p, p + 0.04});
      const Ruler in_x{{"x"}, {near[1] - near[0]}};
      const auto columns = [&](const Values& at) {
        Values row = family.in_x(at[0], parameters);
        row[0] = family.row(NESTIM_LOG_PDF, at[0], parameters)[0];
        return row;
      };
      in_x.expect_close(family.in_x(near[0], parameters),
                        differenced(columns, {near[0]}, in_x.units), slack * 1e-7,
                        call_in_words(NESTIM_LOG_PDF, near[0]));
    }
  }

  void end_derivatives() const {
    for (const Side side : {Side::lower, Side::upper}) {
      const auto columns = [&](const Values& at) { return family.end(side, at); };
      const Values found = columns(parameters);
      if (found.size() == 1 || std::isinf(found[0])) continue;
      ruler.expect_close(found, differenced(columns, parameters, ruler.units), slack * 1e-7,
                         side == Side::lower ? "for the lower end" : "for the upper end");
    }
  }

  void tails() const {
    if (functions == 1) throw Skipped("it has no log_cdf or log_sf");
    for (const double p : {0.001, 0.1, 0.3, 0.5, 0.7, 0.9, 0.999}) {
      const double x = integral.quantiles({p})[0];
      for (const std::uint32_t function : {NESTIM_LOG_SF, NESTIM_LOG_CDF}) {
        const double found = std::exp(family.row(function, x, parameters)[0]);
        const double area = integral.total() * (function == NESTIM_LOG_CDF ? p : 1 - p);
        expect(std::abs(found - area) < quadrature_error,
               "{}, the probability is {:.7g} but the density gives {:.7g}",
               call_in_words(function, x), found, area);
      }
    }
  }

  void quantiles() const {
    if (family->quantile == nullptr) throw Skipped("it has no quantile");
    for (const double p : {1e-4, 0.01, 0.2, 0.5, 0.7, 0.99}) {
      const double x = family.quantiles({p}, uniform(parameters))[0];
      const double due = integral.quantiles({p})[0];
      const bool agrees =
          functions == 1
              ? std::abs(x - due) < 1e-3 * (1 + std::abs(due))
              : std::isfinite(x) && std::abs(family.row(NESTIM_LOG_CDF, x, parameters)[0] -
                                             std::log(p)) < slack * 1e-10;
      expect(agrees,
             "quantile({:g}) is {:.9g}, which the cdf does not map back; the density gives {:.6g}",
             p, x, due);
    }
  }

  void blocks() const {
    const Values x = sample(block_rows);
    for (std::uint32_t function = 0; function < functions; ++function) {
      for (std::size_t count = 1; count <= block_rows; ++count) {
        const Values head(x.data(), x.data() + count);
        const auto found =
            family.rows(function, head, uniform(parameters), static_cast<unsigned>(count % 3));
        for (const std::size_t row : {count / 2, count - 1})
          ruler.expect_close(
              found[row], baseline.row(function, x[row], parameters), slack * 1e-11,
              fmt::format("{}, row {} of {}", call_in_words(function, x[row]), row + 1, count));
      }
    }
  }

  void sums() const {
    if (family->sum == nullptr) return;
    const Values x = sample(block_rows + 2);
    const Values weights = draws(x.size(), 2);
    Values plain;
    Values weighted;
    for (std::size_t count = 1; count <= x.size(); ++count) {
      const Values head(x.data(), x.data() + count);
      const Values last = baseline.row(NESTIM_LOG_PDF, head.back(), parameters);
      add(plain, 1, last);
      add(weighted, weights[count - 1], last);
      ruler.expect_close(family.sum(head, {}, parameters, static_cast<unsigned>(count % 3)), plain,
                         slack * 1e-12, fmt::format("for the sum of {} rows", count));
      ruler.expect_close(family.sum(head, weights, parameters), weighted, slack * 1e-12,
                         fmt::format("for the weighted sum of {} rows", count));
    }
  }

  // Each value moves by part of the way to a smaller one in the domain, so x stays above a shift.
  void varying() const {
    const Values x = sample(11);
    const double width =
        family.end(Side::upper, parameters)[0] - family.end(Side::lower, parameters)[0];
    for (const std::uint32_t mask : varying_masks(parameters.size())) {
      auto columns = uniform(parameters);
      std::vector<Values> by_row(x.size(), parameters);
      for (std::size_t k = 0; k < columns.size(); ++k) {
        if ((mask >> k & 1U) == 0) continue;
        const double room = std::min({1.0, parameters[k] - family->parameters[k].lower, width}) / 2;
        columns[k] = draws(x.size(), 4 + mask);
        for (std::size_t row = 0; row < x.size(); ++row)
          columns[k][row] = by_row[row][k] -= room * columns[k][row];
      }
      for (std::uint32_t function = 0; function < functions; ++function) {
        const auto found = family.rows(function, x, columns);
        for (std::size_t row = 0; row < x.size(); ++row) {
          const Values alone = family.row(function, x[row], by_row[row]);
          if (alone[0] == -infinity && found[row][0] == -infinity)
            continue;  // an end has moved past x
          ruler.expect_close(found[row], alone, slack * 1e-11, call_in_words(function, x[row]));
        }
      }
      if (family->quantile != nullptr) varying_quantiles(columns, by_row);
    }
  }

  void varying_quantiles(const std::vector<Values>& columns,
                         const std::vector<Values>& by_row) const {
    const Values p = draws(by_row.size(), 3);
    const Values x = family.quantiles(p, columns);
    for (std::size_t row = 0; row < p.size(); ++row) {
      const double alone = family.quantiles({p[row]}, uniform(by_row[row]))[0];
      expect(std::abs(x[row] - alone) < slack * 1e-11 * (1 + std::abs(alone)),
             "quantile({:g}) is {} among other rows and {} alone", p[row], x[row], alone);
    }
  }

  void condensed() const {
    const Values x = sample(37);
    const nestim_sample rows = described(x);
    nestim_condensed pair{};
    const nestim_status status = family->condense(family->context, &rows, &pair);
    expect(status == NESTIM_OK, "`condense` answers with status {}", status);
    Values all;
    Values few;
    for (const double value : x) add(all, 1, family.row(NESTIM_LOG_PDF, value, parameters));
    for (const double value : {pair.low, pair.high})
      add(few, rows.units / 2, family.row(NESTIM_LOG_PDF, value, parameters));
    few[0] += rows.units * pair.constant;
    ruler.expect_close(few, all, slack * 1e-11, "for the two values that `condense` gives");
  }

  void closed_forms() const {
    if (family->conditional == nullptr) return;
    for (std::uint32_t k = 0; k < parameters.size(); ++k) {
      const double slope = slope_at_closed_form(family, parameters, k, sample(37), {});
      const bool declared = (family->conditional_mask >> k & 1U) != 0;
      expect(declared != std::isnan(slope), "conditional_mask is wrong about {}",
             ruler.variables[k]);
      expect(!declared || slope < slack * 1e-11, "the slope in {} is {:g} at its closed form",
             ruler.variables[k], slope);
      if (functions == 1) continue;
      const double censored = slope_at_closed_form(family, parameters, k, sample(37), sample(5));
      expect(std::isnan(censored) || censored < slack * 1e-11,
             "with censored rows, the slope in {} is {:g} at its closed form", ruler.variables[k],
             censored);
    }
  }
};

std::string point_in_words(const Family& family, const Values& parameters) {
  std::string words;
  for (std::size_t k = 0; k < parameters.size(); ++k)
    words +=
        fmt::format("{}{} = {:g}", k == 0 ? "" : ", ", family->parameters[k].name, parameters[k]);
  return words;
}

}  // namespace

double slope_at_closed_form(const Family& family, Values parameters, std::uint32_t k,
                            const Values& x, const Values& censored) {
  const Values weights = draws(x.size(), 5);
  const nestim_block exact{x.size(), x.data(), weights.data()};
  const nestim_block survivors{censored.size(), censored.data()};
  const nestim_status status =
      family->conditional(family->context, k, &exact, &survivors, parameters.data());
  if (status == NESTIM_UNSUPPORTED) return not_a_number;
  expect(status == NESTIM_OK, "`conditional` answers with status {}", status);
  Values totals;
  for (std::size_t row = 0; row < x.size(); ++row)
    add(totals, weights[row], family.row(NESTIM_LOG_PDF, x[row], parameters));
  for (const double value : censored) add(totals, 1, family.row(NESTIM_LOG_SF, value, parameters));
  const double slope = std::abs(totals[1 + k] * family.units(parameters)[k]);
  expect(!std::isnan(slope), "the likelihood has no slope at the closed form");
  return slope;
}

void check_family(const Family& family, const Family& baseline, const Values& parameters,
                  double slack, Checklist& list) {
  const FamilyChecks checks{family, baseline, parameters, slack};
  list.run("the density integrates to one", [&] {
    const double total = checks.integral.total();
    expect(std::abs(total - 1) < quadrature_error, "exp(log_pdf) integrates to {:.7g}", total);
  });
  list.run("derivatives match differences", [&] {
    checks.derivatives();
    checks.end_derivatives();
  });
  list.run("derivatives in x match differences", [&] { checks.derivatives_in_x(); });
  list.run("the cdf and survival agree with the density", [&] { checks.tails(); });
  list.run("quantiles invert the cdf", [&] { checks.quantiles(); });
  list.run("every block length and CPU level agrees", [&] {
    checks.blocks();
    checks.sums();
  });
  list.run("parameters may vary by row", [&] { checks.varying(); });
  if (family->conditional != nullptr)
    list.run("closed forms are stationary", [&] { checks.closed_forms(); });
  if (family->condense != nullptr)
    list.run("two values stand in for a sample", [&] { checks.condensed(); });
}

// A plugin that is made from others is checked with the first bundled parts that it takes. If it
// takes none, the empty recipe brings out its own reason.
static Recipe recipe_for(const std::string& name, const Registry& registry) {
  constexpr std::size_t most_parts = 3;
  for (std::size_t count = 0; count <= most_parts; ++count) {
    for (const char* part : {"normal", "weibull"}) {
      try {
        Recipe recipe;
        if (count > 0) recipe.parts.assign(count, registry.distribution(part));
        registry.make_distribution(name, recipe);
        return recipe;
      } catch (const Error&) {
        continue;
      }
    }
  }
  return {};
}

static void check_form(const std::string& name, const Recipe& recipe,
                       std::span<const Registry> tiers, Checklist& list) {
  // A formula that loses two digits to cancellation is not wrong.
  constexpr double slack = 100;
  const Distribution lowest = tiers.front().make_distribution(name, recipe);
  const Family baseline(&lowest.table());
  for (const double size : {1.6, 2.9}) {
    const Values truth = typical_parameters(baseline, size);
    for (const Registry& registry : tiers) {
      const Distribution plugin = registry.make_distribution(name, recipe);
      list.turn_to(fmt::format("{} ({}) at {}", name, name_of(plugin.library().level),
                               point_in_words(baseline, truth)));
      check_family(Family(&plugin.table()), baseline, truth, slack, list);
    }
    list.run("simulated parameters are recovered", [&] {
      if (!recipe.parts.empty()) throw Skipped("a plan cannot give it its parts");
      Table data;
      data.add("y", Integral(baseline, truth).quantiles(even_shares(2000)));
      const Fit fit = fit_model(fmt::format("distribution = '{}'", name), data, tiers.back());
      expect_recovered(fit, truth, baseline.units(truth));
    });
  }
}

void check_distribution(const std::string& name, std::span<const Registry> tiers, Checklist& list) {
  const Recipe recipe = recipe_for(name, tiers.front());
  check_form(name, recipe, tiers, list);
  if (tiers.back().make_distribution(name, recipe).shifted())
    check_form(std::string(shift_prefix) + name, recipe, tiers, list);
}

}  // namespace nestim::check
