// A local minimum of x'Hx/2 + g'x, for any symmetric H, within a box about 0 and between limits on
// some linear functions. It is the primal active-set method on a dense tableau: Murtagh and
// Saunders (1978), Mathematical Programming 14, 41-72. Without curvature it is the simplex method.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include <nestim/sdk/dense.hpp>
#include <nestim/sdk/plugin.hpp>

namespace nestim {

// A number of variables, which the compiler knows unless `fixed` is 0. Loops over so few cost more
// than their arithmetic.
template <std::size_t fixed>
struct Extent {
  std::size_t given;

  operator std::size_t() const { return fixed > 0 ? fixed : given; }
};

// The variables and then the linear functions are its "entries". As many of them as there are
// variables each own a column, which is the move of all entries that changes no other owner.
template <std::size_t fixed>
class IndefiniteProgram {
 public:
  struct Terms {
    std::vector<double> gradient, hessian, rows;
    std::vector<double> lower, upper;  // of each entry; finite for the variables
  };

  // The terms must outlive it, and keep their sizes.
  void bind(const Terms& terms) {
    terms_ = &terms;
    size_ = {terms.gradient.size()};
    entries_ = terms.lower.size();
    for (auto* each : {&values_, &lower_, &upper_, &move_, &multipliers_}) each->resize(entries_);
    for (auto* each : {&gradient_, &slopes_, &step_, &bent_}) each->resize(size_);
    tableau_.resize(size_ * entries_);
    factor_.resize(size_ * size_);
    columns_.resize(size_);
  }

  // Starts at 0, in a share of the box.
  void begin(double share) {
    std::ranges::fill(values_, 0);
    std::ranges::copy(terms_->lower, lower_.begin());
    std::ranges::copy(terms_->upper, upper_.begin());
    free_.clear();
    for (std::size_t c = 0; c < size_; ++c) {
      double* const own = column(c);
      for (std::size_t i = 0; i < size_; ++i) own[i] = i == c ? 1 : 0;
      for (std::size_t e = size_; e < entries_; ++e) own[e] = terms_->rows[(e - size_) * size_ + c];
      lower_[c] *= share;
      upper_[c] *= share;
      columns_[c] = {c, side_of(c)};
      if (columns_[c].side == 0) free_.push_back(c);
    }
  }

  // Puts an entry on its upper limit if the free columns can, whatever that does to the others.
  void impose(std::size_t entry) {
    const std::size_t c = strongest_on(entry);
    if (c == size_) return;
    hold(c, entry, 1);
    const double way = upper_[entry] - values_[entry];
    for (std::size_t e = 0; e < entries_; ++e) values_[e] += way * column(c)[e];
    values_[entry] = upper_[entry];
  }

  // Lowers the sum of what the entries miss their limits by. One that is within them stays so.
  void approach_limits() {
    for (std::size_t round = 0; round < most_rounds() && price_misses(); ++round) {
      const auto has_slope = [&](std::size_t c) { return slopes_[c] != 0; };
      if (std::ranges::none_of(free_, has_slope) && !release()) return;
      for (std::size_t k = 0; k < free_.size(); ++k) step_[k] = -slopes_[free_[k]];
      if (!advance(free_, infinity)) return;
    }
  }
  double miss(std::size_t entry) const {
    return values_[entry] - std::clamp(values_[entry], lower_[entry], upper_[entry]);
  }

  // In the whole box. An entry that misses its limits comes no farther from them. A move without
  // curvature is not made for less than the `least_gain`.
  void minimize(double least_gain) {
    widen();
    bool is_least = false;  // over the free columns
    for (std::size_t round = 0;; ++round) {
      price_objective();
      if (round == most_rounds() || ((is_least || free_.empty()) && !release())) break;
      const double longest = choose_step(least_gain);
      is_least = !advance(kept_, longest) && longest == 1 && !put_kept_first();
    }
    std::ranges::fill(multipliers_, 0);
    for (std::size_t c = 0; c < size_; ++c)
      if (columns_[c].side != 0) multipliers_[columns_[c].owner] = -slopes_[c];
  }

  // Of each entry. The multiplier of a lower limit is negative.
  std::span<const double> values() const { return values_; }
  std::span<const double> multipliers() const { return multipliers_; }
  double gain() const {
    return -(dot(terms_->gradient.data(), values_.data(), size_) +
             dot(gradient_.data(), values_.data(), size_)) /
           2;
  }

