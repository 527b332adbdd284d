#include <nestim/strategy/curve_search.hpp>

namespace nestim {

void CurveSearch::run(Verdict& verdict) { descent_.run(verdict); }

}  // namespace nestim
