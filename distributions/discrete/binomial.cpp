// Johnson, Kemp and Kotz (2005), Univariate Discrete Distributions, chapter 3.
#include <nestim/sdk/incomplete_beta.hpp>

#include "counts.hpp"

namespace nestim {
namespace {

struct Binomial {
  static constexpr auto name = "binomial";
  static constexpr auto summary = "binomial: the successes among a number of trials";
  static constexpr auto support = Support::counts;
  static constexpr std::array parameters{proportion("probability")};
  static constexpr std::array closed_domain{true};
  static constexpr std::array data{DataColumn{"trials", 1}};

  static const char* objection(double x, double trials) {
    if (!(trials >= 0 && trials - floor(trials) == 0))
      return "The trials are not a whole number of 0 or more";
    return x > trials ? "There are more successes than trials" : nullptr;
  }

  static auto log_pdf(auto x, auto probability, auto trials) {
    const auto of_one = [&] { return log(select(x > 0.0, probability, 1 - probability)); };
    // Successes and failures are two Poisson counts, given their sum.
    const auto of_many = [&] {
      return log_poisson(x, trials * probability) +
             log_poisson(trials - x, trials * (1 - probability)) -
             PoissonPeak::at(value_of(trials));
    };
    return select(x > trials, -infinity, choose(trials == 1.0, of_one, of_many));
  }
  static auto log_cdf(auto x, auto probability, auto trials) {
    return select(x < trials && probability > least_mean,
                  log_beta_q(x + 1, select(x < trials, trials - x, 1.0), probability), 0.0);
  }
  static auto log_sf(auto x, auto probability, auto trials) {
    return select(x < trials, log_beta_p(x + 1, select(x < trials, trials - x, 1.0), probability),
                  -infinity);
  }
  static auto rough_quantile(auto p, auto probability, auto trials) {
    const auto mean = trials * probability;
    return rough_count(p, mean, mean * (1 - probability), 1 - 2 * probability);
  }

  static std::array<double, 1> start(const Summary& sample) {
    return {sample.mean / sample.rows.mean([](Pack /*x*/, Pack trials) { return trials; })};
  }
  static Suggestion suggest(double x, double trials) { return {(x + 0.5) / (trials + 1), trials}; }
};

}  // namespace
}  // namespace nestim

NESTIM_DISTRIBUTION(nestim::Binomial)
