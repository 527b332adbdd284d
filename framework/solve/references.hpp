// Which reference levels would end a ridge between factors.
#pragma once

#include <string>

#include <nestim/solve/diagnosis.hpp>

namespace nestim {

// Whole sentences; empty if no reference would help.
std::string remedy_for_factors(const Diagnosis& diagnosis, const Model& model);

}  // namespace nestim
