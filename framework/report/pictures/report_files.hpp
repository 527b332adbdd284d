// The page that --report asks for, and the files of --plots.
#pragma once

#include <filesystem>
#include <optional>

#include <nestim/plan/plan.hpp>
#include <nestim/report/pictures/page.hpp>
#include <nestim/report/writers/output_file.hpp>

namespace nestim {

class ReportFiles {
 public:
  // Throws at once if a file cannot be written, or is one of `inputs`.
  ReportFiles(const std::optional<std::string>& page, const std::optional<std::string>& folder,
              std::string_view folder_place, std::span<const std::string> inputs);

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
