// McLachlan and Peel (2000), Finite Mixture Models. The first weight is what the others leave.
#include "combination.hpp"
#include "partitions.hpp"

namespace nestim {
namespace {

class Mixture final : public Combination {
 public:
  static constexpr auto name = "mixture";
  static constexpr auto summary = "mixture(A, B, ...): a weighted sum of densities";
  static constexpr bool can_shift = true;

  Mixture(const nestim_recipe& recipe, bool is_shifted) : Combination(recipe, is_shifted) {
    if (parts_.size() < 2) throw Unsuitable("it needs two or more parts: mixture(normal, normal)");
    require_one_kind();
    for (std::size_t j = 2; j <= parts_.size(); ++j)
      weights_.push_back(add_probability("weight_" + std::to_string(j)));
    for (const std::uint32_t function : {NESTIM_LOG_PDF, NESTIM_LOG_CDF, NESTIM_LOG_SF})
      sums_[function] = weighted(false, [=](const Part& part) { return part.factor(function); });
    if (all_parts_serve_x()) density_in_x_ = weighted(true, &Part::density_in_x);
    publish(false);
  }

 private:
  LogSum weighted(bool in_x, const std::function<Factor(const Part&)>& factor_of) const {
    const auto count = static_cast<std::uint32_t>(parts_.size());
    std::vector<Factor> factors;
    std::vector<Places> terms;
    for (std::uint32_t j = 0; j < count; ++j) {
      factors.push_back(factor_of(parts_[j]));
      terms.push_back({j, count + j});
    }
    factors.push_back(complement(weights_, in_x));
    for (const std::uint32_t place : weights_) factors.push_back(probability(place, in_x));
    return {in_x ? 1 : parameter_count(), std::move(factors), std::move(terms)};
  }

  bool start(const nestim_sample& sample, std::uint32_t index, double* parameters) const override {
    const Partitions partitions(sample, parts_);
    const std::vector<Portion> portions = partitions.at(index);
    for (std::size_t j = 0; j < portions.size(); ++j) {
      const auto& [first, end, weight] = portions[j];
      const std::span rows = partitions.sorted().subspan(first, end - first);
      if (!parts_[j].start(sample, rows, partitions.inner_guess(parts_[j], index), parameters))
        parts_[j].start(sample, rows, 0, parameters);
      if (j > 0) parameters[weights_[j - 1]] = weight;
    }
    return !portions.empty();
  }

  nestim_status choose(const nestim_block& block, const nestim_random& random, double* draws,
                       double* values) const override {
    if (!are_probabilities(block, weights_)) return NESTIM_INFEASIBLE;
    double* const chance = draws + parts_.size() * block_rows;
    random.uniform(random.context, chance, block.rows);
    for (std::size_t row = 0; row < block.rows; ++row) {
      values[row] = draws[row];
      for (std::size_t j = 1; j < parts_.size() && chance[row] > 0; ++j) {
        chance[row] -= value_at(block, weights_[j - 1], row);
        if (chance[row] <= 0) values[row] = draws[j * block_rows + row];
      }
    }
    return NESTIM_OK;
  }

  void exchange_rest(std::size_t first, std::size_t second, double* parameters) const override {
    double& weight = parameters[weights_[second - 1]];
    if (first > 0) return std::swap(parameters[weights_[first - 1]], weight);
    double rest = 1;
    for (const std::uint32_t place : weights_) rest -= parameters[place];
    weight = rest;
  }

  Places weights_;
};

}  // namespace
}  // namespace nestim

NESTIM_COMBINATOR(nestim::Mixture)
