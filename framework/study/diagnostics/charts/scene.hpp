// One group's rows and fits, from which its charts are made.
#pragma once

#include <deque>
#include <optional>
#include <vector>

#include <nestim/study/diagnostics/charts/life_table.hpp>
#include <nestim/study/diagnostics/charts/population.hpp>

namespace nestim {

struct Scene {
  // They share a response, and whether it is a count and has a choice. What they point to must
  // outlive it, and so must the plan of the figures.
  Scene(std::vector<DrawnFit> models, const FiguresPlan& plan);

  std::vector<DrawnFit> rivals;
  const FiguresPlan& figures;
  const Sample& sample;  // of the first
  Strata strata;
  std::vector<StratumRows> settings;
  std::deque<Population> populations;  // of the fits that have estimates

  const Problem& problem() const { return *rivals.front().job->problem; }
  const Columns& columns() const { return rivals.front().columns(); }
  const Plan& plan() const { return rivals.front().prepared->plan(); }
  // Each row's value; empty if no model has that predictor.
  std::span<const double> values_of(const std::string& predictor) const;
  // With all that the data say, and no series.
  Chart blank(Chart::Kind kind) const;
  // If there is none, the chart is told so. With a choice, its masses are of that choice alone.
  std::optional<LifeTable> table_of(const StratumRows& stratum, Chart& chart,
                                    Population::Choice choice = {}) const;
  // Of the finite ends of some rows; of those above 0, for a logarithmic axis.
  Interval range_of(const StratumRows& stratum, bool is_logarithmic = false) const;
  // Whether the plan or else the support asks for a logarithmic axis of the response.
  bool is_logarithmic() const;
  // Each of the family's, or else just no choice.
  std::vector<Population::Choice> choices() const;
  // Of the quantiles that the plan derives, in its order.
  std::vector<double> asked_probabilities() const;
};

// So many points from one end of the range to the other.
std::vector<double> grid_over(Interval range, std::size_t points, bool is_logarithmic = false);

// A chart without series has nothing to show.
Chart paper_chart(Scene& scene);
Chart return_level_chart(Scene& scene);
Chart survival_chart(Scene& scene);
Chart hazard_chart(Scene& scene);
Chart condition_chart(Scene& scene);
Chart choice_chart(Scene& scene);
Chart component_chart(Scene& scene);
Chart quantile_chart(Scene& scene);
// Along one predictor. Models that split the rows in different ways have charts of their own.
std::vector<Chart> life_stress_charts(Scene& scene, const std::string& predictor);
Chart component_curve_chart(Scene& scene, const std::string& predictor);

}  // namespace nestim
