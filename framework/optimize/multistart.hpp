// The one multistart: it descends from the starts that any source offers, and ranks the distinct
// minima. A source is a function that takes it; the minima so far tell that when to stop.
#pragma once

#include <functional>

#include <nestim/optimize/local_search.hpp>

namespace nestim {

// A point, with the coordinates that suit it.
struct Start {
  Space space;
  Vector theta;
};

// Where a descent ended. Unless it was tested, only the Solution in `at` is filled in.
struct Minimum {
  Minimum() = default;
  // NOLINTNEXTLINE(modernize-pass-by-value): a move costs as much as a copy
  Minimum(const Space& its_space, const Optimality& point) : space(its_space), at(point) {}

  Space space;
  Optimality at;
};

// Descents are stopped early, so values this close are taken for one minimum.
inline constexpr double same_minimum = 1e-3;
// Of two points that are this close in value the first is kept, lest rounding choose between them.
inline constexpr double equal_values = 10 * negligible_gain;

class Multistart {
 public:
  explicit Multistart(LocalSearch& search) : search_(search) {}

  void clear() { minima_.clear(); }
  // From now on only minima at such points count.
  void admit(std::function<bool(const Vector&)> is_admitted) {
    is_admitted_ = std::move(is_admitted);
  }
  // Each says whether it has found a new minimum, lower than all before.
  bool descend_from(const Space& space, const Vector& theta);
  bool offer(const Space& space, const Optimality& at);

  // Forgets those minima, other than the lowest, of which `is_no_rival` says so.
  template <class Predicate>
  void discard(Predicate is_no_rival) {
    if (!minima_.empty())
      minima_.erase(std::remove_if(minima_.begin() + 1, minima_.end(), is_no_rival), minima_.end());
  }

  // The lowest comes first.
  const std::vector<Minimum>& minima() const { return minima_; }
  // Tests the lowest, after a close descent if it has had none.
  bool is_best_certified();
  LocalSearch& search() const { return search_; }
  // The ends of descents that it has seen, since it was made.
  std::size_t offers() const { return offers_; }

 private:
  bool is_admitted(const Solution& point) const {
    return !is_admitted_ || is_admitted_(point.theta);
  }

  LocalSearch& search_;
  std::vector<Minimum> minima_;
  std::size_t offers_ = 0;
  std::function<bool(const Vector&)> is_admitted_;
};

}  // namespace nestim
