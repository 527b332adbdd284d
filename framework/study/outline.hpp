#pragma once

#include <nestim/result/outline.hpp>
#include <nestim/study/ranking.hpp>

namespace nestim {

Outline outline_of(const Plan& plan, const Rivals& rivals, const Ranking& ranking);

}  // namespace nestim
