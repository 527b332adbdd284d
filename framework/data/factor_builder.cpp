#include <algorithm>

#include <nestim/data/factor_builder.hpp>

namespace nestim {

bool FactorBuilder::add(std::string_view label) {
  const std::size_t levels = factor_.levels.size();
  // A few labels that alternate are found sooner by looking than by hashing.
  constexpr std::size_t few = 4;
  if (levels <= few)
    last_ = static_cast<std::uint32_t>(std::ranges::find(factor_.levels, label) -
                                       factor_.levels.begin());
  if (last_ == levels || (levels > few && factor_.levels[last_] != label)) {
    auto found = codes_.find(label);
    if (found == codes_.end()) {
      found = codes_.emplace(label, static_cast<std::uint32_t>(levels)).first;
      factor_.levels.emplace_back(label);
    }
    last_ = found->second;
  }
  factor_.codes.push_back(last_);
  return factor_.levels.size() > levels;
}

}  // namespace nestim
