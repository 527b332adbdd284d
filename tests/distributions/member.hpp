// One distribution of a family, with the data that all its rows share.
#pragma once

#include "loaded.hpp"

namespace nestim::loaded {

struct Member {
  Distribution family;
  Values parameters, data;
  bool varies = false;  // its parameters are given for each row, as curves give them

  // What call(block) gives for rows of these values.
  auto with_block(const Values& x, auto call) const {
    std::vector<Values> columns;
    for (const Values* values : {&parameters, &data})
      for (const double value : *values) columns.emplace_back(x.size(), value);
    std::vector<const double*> pointers(columns.size());
    for (std::size_t k = 0; k < columns.size(); ++k) pointers[k] = columns[k].data();
    return call(nestim_block{.rows = x.size(),
                             .x = x.data(),
                             .parameters = pointers.data(),
                             .varying = varies ? (1U << parameters.size()) - 1 : 0,
                             .data = pointers.data() + parameters.size()});
  }

  // The columns of one row; none where it is infeasible.
  Values row(std::uint32_t function, double x, unsigned order = 2) const {
    Values columns = room_for(family);
    const auto call = [&](const nestim_block& block) {
      return family.rows(function, block, order, columns.data());
    };
    if (!with_block({x}, call)) return {};
    Values found(column_count(parameters.size(), order));
    for (std::size_t k = 0; k < found.size(); ++k) found[k] = columns[k * block_rows];
    return found;
  }

  double log_at(std::uint32_t function, double x) const { return row(function, x, 0).at(0); }

  Values quantiles(const Values& p) const {
    Values x(p.size());
    REQUIRE(with_block(
        p, [&](const nestim_block& block) { return family.quantiles(block, x.data()); }));
    return x;
  }
};

inline Member member(const char* name, Values parameters, Values data = {}, Values options = {}) {
  return {registry().make_distribution(name, {.options = std::move(options)}),
          std::move(parameters), std::move(data)};
}

}  // namespace nestim::loaded
