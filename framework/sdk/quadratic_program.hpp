// Minimizes x'Hx/2 + g'x, for a positive definite H, under linear constraints and bounds, by the
// dual method of Goldfarb and Idnani (1983), Mathematical Programming 27, 1-33. It needs no
// feasible start, and the constraints that it ends with are independent. It is dense, and for small
// sizes.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <vector>

#include <nestim/sdk/dense.hpp>
#include <nestim/sdk/plugin.hpp>

namespace nestim {

// values + rows x = 0 for the first `equalities`, and <= 0 for the rest.
struct LinearConstraints {
  MatrixView rows;
  std::span<const double> values;
  std::size_t equalities;
  std::span<const double> lower, upper;  // of x; may be infinite
};

class QuadraticProgram {
 public:
  // `root` is [R z], with R'R = H and R'z = g. False if no x meets the constraints.
  bool solve(MatrixView root, const LinearConstraints& constraints) {
    given_ = constraints;
    begin(root);
    for (std::size_t j = 0; j < given_.equalities; ++j)
      if (!enforce({j, residual(j) < 0 ? -1.0 : 1.0})) return false;
    // Each round raises the value, so only rounding could make them go on.
    for (std::size_t round = 0; round < 10 * multipliers_.size(); ++round) {
      const std::optional<Member> violated = most_violated();
      if (!violated) break;
      if (!enforce(*violated)) return false;
    }
    for (const Member& member : members_) multipliers_[member.index] = member.sign * member.force;
    for (std::size_t i = 0; i < size_; ++i) {
      x_[i] = std::clamp(x_[i], given_.lower[i], given_.upper[i]);
      if (const double force = multipliers_[given_.values.size() + i]; force != 0)
        x_[i] = force < 0 ? given_.lower[i] : given_.upper[i];
    }
    return true;
  }

  std::span<const double> x() const { return x_; }
  // Of each constraint, and then of each variable's bounds: negative for a lower one.
  std::span<const double> multipliers() const { return multipliers_; }

 private:
  // A constraint or a bound, as sign times its residual <= 0.
  struct Member {
    std::size_t index;
    double sign, force = 0;
  };

  void begin(MatrixView root) {
    size_ = given_.lower.size();
    for (auto* each : {&x_, &along_, &shift_}) each->resize(size_);
    basis_.assign(size_ * size_, 0);
    triangle_.resize(size_ * size_);
    multipliers_.assign(given_.values.size() + size_, 0);
    members_.clear();
    is_settled_.assign(multipliers_.size(), 0);
    for (std::size_t k = 0; k < size_; ++k) {
      basis(k)[k] = 1;
      solve_upper(root, k + 1, basis(k));
      x_[k] = -root(k, size_);
    }
    solve_upper(root, size_, x_.data());
    // The first x may be far longer than the last, and leaves its rounding error in that.
    double longest = 0;
    for (const double each : x_) longest = std::max(longest, std::abs(each));
    noise_ = 8 * epsilon * longest;
    lengths_.resize(given_.values.size());
    for (std::size_t j = 0; j < lengths_.size(); ++j)
      lengths_[j] = std::sqrt(dot(given_.rows.row(j), given_.rows.row(j), size_));
  }

  // A column of J, where J'HJ = I. The first ones span the members' normals.
  double* basis(std::size_t k) { return &basis_[k * size_]; }
  // Column k has the normal of member k in that basis.
  MatrixView triangle() { return {triangle_.data(), size_}; }

  double residual(std::size_t j) const {
    return given_.values[j] + dot(given_.rows.row(j), x_.data(), size_);
  }
  double excess(const Member& member) const {
    if (member.index < lengths_.size()) return member.sign * residual(member.index);
    const std::size_t i = member.index - lengths_.size();
    return member.sign < 0 ? given_.lower[i] - x_[i] : x_[i] - given_.upper[i];
  }
  double length_of(const Member& member) const {
    return member.index < lengths_.size() ? lengths_[member.index] : 1;
  }

