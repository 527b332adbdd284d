// The plans of a comparison, compiled and read, and the list of runs to make. It never changes,
// and any process that builds it from the same arguments numbers the runs alike.
#pragma once

#include <deque>
#include <list>
#include <optional>

#include <nestim/model/problem/compile.hpp>
#include <nestim/model/problem/dataset.hpp>
#include <nestim/solve/strategy.hpp>
#include <nestim/study/compare/compare.hpp>

namespace nestim {

// A contender's strategy for one model.
struct Configuration {
  std::size_t contender = 0;
  std::optional<Strategy> strategy;
  std::string objection;  // why there is none
  Seen sees = Seen::criterion;
};

// The unit of work: one strategy on one group from one start.
struct RunSpec {
  const Problem* model;
  const Dataset* dataset;
  std::size_t group;
  const Configuration* configuration;
  std::size_t problem;
  std::size_t start;
  std::size_t reference;           // the one with its problem and its criterion
  std::span<const double> stated;  // the optima that the plan gives
};

class Benchmark {
 public:
  // `data` is as for compare().
  Benchmark(const std::vector<Plan>& plans, const std::vector<Data>& data, CompareSettings settings,
            const Registry& registry);

  const CompareSettings& settings() const { return settings_; }
  // The result as far as it is known before any run.
  const Comparison& outline() const { return outline_; }
  // The default search, once for each problem and criterion. These come first.
  const std::vector<RunSpec>& references() const { return references_; }
  // In the order of the result's runs.
  const std::vector<RunSpec>& runs() const { return runs_; }

 private:
  // What is run on one model of a plan.
  struct ModelSetup {
    std::vector<Configuration> references;  // one for each criterion
    std::vector<Configuration> configurations;
    std::vector<std::size_t> criteria;  // of each configuration, as an index into `references`
  };

  // What a problem's label needs, to tell it from the others.
  struct Naming {
    bool plan, model;
  };

  void add_plan(const Plan& whole, const Data& data, Naming names, const Registry& registry);
  void add_model(const Plan& plan, const Problems& problems, const Dataset& dataset, Naming names,
                 const Registry& registry);
  ModelSetup set_up(const Plan& plan, const Problem& model, const Registry& registry);
  void add_problem(const ModelSetup& setup, RunSpec spec);
  std::size_t contender_for(const StrategyPlan& strategy, const std::string& minimizer);
  void label_contenders();

  CompareSettings settings_;
  std::deque<Plan> plans_;  // one for each model
  std::vector<PluginPlan> minimizers_;
  std::deque<Problems> problems_;
  std::list<std::deque<Dataset>> datasets_;
  std::deque<ModelSetup> setups_;
  Comparison outline_;
  std::vector<RunSpec> references_, runs_;
};

}  // namespace nestim
