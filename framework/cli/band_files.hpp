// The CSV files that --fitted and --bands ask for.
#pragma once

#include <deque>
#include <mutex>
#include <vector>

#include <nestim/cli/common_flags.hpp>
#include <nestim/result/bands.hpp>
#include <nestim/study/fit.hpp>

namespace nestim {
namespace flags {

inline constexpr Flag fitted{"fitted", "FILE",
                             "Save each row's fitted value, bands and residual as CSV"};
inline constexpr Flag bands{"bands", "FILE", "Save the bands along one covariate as CSV"};

}  // namespace flags

class BandFiles {
 public:
  // Throws at once if a file cannot be written, is one of `inputs`, or is named for two outputs.
  BandFiles(const Arguments& arguments, std::span<const std::string> inputs);

  bool are_wanted() const { return !files_.empty(); }
  // A FitVisitor.
  void take(std::size_t index, Fitter& fitter);
  void write(const Fits& fits);

 private:
  struct File {
    File(const std::string& path, std::span<const std::string> inputs, bool rows)
        : output(path, inputs), at_rows(rows) {}

    OutputFile output;
    bool at_rows;
    std::vector<Bands> bands;  // one for each fit
  };

  std::deque<File> files_;
  std::mutex mutex_;
};

}  // namespace nestim
