#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <string_view>
#include <unordered_map>
#include <utility>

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

SummaryOverGroups summarize_fits(const std::vector<const Fit*>& fits, double level) {
  SummaryOverGroups summary{fits.front()->model, fits.front()->strategy, fits.size()};
  std::vector<std::vector<double>> values;
  std::unordered_map<std::string_view, std::size_t> numbers;
  for (const Fit* fit : fits) {
    if (!is_optimum(fit->status)) {
      ++summary.without_optimum;
      continue;
    }
    std::size_t number = 0;  // most fits have their terms in the same order
    for (const auto* terms : {&fit->parameters, &fit->derived})
      for (const Estimate& term : *terms) {
        if (term.fixed) continue;
        if (number >= values.size() || summary.terms[number].name != term.name)
          number = numbers.emplace(term.name, values.size()).first->second;
        if (number == values.size()) {
          summary.terms.push_back({term.name, terms == &fit->derived});
          values.emplace_back();
        }
        if (!std::isnan(term.estimate)) values[number].push_back(term.estimate);
        ++number;
      }
  }
  for (std::size_t i = 0; i < values.size(); ++i)
    describe_values(values[i], level, summary.terms[i]);
  std::ranges::stable_partition(summary.terms, [](const auto& term) { return !term.is_derived; });
  return summary;
}

}  // namespace

std::vector<SummaryOverGroups> summarize_groups(const Fits& fits) {
  if (fits.by.empty()) return {};
  std::vector<std::vector<const Fit*>> parts;
  std::map<std::pair<std::string_view, std::string_view>, std::size_t> numbers;
  for (const Fit& fit : fits.fits) {
    const auto [entry, is_new] = numbers.try_emplace({fit.model, fit.strategy}, parts.size());
    if (is_new) parts.emplace_back();
    parts[entry->second].push_back(&fit);
  }
  std::vector<SummaryOverGroups> summaries;
  summaries.reserve(parts.size());
  for (const auto& part : parts) summaries.push_back(summarize_fits(part, fits.level));
  return summaries;
}

}  // namespace nestim
