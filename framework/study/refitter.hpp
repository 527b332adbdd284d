// A plan compiled once and fitted to one sample after another.
#pragma once

#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <nestim/plan/plan.hpp>
#include <nestim/registry/registry.hpp>
#include <nestim/result/fit.hpp>

namespace nestim {

// It belongs to one thread at a time, and reuses its memory.
class Refitter {
 public:
  using Column = std::span<const double>;

  // `names` are those of the columns that fit() will get. Throws an Error for a mistake in the
  // plan, and for a plan that asks for several fits: groups, models or strategies.
  Refitter(Plan plan, std::vector<std::string> names, const Registry& registry = {});
  Refitter(Refitter&& other) noexcept;
  Refitter& operator=(Refitter&& other) noexcept;
  ~Refitter();

  // One column for each name, all of one length. NaN is a missing value.
  // The result, which has no ks_distance, lasts until the next call.
  const Fit& fit(std::span<const Column> columns);
  const Fit& fit(std::initializer_list<Column> columns) { return fit(std::span(columns)); }

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace nestim
