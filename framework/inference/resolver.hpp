// Finds what each symbol of a derived quantity's formula stands for in one problem.
#pragma once

#include <string>

#include <nestim/inference/derived.hpp>

namespace nestim {

// The setting must have no lists. Mistakes throw an Error at `place`, which is Unsuited if another
// model might have what this one lacks.
Derived resolve_derived(const std::string& name, const Formula& formula, const Problem& problem,
                        const Columns& columns, const Setting& setting, const std::string& place);

}  // namespace nestim
