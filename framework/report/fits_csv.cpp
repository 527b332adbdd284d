#include <nestim/report/fits.hpp>
#include <nestim/report/fits_figures.hpp>
#include <nestim/report/writers/csv_writer.hpp>

namespace nestim {

void write_fits_csv(const Fits& fits, const Sink& sink) {
  std::vector<std::string_view> names{"model", "strategy", "status", "term"};
  const auto add_names = [&](const auto& figures) {
    for (const NamedNumber& figure : figures) names.push_back(figure.name);
  };
  add_names(figures_of(Estimate()));
  add_names(figures_of(Fit()));
  add_names(figures_of(Units()));
  names.insert(names.end(), {"term_kind", "message", "not_found"});
  CsvWriter csv(sink);
  csv.header(fits.by, names);

  CsvWriter before(sink);
  CsvWriter after(sink);
  for (const Fit& fit : fits.fits) {
    for (const std::string& label : fit.group) before.text(label);
    before.text(fit.model).text(fit.strategy).text(name_of(fit.status));
    after.figures(figures_of(fit));
    after.figures(figures_of(fit.units));
    const auto write_row = [&](const Estimate& term, std::string_view kind) {
      csv.cells_of(before).text(term.name);
      csv.figures(figures_of(term));
      csv.cells_of(after).text(kind).text(fit.message).text(ends_not_found(term)).end_row();
    };
    if (fit.parameters.empty()) write_row({}, "");
    for (const Estimate& term : fit.parameters) write_row(term, term.fixed ? "fixed" : "parameter");
    for (const Estimate& term : fit.derived) write_row(term, "derived");
    before.drop_row();
    after.drop_row();
  }
}

}  // namespace nestim
