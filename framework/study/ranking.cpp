#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include <fmt/format.h>

#include <nestim/model/problem/measure.hpp>
#include <nestim/study/ranking.hpp>
#include <nestim/support/error.hpp>
#include <nestim/support/lists.hpp>
#include <nestim/support/text.hpp>

namespace nestim {
namespace {

bool is_transformed(const Columns& columns) {
  return columns.response && columns.response->nodes.size() > 1;
}

bool are_on_one_scale(const Columns& a, const Columns& b) {
  if (!is_transformed(a) || !is_transformed(b)) return is_transformed(a) == is_transformed(b);
  const auto parts = [](const nestim_operation& node) {
    return std::tuple(node.code, node.left, node.right, node.constant);
  };
  return std::ranges::equal(a.response->nodes, b.response->nodes, {}, parts, parts) &&
         std::ranges::equal(a.response->symbols, b.response->symbols, {}, &Symbol::name,
                            &Symbol::name);
}

// Of the columns on a formula's left side, as in y/x, the one that is modelled. The others are
// taken as given.
std::size_t recorded_symbol(const Rival& rival, const Rivals& rivals) {
  const std::vector<Symbol>& symbols = rival.prepared.columns().response->symbols;
  std::size_t index = index_in(symbols, rival.prepared.plan().data.response, &Symbol::name);
  for (const Rival& other : rivals.all())
    if (const std::optional<Formula>& its = other.prepared.columns().response;
        index == symbols.size() && its && its->symbols.size() == 1)
      index = index_in(symbols, its->symbols.front().name, &Symbol::name);
  return index == symbols.size() ? 0 : index;
}

std::string recorded_name(const Rival& rival, const Rivals& rivals) {
  const Columns& columns = rival.prepared.columns();
  if (!columns.lower.empty()) return columns.response_text;
  return columns.response->symbols[recorded_symbol(rival, rivals)].name;
}

std::string subject_in_words(const Problem& problem, const Rival& rival, const Rivals& rivals) {
  if (problem.objective) return "";
  if (problem.is_typed) return "a typed density";
  const std::string name = recorded_name(rival, rivals);
  switch (measure_of(problem.distribution, rival.prepared.plan().data)) {
    case Measure::with_choice:
      return fmt::format("{} together with its choice", name);
    case Measure::probability:
      return fmt::format("the probability of each {}", name);
    // The end is another recorded value on each scale.
    case Measure::density_with_atom:
      return fmt::format("the density of {}, with a probability at its end",
                         rival.prepared.columns().response_text);
    default:
      return fmt::format("the density of {}", name);
  }
}

void check_sigma_means_one_thing(const Rivals& rivals) {
  const PreparedPlan& first = rivals.all().front().prepared;
  if (first.columns().sigma.empty()) return;
  for (const Rival& rival : rivals.all()) {
    const PreparedPlan& other = rival.prepared;
    if (are_on_one_scale(first.columns(), other.columns()) &&
        (is_transformed(first.columns()) ||
         first.columns().response_text == other.columns().response_text))
      continue;
    throw Error(first.plan().place("data.sigma"),
                fmt::format("`sigma` is in the units of a formula's left side, and the models '{}' "
                            "and '{}' have different ones",
                            first.plan().model.name, other.plan().model.name),
                "Give them the same left side, or remove `sigma` and give each model's sd a "
                "formula of that column.");
  }
}

double recorded_aic(const Fit& fit) { return fit.aic - 2 * fit.log_jacobian; }

}  // namespace

Ranking::Ranking(const Rivals& rivals) : rivals_(rivals) {
  check_sigma_means_one_thing(rivals);
  for (std::size_t job = 0; job < rivals.jobs(); ++job)
    entrants_.push_back({subject_in_words(*rivals.job(job).problem, rivals.owner(job), rivals)});
  const std::size_t step = rivals.strategies();
  for (std::size_t job = 0; job < rivals.jobs(); ++job) {
    Entrant& entrant = entrants_[job];
    const Columns& columns = rivals.owner(job).prepared.columns();
    for (std::size_t other = job % step; other < rivals.jobs(); other += step) {
      if (other == job || subject(other) != entrant.subject) continue;
      entrant.has_rivals = true;
      if (is_transformed(columns) &&
          !are_on_one_scale(columns, rivals.owner(other).prepared.columns()))
        entrant.needs_jacobian = true;
    }
  }
}

// A probability is the same on any scale, so only exact values of a density have a Jacobian.
bool Ranking::find_jacobian(std::size_t job, std::size_t group, Fit& fit) const {
  const Rival& rival = rivals_.owner(job);
  const Columns& columns = rival.prepared.columns();
  const std::vector<Symbol>& symbols = columns.response->symbols;
  const Formula derivative = columns.response->derivative(recorded_symbol(rival, rivals_));
  SampleStorage storage;
  const Sample& sample = rival.sample(group, storage);
  std::vector<std::span<const double>> recorded;
  recorded.reserve(symbols.size());
  for (const Symbol& symbol : symbols)
    recorded.push_back(sample.table->numbers(columns.lower.empty() ? symbol.name : columns.lower));

  std::vector<double> values(symbols.size());
  double sum = 0;
  bool rises = false;
  bool falls = false;
  for (std::size_t row = 0; row < sample.size(); ++row) {
    if (sample.response[row] != sample.upper_end(row) || sample.count(row) == 0) continue;
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = recorded[i][sample.table_row(row)];
    const double slope = derivative.evaluate(values);
    (slope > 0 ? rises : falls) = true;
    sum += sample.count(row) * std::log(std::abs(slope));
  }
  // With other columns in it, the formula may rise at one row and fall at the next.
  if (!std::isfinite(sum) || (rises && falls && symbols.size() == 1)) {
    fit.log_jacobian = not_a_number;
    add_sentence(fit.message, fmt::format("It is not ranked: at these rows, its left side is no "
                                          "smooth, one-to-one function of {}.",
                                          recorded_name(rival, rivals_)));
    return false;
  }
  if (!rivals_.job(job).problem->distribution.is_discrete()) fit.log_jacobian = sum;
  return true;
}

void Ranking::rank(std::size_t group, std::span<Fit> fits) const {
  std::vector<std::size_t> order;
  for (std::size_t job = 0; job < fits.size(); ++job)
    if (entrants_[job].has_rivals && std::isfinite(fits[job].aic) &&
        (!entrants_[job].needs_jacobian || find_jacobian(job, group, fits[job])))
      order.push_back(job);
  const auto contest = [&, strategies = rivals_.strategies()](std::size_t job) {
    return std::pair<std::size_t, std::string_view>(job % strategies, subject(job));
  };
  std::ranges::stable_sort(
      order, {}, [&](std::size_t job) { return std::pair(contest(job), recorded_aic(fits[job])); });
  for (std::size_t place = 0, best = 0; place < order.size(); ++place) {
    if (contest(order[place]) != contest(order[best])) best = place;
    Fit& fit = fits[order[place]];
    fit.rank = place - best + 1;
    fit.delta_aic = recorded_aic(fit) - recorded_aic(fits[order[best]]);
  }
}

}  // namespace nestim
