#pragma once

#include <atomic>

namespace nestim {

// From now on Ctrl-C only sets the flag, so that the work can end in good order. Pressed again a
// second or more later, it acts as it did before. Make output files first, so that it removes them.
const std::atomic<bool>& catch_interrupt();

// Ends the process as Ctrl-C would have, which is what stops a shell's loop.
[[noreturn]] void end_as_interrupted();

}  // namespace nestim
