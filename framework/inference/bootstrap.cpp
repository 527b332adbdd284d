#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include <fmt/format.h>

#include <nestim/inference/bootstrap.hpp>
#include <nestim/inference/contours.hpp>
#include <nestim/inference/covariance.hpp>
#include <nestim/model/draw.hpp>
#include <nestim/model/random/centred_spreads.hpp>
#include <nestim/support/names.hpp>
#include <nestim/support/parallel.hpp>
#include <nestim/support/text.hpp>
#include <nestim/support/wire.hpp>

namespace nestim {
namespace {

// Interpolates at position (n + 1) p, where the expected share of the law below is p.
double percentile(std::span<const double> sorted, double probability) {
  if (sorted.size() < 2) return not_a_number;
  const auto count = static_cast<double>(sorted.size());
  const double at = std::clamp((count + 1) * probability - 1, 0.0, count - 1);
  const double below = sorted[static_cast<std::size_t>(at)];
  const double above = sorted[static_cast<std::size_t>(std::ceil(at))];
  if (std::isinf(below)) return below;
  return std::isinf(above) ? above : std::lerp(below, above, at - std::floor(at));
}

double mean_of(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

}  // namespace

struct Bootstrap::Worker {
  Worker(const Problem& problem, const Strategy& strategy, const std::string& place)
      : drawer(problem, place), solver(problem, strategy), conditional(problem) {}

