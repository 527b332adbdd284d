#include <algorithm>
#include <map>

#include <fmt/format.h>

#include <nestim/model/problem/shared_rows.hpp>
#include <nestim/plan/models.hpp>
#include <nestim/study/compare/benchmark.hpp>
#include <nestim/study/compare/selection.hpp>
#include <nestim/study/compare/sweep.hpp>
#include <nestim/study/plan_data.hpp>

namespace nestim {
namespace {

constexpr std::size_t most_runs = 1'000'000;

// The default search for the same estimate: levels that share an estimator become one.
Strategy reference_for(Strategy strategy) {
  std::vector<Strategy::Level> stages;
  for (const Strategy::Level& level : strategy.levels) {
    if (stages.empty() || stages.back().estimator != level.estimator)
      stages.push_back({.estimator = level.estimator});
    std::ranges::copy(level.parameters, std::back_inserter(stages.back().parameters));
    std::ranges::sort(stages.back().parameters);
  }
  strategy.levels = std::move(stages);
  return strategy;
}

bool have_same_criterion(const Strategy& a, const Strategy& b) {
  const auto same_stage = [](const Strategy::Level& one, const Strategy::Level& other) {
    return one.estimator == other.estimator && one.parameters == other.parameters;
  };
  return std::ranges::equal(a.estimators, b.estimators, &Estimator::same_as) &&
         a.nodes == b.nodes && std::ranges::equal(a.levels, b.levels, same_stage);
}

Seen seen_under(const Strategy& strategy, const Problem& model) {
  if (!model.is_sum_of_squares() || !strategy.estimators[0].is(NESTIM_IS_LIKELIHOOD))
    return model.objective ? Seen::objective : Seen::criterion;
  if (strategy.is_raw) return Seen::half_squares;
  return model.estimates_residual_sd() ? Seen::log_squares : Seen::squares;
}

// Only what tells it from the others.
std::string label_of(const ComparedProblem& problem, bool names_plan, bool names_model) {
  std::string label = names_plan || problem.by.empty() ? problem.plan : "";
  const auto add = [&](const std::string& word) { label += (label.empty() ? "" : " ") + word; };
  for (std::size_t i = 0; i < problem.by.size(); ++i) add(problem.by[i] + "=" + problem.group[i]);
  if (names_model) add(problem.model);
  return label;
}

// Plans in different folders may have the same name.
void number_repeated_labels(std::vector<ComparedProblem>& problems) {
  std::map<std::string, std::size_t> seen;
  for (ComparedProblem& problem : problems)
    if (const std::size_t count = ++seen[problem.label]; count > 1)
      problem.label += fmt::format(" #{}", count);
}

}  // namespace

Benchmark::Benchmark(const std::vector<Plan>& plans, const std::vector<Data>& data,
                     CompareSettings settings, const Registry& registry)
    : settings_(std::move(settings)) {
  outline_.starts = settings_.starts;
  outline_.budget = settings_.budget;
  if (!plans.empty()) outline_.seed = plans.front().seed;
  minimizers_ = select_minimizers(settings_.minimizers, registry, outline_.notes);
  const Data none;
  for (std::size_t i = 0; i < plans.size(); ++i) {
    const bool is_given = !data.empty() && (data.size() > 1 || !plans[i].model.is_objective());
    add_plan(plans[i], is_given ? data[i % data.size()] : none,
             {plans.size() > 1, !plans[i].rivals.empty()}, registry);
  }
  number_repeated_labels(outline_.problems);
  label_contenders();
  if (settings_.raw && std::ranges::none_of(outline_.contenders, &Contender::is_raw))
    throw Error("--raw", "the raw mode is for a minimizer, and none is named",
                "Name one with --minimizers. The default search always scales the problem.");
}

void Benchmark::add_plan(const Plan& whole, const Data& data, Naming names,
                         const Registry& registry) {
  const std::unique_ptr<Source> source = open_data(whole, data);
  std::vector<DataUse> uses;
  std::vector<const Problems*> compiled;
  compile_models(whole, [&](const Plan& plan) {
    compiled.push_back(&problems_.emplace_back(compile_problems(plan, *source, registry)));
    uses.push_back({&plans_.emplace_back(plan), &compiled.back()->columns});
  });
  const std::deque<Dataset>& datasets =
      datasets_.emplace_back(read_shared_rows(uses, *source, registry));
  std::ranges::copy(notes_on_rows(datasets.front()), std::back_inserter(outline_.notes));
  for (std::size_t i = 0; i < uses.size(); ++i)
    add_model(*uses[i].plan, *compiled[i], datasets[i], names, registry);
}

void Benchmark::add_model(const Plan& plan, const Problems& problems, const Dataset& dataset,
                          Naming names, const Registry& registry) {
  const std::size_t first_setup = setups_.size();
  for (const Problem& model : problems.models) setups_.push_back(set_up(plan, model, registry));
  if (!plan.model.optimum.empty() && (dataset.groups().size() > 1 || problems.models.size() > 1 ||
                                      setups_.back().references.size() > 1))
    throw Error(plan.place("model.optimum"),
                "a known optimum is that of one problem, and the plan has several groups, models "
                "or estimators",
                "Give each a plan of its own, or remove `optimum`.");

  for (std::size_t group = 0; group < dataset.groups().size(); ++group) {
    for (std::size_t model = 0; model < problems.models.size(); ++model) {
      add_problem(setups_[first_setup + model], {.model = &problems.models[model],
                                                 .dataset = &dataset,
                                                 .group = group,
                                                 .problem = outline_.problems.size(),
                                                 .stated = plan.model.optimum});
      ComparedProblem& problem = outline_.problems.emplace_back();
      problem.plan = plan.name;
      problem.stated = plan.model.optimum;
      problem.by = problems.columns.by;
      problem.group = dataset.labels(dataset.groups()[group]);
      problem.model = problems.models[model].name;
      problem.label = label_of(problem, names.plan, names.model || problems.models.size() > 1);
    }
  }
}

Benchmark::ModelSetup Benchmark::set_up(const Plan& plan, const Problem& model,
                                        const Registry& registry) {
  ModelSetup setup;
  const auto strategies = plan.strategies.empty() ? std::vector<StrategyPlan>(1) : plan.strategies;
  for (std::size_t index = 0; index < strategies.size(); ++index) {
    const StrategyPlan& strategy = strategies[index];
    const auto compile = [&](const StrategyPlan& written) {
      return compile_strategy(plan, model, registry, written, index);
    };
    Strategy reference =
        reference_for(compile(with_minimizer(strategy, {std::string(default_search)})));
    const auto found = std::ranges::find_if(setup.references, [&](const Configuration& other) {
      return have_same_criterion(*other.strategy, reference);
    });
    const auto criterion = static_cast<std::size_t>(found - setup.references.begin());
    if (found == setup.references.end())
      setup.references.push_back({.strategy = std::move(reference)});

    const auto add = [&](StrategyPlan written, const std::string& label) {
      written.raw |= settings_.raw && names_a_minimizer(written);
      Configuration& configuration = setup.configurations.emplace_back();
      setup.criteria.push_back(criterion);
      try {
        configuration.strategy = compile(with_budget(written, settings_.budget));
        configuration.sees = seen_under(*configuration.strategy, model);
      } catch (const UnsuitedMinimizer& unsuited) {
        configuration.objection = unsuited.reason;
      }
      configuration.contender =
          contender_for(written, label.empty() ? minimizers_of(written, registry) : label);
    };
    if (minimizers_.empty()) add(strategy, "");
    for (const PluginPlan& minimizer : minimizers_)
      add(with_minimizer(strategy, minimizer), spelling_of(minimizer));
  }
  return setup;
}

void Benchmark::add_problem(const ModelSetup& setup, RunSpec spec) {
  if (settings_.starts > (most_runs - runs_.size()) / setup.configurations.size())
    throw Error("", fmt::format("the comparison has more than the limit of {} runs", most_runs),
                "Use fewer starts, minimizers or groups.");
  const std::size_t first_reference = references_.size();
  for (const Configuration& reference : setup.references) {
    spec.configuration = &reference;
    spec.reference = references_.size();
    references_.push_back(spec);
  }
  for (spec.start = 0; spec.start < settings_.starts; ++spec.start) {
    for (std::size_t i = 0; i < setup.configurations.size(); ++i) {
      spec.configuration = &setup.configurations[i];
      spec.reference = first_reference + setup.criteria[i];
      runs_.push_back(spec);
    }
  }
}

std::size_t Benchmark::contender_for(const StrategyPlan& strategy, const std::string& minimizer) {
  std::vector<Contender>& contenders = outline_.contenders;
  const auto found = std::ranges::find_if(contenders, [&](const Contender& contender) {
    return contender.strategy == strategy.name && contender.minimizer == minimizer &&
           contender.is_raw == strategy.raw;
  });
  const auto index = static_cast<std::size_t>(found - contenders.begin());
  if (index == contenders.size())
    contenders.push_back({strategy.name, minimizer, "", strategy.raw});
  return index;
}

void Benchmark::label_contenders() {
  std::vector<Contender>& contenders = outline_.contenders;
  const auto tells_apart = [&](std::string Contender::*name) {
    return std::ranges::all_of(contenders, [&](const Contender& contender) {
      return std::ranges::count(contenders, contender.*name, name) == 1;
    });
  };
  const auto name = minimizers_.empty() ? &Contender::strategy : &Contender::minimizer;
  const bool is_enough = tells_apart(name);
  for (Contender& contender : contenders)
    contender.label = is_enough ? contender.*name : contender.strategy + " " + contender.minimizer;
  // Plans may differ in nothing but the mode.
  for (Contender& contender : contenders)
    if (contender.is_raw && std::ranges::count(contenders, contender.label, &Contender::label) > 1)
      contender.label += " raw";
}

}  // namespace nestim
