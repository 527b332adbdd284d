#include <cmath>

#include <nestim/cli/check/recovery.hpp>
#include <nestim/plan/read.hpp>

namespace nestim::check {

Plan plan_of(const std::string& tables, const std::string& keys) {
  return parse_plan(keys + "data.response = 'y'\ninference.intervals = 'wald'\n[model]\n" + tables);
}

Fit fit_model(const std::string& tables, Table data, const Registry& registry,
              const FitVisitor& visit) {
  return fit(plan_of(tables), std::move(data), {registry, 1}, visit).fits.at(0);
}

void check_fit(const Member& member, const std::string& name, const Registry& registry) {
  constexpr std::size_t rows = 500;
  constexpr double tolerance = 1e-3;  // of a log-likelihood

  const Specimen specimen = member.specimen(rows);
  const Family& family = specimen.family;
  Table data;
  data.add("y", specimen.x);
  std::string tables = fmt::format("distribution = '{}'", name);
  std::string keys;
  for (std::size_t j = 0; j < family->data_count; ++j) {
    Values column(rows);
    for (std::size_t row = 0; row < rows; ++row) column[row] = family.data(row)[j];
    data.add(family->data[j], column);
    keys += fmt::format("data.inputs.{0} = '{0}'\n", family->data[j]);
  }
  const Fit found = fit(plan_of(tables, keys), std::move(data), {registry, 1}).fits.at(0);

  if (found.status == Status::converged) {
    Values estimates;
    for (const Estimate& each : found.parameters) estimates.push_back(each.estimate);
    const double there = specimen.log_likelihood(estimates);
    expect(std::abs(found.loglik - there) < tolerance,
           "a fit reports a log-likelihood of {:.9g} at {}, but log_pdf gives {:.9g}", found.loglik,
           member.ruler.in_words(estimates), there);
  }
  const double truth = specimen.log_likelihood(member.parameters);
  const bool has_arrived = found.loglik > truth - tolerance;
  if (has_arrived && is_optimum(found.status)) return;
  // Components that overlap as much as these do may well leave no proper maximum.
  if (found.status == Status::unbounded && family->component_count > 1) return;
  std::string advice = fmt::format("a fit to {} values is {}", rows, name_of(found.status));
  if (!found.message.empty()) advice += fmt::format(" (\"{}\")", found.message);
  if (has_arrived) {
    advice += ". It is as likely as the truth, but no maximum on a kink or a ridge is certified";
  } else if (found.status != Status::unbounded) {
    advice +=
        ", and less likely than the truth. Give a good `start`, and declare the support's ends";
  }
  throw Advice(advice);
}

}  // namespace nestim::check