  Drawer drawer;
  Solver solver;
  Conditional conditional;
  std::vector<Quantity> quantities;
  bool is_bound = false;  // to the current fit
};

Bootstrap::Bootstrap(const Problem& problem, const Strategy& strategy, const Request& request,
                     std::size_t threads, Team& team)
    : problem_(problem),
      strategy_(strategy),
      request_(request),
      threads_(threads),
      team_(team),
      workers_(worker_count(threads)) {}

Bootstrap::~Bootstrap() = default;

void Bootstrap::resample(Worker& worker, RandomStream random, std::span<double> row) const {
  const std::span<const double> near = is_interior_ ? truth_ : std::span<const double>();
  if (!is_optimum(worker.solver.solve(worker.drawer.draw(random), near).status)) return;
  worker.solver.align_with(truth_);
  const Model& model = worker.solver.estimation().model();

  std::vector<double> usable = usable_estimates(worker.solver);
  // An end that is estimated by the nearest value errs only inwards, and percentiles would double
  // that bias. So the errors are reflected, as in the basic bootstrap.
  for (const std::size_t i : model.free()) {
    const Link link{model.parameter(i).domain};
    if (is_on_limit_) usable[i] = link.inverse(2 * link(truth_[i]) - link(usable[i]));
  }
  auto next = std::ranges::copy(worker.solver.estimates(), row.begin()).out;
  for (const std::size_t i : model.free())
    if (meets_rows_ && model.parameter(i).moves_support && !model.parameter(i).pivot)
      row[i] = usable[i];
  for (Quantity& quantity : worker.quantities)
    *next++ = quantity.evaluate(usable, worker.conditional);
  for (const std::size_t pivot : pivots_)
    *next++ = model.boundary().limit(pivot) + model.origin(pivot);
}

std::string Bootstrap::write(Solver& solver, std::span<const Quantity> quantities,
                             const Cutoff& cutoff, std::uint64_t stream, Fit& fit) {
  const Model& model = solver.estimation().model();
  truth_ = usable_estimates(solver);
  is_interior_ = solver.diagnosis().status == Status::converged;
  pivots_.clear();
  for (const std::size_t coefficient : model.free())
    if (model.parameter(coefficient).pivot) pivots_.push_back(coefficient);
  meets_rows_ = solver.diagnosis().has(Finding::Kind::meets_rows);
  is_on_limit_ = meets_rows_ || std::ranges::any_of(pivots_, [&](std::size_t i) {
                   return is_at_edge(solver.conclusion(), i);
                 });
  // Least squares leaves residuals that are smaller than the errors.
  const std::optional<std::size_t> sd = regression_sd(model);
  if (sd) truth_[*sd] = fit.residual_sd;
  // Where the sd is estimated the percentiles are widened, to be Student's for a linear model.
  tail_ = std::erfc(cutoff.critical() / std::numbers::sqrt2) / 2;

  std::vector<double> drawn_at = truth_;
  for (const std::size_t i : model.free())
    if (is_centred_spread(model, i)) drawn_at[i] = solver.theta()[i];
  const auto bind = [&](std::unique_ptr<Worker>& worker) {
    if (!worker) worker = std::make_unique<Worker>(problem_, strategy_, request_.place);
    worker->is_bound = true;
    worker->quantities.assign(quantities.begin(), quantities.end());
    worker->drawer.bind(model.sample());
    return worker->drawer.set(drawn_at, model.observations().centring());
  };
  for (const auto& worker : workers_)
    if (worker) worker->is_bound = false;
  if (const auto why = bind(workers_.front())) return "The bootstrap has nothing to draw: " + *why;

  width_ = truth_.size() + quantities.size() + pivots_.size();
  table_.assign(request_.resamples * width_, not_a_number);
  const auto row = [&](std::size_t index) {
    return std::span(table_).subspan(index * width_, width_);
  };
  const Hand hand = team_.deal(request_.resamples);
  parallel_for(hand.size(), threads_, [&](std::size_t turn, std::size_t number) {
    std::unique_ptr<Worker>& worker = workers_[number];
    if (!worker || !worker->is_bound) bind(worker);
    resample(*worker, RandomStream(strategy_.seed, ~stream, hand[turn]), row(hand[turn]));
  });
  team_.pool(request_.resamples, Team::Audience::everyone,
             [&](std::size_t index, Wire& wire) { wire.items(row(index)); });

  for (std::size_t i = 0; i < fit.parameters.size(); ++i)
    if (!fit.parameters[i].fixed) write_percentiles(i, fit.parameters[i]);
  for (const std::size_t pivot : pivots_) write_pivot(model, pivot, fit.parameters[pivot]);
  for (std::size_t i = 0; i < quantities.size(); ++i)
    if (!quantities[i].derived().is_of_group) write_percentiles(truth_.size() + i, fit.derived[i]);
  if (sd) {
    // A fitted sd falls short of the true one, by a ratio that is a pivot.
    const std::vector<double> fitted = sorted(*sd);
    Estimate& term = fit.parameters[*sd];
    term.lower = term.estimate * truth_[*sd] / percentile(fitted, 1 - cutoff.tail());
    term.upper = term.estimate * truth_[*sd] / percentile(fitted, cutoff.tail());
  }
  if (fit.covariance.empty()) write_covariance(fit);

  const std::size_t failed = request_.resamples - sorted(0).size();
  std::string text;
  if (failed > 0)
    text = fmt::format("{} of the {} resamples had no estimate, and were left out.", failed,
                       request_.resamples);
  add_sentence(text, note_on_missing_values(fit, request_.resamples - failed));
  return text;
}

std::string Bootstrap::note_on_missing_values(const Fit& fit, std::size_t fitted) const {
  std::vector<std::string> names;
  for (std::size_t i = 0; i < fit.derived.size(); ++i)
    if (const std::size_t missing = fitted - sorted(truth_.size() + i).size();
        missing > 0 && fit.derived[i].has_interval)
      names.push_back(fmt::format("{} ({})", fit.derived[i].name, missing));
  if (names.empty()) return "";
  return fmt::format("Some resamples gave no value of {}, and its interval leaves them out.",
                     list_in_words(names, "or"));
}

std::vector<double> Bootstrap::sorted(std::size_t column) const {
  std::vector<double> values;
  for (std::size_t at = column; at < table_.size(); at += width_)
    if (!std::isnan(table_[at])) values.push_back(table_[at]);
  std::ranges::sort(values);
  return values;
}

void Bootstrap::write_percentiles(std::size_t column, Estimate& estimate) const {
  std::vector<double> values = sorted(column);
  // The few that had an estimate do not even reach into the tails.
  if (2 * values.size() < request_.resamples && static_cast<double>(values.size()) * tail_ < 1)
    values.clear();
  estimate.lower = percentile(values, tail_);
  estimate.upper = percentile(values, 1 - tail_);
  estimate.has_interval = !std::isnan(estimate.estimate);
}

// An end of the support cannot pass the nearest value, so its percentiles would lie all to one
// side. The ratio of the true gap to the fitted gap has a law that hardly depends on the
// parameters. Where the fit has no gap, the true one stands alone.
void Bootstrap::write_pivot(const Model& model, std::size_t coefficient, Estimate& estimate) const {
  const double limit = model.boundary().limit(coefficient) + model.origin(coefficient);
  const double gap = limit - estimate.estimate;
  const auto from_last =
      static_cast<std::size_t>(pivots_.end() - std::ranges::find(pivots_, coefficient));
  std::vector<double> gaps;
  for (std::size_t row = 0; row < table_.size(); row += width_) {
    const double its_limit = table_[row + width_ - from_last];
    const double true_gap = its_limit - truth_[coefficient];
    const double scaled =
        gap != 0 ? gap * true_gap / (its_limit - table_[row + coefficient]) : true_gap;
    if (!std::isnan(scaled)) gaps.push_back(scaled);
  }
  std::ranges::sort(gaps);
  const Interval bounds = model.parameter(coefficient).bounds;
  estimate.lower = std::clamp(limit - percentile(gaps, 1 - tail_), bounds.lower, bounds.upper);
  estimate.upper = std::clamp(limit - percentile(gaps, tail_), bounds.lower, bounds.upper);
}

void Bootstrap::write_covariance(Fit& fit) const {
  const std::size_t size = fit.parameters.size();
  std::vector<double> means;
  for (std::size_t column = 0; column < width_; ++column) means.push_back(mean_of(sorted(column)));
  const auto covariance = [&](std::size_t i, std::size_t j) {
    double sum = 0;
    double count = 0;
    for (std::size_t row = 0; row < table_.size(); row += width_) {
      const double product = (table_[row + i] - means[i]) * (table_[row + j] - means[j]);
      if (std::isnan(product)) continue;
      sum += product;
      ++count;
    }
    return count > 1 ? sum / (count - 1) : not_a_number;
  };
  fit.covariance.assign(size * size, not_a_number);
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = 0; j <= i; ++j)
      if (!fit.parameters[i].fixed && !fit.parameters[j].fixed)
        fit.covariance[i * size + j] = fit.covariance[j * size + i] = covariance(i, j);
    fit.parameters[i].std_error = std::sqrt(fit.covariance[i * size + i]);
  }
  for (std::size_t i = 0; i < fit.derived.size(); ++i)
    fit.derived[i].std_error = std::sqrt(covariance(size + i, size + i));
}

}  // namespace nestim
