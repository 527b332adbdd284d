// What the plan's [figures] table makes of the name of a column or a parameter.
#pragma once

#include <string>
#include <string_view>

#include <nestim/plan/plan.hpp>
#include <nestim/report/pictures/figure.hpp>
#include <nestim/result/regression.hpp>

namespace nestim {

class Titles {
 public:
  // The plan must outlive it.
  explicit Titles(const FiguresPlan& plan) : plan_(plan) {}

  // "Concentration", or the name itself. A coefficient such as "a[2]" goes by its parameter.
  std::string bare(std::string_view name) const;
  // "µM", or nothing.
  std::string unit(std::string_view name) const;
  // "Concentration (µM)".
  std::string full(std::string_view name) const { return in_unit_of(name, bare(name)); }
  // "Residual (µM)", for a quantity that is measured as `name` is.
  std::string in_unit_of(std::string_view name, std::string_view quantity) const;
  // "Temperature = 170 °C".
  std::string level(std::string_view name, std::string_view label) const;
  // Several of those.
  std::string levels(const LevelLabels& labels) const;
  // The title that the plan gives a count, which is drawn as a share of its trials; or words for
  // that.
  std::string proportion(std::string_view name) const;
  // With the full title, and `usual` unless the plan sets the scale.
  Ruler ruler(std::string_view name, Ruler::Spacing usual = Ruler::Spacing::linear) const;

 private:
  const FiguresPlan& plan_;
};

}  // namespace nestim
