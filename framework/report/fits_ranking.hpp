// The ranking of models in each group, and their totals over groups.
#pragma once

#include <nestim/report/fits_prose.hpp>
#include <nestim/report/writers/json_writer.hpp>

namespace nestim {

void write_rankings(const Fits& fits, Notes& notes, const Sink& sink);
// As a list.
void write_totals_json(const Fits& fits, JsonWriter& json);

}  // namespace nestim
