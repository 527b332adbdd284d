// Which names in a formula are columns. A name that matches one only in another letter case may be
// a parameter instead, as a1 is beside the wells A1 and B2 of a plate.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <nestim/data/source.hpp>
#include <nestim/formula/formula.hpp>

namespace nestim {

// What the rest of the plan has settled.
struct KnownNames {
  std::vector<std::string> response;    // its columns, as typed
  std::vector<std::string> parameters;  // listed, or found in another formula
  std::vector<std::string> predictors;  // of other formulas, as the data spell them
};

// The column of each symbol; nothing for a parameter. Where neither reading of a name is clear,
// throws an Error at `place`.
std::vector<std::optional<std::string>> columns_of_symbols(const Formula& formula,
                                                           const KnownNames& known,
                                                           const Source& source,
                                                           std::string_view place);

}  // namespace nestim
