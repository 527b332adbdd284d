#include <nestim/data/factor_builder.hpp>

namespace nestim {

bool FactorBuilder::add(std::string_view label) {
  const std::size_t levels = factor_.levels.size();
  if (levels == 0 || factor_.levels[last_] != label) {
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
