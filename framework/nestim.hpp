// The library's one header, for programs that link nestim::nestim. See docs/reference/library.md.
#pragma once

#include <nestim/plan/keywords.hpp>
#include <nestim/plan/read.hpp>
#include <nestim/plan/suites.hpp>
#include <nestim/plan/write.hpp>
#include <nestim/registry/callables.hpp>
#include <nestim/report/pictures/layers.hpp>
#include <nestim/report/results.hpp>
#include <nestim/report/simulation.hpp>
#include <nestim/report/trace_csv.hpp>
#include <nestim/result/outline.hpp>
#include <nestim/study/analysis.hpp>
#include <nestim/study/bands.hpp>
#include <nestim/study/compare/compare.hpp>
#include <nestim/study/fit.hpp>
#include <nestim/study/labels.hpp>
#include <nestim/study/refitter.hpp>
#include <nestim/study/simulate/simulate.hpp>
#include <nestim/support/error.hpp>
#include <nestim/support/version.hpp>
