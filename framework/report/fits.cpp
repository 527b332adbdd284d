#include <nestim/report/fits.hpp>

namespace nestim {

void write_fits(const Fits& fits, Format format, const Sink& sink) {
  switch (format) {
    case Format::table:
      return write_fits_table(fits, sink);
    case Format::json:
      return write_fits_json(fits, sink);
    case Format::csv:
      return write_fits_csv(fits, sink);
  }
}

}  // namespace nestim
