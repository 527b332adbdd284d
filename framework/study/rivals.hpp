// Every [[model]] of a plan, compiled, with its view of the rows that all of them can use.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include <nestim/model/problem/dataset.hpp>
#include <nestim/study/prepared.hpp>

namespace nestim {

// One [[model]], which may list several families.
struct Rival {
  const PreparedPlan& prepared;
  const Dataset& dataset;
  std::size_t first_job;  // among those of all rivals

  const Sample& sample(std::size_t group, SampleStorage& storage) const {
    return dataset.sample(dataset.groups()[group], storage);
  }
};

// It never changes, and is shared by all threads.
class Rivals {
 public:
  Rivals(const Plan& plan, Source& source, const Registry& registry);
  Rivals(const Rivals&) = delete;
  Rivals& operator=(const Rivals&) = delete;

  const std::vector<Rival>& all() const { return rivals_; }
  std::size_t groups() const { return datasets_.front().groups().size(); }
  // The fits of one group are numbered by model, then family, then strategy.
  std::size_t jobs() const { return owners_.size(); }
  std::size_t strategies() const;
  const Rival& owner(std::size_t number) const { return rivals_[owners_[number]]; }
  const Job& job(std::size_t number) const {
    return owner(number).prepared.jobs()[number - owner(number).first_job];
  }
  // For standard error.
  std::vector<std::string> notes() const;

 private:
  std::deque<PreparedPlan> prepared_;
  std::vector<std::string> notes_;
  std::deque<Dataset> datasets_;
  std::vector<Rival> rivals_;
  std::vector<std::size_t> owners_;  // of each job
};

}  // namespace nestim
