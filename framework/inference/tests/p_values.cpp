#include <algorithm>
#include <cmath>
#include <memory>
#include <vector>

#include <boost/math/distributions/chi_squared.hpp>
#include <boost/math/distributions/fisher_f.hpp>
#include <fmt/format.h>

#include <nestim/inference/tests/p_values.hpp>
#include <nestim/model/draw.hpp>
#include <nestim/support/parallel.hpp>
#include <nestim/support/text.hpp>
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

struct Exceedances {
  std::size_t drawn = 0, used = 0, as_large = 0;
};

// The sample has a statistic, so it is ranked among resamples that have one too: any other is
// replaced. `resample` takes an index and a worker.
Exceedances rank_among(const Resampling& resampling, double observed,
                       const std::function<double(std::size_t, std::size_t)>& resample) {
  // Statistics that differ by less are tied: many are 0 at an edge, or alike for counts.
  constexpr double tie = 1e-5;
  const std::size_t most_drawn = 2 * resampling.count;
  const bool stops_early = resampling.decisive > 0;
  const double enough = resampling.decisive * static_cast<double>(resampling.count + 1);
  Exceedances counts;
  std::vector<double> batch;
  while (counts.used < resampling.count && counts.drawn < most_drawn) {
    batch.resize(stops_early ? 1
                             : std::min(resampling.count - counts.used, most_drawn - counts.drawn));
    const Hand hand = resampling.team->deal(batch.size());
    parallel_for(hand.size(), resampling.threads, [&](std::size_t turn, std::size_t worker) {
      batch[hand[turn]] = resample(counts.drawn + hand[turn], worker);
    });
    resampling.team->pool(batch.size(), Team::Audience::everyone,
                          [&](std::size_t index, Wire& wire) { wire(batch[index]); });
    for (const double statistic : batch) {
      ++counts.drawn;
      counts.used += std::isnan(statistic) ? 0 : 1;
      counts.as_large += statistic >= observed - tie ? 1 : 0;
    }
    if (stops_early && static_cast<double>(1 + counts.as_large) > enough) break;
  }
  return counts;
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
  const Model& model = truth.estimation().model();
  if (model.problem().is_typed)
    return add_sentence(result.message,
                        "No samples can be drawn from a typed density for a bootstrap.");
  std::vector<double> coefficients;
  coefficients.reserve(model.size());
  for (std::size_t i = 0; i < model.size(); ++i)
    coefficients.push_back(model.parameter(i).fixed.value_or(truth.theta()[i] + model.origin(i)));

  std::vector<std::unique_ptr<Resampler>> workers(worker_count(resampling.threads));
  const auto prepare = [&](std::unique_ptr<Resampler>& worker) {
    worker = std::make_unique<Resampler>(model.problem(), resampling.place);
    worker->statistic = make();
    worker->drawer.bind(model.sample());
    return worker->drawer.set(coefficients, model.observations().centring());
  };
  if (const auto why = prepare(workers.front()))
    return add_sentence(result.message, "The bootstrap has nothing to draw: " + *why);

  const auto resample = [&](std::size_t index, std::size_t worker) {
    if (!workers[worker]) prepare(workers[worker]);
    RandomStream random(resampling.seed, ~resampling.stream, index);
    return workers[worker]->statistic(workers[worker]->drawer.draw(random));
  };
  const Exceedances counts = rank_among(resampling, observed, resample);
  if (counts.drawn > counts.used)
    add_sentence(result.message, fmt::format("Of {} resamples drawn, {} had no statistic.",
                                             counts.drawn, counts.drawn - counts.used));
  if (counts.used == 0) return;
  result.kind = TestKind::bootstrap;
  result.resamples = counts.used;
  result.p = static_cast<double>(1 + counts.as_large) / static_cast<double>(1 + counts.used);
}

}  // namespace nestim
