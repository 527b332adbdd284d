// The files that keywords ask for, as the program's flags do.
#pragma once

#include <map>
#include <optional>

#include <nestim/nestim.hpp>
#include <nestim/report/pictures/report_files.hpp>

#include "values.hpp"

namespace nestim::python {

class Files {
 public:
  // By keyword. It throws at once if one cannot be written, or is among `inputs`.
  Files(const nb::dict& paths, nb::handle inputs, Format format);

  // Null unless the keyword names a file.
  OutputFile* find(const std::string& keyword);
  // These replace the files. They need no GIL, and give the notes of the figures.
  std::vector<std::string> write(const Analysis& analysis, const Watcher& watcher);
  void write(const Simulation& simulation, const Plan& plan);
  void write(const Comparison& comparison, std::span<const Plan> plans);

 private:
  void commit(const auto& result);

  Format format_;
  std::map<std::string, OutputFile> files_;
  std::optional<ReportFiles> report_;
};

}  // namespace nestim::python
