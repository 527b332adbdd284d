// What simulating gives back. A number that does not exist is NaN.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <nestim/result/status.hpp>
#include <nestim/sdk/plugin.hpp>

namespace nestim {

// A figure and its Monte Carlo standard error.
struct Measured {
  double value = not_a_number, error = not_a_number;
};

using StatusCounts = std::array<std::uint64_t, status_names.size()>;

// A free parameter or a derived quantity.
struct SimulatedTerm {
  std::string name;
  bool is_derived = false;
};

// How well one strategy estimated one term in one cell.
struct Accuracy {
  double truth = not_a_number;
  std::uint64_t used = 0;  // the fits that have an estimate, whatever their status
  Measured bias, sd, rmse;
  std::uint64_t intervals = 0;  // the fits that have an interval
  Measured coverage;            // the share of those that hold the truth
};

// How often one strategy's test rejected in one cell: its power, or under the hypothesis its size.
struct Power {
  std::uint64_t used = 0;          // the fits that have a p-value
  std::uint64_t bootstrapped = 0;  // of those
  Measured rejected;               // the share of those whose p is at most Simulation::size()
};

struct SimulatedCell {
  std::vector<double> truth;  // one for each of Simulation::truth_names
  std::size_t n = 0;
  std::string strategy;
  StatusCounts statuses{};
  std::vector<Accuracy> terms;  // one for each of Simulation::terms
  std::vector<Power> tests{};   // one for each of Simulation::tests
};

// Means over the cells. They do not exist if some cell has no estimate.
struct MeanAccuracy {
  Measured rmse;
  Measured rmse_percent;  // of the truth, over the cells where that is not zero
  std::size_t percent_cells = 0;
  Measured coverage;
};

struct StrategySummary {
  std::string strategy;
  StatusCounts statuses{};
  std::vector<MeanAccuracy> terms;
};

struct Outline;

struct Simulation {
  std::string model;
  std::uint64_t seed = 0;
  std::size_t replications = 0;
  std::string intervals;  // "profile", "wald", "bootstrap" or "none"
  double level = 0.95;
  std::vector<std::string> truth_names;  // as the plan gives them
  std::vector<SimulatedTerm> terms;

  // Of the grid. Fewer are finished only if the run was stopped.
  std::size_t planned_cells = 0, finished_cells = 0;
  std::vector<SimulatedCell> cells;  // by truth, then n, then strategy
  std::vector<StrategySummary> summary;
  std::vector<std::string> notes;  // for standard error
  std::vector<std::string> tests{};
  std::shared_ptr<const Outline> outline{};

  // The chance with which a test is meant to reject a true hypothesis.
  double size() const { return 1 - level; }
  bool has_intervals() const { return intervals != "none"; }
  bool is_complete() const { return finished_cells == planned_cells; }
  // The runs of `cells` that share a truth.
  std::vector<std::span<const SimulatedCell>> cells_by_truth() const;
  // "shift = 300, scale = 100".
  std::string in_words(std::span<const double> truth) const;
};

struct TermEstimate {
  double estimate = not_a_number, lower = not_a_number, upper = not_a_number;
};

// One strategy's fit to one sample. It lasts for the call that receives it.
struct Replication {
  std::span<const double> truth;
  std::size_t n;
  std::size_t number;  // from 1
  std::string_view strategy;
  Status status;
  std::span<const double> true_terms;
  std::span<const TermEstimate> terms;
};

}  // namespace nestim
