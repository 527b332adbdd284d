#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <nestim/inference/tests/p_values.hpp>
#include <nestim/result/totals.hpp>
#include <nestim/study/nested_test.hpp>
#include <nestim/support/error.hpp>

namespace nestim {
namespace {

const Fit& fit_to_test(const FitAmong& among) {
  if (among.index >= among.fits.fits.size())
    throw Error("", fmt::format("there is no fit number {}", among.index),
                fmt::format("There are {}, counted from 0.", among.fits.fits.size()));
  const Job& job = among.rivals.job(among.index % among.rivals.jobs());
  if (job.problem->objective) throw Error("", "an objective has no likelihood to test");
  if (!maximizes_likelihood(job.strategy))
    throw Error("",
                fmt::format("a test needs maximum likelihood, and one fit is by {}",
                            job.strategy.estimators[0].plugin.name),
                "Fit both with the estimator ml.");
  return among.fits.fits[among.index];
}

void check_same_response(const FitAmong& one, const FitAmong& other) {
  const auto sample_of = [](const FitAmong& among, SampleStorage& storage) -> const Sample& {
    const std::size_t jobs = among.rivals.jobs();
    return among.rivals.owner(among.index % jobs).sample(among.index / jobs, storage);
  };
  SampleStorage first_storage;
  SampleStorage second_storage;
  const Sample& first = sample_of(one, first_storage);
  const Sample& second = sample_of(other, second_storage);
  if (first.size() != second.size())
    throw Error("",
                fmt::format("one fit has {} rows, and the other {}", first.size(), second.size()),
                "Fit both to the rows that have every column of the larger model.");
  for (const auto column : {&Sample::response, &Sample::upper, &Sample::counts})
    if (!std::ranges::equal(first.*column, second.*column))
      throw Error("", "the two fits are of different responses",
                  "Fit both to the same rows in the same order, with the same left side.");
  const auto measure = [](const FitAmong& among) {
    return subject_of(among.fits.fits[among.index], among.fits);
  };
  if (measure(one) != measure(other))
    throw Error("",
                fmt::format("one fit is of {}, and the other of {}", measure(one), measure(other)));
}

}  // namespace

TestResult test_nested(const FitAmong& one, const FitAmong& other) {
  constexpr double as_good = 1e-6;  // in log-likelihood: what two searches may differ by
  const auto [smaller, larger] =
      std::minmax(fit_to_test(one), fit_to_test(other),
                  [](const Fit& a, const Fit& b) { return a.estimated < b.estimated; });
  check_same_response(one, other);
  TestResult result{.name = "nested"};
  const auto fail = [&](std::string_view why) {
    result.message = why;
    return result;
  };
  if (!is_optimum(smaller.status) || !is_optimum(larger.status))
    return fail("One of the two fits has no optimum.");
  result.df = static_cast<double>(larger.estimated - smaller.estimated);
  if (result.df == 0) return fail("The two models have as many parameters, so neither is nested.");
  const double gain = larger.loglik - smaller.loglik;
  if (!std::isfinite(gain)) return fail("One of the two fits has no finite log-likelihood.");
  if (gain < -as_good)
    return fail(
        "The larger model fits worse: the other is no case of it, or its optimum is local.");

  result.statistic = 2 * std::max(gain, 0.0);
  if (std::isnan(smaller.residual_df + larger.residual_df)) {
    result.kind = TestKind::likelihood_ratio;
    result.p = chi_square_tail(result.statistic, result.df);
  } else {
    result.residual_df = larger.residual_df;
    if (!(result.residual_df > 0)) return fail("The larger model leaves no degrees of freedom.");
    result.statistic =
        f_statistic(result.statistic, larger.units.total(), result.df, result.residual_df);
    result.kind = TestKind::f;
    result.p = f_tail(result.statistic, result.df, result.residual_df);
  }
  if (smaller.status == Status::at_bound || larger.status == Status::at_bound ||
      smaller.effects.size() != larger.effects.size())
    result.message =
        "A parameter is on a bound in one of the models, so this p-value is approximate.";
  return result;
}

}  // namespace nestim
