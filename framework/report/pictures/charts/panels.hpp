// What the figures of all charts share: which series a plot holds, and with which pen and label.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <nestim/report/pictures/fit_figures.hpp>
#include <nestim/result/chart.hpp>

namespace nestim {

// One plot. With a stratum its models differ in colour, and otherwise its strata do.
struct Panel {
  std::optional<std::size_t> fit, stratum;
  std::string title;
};

class Panels {
 public:
  using Role = ChartSeries::Role;

  // Both must outlive it.
  Panels(const Chart& drawn, const FigureContext& page) : chart(drawn), context(page) {}

  const Chart& chart;
  const FigureContext& context;

  std::vector<Panel> by_fit() const;
  std::vector<Panel> by_stratum() const;
  // Of each stratum and each fit that has a series in this role.
  std::vector<Panel> by_both(Role role) const;
  // By fit where there are strata to overlay.
  std::vector<Panel> usual() const { return chart.strata.size() > 1 ? by_fit() : by_stratum(); }

  std::vector<std::size_t> fits() const;
  std::size_t strata_of_rows() const;
  // Whether a fit has a line in some stratum that is a setting.
  bool reaches_setting(std::size_t fit) const;
  std::vector<std::reference_wrapper<const ChartSeries>> series(const Panel& panel,
                                                                Role role) const;

  Pen pen(const Panel& panel, const ChartSeries& series) const;
  // `of_data` is that of an observed series where it is not its stratum's.
  std::string label(const Panel& panel, const ChartSeries& series,
                    const std::string& of_data = "data") const;
  std::string name_of_choice(std::size_t choice) const;
  Series line(const Panel& panel, const ChartSeries& series) const;
  Series band(const Panel& panel, const ChartSeries& series, const std::string& label = "") const;
  Ruler response_ruler() const;

  // One plot for each panel, on the same scales. The caption gains what all must say.
  Figure figure(const std::vector<Panel>& panels, std::string caption,
                const std::function<Plot(const Panel&)>& plot_of) const;
};

std::vector<Xy> points_of(const ChartSeries& series, double ChartPoint::*y = &ChartPoint::y);
Series line_of_component(const ChartSeries& series);

Figure paper_figure(const Panels& panels);
Figure return_level_figure(const Panels& panels);
Figure survival_figure(const Panels& panels);
Figure hazard_figure(const Panels& panels);
Figure life_stress_figure(const Panels& panels);
Figure component_curve_figure(const Panels& panels);
Figure condition_figure(const Panels& panels);
Figure choice_figure(const Panels& panels);
Figure component_figure(const Panels& panels);
Figure quantile_figure(const Panels& panels);

}  // namespace nestim
