#include <algorithm>
#include <cmath>
#include <memory>
#include <vector>

#include <boost/math/distributions/chi_squared.hpp>
#include <boost/math/distributions/fisher_f.hpp>
#include <fmt/core.h>

#include <nestim/inference/tests/p_values.hpp>
#include <nestim/model/draw.hpp>
#include <nestim/support/parallel.hpp>
#include <nestim/support/wire.hpp>

namespace nestim {
namespace {

using TailPolicy = boost::math::policies::policy<
    boost::math::policies::promote_double<false>,
    boost::math::policies::overflow_error<boost::math::policies::ignore_error>>;

struct Resampler {
  Resampler(const Problem& problem, const std::string& place) : drawer(problem, place) {}

  Drawer drawer;
  Statistic statistic;
};

void add_sentence(TestResult& result, const std::string& sentence) {
  result.message += (result.message.empty() ? "" : " ") + sentence;
}

}  // namespace

double chi_square_tail(double statistic, double df) {
  if (std::isinf(statistic)) return 0;
  return cdf(complement(boost::math::chi_squared_distribution<double, TailPolicy>(df), statistic));
}

double f_tail(double statistic, double df, double residual_df) {
  if (std::isinf(statistic)) return 0;
  return cdf(complement(boost::math::fisher_f_distribution<double, TailPolicy>(df, residual_df),
                        statistic));
}

void write_bootstrap_p(const Resampling& resampling, Solver& truth, double observed,
                       const std::function<Statistic()>& make, TestResult& result) {
  // Statistics that differ by less are tied: many are 0 at an edge, or alike for counts.
  constexpr double tie = 1e-5;
  const Model& model = truth.estimation().model();
  if (model.problem().is_typed)
    return add_sentence(result, "No samples can be drawn from a typed density for a bootstrap.");
  std::vector<double> coefficients;
  for (std::size_t i = 0; i < model.size(); ++i)
    coefficients.push_back(model.parameter(i).fixed.value_or(truth.theta()[i] + model.origin(i)));

  std::vector<std::unique_ptr<Resampler>> workers(worker_count(resampling.threads));
  const auto prepare = [&](std::unique_ptr<Resampler>& worker) {
    worker = std::make_unique<Resampler>(model.problem(), resampling.place);
    worker->statistic = make();
    worker->drawer.bind(model.sample());
    return worker->drawer.set(coefficients);
  };
  if (const auto why = prepare(workers.front()))
    return add_sentence(result, "The bootstrap has nothing to draw: " + *why);

  std::vector<double> statistics(resampling.count, not_a_number);
  const auto resample = [&](std::size_t index, std::size_t worker) {
    if (!workers[worker]) prepare(workers[worker]);
    RandomStream random(resampling.seed, ~resampling.stream, index);
    statistics[index] = workers[worker]->statistic(workers[worker]->drawer.draw(random));
  };
  const auto is_as_large = [&](double statistic) { return statistic >= observed - tie; };
  if (resampling.decisive > 0) {
    const double enough = resampling.decisive * static_cast<double>(resampling.count + 1);
    double as_large = 1;
    for (std::size_t index = 0; index < resampling.count && as_large <= enough; ++index) {
      resample(index, 0);
      as_large += is_as_large(statistics[index]) ? 1 : 0;
    }
  } else {
    const Hand hand = resampling.team->deal(resampling.count);
    parallel_for(hand.size(), resampling.threads,
                 [&](std::size_t turn, std::size_t worker) { resample(hand[turn], worker); });
    resampling.team->pool(resampling.count, Team::Audience::everyone,
                          [&](std::size_t index, Wire& wire) { wire(statistics[index]); });
  }

  // The sample has a statistic, so it is ranked among the resamples that have one too.
  if (const std::size_t lost = std::erase_if(statistics, [](double x) { return std::isnan(x); }))
    add_sentence(result, fmt::format("{} of the {} resamples had no statistic, and were left out.",
                                     lost, resampling.count));
  if (statistics.empty()) return;
  result.kind = TestKind::bootstrap;
  result.resamples = statistics.size();
  result.p = static_cast<double>(1 + std::ranges::count_if(statistics, is_as_large)) /
             static_cast<double>(1 + statistics.size());
}

}  // namespace nestim
