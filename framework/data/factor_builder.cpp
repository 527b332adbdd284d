#include <nestim/data/factor_builder.hpp>

namespace nestim {

bool FactorBuilder::add(std::string_view label) {
  if (add_recent(label)) return false;
  auto found = codes_.find(label);
  const bool is_new = found == codes_.end();
  if (is_new) {
    found = codes_.emplace(label, static_cast<std::uint32_t>(factor_.levels.size())).first;
    factor_.levels.emplace_back(label);
  }
  factor_.codes.push_back(recent_[sketch_of(label) % recent_.size()] = found->second);
  return is_new;
}

}  // namespace nestim
