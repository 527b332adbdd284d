// What the plan's [figures] table names, and the groups that get figures.
#pragma once

#include <nestim/study/diagnostics/diagnostics.hpp>

namespace nestim {

// With names spelt as the data spell them. Throws an Error for one that means nothing, and for a
// choice of groups that finds none, or too many.
FiguresPlan resolved_figures(std::span<const ModelData> models,
                             std::span<const std::string> file_columns);

// Those that the plan asks for or else, of more than `most`, those that need attention.
std::vector<std::size_t> groups_to_draw(const Fits& fits, const FiguresPlan& figures,
                                        const Dataset& dataset, std::size_t most);

}  // namespace nestim
