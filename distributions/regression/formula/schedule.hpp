// A program laid out in memory: steps in the order that they run, on blocks that they reuse.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <vector>

#include <nestim/abi/nestim.h>
#include <nestim/sdk/operation.hpp>

#include "instructions.hpp"
#include "kernels.hpp"

namespace nestim::evaluator {

struct ScalarStep {
  std::uint32_t code;
  double* result;
  const double *left, *right;

  void run() const { *result = operate(code, *left, *right); }
};

// Each order runs a longer prefix of the same steps.
template <class Item>
struct Stage {
  std::vector<Item> steps;
  std::array<std::size_t, orders> ends{};
};

// It points into itself, so it stays where it was made.
class Schedule {
 public:
  Schedule(const nestim_program& program, std::size_t variables);
  Schedule(const Schedule&) = delete;
  Schedule& operator=(const Schedule&) = delete;

  std::vector<double> parameters;
  std::vector<double*> predictors;  // a block of each; null if it is not used

  Stage<ScalarStep> scalar;  // of parameters alone
  std::vector<Step> data;    // of predictors alone
  Stage<Step> mixed;

  std::vector<double*> data_results;  // the blocks that `data` leaves for later
  bool data_is_costly = false;        // it takes longer than reading its results from memory
  std::vector<const double*> outputs;

 private:
  struct alignas(64) Block {
    std::array<double, block_rows> values;
  };

  std::vector<double*> place_leaves(const nestim_program& program, const Listing& listing);
  void lay_out_scalars(const Listing& listing, const std::vector<double*>& places);
  void lay_out_rows(const Listing& listing, std::vector<double*>& places);
  double* new_block() { return blocks_.emplace_back().values.data(); }

  std::vector<double> scalars_;
  std::deque<Block> blocks_;
};

}  // namespace nestim::evaluator
