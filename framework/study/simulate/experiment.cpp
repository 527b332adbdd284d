#include <algorithm>
#include <bit>

#include <fmt/format.h>

#include <nestim/inference/quantity.hpp>
#include <nestim/inference/tests/hypotheses.hpp>
#include <nestim/model/guess.hpp>
#include <nestim/model/problem/refusal.hpp>
#include <nestim/plan/limits.hpp>
#include <nestim/study/outline.hpp>
#include <nestim/study/plan_data.hpp>
#include <nestim/study/simulate/experiment.hpp>
#include <nestim/study/simulate/truth.hpp>
#include <nestim/study/tests.hpp>
#include <nestim/support/error.hpp>
#include <nestim/support/lists.hpp>

namespace nestim {
namespace {

// Censoring is copied from the design's own response.
Response response_of(const Plan& plan) {
  return plan.data.event || plan.data.interval ? Response::observed : Response::simulated;
}

Plan plan_to_fit(Plan plan) {
  if (plan.model.distributions.size() > 1)
    throw Error(plan.place("model.distribution"),
                "samples are drawn from one distribution, but the plan lists several",
                "Simulate each in turn, with --set model.distribution=NAME and its own truth.");
  plan.inference.intervals = plan.inference.intervals.value_or(Intervals::none);
  if (!needs_design(plan))
    plan.data = {.truncate_lower = plan.data.truncate_lower,
                 .truncate_upper = plan.data.truncate_upper,
                 .resolution = plan.data.resolution,
                 .inputs = plan.data.inputs};
  return plan;
}

// A formula holds a fixed parameter as a constant, which no truth could change.
Plan plan_to_draw(Plan plan) {
  for (auto& [name, settings] : plan.parameters)
    for (const auto& entry : plan.simulate->truth)
      if (entry.first == name || entry.first.starts_with(name + "[")) settings.fixed.reset();
  return plan;
}

std::vector<std::string> names_of_tests(std::span<const Job> jobs) {
  std::vector<std::string> names;
  for (const Job& job : jobs)
    for (const std::string& name :
         job.hypotheses ? job.hypotheses->names() : std::vector<std::string>())
      add_once(names, name);
  return names;
}

std::uint64_t stream_of(std::span<const double> coefficients, std::size_t n) {
  std::uint64_t hash = n;
  for (const double value : coefficients)
    hash = RandomStream(hash, std::bit_cast<std::uint64_t>(value + 0.0)).bits();
  return hash;
}

// Whether the fits would number the components otherwise, and so estimate another's parameters.
bool is_misnumbered(const Problem& problem, const Setting& setting, std::span<const double> truth) {
  if (problem.may_tell_components_apart()) return false;
  std::vector<double> given;
  given.reserve(problem.inputs.size());
  for (const std::size_t input : problem.inputs) given.push_back(setting.inputs[input]);
  if (std::ranges::any_of(given, [](double value) { return std::isnan(value); })) return false;
  const auto parameters = as_one_row(truth);
  const auto data = as_one_row(given);
  for (std::size_t index = 0; index < problem.distribution.exchange_count(); ++index)
    if (problem.distribution.is_out_of_order(
            index, {.rows = 1, .parameters = parameters.data(), .data = data.data()}))
      return true;
  return false;
}

// Long enough to hide the cost of handing it out, and short enough to share a small study evenly.
std::size_t chunk_size(std::size_t n) { return std::clamp<std::size_t>(8192 / n, 1, 16); }

}  // namespace

bool needs_design(const Plan& plan) {
  const auto varies = [](const auto& entry) {
    return !entry.second.per.empty() || !entry.second.random.empty() ||
           !entry.second.formula.empty();
  };
  const auto is_column = [](const auto& entry) {
    return std::holds_alternative<std::string>(entry.second);
  };
  return plan.data.truncates_by_row() || std::ranges::any_of(plan.data.inputs, is_column) ||
         !plan.model.formula.empty() || !plan.model.curve.empty() || !plan.data.sigma.empty() ||
         response_of(plan) == Response::observed || std::ranges::any_of(plan.parameters, varies) ||
         (plan.simulate->n.empty() && !plan.data.file.empty());
}

Experiment::Experiment(const Plan& plan, Source& source, const Registry& registry)
    : prepared_(plan_to_fit(plan), source, registry, response_of(plan)),
      true_problem_(
          compile_problems(plan_to_draw(prepared_.plan()), source, registry, response_of(plan))
              .models.front()),
      outline_{.model = true_problem_.name,
               .seed = plan.seed,
               .replications = plan.simulate->replications,
               .intervals = std::string(name_of(*prepared_.plan().inference.intervals)),
               .level = plan.inference.level} {
  outline_.outline = std::make_shared<Outline>(outline_of(prepared_));
  Drawer drawer(true_problem_, plan.place("model.distribution"));
  if (needs_design(plan)) {
    read_design(source, registry);
    drawer.bind(*design_);
    design_units_ = drawer.rows();
  } else {
    drawer.bind(1, prepared_.columns().inputs);
  }
  span_grid(drawer);
}

void Experiment::read_design(Source& source, const Registry& registry) {
  const Dataset& dataset = dataset_.emplace(plan(), prepared_.columns(), source, registry);
  if (dataset.groups().size() > 1)
    throw Error(
        plan().place("data.by"),
        fmt::format("a simulation has one design, but `by` makes {}", dataset.groups().size()),
        "Remove `by`, or keep one group with `where`.");
  const Dataset::Group& group = dataset.groups().front();
  if (group.count == 0) throw Error(source.name(), "no row of the design is complete");
  design_ = &dataset.sample(group, storage_);
  outline_.notes = notes_on_rows(dataset);

  const auto check = response_of(plan()) == Response::simulated ? fault_in_design : fault_in_rows;
  if (const auto fault = check(true_problem_, *design_))
    throw Error(source.name(), "the design cannot be used", *fault);
}

std::vector<std::size_t> Experiment::sample_sizes() const {
  const std::vector<std::size_t>& sizes = plan().simulate->n;
  if (!sizes.empty()) return sizes;
  if (design_) return {design_units_};
  throw Error(plan().place("simulate"), "the plan gives no sample size",
              "Add n = 100, or a list such as n = [8, 16, 32], under [simulate].");
}

void Experiment::check_sizes(const std::vector<std::size_t>& sizes) const {
  const SimulatePlan& simulate = *plan().simulate;
  const std::string place = plan().place("simulate.n");
  double values = 0;
  for (const std::size_t n : sizes) {
    if (n % design_units_ != 0)
      throw Error(place,
                  fmt::format("n is {}, but the design in [data] has {} units", n, design_units_),
                  "Leave n out, or give multiples of that to repeat the design.");
    if (n < free_parameters_.size())
      throw Error(
          place,
          fmt::format("n is {}, too few values for {} parameters", n, free_parameters_.size()),
          fmt::format("Make n at least {}.", free_parameters_.size()));
    if (simulate.outliers && !simulate.outliers->rows.empty() &&
        std::ranges::max(simulate.outliers->rows) > n)
      throw Error(plan().place("simulate.outliers.rows"),
                  fmt::format("a sample of {} has no row {}", n,
                              std::ranges::max(simulate.outliers->rows)));
    values += static_cast<double>(n) * static_cast<double>(simulate.replications);
  }

  std::size_t points = prepared_.jobs().size();
  for (const auto& entry : simulate.truth) points *= entry.second.size();
  if (points * sizes.size() * outline_.terms.size() > plan_limits::simulated_rows)
    throw Error(plan().place("simulate"),
                fmt::format("cells times strategies times parameters is above the limit of {}",
                            plan_limits::simulated_rows),
                "Split the grid among several plans.");
  values *= static_cast<double>(points);
  if (values > plan_limits::fitted_values)
    throw Error(plan().place("simulate.replications"),
                fmt::format("the study would fit {:g} values, and the limit is {:.0g}", values,
                            plan_limits::fitted_values),
                "Ask for fewer replications, or smaller samples.");
}

void Experiment::span_grid(Drawer& drawer) {
  const Problem& fitted = *prepared_.jobs().front().problem;
  if (const std::size_t count = drawer.layout().coefficients.size(); count > most_coefficients)
    throw Error(
        plan().place("parameters"),
        fmt::format("the model has {} parameters, and the limit is {}", count, most_coefficients));
  check_tests(prepared_, drawer.layout());
  outline_.tests = names_of_tests(prepared_.jobs());
  const Truth truth(plan(), fitted, drawer.layout());
  for (const std::vector<std::string>& notes : {truth.notes(), prepared_.notes()})
    outline_.notes.insert(outline_.notes.end(), notes.begin(), notes.end());
  for (const auto& entry : plan().simulate->truth) outline_.truth_names.push_back(entry.first);
  const std::vector<Parameter> parameters = reported_parameters(fitted, drawer.layout());
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    if (parameters[i].fixed) continue;
    free_parameters_.push_back(i);
    outline_.terms.push_back({parameters[i].name});
  }
  const Request& request = *prepared_.jobs().front().request;
  std::vector<Quantity> quantities = lay_out(request.derived, fitted, drawer.layout());
  for (const Quantity& quantity : quantities) {
    if (quantity.derived().is_of_group)
      throw Error(
          plan().place("inference.at"),
          fmt::format("{} has no true value, since each sample has new groups", quantity.name()),
          "Take the random column out of `at`, to study the median group.");
    outline_.terms.push_back({quantity.name(), true});
  }
  if (outline_.terms.empty())
    throw Error(plan().place("parameters"),
                "every parameter is fixed, so nothing would be estimated");
  Conditional conditional(true_problem_);
  const std::vector<std::size_t> sizes = sample_sizes();
  check_sizes(sizes);

