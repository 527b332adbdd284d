#include <nestim/report/fits.hpp>
#include <nestim/report/writers/html.hpp>
#include <nestim/report/writers/typeset.hpp>

namespace nestim {

void write_fits(const Fits& fits, Format format, const Sink& sink) {
  switch (format) {
    case Format::table:
    case Format::markdown:
    case Format::latex:
      return write_fits_table(fits, typeset(format, sink));
    case Format::html:
      return sink(notebook_html([&](const Sink& page) { write_fits_table(fits, page); }));
    case Format::json:
      return write_fits_json(fits, sink);
    case Format::csv:
      return write_fits_csv(fits, sink);
  }
}

PartWriter writer_in_parts(Format format, const Sink& sink) {
  if (format == Format::json) return json_in_parts(sink);
  return format == Format::csv ? csv_in_parts(sink) : PartWriter();
}

}  // namespace nestim
