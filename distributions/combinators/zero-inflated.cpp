// Lambert (1992), "Zero-inflated Poisson regression". Beside a density of positive values the mass
// gives all the zeros, as in Aitchison (1955).
#include <algorithm>
#include <cmath>

#include "combination.hpp"

namespace nestim {
namespace {

// 1 on the rows where it holds, and 0 on the rest.
Factor indicator(bool (*holds)(double x)) {
  return {{}, [=](const nestim_block& block, std::uint32_t /*order*/, double* columns) {
            for (std::size_t row = 0; row < block.rows; ++row)
              columns[row] = holds(block.x[row]) ? 0 : -infinity;
            return NESTIM_OK;
          }};
}

class ZeroInflated final : public Combination {
 public:
  static constexpr auto name = "zero-inflated";
  static constexpr auto summary = "zero-inflated(A): extra zeros, with the probability `zero`";
  static constexpr bool can_shift = false;

  ZeroInflated(const nestim_recipe& recipe, bool is_shifted) : Combination(recipe, is_shifted) {
    if (parts_.size() != 1) throw Unsuitable("it needs one part: zero-inflated(poisson)");
    const Part& part = parts_[0];
    const nestim_end lower = part.end(NESTIM_LOWER);
    if (part->choice_count > 0)
      throw Unsuitable(part.name() + " has a choice, which an extra zero would lack");
    if (lower.kind != NESTIM_END_CONSTANT || lower.value < 0)
      throw Unsuitable("it needs counts or positive values, and " + part.name() +
                       " may give values below 0");
    zero_ = add_probability("zero");

    const bool is_discrete = part.is(NESTIM_DISCRETE);
    const auto anywhere = [](double /*x*/) { return true; };
    const auto off_zero = [](double x) { return x != 0; };
    const auto set = [&](std::uint32_t function, bool (*of_part)(double), bool (*of_mass)(double)) {
      sums_[function] = {parameter_count(),
                         {part.factor(function), complement({zero_}), indicator(of_part),
                          probability(zero_), indicator(of_mass)},
                         {{0, 1, 2}, {3, 4}}};
    };
    set(NESTIM_LOG_PDF, is_discrete ? +anywhere : +off_zero, [](double x) { return x == 0; });
    set(NESTIM_LOG_CDF, anywhere, [](double x) { return x >= 0; });
    set(NESTIM_LOG_SF, anywhere, [](double x) { return x < 0; });
    publish(false);
    table_.ends[NESTIM_LOWER] = {.kind = NESTIM_END_CONSTANT, .flags = NESTIM_END_CLOSED};
    if (!is_discrete) table_.ends[NESTIM_LOWER].flags |= NESTIM_END_IS_ATOM;
    table_.ends[NESTIM_UPPER].flags &= ~std::uint32_t{NESTIM_END_IS_MODE};
  }

 private:
  // A count is taken to give half of the zeros itself.
  bool start(const nestim_sample& sample, std::uint32_t index, double* parameters) const override {
    std::vector<Member> others;
    double zeros = 0;
    for (std::size_t row = 0; row < sample.rows; ++row) {
      if (sample.x[row] != 0) others.push_back({row, sample.x[row]});
      if (sample.x[row] == 0) zeros += sample.weights ? sample.weights[row] : 1;
    }
    if (parts_[0].is(NESTIM_DISCRETE)) zeros /= 2;
    parameters[zero_] = (zeros + 0.5) / (sample.units + 1);
    return parts_[0].start(sample, others, index, parameters);
  }

  nestim_status choose(const nestim_block& block, const nestim_random& random, double* draws,
                       double* values) const override {
    if (!are_probabilities(block, {&zero_, 1})) return NESTIM_INFEASIBLE;
    double* const chance = draws + block_rows;
    random.uniform(random.context, chance, block.rows);
    for (std::size_t row = 0; row < block.rows; ++row)
      values[row] = chance[row] < value_at(block, zero_, row) ? 0 : draws[row];
    return NESTIM_OK;
  }

  const char* objection(double x, const double* data) const override {
    return parts_[0].objection(x == 0 ? not_a_number : x, data);
  }

  std::uint32_t zero_ = 0;
};

}  // namespace
}  // namespace nestim

NESTIM_COMBINATOR(nestim::ZeroInflated)
