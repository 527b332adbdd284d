#pragma once

#include <nestim/model/observations.hpp>

namespace nestim {

// The log-likelihood of a block of rows of one kind, with its derivatives in the arguments. Each
// buffer holds all the columns and one more.
struct KnownRows {
  const Problem& problem;
  double *columns, *other, *spare;
  double cancellation = 1;  // by how much an interval's probability has lost digits

  // Into `columns`. Only `between` reads `upper`.
  bool evaluate(Known known, const nestim_block& block, const double* upper, unsigned order);
};

}  // namespace nestim
