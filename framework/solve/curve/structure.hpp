// What the graph of a regression's formula says of its parameters, whatever the data.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include <nestim/model/problem/problem.hpp>

namespace nestim {

// One bit for each parameter. Those of a compiled curve that has more share the last.
using ParameterSet = std::uint64_t;

constexpr ParameterSet only(std::size_t parameter) {
  return ParameterSet{1} << std::min<std::size_t>(parameter, 63);
}

struct FormulaStructure {
  struct Node : nestim_operation {
    ParameterSet parameters = 0;
    bool varies = false;     // from row to row
    bool scalable = false;   // its parameters can give it any size without changing its shape
    bool shiftable = false;  // they can add any constant to it
  };
  // The nonlinear parameters that shape one feature of the curve: a peak, a decay, a wave.
  struct Feature {
    ParameterSet parameters;
    std::uint32_t code;  // of the innermost operation that has them all
  };

  explicit FormulaStructure(const Problem& problem);

  // The plan says where to look.
  bool has_starts() const { return nonlinear != 0 && (nonlinear & ~started) == 0; }

  std::vector<Node> nodes;  // the last is the curve; none if it is compiled
  std::vector<Feature> features;
  // Of the free parameters. A phase is added to the argument of a sine or cosine.
  ParameterSet linear = 0, nonlinear = 0, started = 0, phases = 0, periodic = 0;
  ParameterSet divisors = 0, amplitudes = 0;  // the latter are linear, and multiply a nonlinear one
  // Nonlinear only as they are written: the curve is linear in 1/a, or in exp(a).
  ParameterSet reciprocals = 0, logarithms = 0;
  // The curve or its logarithm is linear in the parameters, or in their logarithms.
  bool is_log_linear = false;

 private:
  void add_node(const nestim_operation& operation);
  void find_features();
  void find_disguised_amplitudes();
  ParameterSet added_in(std::uint32_t node) const;
};

}  // namespace nestim
