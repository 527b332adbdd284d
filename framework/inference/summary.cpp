#include <algorithm>
#include <cmath>

#include <nestim/inference/cutoff.hpp>
#include <nestim/inference/summary.hpp>

namespace nestim {
namespace {

void describe_values(std::vector<double>& values, double level, TermOverGroups& term) {
  term.groups = values.size();
  if (values.empty()) return;
  const auto count = static_cast<double>(values.size());
  // Measured from one of them, and then in units of the widest, no offset or size costs digits.
  const double origin = std::isfinite(values.front()) ? values.front() : 0;
  double sum = 0;
  for (const double value : values) sum += value - origin;
  term.mean = origin + sum / count;
  if (values.size() > 1 && std::isfinite(term.mean)) {
    const auto [least, most] = std::ranges::minmax(values);
    const double unit = most > least ? most - least : 1;
    double squares = 0;
    for (const double value : values) squares += std::pow((value - term.mean) / unit, 2);
    term.sd = unit * std::sqrt(squares / (count - 1));
    const double margin = Cutoff(level, count, count - 1).critical() * term.sd / std::sqrt(count);
    term.lower = term.mean - margin;
    term.upper = term.mean + margin;
  }
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  term.median = values.size() % 2 == 1
                    ? *middle
                    : *std::max_element(values.begin(), middle) / 2 + *middle / 2;
}

}  // namespace

void GroupSummarizer::Tally::add(const Fit& fit) {
  ++summary.groups;
  if (!is_optimum(fit.status)) {
    ++summary.without_optimum;
    return;
  }
  std::size_t number = 0;  // most fits have their terms in the same order
  for (const auto* terms : {&fit.parameters, &fit.derived})
    for (const Estimate& term : *terms) {
      if (term.fixed) continue;
      if (number >= values.size() || summary.terms[number].name != term.name)
        number = numbers.emplace(term.name, values.size()).first->second;
      if (number == values.size()) {
        summary.terms.push_back({term.name, terms == &fit.derived});
        values.emplace_back();
      }
      if (!std::isnan(term.estimate)) values[number].push_back(term.estimate);
      ++number;
    }
}

void GroupSummarizer::add(const Fits& part) {
  if (part.by.empty()) return;
  for (const Fit& fit : part.fits) {
    auto entry = numbers_.find(std::tie(fit.model, fit.strategy));
    if (entry == numbers_.end()) {
      entry = numbers_.emplace(std::tie(fit.model, fit.strategy), tallies_.size()).first;
      tallies_.push_back({{fit.model, fit.strategy}});
    }
    tallies_[entry->second].add(fit);
  }
}

std::vector<SummaryOverGroups> GroupSummarizer::finish(double level) {
  std::vector<SummaryOverGroups> summaries;
  summaries.reserve(tallies_.size());
  for (Tally& tally : tallies_) {
    std::vector<TermOverGroups>& terms = summaries.emplace_back(tally.summary).terms;
    for (std::size_t i = 0; i < terms.size(); ++i)
      describe_values(tally.values[i], level, terms[i]);
    std::ranges::stable_partition(terms, [](const auto& term) { return !term.is_derived; });
  }
  return summaries;
}

std::vector<SummaryOverGroups> summarize_groups(const Fits& fits) {
  GroupSummarizer summarizer;
  summarizer.add(fits);
  return summarizer.finish(fits.level);
}

}  // namespace nestim
