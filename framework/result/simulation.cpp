#include <fmt/core.h>

#include <nestim/result/simulation.hpp>

namespace nestim {

std::string Simulation::in_words(std::span<const double> truth) const {
  std::string text;
  for (std::size_t i = 0; i < truth.size(); ++i)
    text += fmt::format("{}{} = {}", i > 0 ? ", " : "", truth_names[i], truth[i]);
  return text;
}

}  // namespace nestim
