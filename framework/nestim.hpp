// The library's one header, for programs that link nestim::nestim. See docs/library.md.
#pragma once

#include <nestim/library/labels.hpp>
#include <nestim/library/refitter.hpp>
#include <nestim/plan/read.hpp>
#include <nestim/study/fit.hpp>
#include <nestim/support/error.hpp>
