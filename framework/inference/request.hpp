#pragma once

#include <memory>
#include <string>
#include <vector>

#include <nestim/inference/setting.hpp>

namespace nestim {

struct Derived;

// What [inference] asks of the fits of one problem. It never changes, and is shared by all threads.
struct Request {
  Intervals intervals = Intervals::none;
  double confidence = 0.95;
  std::size_t resamples = 0;
  Setting setting;
  std::vector<std::shared_ptr<const Derived>> derived;
  std::string place;  // of `intervals` in the plan
};

}  // namespace nestim
