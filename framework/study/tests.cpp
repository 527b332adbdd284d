#include <algorithm>
#include <cmath>
#include <map>
#include <memory>
#include <optional>
#include <tuple>

#include <fmt/format.h>

#include <nestim/inference/tests/goodness.hpp>
#include <nestim/inference/tests/p_values.hpp>
#include <nestim/inference/tests/restriction.hpp>
#include <nestim/study/orthogonal_error.hpp>
#include <nestim/study/tests.hpp>
#include <nestim/support/error.hpp>
#include <nestim/support/text.hpp>

namespace nestim {
namespace {

// Orthogonal distances are a chi-square too, if every axis has its errors (York's).
bool has_chi_square(const Plan& plan, const Columns& columns, const Job& job) {
  const bool is_orthogonal = !job.strategy.is_mixed() && minimizes_orthogonal_error(job.strategy) &&
                             plan.data.sigma_x.size() == columns.predictors.size();
  return has_known_errors(*job.problem) && (maximizes_likelihood(job.strategy) || is_orthogonal);
}

void check_testable(const Plan& plan, std::span<const Job> jobs) {
  const InferencePlan& inference = plan.inference;
  const std::string tests = plan.place("inference.tests");
  const std::string goodness = plan.place("inference.goodness_of_fit");
  if (plan.model.is_objective() && (!inference.tests.empty() || inference.goodness_of_fit))
    throw Error(inference.tests.empty() ? goodness : tests,
                "tests need data, and an objective has none", "Remove them.");
  if (!inference.tests.empty() && std::ranges::none_of(jobs, maximizes_likelihood, &Job::strategy))
    throw Error(tests,
                "a test compares two likelihoods, and the plan's estimator maximizes another "
                "criterion",
                "Use the estimator ml, or see whether an interval holds the value.");
  for (const Job& job : jobs)
    if (inference.goodness_of_fit &&
        (job.problem->is_typed || !job.problem->distribution.has_cdf()))
      throw Error(goodness,
                  fmt::format("goodness of fit compares the rows with a cdf, and {} has none",
                              job.problem->is_typed ? "a typed density" : job.problem->name),
                  "Remove `goodness_of_fit`, or compare the model with others by AIC.");
}

// The first objection to each test, until some layout suits it.
class TestCheck {
 public:
  explicit TestCheck(const PreparedPlan& prepared)
      : open_(prepared.plan().inference.tests.size()) {}

  bool is_done() const { return open_ == 0; }

  void offer(const Job& job, const Layout& layout) {
    for (const Hypothesis& hypothesis : job.hypotheses->stated) {
      const auto [entry, is_new] = objections_.try_emplace(hypothesis.name);
      if (!is_new && !entry->second) continue;
      const Restriction restriction = restriction_of(hypothesis, *job.problem, layout);
      if (restriction.objection.empty()) {
        entry->second.reset();
        --open_;
      } else if (is_new) {
        entry->second.emplace(hypothesis.place,
                              fmt::format("the test '{}' does not apply: {}", hypothesis.name,
                                          restriction.objection));
      }
    }
  }

  void finish() const {
    for (const auto& entry : objections_)
      if (entry.second) throw Error(*entry.second);
  }

 private:
  std::size_t open_;
  std::map<std::string, std::optional<Error>> objections_;
};

}  // namespace

void add_hypotheses(const Plan& plan, const Problems& problems, const Source& source,
                    const Registry& registry, std::span<Job> jobs) {
  check_testable(plan, jobs);
  const InferencePlan& inference = plan.inference;
  const auto stated = compile_hypotheses(plan, problems.models, source.columns());
  for (Job& job : jobs) {
    Hypotheses own{.stated = stated[static_cast<std::size_t>(job.problem - problems.models.data())],
                   .has_chi_square = has_chi_square(plan, problems.columns, job),
                   .has_goodness = inference.goodness_of_fit,
                   .always_resamples = inference.bootstrap_tests,
                   .resamples = inference.resamples};
    const std::vector<std::string> names = own.names();
    if (names.empty()) continue;
    for (const Hypothesis& hypothesis : own.stated)
      if (std::ranges::count(names, hypothesis.name) > 1)
        throw Error(hypothesis.place,
                    fmt::format("'{}' is already the name of a test of the fit", hypothesis.name),
                    "Give this test another name.");
    own.place = plan.place("inference");
    own.toolkit = job.strategy.toolkit;
    if (!own.stated.empty()) own.toolkit.sqp = choose_minimizer({"sqp"}, registry);
    job.hypotheses = std::make_shared<const Hypotheses>(std::move(own));
  }
}

void check_tests(const PreparedPlan& prepared, const Dataset& dataset) {
  TestCheck check(prepared);
  SampleStorage storage;
  for (const Dataset::Group& group : dataset.groups()) {
    if (check.is_done()) break;
    if (group.count == 0) continue;
    const Sample& sample = dataset.sample(group, storage);
    for (const Job& job : prepared.jobs()) {
      if (!job.hypotheses) continue;
      // The fit refuses a larger one, and says why.
      if (const Layout layout = lay_out(*job.problem, sample);
          layout.coefficients.size() <= most_coefficients + 1)
        check.offer(job, layout);
    }
  }
  check.finish();
}

void check_tests(const PreparedPlan& prepared, const Layout& layout) {
  TestCheck check(prepared);
  for (const Job& job : prepared.jobs())
    if (job.hypotheses) check.offer(job, layout);
  check.finish();
}

std::vector<OverallTest> overall_tests(const Fits& fits) {
  std::vector<OverallTest> sums;
  std::vector<std::size_t> left_out;
  std::map<std::tuple<std::string_view, std::string_view, std::string_view>, std::size_t> numbers;
  for (const Fit& fit : fits.fits) {
    for (const TestResult& test : fit.tests) {
      const auto [entry, is_new] =
          numbers.try_emplace({fit.model, fit.strategy, test.name}, sums.size());
      if (is_new) {
        sums.push_back({fit.model, fit.strategy, 0, {.name = test.name, .statistic = 0, .df = 0}});
        left_out.push_back(0);
      }
      if (test.kind != TestKind::likelihood_ratio && test.kind != TestKind::chi_square) {
        ++left_out[entry->second];
        continue;
      }
      OverallTest& sum = sums[entry->second];
      ++sum.groups;
      sum.test.kind = test.kind;
      sum.test.statistic += test.statistic;
      sum.test.df += test.df;
    }
  }
  for (std::size_t i = 0; i < sums.size(); ++i) {
    TestResult& test = sums[i].test;
    if (sums[i].groups > 0) test.p = chi_square_tail(test.statistic, test.df);
    if (left_out[i] > 0)
      test.message = fmt::format("The sum leaves out {} without a chi-square.",
                                 count_of(left_out[i], "group"));
  }
  std::erase_if(sums, [](const OverallTest& sum) { return sum.groups < 2; });
  return sums;
}

}  // namespace nestim