  for (const std::vector<double>& point : truth.grid()) {
    Cell cell{.truth = point, .coefficients = truth.coefficients(point)};
    if (const auto fault = drawer.set(cell.coefficients))
      throw Error(plan().place("simulate.truth"), fmt::format("no sample can be drawn at {}: {}",
                                                              outline_.in_words(point), *fault));
    if (is_misnumbered(fitted, request.setting, cell.coefficients))
      throw Error(plan().place("simulate.truth"),
                  fmt::format("the components are out of order at {}", outline_.in_words(point)),
                  "Fits number those of one family by rising median. Exchange their true values.");
    for (const std::size_t i : free_parameters_) cell.true_terms.push_back(cell.coefficients[i]);
    for (Quantity& quantity : quantities) {
      cell.true_terms.push_back(
          quantity.estimate(cell.coefficients, design_ ? *design_ : Sample(), conditional));
      if (!std::isfinite(cell.true_terms.back()) && !quantity.objection().empty())
        throw Error(plan().place("simulate.truth"),
                    fmt::format("{} has no finite true value at {}: {}", quantity.name(),
                                outline_.in_words(point), quantity.objection()));
    }
    for (const std::size_t n : sizes) {
      cell.n = n;
      cell.stream = stream_of(cell.coefficients, n);
      cell.first_chunk = chunk_count_;
      chunk_count_ += (outline_.replications + chunk_size(n) - 1) / chunk_size(n);
      cells_.push_back(cell);
    }
  }
  outline_.planned_cells = cells_.size();
}

Experiment::Chunk Experiment::chunk(std::size_t index) const {
  const auto cell = std::ranges::upper_bound(cells_, index, {}, &Cell::first_chunk) - 1;
  const std::size_t first = (index - cell->first_chunk) * chunk_size(cell->n);
  return {static_cast<std::size_t>(cell - cells_.begin()), first,
          std::min(chunk_size(cell->n), outline_.replications - first)};
}

void Experiment::aim(Drawer& drawer, const Cell& cell) const {
  if (drawer.rows() != cell.n) {
    if (design_)
      drawer.bind(*design_, cell.n / design_units_);
    else
      drawer.bind(cell.n, prepared_.columns().inputs);
  }
  drawer.set(cell.coefficients);
}

}  // namespace nestim
