#include <algorithm>

#include <nestim/report/bands_csv.hpp>
#include <nestim/report/writers/csv_writer.hpp>
#include <nestim/support/lists.hpp>

namespace nestim {
namespace {

// The columns that any of the models reads. A model leaves those of the others empty.
struct BandKeys {
  std::vector<std::string> factors, predictors;
};

BandKeys keys_of_bands(std::span<const Bands> all) {
  BandKeys keys;
  const auto add = [](const std::vector<std::string>& names, std::vector<std::string>& known) {
    for (const std::string& name : names) add_once(known, name);
  };
  for (const Bands& bands : all) {
    add(bands.factor_names, keys.factors);
    add(bands.predictor_names, keys.predictors);
  }
  return keys;
}

// Null if there is no such name.
template <class Column>
const Column* band_column(const std::string& name, const std::vector<std::string>& names,
                          const std::vector<Column>& columns) {
  const std::size_t index = index_in(names, name);
  return index < columns.size() ? &columns[index] : nullptr;
}

void write_point(const Fit& fit, const Bands& bands, const BandKeys& keys, std::size_t point,
                 CsvWriter& csv) {
  for (const std::string& label : fit.group) csv.text(label);
  for (const std::string& name : keys.factors) {
    const Factor* factor = band_column(name, bands.factor_names, bands.factors);
    csv.text(factor ? factor->levels[factor->codes[point]] : "");
  }
  for (const std::string& name : keys.predictors) {
    const auto* values = band_column(name, bands.predictor_names, bands.predictors);
    csv.number(values ? (*values)[point] : not_a_number);
  }
  csv.text(fit.model).text(fit.strategy).text(name_of(fit.status));
  const Band& band = bands.bands[point];
  csv.number(band.fitted).number(band.std_error).number(band.lower).number(band.upper);
  csv.number(band.prediction_lower).number(band.prediction_upper);
  if (!bands.lines.empty()) csv.whole(bands.lines[point]);
  if (!bands.observed.empty()) {
    const Observed& row = bands.observed[point];
    csv.number(row.lower).number(row.upper).number(row.count);
    csv.number(row.residual).number(row.probability);
  }
  csv.end_row();
}

}  // namespace

void write_bands_csv(const Fits& fits, std::span<const Bands> bands, bool observed,
                     const Sink& sink) {
  std::vector<std::string> theirs = fits.by;
  const BandKeys keys = keys_of_bands(bands);
  theirs.insert(theirs.end(), keys.factors.begin(), keys.factors.end());
  theirs.insert(theirs.end(), keys.predictors.begin(), keys.predictors.end());
  std::vector<std::string_view> ours{"model",  "strategy",         "status",
                                     "fitted", "std_error",        "lower",
                                     "upper",  "prediction_lower", "prediction_upper"};
  if (observed || std::ranges::any_of(bands, [](const Bands& each) { return !each.lines.empty(); }))
    ours.emplace_back("line");
  if (observed)
    ours.insert(ours.end(), {"observed", "observed_upper", "count", "residual", "probability"});
  CsvWriter csv(sink);
  csv.header(theirs, ours, "data_");
  for (std::size_t index = 0; index < bands.size(); ++index)
    for (std::size_t point = 0; point < bands[index].bands.size(); ++point)
      write_point(fits.fits[index], bands[index], keys, point, csv);
}

}  // namespace nestim