 private:
  struct Column {
    std::size_t owner;
    double side;  // of the limit that holds it, or 0
  };

  // A sum that is a smaller share of its terms is rounding error. Nothing else counts as 0, so
  // entries may come in any units.
  static double unless_cancelled(double sum, double size) {
    constexpr double cancelled = 1e-12;
    return std::abs(sum) > cancelled * size ? sum : 0;
  }

  // Only cycling at a degenerate vertex takes so many.
  std::size_t most_rounds() const { return 10 * entries_; }
  double* column(std::size_t c) { return &tableau_[c * entries_]; }
  double side_of(std::size_t entry) const {
    if (values_[entry] == lower_[entry]) return -1;
    return values_[entry] == upper_[entry] ? 1 : 0;
  }

  void widen() {
    for (std::size_t e = 0; e < entries_; ++e) {
      lower_[e] = std::min(terms_->lower[e], values_[e]);
      upper_[e] = std::max(terms_->upper[e], values_[e]);
    }
    for (std::size_t c = 0; c < size_; ++c)
      if (columns_[c].side != 0 && side_of(columns_[c].owner) == 0) set_free(c);
  }
  void set_free(std::size_t c) {
    columns_[c].side = 0;
    free_.push_back(c);
  }

  // False if none is missed.
  bool price_misses() {
    bool is_missed = false;
    for (std::size_t e = 0; e < entries_; ++e) {
      if (values_[e] >= lower_[e] && values_[e] <= upper_[e]) continue;
      if (!is_missed) std::ranges::fill(slopes_, 0);
      is_missed = true;
      const double sign = values_[e] > upper_[e] ? 1 : -1;
      for (std::size_t c = 0; c < size_; ++c)
        slopes_[c] = unless_cancelled(slopes_[c] + sign * column(c)[e], std::abs(slopes_[c]));
    }
    return is_missed;
  }

  void price_objective() {
    for (std::size_t i = 0; i < size_; ++i)
      gradient_[i] = terms_->gradient[i] + dot(&terms_->hessian[i * size_], values_.data(), size_);
    for (std::size_t c = 0; c < size_; ++c) slopes_[c] = dot(column(c), gradient_.data(), size_);
  }

  // Frees the column that falls most steeply away from its limit.
  bool release() {
    std::size_t best = size_;
    double steepest = 0;
    for (std::size_t c = 0; c < size_; ++c) {
      const auto [owner, side] = columns_[c];
      if (!(side * slopes_[c] > 0) || lower_[owner] == upper_[owner]) continue;
      const double fall = slopes_[c] * slopes_[c] / dot(column(c), column(c), size_);
      if (!(fall > steepest)) continue;
      steepest = fall;
      best = c;
    }
    if (best < size_) set_free(best);
    return best < size_;
  }

  // Factors the reduced Hessian a column at a time, as far as it is positive definite. Sets the
  // step over the columns that it has kept, and returns how many such steps may be taken.
  double choose_step(double least_gain) {
    const MatrixView root{factor_.data(), size_};
    kept_.clear();
    for (const std::size_t c : free_) {
      const std::size_t count = kept_.size();
      for (std::size_t i = 0; i < size_; ++i)
        bent_[i] = dot(&terms_->hessian[i * size_], column(c), size_);
      for (std::size_t k = 0; k < count; ++k) step_[k] = dot(column(kept_[k]), bent_.data(), size_);
      solve_upper_transposed(root, count, step_.data());
      const double own = dot(column(c), bent_.data(), size_);
      const double bend = unless_cancelled(own - dot(step_.data(), step_.data(), count), own);
      kept_.push_back(c);
      if (bend > 0) {
        for (std::size_t k = 0; k < count; ++k) root(k, count) = step_[k];
        root(count, count) = std::sqrt(bend);
      } else if (follow_conjugate(bend, least_gain)) {
        return infinity;
      } else {
        kept_.pop_back();
      }
    }
    for (std::size_t k = 0; k < kept_.size(); ++k) step_[k] = -slopes_[kept_[k]];
    solve_upper_transposed(root, kept_.size(), step_.data());
    solve_upper(root, kept_.size(), step_.data());
    return 1;
  }

