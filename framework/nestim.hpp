// The library's one header, for programs that link nestim::nestim. See docs/reference/library.md.
#pragma once

#include <nestim/plan/read.hpp>
#include <nestim/plan/suites.hpp>
#include <nestim/study/bands.hpp>
#include <nestim/study/fit.hpp>
#include <nestim/study/labels.hpp>
#include <nestim/study/refitter.hpp>
#include <nestim/support/error.hpp>
