// The quantiles of many groups in one chart: each pair of observed and fitted, and their means.
#pragma once

#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include <nestim/result/chart.hpp>

namespace nestim {

class QuantilePool {
 public:
  // Takes a group's chart of quantiles, whose fits follow `first_fit`. Its `levels` come before
  // those of its strata.
  void add(const Chart& group, std::size_t first_fit, const LevelLabels& levels);
  Chart finish();

 private:
  struct Member {
    std::vector<ChartPoint> fitted, observed;
  };

  std::optional<Chart> chart_;
  // By the place of the fit in its group, the stratum and the choice.
  std::map<std::tuple<std::size_t, std::size_t, std::optional<std::size_t>>, std::vector<Member>>
      members_;
};

}  // namespace nestim
