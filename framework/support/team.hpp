// Processes that run the same code on the same input, and share numbered units of work.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

namespace nestim {

class Wire;

// The units that fall to one rank: one from each row of `ranks`.
struct Hand {
  std::size_t units, rank, ranks;

  std::size_t size() const;
  std::size_t operator[](std::size_t row) const;
};

// As it stands, the single process. Every rank makes the same calls, in order, on its main thread.
class Team {
 public:
  enum class Audience { leader, everyone };

  virtual ~Team() = default;

  virtual std::size_t rank() const { return 0; }
  virtual std::size_t size() const { return 1; }
  bool leads() const { return rank() == 0; }

  // Gives the audience every rank's bytes, in order, and the others nothing.
  virtual std::vector<std::string> exchange(std::string bytes, Audience /*audience*/) {
    return {std::move(bytes)};
  }

  // The value that the leader passed.
  std::size_t as_leader_has(std::size_t value);
  // This rank's share. Throws an Error if the ranks disagree on the number of units.
  Hand deal(std::size_t units);
  // Brings each unit's result from the rank that was dealt it to the audience. `result` puts the
  // place of a unit's result on the wire, which reads it or fills it.
  void pool(std::size_t units, Audience audience,
            const std::function<void(std::size_t unit, Wire& wire)>& result);
};

// It has no state, so any thread may use it.
inline Team& alone() {
  static Team team;
  return team;
}

}  // namespace nestim
