// The page that --report asks for, and the files of --plots.
#pragma once

#include <filesystem>
#include <optional>

#include <nestim/cli/common_flags.hpp>
#include <nestim/plan/plan.hpp>
#include <nestim/report/pictures/page.hpp>

namespace nestim {

class ReportFiles {
 public:
  // Throws at once if a file cannot be written, is one of `inputs`, or is named for two outputs.
  ReportFiles(const Arguments& arguments, std::span<const std::string> inputs);

  bool is_wanted() const { return page_ || folder_; }
  // Call once the results are printed: without gnuplot it throws, and replaces no file.
  void write(const Page& page, std::span<const Plan> plans, std::span<const std::string> notes);

 private:
  void save_plots(std::span<const Figure> figures, std::span<const Drawing> drawings) const;

  std::vector<std::string> inputs_;
  std::optional<OutputFile> page_;
  std::optional<std::filesystem::path> folder_;
};

}  // namespace nestim
