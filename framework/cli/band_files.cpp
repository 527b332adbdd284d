#include <algorithm>

#include <nestim/cli/band_files.hpp>
#include <nestim/report/bands_csv.hpp>
#include <nestim/study/bands.hpp>

namespace nestim {

BandFiles::BandFiles(const Arguments& arguments, std::span<const std::string> inputs) {
  for (const Flag* flag : {&flags::fitted, &flags::bands})
    if (const auto path = arguments.value(*flag))
      files_.emplace_back(*path, inputs, flag == &flags::fitted);
  refuse_shared_output(arguments, flags::fitted, {flags::report});
  refuse_shared_output(arguments, flags::bands, {flags::report, flags::fitted});
}

void BandFiles::take(std::size_t index, Fitter& fitter) {
  for (File& file : files_) {
    Bands bands = file.at_rows ? bands_at_rows(fitter) : bands_on_grid(fitter);
    const std::scoped_lock lock(mutex_);
    file.bands.resize(std::max(file.bands.size(), index + 1));
    file.bands[index] = std::move(bands);
  }
}

void BandFiles::write(const Fits& fits) {
  for (File& file : files_) {
    write_bands_csv(fits, file.bands, file.at_rows, file.output.sink());
    file.output.commit();
  }
}

}  // namespace nestim
