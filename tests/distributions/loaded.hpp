// The families of families/, reached as the framework reaches them: through the registry.
#pragma once

#include <vector>

#include <doctest/doctest.h>

#include <nestim/cli/check/kinds.hpp>
#include <nestim/registry/registry.hpp>
#include <nestim/sdk/plugin.hpp>

namespace nestim::loaded {

using check::Values;

inline const Registry& registry() {
  static const Registry one({.directories = {NESTIM_TEST_FAMILY_DIR}});
  return one;
}

// Rows that share their parameters.
class SharedBlock {
 public:
  SharedBlock(Values x, Values parameters) : x_(std::move(x)), parameters_(std::move(parameters)) {
    for (const double& value : parameters_) pointers_.push_back(&value);
  }
  SharedBlock(const SharedBlock&) = delete;

  nestim_block operator*() const { return {x_.size(), x_.data(), nullptr, pointers_.data()}; }

 private:
  Values x_, parameters_;
  std::vector<const double*> pointers_;
};

inline Values room_for(const Distribution& family) {
  Values columns(column_count(family.parameters().size(), 2) * block_rows, not_a_number);
  return columns;
}

inline Values logs(const Distribution& family, std::uint32_t function, const Values& x,
                   const Values& parameters) {
  Values columns = room_for(family);
  REQUIRE(family.rows(function, *SharedBlock(x, parameters), 0, columns.data()));
  columns.resize(x.size());
  return columns;
}

inline void check_contract(const Distribution& family, const Values& parameters) {
  const check::Family table(&family.table());
  check::Checklist list;
  list.turn_to(family.name);
  check::check_family(table, table, parameters, 10, list);
  for (const std::string& failure : list.failures()) FAIL_CHECK(failure);
  CHECK(list.passed() >= 5);

  const Values p{1e-6, 0.01, 0.3, 0.5, 0.9, 0.9999};
  Values x(p.size());
  REQUIRE(family.quantiles(*SharedBlock(p, parameters), x.data()));
  const Values found = logs(family, NESTIM_LOG_CDF, x, parameters);
  for (std::size_t row = 0; row < p.size(); ++row)
    CHECK(std::abs(found[row] - std::log(p[row])) < 1e-9);
}

}  // namespace nestim::loaded