  std::optional<Member> most_violated() const {
    std::optional<Member> worst;
    double farthest = noise_;
    for (std::size_t j = given_.equalities; j < multipliers_.size(); ++j) {
      if (is_settled_[j]) continue;
      const bool is_below =
          j >= lengths_.size() && x_[j - lengths_.size()] < given_.lower[j - lengths_.size()];
      const Member member{j, is_below ? -1.0 : 1.0};
      if (const double over = excess(member); over > farthest * length_of(member)) {
        farthest = over / length_of(member);
        worst = member;
      }
    }
    return worst;
  }

  // Moves x onto it, and drops each member whose force runs out on the way.
  bool enforce(Member added) {
    constexpr double dependent_share = 1e-20;  // of its squared length
    constexpr double growth_of_noise = 1e3;    // through the members that imply it
    for (std::size_t k = 0; k < size_; ++k)
      along_[k] = added.sign * (added.index < lengths_.size()
                                    ? dot(basis(k), given_.rows.row(added.index), size_)
                                    : basis(k)[added.index - lengths_.size()]);
    const double whole = dot(along_.data(), along_.data(), size_);
    for (;;) {
      const std::size_t count = members_.size();
      const double own = dot(along_.data() + count, along_.data() + count, size_ - count);
      const bool is_dependent = !(own > dependent_share * whole);
      const double over = excess(added);
      if (is_dependent && added.force == 0 && over <= growth_of_noise * noise_ * length_of(added)) {
        is_settled_[added.index] = 1;
        return true;
      }

      std::copy_n(along_.begin(), count, shift_.begin());
      solve_upper(triangle(), count, shift_.data());
      double step = is_dependent ? infinity : over / own;
      std::size_t leaving = count;
      for (std::size_t k = 0; k < count; ++k) {
        if (members_[k].index < given_.equalities || !(members_[k].force < step * shift_[k]))
          continue;
        step = members_[k].force / shift_[k];
        leaving = k;
      }
      if (!std::isfinite(step)) return false;

      for (std::size_t k = 0; k < count; ++k) members_[k].force -= step * shift_[k];
      added.force += step;
      for (std::size_t k = count; !is_dependent && k < size_; ++k)
        for (std::size_t i = 0; along_[k] != 0 && i < size_; ++i)
          x_[i] -= step * along_[k] * basis(k)[i];
      if (leaving == count) break;
      drop(leaving);
    }
    admit(added);
    return true;
  }

  // A Givens rotation of basis vectors k and k + 1 that turns (a, b) into (its length, 0), and
  // takes along the columns of the triangle from `first` on.
  void rotate(std::size_t k, double a, double b, std::size_t first) {
    if (b == 0) return;
    const double length = std::sqrt(a * a + b * b);
    const auto turn = [cosine = a / length, sine = b / length](double& x, double& y) {
      const double top = x;
      x = cosine * top + sine * y;
      y = cosine * y - sine * top;
    };
    turn(along_[k], along_[k + 1]);
    for (std::size_t i = 0; i < size_; ++i) turn(basis(k)[i], basis(k + 1)[i]);
    for (std::size_t j = first; j < members_.size(); ++j)
      turn(triangle()(k, j), triangle()(k + 1, j));
  }

  void admit(const Member& added) {
    const std::size_t count = members_.size();
    for (std::size_t k = size_ - 1; k-- > count;) rotate(k, along_[k], along_[k + 1], count);
    for (std::size_t k = 0; k <= count; ++k) triangle()(k, count) = along_[k];
    members_.push_back(added);
    is_settled_[added.index] = 1;
  }

  void drop(std::size_t position) {
    is_settled_[members_[position].index] = 0;
    members_.erase(members_.begin() + static_cast<std::ptrdiff_t>(position));
    for (std::size_t j = position; j < members_.size(); ++j)
      for (std::size_t k = 0; k <= j + 1; ++k) triangle()(k, j) = triangle()(k, j + 1);
    for (std::size_t k = position; k < members_.size(); ++k)
      rotate(k, triangle()(k, k), triangle()(k + 1, k), k);
  }

  LinearConstraints given_{};
  std::size_t size_ = 0;
  double noise_ = 0;
  std::vector<double> x_, multipliers_, lengths_, basis_, triangle_;
  std::vector<double> along_, shift_;  // a normal in the basis, and in the members' normals
  std::vector<Member> members_;
  std::vector<char> is_settled_;  // a member, or implied by them
};

}  // namespace nestim
