// The logarithm of a sum of products, with its derivatives, from the logarithms of the factors.
// Every density and tail of a combination has this form.
//
// Term j has the share p_j of the sum, and its logarithm has the gradient g_j and Hessian H_j. Then
//
//   g = sum p_j g_j,    H = sum p_j H_j + sum over j < k of p_j p_k (g_j - g_k) (g_j - g_k)'
//
// The last sum is the covariance of the gradients, in a form in which nothing cancels.
#pragma once

#include <functional>
#include <vector>

#include <nestim/sdk/plugin.hpp>

namespace nestim {

using Places = std::vector<std::uint32_t>;

struct Factor {
  Places variables;  // the place of each of its own among all, rising
  // Writes its logarithm's columns, as nestim_distribution.rows does.
  std::function<nestim_status(const nestim_block&, std::uint32_t order, double* columns)> evaluate;
};

class LogSum {
 public:
  LogSum() = default;
  // Each term lists its factors.
  LogSum(std::size_t variables, std::vector<Factor> factors, std::vector<Places> terms);

  std::size_t term_count() const { return terms_.size(); }
  // What it takes of a block's scratch. The factors get the rest.
  std::size_t scratch_size() const { return scratch_size_; }

  // As nestim_distribution.rows; and the same, weighted, added to the totals.
  nestim_status rows(const nestim_block& block, std::uint32_t order, double* columns) const;
  nestim_status add(const nestim_block& block, std::uint32_t order, double* totals) const;

  // Evaluates the factors and the terms' shares, which then lie in the block's scratch.
  nestim_status evaluate(const nestim_block& block, std::uint32_t order) const;
  double* factor(const nestim_block& block, std::size_t index) const {
    return block.scratch + offsets_[index];
  }
  static double* share(const nestim_block& block, std::size_t term) {
    return block.scratch + (first_share + term) * block_rows;
  }

 private:
  // The scratch starts with a column for the value, and one for a multiplier.
  static constexpr std::size_t first_share = 2;

  // One element of g_j - g_k, as the factors' columns that add up to it.
  struct Difference {
    std::uint32_t variable;
    std::vector<std::size_t> plus, minus;
  };
  struct Pair {
    std::size_t first, second;
    std::vector<Difference> differences;
  };

  Pair pair_of(std::size_t first, std::size_t second) const;
  void share_out(const nestim_block& block) const;
  void weigh_factor(const nestim_block& block, std::size_t index, std::uint32_t order) const;
  void subtract_gradients(const nestim_block& block, const Pair& pair) const;
  template <class Sink>
  void differentiate(const nestim_block& block, std::uint32_t order, Sink sink) const;

  std::size_t variables_ = 0;
  std::vector<Factor> factors_;
  std::vector<Places> terms_;
  std::vector<Places> users_;  // the terms that have each factor
  std::vector<Pair> pairs_;
  std::vector<std::size_t> offsets_;  // of each factor's columns in the scratch
  std::size_t differences_ = 0;       // and of those of a pair
  std::size_t scratch_size_ = 0;
};

}  // namespace nestim
