#include <nestim/output/csv_writer.hpp>
#include <nestim/report/fits.hpp>
#include <nestim/report/fits_figures.hpp>

namespace nestim {
namespace {

template <class Visit>
void for_each_figure(const Fit& fit, const Estimate& term, Visit visit) {
  for (const NamedNumber& figure : figures_of(term)) visit(figure);
  for (const NamedNumber& figure : figures_of(fit)) visit(figure);
  for (const NamedNumber& figure : figures_of(fit.units)) visit(figure);
}

void write_row(const Fit& fit, const Estimate& term, std::string_view kind, CsvWriter& csv) {
  for (const std::string& label : fit.group) csv.text(label);
  csv.text(fit.model).text(fit.strategy).text(name_of(fit.status)).text(term.name);
  for_each_figure(fit, term, [&](const NamedNumber& figure) { csv.number(figure.value); });
  csv.text(kind).text(fit.message).end_row();
}

}  // namespace

void write_fits_csv(const Fits& fits, const Sink& sink) {
  std::vector<std::string_view> names{"model", "strategy", "status", "term"};
  for_each_figure({}, {}, [&](const NamedNumber& figure) { names.push_back(figure.name); });
  names.insert(names.end(), {"term_kind", "message"});
  CsvWriter csv(sink);
  csv.header(fits.by, names);
  for (const Fit& fit : fits.fits) {
    if (fit.parameters.empty()) write_row(fit, {}, "", csv);
    for (const Estimate& term : fit.parameters)
      write_row(fit, term, term.fixed ? "fixed" : "parameter", csv);
    for (const Estimate& term : fit.derived) write_row(fit, term, "derived", csv);
  }
}

}  // namespace nestim
