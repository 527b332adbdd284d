// The default search of a least-squares regression.
#pragma once

#include <nestim/strategy/descent.hpp>
#include <nestim/strategy/start.hpp>

namespace nestim {

class CurveSearch {
 public:
  CurveSearch(Landscape& landscape, Descent& descent) : landscape_(landscape), descent_(descent) {}

  // The point must stand at the start.
  void run(Verdict& verdict);

 private:
  Landscape& landscape_;
  Descent& descent_;
};

}  // namespace nestim
