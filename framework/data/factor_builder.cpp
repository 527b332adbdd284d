#include <utility>

#include <nestim/data/factor_builder.hpp>
#include <nestim/support/unicode.hpp>

namespace nestim {
namespace {

std::uint32_t hash_of_level(std::string_view level) {
  return static_cast<std::uint32_t>(TextHash()(level));
}

// Linear probing.
std::size_t first_slot_where(const auto& slots, std::uint32_t hash, auto is_wanted) {
  const std::size_t last = slots.size() - 1;
  std::size_t at = hash & last;
  while (slots[at].is_taken() && !is_wanted(slots[at])) at = (at + 1) & last;
  return at;
}

}  // namespace

bool FactorBuilder::add(std::string_view label) {
  if (add_recent(label)) return false;
  const std::size_t known = factor_.levels.size();
  const std::uint32_t code = factor_.codes.emplace_back(code_of(label));
  const ShortText text(label);
  recent_[place_of_recent(text)] = {text, static_cast<std::uint32_t>(label.size()), code};
  return factor_.levels.size() > known;
}

std::size_t FactorBuilder::slot_of(std::string_view level) const {
  const std::uint32_t hash = hash_of_level(level);
  return first_slot_where(slots_, hash, [&](Slot slot) {
    return slot.hash == hash && factor_.levels[slot.code] == level;
  });
}

std::uint32_t FactorBuilder::code_of(std::string_view label) {
  if (const Slot slot = slots_[slot_of(label)]; slot.is_taken()) return slot.code;
  if (const auto known = respelt_.find(label); known != respelt_.end()) return known->second;
  std::string level = normal_form(label);
  if (level == label) return add_level(std::move(level));
  const Slot slot = slots_[slot_of(level)];
  return respelt_[std::string(label)] = slot.is_taken() ? slot.code : add_level(std::move(level));
}

std::uint32_t FactorBuilder::add_level(std::string level) {
  const auto place = [&](Slot slot) {
    slots_[first_slot_where(slots_, slot.hash, [](Slot /*other*/) { return false; })] = slot;
  };
  const auto code = static_cast<std::uint32_t>(factor_.levels.size());
  if (2 * factor_.levels.size() == slots_.size())
    for (const Slot slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size())))
      if (slot.is_taken()) place(slot);
  place({code, hash_of_level(level)});
  factor_.levels.push_back(std::move(level));
  return code;
}

}  // namespace nestim
