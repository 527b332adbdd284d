// The plans of a comparison, compiled and read, and the list of runs to make. It never changes,
// and any process that builds it from the same arguments numbers the runs alike.
#pragma once

#include <deque>
#include <optional>

#include <nestim/model/problem/compile.hpp>
#include <nestim/model/problem/dataset.hpp>
#include <nestim/solve/strategy.hpp>
#include <nestim/study/compare/compare.hpp>

namespace nestim {

// A contender's strategy for one model.
struct Entrant {
  std::size_t contender = 0;
  std::optional<Strategy> strategy;
  std::string objection;  // why there is none
};

// The unit of work: one strategy on one group from one start.
struct Bout {
  const Problem* model;
  const Dataset* dataset;
  std::size_t group;
  const Entrant* entrant;
  std::size_t problem;
  std::size_t start;
  std::size_t survey;  // the one with its problem and its criterion
};

class Contest {
 public:
  Contest(std::vector<Plan> plans, CompareSettings settings, const Registry& registry);

  const CompareSettings& settings() const { return settings_; }
  // The result as far as it is known before any run.
  const Comparison& outline() const { return outline_; }
  // The default search, once for each problem and criterion. These come first.
  const std::vector<Bout>& surveys() const { return surveys_; }
  // In the order of the result's runs.
  const std::vector<Bout>& bouts() const { return bouts_; }

 private:
  // Who takes on one model of a plan.
  struct Field {
    std::vector<Entrant> surveyors;  // one for each criterion
    std::vector<Entrant> entrants;
    std::vector<std::size_t> criteria;  // of each entrant, as an index into `surveyors`
  };

  void add_plan(const Plan& plan, const Registry& registry);
  Field draw_up(const Plan& plan, const Problem& model, const Registry& registry);
  void add_problem(const Field& field, Bout bout);
  std::size_t contender_for(const StrategyPlan& strategy, const std::string& minimizer);
  void label_contenders();

  CompareSettings settings_;
  std::vector<Plan> plans_;
  std::vector<std::string> minimizers_;
  std::deque<Problems> problems_;
  std::deque<Dataset> datasets_;
  std::deque<Field> fields_;
  Comparison outline_;
  std::vector<Bout> surveys_, bouts_;
};

}  // namespace nestim
