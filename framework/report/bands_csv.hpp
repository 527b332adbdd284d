#pragma once

#include <span>

#include <nestim/report/writers/format.hpp>
#include <nestim/result/bands.hpp>
#include <nestim/result/fit.hpp>

namespace nestim {

// `bands` has an entry for each fit. With `observed`, they are at the data's rows.
void write_bands_csv(const Fits& fits, std::span<const Bands> bands, bool observed,
                     const Sink& sink);

}  // namespace nestim
