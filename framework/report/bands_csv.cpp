#include <nestim/report/bands_csv.hpp>
#include <nestim/report/writers/csv_writer.hpp>

namespace nestim {
namespace {

void write_point(const Fit& fit, const Bands& bands, std::size_t point, CsvWriter& csv) {
  for (const std::string& label : fit.group) csv.text(label);
  for (const Factor& factor : bands.factors) csv.text(factor.levels[factor.codes[point]]);
  for (const std::vector<double>& predictor : bands.predictors) csv.number(predictor[point]);
  csv.text(fit.model).text(fit.strategy).text(name_of(fit.status));
  const Band& band = bands.bands[point];
  csv.number(band.fitted).number(band.std_error).number(band.lower).number(band.upper);
  csv.number(band.prediction_lower).number(band.prediction_upper);
  if (!bands.observed.empty()) {
    const Observed& row = bands.observed[point];
    csv.text(std::to_string(row.line)).number(row.lower).number(row.upper).number(row.count);
    csv.number(row.residual).number(row.probability);
  }
  csv.end_row();
}

}  // namespace

void write_bands_csv(const Fits& fits, std::span<const Bands> bands, bool observed,
                     const Sink& sink) {
  std::vector<std::string> theirs = fits.by;
  if (!bands.empty())
    theirs.insert(theirs.end(), bands[0].factor_names.begin(), bands[0].factor_names.end());
  theirs.insert(theirs.end(), fits.predictors.begin(), fits.predictors.end());
  std::vector<std::string_view> ours{"model",  "strategy",         "status",
                                     "fitted", "std_error",        "lower",
                                     "upper",  "prediction_lower", "prediction_upper"};
  if (observed)
    ours.insert(ours.end(),
                {"line", "observed", "observed_upper", "count", "residual", "probability"});
  CsvWriter csv(sink);
  csv.header(theirs, ours, "data_");
  for (std::size_t index = 0; index < bands.size(); ++index)
    for (std::size_t point = 0; point < bands[index].bands.size(); ++point)
      write_point(fits.fits[index], bands[index], point, csv);
}

}  // namespace nestim
