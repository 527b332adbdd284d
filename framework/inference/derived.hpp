// The formulas of `inference.derived`, resolved against one problem at one point of `at`. They
// never change, and are shared by all threads.
#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include <nestim/formula/formula.hpp>
#include <nestim/inference/link.hpp>
#include <nestim/inference/setting.hpp>
#include <nestim/result/fit.hpp>

namespace nestim {

struct Derived {
  // What a symbol of the formula stands for.
  struct Operand {
    enum class Kind {
      parameter,    // number `index`, of the problem
      coefficient,  // of one level, by the symbol's name
      argument,     // number `index` of the distribution
      given,        // `value`
      quantile,
      survival,
      hazard,
      mean,
      inverse  // predictor number `index`, where the curve is `value` on the scale of its link
    };

    Kind kind;
    std::size_t index = 0;
    double value = 0;
  };

  Prediction place;  // its name, and the lists that it depends on
  Setting setting;
  bool has_grid = false;             // the plan's `at` has lists
  std::vector<std::string> columns;  // those that it reads, as `at` would name them
  std::vector<std::vector<std::string>> factor_columns;  // as in Columns
  Formula formula;
  std::vector<Operand> operands;        // one for each symbol
  std::vector<Formula> slopes;          // likewise
  std::vector<std::size_t> parameters;  // those of the problem that it reads
  Link link;                            // of its Wald interval
  Interval range;                       // of its values, as far as that is known
  bool has_steps = false;               // it reads a quantile of whole numbers, which has no slope

  bool is_of_group = false;  // it reads a random parameter, and `at` names a group

  bool is_symbol() const { return formula.nodes.back().code == NESTIM_OP_PARAMETER; }
  bool reads(Operand::Kind kind) const {
    return std::ranges::count(operands, kind, &Operand::kind) > 0;
  }
};

using DerivedList = std::vector<std::shared_ptr<const Derived>>;

// "b10[40,adeno]"
std::string name_of(const Prediction& place);

// For each problem, the quantities that suit it, each at every point of the lists that it depends
// on. One that suits none throws Unsuited, and so does a name in `at` that nothing reads.
std::vector<DerivedList> compile_derived(const Plan& plan, const Columns& columns,
                                         const Setting& setting, std::span<const Problem> problems);

// The scale for intervals of a quantile.
Link link_of_quantiles(const Problem& problem);

}  // namespace nestim
