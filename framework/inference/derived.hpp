// The formulas of `inference.derived`, resolved against one problem. They never change, and are
// shared by all threads.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include <nestim/formula/formula.hpp>
#include <nestim/inference/link.hpp>
#include <nestim/inference/setting.hpp>

namespace nestim {

struct Derived {
  // What a symbol of the formula stands for.
  struct Operand {
    enum class Kind {
      parameter,    // number `index`, of the problem
      coefficient,  // of one level, by the symbol's name
      argument,     // number `index` of the distribution
      predictor,    // number `index`
      quantile,
      survival
    };

    Kind kind;
    std::size_t index = 0;
  };

  std::string name;
  Formula formula;
  std::vector<Operand> operands;        // one for each symbol
  std::vector<Formula> slopes;          // likewise
  std::vector<std::size_t> parameters;  // those of the problem that it reads
  Link link;                            // of its Wald interval
  Interval range;                       // of its values, as far as that is known
  bool has_steps = false;               // it reads a quantile of whole numbers, which has no slope

  bool is_symbol() const { return formula.nodes.back().code == NESTIM_OP_PARAMETER; }
};

using DerivedList = std::vector<std::shared_ptr<const Derived>>;

// For each problem, the quantities that suit it. One that suits none throws an Error.
std::vector<DerivedList> compile_derived(const Plan& plan, const Columns& columns,
                                         const Setting& setting, std::span<const Problem> problems);

// The scale for intervals of a quantile.
Link link_of_quantiles(const Problem& problem);

}  // namespace nestim
