#include <nestim/data/factor_builder.hpp>
#include <nestim/support/unicode.hpp>

namespace nestim {

bool FactorBuilder::add(std::string_view label) {
  if (add_recent(label)) return false;
  auto found = codes_.find(label);
  bool is_new = false;
  if (found == codes_.end()) {
    const auto next = static_cast<std::uint32_t>(factor_.levels.size());
    std::tie(found, is_new) = codes_.emplace(normal_form(label), next);
    if (is_new) factor_.levels.push_back(found->first);
    if (found->first != label) found = codes_.emplace(label, found->second).first;
  }
  factor_.codes.push_back(recent_[sketch_of(label) % recent_.size()] = found->second);
  return is_new;
}

}  // namespace nestim
