#include <cstdint>

#include <nestim/support/error.hpp>
#include <nestim/support/team.hpp>
#include <nestim/support/wire.hpp>

namespace nestim {

std::size_t Hand::size() const {
  const std::size_t full_rows = units / ranks;
  return full_rows + ((*this)[full_rows] < units ? 1 : 0);
}

// Costly units recur with the period of a plan's strategies, so each row is turned by a hash.
std::size_t Hand::operator[](std::size_t row) const {
  constexpr std::uint64_t golden_ratio = 0x9E37'79B9'7F4A'7C15;
  return row * ranks + (rank + (row * golden_ratio >> 32U)) % ranks;
}

std::size_t Team::as_leader_has(std::size_t value) {
  return unpacked<std::size_t>(exchange(leads() ? packed(value) : "", Audience::everyone).front());
}

Hand Team::deal(std::size_t units) {
  if (as_leader_has(units) != units)
    throw Error("", "its work differs from that of rank 0",
                "Give every rank the same plan, data and flags.");
  return {units, rank(), size()};
}

void Team::pool(std::size_t units, Audience audience,
                const std::function<void(std::size_t, Wire&)>& result) {
  if (size() == 1) return;
  const auto carry_hand = [&](std::size_t holder, Wire& wire) {
    const Hand hand{units, holder, size()};
    for (std::size_t row = 0; row < hand.size(); ++row) result(hand[row], wire);
  };
  Wire own;
  carry_hand(rank(), own);
  std::vector<std::string> all = exchange(std::move(own).bytes(), audience);
  for (std::size_t other = 0; other < all.size(); ++other) {
    Wire theirs(std::move(all[other]));
    if (other != rank()) carry_hand(other, theirs);
  }
}

}  // namespace nestim
