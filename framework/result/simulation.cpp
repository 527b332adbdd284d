#include <algorithm>

#include <fmt/format.h>

#include <nestim/result/simulation.hpp>

namespace nestim {

std::vector<std::span<const SimulatedCell>> Simulation::cells_by_truth() const {
  std::vector<std::span<const SimulatedCell>> blocks;
  for (auto first = cells.begin(); first != cells.end(); first += std::ssize(blocks.back()))
    blocks.emplace_back(first, std::find_if(first, cells.end(), [&](const SimulatedCell& cell) {
                          return cell.truth != first->truth;
                        }));
  return blocks;
}

std::string Simulation::in_words(std::span<const double> truth) const {
  std::string text;
  for (std::size_t i = 0; i < truth.size(); ++i)
    text += fmt::format("{}{} = {}", i > 0 ? ", " : "", truth_names[i], truth[i]);
  return text;
}

}  // namespace nestim
