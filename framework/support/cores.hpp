#pragma once

#include <bitset>

namespace nestim {

// A machine's cores by number, as many as Linux's own set holds.
using CoreSet = std::bitset<1024>;

// Those that this process may run on: all, where the system binds no process to cores.
CoreSet usable_cores();

}  // namespace nestim
