// A plan compiled once against the names of the data's columns, to be fitted many times.
#pragma once

#include <memory>
#include <vector>

#include <nestim/inference/request.hpp>
#include <nestim/model/problem/compile.hpp>
#include <nestim/solve/strategy.hpp>

namespace nestim {

struct Hypotheses;

// One model with one strategy.
struct Job {
  const Problem* problem;
  Strategy strategy;
  const Request* request;
  std::optional<Estimator> orthogonal_measure{};   // if the plan asks for the orthogonal error
  std::shared_ptr<const Hypotheses> hypotheses{};  // null if there is nothing to test
};

// It holds one [[model]], which may list several families: `Rivals` has one for each of a plan's.
// It never changes, and is shared by all threads.
class PreparedPlan {
 public:
  PreparedPlan(Plan plan, const Source& source, const Registry& registry,
               Response response = Response::observed);
  PreparedPlan(const PreparedPlan&) = delete;
  PreparedPlan& operator=(const PreparedPlan&) = delete;

  const Plan& plan() const { return plan_; }
  const Columns& columns() const { return problems_.columns; }
  // By model, then strategy.
  const std::vector<Job>& jobs() const { return jobs_; }
  // The plan's or, if it is silent, profile intervals for observed data and none for simulated.
  Intervals intervals() const { return requests_.front().intervals; }
  // What users should know of the intervals that they will get.
  std::vector<std::string> notes() const;

 private:
  Plan plan_;
  Problems problems_;
  std::vector<Request> requests_;  // one for each model
  std::vector<Job> jobs_;
};

}  // namespace nestim
