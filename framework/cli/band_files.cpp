#include <algorithm>
#include <filesystem>

#include <nestim/cli/band_files.hpp>
#include <nestim/report/bands_csv.hpp>
#include <nestim/study/bands.hpp>

namespace nestim {
namespace {

std::filesystem::path destination(const std::string& path) {
  if (path.empty() || path == "-") return {};
  std::error_code ignored;  // OutputFile says what is wrong with a path
  return std::filesystem::weakly_canonical(std::filesystem::absolute(path), ignored);
}

}  // namespace

BandFiles::BandFiles(const Arguments& arguments, std::span<const std::string> inputs) {
  std::vector taken{destination(arguments.value(flags::output).value_or(""))};
  for (const Flag* flag : {&flags::fitted, &flags::bands}) {
    const std::optional<std::string> path = arguments.value(*flag);
    if (!path) continue;
    files_.emplace_back(*path, inputs, flag == &flags::fitted);
    if (std::ranges::count(taken, destination(*path)) > 0)
      throw Error(flag->spelling(), "other results already go there", "Name a file of its own.");
    taken.push_back(destination(*path));
  }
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
