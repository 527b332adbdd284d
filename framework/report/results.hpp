// Results as text in any format, and as frames.
#pragma once

#include <span>
#include <string>

#include <nestim/report/writers/format.hpp>
#include <nestim/report/writers/frame.hpp>
#include <nestim/result/bands.hpp>
#include <nestim/result/comparison.hpp>
#include <nestim/result/fit.hpp>
#include <nestim/result/simulation.hpp>

namespace nestim {

// As the program prints them.
std::string text_of(const Fits& fits, Format format = Format::table);
std::string text_of(const Simulation& simulation, Format format = Format::table);
std::string text_of(const Comparison& comparison, Format format = Format::table);

// The CSV of --fitted or --bands.
std::string text_of(const Fits& fits, std::span<const Bands> bands);

// As the program's CSV.
Frame frame_of(const Fits& fits);
Frame frame_of(const Simulation& simulation);
Frame frame_of(const Comparison& comparison);
// As --fitted or --bands. `bands` has an entry for each fit.
Frame frame_of(const Fits& fits, std::span<const Bands> bands);

Frame summary_frame(const Fits& fits);  // a row for each fit
Frame tests_frame(const Fits& fits);    // for each test of each fit, and each sum over groups
Frame optima_frame(const Fits& fits);   // for each parameter at each optimum of several starts
Frame ranking_frame(const Comparison& comparison);  // for each contender

// For TraceCsv and EstimatesCsv, which then fill the frame. It must outlive them.
Sink sink_into(Frame& frame);

}  // namespace nestim
