#pragma once

#include <nestim/result/outline.hpp>
#include <nestim/study/ranking.hpp>

namespace nestim {

// Of one model, which has no rival.
Outline outline_of(const PreparedPlan& prepared);
Outline outline_of(const Plan& plan, const Rivals& rivals, const Ranking& ranking);

}  // namespace nestim