  // A column that was passed over may have got a slope from those that were kept after it. False if
  // there is none such.
  bool put_kept_first() {
    if (std::equal(kept_.begin(), kept_.end(), free_.begin())) return false;
    for (std::size_t k = 0; k < kept_.size(); ++k)
      std::swap(free_[k], *std::ranges::find(free_, kept_[k]));
    return true;
  }

  // The last kept column, with the others following it, has no positive curvature. False if
  // crossing the box that way gains too little.
  bool follow_conjugate(double bend, double least_gain) {
    const std::size_t last = kept_.size() - 1;
    solve_upper(MatrixView{factor_.data(), size_}, last, step_.data());
    step_[last] = -1;
    double slope = 0;
    for (std::size_t k = 0; k <= last; ++k) slope += step_[k] * slopes_[kept_[k]];
    for (std::size_t k = 0; slope > 0 && k <= last; ++k) step_[k] = -step_[k];
    combine(kept_);
    double room = infinity;
    for (std::size_t i = 0; i < size_; ++i)
      if (move_[i] != 0) room = std::min(room, (upper_[i] - lower_[i]) / std::abs(move_[i]));
    return room * (std::abs(slope) - room * bend / 2) > least_gain;
  }

  void combine(std::span<const std::size_t> moved) {
    for (std::size_t e = 0; e < entries_; ++e) {
      double sum = 0;
      for (std::size_t k = 0; k < moved.size(); ++k) sum += step_[k] * column(moved[k])[e];
      move_[e] = sum;
    }
  }

  // Takes up to so many steps. True if an entry came to a limit first, which then holds it.
  bool advance(std::span<const std::size_t> moved, double length) {
    combine(moved);
    std::size_t blocking = entries_;
    double stop = 0;
    for (std::size_t e = 0; e < entries_; ++e) {
      if (move_[e] == 0) continue;
      const bool aims_low = move_[e] < 0 ? values_[e] <= upper_[e] : values_[e] < lower_[e];
      const double limit = aims_low ? lower_[e] : upper_[e];
      const double way = (limit - values_[e]) / move_[e];
      if (!(way >= 0 && way < length)) continue;
      length = way;
      blocking = e;
      stop = limit;
    }
    if (length == infinity) return false;
    for (std::size_t e = 0; e < entries_; ++e) {
      const bool is_within = values_[e] >= lower_[e] && values_[e] <= upper_[e];
      values_[e] += length * move_[e];
      if (is_within) values_[e] = std::clamp(values_[e], lower_[e], upper_[e]);
    }
    if (blocking == entries_) return false;
    values_[blocking] = stop;
    if (const std::size_t c = strongest_on(blocking); c < size_)
      hold(c, blocking, side_of(blocking));
    return true;
  }

  // Among the free columns; `size_` if none moves the entry.
  std::size_t strongest_on(std::size_t entry) {
    std::size_t best = size_;
    double greatest = 0;
    for (const std::size_t c : free_) {
      if (!(std::abs(column(c)[entry]) > greatest)) continue;
      greatest = std::abs(column(c)[entry]);
      best = c;
    }
    return best;
  }

  // Gives a free column to an entry that is on a limit.
  void hold(std::size_t c, std::size_t entry, double side) {
    free_.erase(std::ranges::find(free_, c));
    const bool is_owner = columns_[c].owner == entry;
    columns_[c] = {entry, side};
    if (is_owner) return;
    double* const pivot = column(c);
    const double inverse = 1 / pivot[entry];
    for (std::size_t e = 0; e < entries_; ++e) pivot[e] *= inverse;
    pivot[entry] = 1;
    for (std::size_t k = 0; k < size_; ++k) {
      double* const other = column(k);
      const double factor = other[entry];
      if (k == c || factor == 0) continue;
      for (std::size_t e = 0; e < entries_; ++e)
        other[e] = unless_cancelled(other[e] - factor * pivot[e], std::abs(other[e]));
    }
  }

  const Terms* terms_ = nullptr;
  Extent<fixed> size_{};
  std::size_t entries_ = 0;
  std::vector<Column> columns_;
  std::vector<std::size_t> free_, kept_;                             // columns
  std::vector<double> values_, lower_, upper_, move_, multipliers_;  // by entry
  std::vector<double> gradient_, bent_;                              // by variable
  std::vector<double> slopes_;                                       // by column
  std::vector<double> step_;                                         // by column that moves
  std::vector<double> tableau_, factor_;
};

}  // namespace nestim
