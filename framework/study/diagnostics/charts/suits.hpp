// Which charts to make, by what the plan and its families declare. No family is known by its name.
#pragma once

#include <span>
#include <string>
#include <vector>

#include <nestim/result/chart.hpp>
#include <nestim/study/diagnostics/design.hpp>

namespace nestim {

struct ChartChoice {
  std::vector<Chart::Kind> kinds;
  std::vector<std::string> covariates;  // along which those that need one are drawn
  bool replaces_general = false;        // the figures that any model gets
  bool pools_quantiles = false;         // over groups
};

// The fits are those of a Scene.
ChartChoice choose_charts(std::span<const DrawnFit> rivals, const FiguresPlan& figures);

}  // namespace nestim
