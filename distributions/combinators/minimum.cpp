// The first of several independent risks to strike, where it is not known which: Berger and Sun
// (1993), "Bayesian analysis for the poly-Weibull distribution". Its survival is their product.
#include <algorithm>
#include <numeric>

#include "combination.hpp"
#include "partitions.hpp"

namespace nestim {
namespace {

class Minimum final : public Combination {
 public:
  static constexpr auto name = "minimum";
  static constexpr auto summary = "minimum(A, B, ...): competing risks whose cause is not recorded";
  static constexpr bool can_shift = true;

  Minimum(const nestim_recipe& recipe, bool is_shifted) : Combination(recipe, is_shifted) {
    if (parts_.size() < 2)
      throw Unsuitable("it needs two or more parts: minimum(weibull, weibull)");
    require_one_kind();
    for (const Part& part : parts_) {
      if (!part.is(NESTIM_HAS_CDF))
        throw Unsuitable("it needs a cdf, and " + part.name() + " has none");
      if (part->choice_count > 0)
        throw Unsuitable(part.name() + " has a choice, which a risk that loses does not make");
    }
    // Where counts tie, the first of the risks that strike is taken for the cause.
    const double step = all_parts_have(NESTIM_DISCRETE) ? 1 : 0;
    const auto survival = [](const Part& part) { return part.factor(NESTIM_LOG_SF); };
    const auto reach = [=](const Part& part) { return part.factor(NESTIM_LOG_SF, step); };
    const auto density = [](const Part& part) { return part.factor(NESTIM_LOG_PDF); };
    const auto cdf = [](const Part& part) { return part.factor(NESTIM_LOG_CDF); };
    const std::size_t count = parameter_count();
    sums_[NESTIM_LOG_PDF] = step == 0 ? by_cause(count, {density, survival}, 1)
                                      : by_cause(count, {density, survival, reach}, 2);
    sums_[NESTIM_LOG_CDF] = by_cause(count, {cdf, survival}, 0);
    Places all(parts_.size());
    std::iota(all.begin(), all.end(), 0);
    sums_[NESTIM_LOG_SF] = {count, factors_of({survival}), {all}};
    if (step == 0 && all_parts_serve_x())
      density_in_x_ = by_cause(1, {&Part::density_in_x, &Part::survival_in_x}, 1);
    publish(true);
  }

 private:
  using Functions = std::vector<std::function<Factor(const Part&)>>;

  std::vector<Factor> factors_of(const Functions& functions) const {
    std::vector<Factor> factors;
    for (const auto& function : functions)
      std::ranges::transform(parts_, std::back_inserter(factors), function);
    return factors;
  }

  // A term for each part: its own first function, times the second of each part before it, times
  // function number `later` of each part after it unless that is 0.
  LogSum by_cause(std::size_t variables, const Functions& functions, std::uint32_t later) const {
    const auto count = static_cast<std::uint32_t>(parts_.size());
    std::vector<Places> terms(count);
    for (std::uint32_t j = 0; j < count; ++j) {
      terms[j].push_back(j);
      for (std::uint32_t k = 0; k < count; ++k)
        if (k < j || (k > j && later > 0)) terms[j].push_back((k < j ? 1 : later) * count + k);
    }
    return {variables, factors_of(functions), std::move(terms)};
  }

  // A risk has spared the rows above its portion, and so would have struck them later still.
  bool start(const nestim_sample& sample, std::uint32_t index, double* parameters) const override {
    constexpr double delay = 4;  // times their way past the portion's first value
    const Partitions partitions(sample, parts_);
    const std::vector<Portion> portions = partitions.at(index);
    const std::span sorted = partitions.sorted();
    for (std::size_t j = 0; j < portions.size(); ++j) {
      const auto& [first, end, weight] = portions[j];
      std::vector<Member> rows(&sorted[first], sorted.data() + sorted.size());
      for (Member& spared : std::span(rows).subspan(end - first)) {
        spared.x += delay * (spared.x - sorted[first].x);
      }
      if (!parts_[j].start(sample, rows, partitions.inner_guess(parts_[j], index), parameters))
        parts_[j].start(sample, rows, 0, parameters);
    }
    return !portions.empty();
  }

  nestim_status choose(const nestim_block& block, const nestim_random& /*random*/, double* draws,
                       double* values) const override {
    std::copy_n(draws, block.rows, values);
    for (std::size_t j = 1; j < parts_.size(); ++j)
      for (std::size_t row = 0; row < block.rows; ++row)
        values[row] = std::min(values[row], draws[j * block_rows + row]);
    return NESTIM_OK;
  }
};

}  // namespace
}  // namespace nestim

NESTIM_COMBINATOR(nestim::Minimum)
